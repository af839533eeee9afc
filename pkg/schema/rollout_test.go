package schema

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

// A verdictCase is an input, and words of its refusal. One with no words is accepted.
type verdictCase struct{ input, refusal string }

func web(fields string) string { return "{workload: {name: web}, " + fields + "}" }

func routing(provider, fields string) string {
	return web("trafficRoutingProvider: " + provider + ", rolloutPolicy: {trafficRouting: {" + fields + "}}")
}

func istio(fields string) string   { return routing("istio", fields) }
func gateway(fields string) string { return routing("gatewayapi", "gateways: [edge/public], "+fields) }
func nginx(fields string) string   { return routing("nginx", "host: shop.example.com, "+fields) }

func analysis(fields string) string {
	return web("rolloutPolicy: {trafficAnalysis: {" + fields + "}}")
}
func metric(fields string) string { return analysis("metrics: [{" + fields + "}]") }

func provider(fields string) string {
	return metric("name: m, thresholdRange: {max: 1}, customMetric: {query: up, provider: {" + fields + "}}")
}

const (
	byHeader = "match: [{headers: {x-beta: {exact: 'on'}}}]"
	abTest   = "analysisTimes: 3, " + byHeader
)

// tooFewProperties ends in "properties" up to Kubernetes 1.37, and in "item" from 1.38.
const tooFewProperties = "have at least 1 "

var rolloutCases = []verdictCase{
	{web(""), ""},
	{"{workload: {name: " + strings.Repeat("a", 56) + "}}", "workload.name: Too long"},
	{"{workload: {name: web, kind: StatefulSet}}", `Unsupported value: "StatefulSet"`},
	{"{workload: {name: web, kind: Rollout, apiVersion: argoproj.io/v1alpha1}, rolloutPolicy: {suspend: true}}", ""},
	{"{workload: {name: web, kind: Rollout, apiVersion: apps/v1}}", "use apps/v1 for a Deployment"},
	{"{workload: {name: web, kind: Rollout}, port: 80}", "Argo routes and analyses"},
	{"{workload: {name: web, kind: DaemonSet}, autoscale: {maxReplicas: 3}}", "a DaemonSet cannot be autoscaled"},
	{web("port: 70000"), "port: Invalid value: 70000"},
	{web("port: http"), "must be of type integer"},
	{web("trafficRoutingProvider: Istio"), `Unsupported value: "Istio"`},
	{web("rolloutPolicy: {trafficRouting: null}"), ""},
	{web("primary: {labels: {example.com/tier: gold}, annotations: {note: any text}}"), ""},
	{web("primary: {labels: {a b: c}}"), "each key must be a name"},
	{web("preview: {annotations: {a/b/c: d}}"), "each key must be a name"},
	{web("preview: {labels: {a: b c}}"), "preview.labels.a: Invalid value"},

	{web("autoscale: {minReplicas: 2, maxReplicas: 2}"), ""},
	{web("autoscale: {scaledObjectRef: {name: web}}"), ""},
	{web("autoscale: {maxReplicas: 2, metrics: [{type: Resource}]}"), "and the field of that name"},
	{web("autoscale: {minReplicas: 2}"), "set maxReplicas for an HPA"},
	{web("autoscale: {minReplicas: 3, maxReplicas: 2}"), "minReplicas: Invalid value: must not be above maxReplicas"},
	{web("autoscale: {minReplicas: 2, scaledObjectRef: {name: web}}"), "in the ScaledObject"},

	{istio("canaryStrategy: {stepWeights: [1, 10, 100], stepWeightPromotion: 50}"), ""},
	{istio("canaryStrategy: {stepWeight: 10}, analysisTimes: 3"), "for blue/green and A/B, but not both"},
	{istio("canaryStrategy: {stepWeights: [10, 20], maxWeight: 50}"), "lists every step"},
	{istio("canaryStrategy: {stepWeights: [20, 10]}"), "each step must be above"},
	{istio("canaryStrategy: {stepWeights: [10, 10]}"), "Duplicate value"},
	{istio("canaryStrategy: {stepWeights: [0, 10]}"), "greater than or equal to 1"},
	{istio("canaryStrategy: {stepWeight: 60, maxWeight: 50}"), "must not be above maxWeight"},
	{istio("canaryStrategy: {maxWeight: 101}"), "less than or equal to 100"},
	{istio("canaryStrategy: {stepWieght: 10}"), "unknown field"},
	{istio(abTest), ""},
	{istio("canaryStrategy: {}, " + byHeader), ""},
	{istio(byHeader), "add analysisTimes for an A/B test"},
	{istio("analysisTimes: 3, match: [{}]"), tooFewProperties},
	{istio("analysisTimes: 3, match: [{uri: {prefix: /}}]"), "unknown field"},
	{istio("analysisTimes: 3, match: [{headers: {a: {exact: b, prefix: c}}}]"), "Too many"},
	{istio("analysisTimes: 3, match: [{headers: {method: {exact: GET}}}]"), "Istio ignores uri"},
	{istio("analysisTimes: 3, match: [{headers: {a: {regex: '(?=b)'}}}]"), "match[].headers in RE2 syntax"},
	{istio("analysisTimes: 3, match: [{queryParams: {a: {regex: '*'}}}]"), "match[].queryParams in RE2 syntax"},
	{istio("uriMatch: [{regex: '/('}]"), "uriMatch in RE2 syntax"},
	{istio("corsPolicy: {allowOrigins: [{regex: '*.example.com'}]}"), "allowOrigins in RE2 syntax"},
	{istio("mirror: true, mirrorWeight: 10"), ""},
	{istio("mirror: true, " + abTest), "routed, not mirrored"},
	{istio("mirrorWeight: 10"), "no effect without mirror"},
	{istio("hosts: ['*'], gateways: [edge/public]"), ""},
	{istio("hosts: ['*']"), "Istio refuses the host *"},
	{istio("hosts: ['https://shop.example.com']"), "hosts[0]: Invalid value"},
	{istio("uriMatch: [{prefix: api}]"), "uriMatch[0].prefix: Invalid value"},
	{istio("uriMatch: [{prefix: /api}], analysisTimes: 3, match: [{queryParams: {beta: {exact: '1'}}}]"), "Flagger drops queryParams"},
	{istio("retries: {attempts: 0}"), ""},
	{istio("retries: {attempts: 0, retryOn: 5xx}"), "0 turns retries off"},
	{istio("retries: {attempts: 3, perTryTimeout: '2'}"), "perTryTimeout: Invalid value"},
	{istio("trafficPolicy: {loadBalancer: {warmupDurationSecs: 1m}}"), "set one of simple and consistentHash"},
	{istio("trafficPolicy: {loadBalancer: {consistentHash: {useSourceIp: false}}}"), "set one of httpHeaderName"},
	{istio("trafficPolicy: {connectionPool: {http: {}, tcp: {maxConnections: 1}}}"), "unknown field"},
	{istio("trafficPolicy: {tls: {mode: MUTUAL}}"), "MUTUAL needs clientCertificate"},
	{istio("gatewayRefs: [{name: public}]"), "needs the provider gatewayapi"},
	{istio("host: shop.example.com"), "need the provider nginx"},
	{istio("mesh: default"), "needs the provider kuma"},
	// Only the hub knows the Fleet's provider.
	{web("rolloutPolicy: {trafficRouting: {host: shop.example.com}}"), ""},

	{gateway(abTest + ", hosts: [shop.example.com], uriMatch: [{prefix: /api}], rewrite: {uri: /}"), ""},
	{routing("gatewayapi", "gatewayRefs: [{kind: Service, name: web}]"), ""},
	{web("trafficRoutingProvider: gatewayapi"), "gatewayapi needs a Gateway"},
	{gateway("gatewayRefs: [{name: public}]"), "set gateways or gatewayRefs"},
	{gateway("hosts: ['*']"), "an HTTPRoute cannot name the host *"},
	{gateway("retries: {attempts: 1}"), "need the provider istio; remove them"},
	{gateway("mirror: true"), "mirrors only in blue/green"},
	{gateway("analysisTimes: 3, match: [{sourceLabels: {app: ui}}]"), "at most one header"},
	{gateway("headers: {response: {set: {a: b, c: d}}}"), "Flagger reorders several headers"},
	{gateway("uriMatch: [{prefix: /a}, {prefix: /b}], rewrite: {uri: /}"), "rewrites the path of one match only"},

	{nginx("timeoutSeconds: 5, analysisTimes: 3, match: [{headers: {x-beta: {regex: 'on|yes'}}}, {headers: {cookie: {exact: beta}}}]"), ""},
	{web("trafficRoutingProvider: nginx"), "nginx needs trafficRouting.host"},
	{nginx("ingressRef: {name: web}"), "your Ingress sets its own host"},
	{nginx("hosts: [shop.example.com]"), "need the provider istio or gatewayapi"},
	{nginx("canaryStrategy: {}, " + byHeader), "nginx cannot shift matching requests"},
	{nginx("analysisTimes: 3, match: [{headers: {cookie: {regex: beta}}}]"), "nginx matches one header"},
	{nginx("analysisTimes: 3, match: [{headers: {a: {exact: b}}}, {headers: {c: {exact: d}}}]"), "nginx matches one header"},
	{routing("kuma", "mesh: shop, timeoutSeconds: 60"), ""},
	{routing("kuma", abTest), "kuma cannot route by match"},
	{routing("kubernetes", "analysisTimes: 3"), ""},
	{routing("kubernetes", "canaryStrategy: {stepWeight: 10}"), "kubernetes has no routes"},

	{analysis("checkIntervalSeconds: 5"), "greater than or equal to 10"},
	{analysis("checkFailedTimes: 0"), "greater than or equal to 1"},
	{analysis("sessionAffinity: {cookieName: canary}"), ""},
	{web("rolloutPolicy: {trafficRouting: {analysisTimes: 3}, trafficAnalysis: {sessionAffinity: {cookieName: c}}}"), "works only in a weighted canary"},
	{analysis("metrics: [{name: request-duration}, {name: request-success-rate, thresholdRange: {min: 99.5}}]"), ""},
	{analysis("metrics: [{name: request-duration}, {name: request-duration}]"), "Duplicate value"},
	{analysis("metrics: [" + strings.Repeat("{name: m}, ", 17) + "]"), "at most 16 items"},
	{metric("name: success-rate"), "name request-success-rate or request-duration"},
	{metric("name: errors, customMetric: {query: up}"), "give a thresholdRange"},
	{metric("name: errors, thresholdRange: {max: 1}, customMetric: {query: up}, templateRef: {name: t}"), "one of customMetric and templateRef"},
	{metric("name: errors, thresholdRange: {}, customMetric: {query: up}"), tooFewProperties},
	{metric("name: errors, thresholdRange: {min: 2, max: 1}, templateRef: {name: t}"), "must not be above max"},
	{metric("name: request-success-rate, thresholdRange: {min: 0.99}"), "a min in percent"},
	{metric("name: request-success-rate, thresholdRange: {max: 99}"), "a min in percent"},
	{metric("name: request-duration, thresholdRange: {max: 0.5}"), "a max in milliseconds"},
	{provider("type: datadog, secretRef: {name: keys}"), ""},
	{provider("type: cloudwatch"), "cloudwatch needs a region"},
	{provider("type: dynatrace, secretRef: {name: keys}"), "an address and a secretRef"},
	{provider("address: 'prometheus:9090'"), "provider.address: Invalid value"},
	{analysis("webhooks: {command: [' ']}"), "command[0]: Invalid value"},
	{analysis("webhooks: {hooks: [{name: gate, url: 'http://gate.ops/', type: confirm-traffic-increase}]}"), ""},
	{
		web("rolloutPolicy: {trafficRouting: {analysisTimes: 3}, trafficAnalysis: {webhooks: {hooks: [{name: gate, url: 'http://gate.ops/', type: confirm-traffic-increase}]}}}"),
		"called only in a weighted canary",
	},
}

func application(rollout string) string {
	return `
apiVersion: pennant.dev/v1alpha1
kind: Application
metadata: {name: shop, namespace: default}
spec:
  source: {gitRepository: {url: "https://git.example.com/shop", interval: 1m}}
  destination: {fleet: lab}
  syncPolicies: [{kustomization: {path: ./deploy}, rollout: ` + rollout + "}]"
}

func TestEveryRuleOfARolloutHasACase(t *testing.T) {
	var refusals strings.Builder
	for _, c := range rolloutCases {
		if errs := Create(parse(t, application(c.input))); errs != nil {
			refusals.WriteString(errs.ToAggregate().Error())
		}
	}
	var visit func(schema *apiextensionsv1.JSONSchemaProps)
	visit = func(schema *apiextensionsv1.JSONSchemaProps) {
		for _, rule := range schema.XValidations {
			if !strings.Contains(refusals.String(), rule.Message) {
				t.Errorf("no case breaks the rule %q", rule.Message)
			}
		}
		for _, property := range schema.Properties {
			visit(&property)
		}
		if schema.Items != nil {
			visit(schema.Items.Schema)
		}
	}
	visit(rolloutSchema())
}

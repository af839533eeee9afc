package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// meter is a family of Prometheus series that observes the canary's requests. A list of label matchers means the
// series that any one of them selects.
type meter struct {
	// counter counts requests, and histogram times them in units of millis milliseconds.
	counter, histogram string
	millis             int
	// canary selects the canary's series.
	canary []string
	// outcomes are the ways in which a series tells success from failure. One that has none of them is not counted,
	// or its errors would pass for successes.
	outcomes []outcome
}

// outcome is a label, and a regex for those of its values that are the server's fault.
type outcome struct{ label, failed string }

const probePaths = `"/?(healthz?|livez|readyz?|metrics)"`

var (
	istioMeter = meter{
		counter: "istio_requests_total", histogram: "istio_request_duration_milliseconds_bucket", millis: 1,
		canary: []string{`reporter=~"destination|waypoint",destination_workload_namespace="{{ namespace }}",destination_workload="{{ target }}"`},
		// The code 0 is a request that was never answered. The gRPC statuses are those of grpcMeter, by number.
		outcomes: []outcome{{"response_code", "5..|0"}, {"grpc_response_status", "2|4|12|13|14|15"}},
	}
	nginxMeter = meter{
		counter: "nginx_ingress_controller_requests", histogram: "nginx_ingress_controller_request_duration_seconds_bucket", millis: 1000,
		// Prometheus renames the Ingress's namespace where the scrape adds the controller's own.
		canary: []string{
			`namespace="{{ namespace }}",exported_namespace="",ingress="{{ ingress }}",canary!=""`,
			`exported_namespace="{{ namespace }}",ingress="{{ ingress }}",canary!=""`,
		},
		outcomes: []outcome{{"status", "5.."}},
	}
	kumaMeter = meter{
		counter: "envoy_cluster_upstream_rq", histogram: "envoy_cluster_upstream_rq_time_bucket", millis: 1,
		canary:   []string{`envoy_cluster_name=~"{{ service }}-canary_{{ namespace }}_svc_.+"`},
		outcomes: []outcome{{"envoy_response_code", "5.."}},
	}
	// The last two are exported by the application. Probes would make a canary without traffic look healthy.
	httpMeter = meter{
		counter: "http_request_duration_seconds_count", histogram: "http_request_duration_seconds_bucket", millis: 1000,
		canary:   canaryPods(`path!~` + probePaths + `,handler!~` + probePaths + `,route!~` + probePaths),
		outcomes: []outcome{{"status", "5.."}, {"code", "5.."}},
	}
	grpcMeter = meter{
		counter: "grpc_server_handled_total", histogram: "grpc_server_handling_seconds_bucket", millis: 1000,
		canary:   canaryPods(`grpc_service!="grpc.health.v1.Health"`),
		outcomes: []outcome{{"grpc_code", "Unknown|DeadlineExceeded|Unimplemented|Internal|Unavailable|DataLoss"}},
	}
)

// canaryPods selects by the two usual spellings of a pod's labels. What Kubernetes appends to a workload's name has
// no vowels, which tells the canary's pods from those of its -primary.
func canaryPods(filter string) []string {
	const name = `"{{ target }}-[^aeiou-]{5,}(-[^aeiou-]{5})?"`
	return []string{
		`namespace="{{ namespace }}",pod=~` + name + "," + filter,
		`kubernetes_namespace="{{ namespace }}",kubernetes_pod_name=~` + name + "," + filter,
	}
}

// meters lists what may observe the canary. Of those that do, the worst reading counts.
func (p *policy) meters() []meter {
	switch p.TrafficRoutingProvider {
	case v1alpha1.ProviderIstio:
		return []meter{istioMeter}
	case v1alpha1.ProviderNginx:
		if p.routing.AnalysisTimes > 0 && len(p.routing.Match) == 0 {
			// A blue/green canary gets only the loader's requests, and those do not go through nginx.
			return []meter{nginxMeter, httpMeter, grpcMeter}
		}
		return []meter{nginxMeter, grpcMeter}
	case v1alpha1.ProviderKuma:
		return []meter{kumaMeter, grpcMeter}
	default:
		return []meter{istioMeter, httpMeter, grpcMeter}
	}
}

func (p *policy) successRateQuery() string {
	meters := p.meters()
	if p.routing.Protocol == protocolGRPC {
		// A meter of HTTP alone sees every failed call as a success.
		meters = slices.DeleteFunc(meters, func(m meter) bool { return m.counter != istioMeter.counter && m.counter != grpcMeter.counter })
	}
	return worst("min", meters, func(m meter) string {
		var all, failed []string
		for _, o := range m.outcomes {
			all = append(all, p.rate(m, m.counter, fmt.Sprintf(`,%s!=""`, o.label)))
			failed = append(failed, p.rate(m, m.counter, fmt.Sprintf(`,%s=~%q`, o.label, o.failed)))
		}
		// If every request fails, rounding can leave the difference just below 0. clamp_min preserves NaN, which is no data.
		return fmt.Sprintf("clamp_min(100 - 100 * (sum(%s) or vector(0)) / sum(%s), 0)", strings.Join(failed, " or "), strings.Join(all, " or "))
	})
}

func (p *policy) durationQuery() string {
	return worst("max", p.meters(), func(m meter) string {
		return fmt.Sprintf("%d * histogram_quantile(0.99, sum by (le) (%s))", m.millis, p.rate(m, m.histogram, ""))
	})
}

func (p *policy) rate(m meter, metric, filter string) string {
	if label := p.fleet.MetricsClusterLabel; label != "" {
		filter += fmt.Sprintf(",%s=%q", label, p.cluster)
	}
	rates := make([]string, len(m.canary))
	for i, canary := range m.canary {
		rates[i] = fmt.Sprintf("rate(%s{%s%s}[{{ interval }}])", metric, canary, filter)
	}
	return strings.Join(rates, " or ")
}

// worst aggregates the meters' readings. The aggregate passes over a meter that has no series or saw no request.
func worst(aggregate string, meters []meter, read func(meter) string) string {
	if len(meters) == 1 {
		return read(meters[0])
	}
	readings := make([]string, len(meters))
	for i, m := range meters {
		readings[i] = fmt.Sprintf(`label_replace(%s, "meter", %q, "", "")`, read(m), m.counter)
	}
	return fmt.Sprintf("%s(\n  %s\n)", aggregate, strings.Join(readings, "\n  or "))
}

package schema

import (
	"strings"
)

func withInterval(interval string) string {
	return withSource("gitRepository: {url: 'https://git.example.com/shop', interval: " + interval + "}")
}

func withStrategy(strategy string) string {
	return edited("spec:", "spec:\n  strategy: "+strategy)
}

func withPolicy(policy string) string {
	return "{apiVersion: pennant.dev/v1alpha1, kind: Application, metadata: {name: shop, namespace: default}," +
		" spec: {source: {ociRepository: {url: 'oci://registry.example.com/shop'}}, syncPolicies: [{" + policy + "}]}}"
}

func withTolerance(quantity string) string {
	return application(web("autoscale: {maxReplicas: 2, behavior: {scaleUp: {tolerance: " + quantity + "}}}"))
}

// boundCases are at and beyond the limits that hack/crdbounds and the name markers set.
var boundCases = []verdictCase{
	{withInterval("1000000h"), ""},
	{withInterval("1h30m0.5s"), ""},
	{withInterval("1000000h1s"), "at most 1000000h"},
	{withInterval("9999999h"), "at most 1000000h"},
	{withInterval("999999h999999h999999h"), "at most 1000000h"},
	{withPolicy("helm: {install: {timeout: 9999999h}}"), "at most 1000000h"},
	{withStrategy("{waves: [{name: a, maxConcurrent: 2147483647}]}"), ""},
	{withStrategy("{waves: [{name: a, maxConcurrent: 50%}]}"), ""},
	{withStrategy("{waves: [{name: a, maxConcurrent: 9999999999}]}"), "less than or equal to 2147483647"},
	{withStrategy("{maxFailed: 2147483648}"), "less than or equal to 2147483647"},
	{withTolerance("50m"), ""},
	{withTolerance("'1e-99'"), ""},
	{withTolerance("'1e-2147483647'"), "[eE][+-]?[0-9]{1,2}"},
	{withTolerance("'1e1.5'"), "[eE][+-]?[0-9]{1,2}"},
	{withTolerance("'" + strings.Repeat("1", 65) + "'"), "Too long"},

	{withPolicy("helm: {releaseName: shop.v2, targetNamespace: shop-1, storageNamespace: helm, serviceAccountName: ci.deployer}"), ""},
	{withPolicy("helm: {serviceAccountName: ''}"), ""},
	{withPolicy("helm: {releaseName: Shop_Web}"), "helm.releaseName: Invalid value"},
	{withPolicy("helm: {releaseName: shop..web}"), "helm.releaseName: Invalid value"},
	{withPolicy("helm: {targetNamespace: shop.web}"), "helm.targetNamespace: Invalid value"},
	{withPolicy("helm: {storageNamespace: Helm}"), "helm.storageNamespace: Invalid value"},
	{withPolicy("helm: {valuesFrom: [{kind: Secret, name: a/b}]}"), "valuesFrom[0].name: Invalid value"},
	{withPolicy("kustomization: {targetNamespace: a b}"), "kustomization.targetNamespace: Invalid value"},
	{withPolicy("kustomization: {serviceAccountName: 'system:admin'}"), "kustomization.serviceAccountName: Invalid value"},
	{withPolicy("kustomization: {decryption: {provider: sops, serviceAccountName: A}}"), "decryption.serviceAccountName: Invalid value"},
	{withPolicy("kustomization: {healthChecks: [{kind: Job, name: a, namespace: A}]}"), "healthChecks[0].namespace: Invalid value"},
	{withSource("ociRepository: {url: 'oci://registry.example.com/shop', secretRef: {name: My_Secret}}"), "secretRef.name: Invalid value"},
}

package validation_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/validation"
)

const (
	onePolicy       = "syncPolicies: [{helm: {}}]"
	invalidSelector = "clusterSelector: {matchExpressions: [{key: a, operator: Is}]}"
)

func parseObject(t *testing.T, kind, spec string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	text := fmt.Sprintf("{apiVersion: pennant.dev/v1alpha1, kind: %s, metadata: {name: shop, namespace: default}, spec: {%s}}", kind, spec)
	if err := yaml.Unmarshal([]byte(text), &object.Object); err != nil {
		t.Fatalf("%v in %.1000s", err, text)
	}
	return object
}

func parseApplication(t *testing.T, spec string) *unstructured.Unstructured {
	t.Helper()
	return parseObject(t, "Application", "source: {ociRepository: {url: 'oci://registry.example.com/shop', provider: generic, timeout: 1m0s}}, "+spec)
}

func convertObject[T any](t *testing.T, object *unstructured.Unstructured) *T {
	t.Helper()
	typed := new(T)
	data, err := object.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, typed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return typed
}

func checkObject(t *testing.T, object *unstructured.Unstructured) field.ErrorList {
	t.Helper()
	if object.GetKind() == "Fleet" {
		return validation.CheckFleet(convertObject[v1alpha1.Fleet](t, object))
	}
	return validation.CheckApplication(convertObject[v1alpha1.Application](t, object))
}

// formatChain returns 16 policies of which each depends on the next, and the last on lastDependencies.
func formatChain(lastDependencies string) string {
	var policies string
	for i := range 15 {
		policies += fmt.Sprintf("{helm: {dependsOn: [{name: policy-%d}]}}, ", i+1)
	}
	return "syncPolicies: [" + policies + "{kustomization: {dependsOn: [" + lastDependencies + "]}}]"
}

func formatWindow(timeZone string) string {
	return onePolicy + ", strategy: {waves: [{name: a, windows: [{start: '09:00', end: '10:00', timeZone: '" + timeZone + "'}]}]}"
}

// parseSizedApplication returns an Application whose spec has exactly byteCount bytes of JSON, with filler in its values.
func parseSizedApplication(t *testing.T, filler string, byteCount int) *unstructured.Unstructured {
	t.Helper()
	parse := func(padding string) *unstructured.Unstructured {
		return parseApplication(t, "syncPolicies: [{helm: {values: {padding: '"+padding+"', filler: ["+strings.Repeat(filler+", ", 1000)+"]}}}]")
	}
	encoded, err := json.Marshal(convertObject[v1alpha1.Application](t, parse("")).Spec)
	if err != nil {
		t.Fatal(err)
	}
	return parse(strings.Repeat("a", byteCount-len(encoded)))
}

// specCase has the text that both pkg/validation and the admission policies must return, or "" for a valid object.
type specCase struct {
	object   *unstructured.Unstructured
	expected string
}

func listSpecCases(t *testing.T) map[string]specCase {
	t.Helper()
	const twoRollouts = "syncPolicies: [{helm: {%s}, rollouts: [{workload: {name: web}}, {workload: {name: web, namespace: default}}]}]"
	cases := map[string]specCase{
		"chain of 16":        {parseApplication(t, formatChain("")), ""},
		"cycle of 16":        {parseApplication(t, formatChain("{name: policy-0}")), "dependsOn forms a cycle that blocks"},
		"cycle of 1":         {parseApplication(t, formatChain("{name: policy-15}")), "dependsOn forms a cycle that blocks"},
		"unknown dependency": {parseApplication(t, formatChain("{name: db}")), "sync policy policy-15 depends on db"},
		"duplicate rollout":  {parseApplication(t, fmt.Sprintf(twoRollouts, "")), "sync policy policy-0 has two rollouts for default/web"},
		"distinct rollouts":  {parseApplication(t, fmt.Sprintf(twoRollouts, "targetNamespace: shop")), ""},
		"time zone":          {parseApplication(t, formatWindow("Europe/Berlin")), ""},
		"unknown time zone":  {parseApplication(t, formatWindow("Berlin")), "use an IANA name"},
		"local time zone":    {parseApplication(t, formatWindow("Local")), "use an IANA name"},
		"destination":        {parseApplication(t, onePolicy+", destination: {fleet: a, "+invalidSelector+"}"), "spec.destination.clusterSelector"},
		"wave":               {parseApplication(t, onePolicy+", strategy: {waves: [{name: a}, {name: b, "+invalidSelector+"}]}"), "spec.strategy.waves[1].clusterSelector"},
		"policy destination": {parseApplication(t, "syncPolicies: [{helm: {}, destination: {fleet: a, "+invalidSelector+"}}]"), "spec.syncPolicies[0].destination.clusterSelector"},
		"override":           {parseApplication(t, "syncPolicies: [{helm: {}, overrides: [{}, {"+invalidSelector+"}]}]"), "spec.syncPolicies[0].overrides[1].clusterSelector"},
		"Fleet":              {parseObject(t, "Fleet", invalidSelector), "spec.clusterSelector"},
		"Fleet plugin":       {parseObject(t, "Fleet", "plugin: {flagger: {"+invalidSelector+"}}"), "spec.plugin.flagger.clusterSelector"},
		"empty Fleet":        {parseObject(t, "Fleet", ""), ""},
		"1.497 MiB":          {parseSizedApplication(t, "a", 1_569_718), "valuesFrom"},
		"2.9 MiB":            {parseSizedApplication(t, "a", 3_040_000), "valuesFrom"},
	}
	for _, filler := range []string{"'a, b'", "{a: 1, b: null}", "'<日本語> & \"x\"'"} {
		cases["size at the limit with "+filler] = specCase{parseSizedApplication(t, filler, validation.MaxSpecBytes), ""}
		cases["size above the limit with "+filler] = specCase{parseSizedApplication(t, filler, validation.MaxSpecBytes+1), "valuesFrom"}
	}
	held := parseSizedApplication(t, "a", validation.MaxSpecBytes)
	held.Object["spec"].(map[string]any)["hold"] = map[string]any{"all": true}
	cases["size at the limit with a hold"] = specCase{held, ""}
	return cases
}

// checkError fails the test unless err contains expected, or is nil if expected is empty.
func checkError(t *testing.T, name string, err error, expected string) {
	t.Helper()
	if (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) {
		t.Errorf("%s: the error is %.1000v, expected %q", name, err, expected)
	}
}

func TestCheck_SpecCases(t *testing.T) {
	for name, c := range listSpecCases(t) {
		checkError(t, name, checkObject(t, c.object).ToAggregate(), c.expected)
	}
}

func TestCheckApplication_DeterministicOrder(t *testing.T) {
	object := parseApplication(t, onePolicy+", destination: {fleet: a, clusterSelector: {matchLabels: {a: '-1', b: '-2', c: '-3', d: '-4'}}}")
	for range 20 {
		if errs := checkObject(t, object); len(errs) != 4 || errs[0].BadValue != "-1" {
			t.Fatalf("the errors are %v, expected 4 with that of the value -1 first", errs)
		}
	}
}

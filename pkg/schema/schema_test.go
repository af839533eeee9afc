package schema

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
)

func parse(t testing.TB, document string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
		t.Fatalf("%v in %s", err, document)
	}
	return object
}

func edited(old, replacement string) string {
	return strings.Replace(application(web("")), old, replacement, 1)
}

func withSource(source string) string {
	return regexp.MustCompile(`gitRepository: \{[^{}]*\}`).ReplaceAllLiteralString(application(web("")), source)
}

var objectCases = []verdictCase{
	{edited("name: shop", "name: Shop"), "metadata.name: Invalid value"},
	{edited("name: shop", "name: "+strings.Repeat("a", 64)), "at most 63 characters"},
	{edited("name: shop, ", ""), "metadata.name: Required value"},
	{edited("name: shop", "generateName: shop-"), ""},
	{edited("name: shop", "name: shop, label: {a: b}"), "unknown field"},
	{edited("name: shop", "name: shop, labels: {a: b c}"), "metadata.labels: Invalid value"},
	{edited("spec:", "status: {release: 1}\nspec:"), ""},
	{edited("spec:", "specs:"), "unknown field"},
	{withSource("ociRepository: {interval: 1m}"), "ociRepository.url is required"},
	{withSource("ociRepository: {url: 'oci://registry.example.com/shop'}"), ""},
	{edited("fleet: lab", "fleet: 7"), "must be of type string"},
	{"{apiVersion: pennant.dev/v1alpha1, kind: Fleet, metadata: {name: lab, namespace: default}, spec: {plugin: {flagger: {trafficRoutingProvider: linkerd}}}}", "Unsupported value"},
}

func TestVerdictsAreThoseOfTheAPIServer(t *testing.T) {
	hub, err := client.New(apiserver.New(t).Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cases := slices.Concat(objectCases, boundCases)
	for _, c := range rolloutCases {
		cases = append(cases, verdictCase{application(c.input), c.refusal})
	}
	for _, c := range cases {
		for judge, err := range map[string]error{
			"the API server": hub.Create(t.Context(), parse(t, c.input), client.DryRunAll, client.FieldValidation("Strict")),
			"Create":         Create(parse(t, c.input)).ToAggregate(),
		} {
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s\n%s answers: %v\nwant: %q", c.input, judge, err, c.refusal)
			}
		}
	}
}

func TestCreateRefusesWhatTheGroupDoesNotServe(t *testing.T) {
	for input, want := range map[string]string{
		edited("v1alpha1", "v1"):             `supported values: "pennant.dev/v1alpha1"`,
		edited("Application", "application"): "no such kind",
		edited("Application", "Canary"):      "no such kind",
	} {
		if err := Create(parse(t, input)).ToAggregate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", input, err, want)
		}
	}
}

// Without --server-side, kubectl apply keeps a copy of the object in an annotation.
func TestTheApplicationCRDFitsInAnAnnotation(t *testing.T) {
	data, err := json.Marshal(schemaOf("applications"))
	if limit := apivalidation.TotalAnnotationSizeLimitB - 2048; err != nil || len(data) > limit {
		t.Errorf("the schema has %d bytes, and kubectl apply takes %d (error: %v)", len(data), limit, err)
	}
}

// The target is 300 ms, since pennant lint pays this at each start.
func BenchmarkCompileApplication(b *testing.B) {
	for b.Loop() {
		compile(schemaOf("applications"), true)
	}
}

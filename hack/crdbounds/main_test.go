package main

import (
	"bytes"
	"io/fs"
	"math"
	"net/netip"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/manifests"
)

func parseSchema(t *testing.T, text string) *schemaNode {
	t.Helper()
	var node schemaNode
	if err := yaml.UnmarshalStrict([]byte(text), &node); err != nil {
		t.Fatal(err)
	}
	return &node
}

type inlinedFields struct {
	Counts map[string][]*int32 `json:"counts"`
}

// tolerantKind has a decoder of its own and a field that the schema lacks.
type tolerantKind struct {
	inlinedFields `json:",inline"`
	DecodeError   string `json:"-"`
}

func (*tolerantKind) UnmarshalJSON([]byte) error { return nil }

func TestAddBounds_ByType(t *testing.T) {
	const int32Range = "minimum: -2147483648, maximum: 2147483647"
	const nested = "{properties: {counts: {additionalProperties: {items: {%}}}}}"
	for name, c := range map[string]struct {
		value           any
		input, expected string
	}{
		"int32":                 {int32(0), "{}", "{" + int32Range + "}"},
		"narrower marker":       {int32(0), "{minimum: 1}", "{minimum: 1, maximum: 2147483647}"},
		"wider marker":          {uint8(0), "{maximum: 1000}", "{minimum: 0, maximum: 255}"},
		"uint32 in int32":       {uint32(0), "{format: int32}", "{format: int32, minimum: 0, maximum: 2147483647}"},
		"int64":                 {int64(0), "{}", "{}"},
		"IntOrString":           {&intstr.IntOrString{}, "{}", "{" + int32Range + "}"},
		"inlined and nested":    {tolerantKind{}, strings.Replace(nested, "%", "", 1), strings.Replace(nested, "%", int32Range, 1)},
		"schemaless":            {tolerantKind{}, "{x-kubernetes-preserve-unknown-fields: true}", "{x-kubernetes-preserve-unknown-fields: true}"},
		"quantity with pattern": {resource.Quantity{}, "{pattern: Mi$}", "{pattern: Mi$, maxLength: 64, allOf: [{pattern: '" + quantityPattern + "'}]}"},
	} {
		actual := parseSchema(t, c.input)
		if err := addBounds(actual, reflect.TypeOf(c.value), name); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(parseSchema(t, c.expected), actual); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestAddBounds_DurationWithoutPattern(t *testing.T) {
	node := parseSchema(t, "{type: string}")
	if err := addBounds(node, reflect.TypeFor[*metav1.Duration](), "interval"); err != nil {
		t.Fatal(err)
	}
	if len(node.XValidations) != 1 || node.XValidations[0] != durationRule || node.MaxLength == nil {
		t.Errorf("the schema is %v, expected durationRule and a maxLength", node)
	}
}

func TestAddBounds_UnknownDecoder(t *testing.T) {
	err := addBounds(parseSchema(t, "{type: string}"), reflect.TypeFor[netip.Addr](), "spec.address")
	if err == nil || !strings.Contains(err.Error(), "spec.address: netip.Addr has its own decoder") {
		t.Errorf("the error is %v, expected one that names the path and the type", err)
	}
}

func TestParsableDurationPattern_Boundaries(t *testing.T) {
	pattern := regexp.MustCompile(parsableDurationPattern)
	for _, value := range []string{
		"0", "0s", "1.5h", "30m1h", "500µs", "604800000ms", "31536000s", "525600m", "1000000h0m0s",
		"1999999.9h" + strings.Repeat("99999.9h", 4),
	} {
		if _, err := time.ParseDuration(value); err != nil || !pattern.MatchString(value) {
			t.Errorf("%q: match = %t, parse error = %v; expected a match and no error", value, pattern.MatchString(value), err)
		}
	}
	for _, value := range []string{"", "1", "1d", "2562048h", "999999h999999h999999h", time.Duration(math.MaxInt64).String() + "1s"} {
		if pattern.MatchString(value) {
			t.Errorf("%q matches, but time.ParseDuration fails on it", value)
		}
	}
}

func TestBoundManifest_CommittedCRDsAreUnchanged(t *testing.T) {
	paths, err := fs.Glob(manifests.CRDs, "crds/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found the CRDs %v, with error %v", paths, err)
	}
	for _, path := range paths {
		committed, err := manifests.CRDs.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		bounded, err := boundManifest(committed)
		if err != nil || !bytes.Equal(bounded, committed) {
			t.Errorf("%s lacks bounds; run make generate (error: %v)", path, err)
		}
		if count := bytes.Count(bounded, []byte("\nmetadata:\n  annotations:\n")); count != 1 {
			t.Errorf("%s has the text that the chart's crds.yaml replaces %d times, expected 1", path, count)
		}
	}
}

package schema_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/schema"
)

var propertySeed = flag.Uint64("property.seed", 1, "the seed of TestSchema_AcceptedObjectsAreProcessed")

const (
	processingTimeout = 30 * time.Second
	// Each kind gets mutationRunCount sequences of mutationStepCount random changes.
	mutationRunCount, mutationStepCount = 20, 40
	// forbiddenPath is in Flux's type, but a CEL rule refuses every value of it.
	forbiddenPath = "spec.source.gitRepository.include"
)

// Whatever a CRD accepts must decode into its Go type, and pass through the pure packages without a panic or a hang.
func TestSchema_AcceptedObjectsAreProcessed(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // The test is bound by allocation.
	scheme := runtime.NewScheme()
	utilruntime.Must(v1alpha1.AddToScheme(scheme))
	kindsByPlural := map[string]string{}
	for kind := range scheme.KnownTypes(v1alpha1.GroupVersion) {
		kindsByPlural[strings.ToLower(kind)+"s"] = kind
	}
	pipeline := newPipeline(t)
	values := &valueGenerator{rand.New(rand.NewPCG(*propertySeed, 0)), pipeline.schemaless, map[string]*regexp.Regexp{}}

	// Applications sort first, and their output fills the schemaless fields of Releases and WorkloadRollouts.
	for _, plural := range schema.ListPlurals() {
		t.Run(plural, func(t *testing.T) {
			kind, reported := kindsByPlural[plural], map[string]bool{}
			var accepted []map[string]any
			g := &objectGenerator{valueGenerator: values, plural: plural, root: schemaField{node: schema.LoadSchema(plural)}, exercised: map[string]bool{}}
			g.onAccepted = func(object map[string]any, changed schemaField) bool {
				typed, err := scheme.New(v1alpha1.GroupVersion.WithKind(kind))
				utilruntime.Must(err)
				data, err := json.Marshal(object)
				utilruntime.Must(err)
				err = runGuarded(t, data, func() error {
					if err := decodeObject(data, typed); err != nil {
						return fmt.Errorf("decoding %s: %w", changed, err)
					}
					return pipeline.processObject(typed)
				})
				if err == nil {
					accepted = append(accepted, object)
				} else if cause, _, _ := strings.Cut(err.Error(), ":"); !reported[cause] {
					reported[cause] = true
					t.Errorf("seed %d, %s = %.100q: %v\n%.3000s", *propertySeed, changed, fmt.Sprint(getValue(object, changed.path)), err, data)
				}
				return err == nil
			}

			minimal := map[string]any{
				"apiVersion": v1alpha1.GroupVersion.String(), "kind": kind, "metadata": map[string]any{"name": "web", "namespace": "default"},
			}
			g.exerciseChildren(g.addField(minimal, g.root, schemaField{[]string{"spec"}, new(g.root.node.Properties["spec"])}), g.root)
			// A stored object refers to the others in the pipeline, so its variants reach more branches.
			stored := readStored(t, kind, &unstructured.Unstructured{}).Object
			if kind != "Application" {
				g.exerciseChildren(stored, g.root)
			}
			if len(accepted) == 0 {
				t.Fatal("the schema accepted no generated object")
			}
			for range mutationRunCount / 2 {
				g.mutateObject(stored, mutationStepCount)
				g.mutateObject(pickRandom(g.random, accepted), mutationStepCount)
			}
			checkCoverage(t, g)
		})
	}
	t.Logf("calls that returned a result: %v", pipeline.callCounts)
	for _, name := range pipelineFunctions {
		if count := pipeline.callCounts[name]; count < 100 {
			t.Errorf("%s returned a result %d times, expected at least 100", name, count)
		}
	}
}

func checkCoverage(t *testing.T, g *objectGenerator) {
	t.Helper()
	fields := slices.DeleteFunc(g.root.listDescendants(), func(f schemaField) bool { return strings.HasPrefix(f.String(), forbiddenPath) })
	t.Logf("%d fields, %d objects accepted, %d rejected", len(fields), g.acceptedCount, g.rejectedCount)
	if expected := max(3*len(fields), g.rejectedCount/2); g.acceptedCount < expected {
		t.Errorf("%d objects were accepted, expected at least %d", g.acceptedCount, expected)
	}
	fields = slices.DeleteFunc(fields, func(f schemaField) bool { return g.exercised[f.String()] })
	if len(fields) > 0 {
		t.Errorf("no accepted object had these %d fields; if a CEL rule requires a specific string, add it to ordinaryStrings: %v", len(fields), fields[:min(len(fields), 20)])
	}
}

// decodeObject decodes data as a client does. A kind with a tolerant UnmarshalJSON reports failure in DecodeError.
func decodeObject(data []byte, object any) error {
	if err := utiljson.Unmarshal(data, object); err != nil {
		return err
	}
	if field := reflect.ValueOf(object).Elem().FieldByName("DecodeError"); field.IsValid() && !field.IsZero() {
		return fmt.Errorf("DecodeError is %q", field)
	}
	return nil
}

func TestDecodeObject_DecodeErrorField(t *testing.T) {
	var object struct{ DecodeError string }
	if err := decodeObject([]byte(`{"DecodeError": "invalid duration"}`), &object); err == nil {
		t.Error("decodeObject returned nil for an object with a DecodeError")
	}
}

var panicLocation = regexp.MustCompile(`pkg/\w+(/\w+)?/[a-z_]+\.go:\d+`)

// runGuarded returns the error or the panic of process, and ends the test if process exceeds processingTimeout.
func runGuarded(t *testing.T, input []byte, process func() error) error {
	t.Helper()
	result := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				stack := string(debug.Stack())
				_, frames, _ := strings.Cut(stack, "\npanic(")
				result <- fmt.Errorf("panic at %s: %v\n%s", strings.ReplaceAll(panicLocation.FindString(frames), ":", " line "), cause, frames)
			}
		}()
		result <- process()
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(processingTimeout):
		t.Fatalf("seed %d: no result after %s for %.3000s", *propertySeed, processingTimeout, input)
		return nil
	}
}

// readStored decodes the object of that kind from the API's fixtures, which are from the middle of one release.
func readStored[T any](t *testing.T, kind string, object T) T {
	t.Helper()
	data, err := os.ReadFile("../../api/v1alpha1/testdata/stored/" + strings.ToLower(kind) + ".yaml")
	if err == nil {
		err = yaml.Unmarshal(data, object)
	}
	if err != nil {
		t.Fatal(err)
	}
	return object
}

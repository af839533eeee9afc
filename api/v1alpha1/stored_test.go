package v1alpha1_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/pkg/render"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// testdata/stored holds what a hub and a member stored in the middle of a release. Users' clusters hold the like, so
// never edit these files to make a test pass: add new ones, or a migration.
func stored[T any](t *testing.T, kind string, into T) T {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "stored", kind+".yaml"))
	if err == nil {
		err = yaml.UnmarshalStrict(text, into)
	}
	if err != nil {
		t.Fatal(err)
	}
	return into
}

func TestStoredObjectsAreReadWhole(t *testing.T) {
	server, err := client.New(apiserver.New(t).Config, client.Options{FieldValidation: "Strict"})
	if err != nil {
		t.Fatal(err)
	}
	// These types lack the UnmarshalJSON methods, which accept anything.
	type (
		application     v1alpha1.Application
		fleet           v1alpha1.Fleet
		release         v1alpha1.Release
		workloadRollout v1alpha1.WorkloadRollout
	)
	for kind, typed := range map[string]any{
		"application": &application{}, "attachedcluster": &v1alpha1.AttachedCluster{}, "fleet": &fleet{},
		"release": &release{}, "target": &v1alpha1.Target{}, "workloadrollout": &workloadRollout{},
	} {
		stored(t, kind, typed) // which fails on a field that the type lacks
		want := stored(t, kind, &unstructured.Unstructured{})
		got := want.DeepCopy()
		status := got.Object["status"]
		got.SetNamespace("default")
		got.SetResourceVersion("")
		if err := server.Create(t.Context(), got); err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		got.Object["status"] = status
		if err := server.Status().Update(t.Context(), got); err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		for _, part := range []string{"spec", "status"} {
			if diff := cmp.Diff(want.Object[part], got.Object[part]); diff != "" {
				t.Errorf("the %s of %s was changed by the API server:\n%s", part, kind, diff)
			}
		}
	}
}

// A digest that changes with Pennant's version would start a release in every cluster at the upgrade.
func TestStoredMarksKeepTheirMeaning(t *testing.T) {
	target, err := workload.Read(stored(t, "deployment", &unstructured.Unstructured{}))
	if err != nil {
		t.Fatal(err)
	}
	if target.Stamp() != target.Digest || target.Drifted() || target.Mode() != v1alpha1.AdmitOpen || *workload.DeclaredOn(target).Replicas != 2 {
		t.Errorf("the template's digest is %s, but the Deployment has %v and %v", target.Digest, target.Template.Labels, target.Annotations)
	}
	if declared := workload.DeclaredOn(stored(t, "service", &unstructured.Unstructured{})); declared.Selector["app"] != "web" || len(declared.Ports) != 1 {
		t.Errorf("the Service declares %v", declared)
	}

	snapshot, placed := &stored(t, "release", &v1alpha1.Release{}).Spec.Snapshot, stored(t, "target", &v1alpha1.Target{}).Spec
	policy, err := render.ForCluster(snapshot.Policy(placed.Policy), placed.Overrides)
	if err != nil {
		t.Fatal(err)
	}
	flux := render.Flux(render.Sync{
		Application: stored(t, "application", &v1alpha1.Application{}), Snapshot: snapshot, Policy: policy, Cluster: placed.Cluster,
		Kubeconfig: stored(t, "fleet", &v1alpha1.Fleet{}).Status.Clusters[0].Kubeconfig,
	})
	if id := flux.GetAnnotations()[v1alpha1.AppliedAnnotation]; id != target.ApplyID() {
		t.Errorf("the stored Release now renders as %s, but was applied as %s", id, target.ApplyID())
	}
}

// The name of a pin contains this digest, and the apply ID of each cluster depends on that name.
func TestSourceContent_DigestMatchesStoredPins(t *testing.T) {
	for _, encoded := range []string{
		`{"gitRepository":{"url":"https://git.example.com/shop","interval":"0s"}}`,
		`{"ociRepository":{"url":"oci://registry.example.com/shop","interval":"0s"}}`,
		`{"helmRepository":{"url":"https://charts.example.com","interval":"0s"}}`,
	} {
		var source v1alpha1.ApplicationSource
		if err := json.Unmarshal([]byte(encoded), &source); err != nil {
			t.Fatal(err)
		}
		if actual, expected := v1alpha1.Digest(source.Content()), v1alpha1.Digest(json.RawMessage(encoded)); actual != expected {
			t.Errorf("the content digest of %s is %s, expected %s", encoded, actual, expected)
		}
	}
}

package admission

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/workload"
)

const flux = "kustomize-controller"

func object(t testing.TB, text string) *unstructured.Unstructured {
	t.Helper()
	o := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), o); err != nil {
		t.Fatal(err)
	}
	return o
}

// written is a Deployment as its deployer writes it.
func written(t testing.TB, image string) *unstructured.Unstructured {
	return object(t, `{kind: Deployment, metadata: {name: web, namespace: shop},
  spec: {replicas: 3, template: {metadata: {labels: {app: web}}, spec: {containers: [{image: "`+image+`", aFieldOfTomorrow: 1}]}}}}`)
}

// stored is v1, managed and idle.
func stored(t testing.TB, mode v1alpha1.AdmissionMode) *unstructured.Unstructured {
	o := written(t, "v1")
	workload.ManagedField.Set(o, string(mode))
	workload.StampField.Set(o, workload.Digest(o))
	workload.AttemptField.Set(o, "1.1")
	workload.ReplicasField.Set(o, int64(0))
	workload.Annotation(v1alpha1.DeclaredAnnotation).Set(o, `{"replicas":2}`)
	return o
}

func appliedBy(t testing.TB, o *unstructured.Unstructured, manager, fields string) *unstructured.Unstructured {
	workload.Field{"metadata", "managedFields"}.Set(o, object(t,
		`{kind: x, entries: [{manager: `+manager+`, operation: Apply, fieldsV1: {"f:spec": `+fields+`}}]}`).Object["entries"])
	return o
}

func request(o, old *unstructured.Unstructured, manager string) admission.Request {
	raw := func(v any) runtime.RawExtension {
		text, _ := json.Marshal(v)
		return runtime.RawExtension{Raw: text}
	}
	return admission.Request{
		Object: raw(o), OldObject: raw(old), Options: raw(map[string]string{"fieldManager": manager})}
}

func admit(t *testing.T, h admission.Handler, o, old *unstructured.Unstructured, manager string) (*unstructured.Unstructured, admission.Response) {
	t.Helper()
	req := request(o, old, manager)
	response := h.Handle(t.Context(), req)
	var patch jsonpatch.Patch
	text, _ := json.Marshal(response.Patches)
	if err := json.Unmarshal(text, &patch); err != nil {
		t.Fatal(err)
	}
	patched, err := patch.Apply(req.Object.Raw)
	if err != nil {
		t.Fatal(err)
	}
	return object(t, string(patched)), response
}

func TestReplacingWithTheSameTemplateChangesNothingInAnyMode(t *testing.T) {
	for _, mode := range []v1alpha1.AdmissionMode{v1alpha1.AdmitOpen, v1alpha1.RefusePromoting, v1alpha1.RefuseHandingBack} {
		old := stored(t, mode)
		got, response := admit(t, Templates, written(t, "v1"), old, "kubectl-replace")
		if !response.Allowed || !reflect.DeepEqual(workload.TemplateField.Get(got), workload.TemplateField.Get(old)) || !workload.Held(got) {
			t.Errorf("%s: got %v, %v", mode, got, response.Result)
		}
	}
}

func TestANewTemplate(t *testing.T) {
	for mode, want := range map[v1alpha1.AdmissionMode]string{
		v1alpha1.AdmitOpen: "admitted", v1alpha1.AdmitPaused: "paused",
		v1alpha1.RefuseCloning: "refused", v1alpha1.RefusePromoting: "refused", v1alpha1.RefuseHandingBack: "refused",
	} {
		old := stored(t, mode)
		o, response := admit(t, Templates, written(t, "v2"), old, flux)
		got := "admitted"
		if !response.Allowed && strings.Contains(response.Result.Message, "retry") {
			got = "refused"
		} else if workload.PausedField.Get(o) == true && len(response.Warnings) == 1 {
			got = "paused"
		}
		if got != want {
			t.Errorf("%s: %s, want %s", mode, got, want)
		}
		if !response.Allowed {
			continue
		}
		if digest := workload.Digest(written(t, "v2")); workload.StampField.Get(o) != digest || o.GetAnnotations()[v1alpha1.AppliedTemplateAnnotation] != digest {
			t.Errorf("%s: not stamped as Flux's: %v", mode, o)
		}
		if _, again := admit(t, Templates, o, old, flux); len(again.Patches) > 0 {
			t.Errorf("%s: a second invocation patches %v", mode, again.Patches)
		}
	}
}

func TestAPauseInTheManifestIsTheUsers(t *testing.T) {
	old, o := stored(t, v1alpha1.AdmitPaused), appliedBy(t, written(t, "v1"), flux, `{"f:paused": {}}`)
	workload.Annotation(v1alpha1.PausedAnnotation).Set(old, "true")
	workload.PausedField.Set(o, true)
	if got, _ := admit(t, Templates, o, old, flux); got.GetAnnotations()[v1alpha1.PausedAnnotation] != "" {
		t.Error("the pause is still marked as Pennant's, and would be lifted")
	}
}

func TestTheLiveCountIsKeptAndTheDeployersRecorded(t *testing.T) {
	scaled := func(n int64) *unstructured.Unstructured {
		o := written(t, "v1")
		workload.ReplicasField.Set(o, n)
		return o
	}
	for name, c := range map[string]struct {
		object        *unstructured.Unstructured
		manager, want string
	}{
		"applied":                 {appliedBy(t, scaled(8), flux, `{"f:replicas": {}}`), flux, `{"replicas":8}`},
		"applied, equal to live":  {appliedBy(t, scaled(0), flux, `{"f:replicas": {}}`), flux, `{"replicas":0}`},
		"dropped from a manifest": {appliedBy(t, scaled(1), flux, `{}`), flux, `{}`},
		"replaced":                {scaled(5), "kubectl-replace", `{"replicas":5}`},
		"another field edited":    {scaled(0), "kubectl-set", `{"replicas":2}`},
	} {
		got, _ := admit(t, Held, c.object, stored(t, v1alpha1.AdmitOpen), c.manager)
		if record := got.GetAnnotations()[v1alpha1.DeclaredAnnotation]; record != c.want || workload.ReplicasField.Get(got) != int64(0) {
			t.Errorf("%s: replicas %v and record %s, want 0 and %s", name, workload.ReplicasField.Get(got), record, c.want)
		}
	}
}

func TestAServiceKeepsLeadingToThePrimary(t *testing.T) {
	const ports = `[{port: 80, protocol: TCP}, {port: 6060, protocol: TCP}]`
	old := object(t, `{kind: Service, metadata: {labels: {pennant.dev/managed: "true"}}, spec: {selector: {app: web-primary}, ports: `+ports+`}}`)
	o := appliedBy(t, object(t, `{kind: Service, spec: {type: NodePort, selector: {app: web}, ports: `+ports+`}}`),
		"helm-controller", `{"f:selector": {}, "f:ports": {'k:{"port":80,"protocol":"TCP"}': {}}}`)
	got, _ := admit(t, Held, o, old, "helm-controller")
	spec, declared := got.Object["spec"].(map[string]any), workload.DeclaredOn(got)
	if !reflect.DeepEqual(spec["selector"], map[string]any{"app": "web-primary"}) || spec["type"] != "NodePort" {
		t.Errorf("got %v, want the live selector and the new type", spec)
	}
	if declared.Selector["app"] != "web" || len(declared.Ports) != 1 {
		t.Errorf("recorded %v, want the chart's selector and its one port", declared)
	}
}

func FuzzMutations(f *testing.F) {
	seed := request(appliedBy(f, written(f, "v2"), flux, `{"f:replicas": {}}`), stored(f, v1alpha1.AdmitPaused), flux)
	f.Add(seed.Object.Raw, seed.OldObject.Raw)
	f.Add([]byte(`{"kind":"Service","spec":{"ports":[1]}}`), seed.OldObject.Raw)
	f.Fuzz(func(t *testing.T, o, old []byte) {
		req := seed
		req.Object.Raw, req.OldObject.Raw = o, old
		for _, h := range []admission.Handler{Held, Templates, Promotions} {
			if response := h.Handle(t.Context(), req); !response.Allowed && response.Result.Message == "" {
				t.Error("refused without a reason")
			}
		}
	})
}

func TestOnlyTheReleasesOwnApplyCountsAsTheRelease(t *testing.T) {
	for fields, released := range map[string]bool{`{}`: false, `{}, "f:metadata": {"f:annotations": {"f:pennant.dev/applied": {}}}`: true} {
		got, _ := admit(t, Templates, appliedBy(t, written(t, "v2"), flux, fields), stored(t, v1alpha1.AdmitOpen), flux)
		if marked := got.GetAnnotations()[v1alpha1.AppliedTemplateAnnotation] == workload.Digest(got); marked != released {
			t.Errorf("applied with %s: marked as the release's is %t", fields, marked)
		}
	}
}

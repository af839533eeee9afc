package schema

import (
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
)

// An Application that an older CRD accepted must still take a hold and lose its finalizer.
func TestApplication_StoredValueBeyondBounds(t *testing.T) {
	server, err := client.New(apiserver.New(t).Config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	crd := parse(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: applications.pennant.dev}}")
	if err := server.Get(t.Context(), client.ObjectKeyFromObject(crd), crd); err != nil {
		t.Fatal(err)
	}
	currentSpec := crd.DeepCopy().Object["spec"]
	const acceptAll = `[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema", "value": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}]`
	if err := server.Patch(t.Context(), crd, client.RawPatch(types.JSONPatchType, []byte(acceptAll))); err != nil {
		t.Fatal(err)
	}
	createInvalid := func(name string, options ...client.CreateOption) (*unstructured.Unstructured, error) {
		app := parse(t, `{apiVersion: pennant.dev/v1alpha1, kind: Application, metadata: {namespace: default, finalizers: [pennant.dev/test]}, spec: {
			source: {gitRepository: {url: 'https://git.example.com/shop', interval: 9999999h}},
			strategy: {waves: [{name: a, maxConcurrent: 9999999999}]},
			syncPolicies: [{helm: {chart: {spec: {chart: web}}, releaseName: Shop, install: {timeout: 9999999h}}}]}}`)
		app.SetName(name)
		return app, server.Create(t.Context(), app, options...)
	}
	var app *unstructured.Unstructured
	apiserver.Await(t, "the permissive schema is served", func() error {
		app, err = createInvalid("stored")
		return err
	})
	crd.Object["spec"] = currentSpec
	crd.SetResourceVersion("")
	data, err := crd.MarshalJSON()
	if err = errors.Join(err, server.Patch(t.Context(), crd, client.RawPatch(types.MergePatchType, data))); err != nil {
		t.Fatal(err)
	}
	apiserver.Await(t, "the current schema is served", func() error {
		if _, err := createInvalid("new", client.DryRunAll); err == nil {
			return errors.New("the invalid Application was accepted")
		}
		return nil
	})

	for _, patch := range []string{`{"spec": {"hold": {"all": true}}}`, `{"metadata": {"finalizers": null}}`} {
		if err := server.Patch(t.Context(), app, client.RawPatch(types.MergePatchType, []byte(patch))); err != nil {
			t.Errorf("patch %s: %v", patch, err)
		}
	}
}

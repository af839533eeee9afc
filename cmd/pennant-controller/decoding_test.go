package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/pkg/doctor"
)

const applicationTemplate = `apiVersion: pennant.dev/v1alpha1
kind: Application
metadata: {name: %s, namespace: default}
spec:
  source: {gitRepository: {url: 'https://git.example/a', interval: %s}}
  destination: {fleet: early}
  strategy: {waves: [{name: all, maxConcurrent: %s}]}
  syncPolicies: [{name: web, kustomization: {}}]`

// storeUnvalidated stores objects that the CRD's schema refuses, as an earlier version's schema may have accepted them.
func (h *testHub) storeUnvalidated(plural string, texts ...string) {
	crds, err := manifest.Read(filepath.Join(h.root, "manifests", "crds", "pennant.dev_"+plural+".yaml"))
	h.must(err)
	const acceptAll = `[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema","value":{"type":"object","x-kubernetes-preserve-unknown-fields":true}}]`
	h.must(h.Patch(h.Context(), crds[0].DeepCopy(), client.RawPatch(types.JSONPatchType, []byte(acceptAll))))
	for _, text := range texts {
		apiserver.Await(h, "the object is stored", func() error { return manifest.Apply(h.Context(), h, text) })
	}
	h.must(crds.Apply(h.Context(), h))
}

func (h *testHub) waitForApplicationMessage(name, text string) {
	h.Helper()
	apiserver.Await(h, "Application "+name+" reports "+text, func() error {
		var app v1alpha1.Application
		h.must(h.Get(h.Context(), client.ObjectKey{Namespace: "default", Name: name}, &app))
		ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ReadyCondition)
		return want(ready != nil && strings.Contains(ready.Message, text), "Ready is %v", ready)
	})
}

func (h *testHub) assertDoctorFault(text string) {
	h.Helper()
	findings, err := doctor.Check(h.Context(), h, "default")
	h.must(err)
	if !slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Fault && strings.Contains(f.Message, text) }) {
		h.Errorf("no fault contains %q: %+v", text, findings)
	}
}

func (h *testHub) checkUndecodableSpecs(controller *replica) {
	h.storeUnvalidated("applications", fmt.Sprintf(applicationTemplate, "interval", "9999999h", "1"), fmt.Sprintf(applicationTemplate, "count", "1m", "9999999999"))
	h.storeUnvalidated("fleets", "apiVersion: pennant.dev/v1alpha1\nkind: Fleet\nmetadata: {name: huge, namespace: default}\nspec: {plugin: {flagger: {agentReplicas: 9999999999}}}")
	h.waitForApplicationMessage("interval", "9999999h")
	h.waitForApplicationMessage("count", "9999999999")
	h.awaitFleet("huge", "9999999999")
	h.apply(applicationTemplate, "valid", "1m", "1")
	h.waitForApplicationMessage("valid", "waiting for the source")
	h.must(controller.answers("/readyz", http.StatusOK, "ok"))
	h.assertDoctorFault("Application default/interval is stalled")

	h.apply(applicationTemplate, "interval", "1m", "1")
	h.waitForApplicationMessage("interval", "waiting for the source")
	h.must(h.Delete(h.Context(), &v1alpha1.Application{Namespace: "default", Name: "count"}))
}

// Flux's own schema accepts this interval, and its Go type does not.
func (h *testHub) checkUnsyncedCache(controller *replica) {
	sources, err := manifest.Parse("apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: other, namespace: default}\n" +
		"spec: {url: 'https://git.example/a', interval: 9999999h}")
	h.must(err)
	h.must(sources.Apply(h.Context(), h))
	apiserver.Await(h, "the controller is not ready", func() error { return controller.answers("/readyz/cache", http.StatusInternalServerError, "9999999h") })
	h.assertDoctorFault("GitRepository default/other cannot be decoded")
	h.must(h.Delete(h.Context(), sources[0]))
	apiserver.Await(h, "the controller is ready again", func() error { return controller.answers("/readyz", http.StatusOK, "ok") })
}

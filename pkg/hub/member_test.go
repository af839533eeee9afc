package hub_test

import (
	"fmt"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

func TestWorkloadRollout_SecondHubIsRefused(t *testing.T) {
	first := newRig(t, "a")
	first.installGuarded()
	owned := await[v1alpha1.WorkloadRollout](first, "web", nil)

	second := newRigWithHub(t, apiserver.New(t, apiserver.Flux), env, "a")
	second.application("shop", git+guarded)
	second.fetch("shop", commit(2))
	second.awaitTarget(webOnA, "Stalled WorkloadClaimed", "of another hub", "annotate workloadrollout web pennant.dev/hub-")
	second.must(second.Delete(t.Context(), second.awaitApp("shop")))
	awaitGone[v1alpha1.Application](second, "shop")
	if version := await[v1alpha1.WorkloadRollout](first, "web", nil).ResourceVersion; version != owned.ResourceVersion {
		t.Error("the second hub changed the WorkloadRollout")
	}

	// Version 0.1.0 stored no hub ID.
	hubID := owned.Annotations["pennant.dev/hub"]
	first.mergePatch(owned, `{"metadata":{"annotations":null}}`)
	await(first, "web", func(w *v1alpha1.WorkloadRollout) bool {
		return w.Annotations["pennant.dev/hub"] == hubID && w.Generation == owned.Generation
	})
	first.awaitApp("shop", "Ready")
}

func TestWorkloadRollout_MemberCRDLacksField(t *testing.T) {
	t.Parallel()
	server := apiserver.New(t, apiserver.Flux)
	r := newRigWithHub(t, server, server, "a")
	r.installGuarded()
	crds, err := manifest.Read("../../manifests/crds/pennant.dev_workloadrollouts.yaml")
	r.must(err)
	const removeWave = `[{"op":"remove","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/release/properties/wave"}]`
	r.must(r.Patch(t.Context(), crds[0].DeepCopy(), client.RawPatch(types.JSONPatchType, []byte(removeWave))))
	apiserver.Await(t, "the API server drops spec.release.wave", func() error {
		rollout := r.object("{kind: WorkloadRollout, metadata: {name: web}}")
		err := r.Patch(t.Context(), rollout, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"release":{"wave":"x"}}}`)), client.DryRunAll)
		if wave, _, _ := unstructured.NestedString(rollout.Object, "spec", "release", "wave"); err == nil && wave != "" {
			return fmt.Errorf("it is %s", wave)
		}
		return err
	})

	r.fetch("shop", commit(2))
	r.awaitApp("shop", "Reconciling Blocked", "agent is older than the hub", "spec.release.wave")
	await(r, webOnA, func(target *v1alpha1.Target) bool {
		return target.Spec.Release == 2 && target.Status.Reason == "AgentOutdated"
	})
	if pin := r.pinOf(await[kustomizev1.Kustomization](r, webOnA, nil)); pin != commit(1) {
		t.Fatalf("the pin has moved to %s", pin)
	}

	// A rollback does not wait for the upgrade.
	r.must(r.appendCommands("shop-2", 1, v1alpha1.Command{Action: v1alpha1.ActionAbort}))
	await(r, "web", func(w *v1alpha1.WorkloadRollout) bool { return w.Spec.Release.SkipAnalysis })
	r.agent("shop-1", v1alpha1.WorkloadPromoted, v1alpha1.ReasonUnchanged, true)
	r.awaitApp("shop", "Stalled Aborted", "rolled back")

	r.must(r.appendCommands("shop-2", 1, v1alpha1.Command{Action: v1alpha1.ActionRetry}))
	r.awaitTarget(webOnA, "Stalled AgentOutdated")
	r.must(crds.Apply(t.Context(), r))
	r.agent("shop-2", v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingApply, true)
	r.awaitPin(webOnA, commit(2))
}

package hub_test

import (
	"fmt"
	"strings"
	"testing"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/steer"
)

func (r *rig) mergePatch(object client.Object, patch string) {
	r.Helper()
	r.must(r.Patch(r.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// releaseSecondCommit installs commit 1 in the cluster a, and then releases commit 2.
func (r *rig) releaseSecondCommit() {
	r.Helper()
	r.install(git+plain, "a")
	r.fetch("shop", commit(2))
	r.applied("web", "a", commit(2))
	r.awaitApp("shop", "Ready", "main@2222222")
}

func TestRollback_HoldsAfterLatestReleaseIsDeleted(t *testing.T) {
	r := newRig(t, "a")
	r.releaseSecondCommit()
	_, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionRollback})
	r.must(err)
	r.awaitPin(webOnA, commit(1))

	// Release 2 is deleted during the rollback, and release 3 after it, while the controller is down.
	for number := int32(2); number <= 3; number++ {
		name := v1alpha1.ReleaseName("shop", number)
		if number == 3 {
			r.stop()
			r.must(r.Delete(t.Context(), await[v1alpha1.Release](r, name, nil)))
			r.start()
		} else {
			r.must(r.Delete(t.Context(), await[v1alpha1.Release](r, name, nil)))
		}
		awaitGone[v1alpha1.Release](r, name)
		app := await(r, "shop", func(app *v1alpha1.Application) bool { return app.Status.Release == number+1 })
		if !app.Status.Phase.Reverts() {
			t.Fatalf("after the deletion of %s the phase is %s", name, app.Status.Phase)
		}
		r.applied("web", "a", commit(1))
		r.awaitApp("shop", "Stalled RollbackRequested", "rolled back to release 1")
	}

	r.application("shop", git+"syncPolicies: [{name: web, kustomization: {prune: true, force: true}}]")
	await[v1alpha1.Release](r, "shop-5", nil)
	await(r, webOnA, func(target *v1alpha1.Target) bool {
		return target.Spec.Release == 5 && target.Status.Attempt == target.Spec.Attempt
	})
	r.applied("web", "a", commit(1))
	r.awaitApp("shop", "Ready", "main@2222222 had failed")
}

func TestRollback_ReachesHeldClusterAfterReleaseIsDeleted(t *testing.T) {
	r := newRig(t, "a")
	r.releaseSecondCommit()
	r.setFleet("hold: {all: true}")
	await(r, webOnA, func(target *v1alpha1.Target) bool { return target.Spec.Held })
	_, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionRollback})
	r.must(err)
	r.must(r.Delete(t.Context(), await[v1alpha1.Release](r, "shop-2", nil)))
	r.application("shop", git+plain+", strategy: {waves: [{name: all, approval: true}]}")
	r.fetch("shop", commit(3))
	r.awaitApp("shop", "AwaitingApproval")
	r.setFleet("")
	r.awaitPin(webOnA, commit(1))
	awaitGone[v1alpha1.Release](r, "shop-2")
}

func TestRelease_FinalizerGoesWithApplication(t *testing.T) {
	r := newRig(t, "a")
	r.releaseSecondCommit()
	hasNoFinalizer := func(release *v1alpha1.Release) bool { return len(release.Finalizers) == 0 }
	await(r, "shop-1", hasNoFinalizer)
	r.stop()
	app := await[v1alpha1.Application](r, "shop", nil)
	r.finalizers(app, "")
	r.must(r.Delete(t.Context(), app))
	r.start()
	await(r, "shop-2", hasNoFinalizer)
}

func TestRollback_TargetRevisionIsGone(t *testing.T) {
	r := newRig(t, "a")
	r.releaseSecondCommit()
	var pins sourcev1.GitRepositoryList
	r.must(r.List(t.Context(), &pins, client.InNamespace(r.namespace)))
	for _, pin := range pins.Items {
		if pin.Spec.Reference.Commit == commit(1) {
			r.setStatus(&pin, `{%s,"artifact":null}`, condition(&pin, sourcev1.FetchFailedCondition, "True", "GitOperationFailed"))
		}
	}
	app := r.awaitApp("shop", "Ready", "rollback target is gone", commit(1))
	if !meta.IsStatusConditionFalse(app.Status.Conditions, "RollbackAvailable") {
		t.Errorf("the conditions are %+v", app.Status.Conditions)
	}
	r.awaitEvent("shop", "Warning RevisionUnavailable")
	if _, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionRollback}); !strings.Contains(fmt.Sprint(err), "cannot fetch revision "+commit(1)) {
		t.Fatalf("the rollback got %v", err)
	}
	r.application("shop", git+"syncPolicies: [{name: web, kustomization: {dependsOn: [{name: missing}]}}]")
	r.awaitApp("shop", "Stalled InvalidSpec")
	if _, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionRollback}); err == nil {
		t.Fatal("the rollback was accepted while the spec is invalid")
	}

	r.publish("shop", sourcev1.GitRepositoryKind, "main@sha1:"+commit(2), commit(1), "ref", "commit")
	await(r, "shop", func(app *v1alpha1.Application) bool {
		return meta.FindStatusCondition(app.Status.Conditions, "RollbackAvailable") == nil
	})
	_, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionRollback})
	r.must(err)
}

func TestApplication_AdoptsOrphans(t *testing.T) {
	r := newRig(t, "a")
	r.apply("{apiVersion: v1, kind: Secret, metadata: {name: vars, labels: {pennant.dev/application: shop}}, stringData: {key: value}}")
	const spec = git + "syncPolicies: [{name: web, kustomization: {postBuild: {substituteFrom: [{kind: Secret, name: vars}]}}}]"
	r.install(spec, "a")
	release := await[v1alpha1.Release](r, "shop-1", nil)
	pinName := r.awaitPin(webOnA, commit(1)).Spec.SourceRef.Name
	copyName := release.Spec.Snapshot.SyncPolicies[0].Kustomization.PostBuild.SubstituteFrom[0].Name
	r.must(r.Delete(t.Context(), r.awaitApp("shop")))
	awaitGone[v1alpha1.Application](r, "shop")
	// The garbage collector does this for --cascade=orphan.
	tracker := await[sourcev1.GitRepository](r, v1alpha1.UniqueName(63, "shop", "source"), nil)
	pin := await[sourcev1.GitRepository](r, pinName, nil)
	for _, orphan := range []client.Object{release, tracker, pin, await[corev1.Secret](r, copyName, nil)} {
		r.mergePatch(orphan, `{"metadata":{"ownerReferences":null}}`)
	}

	r.application("shop", spec)
	app := await[v1alpha1.Application](r, "shop", nil)
	await(r, "shop-1", func(release *v1alpha1.Release) bool { return metav1.IsControlledBy(release, app) })
	await(r, copyName, func(secret *corev1.Secret) bool { return metav1.IsControlledBy(secret, app) })
	r.applied("web", "a", commit(1))
	if number := r.awaitApp("shop", "Ready").Status.Release; number != 1 {
		t.Errorf("the unchanged Application is at release %d", number)
	}
	if owners := await[corev1.Secret](r, "vars", nil).OwnerReferences; owners != nil {
		t.Errorf("the user's Secret has the owners %v", owners)
	}
}

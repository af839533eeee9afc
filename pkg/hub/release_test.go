package hub_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
)

const aThenB = ", strategy: {waves: [{name: first, clusters: [a]}, {name: second}]}"

// wantRow compares the start of what kubectl get prints after the name.
func (r *rig) wantRow(resource, name, want string) {
	r.Helper()
	caller, err := rest.HTTPClientFor(env.Config)
	r.must(err)
	address, err := url.JoinPath(env.Config.Host, "apis/pennant.dev/v1alpha1/namespaces", r.namespace, resource, name)
	r.must(err)
	request, err := http.NewRequestWithContext(r.Context(), http.MethodGet, address, nil)
	r.must(err)
	request.Header.Set("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	response, err := caller.Do(request)
	r.must(err)
	defer response.Body.Close()
	var table metav1.Table
	r.must(json.NewDecoder(response.Body).Decode(&table))
	if got := fmt.Sprintln(table.Rows[0].Cells[1:]...); !strings.HasPrefix(got, want) {
		r.Errorf("%s %s prints as %q, want %q", resource, name, got, want)
	}
}

func (r *rig) awaitEvent(object, want string) {
	r.Helper()
	apiserver.Await(r, "an Event says "+want, func() error {
		var list corev1.EventList
		r.must(r.List(r.Context(), &list, client.InNamespace(r.namespace), client.MatchingFields{"involvedObject.name": object}))
		var seen []string
		for _, e := range list.Items {
			seen = append(seen, e.Type+" "+e.Reason+": "+e.Message)
		}
		if !slices.ContainsFunc(seen, func(line string) bool { return strings.HasPrefix(line, want) }) {
			return fmt.Errorf("they say %q", seen)
		}
		return nil
	})
}

func TestAReleaseSaysWhereItIs(t *testing.T) {
	r := newRig(t, "a", "b")
	r.application("shop", git+plain+aThenB)
	r.awaitApp("shop", "Reconciling AwaitingSource")
	r.fetch("shop", commit(1))
	r.awaitTarget(webOnA, "Reconciling Applying")
	r.awaitTarget(webOnB, "Reconciling AwaitingWave")
	r.awaitApp("shop", "Reconciling", "wave first: 0 of 1")
	if exists[kustomizev1.Kustomization](r, webOnB) {
		t.Fatal("the second wave did not wait")
	}
	r.applied("web", "a", commit(1))
	r.applied("web", "b", commit(1))
	r.awaitApp("shop", "Ready Succeeded")
	r.wantRow("applications", "shop", "1 main@1111111 Succeeded <nil> 2/2 True main@1111111 is serving in 2 of 2 clusters")
	r.wantRow("releases", "shop-1", "main@1111111 Succeeded <nil> Succeeded")
	r.wantRow("targets", webOnB, "b second 1 1 main@1111111 Installed")
	r.awaitEvent("shop", "Normal Succeeded: release 1")

	// Flux's Ready is about the generation before until it says otherwise.
	r.fetch("shop", commit(2))
	r.awaitTarget(webOnA, "Reconciling Applying", "main@2222222")
	r.applied("web", "a", commit(2))
	r.finish(r.awaitPin(webOnB, commit(2)), "False", fluxmeta.HealthCheckFailedReason)
	r.awaitApp("shop", "Reconciling NotReady", "a, b are rolling back to release 1")
	r.applied("web", "a", commit(1))
	r.applied("web", "b", commit(1))
	r.awaitApp("shop", "Stalled NotReady: b: Flux says HealthCheckFailed; rolled back to release 1")
	r.awaitEvent("shop", "Warning RolledBack: release 2: b:")
	r.awaitEvent(webOnB, "Warning NotReady")
	r.wantQuietRestart()
}

func TestThePinMovesOnlyWhenTheAgentIsClear(t *testing.T) {
	r := newRig(t, "a")
	r.installGuarded()
	wantPin := func(hash string) {
		t.Helper()
		if got := r.pinOf(await[kustomizev1.Kustomization](r, webOnA, nil)); got != hash {
			t.Fatalf("the pin is at %s, want %s", got, hash)
		}
	}

	// The agent's last word is Installed and clear, but that is about release 1.
	r.fetch("shop", commit(2))
	r.awaitTarget(webOnA, "Reconciling AwaitingAgent")
	r.agent("shop-2", v1alpha1.WorkloadPending, v1alpha1.ReasonAborting, false)
	r.awaitTarget(webOnA, "Reconciling Aborting")
	wantPin(commit(1))
	r.agent("shop-2", v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingApply, true)
	r.applied("web", "a", commit(2))

	// An apply that the workload has lost again is repeated.
	await(r, webOnA, func(k *kustomizev1.Kustomization) bool {
		return strings.HasPrefix(k.Annotations[fluxmeta.ReconcileRequestAnnotation], "again-")
	})
	trial := r.agent("shop-2", v1alpha1.WorkloadFailed, v1alpha1.ReasonThresholdBreached, true).Spec.Release
	r.awaitApp("shop", "Reconciling ThresholdBreached")
	back := r.agent("shop-1", v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingApply, true).Spec.Release
	if trial.SkipAnalysis || !back.SkipAnalysis || back.Attempt <= trial.Attempt {
		t.Errorf("the trial was %+v, and the return is %+v", trial, back)
	}
	r.awaitPin(webOnA, commit(1))
	r.agent("shop-1", v1alpha1.WorkloadPromoted, v1alpha1.ReasonUnchanged, true)
	r.applied("web", "a", commit(1))
	r.awaitApp("shop", "Stalled ThresholdBreached", "rolled back")
	rollout := await[v1alpha1.WorkloadRollout](r, "web", nil)
	if r.wantQuietRestart(); await[v1alpha1.WorkloadRollout](r, "web", nil).ResourceVersion != rollout.ResourceVersion {
		t.Error("a restart wrote to the member")
	}

	// Without its rollout the workload is handed back first, and does not get the revision that failed.
	r.finalizers(rollout, `"test.example/agent"`)
	before := await[kustomizev1.Kustomization](r, webOnA, nil).Generation
	r.application("shop", git+plain)
	if r.awaitTarget(webOnA, "Reconciling HandingBack"); await[kustomizev1.Kustomization](r, webOnA, nil).Generation != before {
		t.Fatal("Flux was changed before the hand-back had ended")
	}
	r.finalizers(rollout, "")
	r.awaitTarget(webOnA, "Reconciling Applying")
	wantPin(commit(1))
	r.applied("web", "a", commit(1))
	r.awaitApp("shop", "Ready", "main@2222222 had failed")
}

func TestASoakEndsWithAHealthCheck(t *testing.T) {
	r := newRig(t, "a")
	r.install(git+plain, "a")
	r.application("shop", git+plain+", strategy: {waves: [{name: all, soak: 1s}]}")
	asked := func(k *kustomizev1.Kustomization) bool {
		return strings.HasPrefix(k.Annotations[fluxmeta.ReconcileRequestAnnotation], "recheck-")
	}
	r.fetch("shop", commit(2))
	r.applied("web", "a", commit(2))
	r.awaitApp("shop", "Reconciling Soaking", "checked once more")
	r.finish(await(r, webOnA, asked), "True", fluxmeta.ReconciliationSucceededReason)
	r.awaitApp("shop", "Ready", "main@2222222")

	r.fetch("shop", commit(3))
	r.applied("web", "a", commit(3))
	r.finish(await(r, webOnA, asked), "False", fluxmeta.HealthCheckFailedReason)
	r.applied("web", "a", commit(2))
	r.awaitApp("shop", "Stalled Unhealthy", "rolled back to release 2")
}

func TestAPolicyWaitsForThoseItDependsOn(t *testing.T) {
	r := newRig(t, "a")
	const policies = "syncPolicies: [{name: web, kustomization: {dependsOn: [{name: db}]}}, {name: db, kustomization: {path: db, dependsOn: [%s]}}]"
	r.application("shop", git+fmt.Sprintf(policies, "{name: web}"))
	r.awaitApp("shop", "Stalled InvalidSpec", "cycle")
	r.application("shop", git+fmt.Sprintf(policies, "{name: cache}"))
	r.awaitApp("shop", "Stalled InvalidSpec", "depends on cache")
	r.awaitEvent("shop", "Warning InvalidSpec")

	r.application("shop", git+fmt.Sprintf(policies, ""))
	for n := 1; n <= 2; n++ {
		r.fetch("shop", commit(n))
		r.awaitTarget(webOnA, "Reconciling AwaitingPolicy", "db")
		if exists[kustomizev1.Kustomization](r, webOnA) && r.pinOf(await[kustomizev1.Kustomization](r, webOnA, nil)) == commit(n) {
			t.Fatalf("web got commit %d before db", n)
		}
		r.applied("db", "a", commit(n))
		r.applied("web", "a", commit(n))
		r.awaitApp("shop", "Ready", commit(n)[:7])
	}
}

func TestAFrozenFleetGetsNoWrite(t *testing.T) {
	r := newRig(t, "a")
	r.install(git+plain, "a")
	r.setFleet("hold: {all: true}")
	await(r, webOnA, func(target *v1alpha1.Target) bool { return target.Spec.Held })
	r.fetch("shop", commit(2))
	r.awaitApp("shop", "Reconciling Held", "a is held")
	r.awaitPin(webOnA, commit(1))
	r.setFleet("")
	r.applied("web", "a", commit(2))
	r.awaitApp("shop", "Ready", "main@2222222")
}

func TestHistoryIsBoundedAndTakesItsSourcesAlong(t *testing.T) {
	r := newRig(t, "a")
	r.install(git+plain+", historyLimit: 1", "a")
	first := r.awaitPin(webOnA, commit(1)).Spec.SourceRef.Name
	for n := 2; n <= 3; n++ {
		r.fetch("shop", commit(n))
		r.applied("web", "a", commit(n))
		r.awaitApp("shop", "Ready", commit(n)[:7])
	}
	awaitGone[v1alpha1.Release](r, "shop-1")
	await(r, "shop", func(app *v1alpha1.Application) bool {
		pruned := app.Status.PrunedReleases
		return len(pruned) == 1 && pruned[0].Revisions[0].ID == commit(1) && pruned[0].Phase == v1alpha1.ReleaseSucceeded
	})
	awaitGone[sourcev1.GitRepository](r, first)
	if !exists[v1alpha1.Release](r, "shop-2") {
		t.Error("the release to roll back to is gone")
	}
}

func TestTwoApplicationsShareNothing(t *testing.T) {
	r := newRig(t, "a")
	r.installGuarded()
	long := strings.Repeat("x", 62)
	for _, name := range []string{long + "1", long + "2"} {
		r.application(name, git+plain)
		r.fetch(name, commit(2))
		r.flux(name, "web", "a", "True", fluxmeta.ReconciliationSucceededReason)
		r.awaitApp(name, "Ready")
	}
	r.application("rival", git+guarded)
	r.fetch("rival", commit(2))
	rival := v1alpha1.TargetName("rival", "web", "a")
	r.awaitTarget(rival, "Stalled WorkloadClaimed", r.namespace+"/shop")
	if exists[kustomizev1.Kustomization](r, rival) {
		t.Error("Flux applies a workload that another Application guards")
	}
	r.must(r.Delete(t.Context(), r.awaitApp("rival")))
	awaitGone[v1alpha1.Application](r, "rival")
	if owner := await[v1alpha1.WorkloadRollout](r, "web", nil).Spec.Owner; owner.Application != "shop" {
		t.Errorf("the rollout belongs to %+v", owner)
	}
}

func TestWhatAnApplicationOwnsFollowsItsShard(t *testing.T) {
	r := newRig(t, "a")
	r.install(git+plain, "a")
	pin := r.awaitPin(webOnA, commit(1)).Spec.SourceRef.Name
	for _, shard := range []string{"one", ""} {
		labels := "{}"
		if shard != "" {
			labels = "{sharding.pennant.dev/key: one, sharding.fluxcd.io/key: one}"
		}
		r.apply("{kind: Application, metadata: {name: shop, labels: %s}, spec: {destination: {fleet: main}, %s}}", labels, git+plain)
		await(r, webOnA, func(target *v1alpha1.Target) bool { return target.Labels["sharding.pennant.dev/key"] == shard })
		await(r, webOnA, func(k *kustomizev1.Kustomization) bool { return k.Labels["sharding.fluxcd.io/key"] == shard })
		await(r, pin, func(g *sourcev1.GitRepository) bool { return g.Labels["sharding.fluxcd.io/key"] == shard })
	}
}

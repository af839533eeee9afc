package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func TestANewerReleaseStartsAgainFromTheFirstWave(t *testing.T) {
	w := newWorld(t, serial, "t1", "p1", "p2")
	w.push("v2")
	w.want("Progressing Progressing p1:2 p2:1>2 t1:2", "p2")
	w.push("v3", "t1", breach)
	w.reconcile()
	w.want("Progressing Progressing p1:2 p2:1 t1:2>3", "t1")
	if phase := w.history.Find(2).Status.Phase; phase != v1alpha1.ReleaseSuperseded {
		t.Errorf("release 2 is %s", phase)
	}
	w.want("RolledBack ThresholdBreached p1:1 p2:1 t1:1")
}

func TestARemovedPolicyStaysUntilItsReleaseHasSucceeded(t *testing.T) {
	w := emptyWorld(t, "t1", "p1")
	w.strategy(serial)
	w.setPolicies("web", "jobs")
	w.push("v1")
	w.settle()
	jobs := func() (phases string) {
		for _, target := range w.targets {
			if target.Spec.Policy == "jobs" {
				phases += fmt.Sprint(target.Spec.Cluster, ":", target.Status.Phase, " ")
			}
		}
		return phases
	}
	w.setPolicies("web")
	w.push("v2", "p1", breach)
	if w.settle("p1"); jobs() != "p1:Progressing t1:Removed " {
		t.Error(jobs())
	}
	if w.settle(); jobs() != "p1:Promoted t1:Promoted " {
		t.Error(jobs())
	}
	w.push("v3")
	if w.settle(); jobs() != "" {
		t.Error(jobs())
	}
}

func TestHistoryKeepsWhatServesOrWouldBeReturnedTo(t *testing.T) {
	w := newWorld(t, serial+", maxUnreachable: 1, outageTimeout: 0s", "t1", "p1", "p2")
	w.member("p2").Reachable = false
	for n := 2; n <= 7; n++ {
		if n > 3 {
			w.faults[fmt.Sprint("v", n, "@t1")] = breach
		}
		w.push(fmt.Sprint("v", n))
		w.settle()
	}
	var expired []int32
	for _, release := range w.history.Expired(2, w.targets) {
		expired = append(expired, release.Spec.Number)
	}
	if !slices.Equal(expired, []int32{4, 5}) {
		t.Errorf("%v expired, with %s", expired, w)
	}
}

func TestWhatMakesARelease(t *testing.T) {
	w := newWorld(t, "", "t1")
	edit := func(change func(*v1alpha1.SyncPolicy)) {
		change(&w.app.Spec.SyncPolicies[0])
		w.policies = w.app.Policies()
	}
	want := func(source, revision string) {
		t.Helper()
		next, due := w.history.Next(w.snapshot(source))
		if due != (revision != "") || due && next.Revisions[0].ID != revision {
			t.Fatalf("with %s in the source, due is %t for %+v; want %q", source, due, next.Revisions, revision)
		}
	}
	want("v1", "")
	want("v2", "v2")
	edit(func(p *v1alpha1.SyncPolicy) { p.Destination = &v1alpha1.Destination{Fleet: "main"} })
	want("v1", "")
	edit(func(p *v1alpha1.SyncPolicy) { p.Rollout = &v1alpha1.Rollout{Workload: v1alpha1.Workload{Name: "web"}} })
	want("v1", "v1")

	// A failed revision gets another analysis after an edit, but is never applied without one.
	w.push("v2", "t1", breach)
	w.settle()
	want("v2", "")
	edit(func(p *v1alpha1.SyncPolicy) { p.Rollout.Port = 81 })
	want("v2", "v2")
	edit(func(p *v1alpha1.SyncPolicy) { p.Rollout = nil })
	want("v2", "v1")

	// One that a person called back stays out until the source moves on.
	w.push("v3")
	w.settle()
	w.command(do(v1alpha1.ActionRollback))
	w.settle()
	want("v3", "")
	edit(func(p *v1alpha1.SyncPolicy) { p.Kustomization.Force = true })
	want("v3", "v1")
	want("v4", "v4")
}

func TestNext_RestrictedAuthor(t *testing.T) {
	w := newWorld(t, "", "t1")
	reviewed, restricted := w.snapshot("v1"), w.snapshot("v1")
	restricted.RestrictedAuthor = new("owen")
	if _, due := w.history.Next(restricted); due {
		t.Error("adding the annotation makes a Release")
	}
	w.history.Latest().Spec.Snapshot = restricted
	if _, due := w.history.Next(reviewed); !due {
		t.Error("removing the annotation makes no Release")
	}
}

package plan_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	breach = v1alpha1.ReasonThresholdBreached
	// The wave prod is left open, for a test to add fields to.
	twoWaves = "waves: [{name: test, clusterSelector: {matchLabels: {env: t}}}, {name: prod, clusterSelector: {matchLabels: {env: p}}, "
	serial   = twoWaves + "maxConcurrent: 1}]"
)

func do(action v1alpha1.Action) v1alpha1.Command { return v1alpha1.Command{Action: action} }

func approve(action v1alpha1.Action) v1alpha1.Command {
	return v1alpha1.Command{Action: action, Wave: "prod"}
}

func TestWavesRunInOrderAndWithinTheirConcurrency(t *testing.T) {
	w := newWorld(t, twoWaves+"maxConcurrent: 60%}]", "t1", "p1", "p2", "p3", "p4", "x1")
	w.push("v2")
	w.want("Progressing Progressing p1:1 p2:1 p3:1 p4:1 t1:1>2 x1:1", "t1")
	w.want("Progressing Progressing p1:1>2 p2:1>2 p3:1 p4:1 t1:2 x1:1", "p1", "p2")
	w.want("Progressing Progressing p1:1>2 p2:2 p3:1>2 p4:1 t1:2 x1:1", "p1", "p3")
	w.want("Progressing Progressing p1:2 p2:2 p3:2 p4:2 t1:2 x1:1>2", "x1")
	if w.status().Wave != v1alpha1.DefaultWave {
		t.Errorf("a cluster in no wave is in %q", w.status().Wave)
	}
	w.want("Succeeded Succeeded p1:2 p2:2 p3:2 p4:2 t1:2 x1:2")
}

func TestAMisspeltWaveLetsNoOtherGoFirst(t *testing.T) {
	w := newWorld(t, strings.Replace(serial, "env: t", "env: typo", 1), "t1", "p1")
	w.push("v2")
	w.want("Progressing InvalidSpec p1:1 t1:1")
	w.strategy(serial)
	w.want("Progressing Progressing p1:1>2 t1:2", "p1")
}

func TestWhatAFailureDoes(t *testing.T) {
	for name, c := range map[string]struct{ strategy, reason, want string }{
		"rollback":             {"", breach, "RolledBack ThresholdBreached p1:1 p2:1 t1:1"},
		"halt":                 {", onFailure: Halt", breach, "Halted ThresholdBreached p1:1 p2:1 t1:2"},
		"no data only halts":   {"", v1alpha1.ReasonNoData, "Halted NoData p1:1 p2:1 t1:2"},
		"so does the provider": {"", v1alpha1.ReasonProviderError, "Halted ProviderError p1:1 p2:1 t1:2"},
		"within the budget":    {", maxFailed: 1", breach, "Succeeded Succeeded p1:1 p2:2 t1:2"},
		"a budget rounds down": {", maxFailed: 33%", breach, "RolledBack ThresholdBreached p1:1 p2:1 t1:1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, serial+c.strategy, "t1", "p1", "p2")
			w.push("v2", "p1", c.reason)
			w.want(c.want)
		})
	}
}

func TestNoBudgetCoversAWholeWave(t *testing.T) {
	w := newWorld(t, serial+", maxFailed: 2, maxUnreachable: 2", "t1", "p1", "p2")
	w.member("t1").Reachable = false
	w.push("v2", "t1", breach)
	w.settle()
	w.sleep(time.Hour)
	w.want("Progressing Unreachable p1:1 p2:1 t1:1")
	w.member("t1").Reachable = true
	w.want("RolledBack ThresholdBreached p1:1 p2:1 t1:1")
}

func TestARollbackRecallsAllAtOnceWhateverTheGates(t *testing.T) {
	w := newWorld(t, twoWaves+`approval: true, windows: [{start: "08:00", end: "09:00"}]}]`, "t1", "p1", "p2", "p3")
	w.push("v2", "p3", breach)
	w.command(approve(v1alpha1.ActionApprove))
	w.want("Progressing Progressing p1:2 p2:1>2 p3:1>2 t1:2", "p2", "p3")
	w.sleep(2 * time.Hour)
	w.step("p2")
	if got := w.String(); got != "RollingBack ThresholdBreached p1:2>1 p2:1 p3:1 t1:2>1" {
		t.Fatal(got)
	}
	w.want("RolledBack ThresholdBreached p1:1 p2:1 p3:1 t1:1")
}

func TestAFirstReleaseHasNothingToReturnTo(t *testing.T) {
	w := emptyWorld(t, "t1", "p1")
	w.strategy(serial)
	w.push("v1", "t1", v1alpha1.ReasonNotReady)
	w.want("Halted NotReady p1:0 t1:0>1")
	w.push("v2")
	w.want("Succeeded Succeeded p1:2 t1:2")
}

func TestAnUnreachableClusterStopsItsWaveUnlessBudgeted(t *testing.T) {
	w := newWorld(t, serial, "t1", "t2", "p1")
	w.member("t2").Reachable = false
	w.push("v2")
	w.settle()
	w.sleep(time.Hour)
	w.want("Progressing Unreachable p1:1 t1:2 t2:1")
	w.strategy(serial + ", maxUnreachable: 1")
	w.want("Succeeded Succeeded p1:2 t1:2 t2:1")
	w.member("t2").Reachable = true
	if w.want("Succeeded Succeeded p1:2 t1:2 t2:1>2", "t2"); w.last.Pending.Reason == "" {
		t.Error("nothing says that t2 is still catching up")
	}
	w.want("Succeeded Succeeded p1:2 t1:2 t2:2")
}

func TestASoakIsACheck(t *testing.T) {
	w := newWorld(t, "waves: [{name: test, clusters: [t1], soak: 10m}]", "t1", "p1")
	w.push("v2")
	if w.want("Progressing Soaking p1:1 t1:2"); !w.last.Wake.Equal(monday.Add(10 * time.Minute)) {
		t.Errorf("it wakes at %s", w.last.Wake)
	}
	// The time is over, but the cluster has not been heard from since.
	w.sleep(10 * time.Minute)
	w.reconcile()
	if w.reconcile(); w.String() != "Progressing Soaking p1:1 t1:2" {
		t.Fatal(w)
	}
	w.want("Succeeded Succeeded p1:2 t1:2")

	w.push("v3")
	w.want("Progressing Soaking p1:2 t1:3")
	w.sick["t1"] = 3
	w.want("RolledBack Unhealthy p1:2 t1:2")
}

func TestApprovalsBelongToOneRelease(t *testing.T) {
	w := newWorld(t, twoWaves+"approval: true, promotionApproval: true, approvalTimeout: 1h}]", "t1", "p1")
	w.push("v2")
	w.want("Progressing AwaitingApproval p1:1 t1:2")
	w.command(approve(v1alpha1.ActionApprove))
	w.want("Progressing AwaitingPromotion p1:1>2 t1:2")
	w.command(approve(v1alpha1.ActionApprovePromotion))
	w.want("Succeeded Succeeded p1:2 t1:2")

	w.push("v3")
	w.want("Progressing AwaitingApproval p1:2 t1:3")
	w.sleep(time.Hour)
	w.want("RolledBack ApprovalTimedOut p1:2 t1:2")
}

func TestWindows(t *testing.T) {
	for window, opens := range map[string]string{
		`start: "08:00", end: "09:00"`:                                 "",
		`start: "07:00", end: "08:00"`:                                 "2027-01-05T07:00:00Z",
		`start: "09:00", end: "10:00", timeZone: Europe/Berlin`:        "",
		`start: "09:00", end: "17:00", timeZone: America/New_York`:     "2027-01-04T14:00:00Z",
		`start: "22:00", end: "09:00", days: [Sun]`:                    "",
		`start: "22:00", end: "09:00", days: [Mon]`:                    "2027-01-04T22:00:00Z",
		`start: "00:00", end: "24:00", days: [Sat], timeZone: Etc/UTC`: "2027-01-09T00:00:00Z",
	} {
		t.Run(window, func(t *testing.T) {
			w := newWorld(t, "waves: [{name: all, windows: [{"+window+"}]}]", "p1")
			if w.push("v2"); opens != "" {
				w.want("Progressing AwaitingWindow p1:1")
				if got := w.last.Wake.UTC().Format(time.RFC3339); got != opens {
					t.Errorf("it opens at %s, want %s", got, opens)
				}
				w.now = w.last.Wake
			}
			w.want("Succeeded Succeeded p1:2")
		})
	}
	w := newWorld(t, `waves: [{name: all, windows: [{start: "00:00", end: "24:00", timeZone: Berlin}]}]`, "p1")
	w.push("v2")
	if w.want("Progressing InvalidSpec p1:1"); !strings.Contains(w.status().Message, "waves[0]: windows[0].timeZone") {
		t.Error(w.status().Message)
	}
}

func TestAHeldClusterGetsNoWriteAndIsWaitedFor(t *testing.T) {
	w := newWorld(t, serial, "t1", "t2", "p1")
	w.app.Spec.Hold = &v1alpha1.Hold{Clusters: []string{"t2"}, User: "ann", Reason: "a migration"}
	w.push("v2", "p1", breach)
	w.want("Progressing Held p1:1 t1:2 t2:1")
	w.app.Spec.Hold, w.member("t1").Held = nil, true
	w.want("RollingBack ThresholdBreached p1:1 t1:2 t2:1")
	w.member("t1").Held = false
	w.want("RolledBack ThresholdBreached p1:1 t1:1 t2:1")
	if j := w.status().Journal; len(j) != 2 || j[0].User != "ann" || j[0].Reason != "a migration" || j[1].Action != v1alpha1.ActionResume {
		t.Errorf("the journal is %+v", j)
	}
}

func TestAClusterHeldFromTheStartFirstGetsWhatWasChangedMeanwhile(t *testing.T) {
	w := newWorld(t, serial, "t1")
	w.app.Spec.Hold = &v1alpha1.Hold{Clusters: []string{"p1"}}
	w.join("p1")
	w.want("Succeeded Succeeded p1:0 t1:1")
	w.app.Spec.SyncPolicies[0].Overrides = []v1alpha1.Override{{Clusters: []string{"p1"}}}
	w.policies = w.app.Policies()
	w.push("v2", "t1", breach)
	w.app.Spec.Hold = nil
	w.want("RolledBack ThresholdBreached p1:0 t1:1")
	w.push("v3")
	w.want("Succeeded Succeeded p1:3 t1:3")
	for _, target := range w.targets {
		if overridden := len(target.Spec.Overrides) == 1; overridden != (target.Spec.Cluster == "p1") {
			t.Errorf("%s has the overrides %v", target.Spec.Cluster, target.Spec.Overrides)
		}
	}
}

func TestARetryAnalysesOnlyWhatHasNotPassed(t *testing.T) {
	for _, reason := range []string{breach, v1alpha1.ReasonProviderError} {
		w := newWorld(t, serial, "t1", "p1", "p2")
		w.push("v2", "p1", reason)
		w.settle()
		clear(w.faults)
		clear(w.analyses)
		w.command(do(v1alpha1.ActionRetry))
		if w.want("Succeeded Succeeded p1:2 p2:2 t1:2"); !maps.Equal(w.analyses, map[string]int{"p1": 1, "p2": 1}) {
			t.Errorf("after %s the analyses were %v", reason, w.analyses)
		}
	}
}

func TestPromoteCoversOneReleaseAndNoApproval(t *testing.T) {
	w := newWorld(t, twoWaves+"approval: true}]", "t1", "p1")
	w.push("v2", "t1", breach, "p1", breach)
	w.settle()
	w.command(do(v1alpha1.ActionPromote))
	w.want("Progressing AwaitingApproval p1:1 t1:2")
	w.command(approve(v1alpha1.ActionApprove))
	w.want("Succeeded Succeeded p1:2 t1:2")
	w.push("v3", "t1", breach)
	w.want("RolledBack ThresholdBreached p1:2 t1:2")
}

func TestAbortAndRollback(t *testing.T) {
	w := newWorld(t, serial, "t1", "p1")
	for _, revision := range []string{"v2", "v3"} {
		w.push(revision)
		w.settle()
	}
	w.push("v4")
	w.settle("p1")
	w.command(do(v1alpha1.ActionAbort))
	w.reconcile()
	w.want("RolledBack Aborted p1:3 t1:3")

	clear(w.analyses)
	for _, to := range []int32{1, 2} {
		w.command(v1alpha1.Command{Action: v1alpha1.ActionRollback, To: to})
		w.want(fmt.Sprintf("RolledBack RollbackRequested p1:%d t1:%[1]d", to))
	}
	if len(w.analyses) > 0 {
		t.Errorf("a rollback was analysed: %v", w.analyses)
	}
	w.join("p2")
	w.want("RolledBack RollbackRequested p1:2 p2:2 t1:2")
}

func TestCommandsThatMakeNoSenseAreRefusedOnTheRecord(t *testing.T) {
	for refusal, command := range map[string]v1alpha1.Command{
		"nothing to abort":        do(v1alpha1.ActionAbort),
		"nothing to retry":        do(v1alpha1.ActionRetry),
		"already succeeded":       do(v1alpha1.ActionPromote),
		"waits for no approval":   approve(v1alpha1.ActionApprove),
		"there is no wave":        {Action: v1alpha1.ActionApprove, Wave: "prdo"},
		"release 2 is RolledBack": {Action: v1alpha1.ActionRollback, To: 2},
		"not in the history":      {Action: v1alpha1.ActionRollback, To: 9},
	} {
		w := newWorld(t, serial, "t1")
		w.push("v2", "t1", breach)
		w.settle()
		w.push("v3")
		w.settle()
		w.command(command)
		w.want("Succeeded Succeeded t1:3")
		if entry := w.status().Journal[0]; !entry.Refused || entry.User != "ann" || !strings.Contains(entry.Message, refusal) {
			t.Errorf("got %+v, want %q", entry, refusal)
		}
	}
}

func TestOnlyAWholeListOfMembersRemovesACluster(t *testing.T) {
	w := newWorld(t, "", "t1", "p1")
	w.fleet.Status.Clusters = w.fleet.Status.Clusters[:1]
	w.listed(false)
	w.want("Succeeded Succeeded p1:1 t1:1")
	w.listed(true)
	w.fleet.DeletionTimestamp = &metav1.Time{}
	if w.want("Succeeded Succeeded p1:1 t1:1"); w.last.Wait.Reason != v1alpha1.ReasonAwaitingFleet {
		t.Errorf("without its Fleet it waits for %+v", w.last.Wait)
	}
	w.fleet.DeletionTimestamp = nil
	w.want("Succeeded Succeeded t1:1")
}

func TestADeletedReleaseMovesNoCluster(t *testing.T) {
	w := newWorld(t, serial+", onFailure: Halt", "t1", "p1")
	w.push("v2")
	w.settle()
	w.push("v3", "t1", breach)
	w.history = slices.Delete(w.history, 1, 2)
	w.reconcile()
	w.reconcile()
	if w.String() != "Progressing Progressing p1:2 t1:2>3" {
		t.Fatal(w)
	}
	w.want("Halted ThresholdBreached p1:2 t1:1")
}

func TestWhatASuccessStillHasToSay(t *testing.T) {
	w := newWorld(t, serial, "p1")
	w.sick["p1"] = 1
	w.want("Succeeded Succeeded p1:1")
	if w.last.Pending.Reason != v1alpha1.ReasonUnhealthy || !strings.HasSuffix(w.status().Message, "no cluster is in wave test") {
		t.Errorf("it says %q, and %+v is pending", w.status().Message, w.last.Pending)
	}
}

func TestAReleasesStatusDoesNotGrowWithTheFleet(t *testing.T) {
	clusters := []string{"t1"}
	for i := range 1000 {
		clusters = append(clusters, fmt.Sprint("p", i))
	}
	w := emptyWorld(t, clusters...)
	w.app.Spec.Hold = &v1alpha1.Hold{Clusters: clusters[1:]}
	w.push("v1")
	w.settle()
	if text, err := json.Marshal(w.status()); err != nil || len(text) > 2000 || w.status().Reason != v1alpha1.ReasonHeld {
		t.Errorf("%d bytes, %v: %.300s", len(text), err, text)
	}
}

// BenchmarkDecide is one pass over 1,000 clusters in the middle of a release, placement and Targets included.
func BenchmarkDecide(b *testing.B) {
	clusters := []string{"t1"}
	for i := range 999 {
		clusters = append(clusters, fmt.Sprint("p", i))
	}
	w := newWorld(b, twoWaves+"maxConcurrent: 25%}]", clusters...)
	w.push("v2")
	w.settle(clusters[1:]...)
	for b.Loop() {
		w.decide(w.targets)
	}
}

package plan_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// newSelectiveWorld has a destination that selects only the clusters with the label env.
func newSelectiveWorld(t *testing.T, strategy string, clusters ...string) *world {
	w := newWorld(t, strategy, clusters...)
	w.app.Spec.Destination.ClusterSelector = &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "env", Operator: metav1.LabelSelectorOpExists}},
	}
	w.policies = w.app.Policies()
	return w
}

// setEnvLabel removes the label if value is empty.
func (w *world) setEnvLabel(cluster, value string) {
	if w.member(cluster).Labels = nil; value != "" {
		w.member(cluster).Labels = map[string]string{"env": value}
	}
}

func TestWave_LosesAllClustersDuringAnalysis(t *testing.T) {
	w := newSelectiveWorld(t, serial, "t1", "p1")
	w.push("v2", "t1", breach)
	w.settle("t1")
	w.setEnvLabel("t1", "")
	w.settle("t1")
	w.sleep(24 * time.Hour)
	if w.want("Progressing NoClusters p1:1"); !strings.Contains(w.status().Message, "wave test has lost its clusters (t1)") {
		t.Errorf("the message is %q", w.status().Message)
	}
	w.setEnvLabel("t1", "t")
	w.want("RolledBack ThresholdBreached p1:1 t1:1")
}

func TestWave_EmptyWhenReleaseStarts(t *testing.T) {
	for label, expected := range map[string]string{"": "Progressing NoClusters p1:1", "p": "Progressing NoClusters p1:1 t1:1", "x": "Progressing NoClusters p1:1 t1:1"} {
		w := newSelectiveWorld(t, serial, "t1", "p1")
		w.setEnvLabel("t1", label)
		w.settle()
		for _, revision := range []string{"v2", "v3"} {
			w.push(revision, "t1", breach)
			w.want(expected)
		}
		w.setEnvLabel("t1", "t")
		w.want("RolledBack ThresholdBreached p1:1 t1:1")
	}
}

func TestWave_LostWaveRemovedFromStrategy(t *testing.T) {
	w := newSelectiveWorld(t, serial, "t1", "p1")
	w.setEnvLabel("t1", "")
	w.push("v2")
	w.want("Progressing NoClusters p1:1")
	w.strategy("waves: [{name: prod, clusterSelector: {matchLabels: {env: p}}}]")
	w.want("Succeeded Succeeded p1:2")
}

func TestWave_LostLastWaveKeepsItsApproval(t *testing.T) {
	w := newSelectiveWorld(t, twoWaves+"approval: true}]", "t1", "p1")
	w.push("v2")
	w.settle()
	w.setEnvLabel("p1", "")
	w.want("Progressing NoClusters t1:2")
	w.setEnvLabel("p1", "p")
	w.want("Progressing AwaitingApproval p1:1 t1:2")
}

func TestWave_LosesOneCluster(t *testing.T) {
	w := newSelectiveWorld(t, serial, "t1", "t2", "p1")
	w.push("v2", "t2", breach)
	w.settle("t2")
	w.setEnvLabel("t2", "")
	w.want("Progressing AwaitingClusters p1:1 t1:2", "t2")
	w.setEnvLabel("t2", "t")
	w.want("RolledBack ThresholdBreached p1:1 t1:1 t2:1")

	w.push("v3")
	w.settle("t2")
	w.setEnvLabel("t2", "")
	if w.settle("t2"); !w.last.Wake.Equal(w.now.Add(time.Minute)) {
		t.Fatalf("the next plan is at %s, expected after one minute", w.last.Wake)
	}
	w.now = w.last.Wake
	w.want("Succeeded Succeeded p1:3 t1:3")
}

func TestWave_RelabelledClusterKeepsItsWave(t *testing.T) {
	w := newSelectiveWorld(t, twoWaves+"approval: true}]", "t1", "p1", "p2")
	w.push("v2")
	w.want("Progressing AwaitingApproval p1:1 p2:1 t1:2")
	w.setEnvLabel("p1", "t")
	w.want("Progressing AwaitingApproval p1:1 p2:1 t1:2")
	w.setEnvLabel("p2", "")
	w.want("Progressing AwaitingApproval p1:1 t1:2")
	w.setEnvLabel("p2", "t")
	w.want("Progressing AwaitingApproval p1:1 p2:1 t1:2")

	w.setEnvLabel("p2", "p")
	w.push("v3")
	w.want("Progressing AwaitingApproval p1:3 p2:1 t1:3")
}

func TestWave_StrategyEditReassignsClusters(t *testing.T) {
	w := newWorld(t, twoWaves+"approval: true}]", "t1", "p1")
	w.push("v2")
	w.settle("t1")
	w.strategy("waves: [{name: first, clusters: [t1, p1]}, " + strings.TrimPrefix(twoWaves, "waves: [") + "approval: true}]")
	w.want("Succeeded Succeeded p1:2 t1:2")
}

func TestWave_MisspeltLabelCorrected(t *testing.T) {
	w := emptyWorld(t, "t1", "p1")
	w.strategy(serial)
	w.setEnvLabel("t1", "typo")
	w.push("v1")
	w.want("Progressing InvalidSpec p1:0 t1:0")
	w.setEnvLabel("t1", "t")
	w.want("Progressing Progressing p1:0 t1:0>1", "t1")
}

func TestMaxUnreachable_NeedsLastingOutage(t *testing.T) {
	w := newWorld(t, serial+", maxUnreachable: 1", "t1", "t2", "p1")
	w.push("v2", "t2", breach)
	w.settle("t2")
	for range 3 { // short outages do not add up
		w.member("t2").Reachable = false
		w.settle("t2")
		w.sleep(50 * time.Second)
		w.want("Progressing Unreachable p1:1 t1:2 t2:1>2", "t2")
		w.member("t2").Reachable = true
		w.settle("t2")
	}
	w.member("t2").Reachable = false
	if w.settle("t2"); !w.last.Wake.Equal(w.now.Add(time.Minute)) {
		t.Fatalf("the next plan is at %s, expected after one minute", w.last.Wake)
	}
	w.now = w.last.Wake
	if w.settle("t2"); w.status().Phase != v1alpha1.ReleaseSucceeded {
		t.Errorf("after a lasting outage the state is %s", w)
	}
}

func TestMaxUnreachable_ControllerRestart(t *testing.T) {
	w := newWorld(t, serial+", maxUnreachable: 1", "t1", "t2", "p1")
	w.member("t2").Reachable = false
	w.push("v2")
	w.settle()
	w.sleep(time.Hour)
	w.startedAt = w.now
	w.want("Progressing Unreachable p1:1 t1:2 t2:1")
	w.sleep(time.Minute)
	w.want("Succeeded Succeeded p1:2 t1:2 t2:1")
}

func TestMaxUnreachable_TerminatingTarget(t *testing.T) {
	w := newWorld(t, serial+", maxUnreachable: 1", "t1", "t2", "p1")
	w.member("t2").Reachable = false
	w.targets[w.index(v1alpha1.TargetName("shop", "web", "t2"))].DeletionTimestamp = &metav1.Time{Time: w.now}
	w.push("v2")
	w.settle()
	w.sleep(time.Minute)
	w.want("Succeeded Succeeded p1:2 t1:2 t2:1")
}

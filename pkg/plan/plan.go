// Package plan decides which cluster moves, waits or rolls back. It is pure: the same Releases, Targets and time give
// the same plan, so a restart changes nothing.
//
// A caller stores the plan's statuses first and its assignments after. Every assignment then follows from a decision
// that is on record, and a crash between the two writes only delays it.
package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Input is all that is known of one Application. Make changes none of it.
type Input struct {
	Now time.Time
	// StartedAt is when this controller began to work. What it recorded about an outage before then may be out of date.
	StartedAt time.Time
	Strategy  *v1alpha1.Strategy
	Hold      *v1alpha1.Hold
	History   History
	// Clusters are in the order in which they take a release within a wave.
	Clusters []Cluster
	// Wait stops every move forward, for example while the spec has yet to become a Release. Rollbacks go on.
	Wait Wait
	// FetchErrors has, by Release number, why Flux cannot fetch that Release's revision.
	FetchErrors map[int32]string
}

// Wait is something that a release waits for.
type Wait struct{ Reason, Message string }

// Refuses reports whether only an edit ends the wait.
func (w Wait) Refuses() bool {
	return w.Reason == v1alpha1.ReasonInvalidSpec || w.Reason == v1alpha1.ReasonForbidden
}

// Cluster is a cluster that the Application's destinations select.
type Cluster struct {
	Name   string
	Labels map[string]string
	// Held is the Fleet's hold.
	Held      bool
	Reachable bool
	// Policies are the sync policies whose destination selects the cluster.
	Policies []string
	Targets  []*v1alpha1.Target
	// UnreachableSince is when the latest of its Targets, terminating ones included, reported an outage, or zero.
	UnreachableSince time.Time
}

// Plan is what to store.
type Plan struct {
	// Statuses has one entry for each Release of the history.
	Statuses []v1alpha1.ReleaseStatus
	// Assignments has one entry for each cluster of the input.
	Assignments []v1alpha1.Assignment
	// Wait is the input's, or a fault in the strategy.
	Wait Wait
	// Pending is set while a cluster has yet to catch up with a release that succeeded, or is unhealthy with it.
	Pending Wait
	// Wake is when time alone changes the plan, or zero.
	Wake time.Time
}

// planner is the working state of one call of Make.
type planner struct {
	Input
	strategy v1alpha1.Strategy
	statuses []v1alpha1.ReleaseStatus
	number   int32                   // of the latest Release
	status   *v1alpha1.ReleaseStatus // of the latest Release
	members  []member
	waves    []wave
	wake     time.Time
}

// Make plans the latest Release of a history that is not empty.
func Make(in Input) Plan {
	p := &planner{Input: in, number: in.History.Latest().Spec.Number}
	if in.Strategy != nil {
		p.strategy = *in.Strategy
	}
	p.openStatuses()
	p.layOutWaves()
	p.observeClusters()
	p.checkCoverage()
	p.recordMembership()
	p.recordHold()
	p.obeyCommands()
	p.judgeClusters()
	if p.status.Phase == v1alpha1.ReleaseProgressing {
		p.checkFailures()
	}
	p.runWaves()

	assignments := make([]v1alpha1.Assignment, len(p.members))
	for i := range p.members {
		assignments[i] = p.assign(&p.members[i])
	}
	p.settleHistory(assignments)
	pending := p.describe(assignments)
	return Plan{Statuses: p.statuses, Assignments: assignments, Wait: p.Wait, Pending: pending, Wake: p.wake}
}

// openStatuses copies the statuses, and starts that of a new Release from its predecessor's.
func (p *planner) openStatuses() {
	p.statuses = make([]v1alpha1.ReleaseStatus, len(p.History))
	for i, release := range p.History {
		status := &p.statuses[i]
		release.Status.DeepCopyInto(status)
		status.ObservedGeneration = release.Generation
		if status.Phase.Failed() && status.Failure == nil {
			status.Failure = &v1alpha1.ReleaseFailure{Reason: string(status.Phase), Message: "status.failure was not recorded"}
		}
		if status.Phase != "" {
			continue
		}
		status.Phase, status.Revision = v1alpha1.ReleaseProgressing, shortRevisions(release.Spec.Snapshot.Revisions)
		if i > 0 {
			status.Fallback = lastGood(p.History[i-1].Spec.Number, &p.statuses[i-1])
			status.Hold, status.Membership = p.statuses[i-1].Hold, p.statuses[i-1].Membership
			if isReplacement(release, p.History[i-1]) {
				inheritResult(status, &p.statuses[i-1])
			}
		}
	}
	p.status = &p.statuses[len(p.statuses)-1]
	if !p.status.Phase.Failed() && p.status.Phase != v1alpha1.ReleaseSucceeded {
		// A Superseded Release becomes the latest when its successor is deleted.
		p.status.Phase, p.status.FinishedAt = v1alpha1.ReleaseProgressing, nil
	}
}

// statusOf returns the status of a Release as this plan leaves it. One that is gone has an empty status.
func (p *planner) statusOf(number int32) *v1alpha1.ReleaseStatus {
	if i := p.History.index(number); i >= 0 {
		return &p.statuses[i]
	}
	return &v1alpha1.ReleaseStatus{}
}

func (p *planner) good() int32 { return lastGood(p.number, p.status) }

// checkFailures fails the release once more clusters have failed than it may lose, or a whole wave has.
func (p *planner) checkFailures() {
	var failed []*member
	for i := range p.members {
		if p.members[i].state == stateFailed {
			failed = append(failed, &p.members[i])
		}
	}
	if len(failed) <= scaled(p.strategy.MaxFailed, len(p.members)) {
		failed = slices.DeleteFunc(failed, func(m *member) bool { return m.wave.status.Failed < m.wave.status.Clusters })
	}
	if len(failed) == 0 {
		return
	}
	// One failure that is about the release outweighs any number that are about its metrics.
	cause := failed[max(0, slices.IndexFunc(failed, func(m *member) bool { return conclusive(m.failure.Reason) }))]
	p.fail(cause.wave, cause.failure)
}

// conclusive reports whether a failure says anything about the release.
func conclusive(reason string) bool {
	return reason != v1alpha1.ReasonNoData && reason != v1alpha1.ReasonProviderError
}

// fail stops the release in a wave, which may be nil.
func (p *planner) fail(in *wave, failure v1alpha1.ReleaseFailure) {
	p.status.Phase, p.status.Failure, p.status.FinishedAt = v1alpha1.ReleaseHalted, &failure, p.stamp()
	if p.strategy.OnFailure != v1alpha1.FailureHalt && conclusive(failure.Reason) && p.status.Fallback != 0 {
		p.status.Phase, p.status.FinishedAt = v1alpha1.ReleaseRollingBack, nil
	}
	if in != nil {
		p.status.Wave = in.Name
		p.enter(in, v1alpha1.WaveFailed)
	}
	p.resetWaves(0)
}

// settleHistory closes the account of the Releases that a newer one has replaced.
func (p *planner) settleHistory(assignments []v1alpha1.Assignment) {
	for i, release := range p.History[:len(p.History)-1] {
		status, number := &p.statuses[i], release.Spec.Number
		p.refuseCommands(release, status)
		if p.History.Latest().Status.Phase != "" { // the successor has stored its own
			status.Membership = nil
		}
		switch status.Phase {
		case v1alpha1.ReleaseProgressing:
			status.Phase, status.Reason, status.FinishedAt = v1alpha1.ReleaseSuperseded, v1alpha1.ReasonSuperseded, p.stamp()
			status.Message = sprintf("replaced by release %d", p.History[i+1].Spec.Number)
		case v1alpha1.ReleaseRollingBack:
			if !slices.ContainsFunc(assignments, func(a v1alpha1.Assignment) bool { return a.Release == number }) {
				status.Phase, status.FinishedAt = v1alpha1.ReleaseRolledBack, p.stamp()
				status.Message = status.Failure.FormatMessage()
			}
		default:
		}
	}
}

// stamp is the present as the API stores it, in whole seconds. Rounding up never shortens a soak.
func (p *planner) stamp() *metav1.Time {
	return &metav1.Time{Time: p.Now.Add(time.Second - 1).Truncate(time.Second)}
}

func (p *planner) wakeAt(t time.Time) {
	if p.wake.IsZero() || t.Before(p.wake) {
		p.wake = t
	}
}

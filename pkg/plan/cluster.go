package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// state is where a cluster stands with the latest release.
type state int

const (
	statePending state = iota
	stateRunning
	stateUpdated
	stateFailed
)

// member is a cluster, with what all its Targets say together.
type member struct {
	*Cluster
	wave      *wave
	sent      v1alpha1.Assignment
	held      bool
	reachable bool
	// outcome is that of sent: passed if every Target has passed, failed if any has failed.
	outcome v1alpha1.Outcome
	// unhealthy, blocked and awaiting are a Target in that state.
	unhealthy, blocked, awaiting *v1alpha1.Target

	state   state
	failure v1alpha1.ReleaseFailure // of stateFailed
	// excused is an unreachable cluster that the release goes on without.
	excused bool
	// recheck is the end of a soak that the cluster has yet to confirm.
	recheck int64
	// start is the decision to send the cluster to the latest release.
	start bool
}

func (p *planner) observeClusters() {
	var held sets.Set[string]
	if p.Hold != nil {
		held = sets.New(p.Hold.Clusters...)
	}
	p.members = make([]member, len(p.Clusters))
	fixedWaves := p.getFixedWaves()
	for i := range p.Clusters {
		c, m := &p.Clusters[i], &p.members[i]
		*m = member{Cluster: c, reachable: c.Reachable, held: c.Held || held.Has(c.Name) || p.Hold != nil && p.Hold.All}
		m.wave = &p.waves[p.selectWave(c, fixedWaves)]
		m.wave.members = append(m.wave.members, m)
		m.observe(p.History)
	}
}

func (m *member) observe(history History) {
	// Targets are written one by one, so after a crash they can differ. The highest attempt is the latest decision.
	for i, t := range m.Targets {
		if i == 0 || t.Spec.Attempt > m.sent.Attempt {
			m.sent = t.Spec.Assignment
		}
	}
	passed, failed := m.sent.Release != 0 && m.complete(history.Find(m.sent.Release)), false
	for _, t := range m.Targets {
		if t.Status.Phase == v1alpha1.TargetUnknown {
			m.reachable = false
		}
		if t.Status.Attempt != m.sent.Attempt {
			passed = false
			continue
		}
		passed = passed && t.Status.Outcome == v1alpha1.OutcomePassed
		failed = failed || t.Status.Outcome == v1alpha1.OutcomeFailed
		switch {
		case t.Status.Unhealthy != "":
			m.unhealthy = t
		case t.Status.Phase == v1alpha1.TargetBlocked:
			m.blocked = t
		case t.Status.Phase == v1alpha1.TargetAwaitingApproval:
			m.awaiting = t
		}
	}
	switch {
	case failed:
		m.outcome = v1alpha1.OutcomeFailed
	case passed:
		m.outcome = v1alpha1.OutcomePassed
	}
}

// complete reports whether the cluster has a Target for each of the release's policies that select it. If
// someone has deleted the Release, the Targets that there are speak for it.
func (m *member) complete(release *v1alpha1.Release) bool {
	return release == nil || !slices.ContainsFunc(m.Policies, func(policy string) bool {
		return release.Spec.Snapshot.Policy(policy) != nil &&
			!slices.ContainsFunc(m.Targets, func(t *v1alpha1.Target) bool { return t.Spec.Policy == policy })
	})
}

// judgeClusters gives each cluster its state, and each wave its counts.
func (p *planner) judgeClusters() {
	for i := range p.waves {
		w := &p.waves[i]
		counts := w.status
		counts.Clusters, counts.Updated, counts.Running, counts.Failed, counts.Held, counts.Unreachable = 0, 0, 0, 0, 0, 0
		for _, m := range w.members {
			p.judge(m)
			counts.Clusters++
			counts.Updated += one(m.state == stateUpdated)
			counts.Running += one(m.state == stateRunning)
			counts.Failed += one(m.state == stateFailed)
			counts.Held += one(m.held)
			counts.Unreachable += one(!m.reachable)
		}
	}
}

func (p *planner) judge(m *member) {
	sent := m.sent
	onLatest := sent.Release == p.number
	thisTry := sent.Trial.Release == p.number && sent.Trial.Retry == p.status.Retries
	soaking := m.wave.Soak != nil && m.wave.status.Phase != v1alpha1.WavePassed && p.status.Phase == v1alpha1.ReleaseProgressing
	switch {
	case onLatest && m.outcome == v1alpha1.OutcomePassed && soaking && m.unhealthy != nil:
		m.state = stateFailed
		m.failure = v1alpha1.ReleaseFailure{
			Cluster: m.Name, Policy: m.unhealthy.Spec.Policy,
			Reason: v1alpha1.ReasonUnhealthy, Message: m.unhealthy.Status.Unhealthy,
		}
	case onLatest && m.outcome == v1alpha1.OutcomePassed && !m.blamed(p.status):
		m.state = stateUpdated
	case onLatest && m.outcome == "" && !sent.Abort:
		m.state = stateRunning
	case thisTry && (onLatest || sent.Trial.Outcome == v1alpha1.OutcomeFailed):
		m.state, m.failure = stateFailed, m.failureOf(p.number)
	}
}

// blamed reports whether the release failed in this cluster.
func (m *member) blamed(release *v1alpha1.ReleaseStatus) bool {
	return release.Failure != nil && release.Failure.Cluster == m.Name
}

// failureOf is why a release failed in the cluster. Of several Targets, one that was only aborted comes last.
func (m *member) failureOf(release int32) v1alpha1.ReleaseFailure {
	failure := v1alpha1.ReleaseFailure{
		Cluster: m.Name,
		Reason:  v1alpha1.ReasonUnhealthy, Message: "it did not stay healthy",
	}
	for _, t := range m.Targets {
		found := t.Status.Failure
		if found != nil && found.Release == release && (failure.Policy == "" || weight(found.Reason) > weight(failure.Reason)) {
			failure.Policy, failure.Workload, failure.Failure = t.Spec.Policy, found.Workload, found.Failure
		}
	}
	return failure
}

func weight(reason string) int32 {
	return one(reason != v1alpha1.ReasonAborted) * (1 + one(conclusive(reason)))
}

func one(yes bool) int32 {
	if yes {
		return 1
	}
	return 0
}

package plan

import (
	"slices"
	"time"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const defaultOutageTimeout = time.Minute

// findMembership returns a wave's record, or an empty one if the wave is new or its selector was edited.
func findMembership(records []v1alpha1.WaveMembership, spec v1alpha1.Wave) v1alpha1.WaveMembership {
	selector := v1alpha1.Digest(spec.ClusterChoice)
	for _, record := range records {
		if record.Wave == spec.Name && record.SelectorDigest == selector {
			return record
		}
	}
	return v1alpha1.WaveMembership{Wave: spec.Name, SelectorDigest: selector}
}

// isMembershipFixed reports whether the recorded waves override the clusters' labels. They do from a Release's first
// plan until it succeeds, unless the strategy's waves are edited.
func (p *planner) isMembershipFixed() bool {
	return p.History.Latest().Status.Phase != "" && p.History.Latest().Status.Phase != v1alpha1.ReleaseSucceeded &&
		slices.EqualFunc(p.status.Membership, p.waves, func(record v1alpha1.WaveMembership, w wave) bool {
			return record.Wave == w.Name && record.SelectorDigest == w.membership.SelectorDigest
		})
}

// getFixedWaves returns the wave index of each cluster that the Release has seen, or nil if the labels decide.
func (p *planner) getFixedWaves() map[string]int {
	if !p.isMembershipFixed() {
		return nil
	}
	indexes := make(map[string]int, len(p.Clusters))
	for i := range p.waves {
		for _, name := range p.waves[i].membership.Clusters {
			indexes[name] = i
		}
	}
	return indexes
}

// selectWave returns the index of a cluster's wave. A cluster leaves its fixed wave only to return to one that is
// empty for lack of it, because that wave would otherwise wait for ever.
func (p *planner) selectWave(c *Cluster, fixedWaves map[string]int) int {
	matching := slices.IndexFunc(p.waves, func(w wave) bool { return w.matches(c.Name, c.Labels) })
	record := &p.waves[matching].membership
	if fixed, seen := fixedWaves[c.Name]; seen && (len(record.Clusters) > 0 || !slices.Contains(record.PreviousClusters, c.Name)) {
		return fixed
	}
	return matching
}

func (p *planner) findCluster(name string) *Cluster {
	if i := slices.IndexFunc(p.Clusters, func(c Cluster) bool { return c.Name == name }); i >= 0 {
		return &p.Clusters[i]
	}
	return nil
}

// listFormerClusters returns the recorded clusters of an empty wave that have left the destination or lost its labels.
// One that still matches was taken by an earlier wave.
func (p *planner) listFormerClusters(w *wave) (names []string) {
	if w.implicit {
		return nil // it has no gate that a cluster could bypass by returning later
	}
	for _, name := range slices.Concat(w.membership.Clusters, w.membership.PreviousClusters) {
		if c := p.findCluster(name); c == nil || !w.matches(c.Name, c.Labels) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// recordMembership stores each wave's clusters in the latest Release's status.
func (p *planner) recordMembership() {
	fixed := p.isMembershipFixed()
	if p.status.Membership = nil; len(p.waves) == 1 {
		return
	}
	present := make(map[string]bool, len(p.Clusters))
	for i := range p.Clusters {
		present[p.Clusters[i].Name] = true
	}
	for i := range p.waves {
		w := &p.waves[i]
		record := v1alpha1.WaveMembership{Wave: w.Name, SelectorDigest: w.membership.SelectorDigest}
		switch {
		case fixed:
			record.Clusters = slices.DeleteFunc(slices.Clone(w.membership.Clusters), func(name string) bool { return present[name] })
			record.PreviousClusters, record.MissingCount = w.membership.PreviousClusters, int32(len(record.Clusters))
		case len(w.members) == 0:
			record.PreviousClusters = p.listFormerClusters(w)
		}
		if record.MissingCount > w.membership.MissingCount {
			record.MissingSince = p.stamp()
		} else if record.MissingCount > 0 {
			record.MissingSince = w.membership.MissingSince
		}
		// A cluster that is in no wave because of a misspelt label must be able to move once the label is corrected.
		if !w.implicit || p.Wait.Reason != v1alpha1.ReasonInvalidSpec {
			record.Clusters = append(record.Clusters, names(w.members)...)
		}
		slices.Sort(record.Clusters)
		w.membership = record
		p.status.Membership = append(p.status.Membership, record)
	}
}

// checkMissingClusters reports whether a wave cannot pass yet because clusters have left it, and sets its wait. It
// waits for ever if it has none left, and otherwise for strategy.outageTimeout.
func (p *planner) checkMissingClusters(w *wave) bool {
	if w.status.Phase == v1alpha1.WavePassed || p.status.Phase != v1alpha1.ReleaseProgressing {
		return false
	}
	if len(w.members) == 0 {
		if former := p.listFormerClusters(w); former != nil {
			w.wait = Wait{v1alpha1.ReasonNoClusters, sprintf(
				"wave %s has lost its clusters (%s); restore their labels or Fleet membership, or remove the wave from spec.strategy.waves", w.Name, some(former))}
			return true
		}
	}
	since := w.membership.MissingSince
	if since == nil || p.hasOutageTimeoutElapsed(since.Time) {
		return false
	}
	missing := slices.DeleteFunc(slices.Clone(w.membership.Clusters), func(name string) bool { return p.findCluster(name) != nil })
	w.wait = Wait{v1alpha1.ReasonAwaitingClusters, sprintf("wave %s waits until %s for %s to return to the destination",
		w.Name, since.Add(p.getOutageTimeout()).UTC().Format(time.RFC3339), some(missing))}
	return true
}

// isOutageLasting reports whether a cluster has been unreachable for strategy.outageTimeout. Time in which no controller
// probed it does not let a wave go on.
func (p *planner) isOutageLasting(m *member) bool {
	since := m.UnreachableSince
	if since.IsZero() {
		return false
	}
	if p.status.Phase == v1alpha1.ReleaseProgressing && p.StartedAt.After(since) {
		since = p.StartedAt
	}
	return p.hasOutageTimeoutElapsed(since)
}

func (p *planner) getOutageTimeout() time.Duration {
	if p.strategy.OutageTimeout == nil {
		return defaultOutageTimeout
	}
	return p.strategy.OutageTimeout.Duration
}

// hasOutageTimeoutElapsed also schedules a plan for the end of a timeout that has not elapsed.
func (p *planner) hasOutageTimeoutElapsed(since time.Time) bool {
	deadline := since.Add(p.getOutageTimeout())
	if p.Now.Before(deadline) {
		p.wakeAt(deadline)
		return false
	}
	return true
}

package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

type wave struct {
	v1alpha1.Wave
	matches func(name string, labels map[string]string) bool
	windows []window
	members []*member
	status  *v1alpha1.WaveStatus
	// membership is the Release's record, and empty if the wave's selector differs from the recorded one.
	membership v1alpha1.WaveMembership
	// implicit marks the wave of the clusters that the strategy does not mention.
	implicit bool
	// wait is set while the wave waits for clusters that have left it.
	wait Wait
}

// layOutWaves reads the strategy. A wave that cannot be read stops every move forward, but no rollback.
func (p *planner) layOutWaves() {
	specs := slices.Clone(p.strategy.Waves)
	switch {
	case len(specs) == 0:
		specs = []v1alpha1.Wave{{Name: v1alpha1.OnlyWave}}
	case !slices.ContainsFunc(specs, func(w v1alpha1.Wave) bool { return w.Clusters == nil && w.ClusterSelector == nil }):
		specs = append(specs, v1alpha1.Wave{Name: v1alpha1.DefaultWave})
	}
	before := p.status.Waves
	p.waves, p.status.Waves = make([]wave, len(specs)), make([]v1alpha1.WaveStatus, len(specs))
	for i, spec := range specs {
		w := &p.waves[i]
		*w = wave{Wave: spec, status: &p.status.Waves[i], membership: findMembership(p.status.Membership, spec), implicit: i >= len(p.strategy.Waves)}
		*w.status = v1alpha1.WaveStatus{Name: spec.Name, Phase: v1alpha1.WavePending}
		if j := slices.IndexFunc(before, func(s v1alpha1.WaveStatus) bool { return s.Name == spec.Name }); j >= 0 {
			*w.status = before[j]
		}
		var err error
		if w.matches, err = spec.Matcher(); err != nil {
			w.matches = func(string, map[string]string) bool { return false }
		} else {
			w.windows, err = parseWindows(spec.Windows)
		}
		if err != nil {
			p.Wait = Wait{v1alpha1.ReasonInvalidSpec, sprintf("spec.strategy.waves[%d]: %v", i, err)}
		}
	}
}

// checkCoverage stops a release whose strategy looks misspelt: a wave has no cluster, and some cluster has no wave.
// The clusters that were meant to go first would go last.
func (p *planner) checkCoverage() {
	empty := slices.IndexFunc(p.waves, func(w wave) bool { return len(w.members) == 0 && p.listFormerClusters(&w) == nil })
	last := len(p.strategy.Waves)
	if empty >= 0 && last < len(p.waves) && len(p.waves[last].members) > 0 && p.Wait.Reason == "" {
		p.Wait = Wait{v1alpha1.ReasonInvalidSpec, sprintf(
			"wave %s matches no cluster, and cluster %s is in no wave; correct the wave, or end the waves with one that has only a name",
			p.waves[empty].Name, p.waves[last].members[0].Name)}
	}
}

// runWaves moves the release through as many waves as it can, and chooses the clusters that start.
func (p *planner) runWaves() {
	if p.status.Phase.Failed() || p.Wait.Reason != "" || len(p.members) == 0 {
		return
	}
	p.excuse()
	settled := true
	for i := range p.waves {
		w := &p.waves[i]
		switch {
		case len(w.members) == 0 && !p.checkMissingClusters(w):
		case w.status.Phase == v1alpha1.WavePassed || p.status.Phase == v1alpha1.ReleaseSucceeded:
			// A wave stays passed. A cluster that comes late to it still gets the release.
			p.startClusters(w)
			if p.status.Phase == v1alpha1.ReleaseProgressing && w.awaitsPromotion() {
				p.enter(w, v1alpha1.WaveAwaitingPromotion)
			}
			if settled && !w.settled() {
				settled, p.status.Wave = false, w.Name
			}
		case !p.runWave(w):
			if !p.status.Phase.Failed() {
				p.status.Wave = w.Name
			}
			// A wave that was empty may have got a cluster, and then a later one is no longer under way.
			p.resetWaves(i + 1)
			return
		}
	}
	if settled && p.status.Phase == v1alpha1.ReleaseProgressing {
		p.status.Phase, p.status.SucceededAt, p.status.FinishedAt = v1alpha1.ReleaseSucceeded, p.stamp(), p.stamp()
	}
	if p.status.Phase == v1alpha1.ReleaseSucceeded {
		p.status.Wave = ""
	}
}

// resetWaves makes the waves from this position on pending, but for those that have a result.
func (p *planner) resetWaves(from int) {
	for i := from; i < len(p.waves); i++ {
		if w := &p.waves[i]; w.status.Phase != v1alpha1.WavePassed && w.status.Phase != v1alpha1.WaveFailed {
			p.enter(w, v1alpha1.WavePending)
		}
	}
}

// excuse spends the budget on the clusters that have been unreachable for strategy.outageTimeout, wave by wave.
// A wave that would overspend it gets none.
func (p *planner) excuse() {
	budget := scaled(p.strategy.MaxUnreachable, len(p.members))
	if budget == 0 {
		return
	}
	for i := range p.waves {
		w := &p.waves[i]
		needed := func(m *member) bool {
			watched := w.Soak != nil && w.status.Phase != v1alpha1.WavePassed
			return !m.reachable && !m.held && m.state != stateFailed && (m.state != stateUpdated || watched) && p.isOutageLasting(m)
		}
		for _, m := range w.members {
			budget -= int(one(needed(m)))
		}
		for _, m := range w.members {
			m.excused = budget >= 0 && needed(m)
		}
	}
}

// runWave advances the wave under way, and reports whether it has passed.
func (p *planner) runWave(w *wave) bool {
	switch {
	case len(w.members) == 0:
		p.enter(w, v1alpha1.WavePending)
	case w.Approval && !w.status.Approved && w.status.StartedAt == nil:
		p.awaitApproval(w, v1alpha1.WaveAwaitingApproval)
	case !w.settled() || w.status.Updated == 0:
		opens := p.startClusters(w)
		switch {
		case w.awaitsPromotion():
			p.awaitApproval(w, v1alpha1.WaveAwaitingPromotion)
		case !opens.IsZero() && w.status.Running == 0:
			p.enter(w, v1alpha1.WaveAwaitingWindow)
			w.status.Until = &metav1.Time{Time: opens}
		default:
			p.enter(w, v1alpha1.WaveProgressing)
		}
	case w.Soak != nil && !p.soaked(w):
	case p.checkMissingClusters(w):
		if w.Soak == nil {
			p.enter(w, v1alpha1.WaveProgressing)
		}
	default:
		p.enter(w, v1alpha1.WavePassed)
	}
	return w.status.Phase == v1alpha1.WavePassed
}

// settled reports whether the wave waits for none of its clusters.
func (w *wave) settled() bool {
	return !slices.ContainsFunc(w.members, func(m *member) bool {
		return m.state != stateUpdated && m.state != stateFailed && !m.excused
	})
}

func (w *wave) awaitsPromotion() bool {
	return w.PromotionApproval && !w.status.PromotionApproved &&
		slices.ContainsFunc(w.members, func(m *member) bool { return m.state == stateRunning && m.awaiting != nil })
}

// startClusters fills the wave's free slots. If a closed window is in the way, it returns when the next one opens.
func (p *planner) startClusters(w *wave) (opens time.Time) {
	slots := len(w.members)
	if w.MaxConcurrent != nil {
		slots = max(1, scaled(w.MaxConcurrent, slots))
	}
	for _, m := range w.members {
		slots -= int(one(m.state == stateRunning && !m.excused))
	}
	opens = nextOpening(w.windows, p.Now)
	for _, m := range w.members {
		// A cluster that joins first gets the last good release, so that it has something to compare this one with.
		joining := p.catchesUp(m) || m.sent.Purpose == v1alpha1.PurposeJoin && m.outcome == "" && m.sent.Release == p.good()
		if slots <= 0 || m.state != statePending || m.held || !m.reachable || joining {
			continue
		}
		if opens.After(p.Now) {
			p.wakeAt(opens)
			return opens
		}
		m.start = true
		slots--
		w.status.Running++
		if w.status.StartedAt == nil {
			w.status.StartedAt = p.stamp()
		}
	}
	return time.Time{}
}

func (p *planner) awaitApproval(w *wave, phase v1alpha1.WavePhase) {
	p.enter(w, phase)
	if w.ApprovalTimeout != nil && p.elapsed(w, w.ApprovalTimeout.Duration) {
		p.fail(w, v1alpha1.ReleaseFailure{
			Reason:  v1alpha1.ReasonApprovalTimedOut,
			Message: sprintf("wave %s was not approved within %s", w.Name, w.ApprovalTimeout.Duration),
		})
		// Slots that were filled in this pass belong to a release that has now stopped.
		for i := range p.members {
			p.members[i].start = false
		}
	}
}

// soaked reports whether the wave has been healthy for long enough. What cannot be seen is not healthy, and neither
// is what was last seen before the soak ended: Flux checks health only when it reconciles.
func (p *planner) soaked(w *wave) bool {
	if p.enter(w, v1alpha1.WaveSoaking); !p.elapsed(w, w.Soak.Duration) {
		return false
	}
	end, confirmed := w.status.Until.Unix(), true
	for _, m := range w.members {
		if m.state == stateUpdated && !m.excused &&
			(!m.reachable || slices.ContainsFunc(m.Targets, func(t *v1alpha1.Target) bool { return t.Status.Rechecked < end })) {
			m.recheck, confirmed = end, false
		}
	}
	return confirmed
}

// elapsed reports whether the wave has been in its phase for d, and otherwise asks to be woken then.
func (p *planner) elapsed(w *wave, d time.Duration) bool {
	until := w.status.Since.Add(d + time.Second - 1).Truncate(time.Second)
	w.status.Until = &metav1.Time{Time: until}
	if p.Now.Before(until) {
		p.wakeAt(until)
		return false
	}
	return true
}

func (p *planner) enter(w *wave, phase v1alpha1.WavePhase) {
	if w.status.Phase != phase {
		w.status.Phase, w.status.Since = phase, p.stamp()
	}
	w.status.Until = nil
}

// scaled turns a count or a percentage into a count, rounded down. The API server has checked its form.
func scaled(value *intstr.IntOrString, total int) int {
	if value == nil {
		return 0
	}
	count, _ := intstr.GetScaledValueFromIntOrPercent(value, total, false)
	return count
}

package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

var sprintf = fmt.Sprintf

// describe words the latest release's status, and ends a rollback that is complete. It returns what a release that
// has succeeded still waits for.
func (p *planner) describe(assignments []v1alpha1.Assignment) (pending Wait) {
	status := p.status
	switch status.Phase {
	case v1alpha1.ReleaseProgressing:
		wait := p.waitingFor()
		status.Reason, status.Message = wait.Reason, wait.Message
	case v1alpha1.ReleaseSucceeded:
		status.Reason, status.Message = v1alpha1.ReasonSucceeded, p.describeSuccess()
		if late := p.those(func(m *member) bool { return m.state != stateUpdated && m.state != stateFailed && !m.excused }); late != nil {
			pending = obstacle(late, sprintf("%s catching up with release %d", named(late), p.number))
		} else if empty := p.those(func(m *member) bool { return m.state == stateFailed && m.sent.Purpose == v1alpha1.PurposeJoin }); empty != nil {
			pending = Wait{empty[0].failure.Reason, empty[0].failure.FormatMessage()}
		} else if sick := p.those(func(m *member) bool { return m.unhealthy != nil }); sick != nil {
			pending = Wait{v1alpha1.ReasonUnhealthy, sprintf("%s unhealthy; %s: %s", named(sick), sick[0].Name, sick[0].unhealthy.Status.Unhealthy)}
		}
	case v1alpha1.ReleaseHalted:
		status.Reason, status.Message = status.Failure.Reason, status.Failure.FormatMessage()+"; the release is halted"
	default:
		p.describeRollback(assignments)
	}
	if !status.Phase.Failed() && len(p.members) > 0 {
		status.Message += p.describeEmptyWaves()
	}
	// The wave of the remaining clusters is not worth showing while it has none.
	if last := p.waves[len(p.waves)-1]; len(p.waves) > len(p.strategy.Waves) && len(p.waves) > 1 && len(last.members) == 0 {
		status.Waves = status.Waves[:len(status.Waves)-1]
	}
	return pending
}

// describeEmptyWaves names the waves that are passed over, as a misspelt selector would have one be.
func (p *planner) describeEmptyWaves() string {
	var empty []string
	for _, w := range p.waves {
		if len(w.members) == 0 && w.wait.Reason == "" && (w.Clusters != nil || w.ClusterSelector != nil) {
			empty = append(empty, w.Name)
		}
	}
	if empty == nil {
		return ""
	}
	return "; no cluster is in wave " + some(empty)
}

func (p *planner) waitingFor() Wait {
	w := p.wave(p.status.Wave)
	switch {
	case p.Wait.Reason != "":
		return p.Wait
	case len(p.members) == 0 || w == nil:
		return Wait{v1alpha1.ReasonNoClusters, "the destination matches no cluster; check the Fleet's members and the clusterSelector"}
	case w.wait.Reason != "":
		return w.wait
	}
	until := ""
	if w.status.Until != nil {
		until = " until " + w.status.Until.UTC().Format(time.RFC3339)
	}
	switch w.status.Phase {
	case v1alpha1.WaveAwaitingApproval:
		return Wait{v1alpha1.ReasonAwaitingApproval, sprintf("wave %s waits for approval%s", w.Name, until)}
	case v1alpha1.WaveAwaitingPromotion:
		return Wait{v1alpha1.ReasonAwaitingPromotion, sprintf("wave %s passed its checks and waits for approval to promote%s", w.Name, until)}
	case v1alpha1.WaveAwaitingWindow:
		return Wait{v1alpha1.ReasonAwaitingWindow, sprintf("wave %s waits for its window%s", w.Name, until)}
	case v1alpha1.WaveSoaking:
		if unseen := p.those(func(m *member) bool { return m.wave == w && !m.reachable && !m.excused }); unseen != nil {
			return Wait{v1alpha1.ReasonUnreachable, sprintf("wave %s cannot finish its soak: %s unreachable", w.Name, named(unseen))}
		}
		if unconfirmed := p.those(func(m *member) bool { return m.recheck != 0 }); unconfirmed != nil {
			return Wait{v1alpha1.ReasonSoaking, sprintf("wave %s has soaked; %s being checked once more", w.Name, named(unconfirmed))}
		}
		return Wait{v1alpha1.ReasonSoaking, sprintf("wave %s is soaking%s", w.Name, until)}
	default:
		open := p.those(func(m *member) bool { return m.wave == w && m.state != stateUpdated && m.state != stateFailed })
		return obstacle(open, sprintf("wave %s: %d of %d clusters updated", w.Name, w.status.Updated, w.status.Clusters))
	}
}

// obstacle adds to a message whatever keeps some of these clusters from finishing by themselves.
func obstacle(clusters []*member, message string) Wait {
	var held, unreachable []*member
	for _, m := range clusters {
		switch {
		case m.held:
			held = append(held, m)
		case !m.reachable:
			unreachable = append(unreachable, m)
		case m.blocked != nil && !m.start:
			return Wait{v1alpha1.ReasonBlocked, sprintf("%s; %s: %s", message, m.Name, m.blocked.Status.Message)}
		}
	}
	switch {
	case unreachable != nil:
		return Wait{v1alpha1.ReasonUnreachable, sprintf("%s; %s unreachable", message, named(unreachable))}
	case held != nil:
		return Wait{v1alpha1.ReasonHeld, sprintf("%s; %s held", message, named(held))}
	default:
		return Wait{v1alpha1.ReasonProgressing, message}
	}
}

func (p *planner) describeSuccess() string {
	var updated int32
	for _, w := range p.waves {
		updated += w.status.Updated
	}
	message := sprintf("%s is serving in %d of %d clusters", p.status.Revision, updated, len(p.members))
	if failed := p.those(func(m *member) bool { return m.state == stateFailed }); failed != nil {
		message += "; it failed in " + some(names(failed))
	}
	if passedOver := p.History.Latest().Spec.Snapshot.PassedOver; passedOver != nil {
		message += sprintf("; %s had failed and is left out until the source has a newer revision", shortRevisions(passedOver))
	}
	return message
}

func (p *planner) describeRollback(assignments []v1alpha1.Assignment) {
	status := p.status
	var away []*member
	for i, a := range assignments {
		m := &p.members[i]
		returned := a.Attempt == m.sent.Attempt && m.outcome == v1alpha1.OutcomePassed
		if a.Release > status.Fallback || a.Purpose == v1alpha1.PurposeReturn && !returned {
			away = append(away, m)
		}
	}
	status.Reason, status.Message = status.Failure.Reason, status.Failure.FormatMessage()
	if away == nil {
		status.Phase, status.FinishedAt = v1alpha1.ReleaseRolledBack, cmp.Or(status.FinishedAt, p.stamp())
		status.Message += sprintf("; rolled back to release %d", status.Fallback)
		return
	}
	status.Phase, status.FinishedAt = v1alpha1.ReleaseRollingBack, nil
	status.Message = obstacle(away, sprintf("%s; %s rolling back to release %d", status.Message, named(away), status.Fallback)).Message
	if fetchError := p.FetchErrors[status.Fallback]; fetchError != "" {
		status.Message += "; " + fetchError
	}
	if i := slices.IndexFunc(away, func(m *member) bool {
		return m.sent.Purpose == v1alpha1.PurposeReturn && m.outcome == v1alpha1.OutcomeFailed
	}); i >= 0 {
		failure := away[i].failureOf(away[i].sent.Release)
		status.Message += "; the rollback failed in " + failure.FormatMessage()
	}
}

func (p *planner) those(keep func(*member) bool) (kept []*member) {
	for i := range p.members {
		if keep(&p.members[i]) {
			kept = append(kept, &p.members[i])
		}
	}
	return kept
}

func names(members []*member) []string {
	list := make([]string, len(members))
	for i, m := range members {
		list[i] = m.Name
	}
	return list
}

// named is the subject and verb of a sentence about some clusters.
func named(members []*member) string {
	if len(members) == 1 {
		return members[0].Name + " is"
	}
	return some(names(members)) + " are"
}

// some lists the first few names, so that a message stays short in any fleet.
func some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func shortRevisions(revisions []v1alpha1.Revision) string {
	short := make([]string, len(revisions))
	for i, r := range revisions {
		short[i] = r.Short()
	}
	return strings.Join(slices.Compact(short), ",")
}

package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const maxHoldEntries = 50

// obeyCommands applies the commands that have no answer yet, in order, and answers each in the journal.
func (p *planner) obeyCommands() {
	p.answer(p.History.Latest(), p.status, p.obey)
}

func (p *planner) refuseCommands(release *v1alpha1.Release, status *v1alpha1.ReleaseStatus) {
	p.answer(release, status, func(v1alpha1.Command) (string, error) {
		return "", fmt.Errorf("only the latest release takes commands, and that is release %d", p.number)
	})
}

func (p *planner) answer(release *v1alpha1.Release, status *v1alpha1.ReleaseStatus, obey func(v1alpha1.Command) (string, error)) {
	status.HandledCommands = max(status.HandledCommands, release.Spec.RemovedCommands) // a restored backup has no status
	if status.HandledCommands >= release.Spec.CountCommands() {
		return
	}
	for _, command := range release.Spec.Commands[status.HandledCommands-release.Spec.RemovedCommands:] {
		status.HandledCommands++
		message, err := obey(command)
		if err != nil {
			message = err.Error()
		}
		status.Journal = append(status.Journal, v1alpha1.JournalEntry{
			Time: *p.stamp(), Action: command.Action, Command: status.HandledCommands,
			User: command.User, Reason: command.Reason, Refused: err != nil, Message: message,
		})
	}
	status.Journal = trimJournal(status.Journal, status.HandledCommands)
}

func (p *planner) obey(command v1alpha1.Command) (string, error) {
	switch command.Action {
	case v1alpha1.ActionApprove, v1alpha1.ActionApprovePromotion:
		return p.approve(command)
	case v1alpha1.ActionAbort:
		if p.status.Phase != v1alpha1.ReleaseProgressing {
			return "", fmt.Errorf("release %d is %s, so there is nothing to abort; a rollback calls it back", p.number, p.status.Phase)
		}
		p.fail(p.wave(p.status.Wave), byCommand(v1alpha1.ReasonAborted, "aborted", command))
		return sprintf("aborted release %d", p.number), nil
	case v1alpha1.ActionRetry:
		if !p.retry() {
			return "", fmt.Errorf("release %d has not failed anywhere, so there is nothing to retry", p.number)
		}
		return sprintf("retrying release %d", p.number), nil
	case v1alpha1.ActionPromote:
		if !p.retry() && p.status.Phase == v1alpha1.ReleaseSucceeded {
			return "", fmt.Errorf("release %d has already succeeded", p.number)
		}
		p.status.SkipAnalysis = true
		return sprintf("release %d goes on without analysis", p.number), nil
	case v1alpha1.ActionRollback:
		return p.rollBack(command)
	default:
		return "", fmt.Errorf("this controller does not know the action %s", command.Action)
	}
}

func (p *planner) wave(name string) *wave {
	if i := slices.IndexFunc(p.waves, func(w wave) bool { return w.Name == name }); i >= 0 {
		return &p.waves[i]
	}
	return nil
}

func (p *planner) approve(command v1alpha1.Command) (string, error) {
	w := p.wave(command.Wave)
	switch {
	case w == nil:
		var names []string
		for _, w := range p.waves {
			names = append(names, w.Name)
		}
		return "", fmt.Errorf("there is no wave %s; the waves are %s", command.Wave, some(names))
	case p.status.Phase != v1alpha1.ReleaseProgressing:
		return "", fmt.Errorf("release %d is %s and waits for no approval", p.number, p.status.Phase)
	case command.Action == v1alpha1.ActionApprove && w.Approval:
		w.status.Approved = true
		return "approved wave " + w.Name, nil
	case command.Action == v1alpha1.ActionApprovePromotion && w.PromotionApproval:
		w.status.PromotionApproved = true
		return "approved promotion in wave " + w.Name, nil
	default:
		return "", fmt.Errorf("wave %s needs no such approval", w.Name)
	}
}

// retry lets the clusters that failed try again, and reports whether anything had failed.
func (p *planner) retry() bool {
	anyFailed := slices.ContainsFunc(p.members, func(m member) bool {
		p.judge(&m)
		return m.state == stateFailed
	})
	if !anyFailed && !p.status.Phase.Failed() {
		return false
	}
	p.recordResult()
	p.status.Retries++
	if !p.status.Phase.Failed() {
		return true
	}
	for i := range p.waves {
		// After a rollback no wave has the release any more. An approval of the wave is about the release and stays.
		if status := p.waves[i].status; p.status.Phase.Reverts() || status.Phase != v1alpha1.WavePassed {
			*status = v1alpha1.WaveStatus{Name: status.Name, Phase: v1alpha1.WavePending, Approved: status.Approved}
		}
	}
	p.status.Phase, p.status.Failure, p.status.FinishedAt = v1alpha1.ReleaseProgressing, nil, nil
	return true
}

func (p *planner) rollBack(command v1alpha1.Command) (string, error) {
	to := cmp.Or(command.To, p.status.Fallback)
	switch phase := p.statusOf(to).Phase; {
	case to == 0:
		return "", errors.New("no earlier release has succeeded, so there is none to roll back to")
	case to == p.number:
		return "", fmt.Errorf("release %d is the latest; name an earlier one", to)
	case phase == "":
		return "", fmt.Errorf("release %d is not in the history", to)
	case phase != v1alpha1.ReleaseSucceeded:
		return "", fmt.Errorf("release %d is %s; only one that succeeded is safe without analysis", to, phase)
	case p.FetchErrors[to] != "":
		return "", errors.New(p.FetchErrors[to])
	}
	p.recordResult()
	if p.status.Phase.Reverts() {
		p.status.Retries++
	}
	var underWay *wave
	if p.status.Phase == v1alpha1.ReleaseProgressing {
		underWay = p.wave(p.status.Wave)
	}
	p.fail(underWay, byCommand(v1alpha1.ReasonRollbackRequested, "called back", command))
	p.status.Phase, p.status.Fallback, p.status.FinishedAt = v1alpha1.ReleaseRollingBack, to, nil
	return sprintf("rolling back to release %d", to), nil
}

func byCommand(reason, verb string, command v1alpha1.Command) v1alpha1.ReleaseFailure {
	message := verb + " by " + command.User
	if command.Reason != "" {
		message += ": " + command.Reason
	}
	return v1alpha1.ReleaseFailure{Reason: reason, Message: message}
}

// recordHold puts a change to the Application's hold in the journal.
func (p *planner) recordHold() {
	var hold v1alpha1.Hold
	if p.Hold != nil {
		hold = *p.Hold
	}
	entry := v1alpha1.JournalEntry{Time: *p.stamp(), Action: v1alpha1.ActionHold, User: hold.User, Reason: hold.Reason}
	digest := v1alpha1.Digest(hold)
	switch {
	case hold.All:
		entry.Message = "holding all clusters"
	case len(hold.Clusters) > 0:
		entry.Message = "holding " + some(hold.Clusters)
	default:
		entry.Action, entry.Message, digest = v1alpha1.ActionResume, "resumed all clusters", ""
	}
	if digest == p.status.Hold {
		return
	}
	p.status.Hold, p.status.Journal = digest, append(p.status.Journal, entry)
	isHoldEntry := func(e v1alpha1.JournalEntry) bool { return e.Command == 0 }
	if commandCount := len(slices.DeleteFunc(slices.Clone(p.status.Journal), isHoldEntry)); len(p.status.Journal)-commandCount > maxHoldEntries {
		oldest := slices.IndexFunc(p.status.Journal, isHoldEntry)
		p.status.Journal = slices.Delete(p.status.Journal, oldest, oldest+1)
	}
}

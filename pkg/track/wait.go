package track

import (
	"fmt"
	"slices"
	"time"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Outcome is how a wait ends.
type Outcome string

// The outcomes.
const (
	Done       Outcome = "Done"
	Failed     Outcome = "Failed"
	Superseded Outcome = "Superseded"
	TimedOut   Outcome = "TimedOut"
)

// Result is the answer to a wait.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Open says that the wait goes on. The outcome is then the one that holds if time runs out.
	Open     bool                     `json:"-"`
	Message  string                   `json:"message"`
	Release  int32                    `json:"release,omitempty"`
	Revision string                   `json:"revision,omitempty"`
	Failure  *v1alpha1.ReleaseFailure `json:"failure,omitempty"`
}

func waiting(format string, args ...any) Result {
	return Result{Outcome: TimedOut, Open: true, Message: fmt.Sprintf(format, args...)}
}

// Wait decides when a release has a result. It is shown each state of one Application in turn.
type Wait struct {
	// Revision is what to wait for. Without it, the wait is for the Release of the Application's present spec.
	Revision string
	// IsAncestor reports whether one commit is known to be an ancestor of another. It may be nil.
	IsAncestor func(ancestor, descendant string) bool

	// following is the Release that the wait has settled on.
	following int32
	// first is the latest Release when the wait began, and movedOn is when the source then went to another revision.
	first   *Release
	movedOn time.Time
}

// Judge returns the result so far.
func (w *Wait) Judge(o Objects, now time.Time) Result {
	own, hasOwn := o.ownState()
	current := o.Application.Status.ObservedGeneration == o.Application.Generation
	switch {
	case o.Application.DeletionTimestamp != nil:
		return Result{Outcome: Failed, Message: "the Application is being deleted"}
	case own.Phase == PhaseInvalid:
		return Result{Outcome: Failed, Message: own.Message}
	case hasOwn && (!current || w.Revision == "" && w.following == 0 || len(o.Releases) == 0):
		if len(o.Releases) == 0 && current && w.first == nil {
			w.first = &Release{}
		}
		return waiting("%s", own.Message)
	case o.Latest().Spec.Number < o.Application.Status.Release:
		return waiting("waiting for release %d", o.Application.Status.Release) // one watch is ahead of the other
	}
	release := w.choose(o)
	if release == nil {
		return w.unseen(o, own, now)
	}
	watched := w.following == release.Spec.Number
	w.following = release.Spec.Number
	result := judgeRelease(o, release, watched)
	result.Release, result.Revision = release.Spec.Number, shortRevision(release)
	result.Message = fmt.Sprintf("release %d (%s) %s", result.Release, result.Revision, result.Message)
	return result
}

// choose takes the newest Release of the revision, so that an edit to the policies does not end a wait for a commit.
func (w *Wait) choose(o Objects) *v1alpha1.Release {
	switch {
	case w.Revision == "" && w.following == 0:
		return o.Latest()
	case w.Revision == "":
		return o.Release(w.following)
	}
	for _, r := range o.Releases {
		if matches(r.Spec.Snapshot.Revisions, w.Revision) {
			return r
		}
	}
	return nil
}

// unseen judges a revision that has no Release. A source sees only the newest of several quick pushes, so the
// revision has been passed by once the source has moved to another and has had the time to look again.
func (w *Wait) unseen(o Objects, own State, now time.Time) Result {
	latest := viewRelease(o.Latest())
	if w.first == nil {
		w.first = &latest
	}
	if latest.Revision != w.first.Revision && w.movedOn.IsZero() {
		w.movedOn = now
	}
	snapshot, pruned := &o.Latest().Spec.Snapshot, w.findPruned(o.Application)
	mayReturn := own.Message != "" && isSourceEdited(o.Application, snapshot)
	switch {
	case w.following != 0 && pruned != nil && pruned.Number >= w.following:
		return judgePruned(pruned, latest, pruned.Number == w.following)
	case w.following != 0:
		return Result{Outcome: Superseded, Message: fmt.Sprintf("release %d was superseded by release %d (%s)", w.following, latest.Number, latest.Revision)}
	case matches(snapshot.PassedOver, w.Revision):
		return Result{Outcome: Failed, Message: fmt.Sprintf("revision %s has failed before, and release %d stays on %s", w.Revision, latest.Number, latest.Revision)}
	case !mayReturn && pruned != nil:
		return judgePruned(pruned, latest, false)
	case !mayReturn && w.isBehindSource(snapshot):
		return Result{Outcome: Superseded, Message: fmt.Sprintf("the source is at %s, which is later than revision %s", latest.Revision, w.Revision)}
	case own.Message != "":
		w.movedOn = time.Time{}
		return waiting("waiting for revision %s: %s", w.Revision, own.Message)
	case !w.movedOn.IsZero() && now.Sub(w.movedOn) > fetchPeriod(o.Application.Spec.Source):
		return Result{Outcome: Superseded, Message: fmt.Sprintf("the source went on to %s without seeing revision %s", latest.Revision, w.Revision)}
	}
	return waiting("waiting for the source to see revision %s; it is at %s", w.Revision, latest.Revision)
}

// judgeRelease is the result of one Release. watched says that the wait has seen it open.
func judgeRelease(o Objects, r *v1alpha1.Release, watched bool) Result {
	latest, status := o.Latest(), r.Status
	switch {
	case r == latest && status.ObservedGeneration != r.Generation:
		return waiting("waits for the controller") // a retry may be about to reopen it
	case r != latest && latest.Status.Phase == v1alpha1.ReleaseRolledBack && status.SucceededAt != nil && allServe(o, r):
		return Result{Outcome: Done, Message: "serves everywhere again"}
	case status.Phase.Failed():
		return judgeFailure(o, r)
	case status.Phase == v1alpha1.ReleaseSucceeded && r == latest:
		return judgeSuccess(o, r)
	case status.Phase == v1alpha1.ReleaseSucceeded && watched:
		return Result{Outcome: Done, Message: "passed every wave"}
	case status.Phase == v1alpha1.ReleaseSuperseded && r == latest:
		return waiting("was superseded") // its successor may have the same revision
	case r != latest:
		return Result{Outcome: Superseded, Message: fmt.Sprintf("was superseded by release %d (%s)", latest.Spec.Number, shortRevision(latest))}
	}
	return waiting("is under way: %s", status.Message)
}

func allServe(o Objects, r *v1alpha1.Release) bool {
	return len(o.Targets) > 0 && !slices.ContainsFunc(o.Targets, func(t *v1alpha1.Target) bool { return !serves(t, r.Spec.Number) })
}

// judgeSuccess also waits for clusters that joined after the last wave. It excuses those that the strategy's budgets did.
func judgeSuccess(o Objects, r *v1alpha1.Release) Result {
	excused := map[string]bool{}
	for _, t := range o.Targets {
		failed := failureOf(t, r.Spec.Number) != nil || t.Spec.Trial.Release == r.Spec.Number && t.Spec.Trial.Outcome == v1alpha1.OutcomeFailed
		joining := t.Spec.Purpose == v1alpha1.PurposeJoin && t.Spec.Release == r.Spec.Number || t.Spec.Release == 0
		if !joining && !serves(t, r.Spec.Number) && (failed || t.Status.Phase == v1alpha1.TargetUnknown) {
			excused[t.Spec.Cluster] = true
		}
	}
	for _, t := range o.Targets {
		if excused[t.Spec.Cluster] || serves(t, r.Spec.Number) || t.DeletionTimestamp != nil {
			continue
		}
		if f := failureOf(t, r.Spec.Number); f != nil {
			return failedWith(&v1alpha1.ReleaseFailure{Cluster: t.Spec.Cluster, Policy: t.Spec.Policy, Workload: f.Workload, Failure: f.Failure})
		}
		return waiting("does not serve in %s yet", t.Spec.Cluster)
	}
	if len(excused) > 0 {
		return Result{Outcome: Done, Message: fmt.Sprintf("passed without %d of its clusters, as the strategy allows", len(excused))}
	}
	return Result{Outcome: Done, Message: "serves everywhere"}
}

// judgeFailure stays open while a rollback is making headway, so that the caller learns what serves in the end.
func judgeFailure(o Objects, r *v1alpha1.Release) Result {
	result := Result{Outcome: Failed, Message: "failed: " + r.Status.Message}
	if r.Status.Failure != nil {
		result = failedWith(r.Status.Failure)
	}
	switch r.Status.Phase {
	case v1alpha1.ReleaseRollingBack:
		result.Message += "; the rollback has not finished"
		result.Open = r == o.Latest() && !needsPerson(r.Status.Reason) && !rollbackStuck(o)
	case v1alpha1.ReleaseRolledBack:
		result.Message += "; it was rolled back"
	default:
		result.Message += "; the fleet is halted"
	}
	return result
}

func rollbackStuck(o Objects) bool {
	return slices.ContainsFunc(o.Targets, func(t *v1alpha1.Target) bool {
		phase := t.Status.Phase
		returnFailed := t.Spec.Purpose == v1alpha1.PurposeReturn && t.Status.Attempt == t.Spec.Attempt && phase == v1alpha1.TargetFailed
		tried := t.Spec.Trial.Release == o.Latest().Spec.Number
		return returnFailed || tried && (t.Spec.Held || phase == v1alpha1.TargetUnknown || phase == v1alpha1.TargetBlocked)
	})
}

func failedWith(f *v1alpha1.ReleaseFailure) Result {
	where := ""
	if f.Cluster != "" {
		where = " in " + f.Cluster
	}
	if f.Workload != "" {
		where += " (" + f.Workload + ")"
	}
	return Result{Outcome: Failed, Failure: f, Message: fmt.Sprintf("failed%s: %s: %s", where, f.Reason, Describe(f.Failure))}
}

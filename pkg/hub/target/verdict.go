package target

import (
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// missingAfter is how long the agent may take to see what Flux has applied, before the workload counts as missing.
const missingAfter = 30 * time.Second

var errAborted = &v1alpha1.Failure{Reason: v1alpha1.ReasonAborted, Message: "the release was stopped"}

// judge turns what Flux and the workloads say into the Target's status. It does no I/O. obstacle is the stop, if any,
// that kept this reconcile from writing.
func (s *scope) judge(want *wanted, workloads []workload, obstacle error) {
	status, flux := &s.target.Status, s.observeFlux(want)
	s.recordWorkloads(workloads)
	var held stop
	obstructed := errors.As(obstacle, &held)
	// A hold or a suspend leaves an attempt that has begun to finish. Anything else means that it has not begun.
	watching := !obstructed || (held.reason == v1alpha1.ReasonHeld || held.reason == v1alpha1.ReasonSyncSuspended) && s.begun(flux, workloads, want)

	// Only a release on trial fails for good. Flux keeps at a rollback or a first install, and may yet succeed.
	open := status.Outcome == "" || status.Outcome == v1alpha1.OutcomeFailed && s.spec.Purpose != v1alpha1.PurposeAdvance
	switch {
	case open && watching && flux.done && !slices.ContainsFunc(workloads, func(w workload) bool { return !w.Phase.Serves() }):
		s.conclude(v1alpha1.OutcomePassed, "", nil)
		status.Serving, status.ServingRevision, status.ServingApplyID = s.spec.Release, want.revision, want.applyID
	case status.Outcome == "":
		if where, failure := s.failure(want, flux, workloads); failure != nil {
			s.conclude(v1alpha1.OutcomeFailed, where, failure)
		}
	}

	switch {
	case status.Outcome == v1alpha1.OutcomeFailed && status.Failure != nil:
		s.show(v1alpha1.TargetFailed, status.Failure.Reason, about(status.Failure.Workload, status.Failure.Message))
	case obstructed && (!watching || held.reason == v1alpha1.ReasonSyncSuspended && status.Outcome == "" && !flux.done):
		s.show(held.phase, held.reason, held.message)
	case status.Outcome == v1alpha1.OutcomePassed:
		s.showServing(want, flux, workloads)
	default:
		s.showProgress(want, flux, workloads)
	}
}

// begun reports whether the cluster has been given all of this attempt.
func (s *scope) begun(flux apply, workloads []workload, want *wanted) bool {
	return s.target.Status.Outcome != "" || flux.pinned && len(s.target.Status.Workloads) == len(want.rollouts) &&
		!slices.ContainsFunc(workloads, func(w workload) bool { return w.Reason == v1alpha1.ReasonAwaitingAgent })
}

// failure returns why the attempt has failed, and in which workload, or nil.
func (s *scope) failure(want *wanted, flux apply, workloads []workload) (string, *v1alpha1.Failure) {
	for _, w := range workloads {
		if w.Phase == v1alpha1.WorkloadFailed {
			failure := v1alpha1.Failure{}
			if w.Failure != nil {
				failure = *w.Failure
			}
			failure.Reason, failure.Message = w.Reason, w.Message
			return w.String(), &failure
		}
	}
	if s.spec.Abort && !flux.pinned {
		return "", errAborted
	}
	status, missing := &s.target.Status, firstMissing(flux, workloads)
	switch {
	case flux.failure != nil || missing != nil:
		if status.StuckSince == nil {
			status.StuckSince = &metav1.Time{Time: s.now}
		}
	case flux.done:
		status.StuckSince = nil
		return "", nil
	default:
		return "", nil // Flux is trying again, which says nothing either way
	}
	switch {
	case !flux.final && !s.stuckFor(want.timeout):
		return "", nil
	case missing != nil:
		return missing.String(), &v1alpha1.Failure{Reason: v1alpha1.ReasonWorkloadNotFound, Message: missingMessage(want, missing)}
	default:
		return "", flux.failure
	}
}

// firstMissing returns a workload that has not got the release although Flux has applied it.
func firstMissing(flux apply, workloads []workload) *workload {
	for i, w := range workloads {
		if flux.done && w.Phase == v1alpha1.WorkloadPending && (w.Reason == v1alpha1.ReasonWorkloadNotFound || w.Reason == v1alpha1.ReasonAwaitingApply) {
			return &workloads[i]
		}
	}
	return nil
}

func missingMessage(want *wanted, w *workload) string {
	return fmt.Sprintf("Flux applied %s, but that has no %s %s; correct rollout.workload, or add the workload to the source", want.revision, w.Kind, w)
}

func (s *scope) stuckFor(d time.Duration) bool {
	return s.lasted(d, ptr.Deref(s.target.Status.StuckSince, metav1.NewTime(s.now)))
}

// lasted reports whether d has passed since then, and otherwise asks to be woken when it has.
func (s *scope) lasted(d time.Duration, since metav1.Time) bool {
	left := d - s.now.Sub(since.Time)
	if left > 0 {
		s.requeueAfter(left)
	}
	return left <= 0
}

// requeueAfter schedules the next reconcile, unless an earlier one is scheduled.
func (s *scope) requeueAfter(delay time.Duration) {
	if s.wake == 0 || delay < s.wake {
		s.wake = delay
	}
}

func (s *scope) showProgress(want *wanted, flux apply, workloads []workload) {
	phase := v1alpha1.TargetProgressing
	if s.spec.Purpose == v1alpha1.PurposeReturn {
		phase = v1alpha1.TargetRollingBack
	}
	var busiest *workload
	for i, w := range workloads {
		if !w.Phase.Serves() && (busiest == nil || interest(w) > interest(*busiest)) {
			busiest = &workloads[i]
		}
	}
	switch missing := firstMissing(flux, workloads); {
	case missing != nil && s.stuckFor(missingAfter):
		s.show(v1alpha1.TargetBlocked, v1alpha1.ReasonWorkloadNotFound, missingMessage(want, missing))
	case busiest != nil && busiest.Phase == v1alpha1.WorkloadBlocked:
		s.show(v1alpha1.TargetBlocked, busiest.Reason, about(busiest.String(), busiest.Message))
	case s.target.Status.OutageRetryRequest != "" && !flux.done:
		s.show(phase, v1alpha1.ReasonApplying, "waiting for Flux to apply "+want.revision+" again after an outage of the cluster's API server")
	case flux.failure != nil:
		s.show(phase, v1alpha1.ReasonApplying, "Flux is trying again after: "+flux.failure.Message)
	case flux.pinned && !flux.done && s.target.Status.StuckSince != nil && s.target.Status.Reason == v1alpha1.ReasonApplying:
		// The last error stays on show during the retry.
	case busiest == nil || flux.pinned && !flux.done && busiest.Phase == v1alpha1.WorkloadPending:
		s.show(phase, v1alpha1.ReasonApplying, "Flux is applying "+want.revision)
	case busiest.Phase == v1alpha1.WorkloadAwaitingApproval:
		s.show(v1alpha1.TargetAwaitingApproval, v1alpha1.ReasonAwaitingPromotion, about(busiest.String(), busiest.Message))
	default:
		s.show(phase, busiest.Reason, about(busiest.String(), busiest.Message))
	}
}

// interest ranks what a person most needs to see. An approval is asked for only when nothing else is left to do.
func interest(w workload) int {
	return slices.Index([]v1alpha1.WorkloadPhase{
		v1alpha1.WorkloadAwaitingApproval, v1alpha1.WorkloadPending, v1alpha1.WorkloadHandingBack, v1alpha1.WorkloadTakingOver,
		v1alpha1.WorkloadPromoting, v1alpha1.WorkloadProgressing, v1alpha1.WorkloadBlocked,
	}, w.Phase)
}

// showServing describes an attempt that has passed. What has happened since is shown, but is not its verdict.
func (s *scope) showServing(want *wanted, flux apply, workloads []workload) {
	status := &s.target.Status
	phase, reason, message := v1alpha1.TargetPromoted, v1alpha1.ReasonApplied, "serving "+want.revision
	switch {
	case s.spec.Purpose == v1alpha1.PurposeReturn:
		phase = v1alpha1.TargetRolledBack
	case s.spec.Previous == 0 && !slices.ContainsFunc(workloads, func(w workload) bool {
		return w.Phase == v1alpha1.WorkloadPromoted && w.Reason != v1alpha1.ReasonUnchanged
	}):
		phase = v1alpha1.TargetInstalled
	}
	// Flux says nothing while it reconciles, so its last word stands until the next.
	if flux.done || flux.failure != nil {
		status.Unhealthy = s.deletedWorkload
	}
	if flux.failure != nil && flux.failure.Reason == v1alpha1.ReasonNotReady {
		status.Unhealthy = flux.failure.Message
	}
	for _, w := range workloads {
		switch {
		case w.Unhealthy != "":
			status.Unhealthy = about(w.String(), w.Unhealthy)
		case w.Reason == v1alpha1.ReasonWorkloadNotFound:
			status.Unhealthy = s.describeDeletedWorkload(w.Kind + " " + w.String())
		case w.Reason == v1alpha1.ReasonAwaitingAgent:
		case !w.Phase.Serves():
			reason, message = v1alpha1.ReasonDrifted, fmt.Sprintf("serving %s; since then %s", want.revision, about(w.String(), w.Message))
		case reason == v1alpha1.ReasonApplied || reason == v1alpha1.ReasonUnchanged:
			reason = w.Reason
		}
	}
	switch {
	case status.Unhealthy != "":
		reason, message = v1alpha1.ReasonUnhealthy, status.Unhealthy
	case flux.failure != nil:
		reason, message = v1alpha1.ReasonDrifted, fmt.Sprintf("serving %s; since then Flux fails: %s", want.revision, flux.failure.Message)
	}
	s.show(phase, reason, message)
}

func about(workload, message string) string {
	if workload == "" {
		return message
	}
	return workload + ": " + message
}

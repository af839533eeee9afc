package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/members"
)

const maxWeights = 32

// beginAttempt forgets the verdict of the attempt before. A return keeps the story of what it returns from.
func (s *scope) beginAttempt() {
	status := &s.target.Status
	if status.Attempt == s.spec.Attempt {
		return
	}
	status.Attempt, status.Outcome, status.Unhealthy = s.spec.Attempt, "", ""
	status.OutageRetryRequest, status.OutageRetries = "", 0
	status.StartedAt, status.FinishedAt, status.StuckSince = &metav1.Time{Time: s.now}, nil, nil
	s.show(v1alpha1.TargetProgressing, v1alpha1.ReasonProgressing, fmt.Sprintf("starting on release %d", s.spec.Release))
	if s.spec.Purpose == v1alpha1.PurposeReturn {
		status.Phase = v1alpha1.TargetRollingBack
		return
	}
	status.Failure = nil
	for i := range status.Workloads {
		status.Workloads[i].Weights = nil
	}
}

// conclude gives the attempt its verdict.
func (s *scope) conclude(outcome v1alpha1.Outcome, workload string, failure *v1alpha1.Failure) {
	status := &s.target.Status
	if status.Outcome == outcome {
		return
	}
	status.Outcome, status.FinishedAt, status.StuckSince = outcome, &metav1.Time{Time: s.now}, nil
	if failure != nil {
		status.Failure = &v1alpha1.TargetFailure{Release: s.spec.Release, Workload: workload, Failure: *failure}
	} else if status.Failure != nil && status.Failure.Release == s.spec.Release {
		status.Failure = nil
	}
}

func (s *scope) show(phase v1alpha1.TargetPhase, reason, message string) {
	status := &s.target.Status
	status.Phase, status.Reason, status.Message, status.LastSeen = phase, cmp.Or(reason, string(phase)), fmt.Sprintf("%.2000s", message), nil
	status.UnreachableSince = nil
}

func (s *scope) recordWorkloads(workloads []workload) {
	status := &s.target.Status
	status.Weight = 0
	for i := range status.Workloads {
		entry := &status.Workloads[i]
		if j := slices.IndexFunc(workloads, func(w workload) bool { return isWorkload(w.Workload, *entry) }); j >= 0 {
			if weight := workloads[j].Weight; weight != entry.Weight {
				entry.Weights = append(entry.Weights[max(0, len(entry.Weights)+1-maxWeights):], v1alpha1.WeightChange{Time: metav1.NewTime(s.now), Weight: weight})
			}
			entry.WorkloadReport = workloads[j].WorkloadReport
		}
		status.Weight = max(status.Weight, entry.Weight)
	}
}

// explain puts into the status why a reconcile ended early. It returns the error if only a retry can get past it.
func (s *scope) explain(err error) error {
	status, way := &s.target.Status, ""
	if s.target.DeletionTimestamp != nil {
		way = fmt.Sprintf("; to leave the cluster as it is, annotate the Application or this Target with %s=true", v1alpha1.AbandonAnnotation)
	}
	var early stop
	switch {
	case err == nil:
	case errors.As(err, &early):
		s.show(early.phase, early.reason, early.message+way)
	case errors.Is(err, members.ErrNotConnected) || errors.Is(err, members.ErrNotWatched):
		lastSeen := status.LastSeen
		if seen := s.pool.State(s.memberKey()).LastSeen; lastSeen == nil && !seen.IsZero() {
			lastSeen = &metav1.Time{Time: seen}
		} else if lastSeen == nil && s.member != nil {
			lastSeen = s.member.LastSeen
		}
		s.show(v1alpha1.TargetUnknown, v1alpha1.ReasonUnreachable, err.Error()+way)
		status.LastSeen, status.UnreachableSince = lastSeen, cmp.Or(s.stored.Status.UnreachableSince, &metav1.Time{Time: s.now})
		s.recordOutage()
	case apierrors.IsForbidden(err) || apierrors.IsInvalid(err):
		s.show(v1alpha1.TargetBlocked, v1alpha1.ReasonForbidden, err.Error()+way)
		return err
	case status.Outcome == "" && !apierrors.IsConflict(err):
		s.show(cmp.Or(status.Phase, v1alpha1.TargetPending), v1alpha1.ReasonReconcileError, err.Error()+way)
		return err
	default:
		return err
	}
	return nil
}

// saveStatus stores the status, if it has changed. Nobody else writes it, so it needs no lock.
func (s *scope) saveStatus(ctx context.Context) error {
	status, outcome := &s.target.Status, cluster.Waiting
	switch {
	case status.Phase == "":
		s.show(v1alpha1.TargetPending, v1alpha1.ReasonProgressing, "starting")
	case status.Phase == v1alpha1.TargetFailed || status.Phase == v1alpha1.TargetBlocked:
		outcome = cluster.Stalled
	case status.Phase.Serves() && status.Unhealthy == "" && s.target.DeletionTimestamp == nil:
		outcome = cluster.Ready
	}
	status.ObservedGeneration = s.target.Generation
	cluster.SetOutcome(&status.Conditions, s.target.Generation, outcome, status.Reason, status.Message)
	if equality.Semantic.DeepEqual(s.stored.Status, *status) {
		return nil
	}
	saved := s.target.DeepCopy()
	if err := s.hub.Status().Patch(ctx, saved.DeepCopy(), client.MergeFrom(s.stored)); err != nil {
		return err
	}
	// A large fleet would drown in an Event for every step, so only trouble gets one.
	if was := s.stored.Status.Phase; was != status.Phase && (outcome == cluster.Stalled || status.Phase == v1alpha1.TargetUnknown) {
		s.events.Eventf(saved, nil, corev1.EventTypeWarning, status.Reason, "Release", "%.900s", status.Message)
	}
	s.stored = saved
	return nil
}

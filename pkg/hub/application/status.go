package application

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/plan"
)

const summaryLength = 20

// reportRelease stores the status of the Release at this place in the history, if it has changed.
func (s *scope) reportRelease(ctx context.Context, i int, status v1alpha1.ReleaseStatus) error {
	before := s.history[i]
	cluster.SetOutcome(&status.Conditions, before.Generation, outcomeOf(status.Phase), status.Reason, status.Message)
	if equality.Semantic.DeepEqual(before.Status, status) {
		return nil
	}
	release := before.DeepCopy()
	release.Status = status
	if err := s.hub.Status().Update(ctx, release); err != nil {
		return err
	}
	s.history[i] = release

	for _, entry := range status.Journal {
		if !slices.ContainsFunc(before.Status.Journal, func(old v1alpha1.JournalEntry) bool { return equality.Semantic.DeepEqual(old, entry) }) {
			s.announce(release, entry.Refused, string(entry.Action), cmp.Or(entry.User, "an edit")+": "+entry.Message)
		}
	}
	if was := before.Status; was.Phase != status.Phase || was.Reason != status.Reason || was.Wave != status.Wave {
		reason := status.Reason
		if status.Phase != v1alpha1.ReleaseProgressing {
			reason = string(status.Phase)
		}
		s.announce(release, status.Phase.Failed() || reason == v1alpha1.ReasonBlocked || reason == v1alpha1.ReasonUnreachable, reason, status.Message)
	}
	return nil
}

// announce records an Event of a Release on its Application, which is where people look.
func (s *scope) announce(release *v1alpha1.Release, warning bool, reason, message string) {
	kind := corev1.EventTypeNormal
	if warning {
		kind = corev1.EventTypeWarning
	}
	s.events.Eventf(s.app, release, kind, reason, "Release", "release %d: %.900s", release.Spec.Number, message)
}

func outcomeOf(phase v1alpha1.ReleasePhase) cluster.Outcome {
	switch phase {
	case v1alpha1.ReleaseSucceeded:
		return cluster.Ready
	case v1alpha1.ReleaseProgressing, v1alpha1.ReleaseRollingBack:
		return cluster.Waiting
	default:
		return cluster.Stalled
	}
}

// report stores the Application's status, if it has changed.
func (s *scope) report(ctx context.Context, failure error) error {
	app := s.app.DeepCopy()
	status := &app.Status
	status.ObservedGeneration, status.Targets = app.Generation, summarise(s.targets)
	if latest := s.history.Latest(); latest != nil {
		var updated, clusters int32
		for _, wave := range latest.Status.Waves {
			updated, clusters = updated+wave.Updated, clusters+wave.Clusters
		}
		status.Release, status.Revision, status.Phase = latest.Spec.Number, latest.Status.Revision, latest.Status.Phase
		status.Wave, status.Updated, status.LastGood = latest.Status.Wave, fmt.Sprintf("%d/%d", updated, clusters), s.history.Good()
	}
	outcome, why := s.readiness(failure)
	rollbackFetchError := s.getRollbackFetchError()
	isConditionNew := setRollbackCondition(app, rollbackFetchError)
	if outcome == cluster.Ready && rollbackFetchError != "" {
		why.Message += "; its rollback target is gone: " + rollbackFetchError
	}
	cluster.SetOutcome(&status.Conditions, app.Generation, outcome, why.Reason, fmt.Sprintf("%.4000s", why.Message))
	if equality.Semantic.DeepEqual(s.app.Status, *status) {
		return nil
	}
	if err := s.hub.Status().Patch(ctx, app, client.MergeFrom(s.app)); err != nil {
		return client.IgnoreNotFound(err)
	}
	if isConditionNew {
		s.events.Eventf(app, nil, corev1.EventTypeWarning, v1alpha1.ReasonRevisionUnavailable, "Reconcile", "%.900s", rollbackFetchError)
	}
	if was := meta.FindStatusCondition(s.app.Status.Conditions, v1alpha1.ReadyCondition); why.Refuses() && (was == nil || was.Message != why.Message) {
		s.events.Eventf(app, nil, corev1.EventTypeWarning, why.Reason, "Reconcile", "%.900s", why.Message)
	}
	return nil
}

// getRollbackFetchError returns why Flux cannot fetch the Release that a rollback would return to.
func (s *scope) getRollbackFetchError() string {
	if latest := s.history.Latest(); latest != nil {
		return s.fetchErrors[latest.Status.Fallback]
	}
	return ""
}

// setRollbackCondition reports whether it has added the condition.
func setRollbackCondition(app *v1alpha1.Application, fetchError string) (added bool) {
	if fetchError == "" {
		meta.RemoveStatusCondition(&app.Status.Conditions, v1alpha1.RollbackAvailableCondition)
		return false
	}
	added = meta.FindStatusCondition(app.Status.Conditions, v1alpha1.RollbackAvailableCondition) == nil
	meta.SetStatusCondition(&app.Status.Conditions, metav1.Condition{
		Type: v1alpha1.RollbackAvailableCondition, Status: metav1.ConditionFalse, ObservedGeneration: app.Generation,
		Reason: v1alpha1.ReasonRevisionUnavailable, Message: fetchError,
	})
	return added
}

// readiness is Ready only when this generation's release has succeeded, and is in place and healthy in every cluster.
func (s *scope) readiness(failure error) (cluster.Outcome, plan.Wait) {
	latest := s.history.Latest()
	switch wait := cmp.Or(s.plan.Wait, s.wait); {
	case failure != nil:
		return cluster.Waiting, plan.Wait{Reason: v1alpha1.ReasonReconcileError, Message: failure.Error()}
	case s.app.DeletionTimestamp != nil:
		return cluster.Waiting, s.awaitedTargets()
	case wait.Refuses():
		return cluster.Stalled, wait
	case wait.Reason != "":
		return cluster.Waiting, wait
	case latest.Status.Phase != v1alpha1.ReleaseSucceeded:
	case s.plan.Pending.Reason != "":
		return cluster.Waiting, s.plan.Pending
	case s.seen.Outage != "":
		return cluster.Waiting, plan.Wait{Reason: v1alpha1.ReasonAwaitingSource, Message: latest.Status.Message + ", but the source fails: " + s.seen.Outage}
	}
	return outcomeOf(latest.Status.Phase), plan.Wait{Reason: latest.Status.Reason, Message: latest.Status.Message}
}

func (s *scope) awaitedTargets() plan.Wait {
	first := slices.MinFunc(s.targets, byUrgency)
	message := fmt.Sprintf("waiting for %d Targets to be removed", len(s.targets))
	if first.DeletionTimestamp != nil && first.Status.ObservedGeneration == first.Generation {
		message += "; " + first.Spec.Cluster + ": " + first.Status.Message
	}
	return plan.Wait{Reason: v1alpha1.ReasonDeleting, Message: message}
}

// summarise keeps the few most urgent Targets, in one pass over all of them.
func summarise(targets []*v1alpha1.Target) (summary []v1alpha1.TargetSummary) {
	top := make([]*v1alpha1.Target, 0, summaryLength+1)
	for _, t := range targets {
		if at, known := slices.BinarySearchFunc(top, t, byUrgency); at < summaryLength && !known {
			top = slices.Insert(top, at, t)
			top = top[:min(len(top), summaryLength)]
		}
	}
	for _, t := range top {
		line := v1alpha1.TargetSummary{
			Cluster: t.Spec.Cluster, Policy: t.Spec.Policy,
			Phase: t.Status.Phase, Reason: t.Status.Reason, Weight: t.Status.Weight, Serving: t.Status.Serving,
		}
		if workloads := t.Status.Workloads; len(workloads) > 0 {
			line.CanaryPhase = workloads[max(0, slices.IndexFunc(workloads, func(w v1alpha1.WorkloadStatus) bool { return !w.Phase.Serves() }))].CanaryPhase
		}
		summary = append(summary, line)
	}
	return summary
}

func byUrgency(a, b *v1alpha1.Target) int {
	return cmp.Or(cmp.Compare(urgency(b), urgency(a)), cmp.Compare(a.Spec.Cluster, b.Spec.Cluster), cmp.Compare(a.Spec.Policy, b.Spec.Policy))
}

func urgency(t *v1alpha1.Target) int {
	switch phase := t.Status.Phase; {
	case phase == v1alpha1.TargetFailed || phase == v1alpha1.TargetBlocked || phase == v1alpha1.TargetUnknown || t.Status.Unhealthy != "":
		return 3
	case phase.Serves():
		return 0
	case phase == "" || phase == v1alpha1.TargetPending:
		return 1
	default:
		return 2
	}
}

package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

// fate is what becomes of a workload whose rollout ends.
type fate bool

const (
	handBack fate = false
	prune    fate = true
)

// endRollouts ends the rollouts that are not kept. It returns a stop until the agent has finished with all of them.
func (s *scope) endRollouts(ctx context.Context, keeps func(v1alpha1.WorkloadStatus) bool, then fate) (waiting error) {
	status := &s.target.Status
	for i := len(status.Workloads) - 1; i >= 0; i-- {
		w := &status.Workloads[i]
		if keeps(*w) {
			continue
		}
		live, err := s.endRollout(ctx, w, then)
		switch {
		case err != nil:
			return err
		case live == nil:
			status.Workloads = slices.Delete(status.Workloads, i, i+1)
		default:
			w.WorkloadReport = live.Status.WorkloadReport
			message := fmt.Sprintf("waiting for the agent to end the rollout of %s/%s", w.Namespace, w.Name)
			if w.Phase == v1alpha1.WorkloadHandingBack {
				message += ": " + w.Message
			}
			waiting = stop{v1alpha1.TargetRemoving, v1alpha1.ReasonHandingBack, message}
		}
	}
	return waiting
}

// endRollout deletes a WorkloadRollout, and returns it while it is still there.
func (s *scope) endRollout(ctx context.Context, w *v1alpha1.WorkloadStatus, then fate) (*v1alpha1.WorkloadRollout, error) {
	if w.Kind == v1alpha1.KindArgoRollout {
		return nil, nil
	}
	// The read of the cache starts the watch. Only the cluster itself can say that the object is gone.
	key, live := client.ObjectKey{Namespace: w.Namespace, Name: w.Name}, &v1alpha1.WorkloadRollout{}
	if _, err := s.pool.Rollouts.Get(ctx, s.conn, key); client.IgnoreNotFound(err) != nil && !errors.Is(err, members.ErrKindMissing) {
		return nil, err
	}
	if err := s.conn.Get(ctx, key, live); err != nil || live.Spec.Owner != s.owner() || s.isOwnedByOtherHub(live) {
		return nil, client.IgnoreNotFound(err)
	}
	if live.DeletionTimestamp != nil {
		return live, nil
	}
	onDelete := live.Spec.OnDelete
	switch {
	case then == prune:
		onDelete = v1alpha1.DeleteRemove
	case onDelete == v1alpha1.DeleteRemove || s.member != nil && !s.member.RolloutEnabled:
		onDelete = v1alpha1.DeleteHandBack // a Canary cannot be kept where Flagger is about to go
	}
	// The agent restores the last promoted template. Flux must not put one that never passed back on top of it.
	if then == handBack && pinOf(s.flux) != s.target.Status.ServingApplyID {
		if err := s.suspendFlux(ctx, true); err != nil {
			return nil, err
		}
	}
	if onDelete != live.Spec.OnDelete {
		before := live.DeepCopy()
		live.Spec.OnDelete = onDelete
		if err := s.conn.Patch(ctx, live, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); err != nil {
			return nil, err
		}
	}
	// The version makes sure that no other Target has taken the claim since it was checked.
	return live, client.IgnoreNotFound(s.conn.Delete(ctx, live, client.Preconditions{ResourceVersion: &live.ResourceVersion}))
}

// remove takes the policy out of the cluster, and returns a stop until that is done.
func (s *scope) remove(ctx context.Context, mayPrune bool) error {
	if mayPrune && syncerOf(s.flux).helm {
		holder, err := s.findClaimHolder(ctx, getHelmClaim(s.flux), nil)
		if err != nil {
			return err
		}
		mayPrune = holder == nil // the uninstall would take another Application's workloads
	}
	then := fate(mayPrune && syncerOf(s.flux).prunes && !s.spec.SuspendSync)
	if len(s.target.Status.Workloads) > 0 || then == prune {
		if s.heldByFleet() {
			return pending(v1alpha1.ReasonHeld, "the Fleet holds the cluster")
		}
		if err := s.connect(); err != nil {
			return err
		}
	}
	if err := s.endRollouts(ctx, func(v1alpha1.WorkloadStatus) bool { return false }, then); err != nil {
		return err
	}
	return s.deleteFlux(ctx, then == prune, stop{v1alpha1.TargetRemoving, v1alpha1.ReasonPruning, "waiting for Flux to let go of what it applied"})
}

// finalize returns nil once the Target is free to go.
func (s *scope) finalize(ctx context.Context) error {
	if !controllerutil.ContainsFinalizer(s.target, v1alpha1.CleanupFinalizer) {
		return nil
	}
	var err error
	if s.abandoned() {
		if err = s.deleteFlux(ctx, false, stop{}); errors.As(err, new(stop)) {
			err = nil
		}
	} else {
		err = s.remove(ctx, s.mayPrune())
	}
	if err != nil {
		return err
	}
	freed := s.stored.DeepCopy()
	controllerutil.RemoveFinalizer(freed, v1alpha1.CleanupFinalizer)
	if err = s.hub.Patch(ctx, freed, client.MergeFromWithOptions(s.stored, client.MergeFromWithOptimisticLock{})); apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (s *scope) abandoned() bool {
	return s.target.Annotations[v1alpha1.AbandonAnnotation] == "true" || s.app != nil && s.app.Annotations[v1alpha1.AbandonAnnotation] == "true" ||
		s.spec.ClusterKind == v1alpha1.ClusterAPIKind && s.pool.State(s.memberKey()).Reason == members.ReasonGone
}

// mayPrune is true when the Application is deleted, and when the cluster has left a Fleet that asks for it. A cluster
// that a selector merely stops matching keeps its workloads, and so does an Application deleted with --cascade=orphan.
func (s *scope) mayPrune() bool {
	if s.app != nil && s.app.DeletionTimestamp != nil {
		return metav1.IsControlledBy(s.target, s.app) && !slices.Contains(s.app.Finalizers, metav1.FinalizerOrphanDependents)
	}
	return s.member == nil && s.fleet.Spec.Prune
}

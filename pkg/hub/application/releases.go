package application

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/plan"
)

// isReadyForSuccessor reports whether the latest Release has answered its commands and, if it replaces a deleted one,
// has stored the result that it inherits. Either write triggers the next reconcile.
func (s *scope) isReadyForSuccessor() bool {
	latest := s.history.Latest()
	return latest == nil || latest.Status.HandledCommands >= latest.Spec.CountCommands() && s.getReplacedRelease() == nil
}

// getReplacedRelease returns the deleted Release whose result the latest one has yet to inherit, or nil.
func (s *scope) getReplacedRelease() *v1alpha1.Release {
	if count := len(s.history); count > 1 && s.history[count-1].Status.Phase == "" && s.history[count-2].DeletionTimestamp != nil {
		return s.history[count-2]
	}
	return nil
}

// appendRelease creates the next Release. A number is never used twice.
func (s *scope) appendRelease(ctx context.Context, snapshot *v1alpha1.Snapshot, annotations map[string]string) error {
	number := s.app.Status.Release + 1
	if latest := s.history.Latest(); latest != nil {
		number = max(number, latest.Spec.Number+1)
	}
	for _, target := range s.targets { // a Target would apply a new Release that reused the number in its spec
		number = max(number, target.Spec.Release+1)
	}
	release := &v1alpha1.Release{
		ObjectMeta: s.app.Child(v1alpha1.ReleaseName(s.app.Name, number)),
		Spec:       v1alpha1.ReleaseSpec{Application: s.app.Name, Number: number, Snapshot: *snapshot.DeepCopy()},
	}
	release.Annotations, release.Finalizers = annotations, []string{v1alpha1.LatestReleaseFinalizer}
	if err := s.hub.Create(ctx, release); err != nil {
		return err
	}
	s.history = append(s.history, release)
	return nil
}

// replaceDeletedRelease copies a latest Release that is being deleted. That Release is the only record that its
// revision was halted or rolled back, and of the names of its Helm releases.
func (s *scope) replaceDeletedRelease(ctx context.Context) error {
	latest := s.history.Latest()
	if latest == nil || latest.DeletionTimestamp == nil || !s.isReadyForSuccessor() {
		return nil
	}
	var annotations map[string]string
	if latest.Status.Phase.Failed() {
		annotations = maps.Clone(latest.Annotations) // they list the notifications that were sent about the inherited result
	}
	if err := s.appendRelease(ctx, &latest.Spec.Snapshot, annotations); err != nil {
		return fmt.Errorf("replacing the deleted Release %s: %w", latest.Name, err)
	}
	s.announce(s.history.Latest(), false, "Replaced", fmt.Sprintf("replaces release %d, which was deleted", latest.Spec.Number))
	return nil
}

// updateReleases sets and removes finalizers, adopts Releases that an earlier Application of this
// name left behind, and removes answered commands beyond the limit.
func (s *scope) updateReleases(ctx context.Context) error {
	if slices.ContainsFunc(s.history, isOrphan) {
		if err := s.sources.AdoptOrphans(ctx, s.app); err != nil { // first, since the orphaned Releases are its trigger
			return err
		}
	}
	errs := []error{s.removeFinalizers(ctx, s.previousOwnerReleases)}
	for _, stored := range s.history {
		release := &v1alpha1.Release{ObjectMeta: *stored.ObjectMeta.DeepCopy(), Spec: stored.Spec, Status: stored.Status}
		if !s.needsFinalizer(stored) {
			controllerutil.RemoveFinalizer(release, v1alpha1.LatestReleaseFinalizer)
		} else if stored.DeletionTimestamp == nil {
			controllerutil.AddFinalizer(release, v1alpha1.LatestReleaseFinalizer)
		}
		if isOrphan(stored) {
			release.OwnerReferences = append(release.OwnerReferences, s.app.AsOwner()...)
		}
		count := plan.CountRemovableCommands(stored)
		release.Spec.Commands, release.Spec.RemovedCommands = release.Spec.Commands[count:], release.Spec.RemovedCommands+count
		if count > 0 || !equality.Semantic.DeepEqual(stored.ObjectMeta, release.ObjectMeta) {
			errs = append(errs, s.patchRelease(ctx, stored, release.DeepCopy()))
		}
	}
	return errors.Join(errs...)
}

// needsFinalizer is true for the latest Release, one whose result a successor has yet to inherit, and one whose rollback
// has yet to reach a held cluster.
func (s *scope) needsFinalizer(release *v1alpha1.Release) bool {
	return release == s.history.Latest() || release == s.getReplacedRelease() || release.Status.Phase.Reverts() &&
		slices.ContainsFunc(s.targets, func(t *v1alpha1.Target) bool { return t.Spec.Release == release.Spec.Number })
}

func isOrphan(release *v1alpha1.Release) bool { return metav1.GetControllerOfNoCopy(release) == nil }

// removeFinalizers lets the garbage collector delete Releases whose Application is gone or going.
func (s *scope) removeFinalizers(ctx context.Context, releases []*v1alpha1.Release) error {
	for _, stored := range releases {
		if controllerutil.ContainsFinalizer(stored, v1alpha1.LatestReleaseFinalizer) {
			release := stored.DeepCopy()
			controllerutil.RemoveFinalizer(release, v1alpha1.LatestReleaseFinalizer)
			if err := s.patchRelease(ctx, stored, release); err != nil {
				return err
			}
		}
	}
	return nil
}

// patchRelease ignores a conflict, because the newer Release triggers a reconcile.
func (s *scope) patchRelease(ctx context.Context, stored, changed *v1alpha1.Release) error {
	return cluster.IgnoreStale(s.hub.Patch(ctx, changed, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{})))
}

// checkDecoding returns why nothing can be planned for an Application with an object that did not decode.
func (s *scope) checkDecoding() plan.Wait {
	if s.app.DecodeError != "" {
		return plan.Wait{Reason: v1alpha1.ReasonInvalidSpec, Message: "the spec cannot be decoded; correct this value: " + s.app.DecodeError}
	}
	for _, release := range s.history {
		if release.DecodeError != "" {
			return plan.Wait{Reason: v1alpha1.ReasonInvalidSpec, Message: "Release " + release.Name + " cannot be decoded; delete it: " + release.DecodeError}
		}
	}
	return plan.Wait{}
}

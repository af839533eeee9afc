// Package application turns an Application into Releases, and carries out the plan for the latest through its Targets.
// It is the only writer of a Release's status and of a Target's spec.
package application

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/hub/source"
	"github.com/pennant-cd/pennant/pkg/plan"
	"github.com/pennant-cd/pennant/pkg/tenancy"
)

type reconciler struct {
	hub     client.Client
	cache   client.Reader
	sources source.Keeper
	shard   labels.Selector
	events  events.EventRecorder
	// hubAccount is the service account of policies with no destination.
	hubAccount string
	// getStartTime returns the time of the first plan, which is after this replica became the leader.
	getStartTime func() time.Time
}

// scope is one reconcile of one Application. Its Releases and Targets are the cache's own: copy before changing one.
type scope struct {
	*reconciler
	app      *v1alpha1.Application
	policies []v1alpha1.SyncPolicy
	fleets   map[string]*v1alpha1.Fleet
	history  plan.History
	// previousOwnerReleases belong to a deleted Application of the same name.
	previousOwnerReleases []*v1alpha1.Release
	// fetchErrors has, by Release number, why Flux cannot fetch that Release's revision.
	fetchErrors map[int32]string
	targets     []*v1alpha1.Target

	// seen is nil while the Application cannot be turned into a Release, and wait says why.
	seen *source.Observation
	wait plan.Wait
	plan plan.Plan
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	app := &v1alpha1.Application{Namespace: request.Namespace, Name: request.Name}
	err := r.hub.Get(ctx, request.NamespacedName, app)
	isGone := apierrors.IsNotFound(err)
	if !isGone && (err != nil || !r.shard.Matches(labels.Set(app.Labels))) {
		return reconcile.Result{}, err
	}
	s := &scope{reconciler: r, app: app, policies: app.Policies()}
	if err := s.read(ctx); err != nil {
		return reconcile.Result{}, err
	}
	if isGone || app.DeletionTimestamp != nil {
		if err := s.removeFinalizers(ctx, slices.Concat(s.previousOwnerReleases, s.history)); err != nil || isGone {
			return reconcile.Result{}, err
		}
		return reconcile.Result{}, s.finalize(ctx)
	}
	if s.wait = s.checkDecoding(); s.wait.Reason != "" {
		return reconcile.Result{}, s.report(ctx, nil)
	}
	if err := s.patchMetadata(ctx, controllerutil.AddFinalizer); err != nil {
		return reconcile.Result{}, cluster.IgnoreStale(err)
	}

	// Trouble with the source stops new releases, but not the rollback of an old one.
	sourceErr := s.cutRelease(ctx)
	err = s.release(ctx)
	if apierrors.IsConflict(err) {
		return reconcile.Result{}, sourceErr // the newer object brings its own reconcile
	}
	if err == nil {
		err = errors.Join(s.updateReleases(ctx), s.pruneHistory(ctx))
	}
	if err = errors.Join(sourceErr, err, s.report(ctx, err)); err != nil || s.plan.Wake.IsZero() {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(s.plan.Wake), time.Millisecond)}, nil
}

func (s *scope) read(ctx context.Context) error {
	var releases v1alpha1.ReleaseList
	var targets v1alpha1.TargetList
	var fleets v1alpha1.FleetList
	options := []client.ListOption{
		client.InNamespace(s.app.Namespace), client.MatchingFields{source.OwnerIndex: s.app.Name}, client.UnsafeDisableDeepCopy,
	}
	if err := errors.Join(s.hub.List(ctx, &releases, options...), s.hub.List(ctx, &targets, options...),
		s.cache.List(ctx, &fleets, client.InNamespace(s.app.Namespace), client.UnsafeDisableDeepCopy)); err != nil {
		return err
	}
	s.fleets = map[string]*v1alpha1.Fleet{}
	for i := range fleets.Items {
		s.fleets[fleets.Items[i].Name] = &fleets.Items[i]
	}
	for i := range releases.Items {
		// The garbage collector is about to take those of a deleted Application of the same name.
		if owner := metav1.GetControllerOfNoCopy(&releases.Items[i]); owner == nil || owner.UID == s.app.UID {
			s.history = append(s.history, &releases.Items[i])
		} else {
			s.previousOwnerReleases = append(s.previousOwnerReleases, &releases.Items[i])
		}
	}
	slices.SortFunc(s.history, func(a, b *v1alpha1.Release) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
	for i := range targets.Items {
		s.targets = append(s.targets, &targets.Items[i])
	}
	return nil
}

// cutRelease makes a Release if the source or the sync policies have changed, and pins what the Releases need.
func (s *scope) cutRelease(ctx context.Context) error {
	err := s.replaceDeletedRelease(ctx)
	if err == nil {
		// Pins take their credentials from the Application, so a refused one must not reach them either.
		err = s.admit(ctx)
	}
	if err == nil {
		createErr := s.createRelease(ctx)
		s.fetchErrors, err = s.sources.Pin(ctx, s.app, s.history)
		err = cmp.Or(createErr, err)
	} else {
		s.fetchErrors = s.sources.GetFetchErrors(ctx, s.app, s.history)
	}
	switch {
	case err == nil:
	case errors.Is(err, source.ErrUnavailable):
		s.wait = plan.Wait{Reason: v1alpha1.ReasonAwaitingSource, Message: err.Error()}
	case errors.Is(err, tenancy.ErrForbidden):
		s.wait = plan.Wait{Reason: v1alpha1.ReasonForbidden, Message: err.Error()}
	case errors.Is(err, errInvalid):
		s.wait = plan.Wait{Reason: v1alpha1.ReasonInvalidSpec, Message: err.Error()}
	default:
		s.wait = plan.Wait{Reason: v1alpha1.ReasonReconcileError, Message: err.Error()}
		return err
	}
	return nil
}

func (s *scope) createRelease(ctx context.Context) error {
	seen, err := s.sources.Observe(ctx, s.app)
	if err != nil {
		return err
	}
	s.seen = &seen
	snapshot, due := s.history.Next(seen.Snapshot)
	if !due {
		return nil
	}
	if !s.isReadyForSuccessor() {
		s.wait = plan.Wait{Reason: v1alpha1.ReasonProgressing, Message: "a newer release is about to start"}
		return nil
	}
	return s.appendRelease(ctx, &snapshot, nil)
}

// release plans the latest Release, and stores first the decisions and then what follows from them.
func (s *scope) release(ctx context.Context) error {
	if len(s.history) == 0 {
		return nil
	}
	decision := plan.Decide(plan.State{
		Now: time.Now(), StartedAt: s.getStartTime(), Application: s.app, Policies: s.policies, Fleets: s.fleets, History: s.history, Targets: s.targets,
		Wait: s.wait, FetchErrors: s.fetchErrors,
	})
	s.plan = decision.Plan
	for i, status := range decision.Statuses {
		if err := s.reportRelease(ctx, i, status); err != nil {
			return err
		}
	}
	err := each(decision.Write, func(t *v1alpha1.Target) error { return s.writeTarget(ctx, t) })
	s.targets = append(s.targets, decision.Write...) // so that the history keeps what they now want
	return errors.Join(err, each(decision.Delete, func(t *v1alpha1.Target) error { return s.deleteTarget(ctx, t) }))
}

func (s *scope) pruneHistory(ctx context.Context) error {
	if s.seen == nil || s.plan.Statuses == nil {
		return nil
	}
	expired := s.history.Expired(s.app.Spec.HistoryLimit, s.targets)
	if err := s.recordPruned(ctx, expired); err != nil {
		return err
	}
	for _, release := range expired {
		if err := s.hub.Delete(ctx, release.DeepCopy()); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return s.sources.Prune(ctx, s.app, &s.seen.Snapshot, s.history)
}

func (s *scope) patchMetadata(ctx context.Context, change func(client.Object, string) bool) error {
	if changed := s.app.DeepCopy(); change(changed, v1alpha1.CleanupFinalizer) {
		return s.hub.Patch(ctx, changed, client.MergeFromWithOptions(s.app, client.MergeFromWithOptimisticLock{}))
	}
	return nil
}

// finalize lets the Application go once its Targets have. The garbage collector then takes its Releases and sources.
func (s *scope) finalize(ctx context.Context) error {
	if len(s.targets) == 0 {
		err := s.patchMetadata(ctx, controllerutil.RemoveFinalizer)
		return client.IgnoreNotFound(err)
	}
	err := each(s.targets, func(t *v1alpha1.Target) error { return s.deleteTarget(ctx, t) })
	return errors.Join(err, s.report(ctx, err))
}

// Package fleet works out the members of each Fleet, and reports on them.
package fleet

import (
	"context"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	capi "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/hub/install"
	"github.com/pennant-cd/pennant/pkg/members"
)

type reconciler struct {
	hub    client.Client
	pool   *members.Pool
	board  *install.Board
	shard  labels.Selector
	events events.EventRecorder
}

// Setup reconciles the Fleets that shard selects. It needs cluster.Setup on the same manager and pool, and
// install.Setup with the same board if a Fleet with the Flagger plugin is to become Ready.
func Setup(mgr manager.Manager, pool *members.Pool, board *install.Board, shard labels.Selector) error {
	r := &reconciler{hub: mgr.GetClient(), pool: pool, board: board, shard: shard, events: mgr.GetEventRecorder("pennant-controller")}
	neighbours := handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		return cluster.FleetsIn(ctx, r.hub, o.GetNamespace())
	})
	c, err := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Fleet{}).
		Watches(&v1alpha1.AttachedCluster{}, neighbours).
		WatchesRawSource(pool.Changes(func(ctx context.Context, key members.Key) []reconcile.Request {
			return cluster.FleetsIn(ctx, r.hub, key.Namespace)
		})).
		WatchesRawSource(board.Changes()).
		WithOptions(controller.Options{MaxConcurrentReconciles: 4}).
		Build(r)
	if err != nil {
		return err
	}
	return cluster.WhenClusterAPI(mgr, func(ctx context.Context) error {
		clusters, err := mgr.GetCache().GetInformer(ctx, &capi.Cluster{}, cache.BlockUntilSynced(false))
		if err != nil {
			return err
		}
		// A reconcile may have listed a Cluster that was deleted before this watch began.
		catchUp := source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
			for _, request := range cluster.FleetsIn(ctx, r.hub, metav1.NamespaceAll) {
				queue.Add(request)
			}
			return nil
		})
		return errors.Join(c.Watch(&source.Informer{Informer: clusters, Handler: neighbours}), c.Watch(catchUp))
	})
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	var fleet v1alpha1.Fleet
	if err := r.hub.Get(ctx, request.NamespacedName, &fleet); err != nil || !r.shard.Matches(labels.Set(fleet.Labels)) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before := fleet.DeepCopy()
	if fleet.DecodeError != "" {
		reportUnresolved(&fleet, cluster.Stalled, v1alpha1.ReasonInvalidSpec, errors.New("the spec cannot be decoded; correct this value: "+fleet.DecodeError))
		return reconcile.Result{}, r.publish(ctx, before, &fleet)
	}
	if err := r.provideAccount(ctx, &fleet); err != nil {
		return reconcile.Result{}, err
	}

	candidates, failure := r.candidates(ctx, &fleet)
	if failure != nil {
		reportUnresolved(&fleet, cluster.Waiting, v1alpha1.ReasonListFailed, failure)
	} else if roster, err := resolve(&fleet, candidates); err != nil {
		reportUnresolved(&fleet, cluster.Stalled, v1alpha1.ReasonInvalidMembers, err)
	} else {
		if entangled := r.inspect(&fleet, &roster); !entangled && !fleet.DeletionTimestamp.IsZero() &&
			controllerutil.RemoveFinalizer(&fleet, install.Finalizer) {
			return reconcile.Result{}, cluster.IgnoreStale(r.hub.Update(ctx, &fleet))
		}
		reportRoster(&fleet, roster)
	}
	return reconcile.Result{}, errors.Join(failure, r.publish(ctx, before, &fleet))
}

// inspect fills in how each cluster stands, and reports whether the Fleet may still own an install in any.
func (r *reconciler) inspect(fleet *v1alpha1.Fleet, roster *roster) (entangled bool) {
	update := func(member *v1alpha1.Member) (owns bool) {
		state := r.pool.State(members.Key{Namespace: fleet.Namespace, ClusterRef: member.ClusterRef})
		report, reported := r.board.Current(fleet, *member)
		if !install.Concerns(fleet, *member) {
			report, reported = install.Report{}, true
		}
		reportMember(member, state, report, reported)
		answers := state.Reason == v1alpha1.ReasonConnected || state.Reason == v1alpha1.ReasonConnecting
		return member.Install.Owned || answers && !reported
	}
	for i := range roster.members {
		entangled = update(&roster.members[i]) || entangled
	}
	departed := roster.leaving
	roster.leaving = nil
	for _, member := range departed {
		if update(&member) {
			roster.leaving = append(roster.leaving, member)
		}
	}
	return entangled || len(roster.leaving) > 0
}

// provideAccount creates, on the hub, the account that Flux impersonates in the members. It has no rights here, but
// Flux skips pruning for an account that it cannot find on the hub.
func (r *reconciler) provideAccount(ctx context.Context, fleet *v1alpha1.Fleet) error {
	name := fleet.Spec.Tenancy.ServiceAccountName
	if name == "" || fleet.Status.ObservedGeneration == fleet.Generation || !fleet.DeletionTimestamp.IsZero() {
		return nil
	}
	return client.IgnoreAlreadyExists(r.hub.Create(ctx, &corev1.ServiceAccount{
		Namespace: fleet.Namespace, Name: name,
		AutomountServiceAccountToken: new(false),
	}))
}

// candidates lists the clusters that the Fleet may have. Trouble with Cluster API concerns only a Fleet that may use it.
func (r *reconciler) candidates(ctx context.Context, fleet *v1alpha1.Fleet) ([]cluster.Candidate, error) {
	attached, err := cluster.Attached(ctx, r.hub, fleet.Namespace)
	uses := slices.ContainsFunc(fleet.Spec.Clusters, func(c v1alpha1.ClusterRef) bool { return c.Kind == v1alpha1.ClusterAPIKind }) ||
		slices.ContainsFunc(fleet.Status.Clusters, func(m v1alpha1.Member) bool { return m.Kind == v1alpha1.ClusterAPIKind })
	if err != nil || !uses && fleet.Spec.ClusterSelector == nil {
		return attached, err
	}
	provisioned, err := cluster.Provisioned(ctx, r.hub, fleet.Namespace)
	if meta.IsNoMatchError(err) && !uses {
		return attached, nil // a Cluster API that is too old to have given this Fleet a member
	}
	return append(attached, provisioned...), err
}

func (r *reconciler) publish(ctx context.Context, before, fleet *v1alpha1.Fleet) error {
	if equality.Semantic.DeepEqual(before.Status, fleet.Status) {
		return nil
	}
	if err := r.hub.Status().Update(ctx, fleet); err != nil {
		return cluster.IgnoreStale(err)
	}
	cluster.Announce(r.events, fleet, before.Status.Conditions, fleet.Status.Conditions)
	if joined := missingFrom(before, fleet); joined != "" {
		r.events.Eventf(fleet, nil, corev1.EventTypeNormal, "ClustersJoined", "Reconcile", "%.900s", joined)
	}
	if left := missingFrom(fleet, before); left != "" {
		r.events.Eventf(fleet, nil, corev1.EventTypeNormal, "ClustersLeft", "Reconcile", "%.900s", left)
	}
	return nil
}

// missingFrom names the members of b that a lacks.
func missingFrom(a, b *v1alpha1.Fleet) string {
	has := map[v1alpha1.ClusterRef]bool{}
	for _, member := range a.Status.Clusters {
		has[member.ClusterRef] = true
	}
	var names []string
	for _, member := range b.Status.Clusters {
		if !has[member.ClusterRef] {
			names = append(names, member.Name)
		}
	}
	return strings.Join(names, ", ")
}

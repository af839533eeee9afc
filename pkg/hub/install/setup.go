// Package install puts Flagger, the agent and the shared loader into the members of a Fleet, upgrades them, and takes
// them out again. Each member has a reconcile of its own, so a slow one delays no other.
package install

import (
	"context"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/members"
)

// Finalizer is on a Fleet from before it first claims an install.
const Finalizer = "pennant.dev/uninstall"

// Options are the installer's settings.
type Options struct {
	// AgentImage is the agent of the hub's own version.
	AgentImage string
	// Shard selects the Fleets to work for.
	Shard labels.Selector
}

// Setup adds the installer. It needs Flux's kinds.
func Setup(mgr manager.Manager, pool *members.Pool, board *Board, options Options) error {
	r := &reconciler{hub: mgr.GetClient(), pool: pool, board: board, views: newViews(), Options: options}
	b := builder.ControllerManagedBy(mgr).Named("install").
		Watches(&v1alpha1.Fleet{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { enqueueChanged(q, nil, e.Object) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { enqueueChanged(q, e.ObjectOld, e.ObjectNew) },
			DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { enqueueChanged(q, e.Object, nil) },
		}).
		Watches(&helmv2.HelmRelease{}, handler.EnqueueRequestsFromMapFunc(siteOfRelease)).
		WatchesRawSource(pool.Changes(r.sitesOf)).
		WatchesRawSource(wake(r, r.views.claim)).
		WatchesRawSource(wake(r, r.views.webhooks)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 16})
	for _, view := range []*members.View[*appsv1.Deployment]{r.views.labelled, r.views.plainFlagger, r.views.loadtest} {
		b = b.WatchesRawSource(wake(r, view))
	}
	for _, view := range r.views.crds {
		b = b.WatchesRawSource(wake(r, view))
	}
	return b.Complete(r)
}

func wake[T client.Object](r *reconciler, view *members.View[T]) source.Source {
	return view.Source(func(ctx context.Context, key members.Key, _ T) []reconcile.Request { return r.sitesOf(ctx, key) })
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// site is one cluster in one Fleet.
type site struct {
	fleet   client.ObjectKey
	cluster v1alpha1.ClusterRef
}

func (s site) request() reconcile.Request {
	name := strings.Join([]string{s.fleet.Name, string(s.cluster.Kind), s.cluster.Name}, "/")
	return reconcile.Request{Namespace: s.fleet.Namespace, Name: name}
}

func siteOf(request reconcile.Request) site {
	parts := strings.SplitN(request.Name, "/", 3)
	return site{client.ObjectKey{Namespace: request.Namespace, Name: parts[0]}, v1alpha1.ClusterRef{Kind: v1alpha1.ClusterKind(parts[1]), Name: parts[2]}}
}

func (s site) key() members.Key {
	return members.Key{Namespace: s.fleet.Namespace, ClusterRef: s.cluster}
}

func (r *reconciler) sitesOf(ctx context.Context, key members.Key) (requests []reconcile.Request) {
	for _, fleet := range cluster.FleetsIn(ctx, r.hub, key.Namespace) {
		requests = append(requests, site{fleet.NamespacedName, key.ClusterRef}.request())
	}
	return requests
}

func siteOfRelease(_ context.Context, release client.Object) (requests []reconcile.Request) {
	for _, kind := range []v1alpha1.ClusterKind{v1alpha1.AttachedClusterKind, v1alpha1.ClusterAPIKind} {
		at := site{
			client.ObjectKey{Namespace: release.GetNamespace(), Name: release.GetLabels()[fleetLabel]},
			v1alpha1.ClusterRef{Kind: kind, Name: release.GetLabels()[clusterLabel]},
		}
		if releaseKey(at).Name == release.GetName() {
			requests = append(requests, at.request())
		}
	}
	return requests
}

// order is all that a member's reconcile reads of the Fleet. Comparing orders keeps a report on one member from
// waking a thousand others.
type order struct {
	fleet         string
	kubeconfig    v1alpha1.KubeconfigRef
	enabled, held bool
}

func ordersOf(object client.Object) map[site]order {
	orders := map[site]order{}
	if fleet, ok := object.(*v1alpha1.Fleet); ok {
		_, current := fleet.Members()
		common := v1alpha1.Digest(fleet.UID, fleet.Generation, current, fleet.Labels, fleet.Finalizers, abandoned(fleet))
		for _, m := range slices.Concat(fleet.Status.Leaving, fleet.Status.Clusters) {
			orders[site{client.ObjectKeyFromObject(fleet), m.ClusterRef}] = order{common, m.Kubeconfig, m.RolloutEnabled, m.Held}
		}
	}
	return orders
}

func enqueueChanged(q queue, before, after client.Object) {
	was, is := ordersOf(before), ordersOf(after)
	for _, orders := range []map[site]order{was, is} {
		for at := range orders {
			if was[at] != is[at] {
				q.Add(at.request())
			}
		}
	}
}

func abandoned(fleet *v1alpha1.Fleet) bool {
	return fleet.Annotations[v1alpha1.AbandonAnnotation] == "true"
}

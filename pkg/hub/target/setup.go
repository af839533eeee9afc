package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

const (
	// workers mostly wait for members, so there are far more of them than cores.
	workers = 64
	// wakeIndex finds Targets by what they depend on. Its keys are made by the functions below.
	wakeIndex = "wakes"
)

func onCluster(cluster string) string { return "cluster/" + cluster }
func inFleet(fleet string) string     { return "fleet/" + fleet }
func ofApp(application string) string { return "application/" + application }
func after(target string) string      { return "after/" + target }
func onWorkload(cluster, namespace, name string) string {
	return "workload/" + cluster + "/" + namespace + "/" + name
}

func wakes(object client.Object) []string {
	t := object.(*v1alpha1.Target)
	keys := []string{onCluster(t.Spec.Cluster), inFleet(t.Spec.Fleet), ofApp(t.Spec.Application)}
	for _, policy := range t.Spec.After {
		keys = append(keys, after(v1alpha1.TargetName(t.Spec.Application, policy, t.Spec.Cluster)))
	}
	for _, w := range t.Status.Workloads {
		keys = append(keys, onWorkload(t.Spec.Cluster, w.Namespace, w.Name))
	}
	if t.Status.Reason == v1alpha1.ReasonHelmReleaseClaimed {
		keys = append(keys, blockedOnHelmClaim)
	}
	return keys
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Setup reconciles the Targets that shard selects. The client must read its own writes.
func Setup(ctx context.Context, mgr manager.Manager, hub client.Client, pool *members.Pool, shard labels.Selector, hubAccount string) error {
	hubID, err := members.ReadClusterID(ctx, mgr.GetAPIReader())
	if err != nil {
		return fmt.Errorf("reading the hub's ID: %w", err)
	}
	r := &reconciler{
		hub: hub, cache: mgr.GetCache(), live: mgr.GetAPIReader(), pool: pool, argo: newArgoView(), shard: shard, hubAccount: hubAccount,
		events: mgr.GetEventRecorder("pennant-controller"), hubID: hubID, workloadViews: newAppliedViews(), helmClaimLocks: keymutex.NewHashed(workers),
	}
	edited := predicate.Or[client.Object](
		predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{})
	// An event wakes a Target only once the index has its key, and the first may have come sooner.
	listed := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !slices.Equal(wakes(e.ObjectOld), wakes(e.ObjectNew))
	}}
	ours := builder.WithPredicates(predicate.NewPredicateFuncs(func(o client.Object) bool { return o.GetLabels()[v1alpha1.ApplicationLabel] != "" }))
	workloadChanged := func(ctx context.Context, key members.Key, o client.Object) []reconcile.Request {
		return r.find(ctx, key.Namespace, onWorkload(key.Name, o.GetNamespace(), o.GetName()))
	}
	b := builder.ControllerManagedBy(mgr)
	for _, applied := range r.workloadViews.listSources() {
		b.WatchesRawSource(applied)
	}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &helmv2.HelmRelease{}, helmClaimIndex, listHelmClaims),
		mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.Target{}, wakeIndex, wakes),
		b.For(&v1alpha1.Target{}, builder.WithPredicates(predicate.Or[client.Object](edited, listed))).
			Watches(&v1alpha1.Target{}, r.waking(after)).
			Watches(&v1alpha1.Application{}, r.waking(ofApp), builder.WithPredicates(edited, predicate.Funcs{UpdateFunc: concernsTargets})).
			Watches(&v1alpha1.Fleet{}, r.fleetHandler()).
			// A Target's Flux object has its name.
			Watches(&kustomizev1.Kustomization{}, &handler.EnqueueRequestForObject{}, ours).
			Watches(&helmv2.HelmRelease{}, &handler.EnqueueRequestForObject{}, ours).
			Watches(&helmv2.HelmRelease{}, r.newHelmClaimHandler(), ours).
			WatchesRawSource(pool.Changes(func(ctx context.Context, key members.Key) []reconcile.Request {
				return r.find(ctx, key.Namespace, onCluster(key.Name))
			})).
			WatchesRawSource(pool.Rollouts.Source(func(ctx context.Context, key members.Key, wr *v1alpha1.WorkloadRollout) []reconcile.Request {
				return workloadChanged(ctx, key, wr)
			})).
			WatchesRawSource(r.argo.Source(func(ctx context.Context, key members.Key, rollout *unstructured.Unstructured) []reconcile.Request {
				return workloadChanged(ctx, key, rollout)
			})).
			WithOptions(controller.Options{MaxConcurrentReconciles: workers, ReconciliationTimeout: 5 * time.Minute}).
			Complete(r),
	)
}

// concernsTargets picks the changes of an Application that its Targets read for themselves.
func concernsTargets(e event.UpdateEvent) bool {
	was, is := e.ObjectOld.(*v1alpha1.Application), e.ObjectNew.(*v1alpha1.Application)
	return is.DeletionTimestamp != nil || !equality.Semantic.DeepEqual(was.Spec.Hold, is.Spec.Hold) || was.DecodeError != is.DecodeError ||
		metav1.HasAnnotation(was.ObjectMeta, v1alpha1.RestrictedAuthorAnnotation) != metav1.HasAnnotation(is.ObjectMeta, v1alpha1.RestrictedAuthorAnnotation)
}

func (r *reconciler) find(ctx context.Context, namespace, key string) (requests []reconcile.Request) {
	var list v1alpha1.TargetList
	if err := r.cache.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{wakeIndex: key}, client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list Targets", "key", key)
	}
	for i := range list.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}

func (r *reconciler) waking(key func(name string) string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		return r.find(ctx, o.GetNamespace(), key(o.GetName()))
	})
}

// fleetHandler wakes only the Targets of the members that changed, so that one flapping cluster costs the others nothing.
func (r *reconciler) fleetHandler() handler.EventHandler {
	all := r.waking(inFleet)
	return handler.Funcs{CreateFunc: all.Create, DeleteFunc: all.Delete, UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
		was, is := e.ObjectOld.(*v1alpha1.Fleet), e.ObjectNew.(*v1alpha1.Fleet)
		if was.Generation != is.Generation {
			all.Update(ctx, e, q)
			return
		}
		changed := map[string]*v1alpha1.Member{}
		for i, member := range was.Status.Clusters {
			changed[member.Name] = &was.Status.Clusters[i]
		}
		for i := range is.Status.Clusters {
			if member := &is.Status.Clusters[i]; equality.Semantic.DeepEqual(changed[member.Name], member) {
				delete(changed, member.Name)
			} else {
				changed[member.Name] = member
			}
		}
		for name := range changed {
			for _, request := range r.find(ctx, is.Namespace, onCluster(name)) {
				q.Add(request)
			}
		}
	}}
}

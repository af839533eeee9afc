package cluster

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

// bySecret indexes AttachedClusters by the name of their kubeconfig's Secret.
const bySecret = "spec.kubeconfig.name"

type attached struct {
	connector
	shard  labels.Selector
	events events.EventRecorder
}

func setupAttached(ctx context.Context, mgr manager.Manager, c connector, shard labels.Selector) error {
	err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.AttachedCluster{}, bySecret, func(o client.Object) []string {
		return []string{o.(*v1alpha1.AttachedCluster).Spec.Kubeconfig.Name}
	})
	if err != nil {
		return err
	}
	r := &attached{connector: c, shard: shard, events: mgr.GetEventRecorder("pennant-controller")}
	return builder.ControllerManagedBy(mgr).
		For(&v1alpha1.AttachedCluster{}).
		WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(r.usersOf)).
		WatchesRawSource(c.pool.Changes(func(_ context.Context, key members.Key) []reconcile.Request {
			if key.Kind != v1alpha1.AttachedClusterKind {
				return nil
			}
			return []reconcile.Request{{Namespace: key.Namespace, Name: key.Name}}
		})).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		Complete(r)
}

func (r *attached) usersOf(ctx context.Context, secret client.Object) (requests []reconcile.Request) {
	var list v1alpha1.AttachedClusterList
	if err := r.hub.List(ctx, &list, client.InNamespace(secret.GetNamespace()), client.MatchingFields{bySecret: secret.GetName()}); err != nil {
		log.FromContext(ctx).Error(err, "Cannot find the clusters that use a Secret")
	}
	for _, cluster := range list.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&cluster)})
	}
	return requests
}

func (r *attached) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := members.Key{Namespace: request.Namespace, Name: request.Name, Kind: v1alpha1.AttachedClusterKind}
	var cluster v1alpha1.AttachedCluster
	if err := r.hub.Get(ctx, request.NamespacedName, &cluster); err != nil {
		if apierrors.IsNotFound(err) {
			r.pool.Forget(key)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	secretVersion, err := r.connect(ctx, key, cluster.Spec.Kubeconfig)
	if err != nil || !r.shard.Matches(labels.Set(cluster.Labels)) {
		return reconcile.Result{}, err
	}

	if !cluster.DeletionTimestamp.IsZero() {
		return r.detach(ctx, &cluster)
	}
	if controllerutil.AddFinalizer(&cluster, v1alpha1.CleanupFinalizer) {
		return reconcile.Result{}, IgnoreStale(r.hub.Update(ctx, &cluster))
	}
	before := cluster.DeepCopy()
	report(&cluster, r.pool.State(key), secretVersion)
	return reconcile.Result{}, r.publish(ctx, before, &cluster)
}

// detach keeps a deleted cluster, and so its connection, until its workloads are handed back.
func (r *attached) detach(ctx context.Context, cluster *v1alpha1.AttachedCluster) (reconcile.Result, error) {
	waitsFor, err := r.waitsFor(ctx, cluster)
	if err != nil {
		return reconcile.Result{}, err
	}
	if waitsFor == "" {
		if controllerutil.RemoveFinalizer(cluster, v1alpha1.CleanupFinalizer) {
			err = r.hub.Update(ctx, cluster)
		}
		return reconcile.Result{}, IgnoreStale(err)
	}
	before := cluster.DeepCopy()
	cluster.Status.ObservedGeneration = cluster.Generation
	SetOutcome(&cluster.Status.Conditions, cluster.Generation, Waiting, v1alpha1.ReasonDeleting,
		fmt.Sprintf("waiting for %s; to leave the cluster as it is, annotate this object %s=true", waitsFor, v1alpha1.AbandonAnnotation))
	// The longer the wait, the rarer the look.
	again := min(time.Second+time.Since(cluster.DeletionTimestamp.Time).Abs()/10, time.Minute)
	return reconcile.Result{RequeueAfter: again}, r.publish(ctx, before, cluster)
}

func (r *attached) publish(ctx context.Context, before, cluster *v1alpha1.AttachedCluster) error {
	if equality.Semantic.DeepEqual(before.Status, cluster.Status) {
		return nil
	}
	if err := r.hub.Status().Update(ctx, cluster); err != nil {
		return IgnoreStale(err)
	}
	Announce(r.events, cluster, before.Status.Conditions, cluster.Status.Conditions)
	return nil
}

func report(cluster *v1alpha1.AttachedCluster, state members.State, secretVersion string) {
	status := &cluster.Status
	if state.Reason == v1alpha1.ReasonConnecting && status.ObservedGeneration == cluster.Generation {
		return // a restart changes nothing until the cluster has had its say
	}
	status.ObservedGeneration, status.ObservedSecretVersion = cluster.Generation, secretVersion
	status.Reachability = state.Report(status.Reachability)
	outcome := Waiting
	switch state.Reason {
	case v1alpha1.ReasonConnected:
		outcome = Ready
	case v1alpha1.ReasonInvalidKubeconfig:
		outcome = Stalled
	}
	SetOutcome(&status.Conditions, cluster.Generation, outcome, state.Reason, state.Message)
}

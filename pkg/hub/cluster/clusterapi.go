package cluster

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	capi "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/served"
	"github.com/pennant-cd/pennant/pkg/members"
)

// WhenClusterAPI calls start once Cluster API is installed, which may be never.
func WhenClusterAPI(mgr manager.Manager, start func(context.Context) error) error {
	return served.When(mgr, []schema.GroupVersionKind{ClusterAPIKind},
		func(err error) { mgr.GetLogger().V(1).Info("Cluster API is not in use", "reason", err.Error()) }, start)
}

func setupClusterAPI(mgr manager.Manager, c connector) error {
	return WhenClusterAPI(mgr, func(context.Context) error {
		return builder.ControllerManagedBy(mgr).Named("cluster").
			For(&capi.Cluster{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})).
			WatchesMetadata(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(clusterOfSecret)).
			WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
			Complete(reconcile.Func(c.reconcileClusterAPI))
	})
}

func clusterOfSecret(_ context.Context, secret client.Object) []reconcile.Request {
	name, ok := strings.CutSuffix(secret.GetName(), kubeconfigSuffix)
	if !ok {
		return nil
	}
	return []reconcile.Request{{Namespace: secret.GetNamespace(), Name: name}}
}

// reconcileClusterAPI writes nothing: a Cluster is not Pennant's.
func (c connector) reconcileClusterAPI(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := members.Key{Namespace: request.Namespace, Name: request.Name, Kind: v1alpha1.ClusterAPIKind}
	var cluster capi.Cluster
	if err := c.hub.Get(ctx, request.NamespacedName, &cluster); err != nil {
		if apierrors.IsNotFound(err) {
			c.pool.Forget(key)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	_, err := c.connect(ctx, key, fromClusterAPI(&cluster).Kubeconfig)
	return reconcile.Result{}, err
}

package application

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/source"
	"github.com/pennant-cd/pennant/pkg/tenancy"
)

const (
	workers = 8
	// usesIndex finds Applications by the kind and name of a Fleet, Secret or ConfigMap that they refer to.
	usesIndex = "uses"
)

// Setup reconciles the Applications that shard selects. The client must read its own writes.
func Setup(ctx context.Context, mgr manager.Manager, hub client.Client, shard labels.Selector, hubAccount string) error {
	r := &reconciler{
		hub: hub, cache: mgr.GetCache(), shard: shard, hubAccount: hubAccount, events: mgr.GetEventRecorder("pennant-controller"),
		sources: source.Keeper{Hub: hub, Direct: mgr.GetClient()}, getStartTime: sync.OnceValue(time.Now),
	}
	edited := predicate.Or[client.Object](
		predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{})
	b := builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Application{}, builder.WithPredicates(edited)).
		Watches(&v1alpha1.Fleet{}, r.usersOf("Fleet")).
		Watches(source.Metadata("Secret"), r.usersOf("Secret")).
		Watches(source.Metadata("ConfigMap"), r.usersOf("ConfigMap")).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers, ReconciliationTimeout: 5 * time.Minute})

	errs := []error{mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.Application{}, usesIndex, uses)}
	for _, kind := range append(source.Kinds(), &v1alpha1.Release{}, &v1alpha1.Target{}) {
		errs = append(errs, mgr.GetFieldIndexer().IndexField(ctx, kind, source.OwnerIndex, owner))
		b.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(_ context.Context, child client.Object) (requests []reconcile.Request) {
			for _, name := range owner(child) {
				requests = append(requests, reconcile.Request{Namespace: child.GetNamespace(), Name: name})
			}
			return requests
		}))
	}
	return errors.Join(append(errs, b.Complete(r))...)
}

// owner names the Application of an object. A Release's spec says so too, and unlike its labels cannot be edited.
func owner(child client.Object) []string {
	name := child.GetLabels()[v1alpha1.ApplicationLabel]
	if release, ok := child.(*v1alpha1.Release); ok && release.DecodeError == "" {
		name = release.Spec.Application
	}
	if name == "" {
		return nil
	}
	return []string{name}
}

func uses(object client.Object) (used []string) {
	app := object.(*v1alpha1.Application)
	policies := app.Policies()
	for _, secret := range tenancy.SecretRefs(app.Spec.Source, policies) {
		used = append(used, "Secret/"+secret.Name)
	}
	for _, policy := range policies {
		if policy.Destination != nil {
			used = append(used, "Fleet/"+policy.Destination.Fleet)
		}
		for _, reference := range source.References(&policy) {
			used = append(used, reference.Kind+"/"+*reference.Name)
		}
	}
	return used
}

func (r *reconciler) usersOf(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, used client.Object) (requests []reconcile.Request) {
		var list v1alpha1.ApplicationList
		if err := r.cache.List(ctx, &list, client.InNamespace(used.GetNamespace()),
			client.MatchingFields{usesIndex: kind + "/" + used.GetName()}, client.UnsafeDisableDeepCopy); err != nil {
			log.FromContext(ctx).Error(err, "Cannot list the Applications that use an object")
		}
		for i := range list.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
		}
		return requests
	})
}

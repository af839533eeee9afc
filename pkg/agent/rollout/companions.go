package rollout

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/agent/observe"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// companions lists the objects that the policy wants beside the Canary, in the rollout's own namespace. Their kinds are
// set here, so that whoever may write a WorkloadRollout cannot have the agent create anything else.
func companions(s *observe.State) ([]*unstructured.Unstructured, error) {
	c := s.Rollout.Spec.Companions.DeepCopy()
	var objects []*unstructured.Unstructured
	var failed error
	add := func(apiVersion, kind string, typed client.Object) {
		var whole struct{ Spec map[string]any }
		text, err := json.Marshal(typed)
		failed = cmp.Or(failed, err, json.Unmarshal(text, &whole))
		object := observe.Object(apiVersion, kind)
		object.Object["spec"] = whole.Spec
		object.SetNamespace(s.Rollout.Namespace)
		object.SetName(typed.GetName())
		object.SetAnnotations(typed.GetAnnotations())
		object.SetLabels(typed.GetLabels())
		workload.RolloutField.Set(object, s.Rollout.Name)
		objects = append(objects, object)
	}
	for i := range c.MetricTemplates {
		add("flagger.app/v1beta1", "MetricTemplate", &c.MetricTemplates[i])
	}
	// The loader runs any command that it is sent, so what shields it comes first.
	if c.LoaderPolicy != nil {
		add("networking.k8s.io/v1", "NetworkPolicy", c.LoaderPolicy)
	}
	if c.Loader != nil {
		add("apps/v1", workload.Deployment, c.Loader)
	}
	if c.LoaderService != nil {
		add("v1", "Service", c.LoaderService)
	}
	if c.Ingress != nil {
		fillBackends(c.Ingress, s.ServiceName, policySpec(s).Service.Port)
		add("networking.k8s.io/v1", "Ingress", c.Ingress)
	}
	if c.ParentRoute != nil {
		add("networking.istio.io/v1beta1", observe.VirtualService, c.ParentRoute)
	}
	return objects, failed
}

func fillBackends(ingress *networkingv1.Ingress, name string, port int32) {
	for _, rule := range ingress.Spec.Rules {
		for i := range cmp.Or(rule.HTTP, &networkingv1.HTTPIngressRuleValue{}).Paths {
			backend := &rule.HTTP.Paths[i].Backend
			backend.Service = cmp.Or(backend.Service, &networkingv1.IngressServiceBackend{})
			backend.Service.Name = cmp.Or(backend.Service.Name, name)
			backend.Service.Port = cmp.Or(backend.Service.Port, networkingv1.ServiceBackendPort{Number: port})
		}
	}
}

func identify(object *unstructured.Unstructured) func(v1alpha1.InventoryEntry) bool {
	return func(e v1alpha1.InventoryEntry) bool { return e.Kind == object.GetKind() && e.Name == object.GetName() }
}

// existing reads a companion, and says whether someone else has its name.
func (r *Reconciler) existing(ctx context.Context, s *observe.State, apiVersion, kind, name string) (live *unstructured.Unstructured, taken bool, err error) {
	live, err = observe.Find(ctx, r.Client, s.Key(name), observe.Object(apiVersion, kind))
	return live, live != nil && live.GetLabels()[v1alpha1.WorkloadLabel] != s.Rollout.Name, err
}

// ownCached returns the metadata of a companion that the cache knows as this rollout's, or nil. That is enough to see
// that there is nothing to do: if the cache is behind, its catching up brings another reconcile.
func (r *Reconciler) ownCached(ctx context.Context, s *observe.State, object *unstructured.Unstructured) metav1.Object {
	cached := &metav1.PartialObjectMetadata{APIVersion: object.GetAPIVersion(), Kind: object.GetKind()}
	if object.GetKind() == observe.VirtualService || // not watched, since Istio may be absent
		r.Cache.Get(ctx, s.Key(object.GetName()), cached) != nil || cached.Labels[v1alpha1.WorkloadLabel] != s.Rollout.Name {
		return nil
	}
	return cached
}

// applyCompanions writes those that are missing, edited or out of date. A run keeps the checks and routes that it
// began with, so during one it only brings back those that have gone.
func (r *Reconciler) applyCompanions(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	objects, err := companions(s)
	if err != nil {
		return err
	}
	for _, object := range objects {
		// Istio drops a route whose delegate does not exist.
		if object.GetKind() == observe.VirtualService && !s.Initialized() {
			continue
		}
		content, i := workload.Hash(object), slices.IndexFunc(d.Status.Inventory, identify(object))
		current := func(stored metav1.Object) bool {
			return s.Running() || i >= 0 && d.Status.Inventory[i].Applied == workload.Hash(content, stored.GetGeneration())
		}
		if cached := r.ownCached(ctx, s, object); cached != nil && current(cached) || s.Running() && i < 0 {
			continue
		}
		live, taken, err := r.existing(ctx, s, object.GetAPIVersion(), object.GetKind(), object.GetName())
		if err != nil {
			return err
		}
		if taken || live != nil && current(live) {
			continue
		}
		if err := r.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.ForceOwnership); err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
		d.Status.Inventory = append(slices.DeleteFunc(d.Status.Inventory, identify(object)), v1alpha1.InventoryEntry{
			APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName(),
			Applied: workload.Hash(content, object.GetGeneration()),
		})
	}
	return nil
}

func (r *Reconciler) pruneCompanions(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if s.Running() {
		return nil
	}
	objects, err := companions(s)
	if err != nil {
		return err
	}
	return r.deleteCompanions(ctx, s, d, func(e v1alpha1.InventoryEntry) bool {
		return slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return identify(o)(e) })
	})
}

// removeCompanions spares the ways in to a workload that stays.
func (r *Reconciler) removeCompanions(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	stays := s.Target != nil && s.Rollout.Spec.OnDelete != v1alpha1.DeleteRemove
	return r.deleteCompanions(ctx, s, d, func(e v1alpha1.InventoryEntry) bool {
		return stays && (e.Kind == "Ingress" || e.Kind == observe.VirtualService)
	})
}

// deleteCompanions goes backwards, so that the loader's NetworkPolicy goes after the loader.
func (r *Reconciler) deleteCompanions(ctx context.Context, s *observe.State, d *verdict.Decision, keep func(v1alpha1.InventoryEntry) bool) error {
	for i, entry := range slices.Backward(slices.Clone(d.Status.Inventory)) {
		if keep(entry) {
			continue
		}
		live, taken, err := r.existing(ctx, s, entry.APIVersion, entry.Kind, entry.Name)
		if live != nil && !taken {
			err = r.Client.Delete(ctx, live)
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		d.Status.Inventory = slices.Delete(d.Status.Inventory, i, i+1)
	}
	return nil
}

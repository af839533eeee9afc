//go:build bench

package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

// standIn plays Flux, Flagger and the Deployment controller just far enough for a first install to finish.
// It is stopped before anything is measured.
func (r *rig) standIn() (stop func()) {
	ctx, cancel := context.WithCancel(r.ctx)
	var running sync.WaitGroup
	for name := range r.clients {
		mgr, err := ctrl.NewManager(r.Config(name), ctrl.Options{
			Scheme: harness.Scheme, Metrics: metricsserver.Options{BindAddress: "0"},
			Cache:      cache.Options{DefaultTransform: cache.TransformStripManagedFields()},
			Controller: config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 8, CacheSyncTimeout: patience},
		})
		must(r.t, err)
		if name == hub {
			must(r.t, errors.Join(play(mgr, fetch), play(mgr, r.apply)))
		} else {
			must(r.t, errors.Join(play(mgr, rollOut), play(mgr, initialize)))
		}
		running.Go(func() {
			if err := mgr.Start(ctx); err != nil && ctx.Err() == nil {
				r.t.Error(err)
			}
		})
	}
	return func() { cancel(); running.Wait() }
}

type part[T client.Object] func(context.Context, T) error

func (p part[T]) Reconcile(ctx context.Context, object T) (reconcile.Result, error) {
	return reconcile.Result{}, p(ctx, object)
}

func play[T any, P interface {
	*T
	client.Object
}](mgr ctrl.Manager, act func(context.Context, client.Client, P) error) error {
	c := mgr.GetClient()
	return ctrl.NewControllerManagedBy(mgr).For(P(new(T))).
		Complete(reconcile.AsReconciler(c, part[P](func(ctx context.Context, object P) error { return act(ctx, c, object) })))
}

func conditions(generation int64, types ...string) (all []metav1.Condition) {
	for _, kind := range types {
		all = append(all, metav1.Condition{
			Type: kind, Status: metav1.ConditionTrue, Reason: fluxmeta.SucceededReason, ObservedGeneration: generation, LastTransitionTime: metav1.Now(),
		})
	}
	return all
}

var revision = "main@sha1:" + strings.Repeat("a", 40)

func fetch(ctx context.Context, c client.Client, source *sourcev1.GitRepository) error {
	if source.Status.ObservedGeneration == source.Generation {
		return nil
	}
	source.Status = sourcev1.GitRepositoryStatus{
		ObservedGeneration: source.Generation, Conditions: conditions(source.Generation, fluxmeta.ReadyCondition, sourcev1.ArtifactInStorageCondition),
		Artifact: &fluxmeta.Artifact{Path: "none", URL: "none", Revision: revision, Digest: "sha256:0", LastUpdateTime: metav1.Now()},
	}
	return c.Status().Update(ctx, source)
}

// apply puts a Deployment and a Service in a cluster that has an API server of its own.
func (r *rig) apply(ctx context.Context, c client.Client, k *kustomizev1.Kustomization) error {
	if k.Status.ObservedGeneration == k.Generation {
		return nil
	}
	namespace := k.Labels[v1alpha1.ApplicationLabel]
	if member := r.clients[k.Spec.KubeConfig.SecretRef.Name]; member != nil {
		objects, err := manifest.Parse(strings.ReplaceAll(harness.Web{Image: good}.YAML(), "$NS", namespace))
		if err != nil {
			return err
		}
		objects[0].SetAnnotations(map[string]string{v1alpha1.AppliedAnnotation: k.Annotations[v1alpha1.AppliedAnnotation]})
		objects[0], objects[1] = objects[1], objects[0] // Flux applies a Service before its workload
		if err := objects.Apply(ctx, member); err != nil {
			return err
		}
	}
	k.Status = kustomizev1.KustomizationStatus{
		ObservedGeneration: k.Generation, Conditions: conditions(k.Generation, fluxmeta.ReadyCondition), LastAppliedRevision: revision, LastAttemptedRevision: revision,
		Inventory: &kustomizev1.ResourceInventory{Entries: []kustomizev1.ResourceRef{
			{ID: fmt.Sprintf("%s_web__Service", namespace), Version: "v1"}, {ID: fmt.Sprintf("%s_web_apps_Deployment", namespace), Version: "v1"},
		}},
	}
	k.Status.LastHandledReconcileAt = k.Annotations[fluxmeta.ReconcileRequestAnnotation]
	return c.Status().Update(ctx, k)
}

func rollOut(ctx context.Context, c client.Client, d *appsv1.Deployment) error {
	if d.Status.ObservedGeneration == d.Generation {
		return nil
	}
	n := *d.Spec.Replicas
	d.Status = appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: n, UpdatedReplicas: n, ReadyReplicas: n, AvailableReplicas: n}
	return c.Status().Update(ctx, d)
}

func initialize(ctx context.Context, c client.Client, canary *flaggerv1.Canary) error {
	target := &appsv1.Deployment{}
	if err := c.Get(ctx, client.ObjectKeyFromObject(canary), target); err != nil || canary.Status.Phase != "" {
		return err
	}
	if target.Spec.Template.Labels[v1alpha1.TemplateLabel] == "" {
		return errors.New("the cache has yet to see the stamp")
	}
	primary := &appsv1.Deployment{Spec: target.Spec,
		Namespace: target.Namespace, Name: "web-primary",
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(canary, flaggerv1.SchemeGroupVersion.WithKind(flaggerv1.CanaryKind))}}
	primary.Spec.Paused, primary.Spec.Selector.MatchLabels = false, map[string]string{"app": primary.Name}
	maps.Copy(primary.Spec.Template.Labels, primary.Spec.Selector.MatchLabels)
	if err := c.Create(ctx, primary); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return setPhase(ctx, c, canary, flaggerv1.CanaryPhaseInitialized)
}

func setPhase(ctx context.Context, c client.Client, canary *flaggerv1.Canary, phase flaggerv1.CanaryPhase) error {
	return c.Status().Patch(ctx, canary, merge(`{"status": {"phase": %q}}`, phase))
}

// Package rollout carries out the decisions of package verdict in a member cluster.
package rollout

import (
	"context"
	"slices"
	"strings"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/agent/observe"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// finalizer keeps a WorkloadRollout until its workload is handed back.
const finalizer = "pennant.dev/hand-back"

// Reconciler takes workloads over, follows their runs and hands them back.
type Reconciler struct {
	observe.Observer
	// Client writes, and reads past the cache.
	Client client.Client
	Events events.EventRecorder
	// GateURL is where Flagger reaches this agent.
	GateURL string

	resting restingCanaries
}

// Setup registers the reconciler.
func (r *Reconciler) Setup(mgr ctrl.Manager) error {
	b := ctrl.NewControllerManagedBy(mgr).
		For(&v1alpha1.WorkloadRollout{}, builder.WithPredicates(notSettling)).
		Watches(&flaggerv1.Canary{}, handler.EnqueueRequestsFromMapFunc(named), builder.WithPredicates(r.resting.predicate())).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(OfPod)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: 8,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[ctrl.Request](50*time.Millisecond, 15*time.Second),
		})
	for _, kind := range []client.Object{&appsv1.Deployment{}, &appsv1.DaemonSet{}, &flaggerv1.MetricTemplate{}, &networkingv1.Ingress{}, &networkingv1.NetworkPolicy{}} {
		b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(named), builder.OnlyMetadata)
	}
	for _, kind := range []client.Object{&corev1.ConfigMap{}, &corev1.Secret{}, &corev1.Service{}, &autoscalingv2.HorizontalPodAutoscaler{}} {
		b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(r.neighbours), builder.OnlyMetadata)
	}
	return b.Complete(r)
}

func request(o client.Object, name string) ctrl.Request {
	return ctrl.Request{Namespace: o.GetNamespace(), Name: name}
}

// named maps a workload, its primary and its companions to their WorkloadRollout.
func named(_ context.Context, o client.Object) []ctrl.Request {
	return slices.Compact([]ctrl.Request{
		request(o, o.GetName()), request(o, strings.TrimSuffix(o.GetName(), workload.PrimarySuffix)), request(o, o.GetLabels()[v1alpha1.WorkloadLabel]),
	})
}

// OfPod maps a pod to its WorkloadRollout.
func OfPod(_ context.Context, o client.Object) []ctrl.Request {
	name, _ := workload.OfPod(o.(*corev1.Pod))
	return []ctrl.Request{request(o, name)}
}

// neighbours maps an object whose name does not tell who uses it to every WorkloadRollout of its namespace.
func (r *Reconciler) neighbours(ctx context.Context, o client.Object) []ctrl.Request {
	var list v1alpha1.WorkloadRolloutList
	if err := r.Cache.List(ctx, &list, client.InNamespace(o.GetNamespace()), client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "Listing WorkloadRollouts")
	}
	var requests []ctrl.Request
	for i := range list.Items {
		requests = append(requests, request(o, list.Items[i].Name))
	}
	return requests
}

// Reconcile reads, decides, stores the decision and then acts on it.
func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	// Most workloads of a cluster have no rollout, and cost no request.
	if err := r.Cache.Get(ctx, req.NamespacedName, &v1alpha1.WorkloadRollout{}, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	s, err := r.Observe(ctx, req.NamespacedName)
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	d := verdict.Decide(&s.Facts)
	if d.Action == verdict.Check {
		if err := r.preflight(ctx, s); err != nil {
			return ctrl.Result{}, err
		}
		d = verdict.Decide(&s.Facts)
	}
	err = r.carryOut(ctx, s, &d)
	switch {
	case apierrors.IsConflict(err):
		// Flagger and the workload's controller write the same objects all the time.
		return ctrl.Result{RequeueAfter: 100 * time.Millisecond}, nil
	case err != nil:
		r.Events.Eventf(s.Rollout, nil, corev1.EventTypeWarning, "WriteFailed", "Reconcile", "%.1000s", err.Error())
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: d.After}, nil
}

type step func(context.Context, *observe.State, *verdict.Decision) error

func (r *Reconciler) carryOut(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	steps := []step{r.addFinalizer, r.saveBaseline, r.storeStatus}
	switch d.Action {
	case verdict.Mark:
		steps = append(steps, r.injectSidecars, r.holdService, r.syncTarget)
	case verdict.Manage:
		// What the Canary refers to exists before it and goes after it. It loses skipAnalysis before the target shrinks.
		steps = append(steps, r.applyCompanions, r.syncAutoscalers, r.pruneScaledObject, r.holdService, r.syncCanary, r.syncTarget, r.syncPrimary,
			r.pruneAutoscalers, r.pruneCompanions, r.storeStatus)
	case verdict.Restore:
		steps = append(steps, r.suspendCanary, r.resumeScaledObject, r.restoreConfig, r.syncAutoscalers, r.restoreTarget)
	case verdict.Switch:
		steps = append(steps, r.switchRoute, r.switchService)
	case verdict.Suspend:
		steps = append(steps, r.suspendCanary)
	case verdict.Remove:
		steps = append(steps, r.deleteCanary, r.releaseService, r.releaseAutoscalers, r.removeCompanions, r.releaseTarget, r.finish)
	case verdict.Abandon:
		steps = append(steps, r.abandonPrimary, r.abandonCanary, r.abandonService, r.releaseAutoscalers, r.releaseTarget, r.finish)
	}
	for _, do := range steps {
		if err := do(ctx, s, d); err != nil {
			return err
		}
	}
	return nil
}

// edit writes what change does to an object, unless that is nothing, and only if nobody wrote it since it was read.
func edit[T client.Object](ctx context.Context, c client.Client, object T, change func(T)) error {
	before := object.DeepCopyObject().(T)
	change(object)
	if equality.Semantic.DeepEqual(before, object) {
		return nil
	}
	return c.Patch(ctx, object, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func (r *Reconciler) addFinalizer(ctx context.Context, s *observe.State, _ *verdict.Decision) error {
	if !s.Rollout.DeletionTimestamp.IsZero() {
		return nil
	}
	return edit(ctx, r.Client, s.Rollout, func(wr *v1alpha1.WorkloadRollout) { controllerutil.AddFinalizer(wr, finalizer) })
}

func (r *Reconciler) finish(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if s.Rollout.DeletionTimestamp.IsZero() {
		return r.storeStatus(ctx, s, d)
	}
	if err := r.deleteBaseline(ctx, s); err != nil {
		return err
	}
	return client.IgnoreNotFound(edit(ctx, r.Client, s.Rollout, func(wr *v1alpha1.WorkloadRollout) { controllerutil.RemoveFinalizer(wr, finalizer) }))
}

func (r *Reconciler) storeStatus(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	old := s.Rollout.Status
	if equality.Semantic.DeepEqual(old, d.Status) {
		return nil
	}
	s.Rollout.Status = *d.Status.DeepCopy()
	if err := r.Client.Status().Update(ctx, s.Rollout); err != nil {
		return err
	}
	if old.Phase != d.Status.Phase {
		kind := corev1.EventTypeNormal
		if d.Status.Phase == v1alpha1.WorkloadFailed || d.Status.Phase == v1alpha1.WorkloadBlocked {
			kind = corev1.EventTypeWarning
		}
		r.Events.Eventf(s.Rollout, nil, kind, d.Status.Reason, string(d.Status.Phase), "%.1000s", d.Status.Message)
	}
	return nil
}

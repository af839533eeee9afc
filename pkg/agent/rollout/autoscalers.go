package rollout

import (
	"context"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/agent/observe"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

type hpa = autoscalingv2.HorizontalPodAutoscaler

func generatedAutoscaler(s *observe.State) string { return s.Rollout.Name + "-autoscale" }

// autoscalerName names the target's HPA: the user's if there is one, so that no workload has two.
func autoscalerName(s *observe.State) string {
	if s.Autoscaler != nil {
		return s.Autoscaler.Name
	}
	return generatedAutoscaler(s)
}

func findAutoscaler(s *observe.State, name string) *hpa {
	for i := range s.Autoscalers {
		if s.Autoscalers[i].Name == name {
			return &s.Autoscalers[i]
		}
	}
	return nil
}

// within gives the bounds with floor as their minimum, unless it is zero.
func within(bounds *verdict.Bounds, floor int32) (least *int32, most int32) {
	if floor == 0 {
		floor = bounds.Min
	}
	return &floor, max(bounds.Max, floor)
}

// syncAutoscalers keeps the target's HPA from undoing a batch, and carries its settings to the primary's, which Flagger
// would do only at the next promotion.
func (r *Reconciler) syncAutoscalers(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if s.Bounds == nil {
		return nil
	}
	name := autoscalerName(s)
	shape := func(h *hpa) {
		if s.Autoscaler != nil {
			workload.Hold(&h.ObjectMeta, observe.DeclaredBounds(h))
		} else if policy := s.Rollout.Spec.Autoscale; h.Annotations[policyAnnotation] != workload.Hash(policy) {
			// The API server fills in defaults, so the spec itself cannot be compared.
			h.Spec = *policy.DeepCopy()
			h.Spec.ScaleTargetRef = autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: s.Target.Kind, Name: s.Target.Name}
			metav1.SetMetaDataLabel(&h.ObjectMeta, v1alpha1.WorkloadLabel, s.Rollout.Name)
			metav1.SetMetaDataAnnotation(&h.ObjectMeta, policyAnnotation, workload.Hash(policy))
		}
		h.Spec.MinReplicas, h.Spec.MaxReplicas = within(s.Bounds, d.Floor)
	}
	target := findAutoscaler(s, name)
	if target == nil {
		target = &hpa{Namespace: s.Rollout.Namespace, Name: name}
		shape(target)
		return r.Client.Create(ctx, target)
	}
	if err := edit(ctx, r.Client, target, shape); err != nil {
		return err
	}
	primary := findAutoscaler(s, name+workload.PrimarySuffix)
	if primary == nil || !workload.OwnedByCanary(primary) {
		return nil
	}
	return edit(ctx, r.Client, primary, func(h *hpa) {
		h.Spec.MinReplicas, h.Spec.MaxReplicas = within(s.Bounds, d.PrimaryFloor)
		if d.Status.Phase.Serves() {
			h.Spec.Metrics, h.Spec.Behavior = target.Spec.Metrics, target.Spec.Behavior
		}
	})
}

const policyAnnotation = "pennant.dev/policy"

// pruneAutoscalers deletes the generated HPA and Flagger's copies once the Canary no longer refers to them.
func (r *Reconciler) pruneAutoscalers(ctx context.Context, s *observe.State, _ *verdict.Decision) error {
	keep := ""
	if s.Bounds != nil {
		keep = autoscalerName(s)
	}
	return r.deleteAutoscalers(ctx, s, keep)
}

func (r *Reconciler) deleteAutoscalers(ctx context.Context, s *observe.State, keep string) error {
	for i := range s.Autoscalers {
		h := &s.Autoscalers[i]
		generated := h.Name == generatedAutoscaler(s) && h.Labels[v1alpha1.WorkloadLabel] == s.Rollout.Name
		copied := s.Canary != nil && metav1.IsControlledBy(h, s.Canary)
		if (generated || copied) && h.Name != keep && h.Name != keep+workload.PrimarySuffix {
			if err := r.Client.Delete(ctx, h); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// releaseAutoscalers gives the user's HPA its own bounds back. A generated one stays only with a Canary that stays.
func (r *Reconciler) releaseAutoscalers(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if d.Action == verdict.Remove {
		if err := r.deleteAutoscalers(ctx, s, ""); err != nil {
			return err
		}
	}
	if s.Autoscaler == nil {
		return nil
	}
	return edit(ctx, r.Client, s.Autoscaler, func(h *hpa) {
		declared := observe.DeclaredBounds(h)
		h.Spec.MinReplicas, h.Spec.MaxReplicas = declared.MinReplicas, *declared.MaxReplicas
		workload.Release(&h.ObjectMeta)
	})
}

package rollout

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/agent/gates"
	"github.com/pennant-cd/pennant/pkg/agent/observe"
	"github.com/pennant-cd/pennant/pkg/preflight"
	"github.com/pennant-cd/pennant/pkg/verdict"
)

// policySpec is the Canary that the policy asks for, with what it leaves open read from the Service.
func policySpec(s *observe.State) *flaggerv1.CanarySpec {
	spec := s.Rollout.Spec.Canary.DeepCopy()
	spec.TargetRef = flaggerv1.LocalObjectReference{APIVersion: "apps/v1", Kind: s.Target.Kind, Name: s.Target.Name}
	spec.Analysis = cmp.Or(spec.Analysis, &flaggerv1.CanaryAnalysis{})
	spec.Service.Name = s.ServiceName
	var ports []corev1.ServicePort
	if s.Service != nil {
		ports = preflight.DeclaredService(s.Service).Ports
	}
	preflight.InferPorts(&spec.Service, s.Target, ports)
	return spec
}

// canarySpec is the Canary that Flagger is to see now.
func canarySpec(s *observe.State, d *verdict.Decision, gateURL string) *flaggerv1.CanarySpec {
	spec := policySpec(s)
	if d.Skip {
		// A rollback waits for nobody's leave.
		spec.Analysis.Webhooks = slices.DeleteFunc(spec.Analysis.Webhooks, verdict.ConfirmsRollout)
	}
	spec.Analysis.Webhooks = append(spec.Analysis.Webhooks, gates.Hooks(gateURL, s.Rollout)...)
	switch {
	case s.Running():
		// Flagger answers a change of the route by sending the weight back to zero.
		spec = s.Canary.Spec.DeepCopy()
	case s.Canary != nil && !d.Status.Phase.Serves():
		// The primary shares the ports, so they change only once it runs the template that goes with them.
		want, have := &spec.Service, &s.Canary.Spec.Service
		want.Port, want.PortName, want.TargetPort = have.Port, have.PortName, have.TargetPort
		want.AppProtocol, want.PortDiscovery = have.AppProtocol, have.PortDiscovery
	}
	if !s.Initialized() {
		spec.ProgressDeadlineSeconds = ptr.To[int32](verdict.NoDeadline)
	}
	spec.Analysis.Interval, spec.SkipAnalysis, spec.Suspend, spec.RevertOnDeletion = d.Interval, d.Skip, false, false

	// A reference to an HPA that is gone stops every tick, so this follows the cluster even during a run.
	spec.AutoscalerRef = s.Rollout.Spec.Canary.AutoscalerRef
	if s.Bounds != nil {
		least, most := within(s.Bounds, d.PrimaryFloor)
		spec.AutoscalerRef = &flaggerv1.AutoscalerReference{
			APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscaler", Name: autoscalerName(s),
			PrimaryScalerReplicas: &flaggerv1.ScalerReplicas{MinReplicas: least, MaxReplicas: &most},
		}
	}
	return spec
}

// syncCanary gives the Canary no owner: deleting it any other way than by a hand-back is an outage.
func (r *Reconciler) syncCanary(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	spec := canarySpec(s, d, r.GateURL)
	r.resting.note(s.Key(s.Rollout.Name), spec, d.Status.Phase.Serves())
	shape := func(c *flaggerv1.Canary) {
		c.Spec = *spec
		metav1.SetMetaDataLabel(&c.ObjectMeta, v1alpha1.WorkloadLabel, s.Rollout.Name)
		for key, value := range maps.All(s.Rollout.Spec.CanaryAnnotations) {
			metav1.SetMetaDataAnnotation(&c.ObjectMeta, key, value)
		}
	}
	if s.Canary != nil {
		return edit(ctx, r.Client, s.Canary, shape)
	}
	canary := &flaggerv1.Canary{Namespace: s.Rollout.Namespace, Name: s.Rollout.Name}
	shape(canary)
	return r.Client.Create(ctx, canary)
}

func (r *Reconciler) suspendCanary(ctx context.Context, s *observe.State, _ *verdict.Decision) error {
	if s.Canary == nil {
		return nil
	}
	return edit(ctx, r.Client, s.Canary, func(c *flaggerv1.Canary) { c.Spec.Suspend = true })
}

func (r *Reconciler) deleteCanary(ctx context.Context, s *observe.State, _ *verdict.Decision) error {
	if s.Canary == nil {
		return nil
	}
	if err := r.deleteTrafficRoute(ctx, s); err != nil {
		return err
	}
	return client.IgnoreNotFound(r.Client.Delete(ctx, s.Canary, client.PropagationPolicy(metav1.DeletePropagationBackground)))
}

// abandonCanary leaves a Canary that works without the agent.
func (r *Reconciler) abandonCanary(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if s.Canary == nil || s.Foreign() {
		return nil
	}
	return edit(ctx, r.Client, s.Canary, func(c *flaggerv1.Canary) {
		delete(c.Labels, v1alpha1.WorkloadLabel)
		c.Spec.SkipAnalysis, c.Spec.Analysis.Interval = s.Rollout.Spec.Canary.SkipAnalysis, d.Interval
		c.Spec.Analysis.Webhooks = slices.DeleteFunc(c.Spec.Analysis.Webhooks, func(h flaggerv1.CanaryWebhook) bool {
			return strings.HasPrefix(h.URL, r.GateURL)
		})
	})
}

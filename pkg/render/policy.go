// Package render turns an Application's spec into the Flux, Flagger, Istio, HPA and loader objects that it implies.
// It reads no cluster.
package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	defaultIntervalSeconds = 60
	defaultFailedChecks    = 2
	defaultTimeoutSeconds  = 600
	defaultCPUPercent      = 80
)

// Site is where a policy is rendered for.
type Site struct {
	// Cluster is the member's name.
	Cluster string
	// Namespace is the workload's.
	Namespace string
	// Flagger is the Fleet's plugin. Nil stands for its defaults.
	Flagger *v1alpha1.FlaggerPlugin
}

// policy is a rollout at a site, with no part of it nil.
type policy struct {
	v1alpha1.Rollout
	routing  v1alpha1.TrafficRouting
	analysis v1alpha1.TrafficAnalysis
	webhooks v1alpha1.Webhooks

	cluster, namespace string
	fleet              v1alpha1.FlaggerPlugin
}

// Policy renders the member objects of one rollout. A Rollout of Argo's has none.
func Policy(rollout v1alpha1.Rollout, site Site) (v1alpha1.RenderedPolicy, error) {
	if rollout.Workload.IsArgo() {
		return v1alpha1.RenderedPolicy{}, nil
	}
	p := resolve(rollout, site)
	out := v1alpha1.RenderedPolicy{
		ReadinessGate: p.ReadinessGate,
		Canary: flaggerv1.CanarySpec{
			Provider:                string(p.TrafficRoutingProvider),
			TargetRef:               flaggerv1.LocalObjectReference{APIVersion: p.Workload.APIVersion, Kind: p.Workload.Kind, Name: p.Workload.Name},
			ProgressDeadlineSeconds: new(ptr.Deref(p.RolloutPolicy.RolloutTimeoutSeconds, defaultTimeoutSeconds)),
			SkipAnalysis:            p.RolloutPolicy.SkipTrafficAnalysis,
			Analysis:                p.strategy(),
		},
	}
	p.addRoutes(&out)
	p.addMetrics(&out)
	p.addAutoscaler(&out)
	if err := errors.Join(p.check(), p.addHooks(&out)); err != nil {
		return v1alpha1.RenderedPolicy{}, fmt.Errorf("rollout of %s %s/%s: %w", p.Workload.Kind, p.namespace, p.Workload.Name, err)
	}
	return out, nil
}

func resolve(rollout v1alpha1.Rollout, site Site) *policy {
	p := &policy{
		Rollout:   *rollout.DeepCopy(),
		cluster:   site.Cluster,
		namespace: cmp.Or(site.Namespace, rollout.Workload.Namespace),
		fleet:     valueOf(site.Flagger).WithDefaults(),
	}
	p.TrafficRoutingProvider = cmp.Or(p.TrafficRoutingProvider, p.fleet.TrafficRoutingProvider)
	p.Workload.Kind = cmp.Or(p.Workload.Kind, v1alpha1.KindDeployment)
	p.Workload.APIVersion = appsv1.SchemeGroupVersion.String()
	p.RolloutPolicy = new(valueOf(p.RolloutPolicy))
	p.routing = valueOf(p.RolloutPolicy.TrafficRouting)
	p.analysis = valueOf(p.RolloutPolicy.TrafficAnalysis)
	p.analysis.CheckIntervalSeconds = cmp.Or(p.analysis.CheckIntervalSeconds, defaultIntervalSeconds)
	p.webhooks = valueOf(p.analysis.Webhooks)
	return p
}

func (p *policy) addAutoscaler(out *v1alpha1.RenderedPolicy) {
	scale := p.Autoscale
	if scale == nil {
		return
	}
	if keda := scale.ScaledObjectRef; keda != nil {
		out.Canary.AutoscalerRef = &flaggerv1.AutoscalerReference{
			APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: keda.Name, PrimaryScalerQueries: keda.PrimaryScalerQueries,
		}
		return
	}
	out.Autoscale = &autoscalingv2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: p.Workload.APIVersion, Kind: p.Workload.Kind, Name: p.Workload.Name},
		MinReplicas:    scale.MinReplicas,
		MaxReplicas:    scale.MaxReplicas,
		Metrics:        scale.Metrics,
		Behavior:       scale.Behavior,
	}
	if len(scale.Metrics) == 0 {
		out.Autoscale.Metrics = []autoscalingv2.MetricSpec{{
			Type: autoscalingv2.ResourceMetricSourceType,
			Resource: &autoscalingv2.ResourceMetricSource{
				Name:   corev1.ResourceCPU,
				Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: ptr.To[int32](defaultCPUPercent)},
			},
		}}
	}
}

// companion names an object that belongs to the workload.
func (p *policy) companion(suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: p.Workload.Name + "-" + suffix, Namespace: p.namespace}
}

// Override returns the rollout with one cluster's changes made. It leaves its arguments alone.
func Override(rollout v1alpha1.Rollout, override *v1alpha1.RolloutPolicyOverride) v1alpha1.Rollout {
	if override == nil {
		return rollout
	}
	rollout, override = *rollout.DeepCopy(), override.DeepCopy()
	merged := valueOf(rollout.RolloutPolicy)
	if over := override.TrafficRouting; over != nil {
		base := valueOf(merged.TrafficRouting)
		if over.CanaryStrategy != nil || over.AnalysisTimes > 0 {
			base.CanaryStrategy, base.AnalysisTimes, base.Match, base.Mirror = nil, 0, nil, nil
		}
		if over.AnalysisTimes > 0 && merged.TrafficAnalysis != nil {
			merged.TrafficAnalysis.SessionAffinity = nil
		}
		if !valueOf(cmp.Or(over.Mirror, base.Mirror)) {
			base.MirrorWeight = 0
		}
		override.TrafficRouting = overlay(base, *over)
	}
	if over := override.TrafficAnalysis; over != nil {
		override.TrafficAnalysis = overlay(valueOf(merged.TrafficAnalysis), *over)
	}
	merged.RolloutSettings = *overlay(merged.RolloutSettings, override.RolloutSettings)
	merged.SkipTrafficAnalysis = ptr.Deref(override.SkipTrafficAnalysis, merged.SkipTrafficAnalysis)
	merged.Suspend = ptr.Deref(override.Suspend, merged.Suspend)
	rollout.RolloutPolicy = &merged
	return rollout
}

// overlay replaces each field of the struct base with that of over, where over has it set.
func overlay[T any](base, over T) *T {
	to, from := reflect.ValueOf(&base).Elem(), reflect.ValueOf(over)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
	return &base
}

func valueOf[T any](p *T) (value T) { return ptr.Deref(p, value) }

// retyped converts between two types that have the same JSON form, as this API's Istio types and Flagger's have.
func retyped[To, From any](from *From) (to *To) {
	// Neither step can fail on plain structs. Should the forms drift apart, the tests miss a field.
	data, _ := json.Marshal(from)
	_ = json.Unmarshal(data, &to)
	return to
}

func seconds(n int32) string { return fmt.Sprintf("%ds", n) }

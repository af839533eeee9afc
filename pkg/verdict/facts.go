// Package verdict decides, from what a member cluster shows of one workload, where its release stands and what the
// agent does next. It does no I/O and reads no clock.
package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// Facts is what the member shows. An object that does not exist is nil.
type Facts struct {
	Now             time.Time
	Rollout         *v1alpha1.WorkloadRollout
	Canary          *flaggerv1.Canary
	Target, Primary *workload.Workload
	// Pods are the live, stamped pods of the target and the primary.
	Pods []*corev1.Pod
	// Configs are the target's tracked ConfigMaps and Secrets.
	Configs []workload.Config
	// ConfigPromoted is true if the primary reads the same data.
	ConfigPromoted bool
	// Bounds is nil for a workload without an HPA.
	Bounds *Bounds
	// Checked is true once preflight has run, and Findings holds its result.
	Checked  bool
	Findings []v1alpha1.Finding
	// Switched is true while the Service leads to the target, and is no longer held.
	Switched bool
}

// Bounds are the limits that the user set for the HPA.
type Bounds struct{ Min, Max int32 }

// wanted identifies the release and attempt that the spec asks for.
func (f *Facts) wanted() string {
	r := f.Rollout.Spec.Release
	return fmt.Sprintf("%s/%d/%s", r.Name, r.Attempt, r.ApplyID)
}

func (f *Facts) applied() bool { return f.Target.ApplyID() == f.Rollout.Spec.Release.ApplyID }

func (f *Facts) deleting() bool { return !f.Rollout.DeletionTimestamp.IsZero() }

// isSpecUnsupported reports whether a newer hub asks for an analysis with fields that this agent would ignore.
func (f *Facts) isSpecUnsupported() bool {
	release := f.Rollout.Spec.Release
	return len(f.Rollout.UnknownFields) > 0 && !release.Abort && !release.SkipAnalysis
}

func (f *Facts) config() string {
	if len(f.Configs) == 0 {
		return ""
	}
	return workload.Hash(f.Configs)
}

// Promoted reports whether the primary has the target's template and config, rolled out or not.
func (f *Facts) Promoted() bool {
	return f.Primary != nil && f.Primary.Stamp() == f.Target.Digest && f.ConfigPromoted
}

// Initialized reports whether Flagger has taken the workload over.
func (f *Facts) Initialized() bool {
	return f.Canary != nil && !f.in("", flaggerv1.CanaryPhaseInitializing)
}

// Running reports whether Flagger is between the start of an analysis and its end. Waiting is not running: Flagger
// stays there for as long as the agent sees nothing to analyse.
func (f *Facts) Running() bool {
	return f.in(flaggerv1.CanaryPhaseProgressing, flaggerv1.CanaryPhaseWaitingPromotion) || f.promoting()
}

func (f *Facts) promoting() bool {
	return f.in(flaggerv1.CanaryPhasePromoting, flaggerv1.CanaryPhaseFinalising)
}

func (f *Facts) in(phases ...flaggerv1.CanaryPhase) bool {
	return f.Canary != nil && slices.Contains(phases, f.Canary.Status.Phase)
}

// Foreign reports whether someone else made the Canary.
func (f *Facts) Foreign() bool {
	return f.Canary != nil && f.Canary.Labels[v1alpha1.WorkloadLabel] == ""
}

// phaseChanged is when Flagger last changed phase. Unlike status.lastTransitionTime, it moves at no other time.
func (f *Facts) phaseChanged() time.Time {
	if len(f.Canary.Status.Conditions) == 0 {
		return time.Time{}
	}
	return f.Canary.Status.Conditions[0].LastUpdateTime.Time
}

func (f *Facts) mark() string {
	return fmt.Sprintf("%s@%d", f.Canary.Status.Phase, f.phaseChanged().Unix())
}

// analysis is the one that Flagger follows: a change of policy reaches the Canary only while it is idle.
func (f *Facts) analysis() *flaggerv1.CanaryAnalysis {
	spec := &f.Rollout.Spec.Canary
	if f.Running() {
		spec = &f.Canary.Spec
	}
	return cmp.Or(spec.Analysis, &flaggerv1.CanaryAnalysis{})
}

// policyInterval is the interval as the policy spells it.
func (f *Facts) policyInterval() string {
	return ptr.Deref(f.Rollout.Spec.Canary.Analysis, flaggerv1.CanaryAnalysis{}).Interval
}

func (f *Facts) interval() time.Duration {
	return (&flaggerv1.Canary{Spec: flaggerv1.CanarySpec{
		Analysis: &flaggerv1.CanaryAnalysis{Interval: f.policyInterval()},
	}}).GetAnalysisInterval()
}

func (f *Facts) timeout() time.Duration {
	return time.Duration(ptr.Deref(f.Rollout.Spec.Canary.ProgressDeadlineSeconds, flaggerv1.ProgressDeadlineSeconds)) * time.Second
}

// sizable reports whether the agent sets the number of pods. Nodes do for a DaemonSet, and KEDA for a ScaledObject.
func (f *Facts) sizable() bool {
	return f.Target.Kind == workload.Deployment && f.Rollout.Spec.Canary.AutoscalerRef == nil
}

// declaredReplicas is the deployer's count, where no autoscaler overrules it.
func (f *Facts) declaredReplicas() *int32 {
	if !f.sizable() || f.Bounds != nil {
		return nil
	}
	return workload.DeclaredOn(f.Target).Replicas
}

// size is the number of pods that serve all traffic.
func (f *Facts) size() int32 {
	size := f.Target.Replicas
	if f.Primary != nil {
		size = f.Primary.Replicas
	}
	if f.Bounds != nil {
		return min(max(size, f.Bounds.Min), f.Bounds.Max)
	}
	return ptr.Deref(f.declaredReplicas(), size)
}

// unready says why a workload is not rolled out, in the words of one of its pods where there are any.
func (f *Facts) unready(w *workload.Workload) string {
	message := fmt.Sprintf("%s has %d of %d pods updated and %d available", w, w.Updated, w.Replicas, w.Available)
	for _, pod := range f.Pods {
		if _, primary := workload.OfPod(pod); primary == (w == f.Primary) {
			if trouble := troubleOf(pod); trouble != "" {
				return fmt.Sprintf("%s; pod %s: %s", message, pod.Name, trouble)
			}
		}
	}
	return message
}

func troubleOf(pod *corev1.Pod) string {
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if w := c.State.Waiting; w != nil && w.Reason != "ContainerCreating" && w.Reason != "PodInitializing" {
			return w.Reason + " " + w.Message
		}
	}
	for _, c := range pod.Status.Conditions {
		if (c.Type == corev1.PodScheduled || c.Type == v1alpha1.RoutableCondition) && c.Status == corev1.ConditionFalse {
			return c.Message
		}
	}
	return ""
}

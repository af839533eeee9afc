// Package batch sizes a canary by its weight and sorts pods into batches. It does no I/O.
package batch

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// Weights lists the traffic steps that Flagger will take. It is empty for blue/green and A/B.
func Weights(a *flaggerv1.CanaryAnalysis) []int32 {
	var weights []int32
	switch {
	case a.Iterations > 0:
	case a.StepWeight > 0:
		// Flagger's last step may overshoot the maximum.
		for w := 0; w < min(cmp.Or(a.MaxWeight, 100), 100); {
			w = min(w+a.StepWeight, 100)
			weights = append(weights, int32(w))
		}
	default:
		for _, w := range a.StepWeights {
			weights = append(weights, int32(w))
		}
	}
	return weights
}

// Sizes is the number of canary pods after each batch, for a workload that needs size pods for all its traffic.
// Without an autoscaler Flagger copies the canary's count to the primary, so a last batch brings it to full size.
func Sizes(a *flaggerv1.CanaryAnalysis, size int32, autoscaled bool) []int32 {
	weights := Weights(a)
	// Mirrored and sticky requests reach the canary on top of its weight.
	if len(weights) == 0 || a.Mirror || a.SessionAffinity != nil {
		return []int32{size}
	}
	var sizes []int32
	for _, weight := range weights {
		sizes = append(sizes, (size*weight+99)/100)
	}
	if !autoscaled && sizes[len(sizes)-1] < size {
		sizes = append(sizes, size)
	}
	return sizes
}

// Labels are the labels for each of the live pods of one workload and its primary, in the order given; nil for a pod
// that no known run started. A pod keeps its batch while the batch has room, older pods first. Any other pod takes the
// first free place, which is how a replacement gets the batch of the pod that it replaces.
func Labels(status *v1alpha1.WorkloadRolloutStatus, pods []*corev1.Pod) []map[string]string {
	labels := make([]map[string]string, len(pods))
	var canaries []int
	for i, pod := range pods {
		origin := OriginOf(status, pod)
		if origin == nil {
			continue
		}
		if _, primary := workload.OfPod(pod); primary {
			labels[i] = labelsOf(origin, v1alpha1.RolePrimary, int(origin.Batch))
		} else {
			canaries = append(canaries, i)
		}
	}
	if len(canaries) == 0 {
		return labels
	}
	slices.SortStableFunc(canaries, func(a, b int) int {
		return cmp.Or(pods[a].CreationTimestamp.Compare(pods[b].CreationTimestamp.Time), cmp.Compare(pods[a].Name, pods[b].Name))
	})
	free := wanted(status.Run.Sizes)
	place := func(i, number int) {
		free[number-1]--
		labels[i] = labelsOf(&status.Run.Origin, v1alpha1.RoleCanary, number)
	}
	for _, i := range canaries {
		if n, _ := strconv.Atoi(pods[i].Labels[v1alpha1.BatchLabel]); n >= 1 && n <= len(free) && free[n-1] > 0 {
			place(i, n)
		}
	}
	for _, i := range canaries {
		if labels[i] == nil {
			// What an autoscaler adds beyond the plan joins the last batch.
			place(i, cmp.Or(slices.IndexFunc(free, func(room int32) bool { return room > 0 })+1, len(free)))
		}
	}
	return labels
}

// OriginOf finds what started a pod.
func OriginOf(status *v1alpha1.WorkloadRolloutStatus, pod *corev1.Pod) *v1alpha1.Origin {
	started := func(o *v1alpha1.Origin) bool {
		return o.Attempt == pod.Annotations[v1alpha1.AttemptAnnotation] && o.Template == pod.Labels[v1alpha1.TemplateLabel]
	}
	if run := status.Run; run != nil && len(run.Sizes) > 0 && started(&run.Origin) {
		return &run.Origin
	}
	if _, primary := workload.OfPod(pod); primary && status.Origin != nil && started(status.Origin) {
		return status.Origin
	}
	return nil
}

// Count reports each batch of the run that has pods to start.
func Count(status *v1alpha1.WorkloadRolloutStatus, pods []*corev1.Pod) []v1alpha1.Batch {
	var batches []v1alpha1.Batch
	for i, n := range wanted(status.Run.Sizes) {
		batches = append(batches, v1alpha1.Batch{Number: int32(i + 1), Role: v1alpha1.RoleCanary, Wanted: n})
	}
	batches = append(batches, v1alpha1.Batch{Number: status.Run.Batch, Role: v1alpha1.RolePrimary, Wanted: status.Run.Size})
	for i, labels := range Labels(status, pods) {
		if OriginOf(status, pods[i]) == &status.Run.Origin && Ready(pods[i]) {
			number := len(batches) // The primary's batch is last, whatever status.Run.Batch is.
			if labels[v1alpha1.RoleLabel] == v1alpha1.RoleCanary {
				number, _ = strconv.Atoi(labels[v1alpha1.BatchLabel])
			}
			batches[number-1].Ready++
		}
	}
	return slices.DeleteFunc(batches, func(b v1alpha1.Batch) bool { return b.Wanted == 0 && b.Ready == 0 })
}

// Ready reports whether a pod may get traffic.
func Ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// wanted is the number of pods that each batch adds.
func wanted(sizes []int32) []int32 {
	added := slices.Clone(sizes)
	for i := 1; i < len(sizes); i++ {
		added[i] -= sizes[i-1]
	}
	return added
}

func labelsOf(origin *v1alpha1.Origin, role string, number int) map[string]string {
	labels := map[string]string{
		v1alpha1.ReleaseLabel: origin.Release,
		v1alpha1.WaveLabel:    origin.Wave,
		v1alpha1.RoleLabel:    role,
		v1alpha1.BatchLabel:   strconv.Itoa(number),
	}
	maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
	return labels
}

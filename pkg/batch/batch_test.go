package batch

import (
	"slices"
	"testing"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func TestSizes(t *testing.T) {
	type analysis = flaggerv1.CanaryAnalysis
	for name, c := range map[string]struct {
		analysis   analysis
		size       int32
		autoscaled bool
		want       []int32
	}{
		"full size for promotion":    {analysis{StepWeight: 10, MaxWeight: 50}, 20, false, []int32{2, 4, 6, 8, 10, 20}},
		"an HPA sizes the primary":   {analysis{StepWeight: 10, MaxWeight: 50}, 20, true, []int32{2, 4, 6, 8, 10}},
		"rounded up":                 {analysis{StepWeights: []int{1, 34, 90}}, 3, false, []int32{1, 2, 3}},
		"Flagger overshoots":         {analysis{StepWeight: 30, MaxWeight: 50}, 10, true, []int32{3, 6}},
		"no maximum":                 {analysis{StepWeight: 40}, 10, false, []int32{4, 8, 10}},
		"blue/green":                 {analysis{Iterations: 3}, 10, false, []int32{10}},
		"mirrored requests are many": {analysis{StepWeight: 10, Mirror: true}, 10, false, []int32{10}},
	} {
		if got := Sizes(&c.analysis, c.size, c.autoscaled); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

var status = &v1alpha1.WorkloadRolloutStatus{
	Origin: &v1alpha1.Origin{Template: "A", Release: "r1", Batch: 1},
	Run:    &v1alpha1.Run{Template: "B", Release: "r2", Batch: 4, Size: 4, Sizes: []int32{2, 2, 4}},
}

// pods are ready, and oldest first. Each is of the canary and has the given batch, or is "A" or "B" of the primary.
func pods(kinds ...string) (list []*corev1.Pod) {
	for i, kind := range kinds {
		pod := &corev1.Pod{
			CreationTimestamp: metav1.NewTime(time.Unix(int64(i), 0)),
			Labels:            map[string]string{v1alpha1.TemplateLabel: "B", v1alpha1.BatchLabel: kind},
			OwnerReferences:   []metav1.OwnerReference{{Name: "web", Controller: new(true)}}}
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		if kind == "A" || kind == "B" {
			pod.Labels[v1alpha1.TemplateLabel], pod.OwnerReferences[0].Name = kind, "web-primary"
			pod.Annotations = map[string]string{"flagger-id": "x"}
		}
		list = append(list, pod)
	}
	return list
}

func TestLabels(t *testing.T) {
	for name, c := range map[string]struct{ have, want []string }{
		"an empty batch is passed over":      {[]string{"", "", ""}, []string{"r2/1", "r2/1", "r2/3"}},
		"a replacement fills the gap":        {[]string{"1", "3", "3", ""}, []string{"r2/1", "r2/3", "r2/3", "r2/1"}},
		"the newest leaves a crowded batch":  {[]string{"1", "1", "1"}, []string{"r2/1", "r2/1", "r2/3"}},
		"extra pods join the last batch":     {[]string{"1", "1", "3", "3", ""}, []string{"r2/1", "r2/1", "r2/3", "r2/3", "r2/3"}},
		"a primary's pod has its own origin": {[]string{"A", "B"}, []string{"r1/1", "r2/4"}},
	} {
		var got []string
		for _, labels := range Labels(status, pods(c.have...)) {
			got = append(got, labels[v1alpha1.ReleaseLabel]+"/"+labels[v1alpha1.BatchLabel])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestCount(t *testing.T) {
	want := []v1alpha1.Batch{
		{Number: 1, Role: "canary", Wanted: 2, Ready: 2}, {Number: 3, Role: "canary", Wanted: 2, Ready: 1}, {Number: 4, Role: "primary", Wanted: 4, Ready: 1},
	}
	if got := Count(status, pods("1", "1", "3", "A", "A", "B")); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

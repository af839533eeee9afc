package track

import (
	"cmp"
	"context"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/pkg/argo"
)

// WatchRollout follows an Argo Rollout until its present template has a result.
func WatchRollout(ctx context.Context, c client.WithWatch, key client.ObjectKey) (*Standalone, error) {
	s, subject, err := watchStandalone(ctx, c, argo.Kind, key)
	if err != nil {
		return nil, err
	}
	first, err := argo.Read(subject)
	if err != nil {
		return nil, err
	}
	selector := first.Spec.Selector.MatchLabels
	var referenced *mirror
	if ref := first.Spec.WorkloadRef; ref != nil {
		referenced = s.named(listOf(ref.GroupVersionKind()), ref.Name)
		if err := s.fill((*mirror).follow, referenced); err != nil {
			return nil, err
		}
		workload := only[*unstructured.Unstructured](referenced)
		if workload == nil {
			return nil, &NotFoundError{ref.Kind, key.Namespace, ref.Name}
		}
		if len(selector) == 0 {
			selector, _, _ = unstructured.NestedStringMap(workload.Object, "spec", "selector", "matchLabels")
		}
	}
	s.pods = s.selected(&corev1.PodList{}, selector)
	sets := s.selected(&appsv1.ReplicaSetList{}, selector)
	sets.optional = false
	if err := s.fill((*mirror).follow, s.pods, sets); err != nil {
		return nil, err
	}

	var wait argoWait
	s.judge = func(subject *unstructured.Unstructured) (Progress, Result, error) {
		rollout, err := argo.Read(subject)
		if err != nil {
			return Progress{}, Result{}, err
		}
		f := argoFacts{Rollout: rollout, sets: about[*appsv1.ReplicaSet](sets, "")}
		if referenced != nil {
			if workload := only[*unstructured.Unstructured](referenced); workload != nil {
				f.workloadGeneration = workload.GetGeneration()
			}
		}
		f.podTrouble = s.podTrouble(map[string]string{argo.HashLabel: f.Status.CurrentPodHash})
		return f.progress(), wait.judge(f), nil
	}
	return s, nil
}

// argoFacts is what a cluster shows of one Rollout.
type argoFacts struct {
	*argo.Rollout
	// workloadGeneration is that of what workloadRef names. An edit to it leaves the Rollout's own generation alone.
	workloadGeneration int64
	sets               []*appsv1.ReplicaSet
	podTrouble         string
}

func (f argoFacts) current() bool {
	i := slices.IndexFunc(f.sets, func(set *appsv1.ReplicaSet) bool { return set.Name == f.ReplicaSetName() })
	if i < 0 {
		return f.Current(f.workloadGeneration, nil)
	}
	return f.Current(f.workloadGeneration, f.sets[i])
}

type argoWait struct{ hash, podTrouble string }

func (w *argoWait) judge(f argoFacts) Result {
	if !f.current() {
		return waiting("waits for Argo Rollouts to see the change")
	}
	status := f.Status
	if w.hash = cmp.Or(w.hash, status.CurrentPodHash); w.hash != status.CurrentPodHash {
		return Result{Outcome: Superseded, Message: "was superseded: its pod template changed again"}
	}
	w.podTrouble = cmp.Or(f.podTrouble, w.podTrouble) // an abort takes the pods away
	switch {
	case f.Failed():
		return Result{Outcome: Failed, Message: and("failed: "+status.Message, w.podTrouble)}
	case f.Succeeded():
		return Result{Outcome: Done, Message: "serves its template"}
	}
	return waiting("is %s: %s", status.Phase, and(status.Message, f.podTrouble))
}

func (f argoFacts) progress() Progress {
	status := f.Status
	tones := map[string]Tone{"Healthy": Good, "Degraded": Bad, "Paused": Attention}
	p := Progress{Phase: status.Phase, Tone: cmp.Or(tones[status.Phase], Busy), Message: and(status.Message, f.podTrouble)}
	p.Step, p.Steps, p.Weight = f.Steps()
	if !f.current() || p.Tone == Bad && !f.Failed() {
		p.State = State{Phase: PhasePending, Tone: Busy}
	}
	// Where two roles have the same pods, the later one names them.
	roles := map[string]string{status.CurrentPodHash: "canary"}
	roles[status.StableRS] = "stable"
	if f.Spec.Strategy.BlueGreen != nil {
		roles = map[string]string{status.CurrentPodHash: "preview"}
		roles[status.BlueGreen.ActiveSelector] = "active"
	}
	groups := map[string]PodGroup{}
	for _, set := range f.sets {
		if role := roles[set.Labels[argo.HashLabel]]; role != "" && metav1.IsControlledBy(set, &f.ObjectMeta) {
			groups[role] = PodGroup{role, ptr.Deref(set.Spec.Replicas, 0), set.Status.AvailableReplicas}
		}
	}
	p.Pods = slices.SortedFunc(maps.Values(groups), func(a, b PodGroup) int { return cmp.Compare(a.Role, b.Role) })
	return p
}

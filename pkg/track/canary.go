package track

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// WatchCanary follows a Flagger Canary until its target's present template and config have a result.
func WatchCanary(ctx context.Context, c client.WithWatch, key client.ObjectKey) (*Standalone, error) {
	s, subject, err := watchStandalone(ctx, c, flaggerv1.SchemeGroupVersion.WithKind(flaggerv1.CanaryKind), key)
	if err != nil {
		return nil, err
	}
	var canary flaggerv1.Canary
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(subject.Object, &canary); err != nil {
		return nil, err
	}
	ref := canary.Spec.TargetRef
	if ref.Kind != workload.Deployment && ref.Kind != workload.DaemonSet {
		return nil, fmt.Errorf("the Canary %s targets a %s; only a Deployment or a DaemonSet can be tracked", key.Name, ref.Kind)
	}
	list := listOf(appsv1.SchemeGroupVersion.WithKind(ref.Kind))
	target, primary := s.named(list, ref.Name), s.named(list, ref.Name+workload.PrimarySuffix)
	if err := s.fill((*mirror).follow, target, primary); err != nil {
		return nil, err
	}
	first := readWorkload(target)
	if first == nil {
		return nil, &NotFoundError{ref.Kind, key.Namespace, ref.Name}
	}
	s.pods = s.selected(&corev1.PodList{}, first.Selector)
	var configs []*mirror // each original, then Flagger's copy
	for _, config := range first.ConfigRefs() {
		list := map[string]client.ObjectList{"ConfigMap": &corev1.ConfigMapList{}, "Secret": &corev1.SecretList{}}[config.Kind]
		original, copied := s.named(list, config.Name), s.named(list, config.Primary().Name)
		original.optional, copied.optional = true, true
		configs = append(configs, original, copied)
	}
	if err := s.fill((*mirror).follow, append(configs, s.pods)...); err != nil {
		return nil, err
	}

	var wait canaryWait
	s.judge = func(subject *unstructured.Unstructured) (Progress, Result, error) {
		f := canaryFacts{target: readWorkload(target), primary: readWorkload(primary), podTrouble: s.podTrouble(first.Selector), events: s.allEvents()}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(subject.Object, &f.Canary); err != nil {
			return Progress{}, Result{}, err
		}
		for pair := range slices.Chunk(configs, 2) {
			f.configHidden = f.configHidden || pair[0].hidden || pair[1].hidden
			original, copied := only[client.Object](pair[0]), only[client.Object](pair[1])
			if original != nil && copied != nil {
				ours, tracked := workload.ReadConfig(original)
				theirs, _ := workload.ReadConfig(copied)
				f.configChanged = f.configChanged || tracked && ours.Digest != theirs.Digest
			}
		}
		return f.progress(), wait.judge(f, time.Now()), nil
	}
	return s, nil
}

func readWorkload(m *mirror) *workload.Workload {
	raw := only[*unstructured.Unstructured](m)
	if raw == nil {
		return nil
	}
	w, _ := workload.Read(raw) // the API server has checked it
	return w
}

// canaryFacts is what a cluster shows of one Canary.
type canaryFacts struct {
	flaggerv1.Canary
	target, primary *workload.Workload
	// configChanged says that a tracked ConfigMap or Secret differs from the primary's copy, and configHidden that the
	// caller may not read one.
	configChanged, configHidden bool
	podTrouble                  string
	events                      []Event
}

// canaryWait ties a result to the template. Flagger's status names no revision, and shows the last result until its
// next tick, so success is read from the primary, and failure only from a run that was seen or a tick that passed.
type canaryWait struct {
	template string
	since    time.Time
	// idle and ran say that Flagger was seen at rest and at work. started says that a run began during the wait.
	idle, ran, started bool
	podTrouble         string
	// While it is Failed, Flagger rewrites its status on every tick. ticks counts those that left the same hashes.
	hashes   string
	lastTick time.Time
	ticks    int
}

func (w *canaryWait) judge(f canaryFacts, now time.Time) Result {
	if f.target == nil {
		return Result{Outcome: Failed, Message: "lost its target, which was deleted"}
	}
	if w.template == "" {
		w.template, w.since = essence(f.target.Template), now
	}
	if essence(f.target.Template) != w.template {
		return Result{Outcome: Superseded, Message: "was superseded: its pod template changed again"}
	}
	w.podTrouble = cmp.Or(f.podTrouble, w.podTrouble) // the pods are gone by the time that Flagger says Failed
	phase := f.Status.Phase
	switch phase {
	case flaggerv1.CanaryPhaseInitialized, flaggerv1.CanaryPhaseSucceeded, flaggerv1.CanaryPhaseFailed:
		w.idle = true
	default:
		initialising := phase == "" || phase == flaggerv1.CanaryPhaseInitializing
		w.ran, w.started = true, w.started || w.idle && !initialising
		return waiting("is %s", and(cmp.Or(string(phase), "not yet seen by Flagger"), f.podTrouble))
	}

	promoted := f.primary != nil && essence(f.primary.Template) == w.template && !f.configChanged
	if phase == flaggerv1.CanaryPhaseFailed {
		return w.judgeFailed(f, promoted)
	}
	// With config that cannot be compared, only Flagger's silence for a whole tick says that there is no change.
	sure := !f.configHidden || now.Sub(w.since) > f.GetAnalysisInterval()*3/2
	switch {
	case !w.started && (!promoted || !sure):
		return waiting("waits for Flagger to look for a change")
	case !f.primary.RolledOut():
		return waiting("waits for the primary's pods")
	}
	return Result{Outcome: Done, Message: "serves its template"}
}

func (w *canaryWait) judgeFailed(f canaryFacts, promoted bool) Result {
	if hashes := fmt.Sprint(f.Status.LastAppliedSpec, f.Status.TrackedConfigs); hashes != w.hashes {
		w.hashes, w.lastTick, w.ticks = hashes, f.Status.LastTransitionTime.Time, 0
	} else if tick := f.Status.LastTransitionTime.Time; !tick.Equal(w.lastTick) {
		w.lastTick, w.ticks = tick, w.ticks+1
	}
	switch {
	case !w.ran && promoted && !f.configHidden && f.primary.RolledOut():
		return Result{Outcome: Done, Message: "serves its template: the change that failed has been reverted"}
	case !w.ran && w.ticks < 2: // the first may have read the target before it changed
		return waiting("waits for Flagger to look for a change")
	}
	result := Result{Outcome: Failed, Message: "failed"}
	if check := f.failedCheck(); check != nil {
		if check.Reason == v1alpha1.ReasonNoData && check.Check == "request-success-rate" {
			check.Message = "request-success-rate has no data: the canary got no traffic, or failed every request, which Flagger's built-in query cannot tell apart"
		}
		result = failedWith(&v1alpha1.ReleaseFailure{Failure: *check})
	} else {
		for _, event := range f.lastRun() {
			if event.Warning && !strings.HasPrefix(event.Message, "Canary failed!") {
				result.Message = "failed: " + event.Message
			}
		}
	}
	result.Message = and(result.Message, w.podTrouble)
	return result
}

// lastRun is the Events since Flagger last saw a new revision.
func (f canaryFacts) lastRun() []Event {
	for i, event := range slices.Backward(f.events) {
		if strings.HasPrefix(event.Message, "New revision detected") {
			return f.events[i:]
		}
	}
	return f.events
}

func (f canaryFacts) failedCheck() (check *v1alpha1.Failure) {
	for _, event := range f.lastRun() {
		if failure := verdict.ParseEvent(event.Message); failure != nil {
			check = verdict.Telling(check, failure)
		}
	}
	return check
}

// essence is a pod template without what Flagger changes when it scales the target or copies it to the primary.
func essence(template corev1.PodTemplateSpec) string {
	template = *template.DeepCopy()
	delete(template.Spec.NodeSelector, "flagger.app/scale-to-zero")
	maps.DeleteFunc(template.Annotations, func(key, _ string) bool {
		return key == "flagger-id" || strings.Contains(key, "toolkit.fluxcd.io")
	})
	text, _ := json.Marshal(template) // API types always can be
	plain := string(text)
	for strings.Contains(plain, workload.PrimarySuffix+`"`) {
		plain = strings.ReplaceAll(plain, workload.PrimarySuffix+`"`, `"`)
	}
	return plain
}

func (f canaryFacts) progress() Progress {
	status := f.Status
	p := Progress{
		Phase: cmp.Or(string(status.Phase), PhasePending), Tone: Busy, Message: f.podTrouble,
		Weight: int32(status.CanaryWeight), FailedChecks: int32(status.FailedChecks),
	}
	for i, w := range []*workload.Workload{f.primary, f.target} {
		if w != nil {
			p.Pods = append(p.Pods, PodGroup{[]string{v1alpha1.RolePrimary, v1alpha1.RoleCanary}[i], w.Replicas, w.Available})
		}
	}
	switch status.Phase {
	case flaggerv1.CanaryPhaseFailed:
		p.Tone = Bad
	case flaggerv1.CanaryPhaseSucceeded, flaggerv1.CanaryPhaseInitialized:
		p.Tone = Good
	case flaggerv1.CanaryPhaseWaiting, flaggerv1.CanaryPhaseWaitingPromotion:
		p.Tone = Attention
	case flaggerv1.CanaryPhaseProgressing:
		p.Step, p.Steps = canarySteps(f.GetAnalysis(), status)
		p.Remaining = time.Duration(p.Steps-p.Step+ticksAfterSteps) * f.GetAnalysisInterval()
	}
	if f.Spec.Suspend {
		p.Tone, p.Message = Attention, "the Canary is suspended"
	}
	return p
}

func canarySteps(analysis *flaggerv1.CanaryAnalysis, status flaggerv1.CanaryStatus) (step, steps int32) {
	switch {
	case analysis == nil:
		return 0, 0
	case analysis.Iterations > 0:
		return int32(min(status.Iterations, analysis.Iterations)), int32(analysis.Iterations)
	case len(analysis.StepWeights) > 0:
		return int32(slices.Index(analysis.StepWeights, status.CanaryWeight) + 1), int32(len(analysis.StepWeights))
	}
	stepsTo := func(weight int) int32 { return int32((weight + analysis.StepWeight - 1) / max(analysis.StepWeight, 1)) }
	return stepsTo(status.CanaryWeight), stepsTo(cmp.Or(analysis.MaxWeight, 100))
}

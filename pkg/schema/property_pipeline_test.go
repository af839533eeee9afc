package schema_test

import (
	"encoding/json"
	"testing"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/batch"
	"github.com/pennant-cd/pennant/pkg/hub/source"
	"github.com/pennant-cd/pennant/pkg/plan"
	"github.com/pennant-cd/pennant/pkg/preflight"
	"github.com/pennant-cd/pennant/pkg/render"
	"github.com/pennant-cd/pennant/pkg/tenancy"
	"github.com/pennant-cd/pennant/pkg/validation"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// pipelineFunctions are the keys of pipeline.callCounts.
var pipelineFunctions = []string{"plan.Decide", "render.Flux", "render.Policy", "verdict.Decide", "batch.Labels"}

var canaryPhases = []flaggerv1.CanaryPhase{
	flaggerv1.CanaryPhaseInitializing, flaggerv1.CanaryPhaseInitialized, flaggerv1.CanaryPhaseWaiting, flaggerv1.CanaryPhaseProgressing,
	flaggerv1.CanaryPhaseWaitingPromotion, flaggerv1.CanaryPhasePromoting, flaggerv1.CanaryPhaseFinalising,
	flaggerv1.CanaryPhaseSucceeded, flaggerv1.CanaryPhaseFailed,
}

// hubObjects are the inputs of the hub's decisions.
type hubObjects struct {
	application *v1alpha1.Application
	fleet       *v1alpha1.Fleet
	release     *v1alpha1.Release
	target      *v1alpha1.Target
}

// pipeline calls the pure packages as the reconcilers do, with one generated object in place of the stored one.
type pipeline struct {
	stored     hubObjects
	rollout    *v1alpha1.WorkloadRollout
	deployment *workload.Workload
	service    *corev1.Service
	now        time.Time

	// schemaless collects valid values of the schemaless fields, by field name.
	schemaless map[string][]any
	// callCounts counts the calls that returned a result, as opposed to an error or an early exit.
	callCounts map[string]int
	// processedRollouts has the digests of the rendered policies that have been through processRollout.
	processedRollouts map[string]bool
}

func newPipeline(t *testing.T) *pipeline {
	t.Helper()
	deployment, err := workload.Read(readStored(t, "Deployment", &unstructured.Unstructured{}))
	if err != nil {
		t.Fatal(err)
	}
	rollout := readStored(t, "WorkloadRollout", &v1alpha1.WorkloadRollout{})
	return &pipeline{
		stored: hubObjects{
			readStored(t, "Application", &v1alpha1.Application{}), readStored(t, "Fleet", &v1alpha1.Fleet{}),
			readStored(t, "Release", &v1alpha1.Release{}), readStored(t, "Target", &v1alpha1.Target{}),
		},
		rollout: rollout, deployment: deployment, service: readStored(t, "Service", &corev1.Service{}), now: rollout.Status.Since.Add(time.Second),
		schemaless: map[string][]any{}, callCounts: map[string]int{}, processedRollouts: map[string]bool{},
	}
}

// processObject returns an error only if an output cannot be encoded. Refusing an input is a correct result.
func (p *pipeline) processObject(object runtime.Object) error {
	objects := p.stored
	switch object := object.(type) {
	case *v1alpha1.Application:
		objects.application, objects.release = object, p.stored.release.DeepCopy()
		snapshot := &objects.release.Spec.Snapshot
		snapshot.Source, snapshot.SyncPolicies = object.Spec.Source, object.Policies()
		_ = validation.CheckApplication(object)
		render.Trackers(object)
		tenancy.SecretRefs(snapshot.Source, snapshot.SyncPolicies)
		if err := p.recordSchemaless("snapshot", snapshot); err != nil {
			return err
		}
	case *v1alpha1.Fleet:
		objects.fleet = object
		_ = validation.CheckFleet(object)
		if flagger := object.Spec.Plugin.Flagger; flagger != nil {
			render.SharedLoader(*flagger)
		}
	case *v1alpha1.Release:
		objects.release = object
	case *v1alpha1.Target:
		objects.target = object
		_, _ = render.ForCluster(&objects.release.Spec.Snapshot.SyncPolicies[0], object.Spec.Overrides)
	case *v1alpha1.WorkloadRollout:
		p.processRollout(object)
		return nil
	default:
		return nil // No pure package takes this kind.
	}
	p.planRelease(objects)
	for i := range objects.release.Spec.Snapshot.SyncPolicies {
		if err := p.renderPolicy(objects, &objects.release.Spec.Snapshot.SyncPolicies[i]); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) planRelease(objects hubObjects) {
	fleets := map[string]*v1alpha1.Fleet{p.stored.fleet.Name: objects.fleet}
	policies := objects.application.Policies()
	for _, policy := range policies {
		if policy.Destination != nil {
			fleets[policy.Destination.Fleet] = objects.fleet
		}
	}
	successor := p.stored.release.DeepCopy()
	successor.Spec.Number, successor.Status = successor.Spec.Number+1, v1alpha1.ReleaseStatus{}
	histories := []plan.History{{objects.release}}
	if objects.release.Spec.Number < successor.Spec.Number {
		histories = append(histories, plan.History{objects.release, successor})
	}
	for _, history := range histories {
		targets := []*v1alpha1.Target{objects.target}
		decision := plan.Decide(plan.State{Now: p.now, Application: objects.application, Policies: policies, Fleets: fleets, History: history, Targets: targets})
		if len(decision.Assignments) > 0 {
			p.callCounts["plan.Decide"]++
		}
		history.Expired(objects.application.Spec.HistoryLimit, targets)
		history.Next(*p.stored.release.Spec.Snapshot.DeepCopy())
	}
}

func (p *pipeline) renderPolicy(objects hubObjects, policy *v1alpha1.SyncPolicy) error {
	source.References(policy.DeepCopy())
	_ = tenancy.CheckPolicy(policy, objects.application.Namespace, objects.fleet.Spec.Tenancy)
	if match, err := render.OverrideMatcher(policy); err == nil {
		match("web", map[string]string{mapKey: "web"})
	}
	allOverrides := make([]int32, len(policy.Overrides))
	for i := range allOverrides {
		allOverrides[i] = int32(i)
	}
	policy, err := render.ForCluster(policy, allOverrides)
	if err != nil {
		return nil
	}
	cluster := objects.target.Spec.Cluster
	flux := render.Flux(render.Sync{Application: objects.application, Snapshot: &objects.release.Spec.Snapshot, Policy: policy, Cluster: cluster})
	if _, err := json.Marshal(flux); err != nil {
		return err
	}
	p.callCounts["render.Flux"]++
	for _, rollout := range policy.Rollouts {
		rendered, err := render.Policy(rollout, render.Site{Cluster: cluster, Flagger: objects.fleet.Spec.Plugin.Flagger})
		if err != nil || rollout.Workload.IsArgo() {
			continue
		}
		p.callCounts["render.Policy"]++
		if digest := v1alpha1.Digest(rendered); !p.processedRollouts[digest] {
			p.processedRollouts[digest] = true
			if err := p.processRendered(rendered); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pipeline) processRendered(rendered v1alpha1.RenderedPolicy) error {
	rollout := p.rollout.DeepCopy()
	rollout.Spec.RenderedPolicy = rendered
	p.processRollout(rollout)
	for name, value := range map[string]any{"canary": &rendered.Canary, "autoscale": rendered.Autoscale, "companions": &rendered.Companions} {
		if err := p.recordSchemaless(name, value); err != nil {
			return err
		}
	}
	return nil
}

func (p *pipeline) recordSchemaless(name string, value any) error {
	var decoded map[string]any
	data, err := json.Marshal(value)
	if err == nil {
		err = utiljson.Unmarshal(data, &decoded)
	}
	if decoded != nil {
		p.schemaless[name] = append(p.schemaless[name], decoded)
	}
	return err
}

func (p *pipeline) processRollout(rollout *v1alpha1.WorkloadRollout) {
	spec := &rollout.Spec.Canary
	findings := preflight.Check(&preflight.Namespace{Target: p.deployment, Canary: spec, Services: []corev1.Service{*p.service}})
	preflight.InferPorts(spec.Service.DeepCopy(), p.deployment, p.service.Spec.Ports)

	primary := *p.deployment
	primary.Name += workload.PrimarySuffix
	pods := createPods(rollout.Status.Run, p.deployment, &primary)
	for _, labels := range batch.Labels(&rollout.Status, pods) {
		if labels != nil {
			p.callCounts["batch.Labels"]++
		}
	}

	verdict.Decide(&verdict.Facts{Now: p.now, Rollout: rollout})
	verdict.Decide(&verdict.Facts{Now: p.now, Rollout: rollout, Target: p.deployment, Checked: true, Findings: findings})
	deleted := rollout.DeepCopy()
	deleted.DeletionTimestamp = &deleted.Status.Since
	for _, phase := range canaryPhases {
		canary := &flaggerv1.Canary{Spec: *spec, Status: flaggerv1.CanaryStatus{Phase: phase, CanaryWeight: 10, Iterations: 1}}
		canary.Labels = map[string]string{v1alpha1.WorkloadLabel: rollout.Name}
		canary.Status.Conditions = []flaggerv1.CanaryCondition{{LastUpdateTime: p.rollout.Status.Since}}
		for _, rollout := range []*v1alpha1.WorkloadRollout{rollout, deleted} {
			facts := &verdict.Facts{Now: p.now, Rollout: rollout, Canary: canary, Target: p.deployment, Primary: &primary, Pods: pods, Checked: true}
			verdict.Decide(facts)
			for _, gate := range []flaggerv1.HookType{flaggerv1.ConfirmRolloutHook, flaggerv1.ConfirmTrafficIncreaseHook, flaggerv1.ConfirmPromotionHook, flaggerv1.RollbackHook} {
				verdict.Open(gate, facts)
			}
			p.callCounts["verdict.Decide"]++
		}
	}
}

// createPods returns one ready pod of each owner, which run has started unless it is nil.
func createPods(run *v1alpha1.Run, owners ...*workload.Workload) (pods []*corev1.Pod) {
	for _, owner := range owners {
		pod := &corev1.Pod{ObjectMeta: *owner.Template.ObjectMeta.DeepCopy()}
		pod.Name, pod.Status.Conditions = owner.Name, []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		pod.OwnerReferences = []metav1.OwnerReference{{Name: owner.Name, Controller: new(true)}}
		pod.Annotations = map[string]string{"flagger-id": "1"} // workload.OfPod requires it of a primary's pod.
		if run != nil {
			pod.Labels[v1alpha1.TemplateLabel], pod.Annotations[v1alpha1.AttemptAnnotation] = run.Template, run.Attempt
		}
		pods = append(pods, pod)
	}
	return pods
}

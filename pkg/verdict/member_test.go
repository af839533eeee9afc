package verdict

import (
	"testing"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// member is a cluster in which the test plays Flux, Flagger and the pods, and step plays the agent's writes.
type member struct {
	Facts
	t    *testing.T
	last Decision
}

func deployment(name, digest string, replicas int32) *workload.Workload {
	return &workload.Workload{
		Kind: workload.Deployment, Digest: digest, Observed: true, ProgressDeadline: 600,
		Namespace: "shop", Name: name, Labels: map[string]string{}, Annotations: map[string]string{},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}, Annotations: map[string]string{}}},
		Replicas: replicas, Pods: replicas, Updated: replicas, Available: replicas,
	}
}

// live has ten pods of template A, applied for release r1, and no Canary.
func live(t *testing.T) *member {
	m := &member{t: t,
		Now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), ConfigPromoted: true, Checked: true,
		Target: deployment("web", "A", 10),
		Rollout: &v1alpha1.WorkloadRollout{Spec: v1alpha1.WorkloadRolloutSpec{RenderedPolicy: v1alpha1.RenderedPolicy{Canary: flaggerv1.CanarySpec{
			ProgressDeadlineSeconds: ptr.To[int32](300),
			Analysis:                &flaggerv1.CanaryAnalysis{Interval: "60s", Threshold: 2, StepWeight: 25, MaxWeight: 50},
		}}}}}
	m.want("r1")
	m.apply("A")
	return m
}

// installed is live, taken over.
func installed(t *testing.T) *member {
	m := live(t)
	m.step().step()
	m.Primary = deployment("web-primary", "", 10)
	m.Primary.Template.Labels[v1alpha1.TemplateLabel] = "A"
	m.flagger(flaggerv1.CanaryPhaseInitialized, 0)
	m.step().ready().expect(v1alpha1.WorkloadInstalled, v1alpha1.ReasonFirstInstall)
	return m
}

// analysing has template B of release r2 at its first step.
func analysing(t *testing.T) *member {
	m := installed(t)
	m.want("r2").apply("B").step().ready().step()
	m.flagger(flaggerv1.CanaryPhaseProgressing, 0).wait(settling).step()
	m.flagger(flaggerv1.CanaryPhaseProgressing, 25).step().ready().step()
	return m.expect(v1alpha1.WorkloadProgressing, v1alpha1.ReasonAnalysing)
}

func (m *member) want(release string) *member {
	m.Rollout.Spec.Release = v1alpha1.WantedRelease{Name: release, ApplyID: "id-" + release}
	m.Rollout.Generation++
	return m
}

func (m *member) apply(digest string) *member {
	m.Target.Annotations[v1alpha1.AppliedAnnotation] = m.Rollout.Spec.Release.ApplyID
	m.Target.Annotations[v1alpha1.AppliedTemplateAnnotation] = digest
	return m.edit(digest)
}

func (m *member) edit(digest string) *member {
	m.Target.Digest, m.Target.Template.Labels[v1alpha1.TemplateLabel] = digest, digest
	return m
}

func (m *member) flagger(phase flaggerv1.CanaryPhase, weight int) *member {
	status, now := &m.Canary.Status, metav1.NewTime(m.Now)
	if status.Phase != phase {
		status.Conditions = []flaggerv1.CanaryCondition{{LastUpdateTime: now}}
	}
	status.Phase, status.CanaryWeight, status.LastTransitionTime = phase, weight, now
	return m
}

// promote copies the template to the primary, whose pods are then all out of date.
func (m *member) promote() *member {
	m.Primary.Template, m.Primary.Updated = *m.Target.Template.DeepCopy(), 0
	return m
}

func (m *member) ready() *member {
	for _, w := range []*workload.Workload{m.Target, m.Primary} {
		if w != nil {
			w.Pods, w.Updated, w.Available = w.Replicas, w.Replicas, w.Replicas
		}
	}
	return m
}

func (m *member) wait(d time.Duration) *member {
	m.Now = m.Now.Add(d)
	return m
}

func (m *member) step() *member {
	d := Decide(&m.Facts)
	m.last, m.Rollout.Status = d, d.Status
	if d.Mode != "" {
		m.Target.Labels[v1alpha1.ManagedLabel] = string(d.Mode)
	}
	if d.Attempt != "" {
		m.Target.Template.Annotations[v1alpha1.AttemptAnnotation] = d.Attempt
	}
	if d.Replicas != nil {
		m.Target.Replicas = *d.Replicas
	}
	switch {
	case d.Action == Manage:
		if m.Canary == nil {
			m.Canary = &flaggerv1.Canary{Spec: *m.Rollout.Spec.Canary.DeepCopy()}
			m.Canary.Labels = map[string]string{v1alpha1.WorkloadLabel: "web"}
		}
		m.Canary.Spec.Analysis.Interval, m.Canary.Spec.SkipAnalysis = d.Interval, d.Skip
	case d.Action == Suspend, d.Action == Restore && m.Canary != nil:
		m.Canary.Spec.Suspend = true
	case d.Action == Switch:
		m.Switched = true
	}
	return m
}

func (m *member) expect(phase v1alpha1.WorkloadPhase, reason string) *member {
	m.t.Helper()
	if s := m.last.Status; s.Phase != phase || s.Reason != reason {
		m.t.Fatalf("got %s/%s (%s), want %s/%s", s.Phase, s.Reason, s.Message, phase, reason)
	}
	return m
}

func (m *member) check(what string, ok bool) *member {
	m.t.Helper()
	if !ok {
		m.t.Fatalf("want %s; decision: %+v", what, m.last)
	}
	return m
}

func (m *member) open(gate flaggerv1.HookType) bool { return Open(gate, &m.Facts) }

package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Action is the kind of work that a decision asks for.
type Action int

const (
	// Wait changes nothing.
	Wait Action = iota
	// Check asks for preflight, and then for a new decision.
	Check
	// Mark guards and stamps the target, and creates nothing.
	Mark
	// Manage brings the Canary, its companions and both workloads to what the decision says.
	Manage
	// Restore stops Flagger and brings the target back, while the primary serves.
	Restore
	// Switch sends all traffic to the target.
	Switch
	// Suspend stops Flagger, and nothing else.
	Suspend
	// Remove deletes what Flagger and the agent made, and takes the marks off.
	Remove
	// Abandon takes the marks and hooks off, and leaves the rest running.
	Abandon
)

// Decision is the new status, which is stored first, and the state to bring about.
type Decision struct {
	Status v1alpha1.WorkloadRolloutStatus
	Action Action
	// After is when to decide again if nothing changes. It is zero at rest.
	After time.Duration

	// Mode guards the target.
	Mode v1alpha1.AdmissionMode
	// Attempt goes on the target's template, unless it is empty.
	Attempt string
	// Replicas and PrimaryReplicas are nil to leave the count alone.
	Replicas, PrimaryReplicas *int32
	// Floor and PrimaryFloor replace the minimum of the two HPAs, unless they are zero.
	Floor, PrimaryFloor int32
	// PrimaryDeadline is the primary's progressDeadlineSeconds, unless it is zero.
	PrimaryDeadline int32
	// Interval and Skip are the Canary's analysis interval and skipAnalysis.
	Interval string
	Skip     bool
	// SaveBaseline marks the target's template as the one to hand back.
	SaveBaseline bool
	// RestoreBaseline puts that template, and the promoted config, back in the target.
	RestoreBaseline bool
	// KeepPaused leaves an update that was never analysed paused at a hand-back.
	KeepPaused bool
}

// recheck is how often a blocked workload is checked again; the agent does not watch what preflight reads.
const recheck = 10 * time.Second

// decider builds a Decision.
type decider struct {
	*Facts
	Decision
}

// Decide says where the release stands and what to do next.
func Decide(f *Facts) Decision {
	d := &decider{Facts: f}
	d.Status = *f.Rollout.Status.DeepCopy()
	old := d.Status.WorkloadReport
	d.Status.WorkloadReport = v1alpha1.WorkloadReport{
		Serving: old.Serving, Findings: old.Findings, IntervalSeconds: int32(f.interval().Seconds()),
	}
	d.Status.ObservedGeneration, d.Status.Wanted, d.Status.ClearToApply = f.Rollout.Generation, f.wanted(), false
	d.Interval = f.policyInterval()
	if f.Canary != nil {
		d.Status.CanaryPhase = string(f.Canary.Status.Phase)
	}
	if f.Checked {
		d.Status.Findings = f.Findings
	}

	switch {
	case f.deleting():
		d.leave()
	case f.isSpecUnsupported() && (f.Target == nil || f.Target.Mode() != v1alpha1.RefuseHandingBack && (f.Foreign() || !f.Initialized())):
		d.reportUnsupportedSpec()
	case f.Target == nil:
		d.Status.ClearToApply = true
		d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonWorkloadNotFound, "%s %s/%s does not exist yet",
			f.Rollout.Spec.Canary.TargetRef.Kind, f.Rollout.Namespace, f.Rollout.Name)
	case f.Target.Mode() == v1alpha1.RefuseHandingBack:
		d.handBack()
	case f.Foreign():
		d.adopt()
	case !f.Initialized():
		d.takeOver()
	default:
		d.manage()
	}
	d.setConditions()
	return d.Decision
}

// report sets the phase, and returns how long the workload has been in it for that reason.
func (d *decider) report(phase v1alpha1.WorkloadPhase, reason, format string, args ...any) time.Duration {
	d.Status.Phase, d.Status.Reason, d.Status.Message = phase, reason, fmt.Sprintf(format, args...)
	d.Status.Since = d.Rollout.Status.Since
	if old := &d.Rollout.Status; old.Phase != phase || old.Reason != reason || old.Wanted != d.Status.Wanted {
		d.Status.Since = d.now()
	}
	return d.Now.Sub(d.Status.Since.Time)
}

func (d *decider) reportUnsupportedSpec() {
	d.Status.ClearToApply = false
	d.report(v1alpha1.WorkloadBlocked, v1alpha1.ReasonAgentOutdated,
		"the agent is older than the hub and does not know %.500s; upgrade it, or see the Fleet's status for why its upgrade waits", strings.Join(d.Rollout.UnknownFields, ", "))
}

func (d *decider) fail(failure *v1alpha1.Failure) {
	d.Status.Failure = failure
	d.report(v1alpha1.WorkloadFailed, failure.Reason, "%s", failure.Message)
}

func failure(reason, format string, args ...any) *v1alpha1.Failure {
	return &v1alpha1.Failure{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// now is the time as the API stores it.
func (d *decider) now() metav1.Time { return metav1.NewTime(d.Now).Rfc3339Copy() }

// reached reports whether elapsed has reached limit. If not, it asks for a new decision when it will have.
func (d *decider) reached(elapsed, limit time.Duration) bool {
	if left := limit - elapsed; left > 0 && (d.After == 0 || left < d.After) {
		d.After = left
	}
	return elapsed >= limit
}

// cleared reports whether preflight lets the workload go on.
func (d *decider) cleared() bool {
	if !d.Checked {
		d.Action = Check
		return false
	}
	var blockers []string
	for _, finding := range d.Findings {
		if finding.Blocking {
			blockers = append(blockers, finding.Object+" "+finding.Message)
		}
	}
	if len(blockers) > 0 {
		d.report(v1alpha1.WorkloadBlocked, v1alpha1.ReasonPreflightFailed, "%s", strings.Join(blockers, ". "))
		d.reached(0, recheck)
	}
	return len(blockers) == 0
}

// setConditions follows kstatus: Ready, and while that is false either Reconciling or Stalled.
func (d *decider) setConditions() {
	s := &d.Status
	set := func(kind string, status metav1.ConditionStatus) {
		meta.SetStatusCondition(&s.Conditions, metav1.Condition{
			Type: kind, Status: status, Reason: s.Reason, Message: s.Message,
			ObservedGeneration: s.ObservedGeneration, LastTransitionTime: d.now(),
		})
	}
	ready, abnormal := metav1.ConditionFalse, "Reconciling"
	if s.Phase.Serves() {
		ready, abnormal = metav1.ConditionTrue, ""
	} else if s.Phase == v1alpha1.WorkloadFailed || s.Phase == v1alpha1.WorkloadBlocked {
		abnormal = "Stalled"
	}
	s.Conditions = slices.DeleteFunc(s.Conditions, func(c metav1.Condition) bool { return c.Type != "Ready" && c.Type != abnormal })
	set("Ready", ready)
	if abnormal != "" {
		set(abnormal, metav1.ConditionTrue)
	}
}

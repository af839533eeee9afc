package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/batch"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// lostAfter is how long a Flagger that was asked to tick may take to notice an attempt. In its Failed phase it can
// record a template as seen without analysing it, and then only a new attempt helps.
const lostAfter = 25 * time.Second

func (d *decider) newAttempt() {
	run := d.Status.Run
	run.Number++
	// The time keeps attempts apart across WorkloadRollouts, whose numbers start again.
	run.Attempt, run.Mark, run.StepSince = fmt.Sprintf("%d.%d", run.Number, d.Now.Unix()), d.mark(), d.now()
}

func (d *decider) skipping() bool { return d.Rollout.Spec.Canary.SkipAnalysis || d.skipOnce() }

// follow tracks the admitted run, and ends it when Flagger has.
func (d *decider) follow() {
	run := d.Status.Run
	copied := d.Primary != nil && d.Primary.Attempt() == run.Attempt
	failed := d.in(flaggerv1.CanaryPhaseFailed) && d.mark() != run.Mark
	if failed && !copied && d.overtaken() {
		failed, run.Restarted, run.Paced, run.Step = false, true, false, 0
		d.newAttempt()
	}
	if !copied && !d.promoting() && !failed {
		d.countSteps()
		run.Skip = run.Skip || run.Wanted == d.wanted() && d.skipping()
		// Flagger looks at skipAnalysis before it asks the rollback hook, so a ready run that skips cannot be stopped.
		if run.Abort == nil && (!run.Skip || !d.Running() || !d.Target.RolledOut()) {
			run.Abort = d.abortCause()
		}
	}
	switch {
	case copied || d.promoting():
		d.promote(failed)
	case failed || run.Abort != nil && !d.Running():
		run.Ended, run.Failure = true, d.failureCause()
	case run.Abort != nil || d.Running() && d.Canary.Status.FailedChecks >= d.Canary.GetAnalysisThreshold():
		d.report(v1alpha1.WorkloadProgressing, v1alpha1.ReasonAborting, "%s", d.failureCause().Message)
		d.abort(run.Step == 0 || d.Target.Digest != run.Template && d.Canary.Status.CanaryWeight == 0)
	default:
		d.analyse()
	}
	if run.Ended {
		return
	}
	if d.Target.Mode() == v1alpha1.RefusePromoting {
		d.Mode = v1alpha1.RefusePromoting
	}
	d.PrimaryFloor = run.Size
	d.Status.Step, d.Status.Steps, d.Status.Weight = run.Step, d.steps(), d.weight()
	d.Status.FailedChecks, d.Status.Failure = int32(d.Canary.Status.FailedChecks), run.FailedCheck
	d.Status.Batches = batch.Count(&d.Status, d.Pods)
	if run.Wanted != d.wanted() {
		d.Status.Failure = nil
		d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonAborting, "waiting for the run of the release before to end")
	}
}

// abortCause is nil while the run may go on.
func (d *decider) abortCause() *v1alpha1.Failure {
	run := d.Status.Run
	switch {
	case d.deleting():
		return failure(v1alpha1.ReasonAborted, "the workload is leaving the rollout")
	case run.Wanted != d.wanted():
		return failure(v1alpha1.ReasonAborted, "another release took its place")
	case d.Rollout.Spec.Release.Abort:
		return failure(v1alpha1.ReasonAborted, "the release was aborted")
	case d.Target.Digest != run.Template || d.config() != run.Config || run.Step > 0 && d.Target.Attempt() != run.Attempt:
		// Forgetting what the run was about lets the same template be analysed again, should it come back.
		run.Config = "changed"
		return failure(v1alpha1.ReasonAborted, "the template or its config changed during the analysis")
	case d.Target.Paused && !d.Target.PausedByPennant() && !d.Target.RolledOut():
		return failure(v1alpha1.ReasonAborted, "%s was paused before its pods were ready", d.Target)
	case run.Step > 0 && d.Target.Observed && d.Target.Available == 0:
		// Flagger runs no check on an unready canary, and would keep sending it traffic until the deadline.
		return failure(v1alpha1.ReasonNotReady, "the canary lost all its pods: %s", d.unready(d.Target))
	}
	var waitingFor string
	switch {
	case !d.Target.RolledOut():
		waitingFor = d.unready(d.Target)
	case !run.Skip && d.Primary != nil && !d.Primary.RolledOut():
		waitingFor = d.unready(d.Primary)
	case !d.Running() && !d.awaitingUserHook():
		waitingFor = "Flagger has not started the analysis; check that Flagger runs, and its log"
	default:
		run.UnreadySince = nil
		return nil
	}
	run.UnreadySince = cmp.Or(run.UnreadySince, new(d.now()))
	if d.reached(d.Now.Sub(run.UnreadySince.Time), d.timeout()) {
		return failure(v1alpha1.ReasonNotReady, "after %s, %s", d.timeout(), waitingFor)
	}
	return nil
}

// awaitingUserHook reports whether the policy's own gate keeps Flagger waiting, which it may do for any time.
func (d *decider) awaitingUserHook() bool {
	return d.in(flaggerv1.CanaryPhaseWaiting) && slices.ContainsFunc(d.analysis().Webhooks, ConfirmsRollout)
}

func (d *decider) failureCause() *v1alpha1.Failure {
	run := d.Status.Run
	// Flagger zeroes its count when it fails, so the last report says whether checks or readiness ended the run.
	checks := max(d.Rollout.Status.FailedChecks, int32(d.Canary.Status.FailedChecks))
	switch {
	case run.Abort != nil:
		return run.Abort
	case run.FailedCheck != nil && (run.UnreadySince == nil || int(checks) >= d.Canary.GetAnalysisThreshold()):
		return run.FailedCheck
	case run.UnreadySince != nil && d.Primary != nil && !d.Primary.RolledOut():
		return failure(v1alpha1.ReasonNotReady, "%s", d.unready(d.Primary))
	case run.UnreadySince != nil:
		// Flagger has removed the pods that could say why.
		return failure(v1alpha1.ReasonNotReady, "the canary passed its progress deadline: %s", d.Rollout.Status.Message)
	default:
		return failure(v1alpha1.ReasonAnalysisFailed, "Flagger failed the canary; its log says why, under %[2]s.%[1]s", d.Canary.Namespace, d.Canary.Name)
	}
}

// abort gets Flagger to its rollback hook, which it reaches only when the target is ready. So an unready target is
// scaled to the pods that are: to none if it has no traffic.
func (d *decider) abort(noTraffic bool) {
	d.tick("abort", d.Target.RolledOut())
	switch {
	case d.promoting():
	case d.Target.RolledOut() || !d.Target.Observed:
		d.Floor = d.Target.Replicas
	case noTraffic:
		d.Replicas = ptr.To[int32](0)
	case d.Target.Kind == workload.Deployment || d.Target.Available == 0:
		d.Replicas, d.Floor = new(min(d.Target.Available, d.Target.Replicas)), d.Target.Available
	}
}

// analyse keeps the canary one batch ahead of its weight.
func (d *decider) analyse() {
	run := d.Status.Run
	if !d.Running() && !d.in(flaggerv1.CanaryPhaseWaiting) && (run.Skip || d.Primary.RolledOut()) &&
		d.reached(d.Now.Sub(run.StepSince.Time), lostAfter) {
		d.newAttempt()
	}
	d.Attempt = run.Attempt
	if d.sizable() {
		d.Replicas, d.Floor = new(d.nextSize()), d.nextSize()
		if d.Bounds != nil {
			*d.Replicas = max(*d.Replicas, d.Target.Replicas)
		}
	}
	if run.Skip {
		d.Mode = v1alpha1.RefusePromoting
		d.Skip = d.prepared() && d.Target.Mode() == v1alpha1.RefusePromoting
	}
	d.pace()

	switch spec := &d.Rollout.Spec; {
	case run.Skip:
		d.report(v1alpha1.WorkloadPromoting, v1alpha1.ReasonAnalysisSkipped, "promoting without analysis: %s", d.unready(d.Target))
	case d.awaitingUserHook() && d.Target.RolledOut():
		d.report(v1alpha1.WorkloadProgressing, v1alpha1.ReasonStarting, "waiting for the policy's confirm-rollout hook")
	case run.Step == 0 || !d.Target.RolledOut():
		d.report(v1alpha1.WorkloadProgressing, v1alpha1.ReasonStarting, "%s", d.unready(d.Target))
	case spec.Suspend:
		d.report(v1alpha1.WorkloadProgressing, v1alpha1.ReasonRolloutSuspended, "suspended at step %d of %d; checks go on", run.Step, d.steps())
	case spec.Release.HoldPromotion && d.in(flaggerv1.CanaryPhaseWaitingPromotion):
		d.report(v1alpha1.WorkloadAwaitingApproval, v1alpha1.ReasonAnalysed, "passed its analysis; checks go on until it is approved")
	default:
		d.report(v1alpha1.WorkloadProgressing, v1alpha1.ReasonAnalysing, "step %d of %d", run.Step, d.steps())
	}
}

// nextSize is the number of canary pods that Flagger's next step needs.
func (d *decider) nextSize() int32 {
	run := d.Status.Run
	if run.Skip || len(run.Sizes) == 0 {
		return run.Size
	}
	size := run.Sizes[min(int(run.Step), len(run.Sizes)-1)]
	if d.Bounds == nil && run.Step >= d.steps() {
		return run.Size
	}
	return size
}

// prepared reports whether the target is what the run is about, at the size that the next step needs.
func (d *decider) prepared() bool {
	run := d.Status.Run
	return d.Target.Attempt() == run.Attempt && d.Target.Stamp() == run.Template && d.Target.Digest == run.Template &&
		(!d.sizable() || d.Target.Replicas >= d.nextSize())
}

// promote waits for the primary. Flagger does so itself only after an analysis.
func (d *decider) promote(failed bool) {
	run := d.Status.Run
	if d.Primary == nil {
		d.report(v1alpha1.WorkloadPromoting, v1alpha1.ReasonRollingOut, "waiting for Flagger to create the primary again")
		return
	}
	d.PrimaryDeadline = min(d.Target.ProgressDeadline, max(int32(d.timeout().Seconds()), d.Target.MinReadySeconds+1))
	if d.sizable() && d.Bounds == nil && d.Primary.Replicas < run.Size {
		d.PrimaryReplicas = &run.Size
	}
	elapsed := d.report(v1alpha1.WorkloadPromoting, v1alpha1.ReasonRollingOut, "%s", d.unready(d.Primary))
	switch {
	case d.Running():
		if d.Floor = run.Size; len(run.Sizes) > 0 {
			d.Floor = run.Sizes[len(run.Sizes)-1]
		}
		d.pacePromotion()
	case d.Primary.RolledOut():
		run.Ended, d.Status.Origin, d.Status.Serving = true, &run.Origin, run.Release
		d.SaveBaseline = d.Target.Digest == run.Template
	case failed || d.Primary.Stalled || d.Primary.Kind == workload.DaemonSet && d.reached(elapsed, d.timeout()):
		run.Ended = true
		run.Failure = failure(v1alpha1.ReasonPromotionFailed, "the primary did not roll out, and %d of its pods still run the template before: %s",
			d.Primary.Pods-d.Primary.Updated, d.unready(d.Primary))
	default:
		// The template stays locked until the run has ended and it is saved.
		d.Mode = v1alpha1.RefusePromoting
	}
}

func (d *decider) steps() int32 {
	return int32(cmp.Or(d.analysis().Iterations, len(batch.Weights(d.analysis()))))
}

// countSteps remembers Flagger's progress, which its status forgets while it waits for promotion.
func (d *decider) countSteps() {
	if !d.Running() {
		return
	}
	step := min(int32(d.Canary.Status.Iterations), d.steps())
	for i, weight := range batch.Weights(d.analysis()) {
		if int(weight) <= d.Canary.Status.CanaryWeight {
			step = int32(i + 1)
		}
	}
	if d.in(flaggerv1.CanaryPhaseWaitingPromotion) {
		step = d.steps()
	}
	if run := d.Status.Run; step > run.Step {
		run.Step, run.StepSince = step, d.Canary.Status.LastTransitionTime
	}
}

// weight is the canary's share of the traffic. The requests that an A/B test matches are no share.
func (d *decider) weight() int32 {
	a, status, step := d.analysis(), &d.Canary.Status, int(d.Status.Run.Step)
	weights := batch.Weights(a)
	switch {
	case !d.Running() || d.in(flaggerv1.CanaryPhaseFinalising) || step == 0:
		return 0
	case len(weights) > 0:
		return cmp.Or(int32(status.CanaryWeight), weights[min(step, len(weights))-1])
	case len(a.Match) == 0 && d.Canary.Spec.Provider != flaggerv1.KubernetesProvider && (d.promoting() || status.Iterations > a.Iterations):
		return 100
	default:
		return 0
	}
}

package verdict

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/batch"
)

// manage decides for a workload that Flagger has.
func (d *decider) manage() {
	d.Action, d.Mode, d.PrimaryDeadline = Manage, v1alpha1.AdmitOpen, d.Target.ProgressDeadline
	if d.active() {
		d.follow()
	}
	switch {
	case d.active():
	case d.Running():
		d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonAborting, "ending an analysis that belongs to no release")
		d.abort(true)
	case d.Target.Mode() == "":
		d.reportInitializing()
	case d.rewired():
		d.handBack()
		return
	default:
		d.idle()
	}
	// The verdict of a run on someone else's template is not the release's.
	if d.Target.Mode() != "" && d.Target.Drifted() && d.applied() && d.Status.Phase != v1alpha1.WorkloadBlocked {
		d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonDrifted,
			"the pod template of %s was changed outside the release, and stays so until Flux applies it again; that change: %s", d.Target, d.Status.Message)
	}
}

func (d *decider) active() bool { return d.Status.Run != nil && !d.Status.Run.Ended }

// idle gives the verdict, or starts the run that will.
func (d *decider) idle() {
	d.Status.ClearToApply = true
	d.PrimaryReplicas = d.declaredReplicas()
	// Flagger 1.44 leaves the traffic on the target when a promotion fails.
	if d.Canary.Status.CanaryWeight == 0 {
		d.Replicas = ptr.To[int32](0)
	}
	spec, run := &d.Rollout.Spec, d.Status.Run
	switch {
	case d.isSpecUnsupported():
		d.reportUnsupportedSpec()
	case !d.applied():
		d.reportAwaitingApply()
	case d.Promoted() && (d.Primary.RolledOut() || d.isOrigin()):
		// A release that leaves the pods alone can still bring a Service or a policy that would lose them.
		if d.Status.Settled == d.wanted() || d.ran() || d.skipOnce() || d.cleared() {
			d.settle()
		}
	case run != nil && run.Failure != nil && run.Wanted == d.wanted() && run.Template == d.Target.Digest && run.Config == d.config():
		d.Status.Step, d.Status.Steps = run.Step, d.steps()
		d.fail(run.Failure)
	case spec.Release.Abort:
		d.fail(failure(v1alpha1.ReasonAborted, "the release was aborted"))
	case d.Target.Paused && !d.Target.PausedByPennant():
		d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonPausedByUser, "%s is paused; resume it to have the change analysed", d.Target)
	case spec.Suspend && !d.skipOnce():
		d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonRolloutSuspended, "the rollout is suspended; the analysis starts when it is resumed")
	case d.skipOnce() || d.cleared():
		d.start()
	}
}

// isOrigin reports whether the primary has the template that it last rolled out in full.
func (d *decider) isOrigin() bool {
	o := d.Status.Origin
	return o != nil && o.Template == d.Primary.Stamp() && o.Attempt == d.Primary.Attempt()
}

// ran reports whether a run of this release put the template on the primary.
func (d *decider) ran() bool {
	run := d.Status.Run
	return run != nil && run.Wanted == d.wanted() && run.Attempt != "" && run.Attempt == d.Primary.Attempt()
}

// skipOnce reports whether this release may skip analysis. That covers what Flux applied for it and no later change.
func (d *decider) skipOnce() bool {
	return d.Rollout.Spec.Release.SkipAnalysis && d.Status.Settled != d.wanted() && !d.Target.Drifted()
}

// settle reports a primary that has the target's template and config.
func (d *decider) settle() {
	release, run := d.Rollout.Spec.Release, d.Status.Run
	if !d.isOrigin() {
		d.Status.Origin = &v1alpha1.Origin{Template: d.Primary.Stamp(), Attempt: d.Primary.Attempt(), Batch: 1}
		d.SaveBaseline = true
	}
	if !d.Target.Drifted() {
		d.Status.Settled, d.Status.Serving = d.wanted(), release.Name
	}
	switch {
	case d.ran() && run.Skip:
		d.report(v1alpha1.WorkloadPromoted, v1alpha1.ReasonAnalysisSkipped, "promoted without analysis")
	case d.ran():
		d.Status.Step, d.Status.Steps = d.steps(), d.steps()
		d.report(v1alpha1.WorkloadPromoted, v1alpha1.ReasonAnalysed, "passed its analysis")
	case d.Status.Origin.Attempt == "" && d.Status.Origin.Release == release.Name:
		d.report(v1alpha1.WorkloadInstalled, v1alpha1.ReasonFirstInstall, "installed, with nothing to compare it with")
	default:
		d.report(v1alpha1.WorkloadPromoted, v1alpha1.ReasonUnchanged, "the primary already runs this template and config")
	}
	// Scaling up makes a Deployment unavailable for a moment too.
	if since := d.Primary.UnavailableSince; !since.IsZero() && d.reached(d.Now.Sub(since), 2*d.interval()) {
		d.Status.Unhealthy = d.unready(d.Primary)
	}
}

// start admits a run. The new attempt on the template makes Flagger see a change even where its own hashes would not:
// after a failure, after a revert in the middle of an analysis, and when only the config changed.
func (d *decider) start() {
	run := &v1alpha1.Run{
		Template: d.Target.Digest,
		Wanted:   d.wanted(), Config: d.config(), Size: max(d.size(), 1), Started: d.now(),
		Gated: d.Rollout.Spec.ReadinessGate && Routed(d.Rollout.Spec.Canary.Provider),
	}
	if release := d.Rollout.Spec.Release; !d.Target.Drifted() {
		run.Release, run.Wave = release.Name, release.Wave
	}
	if last := d.Status.Run; last != nil {
		run.Number = last.Number
	}
	run.Sizes = []int32{run.Size}
	if d.sizable() && !d.skipping() {
		run.Sizes = batch.Sizes(d.analysis(), run.Size, d.Bounds != nil)
	}
	run.Batch = int32(len(run.Sizes) + 1)
	d.Status.Run, d.Status.ClearToApply, d.Replicas = run, false, nil
	d.newAttempt()
	d.follow()
}

func (d *decider) reportAwaitingApply() {
	d.report(v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingApply, "waiting for Flux to apply the release to %s", d.Target)
}

func (d *decider) reportInitializing() time.Duration {
	return d.report(v1alpha1.WorkloadTakingOver, v1alpha1.ReasonInitializing, "Flagger is taking over %s", d.Target)
}

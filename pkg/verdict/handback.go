package verdict

import (
	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// leave decides for a WorkloadRollout that is being deleted.
func (d *decider) leave() {
	policy := d.Rollout.Spec.OnDelete
	switch {
	case d.Foreign():
		d.Action = Abandon
	case d.Target == nil || policy == v1alpha1.DeleteRemove || d.Canary == nil && d.Target.Mode() == "":
		d.remove()
		return
	case d.Target.Mode() == v1alpha1.RefuseHandingBack || !d.Initialized():
		d.handBack()
		return
	case d.active() || d.Running():
		d.Action, d.Mode = Manage, v1alpha1.AdmitOpen
		if d.active() {
			d.follow()
		} else {
			d.abort(true)
		}
		d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonAborting, "waiting for Flagger to end its run")
		return
	case policy == v1alpha1.DeleteKeepCanary || d.Status.Origin == nil:
		// An adopted Canary that has promoted nothing since has no known good template, and is left as it was found.
		d.Action = Abandon
	default:
		d.handBack()
		return
	}
	d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonDraining, "removing what the rollout added")
}

// remove lets Flagger's last tick end first. One that outlived the Canary would point the Service at the primary again,
// and mark it so that Flux does not prune it.
func (d *decider) remove() {
	if d.Canary != nil && !d.Canary.Spec.Suspend {
		d.Action = Suspend
		d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonAborting, "stopping Flagger")
		return
	}
	quiet := d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonDraining, "removing what the rollout added")
	if d.Canary == nil || d.reached(quiet, settling) {
		d.Action = Remove
	}
}

// handBack takes the workload from Flagger, also to undo a takeover. The primary serves until the target is ready to,
// and stays until the proxies have caught up.
func (d *decider) handBack() {
	d.Mode, d.Attempt, d.Status.Serving = v1alpha1.RefuseHandingBack, "", d.Rollout.Status.Serving
	if d.active() {
		d.Status.Run.Ended = true
	}
	begun := d.Target.Mode() == v1alpha1.RefuseHandingBack
	changed := d.Status.Origin != nil && d.Status.Origin.Template != d.Target.Digest
	d.KeepPaused = d.Target.PausedByPennant() && changed
	d.RestoreBaseline = !begun && !d.KeepPaused && d.Status.Origin != nil

	// A target that never lost the traffic keeps its size.
	size := d.Target.Replicas
	if d.Initialized() || size == 0 {
		size = max(d.size(), size)
	}
	if !begun && d.Canary == nil && size == 0 {
		size = 1
	}
	d.Replicas, d.Floor = new(size), size

	serves := d.Target.RolledOut() && d.Target.Replicas >= size
	if d.KeepPaused {
		serves = d.Target.Observed && d.Target.Available >= size
	}
	switch {
	case !begun || d.Canary != nil && !d.Canary.Spec.Suspend || !serves && !d.Switched:
		d.Action = Restore
		d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonRestoring, "the primary serves until the target can: %s", d.unready(d.Target))
	case !d.Switched:
		d.Action = Switch
		d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonRestoring, "sending all traffic to %s", d.Target)
	case d.reached(d.report(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonDraining, "%s serves; draining the primary", d.Target), drain):
		d.Action = Remove
	default:
		d.Action = Wait
	}
}

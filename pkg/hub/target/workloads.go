package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

// workload is what the cluster says of one workload and this attempt.
type workload struct {
	v1alpha1.Workload
	v1alpha1.WorkloadReport
	// clear lets the pin move.
	clear bool
	// since is when the agent's report last changed.
	since metav1.Time
}

func (w workload) String() string { return w.Namespace + "/" + w.Name }

func (w workload) with(phase v1alpha1.WorkloadPhase, reason, format string, args ...any) workload {
	w.Phase, w.Reason, w.Message = phase, reason, fmt.Sprintf(format, args...)
	return w
}

// syncWorkloads reads each workload's verdict, after telling it the release if it may write.
func (s *scope) syncWorkloads(ctx context.Context, want *wanted, write bool) ([]workload, error) {
	// A workload is on record before anything is made for it, so that no crash can hide it from the hand-back.
	status := &s.target.Status
	listed := len(status.Workloads)
	for _, r := range want.rollouts {
		if !slices.ContainsFunc(status.Workloads, func(w v1alpha1.WorkloadStatus) bool { return isWorkload(r.Workload, w) }) {
			status.Workloads = append(status.Workloads, v1alpha1.WorkloadStatus{Kind: r.Workload.Kind, Namespace: r.Workload.Namespace, Name: r.Workload.Name})
		}
	}
	if len(status.Workloads) > listed {
		if err := s.saveStatus(ctx); err != nil {
			return nil, err
		}
	}
	workloads := make([]workload, len(want.rollouts))
	for i, r := range want.rollouts {
		sync := s.syncFlagger
		if r.object == nil {
			sync = s.syncArgo
		}
		var err error
		if workloads[i], err = sync(ctx, want, r, write); err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

func (s *scope) syncFlagger(ctx context.Context, want *wanted, r rollout, write bool) (workload, error) {
	w := workload{Workload: r.Workload}.with(v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingAgent, "waiting for the agent")
	live, err := s.pool.Rollouts.Get(ctx, s.conn, client.ObjectKeyFromObject(r.object))
	switch {
	case errors.Is(err, members.ErrKindMissing):
		return w.with(v1alpha1.WorkloadBlocked, v1alpha1.ReasonAwaitingAgent, "the agent is not installed yet; the Fleet's status says why"), nil
	case apierrors.IsNotFound(err) && write:
		return s.write(ctx, want, w, r.object)
	case err != nil:
		return w, client.IgnoreNotFound(err)
	case live.DecodeError != "":
		return w.with(v1alpha1.WorkloadBlocked, v1alpha1.ReasonInvalidSpec, "its WorkloadRollout cannot be decoded; correct this value in the cluster: %s", live.DecodeError), nil
	case live.DeletionTimestamp != nil:
		return w.with(v1alpha1.WorkloadHandingBack, v1alpha1.ReasonHandingBack, "an earlier rollout is being handed back"), nil
	case s.isOwnedByOtherHub(live):
		return w.with(v1alpha1.WorkloadBlocked, v1alpha1.ReasonWorkloadClaimed,
			"Application %s/%s of another hub (%s) already has a rollout for it; remove one of the two or, if that hub is gone, "+
				"run `kubectl -n %s annotate workloadrollout %s %s-` in the cluster",
			live.Spec.Owner.Namespace, live.Spec.Owner.Application, live.Annotations[v1alpha1.HubAnnotation], live.Namespace, live.Name, v1alpha1.HubAnnotation), nil
	case s.claimed(live, want):
		owner := live.Spec.Owner
		return w.with(v1alpha1.WorkloadBlocked, v1alpha1.ReasonWorkloadClaimed,
			"Application %s/%s already has a rollout for it, through Target %s; remove one of the two", owner.Namespace, owner.Application, owner.Target), nil
	}
	// Traffic is where it is, whichever release the agent last spoke of.
	w.Serving, w.Weight, w.CanaryPhase = live.Status.Serving, live.Status.Weight, live.Status.CanaryPhase
	told, wanted := live.Spec.Release, r.object.Spec.Release
	if write && (v1alpha1.Digest(live.Spec) != v1alpha1.Digest(r.object.Spec) || live.Annotations[v1alpha1.HubAnnotation] == "") {
		updated := &v1alpha1.WorkloadRollout{ObjectMeta: *live.ObjectMeta.DeepCopy(), Spec: r.object.Spec}
		metav1.SetMetaDataAnnotation(&updated.ObjectMeta, v1alpha1.HubAnnotation, s.hubID)
		// The write changes no generation if it only adds the annotation, or fields that the cluster's CRD drops.
		if w, err = s.write(ctx, want, w, updated); err != nil || w.Reason != v1alpha1.ReasonAwaitingAgent || updated.Generation != live.Generation {
			return w, err
		}
	}
	if told.Name == wanted.Name && told.Attempt == wanted.Attempt && told.ApplyID == wanted.ApplyID && live.Status.ObservedGeneration == live.Generation {
		w.WorkloadReport, w.clear, w.since = live.Status.WorkloadReport, live.Status.ClearToApply, live.Status.Since
	}
	return w, nil
}

func (s *scope) isOwnedByOtherHub(live *v1alpha1.WorkloadRollout) bool {
	return cmp.Or(live.Annotations[v1alpha1.HubAnnotation], s.hubID) != s.hubID
}

// isStopping reports whether the Target aborts or rolls back, which must work with an agent of any version.
func (s *scope) isStopping() bool { return s.spec.Abort || s.spec.Purpose == v1alpha1.PurposeReturn }

// claimed reports whether another Target has the workload. One of the same Application yields it, if this release has
// moved the rollout away from its policy.
func (s *scope) claimed(live *v1alpha1.WorkloadRollout, want *wanted) bool {
	owner := live.Spec.Owner
	if owner.Namespace != s.target.Namespace || owner.Application != s.spec.Application {
		return true
	}
	return owner.Target != s.target.Name && slices.ContainsFunc(want.release.Spec.Snapshot.SyncPolicies, func(p v1alpha1.SyncPolicy) bool {
		return v1alpha1.TargetName(owner.Application, p.Name, s.spec.Cluster) == owner.Target &&
			slices.ContainsFunc(p.Rollouts, func(r v1alpha1.Rollout) bool {
				return r.Workload.Namespace == live.Namespace && r.Workload.Name == live.Name
			})
	})
}

// write creates or updates a WorkloadRollout.
func (s *scope) write(ctx context.Context, want *wanted, w workload, object *v1alpha1.WorkloadRollout) (workload, error) {
	member, err := s.conn.As(want.user)
	if err != nil {
		return w, err
	}
	// The CRD of an older agent would silently drop the fields that it lacks.
	validation := client.FieldValidation(metav1.FieldValidationStrict)
	if s.isStopping() {
		validation = metav1.FieldValidationIgnore
	}
	creating := object.UID == ""
	if creating {
		err = member.Create(ctx, object, validation)
	} else {
		err = member.Update(ctx, object, validation)
	}
	var status apierrors.APIStatus
	switch {
	case creating && apierrors.IsNotFound(err) && errors.As(err, &status) && status.Status().Details != nil && status.Status().Details.Kind == "namespaces":
		w.clear = true // nothing can be live there
		return w.with(v1alpha1.WorkloadPending, v1alpha1.ReasonWorkloadNotFound, "the namespace %s does not exist", w.Namespace), nil
	case apierrors.IsBadRequest(err) && strings.Contains(err.Error(), "unknown field"):
		return w.with(v1alpha1.WorkloadBlocked, v1alpha1.ReasonAgentOutdated,
			"the cluster's agent is older than the hub; upgrade it and its CRD, or see the Fleet's status for why its upgrade waits: %v", err), nil
	case apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err):
		return w, nil // the cache was behind, and will say when it has caught up
	}
	return w, err
}

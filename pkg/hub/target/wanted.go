package target

import (
	"slices"
	"time"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/render"
	"github.com/pennant-cd/pennant/pkg/tenancy"
)

// wanted is the wanted release, rendered for this cluster.
type wanted struct {
	release  *v1alpha1.Release
	revision string
	flux     render.FluxObject
	applyID  string
	timeout  time.Duration
	// user is who Pennant acts as in the cluster.
	user     string
	rollouts []rollout
	// unguarded names a workload whose rollout the cluster cannot run.
	unguarded string
}

type rollout struct {
	v1alpha1.Rollout
	// object is nil for a Rollout of Argo's.
	object *v1alpha1.WorkloadRollout
}

func (s *scope) render(release *v1alpha1.Release) (*wanted, error) {
	snapshot := &release.Spec.Snapshot
	policy, err := render.ForCluster(snapshot.Policy(s.spec.Policy), s.spec.Overrides)
	if err != nil {
		return nil, blocked(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	limits, err := s.limits(policy)
	if err != nil {
		return nil, blocked(v1alpha1.ReasonForbidden, "%v", err)
	}
	want := &wanted{
		release: release, revision: snapshot.RevisionOf(policy.Name).Short(), timeout: render.SyncTimeout(policy).Duration,
		user: tenancy.User(s.target.Namespace, limits),
		flux: render.Flux(render.Sync{
			Application: s.app, Snapshot: snapshot, Policy: policy, Cluster: s.spec.Cluster,
			Kubeconfig: s.member.Kubeconfig, ServiceAccountName: limits.ServiceAccountName,
		}),
	}
	want.applyID = pinOf(want.flux)
	// A refused edit leaves the rollbacks to other authors' Releases working, but Flux never gets a new identity for it.
	author := snapshot.RestrictedAuthor
	if author == nil && syncerOf(s.flux).identity != syncerOf(want.flux).identity {
		author = s.app.GetRestrictedAuthor()
	}
	if err := tenancy.CheckAuthor(author, s.fleet); err != nil && s.spec.Fleet != "" {
		return nil, blocked(v1alpha1.ReasonForbidden, "%v", err)
	}
	for _, r := range policy.Rollouts {
		switch w := r.Workload; {
		case snapshot.Withheld:
		case s.conn == nil || !w.IsArgo() && !s.member.RolloutEnabled:
			want.unguarded = w.Kind + " " + w.Namespace + "/" + w.Name
		case w.IsArgo():
			want.rollouts = append(want.rollouts, rollout{Rollout: r})
		default:
			object, err := s.renderRollout(r, want)
			if err != nil {
				return nil, blocked(v1alpha1.ReasonInvalidSpec, "%v", err)
			}
			want.rollouts = append(want.rollouts, rollout{r, object})
		}
	}
	return want, nil
}

func (s *scope) renderRollout(r v1alpha1.Rollout, want *wanted) (*v1alpha1.WorkloadRollout, error) {
	w := r.Workload
	rendered, err := render.Policy(r, render.Site{Cluster: s.spec.Cluster, Namespace: w.Namespace, Flagger: s.fleet.Spec.Plugin.Flagger})
	onDelete := v1alpha1.DeleteHandBack
	if policy := r.RolloutPolicy; policy != nil && policy.RevertOnDeletion != nil && !*policy.RevertOnDeletion {
		onDelete = v1alpha1.DeleteKeepCanary
	}
	return &v1alpha1.WorkloadRollout{
		Namespace: w.Namespace, Name: w.Name, Annotations: map[string]string{v1alpha1.HubAnnotation: s.hubID},
		Spec: v1alpha1.WorkloadRolloutSpec{
			Owner: s.owner(),
			Release: v1alpha1.WantedRelease{
				Name: want.release.Name, Wave: s.spec.Wave, Attempt: s.spec.Attempt, ApplyID: want.applyID,
				SkipAnalysis: s.spec.SkipAnalysis, HoldPromotion: s.spec.HoldPromotion, Abort: s.spec.Abort,
			},
			Suspend:        slices.Contains(s.spec.SuspendRollouts, w.Namespace+"/"+w.Name),
			OnDelete:       onDelete,
			RenderedPolicy: rendered,
		},
	}, err
}

func (s *scope) owner() v1alpha1.RolloutOwner {
	return v1alpha1.RolloutOwner{Namespace: s.target.Namespace, Application: s.spec.Application, Target: s.target.Name}
}

// keeps reports whether a workload still has its rollout.
func (w *wanted) keeps(status v1alpha1.WorkloadStatus) bool {
	return slices.ContainsFunc(w.rollouts, func(r rollout) bool { return isWorkload(r.Workload, status) })
}

func isWorkload(w v1alpha1.Workload, status v1alpha1.WorkloadStatus) bool {
	return w.Kind == status.Kind && w.Namespace == status.Namespace && w.Name == status.Name
}

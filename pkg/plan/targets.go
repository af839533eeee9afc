package plan

import (
	"maps"
	"reflect"
	"slices"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/render"
)

type matcher = func(cluster string, labels map[string]string) []int32

// assignTargets gives each cluster's Targets its assignment. It returns those that change, and those that are done with.
func (s *State) assignTargets(where *placement, assignments []v1alpha1.Assignment) (changed, obsolete []*v1alpha1.Target) {
	obsolete, labels, matchers := where.leaving, s.Application.ChildLabels(), map[*v1alpha1.SyncPolicy]matcher{}
	// A Target that is being deleted keeps its name taken. Its successor is made once it is gone.
	taken, spec := map[string]bool{}, &v1alpha1.TargetSpec{}
	for _, t := range s.Targets {
		if t.DeletionTimestamp != nil {
			taken[t.Name] = true
		}
	}
	for i := range where.clusters {
		c, assignment := &where.clusters[i], assignments[i]
		for j, policy := range c.Policies {
			var live *v1alpha1.Target
			if k := slices.IndexFunc(c.Targets, func(t *v1alpha1.Target) bool { return t.Spec.Policy == policy }); k >= 0 {
				live = c.Targets[k]
			}
			needed := s.has(assignment.Release, policy) || assignment.Release == 0 && s.wanted(policy)
			if live == nil && !needed && (len(c.Targets) > 0 || !s.wanted(policy)) {
				continue
			}
			if live != nil && !needed && s.spent(live) {
				obsolete = append(obsolete, live)
				continue
			}
			*spec = s.targetSpec(c, policy, where.sites[i][j], assignment, live, matchers)
			if live == nil {
				t := &v1alpha1.Target{ObjectMeta: s.Application.Child(v1alpha1.TargetName(s.Application.Name, policy, c.Name)), Spec: *spec}
				if t.Finalizers = []string{v1alpha1.CleanupFinalizer}; !taken[t.Name] {
					changed = append(changed, t)
				}
			} else if labels, relabelled := v1alpha1.Relabel(live.Labels, labels); relabelled || !reflect.DeepEqual(&live.Spec, spec) {
				t := live.DeepCopy()
				t.Spec, t.Labels = *spec, maps.Clone(labels)
				changed = append(changed, t)
			}
		}
	}
	return changed, obsolete
}

// spent reports whether a Target has nothing in its cluster, for a policy that will not come back by a rollback.
func (s *State) spent(t *v1alpha1.Target) bool {
	latest := s.History.Latest()
	removed := t.Status.Phase == v1alpha1.TargetRemoved && t.Status.Attempt == t.Spec.Attempt
	return !s.has(latest.Spec.Number, t.Spec.Policy) &&
		(t.Spec.Release == 0 || removed && latest.Status.Phase == v1alpha1.ReleaseSucceeded)
}

func (s *State) targetSpec(
	c *Cluster, name string, at site, assignment v1alpha1.Assignment, live *v1alpha1.Target, matchers map[*v1alpha1.SyncPolicy]matcher,
) v1alpha1.TargetSpec {
	overrides := func(policy *v1alpha1.SyncPolicy) []int32 {
		if policy == nil || len(policy.Overrides) == 0 {
			return nil
		}
		if _, compiled := matchers[policy]; !compiled {
			matchers[policy], _ = render.OverrideMatcher(policy) // validate reports the error, and no Release has one
		}
		if matchers[policy] == nil {
			return nil
		}
		return matchers[policy](c.Name, c.Labels)
	}
	spec := v1alpha1.TargetSpec{
		Application: s.Application.Name, Policy: name, Fleet: at.fleet, Cluster: c.Name, ClusterKind: at.kind, Assignment: assignment,
	}
	if live != nil && s.Wait.Refuses() { // a refused destination must not bring another Fleet's credentials
		spec.Fleet, spec.ClusterKind = live.Spec.Fleet, live.Spec.ClusterKind
	}
	released := s.policyIn(assignment.Release, name)
	if live != nil && live.Spec.Attempt == assignment.Attempt {
		spec.Overrides = live.Spec.Overrides // a change of labels must not change a cluster outside its wave
	} else {
		spec.Overrides = overrides(released)
	}
	for _, other := range c.Policies {
		// A policy that was removed goes last, so that one that replaces it has adopted its objects by then.
		if s.has(assignment.Release, other) && (released == nil || assignment.Purpose != v1alpha1.PurposeReturn &&
			slices.Contains(released.Sync().DependsOn, v1alpha1.PolicyReference{Name: other})) {
			spec.After = append(spec.After, other)
		}
	}
	slices.Sort(spec.After)
	if i := slices.IndexFunc(s.Policies, func(p v1alpha1.SyncPolicy) bool { return p.Name == name }); i >= 0 {
		policy := &s.Policies[i]
		spec.SuspendSync, spec.SuspendRollouts = policy.Sync().Suspend, suspendedRollouts(policy, overrides(policy))
	}
	return spec
}

func suspendedRollouts(policy *v1alpha1.SyncPolicy, overrides []int32) (workloads []string) {
	for i := range policy.Rollouts {
		rollout := &policy.Rollouts[i]
		suspended := rollout.RolloutPolicy != nil && rollout.RolloutPolicy.Suspend
		for _, position := range overrides {
			if override := policy.Overrides[position].RolloutPolicy; override != nil && override.Suspend != nil {
				suspended = *override.Suspend
			}
		}
		if suspended {
			workloads = append(workloads, rollout.Workload.Namespace+"/"+rollout.Workload.Name)
		}
	}
	return workloads
}

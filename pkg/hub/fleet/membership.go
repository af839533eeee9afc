package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
)

// maxMembers keeps a Fleet's status within what etcd stores.
const maxMembers = 2000

// roster is who belongs to a Fleet.
type roster struct {
	members []v1alpha1.Member
	// absent says why each cluster that the spec lists is no member.
	absent []string
	// leaving are those that were members.
	leaving []v1alpha1.Member
}

// resolve picks a Fleet's members from the clusters of its namespace. A member keeps what was known of it. An error
// means that the spec must be mended, and that the last list stands until then.
func resolve(fleet *v1alpha1.Fleet, candidates []cluster.Candidate) (roster, error) {
	chosen, rollouts, err := selectors(fleet.Spec)
	if err != nil {
		return roster{}, err
	}
	known := map[v1alpha1.ClusterRef]v1alpha1.Member{}
	for _, member := range slices.Concat(fleet.Status.Leaving, fleet.Status.Clusters) {
		if fleet.Status.ObservedGeneration != fleet.Generation {
			member.Ready, member.Message = false, ""
		}
		known[member.ClusterRef] = member
	}
	unmet := map[v1alpha1.ClusterRef]bool{}
	for _, ref := range fleet.Spec.Clusters {
		unmet[ref] = true
	}

	var r roster
	deleting := !fleet.DeletionTimestamp.IsZero()
	byName := map[string]v1alpha1.Member{}
	for _, c := range candidates {
		listed := unmet[c.ClusterRef]
		delete(unmet, c.ClusterRef)
		member, was := known[c.ClusterRef]
		_, taken := byName[c.Name]
		switch {
		case !listed && !chosen.Matches(labels.Set(c.Labels)):
		case c.Leaving || c.Provisioning && !was: // a member that falls sick has not left
			if listed {
				r.absent = append(r.absent, c.Name+": "+whyAbsent(c))
			}
		case taken:
			return roster{}, fmt.Errorf("an AttachedCluster and a Cluster are both named %s; select only one of them", c.Name)
		case len(c.Name) > content.LabelValueMaxLength:
			return roster{}, fmt.Errorf("the name of %s %s has more than 63 characters; leave it out of spec.clusterSelector", c.Kind, c.Name)
		default:
			member.ClusterRef, member.Labels, member.Kubeconfig = c.ClusterRef, c.Labels, c.Kubeconfig
			enable(&member, !deleting && rollouts.Matches(labels.Set(c.Labels)))
			delete(known, c.ClusterRef)
			member.Held = c.Paused || fleet.Spec.Hold.Holds(c.Name)
			byName[c.Name] = member
		}
	}
	if len(byName) > maxMembers {
		return roster{}, fmt.Errorf("the Fleet selects %d clusters, and may have %d; split it in two", len(byName), maxMembers)
	}
	for _, ref := range fleet.Spec.Clusters {
		if !unmet[ref] {
			continue
		}
		missing := fmt.Errorf("%s %s/%s does not exist; create it, or take it out of spec.clusters", ref.Kind, fleet.Namespace, ref.Name)
		// In a new spec this may be a slip of the pen, which must not make the cluster that was meant leave, nor
		// let a release skip its wave. Under a spec that was accepted, the cluster has been deleted.
		if fleet.Status.AcceptedGeneration != fleet.Generation && !deleting {
			return roster{}, missing
		}
		r.absent = append(r.absent, missing.Error())
	}
	for _, member := range known {
		enable(&member, false)
		member.Held = fleet.Spec.Hold.Holds(member.Name)
		r.leaving = append(r.leaving, member)
	}
	r.members = slices.SortedFunc(maps.Values(byName), inOrder)
	slices.SortFunc(r.leaving, inOrder)
	slices.Sort(r.absent)
	return r, nil
}

func inOrder(a, b v1alpha1.Member) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind))
}

// enable forgets a readiness that was about the opposite wish.
func enable(member *v1alpha1.Member, enabled bool) {
	if member.RolloutEnabled != enabled {
		member.RolloutEnabled, member.Ready, member.Message = enabled, false, ""
	}
}

func whyAbsent(c cluster.Candidate) string {
	if c.Leaving {
		return "it is being deleted"
	}
	return "it joins when Cluster API reports it Available"
}

// selectors returns which clusters are members besides the listed ones, and which members have rollouts.
func selectors(spec v1alpha1.FleetSpec) (chosen, rollouts labels.Selector, err error) {
	if chosen, err = metav1.LabelSelectorAsSelector(spec.ClusterSelector); err != nil {
		return nil, nil, fmt.Errorf("spec.clusterSelector: %w", err)
	}
	switch flagger := spec.Plugin.Flagger; {
	case flagger == nil:
		return chosen, labels.Nothing(), nil
	case flagger.ClusterSelector == nil:
		return chosen, labels.Everything(), nil
	}
	if rollouts, err = metav1.LabelSelectorAsSelector(spec.Plugin.Flagger.ClusterSelector); err != nil {
		return nil, nil, fmt.Errorf("spec.plugin.flagger.clusterSelector: %w", err)
	}
	return chosen, rollouts, nil
}

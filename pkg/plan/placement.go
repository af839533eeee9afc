package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// placement is where an Application's policies go.
type placement struct {
	clusters []Cluster
	// sites has, for each cluster, an entry for each of its policies.
	sites [][]site
	// leaving are the Targets whose destination no longer selects their cluster.
	leaving []*v1alpha1.Target
}

// site is how one policy reaches one cluster.
type site struct {
	fleet string
	kind  v1alpha1.ClusterKind
}

// place resolves the destinations. If one cannot be resolved it says why in s.Wait and returns nil, because a plan for
// part of the fleet would skip waves, and would take the other clusters to have left.
func (s *State) place() *placement {
	type entry struct {
		Cluster
		sites []site
	}
	// The destinations of a spec that was refused take no cluster away.
	byName, settled := make(map[string]*entry, len(s.Targets)), !s.Wait.Refuses()
	for i, policy := range s.knownPolicies() {
		selected, current, wait := s.selected(policy)
		switch live := i < len(s.Policies); {
		case wait.Reason != "" && live:
			s.Wait = cmp.Or(s.Wait, wait)
			return nil
		case !current && wait.Reason == "":
			settled = false
			s.Wait = cmp.Or(s.Wait, Wait{Reason: v1alpha1.ReasonAwaitingFleet, Message: "waiting for the members of Fleet " + policy.Destination.Fleet})
		}
		for _, member := range selected {
			e := byName[member.Name]
			if e == nil {
				e = &entry{Name: member.Name, Labels: member.Labels, Reachable: true}
				byName[member.Name] = e
			}
			e.Held, e.Reachable = e.Held || member.Held, e.Reachable && member.Reachable
			e.Policies, e.sites = append(e.Policies, policy.Name), append(e.sites, site{fleetOf(policy), member.Kind})
		}
	}

	where := &placement{}
	for _, t := range s.Targets {
		e := byName[t.Spec.Cluster]
		if since := t.Status.UnreachableSince; e != nil && since != nil && since.After(e.UnreachableSince) {
			e.UnreachableSince = since.Time
		}
		switch {
		case t.DeletionTimestamp != nil:
		case e != nil && slices.Contains(e.Policies, t.Spec.Policy):
			e.Targets = append(e.Targets, t)
		case settled && !s.Application.Spec.Hold.Holds(t.Spec.Cluster):
			where.leaving = append(where.leaving, t)
		}
	}
	entries := make([]*entry, 0, len(byName))
	for _, e := range byName {
		if len(e.Targets) > 0 || slices.ContainsFunc(e.Policies, s.wanted) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.Name, b.Name) })
	where.clusters, where.sites = make([]Cluster, 0, len(entries)), make([][]site, 0, len(entries))
	for _, e := range entries {
		where.clusters, where.sites = append(where.clusters, e.Cluster), append(where.sites, e.sites)
	}
	return where
}

// knownPolicies are the Application's policies, and after them those that only its Releases still have.
func (s *State) knownPolicies() (known []*v1alpha1.SyncPolicy) {
	add := func(policies []v1alpha1.SyncPolicy) {
		for i := range policies {
			if !slices.ContainsFunc(known, func(p *v1alpha1.SyncPolicy) bool { return p.Name == policies[i].Name }) {
				known = append(known, &policies[i])
			}
		}
	}
	add(s.Policies)
	for _, release := range slices.Backward(s.History) {
		add(release.Spec.Snapshot.SyncPolicies)
	}
	return known
}

// wanted reports whether a policy belongs in a cluster that has nothing yet.
func (s *State) wanted(policy string) bool {
	latest := s.History.Latest()
	return s.has(latest.Spec.Number, policy) || latest.Status.Phase.Failed() && s.has(latest.Status.Fallback, policy)
}

func (s *State) has(release int32, policy string) bool { return s.policyIn(release, policy) != nil }

func (s *State) policyIn(release int32, policy string) *v1alpha1.SyncPolicy {
	if found := s.History.Find(release); found != nil {
		return found.Spec.Snapshot.Policy(policy)
	}
	return nil
}

func fleetOf(policy *v1alpha1.SyncPolicy) string {
	if policy.Destination == nil {
		return ""
	}
	return policy.Destination.Fleet
}

// selected returns the clusters of a policy's destination, and whether the Fleet vouches for that list.
func (s *State) selected(policy *v1alpha1.SyncPolicy) (selected []*v1alpha1.Member, current bool, wait Wait) {
	destination := policy.Destination
	if destination == nil {
		hub := &v1alpha1.Member{Name: v1alpha1.HubCluster, Reachable: true}
		return []*v1alpha1.Member{hub}, true, wait
	}
	matches, err := v1alpha1.ClusterChoice{ClusterSelector: destination.ClusterSelector}.Matcher()
	if err != nil {
		return nil, false, Wait{Reason: v1alpha1.ReasonInvalidSpec, Message: sprintf("sync policy %s: destination.%v", policy.Name, err)}
	}
	fleet := s.Fleets[destination.Fleet]
	switch {
	case fleet == nil:
		message := sprintf("Fleet %s/%s does not exist; create it, or correct destination.fleet", s.Application.Namespace, destination.Fleet)
		return nil, false, Wait{Reason: v1alpha1.ReasonAwaitingFleet, Message: message}
	case meta.FindStatusCondition(fleet.Status.Conditions, v1alpha1.MembersResolvedCondition) == nil:
		return nil, false, Wait{Reason: v1alpha1.ReasonAwaitingFleet, Message: "Fleet " + fleet.Name + " has yet to list its members"}
	}
	members, current := fleet.Members()
	for i := range members {
		if matches(members[i].Name, members[i].Labels) {
			selected = append(selected, &members[i])
		}
	}
	return selected, current, wait
}

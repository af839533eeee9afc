package plan

import (
	"slices"
	"time"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// State is an Application and all that the hub holds for it. Decide changes none of it.
type State struct {
	Now, StartedAt time.Time
	Application    *v1alpha1.Application
	// Policies are Application.Policies().
	Policies []v1alpha1.SyncPolicy
	// Fleets are those of the Application's namespace, by name.
	Fleets  map[string]*v1alpha1.Fleet
	History History
	Targets []*v1alpha1.Target
	// Wait stops every move forward.
	Wait Wait
	// FetchErrors has, by Release number, why Flux cannot fetch that Release's revision.
	FetchErrors map[int32]string
}

// Decision is a Plan, and the Targets that follow from it.
type Decision struct {
	Plan
	// Write are the Targets to update, and to create if they have no UID.
	Write []*v1alpha1.Target
	// Delete are the Targets that are done with.
	Delete []*v1alpha1.Target
}

// Decide resolves the destinations, plans the latest Release of a history that is not empty, and lays out the Targets.
// While a destination cannot be resolved, the decision is only to wait.
func Decide(s State) Decision {
	where := s.place()
	if where == nil {
		return Decision{Wait: s.Wait}
	}
	spec := &s.Application.Spec
	d := Decision{Plan: Make(Input{
		Now: s.Now, StartedAt: s.StartedAt, Strategy: spec.Strategy, Hold: spec.Hold, History: s.History, Clusters: where.clusters,
		Wait: s.Wait, FetchErrors: s.FetchErrors,
	})}

	// Which policies a cluster needs depends on the result that this very plan gave the latest Release.
	latest := *s.History.Latest()
	latest.Status = d.Statuses[len(d.Statuses)-1]
	s.History = append(slices.Clone(s.History[:len(s.History)-1]), &latest)
	d.Write, d.Delete = s.assignTargets(where, d.Assignments)
	return d
}

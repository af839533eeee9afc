package steer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// hold changes the Application's hold, and keeps what someone else adds to it at the same moment.
func (w writer) hold(ctx context.Context, request Request) (Answer, error) {
	clusters := sets.New[string]()
	if len(request.Clusters) > 0 {
		var targets v1alpha1.TargetList
		if err := w.client.List(ctx, &targets, client.InNamespace(w.app.Namespace), client.MatchingLabels{v1alpha1.ApplicationLabel: w.app.Name}); err != nil {
			return Answer{}, err
		}
		for _, t := range targets.Items {
			clusters.Insert(t.Spec.Cluster)
		}
	}
	var app *v1alpha1.Application
	err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		app = &v1alpha1.Application{}
		if err := w.client.Get(ctx, w.app, app); err != nil {
			return err
		}
		if app.DecodeError != "" { // the present hold is unknown, and would be overwritten
			return Refusal("the Application's spec cannot be decoded, so no cluster gets a write; correct this value: " + app.DecodeError)
		}
		before := app.DeepCopy()
		hold, err := nextHold(app.Spec.Hold, request, clusters)
		if err != nil || hold == nil {
			return err
		}
		hold.User, hold.Reason, app.Spec.Hold = w.user, request.Reason, hold
		return w.client.Patch(ctx, app, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Message: "no cluster is held"}
	if hold := app.Spec.Hold; hold != nil && hold.All {
		answer.Message = "all clusters are held"
	} else if hold != nil && len(hold.Clusters) > 0 {
		answer.Message = "held: " + strings.Join(hold.Clusters, ", ")
	}
	if !await(ctx, w, app, &v1alpha1.ApplicationList{}, func(a *v1alpha1.Application) bool { return a.Status.ObservedGeneration >= app.Generation }) {
		answer.Message, answer.Pending = answer.Message+"; that is recorded, but the controller has not answered yet", true
	}
	return answer, nil
}

// nextHold is the hold after a request, or nil for a resume with nothing to resume.
func nextHold(current *v1alpha1.Hold, request Request, clusters sets.Set[string]) (*v1alpha1.Hold, error) {
	if current == nil {
		current = &v1alpha1.Hold{}
	}
	held := sets.New(current.Clusters...)
	// A misspelt cluster would look held and not be.
	if i := slices.IndexFunc(request.Clusters, func(name string) bool { return !clusters.Has(name) && !held.Has(name) }); i >= 0 && len(clusters) > 0 {
		return nil, Invalid(fmt.Sprintf("the Application does not go to a cluster %q; it goes to %s", request.Clusters[i], strings.Join(sets.List(clusters), ", ")))
	}
	switch all := len(request.Clusters) == 0; {
	case request.Action == v1alpha1.ActionHold && (all || current.All):
		return &v1alpha1.Hold{All: true}, nil
	case request.Action == v1alpha1.ActionHold:
		return &v1alpha1.Hold{Clusters: sets.List(held.Insert(request.Clusters...))}, nil
	case !current.All && len(held) == 0:
		return nil, nil
	case all:
		return &v1alpha1.Hold{}, nil
	case current.All && len(clusters) == 0:
		return nil, Refusal("all clusters are held and none is known by name yet; resume them all")
	case current.All:
		held = held.Union(clusters)
	}
	return &v1alpha1.Hold{Clusters: sets.List(held.Delete(request.Clusters...))}, nil
}

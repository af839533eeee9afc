package application

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/plan"
)

// recordPruned stores the results of expired in the Application's status. It must succeed before they are deleted.
func (s *scope) recordPruned(ctx context.Context, expired []*v1alpha1.Release) error {
	pruned := plan.MergePruned(s.app.Status.PrunedReleases, expired)
	if equality.Semantic.DeepEqual(pruned, s.app.Status.PrunedReleases) {
		return nil
	}
	// The response may have a newer generation than this reconcile has observed, so it must not replace s.app.
	app := s.app.DeepCopy()
	app.Status.PrunedReleases = pruned
	return s.hub.Status().Patch(ctx, app, client.MergeFrom(s.app))
}

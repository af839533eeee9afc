package plan_test

import (
	"testing"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/plan"
)

// The latest Release is Superseded after its successor has been deleted.
func TestMake_LatestReleaseIsSuperseded(t *testing.T) {
	release := &v1alpha1.Release{Spec: v1alpha1.ReleaseSpec{Number: 1}, Status: v1alpha1.ReleaseStatus{Phase: v1alpha1.ReleaseSuperseded}}
	result := plan.Make(plan.Input{History: plan.History{release}, Clusters: []plan.Cluster{{Name: "a", Reachable: true, Policies: []string{"web"}}}})
	if actual := result.Statuses[0].Phase; actual != v1alpha1.ReleaseProgressing {
		t.Errorf("the phase is %s, expected %s", actual, v1alpha1.ReleaseProgressing)
	}
}

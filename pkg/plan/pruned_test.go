package plan_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/plan"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

func TestMergePruned_BoundedAndIdempotent(t *testing.T) {
	const releaseCount = v1alpha1.MaxPrunedReleases + 5
	var recorded []v1alpha1.PrunedRelease
	for number := int32(releaseCount); number > 0; number-- {
		expired := []*v1alpha1.Release{tracktest.App{Name: "shop"}.Release(number, v1alpha1.ReleaseRolledBack)}
		recorded = plan.MergePruned(recorded, expired)
		if diff := cmp.Diff(recorded, plan.MergePruned(recorded, expired)); diff != "" {
			t.Fatalf("merging release %d again changed the record:\n%s", number, diff)
		}
	}
	expected := v1alpha1.PrunedRelease{
		Number: 6, Revisions: []v1alpha1.Revision{{Ref: "main", ID: tracktest.Commit(6)}}, Phase: v1alpha1.ReleaseRolledBack, Reason: breach,
	}
	if len(recorded) != v1alpha1.MaxPrunedReleases || !cmp.Equal(recorded[0], expected) {
		t.Errorf("got %d entries from %+v, expected %d from %+v", len(recorded), recorded[0], v1alpha1.MaxPrunedReleases, expected)
	}
}

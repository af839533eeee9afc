package plan

import (
	"cmp"
	"slices"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// MergePruned returns the Application's status.PrunedReleases with the expired Releases added: the MaxPrunedReleases
// highest numbers, ascending. It is idempotent, and modifies neither argument.
func MergePruned(recorded []v1alpha1.PrunedRelease, expired []*v1alpha1.Release) []v1alpha1.PrunedRelease {
	merged := slices.Clone(recorded)
	for _, release := range expired {
		merged = slices.DeleteFunc(merged, func(entry v1alpha1.PrunedRelease) bool { return entry.Number == release.Spec.Number })
		entry := v1alpha1.PrunedRelease{
			Number: release.Spec.Number, Revisions: append([]v1alpha1.Revision{}, release.Spec.Snapshot.Revisions...),
			Phase: release.Status.Phase, Reason: release.Status.Reason,
		}
		if failure := release.Status.Failure; failure != nil {
			entry.Reason = failure.Reason
		}
		merged = append(merged, entry)
	}
	slices.SortFunc(merged, func(a, b v1alpha1.PrunedRelease) int { return cmp.Compare(a.Number, b.Number) })
	return merged[max(0, len(merged)-v1alpha1.MaxPrunedReleases):]
}

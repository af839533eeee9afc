package track

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// findPruned returns the newest entry of status.prunedReleases that the wait is for, or nil.
func (w *Wait) findPruned(app *v1alpha1.Application) *v1alpha1.PrunedRelease {
	for _, pruned := range slices.Backward(app.Status.PrunedReleases) {
		if w.Revision == "" && pruned.Number == w.following || w.Revision != "" && matches(pruned.Revisions, w.Revision) {
			return &pruned
		}
	}
	return nil
}

// judgePruned returns the outcome that the Release had before its deletion. watched is as for judgeRelease.
func judgePruned(pruned *v1alpha1.PrunedRelease, latest Release, watched bool) Result {
	revisions := make([]string, len(pruned.Revisions))
	for index, revision := range pruned.Revisions {
		revisions[index] = revision.Short()
	}
	result := Result{Release: pruned.Number, Revision: strings.Join(slices.Compact(revisions), ",")}
	switch {
	case pruned.Phase.Failed():
		result.Outcome, result.Message = Failed, "failed: "+pruned.Reason
	case pruned.Phase == v1alpha1.ReleaseSucceeded && watched:
		result.Outcome, result.Message = Done, "passed every wave"
	default:
		result.Outcome, result.Message = Superseded, fmt.Sprintf("was superseded by release %d (%s)", latest.Number, latest.Revision)
	}
	result.Message = fmt.Sprintf("release %d (%s) %s; historyLimit has pruned it", result.Release, result.Revision, result.Message)
	return result
}

// isBehindSource reports whether w.Revision precedes the revisions of snapshot: it is an ancestor of the commit, or a
// lower version than every chart's. OCI digests have no order.
func (w *Wait) isBehindSource(snapshot *v1alpha1.Snapshot) bool {
	revisions := snapshot.Revisions
	if snapshot.PassedOver != nil {
		revisions = snapshot.PassedOver
	}
	precedes := func(revision v1alpha1.Revision) bool {
		if snapshot.Source.HelmRepository != nil {
			requested, requestedErr := version.ParseSemantic(w.Revision)
			current, currentErr := version.ParseSemantic(revision.ID)
			return requestedErr == nil && currentErr == nil && requested.LessThan(current)
		}
		requested, current := hash.FindStringSubmatch(strings.ToLower(w.Revision)), hash.FindStringSubmatch(revision.ID)
		return snapshot.Source.GitRepository != nil && w.IsAncestor != nil && requested != nil && current != nil && w.IsAncestor(requested[1], current[1])
	}
	return len(revisions) > 0 && !slices.ContainsFunc(revisions, func(revision v1alpha1.Revision) bool { return !precedes(revision) })
}

// isSourceEdited reports whether app has another source or other charts than snapshot, so that the next fetch may
// return to an earlier revision.
func isSourceEdited(app *v1alpha1.Application, snapshot *v1alpha1.Snapshot) bool {
	return !equality.Semantic.DeepEqual(app.Spec.Source, snapshot.Source) || slices.ContainsFunc(app.Policies(), func(policy v1alpha1.SyncPolicy) bool {
		previous := snapshot.Policy(policy.Name)
		return policy.Helm != nil && (previous == nil || previous.Helm == nil || !equality.Semantic.DeepEqual(policy.Helm.Chart, previous.Helm.Chart))
	})
}

package plan

import (
	"cmp"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// recordResult appends the result of the latest Release, if it has one, to status.PreviousResults. A command calls it
// before changing the status, so that a reader that missed the result can still report it.
func (p *planner) recordResult() {
	status, results := p.status, p.status.PreviousResults
	// A retry of the failed clusters of a Succeeded release leaves the result as it is.
	recorded := status.Phase == v1alpha1.ReleaseSucceeded && len(results) > 0 && results[len(results)-1].Phase == status.Phase
	if status.Phase == v1alpha1.ReleaseProgressing || recorded {
		return
	}
	results = append(results, v1alpha1.ReleaseResult{
		Phase: status.Phase, Retries: status.Retries, Wave: status.Wave, Failure: status.Failure, FinishedAt: *cmp.Or(status.FinishedAt, p.stamp()),
	})
	status.PreviousResults = results[max(0, len(results)-v1alpha1.MaxPreviousResults):]
}

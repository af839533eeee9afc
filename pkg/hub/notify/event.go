package notify

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// The kinds of event.
const (
	started          = "Started"
	awaitingApproval = "AwaitingApproval"
	stuck            = "Stuck"
	succeeded        = "Succeeded"
	failed           = "Failed"
	rolledBack       = "RolledBack"
	superseded       = "Superseded"
)

var headlines = map[string]string{
	started: "has started", awaitingApproval: "waits for approval", stuck: "is stuck", succeeded: "has succeeded",
	failed: "has failed", rolledBack: "was rolled back", superseded: "was superseded",
}

// Event is something that happened to a release as a whole. It is the body that a webhook gets.
type Event struct {
	// ID is the same if the event is delivered again.
	ID          string                   `json:"id"`
	Event       string                   `json:"event"`
	Namespace   string                   `json:"namespace"`
	Application string                   `json:"application"`
	Release     int32                    `json:"release"`
	Revision    string                   `json:"revision"`
	Wave        string                   `json:"wave,omitempty"`
	Title       string                   `json:"title"`
	Message     string                   `json:"message"`
	Failure     *v1alpha1.ReleaseFailure `json:"failure,omitempty"`
	URL         string                   `json:"url,omitempty"`

	// key identifies the event in sentAnnotation, as RETRIES/KIND and any detail.
	key     string
	retries int32
	// finishedAt is nil while the release has no final result.
	finishedAt *metav1.Time
}

// listEvents returns the events that the status of release implies, oldest first: those of its previous results, then
// that of its current phase.
func listEvents(release *v1alpha1.Release) (events []Event) {
	for _, status := range listStatuses(release.Status) {
		kind, detail := kindOf(status)
		if kind == rolledBack && status.Failure != nil && status.Failure.Reason != v1alpha1.ReasonRollbackRequested {
			failure := status
			failure.Message = status.Failure.FormatMessage()
			events = append(events, newEvent(release, failure, failed, ""))
		}
		// A retry of the failed clusters of a Succeeded release raises status.Retries, but is no second success.
		repeated := kind == succeeded && len(events) > 0 && events[len(events)-1].Event == succeeded &&
			events[len(events)-1].finishedAt.Equal(status.FinishedAt)
		if kind != "" && !repeated {
			events = append(events, newEvent(release, status, kind, detail))
		}
	}
	return events
}

// listStatuses reconstructs the status at each previous result, and appends current.
func listStatuses(current v1alpha1.ReleaseStatus) (statuses []v1alpha1.ReleaseStatus) {
	results := current.PreviousResults
	if len(results) == 0 && current.Retries == 0 && current.Phase.Reverts() && current.SucceededAt != nil {
		// A status that was written without PreviousResults still shows a success before its first rollback.
		results = []v1alpha1.ReleaseResult{{Phase: v1alpha1.ReleaseSucceeded, FinishedAt: *current.SucceededAt}}
	}
	for _, result := range results {
		status := v1alpha1.ReleaseStatus{
			Phase: result.Phase, Retries: result.Retries, Wave: result.Wave, Failure: result.Failure, FinishedAt: &result.FinishedAt,
		}
		if result.Failure != nil {
			status.Reason, status.Message = result.Failure.Reason, result.Failure.FormatMessage()
		}
		statuses = append(statuses, status)
	}
	return append(statuses, current)
}

func newEvent(r *v1alpha1.Release, status v1alpha1.ReleaseStatus, kind, detail string) Event {
	key := fmt.Sprintf("%d/%s%s", status.Retries, kind, detail)
	return Event{
		ID: string(r.UID) + "/" + key, Event: kind, Namespace: r.Namespace, Application: r.Spec.Application,
		Release: r.Spec.Number, Revision: r.Status.Revision, Wave: status.Wave, Failure: status.Failure,
		Title:   fmt.Sprintf("%s/%s: release %d (%s) %s", r.Namespace, r.Spec.Application, r.Spec.Number, r.Status.Revision, headlines[kind]),
		Message: fmt.Sprintf("%.2000s", cmp.Or(status.Message, string(status.Phase))),
		key:     key, retries: status.Retries, finishedAt: status.FinishedAt,
	}
}

// kindOf also returns what tells this event from others of its kind in the same release.
func kindOf(status v1alpha1.ReleaseStatus) (kind, detail string) {
	switch status.Phase {
	case v1alpha1.ReleaseSucceeded:
		return succeeded, ""
	case v1alpha1.ReleaseSuperseded:
		return superseded, ""
	case v1alpha1.ReleaseRolledBack:
		return rolledBack, ""
	case v1alpha1.ReleaseHalted, v1alpha1.ReleaseRollingBack:
		if status.Reason == v1alpha1.ReasonRollbackRequested {
			return "", "" // nothing has failed, and RolledBack will say who asked
		}
		return failed, ""
	case "":
		return "", ""
	}
	switch status.Reason {
	case v1alpha1.ReasonAwaitingApproval, v1alpha1.ReasonAwaitingPromotion:
		return awaitingApproval, "/" + status.Wave + "/" + status.Reason
	case v1alpha1.ReasonBlocked, v1alpha1.ReasonUnreachable, v1alpha1.ReasonNoClusters:
		return stuck, "/" + status.Wave
	}
	return started, ""
}

package notify

import (
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	// sentAnnotation lists the keys of the events that a Release has sent, for the highest retry count that has any.
	sentAnnotation = "pennant.dev/notified"
	// backfillPeriod is how long before the last edit of the Secret a result may have occurred and still be sent. It
	// keeps a new channel from getting the whole history.
	backfillPeriod = time.Hour
	// maxResultAge is the age up to which a result is sent after an outage of the controller.
	maxResultAge = 24 * time.Hour
)

// computeCutoff returns the time before which results are not sent to the channels in secret.
func computeCutoff(secret *corev1.Secret, now time.Time) time.Time {
	var editedAt time.Time
	for _, entry := range secret.ManagedFields {
		if entry.Time != nil && entry.Time.After(editedAt) {
			editedAt = entry.Time.Time
		}
	}
	if editedAt.IsZero() {
		editedAt = now
	}
	return slices.MaxFunc([]time.Time{editedAt.Add(-backfillPeriod), now.Add(-maxResultAge)}, time.Time.Compare)
}

// listPendingEvents returns the events of release that follow the last one in sentAnnotation, oldest first, without
// the results from before cutoff.
func listPendingEvents(release *v1alpha1.Release, cutoff time.Time) (pending []Event) {
	sentKeys := strings.Fields(release.Annotations[sentAnnotation])
	sentRetries := int32(-1)
	for _, key := range sentKeys {
		// A count above status.Retries is from a status that has been reset, as by a restore from a backup.
		if retries := parseRetries(key); retries <= release.Status.Retries {
			sentRetries = max(sentRetries, retries)
		}
	}
	for _, event := range listEvents(release) {
		switch {
		case slices.Contains(sentKeys, event.key):
			pending = nil // an earlier event would now be out of order
		case event.retries < sentRetries:
		case event.Event == started && event.retries == sentRetries:
		case event.finishedAt != nil && event.finishedAt.Time.Before(cutoff):
		default:
			pending = append(pending, event)
		}
	}
	return pending
}

// appendSentKey returns the value of sentAnnotation once event has been sent, given its current value.
func appendSentKey(annotation string, event Event) string {
	keys := slices.DeleteFunc(strings.Fields(annotation), func(key string) bool { return parseRetries(key) != event.retries })
	return strings.Join(append(keys, event.key), " ")
}

// parseRetries returns the retry count of an event's key, or -1 if key is malformed.
func parseRetries(key string) int32 {
	prefix, _, _ := strings.Cut(key, "/")
	retries, err := strconv.ParseInt(prefix, 10, 32)
	if err != nil {
		return -1
	}
	return int32(retries)
}

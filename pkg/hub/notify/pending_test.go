package notify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

var shop = tracktest.App{Namespace: "default", Name: "shop"}

// drainEvents records the pending events of release as sent, and returns their kinds.
func drainEvents(release *api.Release, cutoff time.Time) (kinds []string) {
	for _, event := range listPendingEvents(release, cutoff) {
		kinds = append(kinds, event.Event)
		release.Annotations = map[string]string{sentAnnotation: appendSentKey(release.Annotations[sentAnnotation], event)}
	}
	return kinds
}

func TestListPendingEvents_Sequences(t *testing.T) {
	const retry, abort, rollback = api.ActionRetry, api.ActionAbort, api.ActionRollback
	withoutRecord := applyCommands(shop, api.ReleaseSucceeded, rollback)
	withoutRecord.Status.PreviousResults = nil
	retriedSuccess := applyCommands(shop, api.ReleaseSucceeded)
	retriedSuccess.Status.Retries = 1
	retriedSuccess.Status.PreviousResults = []api.ReleaseResult{{Phase: api.ReleaseSucceeded, FinishedAt: *retriedSuccess.Status.FinishedAt}}

	// The releases have no cluster, so a retry is Stuck.
	for name, c := range map[string]struct {
		release        *api.Release
		sent, expected string
	}{
		"quick rollback":               {shop.Release(2, api.ReleaseRolledBack), "0/Started", "Failed RolledBack"},
		"success, rollback":            {applyCommands(shop, api.ReleaseSucceeded, rollback), "0/Started", "Succeeded RolledBack"},
		"success without a record":     {withoutRecord, "0/Started", "Succeeded RolledBack"},
		"failure, retry":               {applyCommands(shop, api.ReleaseHalted, retry), "0/Started", "Failed Stuck"},
		"failure, rollback":            {applyCommands(shop, api.ReleaseHalted, rollback), "0/Started", "Failed RolledBack"},
		"rollback, rollback":           {applyCommands(shop, api.ReleaseRolledBack, rollback), "0/Failed", "RolledBack RolledBack"},
		"success is not repeated":      {applyCommands(shop, api.ReleaseSucceeded, rollback, retry, rollback), "", "Succeeded RolledBack RolledBack"},
		"retry of a success":           {retriedSuccess, "0/Succeeded", ""},
		"later event was sent":         {shop.Release(2, api.ReleaseRolledBack), "0/Started 0/RolledBack", ""},
		"event of a retry was sent":    {applyCommands(shop, api.ReleaseHalted, retry, abort), "1/Started", "Failed RolledBack"},
		"annotation of another status": {shop.Release(2, api.ReleaseHalted), "3/Failed malformed", "Failed"},
	} {
		c.release.Annotations = map[string]string{sentAnnotation: c.sent}
		if actual := strings.Join(drainEvents(c.release, time.Time{}), " "); actual != c.expected {
			t.Errorf("%s: got %q, expected %q", name, actual, c.expected)
		}
		if repeated := drainEvents(c.release, time.Time{}); repeated != nil {
			t.Errorf("%s: repeated %v", name, repeated)
		}
	}
}

func TestListPendingEvents_ReplacedFailure(t *testing.T) {
	event := listPendingEvents(applyCommands(shop, api.ReleaseHalted, api.ActionRetry), time.Time{})[0]
	if event.Failure.Failure != tracktest.Breach || event.Message != "prod-eu: shop/web: a check failed" || !strings.HasSuffix(event.ID, "/0/Failed") {
		t.Errorf("got %+v, expected the failure from before the retry", event)
	}
}

// The results must not depend on which of the statuses the reconciler observes.
func TestListPendingEvents_SkippedStatuses(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		phase := []api.ReleasePhase{api.ReleaseProgressing, api.ReleaseHalted, api.ReleaseRollingBack, api.ReleaseSucceeded}[random.IntN(4)]
		actions := make([]api.Action, api.MaxPreviousResults)
		for index := range actions {
			actions[index] = []api.Action{api.ActionRetry, api.ActionAbort, api.ActionRollback}[random.IntN(3)]
		}
		collectResults := func(skipProbability float64) (kinds []string) {
			release := shop.Release(2, phase)
			for count := range len(actions) + 1 {
				if count == len(actions) || random.Float64() >= skipProbability {
					release.Status = applyCommands(shop, phase, actions[:count]...).Status
					kinds = append(kinds, drainEvents(release, time.Time{})...)
				}
			}
			return slices.DeleteFunc(kinds, func(kind string) bool { return kind == started || kind == stuck })
		}
		if actual, expected := collectResults(0.7), collectResults(0); !slices.Equal(actual, expected) {
			t.Fatalf("%s, then %v: got %v, expected %v", phase, actions, actual, expected)
		}
	}
}

func TestComputeCutoff_SecretAge(t *testing.T) {
	now := time.Now()
	for secretAge, expected := range map[time.Duration]time.Duration{0: time.Hour, 5 * time.Hour: 6 * time.Hour, 100 * time.Hour: maxResultAge} {
		secret := &corev1.Secret{ManagedFields: []metav1.ManagedFieldsEntry{
			{Time: new(metav1.NewTime(now.Add(-secretAge)))}, {Time: new(metav1.NewTime(now.Add(-1000 * time.Hour)))},
		}}
		if actual := now.Sub(computeCutoff(secret, now)); actual != expected {
			t.Errorf("edited %s ago: the cutoff is %s ago, expected %s", secretAge, actual, expected)
		}
	}
}

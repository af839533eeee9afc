package plan_test

import (
	"testing"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func TestRecordResult_KeepsTheMostRecent(t *testing.T) {
	const retryCount = v1alpha1.MaxPreviousResults + 3
	w := newWorld(t, serial, "t1", "p1")
	w.push("v2")
	for range retryCount {
		w.command(do(v1alpha1.ActionAbort))
		w.command(do(v1alpha1.ActionRetry))
	}
	w.reconcile()
	results := w.status().PreviousResults
	if len(results) != v1alpha1.MaxPreviousResults {
		t.Fatalf("got %d results, expected %d", len(results), v1alpha1.MaxPreviousResults)
	}
	for index, result := range results {
		if expected := int32(retryCount - len(results) + index); result.Retries != expected || result.Failure.Reason != v1alpha1.ReasonAborted {
			t.Errorf("result %d is %+v, expected the abort with retries = %d", index, result, expected)
		}
	}
}

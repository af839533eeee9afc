package target

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	// readinessInterval is the time between checks of an API server that answers but is not ready.
	readinessInterval = 2 * time.Second
	// maxOutageRetries limits the retries for which Flux's error is the only evidence of an outage.
	maxOutageRetries = 3
	// pendingReleaseReason is helm-controller's reason for an operation whose result it could not store in the cluster.
	pendingReleaseReason = "PendingRelease"
)

// recordOutage makes Flux's current failure, or the next one, cause a retry and not a verdict.
func (s *scope) recordOutage() {
	status := &s.target.Status
	if status.StuckSince = nil; s.flux != nil && (status.OutageRetryRequest == "" || status.OutageRetryRequest == syncerOf(s.flux).handled) {
		status.OutageRetryRequest = fmt.Sprintf("%s-outage-%d", s.request(), s.now.UnixMilli())
	}
}

// isOutageFailure reports whether Flux's error says that it lost the API server at serverURL.
func isOutageFailure(failure *metav1.Condition, serverURL string) bool {
	return failure.Reason == pendingReleaseReason || slices.ContainsFunc(
		[]string{`"` + serverURL + "/", "cluster unreachable", "etcdserver: request timed out", "etcdserver: leader changed", "apiserver is shutting down"},
		func(text string) bool { return strings.Contains(failure.Message, text) })
}

// retryAfterOutage keeps a failure that an outage of the cluster may have caused from becoming a verdict, until Flux
// has tried again with the API server ready.
func (s *scope) retryAfterOutage(ctx context.Context, want *wanted, write bool) error {
	status, ready := &s.target.Status, readyNow(s.flux)
	isFailureFinal := status.Outcome == v1alpha1.OutcomeFailed && s.spec.Purpose == v1alpha1.PurposeAdvance
	switch {
	case s.conn == nil || pinOf(s.flux) != want.applyID || isFailureFinal || ready != nil && ready.Status == metav1.ConditionTrue:
		status.OutageRetryRequest = ""
		return nil
	case failing(s.flux) == nil:
		return nil
	case s.conn.CheckReady(ctx) != nil:
		s.recordOutage()
		s.requeueAfter(readinessInterval)
		return nil
	case status.OutageRetryRequest == syncerOf(s.flux).handled:
		status.OutageRetryRequest = ""
	}
	if s.observeFlux(want).final && isOutageFailure(ready, s.conn.GetServerURL()) && status.OutageRetries < maxOutageRetries {
		status.OutageRetries++
		s.recordOutage()
	}
	if !write || status.OutageRetryRequest == "" || s.flux.GetAnnotations()[fluxmeta.ReconcileRequestAnnotation] == status.OutageRetryRequest {
		return nil
	}
	return s.annotateFlux(ctx, map[string]string{fluxmeta.ReconcileRequestAnnotation: status.OutageRetryRequest, helmv2.ResetRequestAnnotation: status.OutageRetryRequest})
}

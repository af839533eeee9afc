package hub

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
)

const (
	// listFailureLifetime exceeds a reflector's longest backoff of 60s, so a list that still fails has failed again by then.
	listFailureLifetime = 90 * time.Second
	// syncCheckTimeout is below the readiness probe's timeout of 1s.
	syncCheckTimeout = 500 * time.Millisecond
)

// CacheHealth records the informers whose list fails. An informer that has synced once reports itself as synced for
// ever, also while it serves stale objects.
type CacheHealth struct {
	failures sync.Map // of *toolscache.Reflector to listFailure
}

type listFailure struct {
	err             error
	time            time.Time
	resourceVersion string
}

// RecordError is the cache's watch error handler.
func (h *CacheHealth) RecordError(ctx context.Context, reflector *toolscache.Reflector, err error) {
	toolscache.DefaultWatchErrorHandler(ctx, reflector, err)
	h.failures.Store(reflector, listFailure{err, time.Now(), reflector.LastSyncResourceVersion()})
}

// NewCheck returns a readiness check that fails while an informer has not synced, or has made no progress since an error.
func (h *CacheHealth) NewCheck(informers cache.Informers) healthz.Checker {
	return func(request *http.Request) error {
		var errs []error
		for key, value := range h.failures.Range {
			reflector, failure := key.(*toolscache.Reflector), value.(listFailure)
			if reflector.LastSyncResourceVersion() == failure.resourceVersion && time.Since(failure.time) < listFailureLifetime {
				errs = append(errs, fmt.Errorf("the cache does not sync: %w", failure.err))
			}
		}
		ctx, cancel := context.WithTimeout(request.Context(), syncCheckTimeout)
		defer cancel()
		if errs == nil && !informers.WaitForCacheSync(ctx) {
			return errors.New("the cache has not synced yet")
		}
		return errors.Join(errs...)
	}
}

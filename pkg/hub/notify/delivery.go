package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	// partialAnnotation exists while a shutdown has left an event sent to only some channels. It lists a digest of the
	// event's key and the channel's name for each of those.
	partialAnnotation = "pennant.dev/notified-channels"
	// sendTimeout is how long one message may take, with its retries.
	sendTimeout = time.Minute
	// shutdownGracePeriod is how long a message may take to finish after shutdown has begun.
	shutdownGracePeriod = 5 * time.Second
	// recordTimeout is how long the write of the annotations may take, with its retries.
	recordTimeout = 10 * time.Second
)

// deliverEvent sends event to those of channels that lack it, and records that in the annotations of release.
// If ctx is cancelled and a send does not finish within shutdownGracePeriod, the event stays pending for that channel.
func (r *reconciler) deliverEvent(ctx context.Context, release *v1alpha1.Release, event Event, secret *corev1.Secret, channels map[string]channel) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	sendContext, cancel := context.WithTimeout(context.WithoutCancel(ctx), sendTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGracePeriod, cancel) })
	defer stop()

	previous := strings.Fields(release.Annotations[partialAnnotation])
	delivered, interrupted := slices.Clone(previous), false
	var mutex sync.Mutex
	var group sync.WaitGroup
	for name, c := range channels {
		digest := v1alpha1.Digest(event.key, name)
		if slices.Contains(previous, digest) {
			continue
		}
		group.Go(func() {
			err := c.send(sendContext, r.http, event)
			mutex.Lock()
			defer mutex.Unlock()
			switch {
			case err == nil:
				delivered = append(delivered, digest)
			case ctx.Err() != nil:
				interrupted = true
			default:
				r.complain(ctx, secret, "NotDelivered", fmt.Errorf("channel %s did not get %q: %w", name, event.Title, err))
			}
		})
	}
	group.Wait()

	if !interrupted {
		return r.patchAnnotations(ctx, release, object{sentAnnotation: appendSentKey(release.Annotations[sentAnnotation], event), partialAnnotation: nil})
	}
	if err := r.patchAnnotations(ctx, release, object{partialAnnotation: strings.Join(delivered, " ")}); err != nil {
		return err
	}
	return ctx.Err()
}

// patchAnnotations merges annotations into release, even if ctx is cancelled: a lost write would repeat a message.
func (r *reconciler) patchAnnotations(ctx context.Context, release *v1alpha1.Release, annotations object) error {
	patch, err := json.Marshal(object{"metadata": object{"annotations": annotations}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	isRetriable := func(err error) bool { return ctx.Err() == nil && !apierrors.IsNotFound(err) }
	return retry.OnError(wait.Backoff{Steps: 5, Duration: 200 * time.Millisecond, Factor: 2}, isRetriable, func() error {
		return r.writer.Patch(ctx, release, client.RawPatch(types.MergePatchType, patch))
	})
}

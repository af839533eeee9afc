// Package notify sends one message for each event of a release to Slack, Teams or a webhook. The channels are in a
// Secret of the hub's admin, so an Application's owner cannot make the controller call an address.
package notify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/source"
)

const (
	// SecretName is that of the Secret with the channels, in the controller's namespace.
	SecretName = "pennant-notifications"
	// applicationIndex finds the Releases of an Application in the cache.
	applicationIndex = "spec.application"
)

var failures = prometheus.NewCounter(prometheus.CounterOpts{
	Name: "pennant_notification_failures_total",
	Help: "Messages that were given up on, and channels that could not be read.",
})

func init() { metrics.Registry.MustRegister(failures) }

type reconciler struct {
	cache, live client.Reader
	writer      client.Writer
	events      events.EventRecorder
	http        *retryablehttp.Client
	shard       labels.Selector
	key         client.ObjectKey

	mu sync.Mutex
	// channels are those of secret, which is read again only when its version changes.
	secret   *corev1.Secret
	channels map[string]channel
}

// Setup announces the Releases that shard selects, to the channels of the Secret in that namespace.
func Setup(mgr manager.Manager, namespace string, shard labels.Selector) error {
	key := client.ObjectKey{Namespace: namespace, Name: SecretName}
	// An edit of the Secret brings a request for no Release, so that a mistake in it is reported at once.
	edits := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, secret client.Object) []reconcile.Request {
		if client.ObjectKeyFromObject(secret) != key {
			return nil
		}
		return []reconcile.Request{{}}
	})
	// A request names an Application, so that one worker sends the events of all its Releases, in order.
	releases := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, release client.Object) []reconcile.Request {
		return []reconcile.Request{{Namespace: release.GetNamespace(), Name: release.(*v1alpha1.Release).Spec.Application}}
	})
	if err := mgr.GetFieldIndexer().IndexField(context.Background(), &v1alpha1.Release{}, applicationIndex, func(release client.Object) []string {
		return []string{release.(*v1alpha1.Release).Spec.Application}
	}); err != nil {
		return err
	}
	return builder.ControllerManagedBy(mgr).Named("notify").Watches(&v1alpha1.Release{}, releases).Watches(source.Metadata("Secret"), edits).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Complete(&reconciler{
			cache: mgr.GetCache(), live: mgr.GetAPIReader(), writer: mgr.GetClient(), events: mgr.GetEventRecorder("pennant-controller"),
			http: newPoster(), shard: shard, key: key, secret: &corev1.Secret{},
		})
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	return reconcile.Result{}, client.IgnoreNotFound(r.announce(ctx, request.NamespacedName))
}

// announce sends the pending events of the Releases of application, by ascending release number.
func (r *reconciler) announce(ctx context.Context, application client.ObjectKey) error {
	secret, channels, err := r.readChannels(ctx)
	if err != nil {
		return err
	}
	var releases v1alpha1.ReleaseList
	if err := r.cache.List(ctx, &releases, client.InNamespace(application.Namespace),
		client.MatchingFields{applicationIndex: application.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	slices.SortFunc(releases.Items, func(a, b v1alpha1.Release) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
	cutoff := computeCutoff(secret, time.Now())
	for index := range releases.Items {
		if release := &releases.Items[index]; r.shard.Matches(labels.Set(release.Labels)) {
			if err := r.announceRelease(ctx, release, secret, channels, cutoff); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

// announceRelease sends the pending events of cached that any of channels subscribes to. It does not modify cached.
func (r *reconciler) announceRelease(ctx context.Context, cached *v1alpha1.Release, secret *corev1.Secret, channels map[string]channel, cutoff time.Time) error {
	listSubscribed := func(release *v1alpha1.Release) []Event {
		return slices.DeleteFunc(listPendingEvents(release, cutoff), func(event Event) bool { return len(selectChannels(channels, event)) == 0 })
	}
	if len(listSubscribed(cached)) == 0 {
		return nil
	}
	// The cache may not have the last announcement yet.
	release := &v1alpha1.Release{}
	if err := r.live.Get(ctx, client.ObjectKeyFromObject(cached), release); err != nil || release.UID != cached.UID {
		return err
	}
	for _, event := range listSubscribed(release) {
		if err := r.deliverEvent(ctx, release, event, secret, selectChannels(channels, event)); err != nil {
			return err
		}
	}
	return nil
}

// selectChannels returns those of channels whose filters match event.
func selectChannels(channels map[string]channel, event Event) map[string]channel {
	selected := maps.Clone(channels)
	maps.DeleteFunc(selected, func(_ string, c channel) bool { return !c.wants(event) })
	return selected
}

// readChannels returns the valid channels, in a map of the caller's own. It makes no API call while the Secret is
// absent or unchanged.
func (r *reconciler) readChannels(ctx context.Context) (*corev1.Secret, map[string]channel, error) {
	known := source.Metadata("Secret")
	if err := r.cache.Get(ctx, r.key, known); err != nil {
		return nil, nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if known.ResourceVersion != r.secret.ResourceVersion {
		secret := &corev1.Secret{}
		if err := r.live.Get(ctx, r.key, secret); err != nil {
			return nil, nil, err
		}
		r.secret, r.channels = secret, map[string]channel{}
		for name, text := range secret.Data {
			if c, err := parseChannel(text); err != nil {
				r.complain(ctx, secret, "InvalidChannel", fmt.Errorf("channel %s gets no messages: %w", name, err))
			} else {
				r.channels[name] = c
			}
		}
	}
	return r.secret, maps.Clone(r.channels), nil
}

// complain tells the admin, on the Secret. The Application's owner can do nothing about a channel.
func (r *reconciler) complain(ctx context.Context, secret *corev1.Secret, reason string, err error) {
	failures.Inc()
	log.FromContext(ctx).Error(err, "A notification failed")
	r.events.Eventf(secret, nil, corev1.EventTypeWarning, reason, "Notify", "%.900s", err.Error())
}

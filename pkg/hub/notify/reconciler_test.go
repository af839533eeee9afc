package notify

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/pkg/plan"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

// fixture is a namespace with two webhook channels, "fast" and "slow".
type fixture struct {
	*testing.T
	tracktest.App
	config *rest.Config
	client client.Client
	// slowBlocked makes a request to the slow channel block until it is cancelled, and blockedCount counts those.
	slowBlocked  atomic.Bool
	blockedCount atomic.Int32

	mutex    sync.Mutex
	received map[string][]string
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, config *rest.Config) *fixture {
	scheme := runtime.NewScheme()
	requireNoError(t, corev1.AddToScheme(scheme))
	requireNoError(t, api.AddToScheme(scheme))
	c, err := client.New(config, client.Options{Scheme: scheme})
	requireNoError(t, err)
	namespace := &corev1.Namespace{GenerateName: "test-"}
	requireNoError(t, c.Create(t.Context(), namespace))
	f := &fixture{T: t, Namespace: namespace.Name, Name: "shop", config: config, client: c, received: map[string][]string{}}
	receiver := httptest.NewServer(f)
	t.Cleanup(receiver.Close)
	requireNoError(t, c.Create(t.Context(), &corev1.Secret{Namespace: f.Namespace, Name: SecretName, StringData: map[string]string{
		"fast": "type: webhook\nurl: " + receiver.URL + "/fast", "slow": "type: webhook\nurl: " + receiver.URL + "/slow",
	}}))
	return f
}

func (f *fixture) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	var event Event
	if err := json.NewDecoder(request.Body).Decode(&event); err != nil {
		f.Error(err)
	}
	if request.URL.Path == "/slow" && f.slowBlocked.Load() {
		f.blockedCount.Add(1)
		<-request.Context().Done()
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.received[request.URL.Path] = append(f.received[request.URL.Path], fmt.Sprint(event.Release, ":", event.Event))
}

func (f *fixture) getReceived(path string) []string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return slices.Clone(f.received[path])
}

// startController returns a function that stops the controller and waits for it to exit.
func (f *fixture) startController() (stop func()) {
	mgr, err := manager.New(f.config, manager.Options{
		Scheme: f.client.Scheme(), Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
		Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{f.Namespace: {}}},
	})
	requireNoError(f.T, err)
	requireNoError(f.T, Setup(mgr, f.Namespace, labels.Everything()))
	ctx, cancel := context.WithCancel(f.Context())
	exited := make(chan error)
	go func() { exited <- mgr.Start(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		requireNoError(f.T, <-exited)
	})
	f.Cleanup(stop)
	return stop
}

func (f *fixture) waitUntil(condition func() bool) {
	f.Helper()
	poll := func(context.Context) (bool, error) { return condition(), nil }
	if wait.PollUntilContextTimeout(f.Context(), 10*time.Millisecond, time.Minute, true, poll) != nil {
		f.Fatalf("timed out; the channels received %v and %v", f.getReceived("/fast"), f.getReceived("/slow"))
	}
}

// expectEvents waits for the last of expected on both channels, and compares all that they have received.
func (f *fixture) expectEvents(expected ...string) {
	f.Helper()
	for _, path := range []string{"/fast", "/slow"} {
		f.waitUntil(func() bool { return slices.Contains(f.getReceived(path), expected[len(expected)-1]) })
		if actual := f.getReceived(path); !slices.Equal(actual, expected) {
			f.Fatalf("%s received %v, expected %v", path, actual, expected)
		}
	}
}

// applyCommands returns release 2 after the planner has applied actions to it in that phase, one plan for each.
func applyCommands(app tracktest.App, phase api.ReleasePhase, actions ...api.Action) *api.Release {
	release := app.Release(2, phase)
	release.Status.Fallback, release.Status.FinishedAt = 1, release.Status.SucceededAt
	for _, action := range actions {
		release.Spec.Commands = append(release.Spec.Commands, api.Command{Action: action, User: "ann"})
		release.Status = plan.Make(plan.Input{Now: time.Now(), History: plan.History{app.Release(1, api.ReleaseSucceeded), release}}).Statuses[1]
	}
	return release
}

func TestReconciler_Delivery(t *testing.T) {
	log.SetLogger(logr.Discard())
	server, err := apiserver.Start(t.Context())
	requireNoError(t, err)
	t.Cleanup(func() { requireNoError(t, server.Stop()) })

	t.Run("backlog", func(t *testing.T) {
		f := newFixture(t, server.Config)
		tracktest.Put(t, f.client, applyCommands(f.App, api.ReleaseHalted, api.ActionRetry, api.ActionAbort), f.Release(3, api.ReleaseSuperseded))
		stop := f.startController()
		expected := strings.Fields("2:Failed 2:Failed 2:RolledBack 3:Superseded")
		f.expectEvents(expected...)
		stop()
		tracktest.Put(t, f.client, f.Release(10, api.ReleaseSucceeded))
		f.startController()
		f.expectEvents(append(expected, "10:Succeeded")...)
	})

	t.Run("shutdown", func(t *testing.T) {
		f := newFixture(t, server.Config)
		f.slowBlocked.Store(true)
		tracktest.Put(t, f.client, f.Release(2, api.ReleaseHalted))
		stop := f.startController()
		f.waitUntil(func() bool { return f.blockedCount.Load() > 0 && len(f.getReceived("/fast")) > 0 })
		stop()
		f.slowBlocked.Store(false)
		tracktest.Put(t, f.client, f.Release(3, api.ReleaseSucceeded))
		f.startController()
		f.expectEvents("2:Failed", "3:Succeeded")
	})
}

package hub_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/pkg/hub"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/hub/fleet"
	"github.com/pennant-cd/pennant/pkg/hub/install"
	"github.com/pennant-cd/pennant/pkg/members"
)

// env is the hub and every member. Neither Flux nor the agent runs: the tests write the statuses that they would.
var env *envtest.Environment

var kinds = runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, v1alpha1.AddToScheme, sourcev1.AddToScheme, kustomizev1.AddToScheme, helmv2.AddToScheme)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	var err error
	if env, err = apiserver.Start(context.Background(), apiserver.Flux); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = env.Stop() }()
	m.Run()
}

// rig is a namespace with a controller of its own, and the Fleet main.
type rig struct {
	*testing.T
	client.Client
	config    *rest.Config
	namespace string
	clusters  []string
	stop      func()

	mu sync.Mutex
	// writes are the controller's requests to the hub that are no reads.
	writes []string
}

func newRig(t *testing.T, clusters ...string) *rig {
	t.Parallel()
	return newRigWithHub(t, env, env, clusters...)
}

// newRigWithHub is newRig with separate API servers for the hub and for every member.
func newRigWithHub(t *testing.T, hubServer, memberServer *envtest.Environment, clusters ...string) *rig {
	r := &rig{T: t, config: hubServer.Config, clusters: clusters, namespace: strings.ReplaceAll(strings.ToLower(t.Name()[4:min(len(t.Name()), 60)]), "_", "-")}
	var err error
	r.Client, err = client.New(r.config, client.Options{Scheme: r.newScheme()})
	r.must(err)
	r.must(r.Create(t.Context(), &corev1.Namespace{Name: r.namespace}))
	for _, name := range clusters {
		r.apply("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {value: %q}}", name, memberServer.KubeConfig)
		r.apply("{kind: AttachedCluster, metadata: {name: %s}, spec: {kubeconfig: {name: %[1]s}}}", name)
	}
	r.setFleet("")
	r.start()
	return r
}

func (r *rig) newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	r.must(kinds.AddToScheme(scheme))
	return scheme
}

func (r *rig) setFleet(more string) {
	r.Helper()
	r.apply("{kind: Fleet, metadata: {name: main}, spec: {clusterSelector: {}, plugin: {flagger: {}}, %s}}", more)
}

type recorder struct {
	*rig
	next http.RoundTripper
}

func (r recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		r.mu.Lock()
		r.writes = append(r.writes, fmt.Sprintf("%s %s %s", request.Method, request.URL.Path, body))
		r.mu.Unlock()
	}
	return r.next.RoundTrip(request)
}

func (r *rig) start() {
	recorded := rest.CopyConfig(r.config)
	recorded.Wrap(func(next http.RoundTripper) http.RoundTripper { return recorder{r, next} })
	mgr, err := manager.New(recorded, manager.Options{
		Scheme:     r.newScheme(),
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{r.namespace: {}}, DefaultTransform: members.Trim},
		Client:     client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}}},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	r.must(err)
	ctx, cancel := context.WithCancel(r.Context())
	pool, all := members.NewPool(mgr.GetScheme()), labels.Everything()
	r.must(errors.Join(cluster.Setup(ctx, mgr, pool, all), fleet.Setup(mgr, pool, &install.Board{}, all), hub.Setup(ctx, mgr, pool, all, "")))
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			r.Errorf("the controller: %v", err)
		}
	})
	r.Cleanup(r.stop)
}

// wantQuietRestart fails if a new controller writes anything about the Application shop. It has had its chance once
// it has taken another Application through a whole release.
func (r *rig) wantQuietRestart() {
	r.Helper()
	r.stop()
	r.mu.Lock()
	r.writes = nil
	r.mu.Unlock()
	r.start()
	r.application("later", git+plain)
	r.fetch("later", commit(1))
	for _, name := range r.clusters {
		r.flux("later", "web", name, "True", "ReconciliationSucceeded")
	}
	r.awaitApp("later", "Ready")
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, write := range r.writes {
		if strings.Contains(write, "shop") {
			r.Errorf("a restart wrote: %.600s", write)
		}
	}
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) object(format string, args ...any) *unstructured.Unstructured {
	r.Helper()
	object := &unstructured.Unstructured{}
	r.must(yaml.Unmarshal(fmt.Appendf(nil, format, args...), &object.Object))
	if object.SetNamespace(r.namespace); object.GetAPIVersion() == "" {
		object.SetAPIVersion(v1alpha1.GroupVersion.String())
	}
	return object
}

func (r *rig) apply(format string, args ...any) {
	r.Helper()
	r.must(r.Apply(r.Context(), client.ApplyConfigurationFromUnstructured(r.object(format, args...)), client.FieldOwner("test"), client.ForceOwnership))
}

func (r *rig) application(name, spec string) {
	r.Helper()
	r.apply("{kind: Application, metadata: {name: %s}, spec: {destination: {fleet: main}, %s}}", name, spec)
}

func (r *rig) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: r.namespace, Name: name}
}

type pointerTo[T any] interface {
	*T
	client.Object
}

// await returns the object once it exists and ok, which may be nil, accepts it.
func await[T any, P pointerTo[T]](r *rig, name string, ok func(P) bool) (object P) {
	r.Helper()
	apiserver.Await(r, fmt.Sprintf("%T %s is as expected", object, name), func() error {
		object = new(T)
		if err := r.Get(r.Context(), r.key(name), object); err != nil || ok == nil || ok(object) {
			return err
		}
		object.SetManagedFields(nil)
		text, _ := yaml.Marshal(object)
		return fmt.Errorf("it is\n%s", text)
	})
	return object
}

func exists[T any, P pointerTo[T]](r *rig, name string) bool {
	r.Helper()
	err := r.Get(r.Context(), r.key(name), P(new(T)))
	r.must(client.IgnoreNotFound(err))
	return !apierrors.IsNotFound(err)
}

func awaitGone[T any, P pointerTo[T]](r *rig, name string) {
	r.Helper()
	apiserver.Await(r, name+" is gone", func() error {
		if exists[T, P](r, name) {
			return errors.New("it exists")
		}
		return nil
	})
}

// says reports whether a generation's one true kstatus condition, as "Type Reason: message", has all the parts.
func says(conditions []metav1.Condition, generation int64, parts []string) bool {
	var found []string
	for _, c := range conditions {
		if c.Status == metav1.ConditionTrue && c.ObservedGeneration == generation {
			found = append(found, fmt.Sprintf("%s %s: %s", c.Type, c.Reason, c.Message))
		}
	}
	return len(found) == 1 && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(found[0], part) })
}

func (r *rig) awaitApp(name string, parts ...string) *v1alpha1.Application {
	r.Helper()
	return await(r, name, func(a *v1alpha1.Application) bool {
		return a.Status.ObservedGeneration == a.Generation && says(a.Status.Conditions, a.Generation, parts)
	})
}

func (r *rig) awaitTarget(name string, parts ...string) *v1alpha1.Target {
	r.Helper()
	return await(r, name, func(t *v1alpha1.Target) bool {
		return t.Status.ObservedGeneration == t.Generation && says(t.Status.Conditions, t.Generation, parts)
	})
}

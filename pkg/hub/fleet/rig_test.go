package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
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
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/hub/fleet"
	"github.com/pennant-cd/pennant/pkg/hub/install"
	"github.com/pennant-cd/pennant/pkg/members"
)

// env is the hub and, through different kubeconfigs, every member.
var env *envtest.Environment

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

// rig is a namespace with a controller of its own.
type rig struct {
	*testing.T
	client.Client
	namespace string
	pool      *members.Pool
	writes    atomic.Int32 // by the controller to the hub
	stop      func()
	cache     client.Reader

	agentImage string
}

func newScheme(t *testing.T) *runtime.Scheme {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme,
		v1alpha1.AddToScheme, sourcev1.AddToScheme, helmv2.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	return scheme
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, namespace: strings.ToLower(t.Name()), agentImage: "example.com/pennant-agent:v1"}
	var err error
	r.Client, err = client.New(env.Config, client.Options{Scheme: newScheme(t)})
	r.must(err)
	r.must(r.Create(t.Context(), &corev1.Namespace{Name: r.namespace}))
	r.start(labels.Everything())
	return r
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (r *rig) start(shard labels.Selector) {
	hub := rest.CopyConfig(env.Config)
	hub.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if request.Method != http.MethodGet {
				r.writes.Add(1)
			}
			return next.RoundTrip(request)
		})
	})
	mgr, err := manager.New(hub, manager.Options{
		Scheme:     newScheme(r.T),
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{r.namespace: {}}, DefaultTransform: members.Trim},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	r.must(err)
	ctx, cancel := context.WithCancel(r.Context())
	r.pool = members.NewPool(mgr.GetScheme())
	board := &install.Board{}
	r.must(errors.Join(cluster.Setup(ctx, mgr, r.pool, shard), fleet.Setup(mgr, r.pool, board, shard),
		install.Setup(mgr, r.pool, board, install.Options{AgentImage: r.agentImage, Shard: shard})))
	r.cache = mgr.GetCache()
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

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) object(text string) *unstructured.Unstructured {
	r.Helper()
	object := &unstructured.Unstructured{}
	r.must(yaml.Unmarshal([]byte(text), &object.Object))
	if object.GetAPIVersion() == "" {
		object.SetAPIVersion(v1alpha1.GroupVersion.String())
	}
	if object.GetNamespace() == "" {
		object.SetNamespace(r.namespace)
	}
	return object
}

func (r *rig) tryApply(text string) error {
	return r.Apply(r.Context(), client.ApplyConfigurationFromUnstructured(r.object(text)), client.FieldOwner("test"), client.ForceOwnership)
}

func (r *rig) apply(format string, args ...any) {
	r.Helper()
	r.must(r.tryApply(fmt.Sprintf(format, args...)))
}

func (r *rig) remove(kind, name string) {
	r.Helper()
	r.must(r.Delete(r.Context(), r.object(fmt.Sprintf("{kind: %s, metadata: {name: %s}}", kind, name))))
}

func (r *rig) secret(name, key string, kubeconfig []byte) {
	r.Helper()
	r.apply("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {%s: %q}}", name, key, kubeconfig)
}

func (r *rig) attach(name, labels string, kubeconfig []byte) {
	r.Helper()
	r.secret(name, "value", kubeconfig)
	r.apply("{kind: AttachedCluster, metadata: {name: %s, labels: {%s}}, spec: {kubeconfig: {name: %[1]s}}}", name, labels)
}

func (r *rig) setFleet(spec string) {
	r.Helper()
	r.apply("{kind: Fleet, metadata: {name: main}, spec: {%s}}", spec)
}

func (r *rig) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: r.namespace, Name: name}
}

// outcome is the true kstatus conditions of a generation, with their messages.
func outcome(conditions []metav1.Condition, generation int64) (text string) {
	for _, kind := range []string{"Ready", "Reconciling", "Stalled"} {
		if c := meta.FindStatusCondition(conditions, kind); c != nil && c.Status == metav1.ConditionTrue && c.ObservedGeneration == generation {
			text += kind + ": " + c.Message
		}
	}
	return text
}

// describe puts a Fleet's members in a line, such as "a b(held)", which starts with "stale" if it is not current.
func describe(f *v1alpha1.Fleet) string {
	list, current := f.Members()
	var words []string
	if !current {
		words = append(words, "stale")
	}
	for _, m := range list {
		word := m.Name
		if !m.Reachable {
			word += "(down)"
		}
		if m.RolloutEnabled {
			word += "(rollout)"
		}
		if m.Held {
			word += "(held)"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (r *rig) awaitFleet(name, wantMembers, wantOutcome string) (f *v1alpha1.Fleet) {
	r.Helper()
	apiserver.Await(r, fmt.Sprintf("Fleet %s has [%s] and says %q", name, wantMembers, wantOutcome), func() error {
		f = &v1alpha1.Fleet{}
		r.must(r.Get(r.Context(), r.key(name), f))
		if got := outcome(f.Status.Conditions, f.Generation); describe(f) != wantMembers || !strings.Contains(got, wantOutcome) {
			return fmt.Errorf("it has [%s] and says %q", describe(f), got)
		}
		return nil
	})
	return f
}

func (r *rig) awaitCluster(name, want string) (c *v1alpha1.AttachedCluster) {
	r.Helper()
	apiserver.Await(r, fmt.Sprintf("AttachedCluster %s says %q", name, want), func() error {
		c = &v1alpha1.AttachedCluster{}
		r.must(r.Get(r.Context(), r.key(name), c))
		if got := outcome(c.Status.Conditions, c.Generation); !strings.Contains(got, want) {
			return fmt.Errorf("it says %q", got)
		}
		return nil
	})
	return c
}

func (r *rig) awaitEvent(object, reason string) {
	r.Helper()
	apiserver.Await(r, "an Event says "+reason, func() error {
		var list corev1.EventList
		r.must(r.List(r.Context(), &list, client.InNamespace(r.namespace), client.MatchingFields{"involvedObject.name": object, "reason": reason}))
		if len(list.Items) == 0 {
			return errors.New("there is none")
		}
		return nil
	})
}

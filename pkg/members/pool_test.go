package members_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/link"
	"github.com/pennant-cd/pennant/pkg/hub/lease"
	"github.com/pennant-cd/pennant/pkg/members"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

func TestPool(t *testing.T) {
	env := apiserver.New(t)
	for name, test := range map[string]func(*testing.T, *rig){
		"a frozen member is not waited for, and catches up": frozenMember,
		"a view waits for its CRD":                          missingCRD,
		"credentials rotate":                                rotation,
		"a view that may not watch says so":                 forbiddenWatch,
		"one kubeconfig is one connection":                  sharing,
		"a wrapper sees every client's writes":              wrapping,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, env))
		})
	}
}

type rig struct {
	env   *envtest.Environment
	admin client.Client
	pool  *members.Pool

	mu    sync.Mutex
	heard map[string]bool
}

var member = members.Key{Namespace: "default", Name: "member", Kind: v1alpha1.AttachedClusterKind}

func newRig(t *testing.T, env *envtest.Environment) *rig {
	admin, err := client.New(env.Config, client.Options{})
	must(t, err)
	r := &rig{env: env, admin: admin, pool: members.NewPool(scheme.Scheme), heard: map[string]bool{}}
	go func() { _ = r.pool.Start(t.Context()) }()
	must(t, r.pool.Changes(func(context.Context, members.Key) []reconcile.Request { return r.hear("connection") }).Start(t.Context(), nil))
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) hear(what string) []reconcile.Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.heard[what] = true
	return nil
}

func (r *rig) forget(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.heard, what)
}

func (r *rig) awaitSignal(t *testing.T, what string) {
	t.Helper()
	apiserver.Await(t, "a controller is woken for "+what, func() error {
		r.mu.Lock()
		defer r.mu.Unlock()
		if !r.heard[what] {
			return errors.New("no signal")
		}
		return nil
	})
	r.forget(what)
}

// await repeats use on the member's connection until its error is want.
func (r *rig) await(t *testing.T, want error, use func(*members.Conn) error) {
	t.Helper()
	apiserver.Await(t, fmt.Sprint("the result is ", want), func() error {
		conn, err := r.pool.Get(member)
		if err == nil {
			err = use(conn)
		}
		if !errors.Is(err, want) {
			return fmt.Errorf("it is %w", err)
		}
		return nil
	})
}

func connected(*members.Conn) error { return nil }

func configMap(name string) *corev1.ConfigMap {
	return &corev1.ConfigMap{Namespace: "default", Name: name}
}

func frozenMember(t *testing.T, r *rig) {
	ctx := t.Context()
	var wire *link.Link
	must(t, r.pool.Connect(member, apiserver.Edit(t, r.env.KubeConfig, func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
		var err error
		wire, err = link.Open(ctx, strings.Trim(strings.TrimPrefix(c.Server, "https://"), "/"))
		must(t, err)
		c.Server = "https://" + wire.Address()
	})))
	view := members.NewView(&corev1.ConfigMap{}, &corev1.ConfigMapList{}, client.InNamespace("default"))
	must(t, view.Source(func(_ context.Context, _ members.Key, c *corev1.ConfigMap) []reconcile.Request {
		return r.hear(c.Name)
	}).Start(ctx, nil))
	before := configMap("before")
	read := func(conn *members.Conn) error {
		_, err := view.Get(ctx, conn, client.ObjectKeyFromObject(before))
		return err
	}
	r.await(t, nil, func(conn *members.Conn) error { return client.IgnoreNotFound(read(conn)) })
	must(t, r.admin.Create(ctx, before))
	r.awaitSignal(t, "before")
	var old *members.Conn
	r.await(t, nil, func(conn *members.Conn) error { old = conn; return read(conn) })
	r.forget("connection")

	wire.Freeze()
	must(t, r.admin.Delete(ctx, before))
	go func() { _ = old.Create(ctx, configMap("lost")) }()
	// Well before any timeout, neither the cache nor the client makes callers wait or believe.
	r.await(t, members.ErrSlow, read)
	if err := old.Create(ctx, configMap("refused")); !errors.Is(err, members.ErrSlow) {
		t.Errorf("a write to a silent member: got %v, want ErrSlow", err)
	}
	r.await(t, members.ErrNotConnected, connected)
	r.awaitSignal(t, "connection")
	if state := r.pool.State(member); state.LastSeen.IsZero() || time.Since(state.LastSeen) < r.pool.Timing.Timeout {
		t.Errorf("last seen at %v, want a time before the freeze", state.LastSeen)
	}

	wire.Thaw()
	r.awaitSignal(t, "connection")
	r.await(t, nil, func(conn *members.Conn) error {
		err := read(conn)
		if err == nil {
			t.Fatal("the cache still has an object that was deleted during the outage")
		}
		return client.IgnoreNotFound(err)
	})
	if err := read(old); !errors.Is(err, members.ErrConnecting) {
		t.Errorf("reading through the lost connection: got %v", err)
	}
}

func missingCRD(t *testing.T, r *rig) {
	ctx := t.Context()
	must(t, r.pool.Connect(member, r.env.KubeConfig))
	widget := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
	view := members.NewView(widget.DeepCopy(),
		&unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "WidgetList"}})
	must(t, view.Source(func(_ context.Context, _ members.Key, w *unstructured.Unstructured) []reconcile.Request {
		return r.hear(w.GetName())
	}).Start(ctx, nil))
	list := func(conn *members.Conn) error {
		_, err := view.List(ctx, conn, nil)
		return err
	}
	r.await(t, members.ErrKindMissing, list)
	r.forget("connection")

	crds := envtest.CRDInstallOptions{MaxTime: time.Minute, CRDs: []*apiextensionsv1.CustomResourceDefinition{{
		Name: "widgets.example.com",
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: "widgets", Kind: "Widget"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}}}
	_, err := envtest.InstallCRDs(r.env.Config, crds)
	must(t, err)
	r.awaitSignal(t, "connection")
	widget.SetNamespace("default")
	widget.SetName("first")
	r.await(t, nil, func(conn *members.Conn) error { return client.IgnoreAlreadyExists(conn.Create(ctx, widget)) })
	r.awaitSignal(t, "first")
	r.await(t, nil, list)

	must(t, envtest.UninstallCRDs(r.env.Config, crds))
	r.awaitSignal(t, "first")
	r.await(t, members.ErrKindMissing, list)
}

func rotation(t *testing.T, r *rig) {
	if _, err := r.pool.Get(member); !errors.Is(err, members.ErrNotConnected) {
		t.Errorf("an unknown cluster: got %v", err)
	}
	must(t, r.pool.Connect(member, apiserver.Edit(t, r.env.KubeConfig, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		*user = clientcmdapi.AuthInfo{Token: "expired"}
	})))
	apiserver.Await(t, "the credentials are blamed", func() error {
		if state := r.pool.State(member); !strings.Contains(state.Message, "credentials") || !state.LastSeen.IsZero() {
			return fmt.Errorf("%+v", state)
		}
		return nil
	})
	must(t, r.pool.Connect(member, r.env.KubeConfig))
	r.await(t, nil, func(conn *members.Conn) error { return conn.List(t.Context(), &corev1.NamespaceList{}) })

	r.await(t, nil, func(conn *members.Conn) error {
		nobody, err := conn.As("system:serviceaccount:default:nobody")
		must(t, err)
		if err := nobody.Create(t.Context(), configMap("theirs")); !apierrors.IsForbidden(err) {
			return fmt.Errorf("writing as an account with no rights: %w", err)
		}
		return nil
	})
}

func forbiddenWatch(t *testing.T, r *rig) {
	must(t, r.pool.Connect(member, apiserver.Edit(t, r.env.KubeConfig, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		user.Impersonate = "nobody"
	})))
	view := members.NewView(&corev1.ConfigMap{}, &corev1.ConfigMapList{})
	r.await(t, members.ErrNotWatched, func(conn *members.Conn) error {
		_, err := view.List(t.Context(), conn, nil)
		return err
	})
}

func wrapping(t *testing.T, r *rig) {
	r.pool.Wrap = (&lease.Lock{}).Fence
	must(t, r.pool.Connect(member, r.env.KubeConfig))
	r.await(t, nil, func(conn *members.Conn) error { return conn.List(t.Context(), &corev1.NamespaceList{}) })
	for _, user := range []string{"", "tenant"} {
		r.await(t, lease.ErrNotLeader, func(conn *members.Conn) error {
			as, err := conn.As(user)
			must(t, err)
			return as.Create(t.Context(), configMap("fenced"))
		})
	}
}

func sharing(t *testing.T, r *rig) {
	twin := members.Key{Namespace: "elsewhere", ClusterRef: member.ClusterRef}
	must(t, r.pool.Connect(twin, r.env.KubeConfig))
	must(t, r.pool.Connect(member, r.env.KubeConfig))
	r.await(t, nil, func(conn *members.Conn) error {
		if other, err := r.pool.Get(twin); other != conn {
			return fmt.Errorf("the twin has another connection: %w", err)
		}
		return nil
	})
	r.pool.Forget(twin)
	var last *members.Conn
	r.await(t, nil, func(conn *members.Conn) error { last = conn; return conn.List(t.Context(), &corev1.NamespaceList{}) })
	r.pool.Forget(member)
	if err := last.List(t.Context(), &corev1.NamespaceList{}); err == nil {
		t.Error("the connection outlives its last cluster")
	}
}

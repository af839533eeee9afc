package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

// sharedServer starts when the first test needs it.
var sharedServer struct {
	once sync.Once
	env  *envtest.Environment
	err  error
}

func TestMain(m *testing.M) {
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
	_ = os.Setenv("TERM", "xterm") // the caller's may be one that cannot redraw
	code := m.Run()
	if sharedServer.env != nil {
		if err := sharedServer.env.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping the API server:", err)
		}
	}
	os.Exit(code)
}

// testHub is a namespace of one test's own, on a real API server with no controller.
type testHub struct {
	*testing.T
	tracktest.App
	client     client.WithWatch
	kubeconfig string
}

func newTestHub(t *testing.T) *testHub {
	t.Helper()
	t.Parallel()
	sharedServer.once.Do(func() {
		sharedServer.env, sharedServer.err = apiserver.Start(context.Background(), apiserver.Flux, apiserver.Mesh)
	})
	h := &testHub{T: t, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	h.must(sharedServer.err)
	h.must(os.WriteFile(h.kubeconfig, sharedServer.env.KubeConfig, 0o600))
	var err error
	h.client, err = newClient(sharedServer.env.Config)
	h.must(err)
	namespace := &corev1.Namespace{GenerateName: "test-"}
	h.must(h.client.Create(t.Context(), namespace))
	h.App = tracktest.App{Namespace: namespace.Name, Name: "shop"}
	return h
}

func (h *testHub) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h *testHub) put(objects ...client.Object) {
	h.Helper()
	tracktest.Put(h.T, h.client, objects...)
}

// running is a command under way.
type running struct {
	t    *testing.T
	mu   sync.Mutex
	out  bytes.Buffer
	done chan struct{}
	code int
}

const patience = 2 * time.Minute

func (h *testHub) start(args ...string) *running {
	r := &running{t: h.T, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		r.code = Run(h.Context(), append([]string{"pennant", "--kubeconfig", h.kubeconfig, "-n", h.Namespace}, args...), strings.NewReader(""), r, r)
	}()
	return r
}

func (r *running) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out.Write(p)
}

func (r *running) output() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.out.String()
}

// prints waits for the command to print text.
func (r *running) prints(text string) *running {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !strings.Contains(r.output(), text); time.Sleep(10 * time.Millisecond) {
		select {
		case <-r.done:
			deadline = time.Time{}
		default:
		}
		if time.Now().After(deadline) && !strings.Contains(r.output(), text) {
			r.t.Fatalf("the output lacks %q:\n%s", text, r.output())
		}
	}
	return r
}

// exits waits for the command to end with that code, having printed all texts, and returns its output.
func (r *running) exits(code int, texts ...string) string {
	r.t.Helper()
	select {
	case <-r.done:
	case <-time.After(patience):
		r.t.Fatalf("the command is still running:\n%s", r.output())
	}
	if r.code != code {
		r.t.Fatalf("exit code %d, want %d:\n%s", r.code, code, r.output())
	}
	for _, text := range texts {
		r.prints(text)
	}
	return r.output()
}

// awaitAccess returns once the API server's authoriser has seen the role by which the user may list Releases.
func (h *testHub) awaitAccess(user string) {
	h.Helper()
	h.must(wait.PollUntilContextTimeout(h.Context(), 20*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: h.Namespace, Verb: "list", Group: "pennant.dev", Resource: "releases"},
		}}
		err := h.client.Create(ctx, review)
		return review.Status.Allowed, err
	}))
}

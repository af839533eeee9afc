package members

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Conn is a connection to a cluster that answers. Its Client asks the cluster itself, with a short timeout; a View
// reads from a cache. A kind whose CRD is missing is NotFound to the Client.
type Conn struct {
	client.Client

	link      *link
	ctx       context.Context
	close     context.CancelFunc
	watcher   client.WithWatch
	clusterID atomic.Pointer[string]

	mu      sync.Mutex
	mirrors map[any]*mirror // by View
	users   map[string]client.Client
}

func newConn(ctx context.Context, l *link) (*Conn, error) {
	c := &Conn{link: l, mirrors: map[any]*mirror{}, users: map[string]client.Client{}}
	var err error
	if c.Client, err = c.newClient(roundTripper(c.send), l.pool.Timing.Timeout); err != nil {
		return nil, err
	}
	if c.watcher, err = c.newClient(roundTripper(l.guard.send), 0); err != nil {
		return nil, err
	}
	c.ctx, c.close = context.WithCancel(ctx)
	return c, nil
}

// As returns a client that impersonates user, over the same connection. The empty user is the kubeconfig's own.
func (c *Conn) As(user string) (client.Client, error) {
	if user == "" {
		return c.Client, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.users[user]; ok {
		return known, nil
	}
	as := transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: user}, roundTripper(c.send))
	made, err := c.newClient(as, c.link.pool.Timing.Timeout)
	if err == nil {
		c.users[user] = made
	}
	return made, err
}

// GetServerURL returns the address of the cluster's API server, without a final slash.
func (c *Conn) GetServerURL() string { return strings.TrimSuffix(c.link.server.String(), "/") }

// ReadClusterID returns the UID of the kube-system namespace. Kubernetes has no cluster ID, and that namespace cannot be deleted.
func ReadClusterID(ctx context.Context, cluster client.Reader) (string, error) {
	system := &corev1.Namespace{}
	err := cluster.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, system)
	return string(system.UID), err
}

// GetClusterID returns the result of ReadClusterID or, if the kubeconfig may not read that, a digest of
// the server's URL. It asks the cluster once per connection.
func (c *Conn) GetClusterID(ctx context.Context) (string, error) {
	if id := c.clusterID.Load(); id != nil {
		return *id, nil
	}
	id, err := ReadClusterID(ctx, c)
	if err != nil && !apierrors.IsForbidden(err) {
		return "", err
	}
	id = cmp.Or(id, v1alpha1.Digest(c.GetServerURL()))
	c.clusterID.Store(&id)
	return id, nil
}

// CheckReady returns an error if the API server does not answer now, or reports that it is not ready, as it does while
// it starts or has lost etcd.
func (c *Conn) CheckReady(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.GetServerURL()+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Transport: roundTripper(c.send), Timeout: c.link.pool.Timing.Timeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return fmt.Errorf("/readyz answers %s", response.Status)
	}
	return nil
}

func (c *Conn) newClient(through http.RoundTripper, timeout time.Duration) (client.WithWatch, error) {
	// The API server's own fairness limits the rate; a limit here would only add delay.
	return client.NewWithWatch(&rest.Config{Host: c.link.server.String(), QPS: -1}, client.Options{
		HTTPClient: &http.Client{Transport: c.link.pool.Wrap(through), Timeout: timeout},
		Scheme:     c.link.pool.scheme,
		Mapper:     regularNames{meta.NewDefaultRESTMapper(nil)},
	})
}

func (c *Conn) check() error {
	if c.ctx.Err() != nil {
		// The connection was lost or replaced after the caller got it, and Changes is about to say which.
		return ErrConnecting
	}
	return c.link.guard.check()
}

func (c *Conn) send(request *http.Request) (*http.Response, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	return c.link.guard.send(request)
}

// regularNames derives a resource's path from its kind, which is right for every kind that the hub touches. Discovery
// would cost each connection a request and a copy of the cluster's whole API.
type regularNames struct{ meta.RESTMapper }

func (regularNames) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if len(versions) == 0 {
		return nil, &meta.NoKindMatchError{GroupKind: kind}
	}
	mapping := &meta.RESTMapping{GroupVersionKind: kind.WithVersion(versions[0]), Scope: meta.RESTScopeNamespace}
	mapping.Resource, _ = meta.UnsafeGuessKindToResource(mapping.GroupVersionKind)
	switch kind.Kind {
	case "Namespace", "CustomResourceDefinition", "ClusterRole", "ClusterRoleBinding", "PriorityClass",
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding":
		mapping.Scope = meta.RESTScopeRoot
	}
	return mapping, nil
}

func (m regularNames) RESTMappings(kind schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	mapping, err := m.RESTMapping(kind, versions...)
	return []*meta.RESTMapping{mapping}, err
}

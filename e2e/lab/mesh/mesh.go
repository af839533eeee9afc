// Package mesh is one cluster's data plane. It routes each request as the cluster's routes and Services say,
// answers for the pod that it reaches, and counts it in the metrics that Flagger reads. It knows nothing of Pennant.
package mesh

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/fault"
	"github.com/pennant-cd/pennant/e2e/lab/pods"
)

// baseLatency is what the metrics report on top of a fault's delay. It is not measured, so a busy machine fails no canary.
const baseLatency = 3 * time.Millisecond

// Mesh is an http.Handler that takes requests for any host in its cluster.
type Mesh struct {
	cached, live client.Reader
	getFaults    func(*corev1.Pod) fault.Config
	*metrics

	mu        sync.Mutex
	turns     map[string]float64   // by host: where its last request fell among the weights
	confirmed map[string]time.Time // by host: when the API server last agreed that it has no pod
}

// New returns a mesh. cached and live read the same cluster, and getFaults returns a pod's faults.
func New(cached, live client.Reader, getFaults func(*corev1.Pod) fault.Config) *Mesh {
	return &Mesh{cached: cached, live: live, getFaults: getFaults, metrics: newMetrics(), turns: map[string]float64{}, confirmed: map[string]time.Time{}}
}

// endpoint is the pod that a request reaches, and the way there.
type endpoint struct {
	backend
	servicePort corev1.ServicePort
	pod         *corev1.Pod
}

var errNoRoute = errors.New("no route matches the request")

func (m *Mesh) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	turn := m.nextTurn(r.Host)
	route, to, err := resolve(m.cached, r, turn)
	if err != nil && m.worthConfirming(r.Host) {
		// Each kind has a watch of its own, so the cache can show a state that the cluster was never in.
		if route, to, err = resolve(m.live, r, turn); err != nil {
			m.mu.Lock()
			m.confirmed[r.Host] = time.Now()
			m.mu.Unlock()
		}
	}
	switch {
	case errors.Is(err, errNoRoute):
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	if route.mirror != nil && turn*100 < route.mirrorPercent {
		if shadow, err := route.mirror.reach(r.Context(), m.cached); err == nil {
			m.count(shadow, m.answerOf(shadow, r))
		}
	}
	m.respond(w, r, route, to)
}

// nextTurn steps by the golden ratio, which spreads even a few requests evenly over the weights.
func (m *Mesh) nextTurn(host string) float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.turns[host] = math.Mod(m.turns[host]+math.Phi, 1)
	return m.turns[host]
}

func (m *Mesh) worthConfirming(host string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.confirmed[host]) > 2*time.Second
}

func resolve(c client.Reader, r *http.Request, turn float64) (*route, endpoint, error) {
	route, err := findRoute(c, r)
	if err != nil {
		return nil, endpoint{}, err
	}
	to, err := route.pick(turn).reach(r.Context(), c)
	return route, to, err
}

func (b backend) reach(ctx context.Context, c client.Reader) (endpoint, error) {
	service := &corev1.Service{}
	if err := c.Get(ctx, b.service, service); err != nil {
		return endpoint{}, fmt.Errorf("no Service %s: %w", b.service, err)
	}
	port := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return b.port == 0 || p.Port == b.port })
	if port < 0 {
		return endpoint{}, fmt.Errorf("the Service %s has no port %d", b.service, b.port)
	}
	ready, err := ReadyPods(ctx, c, service, b.subset)
	if err != nil {
		return endpoint{}, err
	}
	if len(ready) == 0 {
		return endpoint{}, fmt.Errorf("the Service %s selects %v, and no such pod is ready", b.service, service.Spec.Selector)
	}
	return endpoint{backend: b, servicePort: service.Spec.Ports[port], pod: &ready[rand.N(len(ready))]}, nil
}

// ReadyPods lists the pods that back a Service and have the subset's labels too.
func ReadyPods(ctx context.Context, c client.Reader, service *corev1.Service, subset map[string]string) ([]corev1.Pod, error) {
	if len(service.Spec.Selector) == 0 {
		return nil, nil
	}
	selector := maps.Clone(service.Spec.Selector)
	maps.Copy(selector, subset)
	list := &corev1.PodList{}
	err := c.List(ctx, list, client.InNamespace(service.Namespace), client.MatchingLabels(selector))
	return slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !pods.Serving(&pod) }), err
}

type answer struct {
	status     int
	grpcStatus string // empty for plain HTTP
	latency    time.Duration
}

func (m *Mesh) answerOf(to endpoint, r *http.Request) answer {
	faults := m.getFaults(to.pod)
	response := faults.ChooseResponse(r.Header)
	a := answer{status: response.Status, latency: baseLatency + response.Delay}
	// A gRPC port makes any request a gRPC call, so that plain load can exercise a gRPC service.
	port := to.servicePort
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") || strings.HasPrefix(port.Name, "grpc") ||
		port.AppProtocol != nil && *port.AppProtocol == "grpc" || faults.Mode == fault.GRPCErrors {
		a.grpcStatus = strconv.Itoa(int(response.GRPCCode))
	}
	return a
}

func (m *Mesh) respond(w http.ResponseWriter, r *http.Request, route *route, to endpoint) {
	a := m.answerOf(to, r)
	m.count(to, a)
	if route.timeout > 0 && route.timeout < a.latency {
		time.Sleep(route.timeout)
		http.Error(w, "upstream request timeout", http.StatusGatewayTimeout)
		return
	}
	time.Sleep(a.latency - baseLatency)
	image := to.pod.Spec.Containers[0].Image
	w.Header().Set("X-Lab-Image", image)
	w.Header().Set("X-Lab-Pod", to.pod.Name)
	w.Header().Set("Content-Type", "application/json")
	if a.grpcStatus != "" {
		w.Header().Set("Grpc-Status", a.grpcStatus)
	}
	seen := r.Header.Clone()
	for _, edit := range slices.Concat(route.edits, to.edits) {
		edit(seen, w.Header())
	}
	w.WriteHeader(a.status)
	_ = json.NewEncoder(w).Encode(map[string]any{ // the caller may have gone
		"image": image, "pod": to.pod.Name, "path": cmp.Or(route.path, r.URL.Path), "headers": seen,
	})
}

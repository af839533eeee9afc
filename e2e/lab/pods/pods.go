// Package pods plays the part of the containers in the pods that kwok starts. A pod of a program that the lab
// has runs as a local process. Any other pod only pretends, as LAB_FAULT in its environment tells it to.
package pods

import (
	"cmp"
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/pennant-cd/pennant/e2e/lab/fault"
	"github.com/pennant-cd/pennant/e2e/lab/process"
)

const startTime = time.Second

// Runtime runs the containers of one cluster.
type Runtime struct {
	Cluster    string
	Programs   map[string]Program
	Processes  *process.Group
	Kubeconfig func(token, namespace string) ([]byte, error)
	Env        []string // for every process

	lifetime context.Context
	client   client.Client
	changed  chan event.GenericEvent
	mu       sync.Mutex
	running  map[types.NamespacedName]*container
}

type container struct {
	uid     types.UID
	faults  fault.Config
	readyAt time.Time

	// These are set if it is a process.
	process   string
	addresses map[int32]string // by container port
	stop      func()
}

// Register makes the manager run the runtime. Its processes end with ctx.
func (r *Runtime) Register(ctx context.Context, mgr ctrl.Manager) error {
	r.lifetime, r.client = ctx, mgr.GetClient()
	r.changed = make(chan event.GenericEvent, 1024)
	r.running = map[types.NamespacedName]*container{}
	return ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).
		WatchesRawSource(source.Channel(r.changed, &handler.EnqueueRequestForObject{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: 8}).
		Complete(r)
}

// Reconcile starts or stops a pod's container, and reports its readiness as a kubelet would.
func (r *Runtime) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	pod := &corev1.Pod{}
	err := r.client.Get(ctx, req.NamespacedName, pod)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	alive := err == nil && pod.DeletionTimestamp == nil && pod.Status.Phase == corev1.PodRunning
	c := r.container(req.NamespacedName)
	if c != nil && (!alive || c.uid != pod.UID) {
		c.stop()
		r.remember(req.NamespacedName, nil)
		c = nil
	}
	if !alive {
		return ctrl.Result{}, nil
	}
	if c == nil {
		if c, err = r.start(ctx, pod); apierrors.IsNotFound(err) {
			return ctrl.Result{RequeueAfter: 2 * time.Second}, nil // its ConfigMap or Secret may still come
		} else if err != nil {
			return ctrl.Result{}, err
		}
		r.remember(req.NamespacedName, c)
	}
	if wait := time.Until(c.readyAt); wait > 0 {
		return ctrl.Result{RequeueAfter: wait}, nil
	}
	return ctrl.Result{}, r.report(ctx, pod, c.faults.Mode == fault.Crash, c.process == "" || r.processReady(c))
}

func (r *Runtime) start(ctx context.Context, pod *corev1.Pod) (*container, error) {
	c := &container{uid: pod.UID, readyAt: time.Now().Add(startTime), stop: func() {}}
	for _, spec := range pod.Spec.Containers {
		env, err := environment(ctx, r.client, pod, spec)
		if err != nil {
			return nil, err
		}
		if program, ok := r.Programs[ProgramOf(spec)]; ok {
			return c, r.launch(ctx, c, pod, spec, program, env)
		}
		faults, err := fault.Parse(func(name string) string { return env[name] }, r.Cluster)
		if err != nil { // The real server exits on this error too.
			ctrl.LoggerFrom(ctx).Error(err, "the container crashes")
			faults.Mode = fault.Crash
		}
		c.faults = cmp.Or(c.faults, faults)
	}
	if c.faults.Mode == fault.SlowStart {
		c.readyAt = time.Now().Add(fault.SlowStartDelay)
	}
	return c, nil
}

func (r *Runtime) container(pod types.NamespacedName) *container {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.running[pod]
}

func (r *Runtime) remember(pod types.NamespacedName, c *container) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running[pod] = c; c == nil {
		delete(r.running, pod)
	}
}

func (r *Runtime) processReady(c *container) bool {
	list := r.Processes.List(c.process)
	return len(list) == 1 && list[0].Ready
}

// GetFaults returns the faults that the pod started with.
func (r *Runtime) GetFaults(pod *corev1.Pod) fault.Config {
	if c := r.container(client.ObjectKeyFromObject(pod)); c != nil {
		return c.faults
	}
	return fault.Config{}
}

// Address is where the pod's process serves a container port. It is empty unless that process is ready.
func (r *Runtime) Address(pod *corev1.Pod, port int32) string {
	if c := r.container(client.ObjectKeyFromObject(pod)); c != nil && c.process != "" && r.processReady(c) {
		return c.addresses[port]
	}
	return ""
}

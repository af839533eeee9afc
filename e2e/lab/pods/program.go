package pods

import (
	"context"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"

	"github.com/pennant-cd/pennant/e2e/lab/process"
)

// Program is a local binary that stands in for an image. It gets the pod's own arguments, environment and
// service account, and then only what it needs to run outside a cluster.
type Program struct {
	Path      string
	Args      []string // added to the pod's
	Listeners []Listener
}

// Listener is a flag that sets where a program listens. The lab points it at loopback.
type Listener struct {
	Flag      string
	Port      int32  // the container port, unless the pod's arguments give the flag another
	PortOnly  bool   // the flag takes a port, not an address
	ReadyPath string // set on the listener that tells readiness
}

// ProgramOf names what a container runs: its command, or else its image.
func ProgramOf(spec corev1.Container) string {
	if len(spec.Command) > 0 {
		return path.Base(spec.Command[0])
	}
	name, _, _ := strings.Cut(spec.Image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return name
}

func (r *Runtime) launch(ctx context.Context, c *container, pod *corev1.Pod, spec corev1.Container, program Program, env map[string]string) error {
	c.process, c.addresses = path.Join(r.Cluster, ProgramOf(spec), pod.Name), map[int32]string{}
	kubeconfig, err := r.writeKubeconfig(ctx, pod, r.Processes.Home(c.process))
	if err != nil {
		return err
	}
	run := process.Spec{Name: c.process, Path: program.Path, OnChange: func() {
		select {
		case r.changed <- event.GenericEvent{Object: pod}:
		case <-r.lifetime.Done():
		}
	}}
	var references []string
	for name, value := range env {
		run.Env = append(run.Env, name+"="+value)
		references = append(references, "$("+name+")", value)
	}
	run.Env = append(run.Env, r.Env...)
	expand := strings.NewReplacer(references...)
	for _, arg := range slices.Concat(spec.Command[min(1, len(spec.Command)):], spec.Args, program.Args) {
		run.Args = append(run.Args, expand.Replace(arg))
	}
	run.Args = append(run.Args, "--kubeconfig="+kubeconfig)
	for _, listener := range program.Listeners {
		address := process.FreeAddress()
		c.addresses[listener.containerPort(run.Args)] = address
		if listener.ReadyPath != "" {
			run.ReadyURL = "http://" + address + listener.ReadyPath
		}
		if listener.PortOnly {
			_, address, _ = net.SplitHostPort(address)
		}
		run.Args = append(run.Args, listener.Flag+"="+address)
	}
	var preStop time.Duration
	if hooks := spec.Lifecycle; hooks != nil && hooks.PreStop != nil && hooks.PreStop.Sleep != nil {
		preStop = time.Duration(hooks.PreStop.Sleep.Seconds) * time.Second
	}
	lifetime, stop := context.WithCancel(r.lifetime)
	c.stop = func() { time.AfterFunc(preStop, stop) }
	r.Processes.Run(lifetime, run)
	return nil
}

func (l Listener) containerPort(args []string) int32 {
	for _, arg := range args {
		if value, ok := strings.CutPrefix(arg, l.Flag+"="); ok {
			port, _ := strconv.ParseInt(value[strings.LastIndex(value, ":")+1:], 10, 32)
			return int32(port)
		}
	}
	return l.Port
}

func (r *Runtime) writeKubeconfig(ctx context.Context, pod *corev1.Pod, dir string) (string, error) {
	account := &corev1.ServiceAccount{Namespace: pod.Namespace, Name: pod.Spec.ServiceAccountName}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(365 * 24 * 3600))}}
	if err := r.client.SubResource("token").Create(ctx, account, token); err != nil {
		return "", err
	}
	config, err := r.Kubeconfig(token.Status.Token, pod.Namespace)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file := filepath.Join(dir, "kubeconfig")
	return file, os.WriteFile(file, config, 0o600)
}

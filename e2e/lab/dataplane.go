package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrlconfig "sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/loader"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/mesh"
	"github.com/pennant-cd/pennant/e2e/lab/pods"
	"github.com/pennant-cd/pennant/e2e/lab/process"
)

var scheme = runtime.NewScheme()

func init() {
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), mesh.AddToScheme(scheme)))
}

// startDataPlane starts what the lab plays itself: containers, the cluster network and, in a member, the mesh.
func (c *cluster) startDataPlane(ctx context.Context) error {
	mgr, err := ctrl.NewManager(c.restConfig(), ctrl.Options{
		Scheme:     scheme,
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: ctrlconfig.Controller{SkipNameValidation: new(true), CacheSyncTimeout: startLimit},
		Cache:      cache.Options{DefaultUnsafeDisableDeepCopy: new(true), DefaultTransform: cache.TransformStripManagedFields()},
		Client:     client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.ConfigMap{}, &corev1.Secret{}}}},
	})
	if err != nil {
		return err
	}
	containers := &pods.Runtime{Cluster: c.name, Programs: c.programs, Processes: c.processes, Kubeconfig: c.kubeconfig}
	traffic := mesh.New(mgr.GetCache(), c.client, containers.GetFaults)
	services := &network{
		cached: mgr.GetCache(), containers: containers, loader: &loader.Loader{Mesh: traffic}, password: rand.Text(), blind: &c.blind,
	}
	if c.name != control.Hub {
		c.meshAddress = c.serve(traffic)
		if services.prometheus, err = c.startMesh(ctx, mgr, traffic.Metrics()); err != nil {
			return err
		}
	}
	proxy := "http://lab:" + services.password + "@" + c.serve(services)
	c.proxy = []string{"HTTP_PROXY=" + proxy, "HTTPS_PROXY=" + proxy}
	containers.Env = slices.Concat(c.proxy, thrift)
	c.serveOn(net.Listen, "unix", c.egressSocket(), http.HandlerFunc(services.tunnel))
	if err := containers.Register(c.lifetime, mgr); err != nil {
		return err
	}
	go func() { c.stop(mgr.Start(c.lifetime)) }()
	return c.processes.Await(ctx, c.name)
}

// startMesh returns the address of the member's Prometheus.
func (c *cluster) startMesh(ctx context.Context, mgr ctrl.Manager, metrics http.Handler) (string, error) {
	settings := fmt.Appendf(nil, `
global: {scrape_interval: 2s}
scrape_configs:
  - {job_name: mesh, static_configs: [{targets: [%q], labels: {cluster: %q}}]}
`, c.serve(metrics), c.name)
	if err := os.WriteFile(c.file("prometheus.yaml"), settings, 0o600); err != nil {
		return "", err
	}
	address := process.FreeAddress()
	c.run(process.Spec{Name: c.name + "/prometheus", ReadyURL: "http://" + address + "/-/ready", Args: []string{
		"--config.file=" + c.file("prometheus.yaml"), "--web.listen-address=" + address, "--storage.tsdb.retention.time=6h", "--log.level=warn",
	}})
	istio, err := config.ReadFile("config/istio.yaml")
	if err != nil {
		return "", err
	}
	return address, errors.Join(manifest.Apply(ctx, c.client, string(istio)), mesh.AcceptRoutes(mgr))
}

package lab

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"runtime"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/link"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/node"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

func (l *lab) buildNodePrograms(ctx context.Context) error {
	l.env["LAB_NODE"] = "1"
	if err := l.linkTools(ctx, slices.Concat(tools.LabTools, []string{"loadtester"})...); err != nil {
		return err
	}
	fmt.Fprintln(l.progress, "building Pennant")
	return Build(ctx, l.root, l.dir, l.progress, "./cmd/pennant", "./e2e/lab/node/web")
}

// listNodeSteps returns the start of one cluster with a real node, which is both the hub and the member staging.
func (l *lab) listNodeSteps() []startStep {
	return []startStep{
		{"creating the node's namespaces", func(ctx context.Context) (err error) {
			l.sandbox, err = node.CreateSandbox(ctx, l.lifetime, l.processes)
			return err
		}},
		{"serving Git, Helm and OCI sources", l.serveSources},
		{"pushing images", func(ctx context.Context) error {
			return node.PushImages(ctx, l.env["LAB_REGISTRY"], l.path("bin"), control.Staging)
		}},
		{"starting the control plane", l.startNodeControlPlane},
		{"starting containerd, the kubelet, kube-proxy, CoreDNS, Traefik and Prometheus", l.startNode},
		{"starting Flux", l.startFlux},
		{"installing Pennant", l.installImages},
		{"waiting for every Deployment", l.waitForDeployments},
		{"installing Flagger, the agent and the test loader", func(ctx context.Context) error {
			return l.createFleet(ctx, []string{control.Staging}, fmt.Sprintf("trafficRoutingProvider: gatewayapi, metricsServer: %q", node.MetricsServer))
		}},
	}
}

func (l *lab) startNodeControlPlane(ctx context.Context) error {
	etcd, err := l.startEtcd(ctx)
	if err != nil {
		return err
	}
	hub := newCluster(l, control.Hub)
	l.clusters[control.Hub] = hub
	l.clusters[control.Staging] = &cluster{lab: l, name: control.Staging, address: hub.address, token: hub.token}
	if _, err := l.forwardToNode(hub.address, hub.address); err != nil {
		return err
	}
	// These flags override the simulated clusters': pods reach the API server, and it reaches Services and the kubelet.
	if err := hub.startAPIServer(ctx, etcd, "--bind-address=0.0.0.0", "--advertise-address="+node.IP, "--endpoint-reconciler-type=lease",
		"--egress-selector-config-file=", "--kubelet-preferred-address-types=InternalIP"); err != nil {
		return err
	}
	if err := hub.installCRDs(ctx); err != nil {
		return err
	}
	gateway, err := findGatewayCRDs(ctx)
	if err != nil {
		return err
	}
	crds, err := manifest.Read(gateway)
	if err != nil {
		return err
	}
	if err := crds.Where(func(o *unstructured.Unstructured) bool { return o.GetKind() == "CustomResourceDefinition" }).Apply(ctx, hub.client); err != nil {
		return err
	}
	hub.runControlPlane()
	return l.writeKubeconfig()
}

func (l *lab) startNode(ctx context.Context) error {
	hub := l.clusters[control.Hub]
	kubeconfig, err := hub.kubeconfig(hub.token, "")
	if err != nil {
		return err
	}
	if err := l.sandbox.StartNode(ctx, kubeconfig, l.env["LAB_REGISTRY"]); err != nil {
		return err
	}
	if l.env[control.MeshVariable(control.Staging)], err = l.forwardToNode("127.0.0.1:0", node.GatewayAddress); err != nil {
		return err
	}
	addons, err := node.RenderAddons()
	if err != nil {
		return err
	}
	if err := manifest.Apply(ctx, hub.client, addons); err != nil {
		return err
	}
	return hub.waitForLocalhostAlias(ctx)
}

// waitForLocalhostAlias returns when the API server has loaded the admission policy localhost-alias.
func (c *cluster) waitForLocalhostAlias(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, 250*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		pod := &corev1.Pod{
			Namespace: metav1.NamespaceDefault, Name: "probe", Labels: map[string]string{"app.kubernetes.io/name": "pennant-controller"},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "probe"}}},
		}
		// Creation is forbidden until the controller manager has made the default ServiceAccount.
		return c.client.Create(ctx, pod, client.DryRunAll) == nil && len(pod.Spec.HostAliases) > 0, nil
	})
}

// forwardToNode makes an address in the node's network reachable on the host's loopback, and returns where it listens.
func (l *lab) forwardToNode(hostAddress, nodeAddress string) (string, error) {
	forwarder, err := link.Forward(l.lifetime, hostAddress, func() (net.Conn, error) { return l.dial(l.lifetime, "tcp", nodeAddress) })
	if err != nil {
		return "", err
	}
	return forwarder.Address(), nil
}

// installImages installs or upgrades Pennant as docs/install.md says, under a new version each time.
func (l *lab) installImages(ctx context.Context) error {
	l.installing.Lock()
	defer l.installing.Unlock()
	l.imageCount++
	registry, version := l.env["LAB_REGISTRY"]+"/pennant", fmt.Sprintf("v0.0.%d", l.imageCount)
	build := exec.CommandContext(ctx, "make", "image", "REGISTRY="+registry, "VERSION="+version, "PLATFORMS=linux/"+runtime.GOARCH,
		"TRIMPATH=false") // -trimpath would recompile every dependency.
	build.Dir = l.root
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("make image: %w\n%s", err, output)
	}
	return l.installChart(ctx, "image.registry="+registry+",image.tag="+version)
}

func (l *lab) waitForDeployments(ctx context.Context) error {
	var pending []string
	err := wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		var list appsv1.DeploymentList
		if err := l.clusters[control.Hub].client.List(ctx, &list); err != nil {
			return false, err
		}
		pending = nil
		for _, d := range list.Items {
			if d.Status.AvailableReplicas == 0 {
				pending = append(pending, d.Namespace+"/"+d.Name)
			}
		}
		return len(pending) == 0, nil
	})
	if err != nil {
		return fmt.Errorf("%v have no available pod; see the kubelet's log in %s: %w", pending, l.path("logs", "node"), err)
	}
	return nil
}

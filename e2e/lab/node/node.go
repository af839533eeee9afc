// Package node runs a real Kubernetes node in Linux namespaces of its own: containerd, the kubelet and kube-proxy,
// with CoreDNS, Traefik and Prometheus as pods. The lab supplies the control plane. See docs/lab.md.
package node

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pennant-cd/pennant/e2e/lab/process"
)

// Addresses in the node's network namespace, which has no route to the host. Dial them only through a Sandbox.
const (
	// IP is the node's address.
	IP = "198.18.0.1"
	// APIServiceIP is the address of the Service kubernetes.
	APIServiceIP = "10.96.0.1"
	// GatewayAddress is that of Traefik's Service.
	GatewayAddress = "10.96.0.80:80"
	// MetricsServer is Prometheus, as seen from a pod.
	MetricsServer = "http://prometheus.monitoring:9090"
)

const (
	// packagePrefix is where install.sh puts conda-forge's packages. The sandbox's users cannot read a home directory.
	packagePrefix   = "/var/cache/pennant/node"
	configDirectory = "/run/node"
)

//go:embed config
var config embed.FS

// CreateSandbox starts the node's namespaces, with a network and empty state directories.
// Its processes run in group until lifetime ends.
func CreateSandbox(ctx, lifetime context.Context, group *process.Group) (*Sandbox, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("the real node needs root to map user IDs; run it as root")
	}
	if _, err := os.Stat(getPackagePath("kubelet")); err != nil {
		return nil, fmt.Errorf("the node's packages are missing; run e2e/lab/node/install.sh: %w", err)
	}
	s, err := startSandbox(ctx, lifetime, group)
	if err != nil {
		return nil, err
	}
	script, err := renderConfig("setup.sh", "")
	if err != nil {
		return nil, err
	}
	return s, s.runCommand(ctx, script, "sh", "-eu")
}

// StartNode starts containerd, the kubelet and kube-proxy. containerd pulls every image from registry.
func (s *Sandbox) StartNode(ctx context.Context, kubeconfig []byte, registry string) error {
	files := map[string][]byte{"kubeconfig": kubeconfig}
	for _, name := range []string{"containerd.toml", "crun.sh", "kubelet.yaml", "kube-proxy.yaml", "network.conflist"} {
		var err error
		if files[name], err = renderConfig(name, registry); err != nil {
			return err
		}
	}
	for name, content := range files {
		if err := s.runCommand(ctx, content, "sh", "-c", `cat >"$0" && chmod 700 "$0"`, filepath.Join(configDirectory, name)); err != nil {
			return err
		}
	}
	for _, spec := range []process.Spec{
		{Path: "containerd", ReadyURL: "http://127.0.0.1:1338/v1/metrics", Args: []string{"--config=" + configDirectory + "/containerd.toml"}},
		{Path: getPackagePath("kubelet"), ReadyURL: "http://127.0.0.1:10248/healthz", Args: []string{
			"--config=" + configDirectory + "/kubelet.yaml", "--kubeconfig=" + configDirectory + "/kubeconfig", "--node-ip=" + IP,
		}},
		{Path: getPackagePath("kube-proxy"), ReadyURL: "http://127.0.0.1:10256/healthz", Args: []string{"--config=" + configDirectory + "/kube-proxy.yaml"}},
	} {
		spec.Name, spec.Env = "node/"+filepath.Base(spec.Path), []string{"HOME=/run", "TMPDIR=/run"}
		s.group.Run(s.lifetime, s.enter(spec, "--all"))
		if err := s.group.Await(ctx, spec.Name); err != nil {
			return err
		}
	}
	return nil
}

// RenderAddons returns the manifests of CoreDNS, Traefik, Prometheus and the admission policy localhost-alias.
func RenderAddons() (string, error) {
	var documents []string
	for _, name := range []string{"localhost.yaml", "coredns.yaml", "traefik.yaml", "prometheus.yaml"} {
		text, err := renderConfig(name, "")
		if err != nil {
			return "", err
		}
		documents = append(documents, string(text))
	}
	return strings.Join(documents, "---\n"), nil
}

func renderConfig(name, registry string) ([]byte, error) {
	text, err := config.ReadFile("config/" + name)
	gatewayIP, _, _ := strings.Cut(GatewayAddress, ":")
	values := strings.NewReplacer("@NODE_IP@", IP, "@GATEWAY_IP@", gatewayIP, "@PACKAGES@", packagePrefix, "@CONFIG@", configDirectory, "@REGISTRY@", registry)
	return []byte(values.Replace(string(text))), err
}

func getPackagePath(program string) string { return filepath.Join(packagePrefix, "bin", program) }

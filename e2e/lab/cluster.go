package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/process"
)

const nodes = 3

var controllers = []string{
	"deployment", "replicaset", "daemonset", "statefulset", "job", "endpointslice", "horizontal-pod-autoscaler", "disruption",
	"garbage-collector", "namespace", "serviceaccount", "serviceaccount-token", "root-ca-certificate-publisher", "clusterrole-aggregation",
}

type cluster struct {
	*lab
	name           string
	address, token string // of the API server, and its admin's
	client         client.Client

	proxy       []string // the environment that sends a process's HTTP requests into this cluster
	meshAddress string
	blind       sync.Map // the namespaces whose queries Prometheus refuses
}

func newCluster(l *lab, name string) *cluster {
	return &cluster{lab: l, name: name, address: process.FreeAddress(), token: rand.Text()}
}

func (c *cluster) file(name string) string { return c.path("state", c.name, name) }

func (c *cluster) startAPIServer(ctx context.Context, etcd string, more ...string) error {
	if err := c.writeFiles(); err != nil {
		return err
	}
	host, port, _ := net.SplitHostPort(c.address)
	c.run(process.Spec{Name: c.name + "/kube-apiserver", ReadyURL: "https://" + c.address + "/readyz", Args: append([]string{
		"--etcd-servers=" + etcd, "--etcd-prefix=/" + c.name, "--etcd-count-metric-poll-period=0",
		"--bind-address=" + host, "--secure-port=" + port, "--advertise-address=" + host, "--endpoint-reconciler-type=none",
		"--tls-cert-file=" + c.file("tls.crt"), "--tls-private-key-file=" + c.file("tls.key"),
		"--token-auth-file=" + c.file("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file=" + c.file("accounts.key"), "--service-account-signing-key-file=" + c.file("accounts.key"),
		"--service-cluster-ip-range=10.96.0.0/16", "--egress-selector-config-file=" + c.file("egress.yaml"),
		"--disable-admission-plugins=TaintNodesByCondition", "--enable-priority-and-fairness=false", "--allow-privileged",
	}, more...)})
	err := c.processes.Await(ctx, c.name+"/kube-apiserver")
	if err == nil {
		c.client, err = client.New(c.restConfig(), client.Options{Scheme: scheme})
	}
	return err
}

func (c *cluster) start(ctx context.Context, etcd string) error {
	if err := c.startAPIServer(ctx, etcd); err != nil {
		return err
	}
	// The garbage collector looks for new kinds only twice a minute, so the CRDs go first.
	if err := c.installCRDs(ctx); err != nil {
		return err
	}
	for i := range nodes {
		name := fmt.Sprint("node-", i+1)
		labels := map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelTopologyZone: fmt.Sprint("zone-", i+1)}
		if err := c.client.Create(ctx, &corev1.Node{Name: name, Labels: labels}); err != nil {
			return err
		}
	}
	c.runControlPlane()
	c.run(process.Spec{Name: c.name + "/kwok", Args: []string{
		"--kubeconfig=" + c.file("kubeconfig"), "--config=" + c.file("kwok.yaml"),
		"--manage-all-nodes", "--cidr=10.244.0.1/16", "--node-lease-duration-seconds=0", "-v=warn",
	}})
	return c.startDataPlane(ctx)
}

func (c *cluster) runControlPlane() {
	shared := []string{"--kubeconfig=" + c.file("kubeconfig"), "--leader-elect=false", "--secure-port=0", "--kube-api-qps=500", "--kube-api-burst=1000"}
	c.run(process.Spec{Name: c.name + "/kube-controller-manager", Args: append([]string{
		"--controllers=" + strings.Join(controllers, "-controller,") + "-controller",
		"--service-account-private-key-file=" + c.file("accounts.key"), "--root-ca-file=" + c.file("tls.crt"),
		"--horizontal-pod-autoscaler-sync-period=5s", "--endpointslice-updates-batch-period=200ms",
	}, shared...)})
	c.run(process.Spec{Name: c.name + "/kube-scheduler", Args: shared})
}

func (c *cluster) writeFiles() error {
	accounts, keyErr := keyutil.MakeEllipticPrivateKeyPEM()
	admin, configErr := c.kubeconfig(c.token, "")
	stages, stagesErr := config.ReadFile("config/kwok.yaml")
	err := errors.Join(keyErr, configErr, stagesErr, os.MkdirAll(c.file(""), 0o700))
	for name, content := range map[string][]byte{
		"accounts.key": accounts,
		"kubeconfig":   admin,
		"kwok.yaml":    stages,
		"tls.crt":      c.cert,
		"tls.key":      c.key,
		"tokens.csv":   []byte(c.token + ",admin,admin,system:masters\n"),
		// The API server reaches admission webhooks through the lab, and so never dials a Service's address.
		"egress.yaml": fmt.Appendf(nil, egress, c.egressSocket()),
	} {
		err = errors.Join(err, os.WriteFile(c.file(name), content, 0o600))
	}
	return err
}

const egress = `
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`

func (c *cluster) egressSocket() string { return filepath.Join(c.sockets, c.name) }

func (c *cluster) restConfig() *rest.Config {
	return &rest.Config{Host: "https://" + c.address, BearerToken: c.token, CAData: c.cert, QPS: -1, DisableCompression: true, WarningHandler: rest.NoWarnings{}}
}

func (c *cluster) addContext(to *clientcmdapi.Config, token, namespace string) {
	to.Clusters[c.name] = &clientcmdapi.Cluster{Server: "https://" + c.address, CertificateAuthorityData: c.cert, DisableCompression: true}
	to.AuthInfos[c.name] = &clientcmdapi.AuthInfo{Token: token}
	to.Contexts[c.name] = &clientcmdapi.Context{Cluster: c.name, AuthInfo: c.name, Namespace: namespace}
	to.CurrentContext = c.name
}

func (c *cluster) kubeconfig(token, namespace string) ([]byte, error) {
	config := clientcmdapi.NewConfig()
	c.addContext(config, token, namespace)
	return clientcmd.Write(*config)
}

func (l *lab) writeKubeconfig() error {
	config := clientcmdapi.NewConfig()
	for _, c := range l.clusters {
		c.addContext(config, c.token, "")
	}
	config.CurrentContext, l.env["KUBECONFIG"] = control.Hub, l.path("kubeconfig")
	return clientcmd.WriteToFile(*config, l.env["KUBECONFIG"])
}

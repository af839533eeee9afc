//go:build bench

package bench

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/e2e/lab"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/process"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

const (
	hub        = harness.Hub
	controller = hub + "/pennant-controller"
	agent      = "pennant-agent"
	// controllerUser is the service account of the controller, on the hub and in the members.
	controllerUser = "pennant-controller"
	system         = "pennant-system"
)

const controllerAccount = `
apiVersion: v1
kind: Namespace
metadata: {name: pennant-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: pennant-controller, namespace: pennant-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pennant-controller}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: pennant-controller, namespace: pennant-system}]
`

// flaggerInstall is what the Fleet looks for in a member. It never runs.
const flaggerInstall = `
apiVersion: v1
kind: Namespace
metadata: {name: flagger-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: flagger, namespace: flagger-system, labels: {app.kubernetes.io/name: flagger}}
spec:
  selector: {matchLabels: {app: flagger}}
  template:
    metadata: {labels: {app: flagger}}
    spec: {containers: [{name: flagger, image: "flagger:1.44.0"}]}
`

// rig is real API servers and Pennant's real programs, with no Flux, Flagger or Kubernetes controller beside them.
type rig struct {
	*lab.Servers
	t       *testing.T
	ctx     context.Context
	dir     string
	members []string
	clients map[string]client.WithWatch
	// The addresses of each program's listeners, by its name and then by flag.
	listeners map[string]map[string]string
}

func newRig(t *testing.T, withHub bool, members int) *rig {
	r := &rig{t: t, ctx: t.Context(), dir: filepath.Join(root, ".lab", "bench", t.Name()), clients: map[string]client.WithWatch{}, listeners: map[string]map[string]string{}}
	for i := range members {
		r.members = append(r.members, fmt.Sprintf("member-%02d", i+1))
	}
	names := slices.Clone(r.members)
	if withHub {
		names = append(names, hub)
	}
	var err error
	r.Servers, err = lab.StartServers(r.ctx, r.dir, names)
	must(t, err)
	t.Cleanup(r.Close)
	must(t, lab.Build(r.ctx, root, r.dir, os.Stderr, "./cmd/..."))
	for _, name := range names {
		r.clients[name], err = client.NewWithWatch(r.Config(name), client.Options{Scheme: harness.Scheme})
		must(t, err)
	}
	forHub, forMember := r.hubObjects(), r.memberObjects()
	inParallel(t, len(names), len(names), func(i int) error {
		objects := forMember
		if names[i] == hub {
			objects = forHub
		}
		return cmp.Or(objects.Apply(r.ctx, r.clients[names[i]]), manifest.Apply(r.ctx, r.clients[names[i]], controllerAccount))
	})
	return r
}

func (r *rig) read(find func(context.Context) ([]string, error), own ...string) manifest.Objects {
	paths, err := find(r.ctx)
	must(r.t, err)
	for _, path := range own {
		paths = append(paths, filepath.Join(root, "manifests", path))
	}
	objects, err := manifest.Read(paths...)
	must(r.t, err)
	return objects
}

func (r *rig) hubObjects() manifest.Objects { return r.read(tools.FluxCRDs, "crds") }

func (r *rig) memberObjects() manifest.Objects {
	objects := r.read(tools.MeshCRDs, "crds/pennant.dev_workloadrollouts.yaml", "member/agent.yaml")
	for _, object := range objects {
		// With no rules the API server calls no webhook. It has no way to the agent's Service here.
		webhooks, _ := object.Object["webhooks"].([]any)
		for _, webhook := range webhooks {
			delete(webhook.(map[string]any), "rules")
		}
	}
	flagger, err := manifest.Parse(flaggerInstall)
	must(r.t, err)
	return append(objects, flagger...).Where(func(o *unstructured.Unstructured) bool {
		return !strings.HasSuffix(o.GetName(), ".istio.io") || strings.HasPrefix(o.GetName(), "virtualservices.")
	})
}

func (r *rig) token(cluster, account string) string {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 3600))}}
	must(r.t, r.clients[cluster].SubResource("token").Create(r.ctx, &corev1.ServiceAccount{Namespace: system, Name: account}, request))
	return request.Status.Token
}

// kubeconfig leads to a server at an address. Those that differ in name get a connection each.
func (r *rig) kubeconfig(name, cluster, server, token string) []byte {
	text, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: {Server: server, CertificateAuthorityData: r.Config(cluster).CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
	must(r.t, err)
	return text
}

func (r *rig) kubeconfigFile(cluster, account string) string {
	file := filepath.Join(r.dir, "state", cluster, account+".kubeconfig")
	must(r.t, os.WriteFile(file, r.kubeconfig(cluster, cluster, r.Config(cluster).Host, r.token(cluster, account)), 0o600))
	return file
}

// run starts one of Pennant's programs as its own service account, with the Go runtime's default settings.
func (r *rig) run(cluster, program string, listeners []string, args ...string) {
	name, addresses := cluster+"/"+program, map[string]string{}
	for _, flag := range append(listeners, "health", "metrics", "pprof") {
		addresses[flag] = process.FreeAddress()
		args = append(args, "--"+flag+"-addr="+addresses[flag])
	}
	r.listeners[name] = addresses
	r.Processes.Run(r.ctx, process.Spec{
		Name: name, Path: filepath.Join(r.dir, "bin", program), ReadyURL: "http://" + addresses["health"] + "/readyz",
		Args: append(args, "--kubeconfig="+r.kubeconfigFile(cluster, program)),
	})
}

func (r *rig) runController() {
	r.run(hub, controllerUser, nil, "--leader-elect", "--lease-namespace="+system)
	must(r.t, r.Processes.Await(r.ctx, controller))
}

func (r *rig) runAgents() {
	for _, member := range r.members {
		r.run(member, agent, []string{"webhook", "gate"}, "--cert-dir=certs")
	}
	must(r.t, r.Processes.Await(r.ctx, "*/"+agent))
}

func (r *rig) get(url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(r.ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	return http.DefaultClient.Do(request)
}

package harness

import (
	"context"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/process"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// RunArgo runs the Argo Rollouts controller for the scenario's namespace until the test ends. Its CRDs stay.
func (c *Cluster) RunArgo() {
	s := c.s
	s.T.Helper()
	program, err := tools.Path(s.Ctx, "rollouts-controller")
	s.Must(err)
	c.installArgoCRDs()
	dir := s.T.TempDir()
	group, err := process.NewGroup(dir, http.DefaultClient)
	s.Must(err)
	ctx, stop := context.WithCancel(s.Ctx)
	s.T.Cleanup(func() {
		stop()
		group.Close()
		if log, _ := os.ReadFile(filepath.Join(dir, "logs", c.Name, "argo.log")); s.T.Failed() {
			s.T.Logf("===== %s: Argo's log\n%s", c.Name, log[max(0, len(log)-4000):])
		}
	})
	health := process.FreeAddress()
	_, healthPort, _ := net.SplitHostPort(health)
	group.Run(ctx, process.Spec{Name: c.Name + "/argo", Path: program, ReadyURL: "http://" + health + "/healthz", Args: []string{
		"--kubeconfig=" + Lab.Env["KUBECONFIG"], "--context=" + c.Name, "--namespace=" + c.Namespace, "--namespaced",
		"--leader-elect=false", "--metricsPort=0", "--healthzPort=" + healthPort,
	}})
	patient, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	s.Must(group.Await(patient, c.Name))
}

// installArgoCRDs keeps only the Rollout's schema. The other four, which the controller needs to start,
// have megabytes of it, and would keep the API server busy for longer than a scenario takes.
func (c *Cluster) installArgoCRDs() {
	s := c.s
	s.T.Helper()
	source, err := tools.ToolSource(s.Ctx, "github.com/argoproj/argo-rollouts")
	s.Must(err)
	files, err := filepath.Glob(filepath.Join(source, "manifests", "crds", "*-crd.yaml"))
	s.Must(err)
	crds, err := manifest.Read(files...)
	s.Must(err)
	for _, crd := range crds {
		if crd.GetName() == "rollouts.argoproj.io" {
			continue
		}
		versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
		for _, version := range versions.([]any) {
			anything := map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
			version.(map[string]any)["schema"] = map[string]any{"openAPIV3Schema": anything}
		}
	}
	s.Must(crds.Apply(s.Ctx, c))
}

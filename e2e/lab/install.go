package lab

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// install does what a fleet's admin does: it installs or upgrades the chart, and has a Fleet enable rollouts.
// Called again, it brings the clusters in line with the checkout and with the binaries in the lab's bin folder.
func (l *lab) install(ctx context.Context) error {
	l.installing.Lock()
	defer l.installing.Unlock()
	first := len(l.installed) == 0
	if err := l.installChart(ctx, "image.registry=lab.invalid,controller.replicas=1"); err != nil {
		return err
	}
	if !first {
		if err := l.inEach(ctx, control.Members, (*cluster).refreshAgent); err != nil {
			return err
		}
	}
	if err := l.restartChanged(ctx); err != nil || !first {
		return err
	}
	return l.createFleet(ctx, control.Members, "trafficRoutingProvider: istio")
}

func (l *lab) installChart(ctx context.Context, values string) error {
	_, err := l.helm(ctx, "upgrade", "--install", "pennant", tools.Chart(l.root), "--history-max=2", "--set="+values,
		"--kubeconfig="+l.clusters[control.Hub].file("kubeconfig"), "--namespace=pennant-system", "--create-namespace")
	return err
}

func (l *lab) helm(ctx context.Context, args ...string) (string, error) {
	return tools.Helm(ctx, l.path("state", "helm"), args...)
}

func (l *lab) restartChanged(ctx context.Context) error {
	for _, name := range []string{"pennant-agent", "pennant-controller"} {
		binary, err := os.ReadFile(l.path("bin", name))
		if err != nil {
			return err
		}
		digest := fmt.Sprintf("%x", sha256.Sum256(binary))
		if before := l.installed[name]; before != "" && before != digest {
			if err := l.processes.Do(ctx, "restart", "*/"+name); err != nil {
				return err
			}
		}
		l.installed[name] = digest
	}
	return l.processes.Await(ctx, "*/pennant-controller")
}

// refreshAgent gives a rebuilt agent its CRD and its rights at once. The Fleet would wait for running analyses.
func (c *cluster) refreshAgent(ctx context.Context) error {
	objects, err := manifest.Read(filepath.Join(c.root, "manifests/crds/pennant.dev_workloadrollouts.yaml"), filepath.Join(c.root, "manifests/member"))
	if err != nil {
		return err
	}
	return objects.Where(func(o *unstructured.Unstructured) bool { return o.GetKind() != "Deployment" }).Apply(ctx, c.client)
}

// publishFlagger puts the chart from Flagger's source into the lab's Helm repository flagger.
func (l *lab) publishFlagger(ctx context.Context) error {
	source, err := tools.ToolSource(ctx, "github.com/fluxcd/flagger")
	if err != nil {
		return err
	}
	chart, repository := l.path("state", "flagger-chart"), l.path("helm", "flagger")
	if err := os.CopyFS(chart, os.DirFS(filepath.Join(source, "charts", "flagger"))); err != nil {
		return err
	}
	if other := os.Getenv("LAB_FLAGGER_CRDS"); other != "" {
		crds, err := os.ReadFile(other)
		if err != nil {
			return fmt.Errorf("LAB_FLAGGER_CRDS must name one file: %w", err)
		}
		if err := os.WriteFile(filepath.Join(chart, "crds", "crd.yaml"), crds, 0o644); err != nil {
			return err
		}
	}
	if _, err := l.helm(ctx, "package", chart, "--destination", repository); err != nil {
		return err
	}
	_, err = l.helm(ctx, "repo", "index", repository)
	return err
}

const member = `
apiVersion: v1
kind: Secret
metadata: {name: %[1]s, namespace: default}
stringData: {value: %[2]q}
---
apiVersion: pennant.dev/v1alpha1
kind: AttachedCluster
metadata: {name: %[1]s, namespace: default, labels: {env: %[3]s, cluster: %[1]s}}
spec:
  kubeconfig: {name: %[1]s, key: value}
---`

const fleet = `
apiVersion: pennant.dev/v1alpha1
kind: Fleet
metadata: {name: lab, namespace: default}
spec:
  clusters: [%s]
  plugin:
    flagger: {publicTestloader: true, chart: {repository: "%s/flagger"}, %s}
`

// createFleet returns when the Fleet has installed Flagger, the agent and the loader in every member.
// pluginFields are further fields of spec.plugin.flagger, in YAML's flow style.
func (l *lab) createFleet(ctx context.Context, names []string, pluginFields string) error {
	if err := l.publishFlagger(ctx); err != nil {
		return err
	}
	var text, members string
	for _, name := range names {
		kubeconfig, err := l.clusters[name].kubeconfig(l.clusters[name].token, "")
		if err != nil {
			return err
		}
		if l.sandbox != nil { // See node/config/localhost.yaml.
			kubeconfig = bytes.ReplaceAll(kubeconfig, []byte("https://127.0.0.1:"), []byte("https://localhost:"))
		}
		env, _, _ := strings.Cut(name, "-")
		text += fmt.Sprintf(member, name, kubeconfig, env)
		members += fmt.Sprintf("{name: %s, kind: AttachedCluster}, ", name)
	}
	hub := l.clusters[control.Hub].client
	objects, err := manifest.Parse(text + fmt.Sprintf(fleet, members, l.env["LAB_HELM_URL"], pluginFields))
	if err != nil {
		return err
	}
	if err := objects.Apply(ctx, hub); err != nil {
		return err
	}
	created := objects[len(objects)-1]
	if err := wait.PollUntilContextCancel(ctx, 500*time.Millisecond, true, func(ctx context.Context) (bool, error) {
		err := hub.Get(ctx, client.ObjectKeyFromObject(created), created)
		return manifest.IsTrue(created, "Ready"), err
	}); err != nil {
		conditions, _, _ := unstructured.NestedSlice(created.Object, "status", "conditions")
		return fmt.Errorf("the Fleet is not ready: %v: %w", conditions, err)
	}
	return nil
}

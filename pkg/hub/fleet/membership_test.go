package fleet_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/members"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

func rejected(t *testing.T) []byte {
	return apiserver.Edit(t, env.KubeConfig, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		*user = clientcmdapi.AuthInfo{Token: "expired"}
	})
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.apply("{kind: AttachedCluster, metadata: {name: one}, spec: {kubeconfig: {name: access, key: one.config}}}")
	r.setFleet("clusters: [{name: one, kind: AttachedCluster}]")
	r.awaitCluster("one", "Stalled: Secret testcredentials/access does not exist")
	r.secret("access", "config", env.KubeConfig)
	r.awaitCluster("one", `has no key "one.config", only [config]`)
	r.secret("access", "one.config", apiserver.Edit(t, env.KubeConfig, func(_ *clientcmdapi.Cluster, user *clientcmdapi.AuthInfo) {
		user.Exec = &clientcmdapi.ExecConfig{Command: "false"}
	}))
	r.awaitCluster("one", "exec")
	r.awaitFleet("main", "one(down)", "exec")

	r.secret("access", "one.config", env.KubeConfig)
	if status := r.awaitCluster("one", "Ready").Status; !status.Reachable || status.LastSeen != nil || status.KubernetesVersion == "" {
		t.Errorf("a healthy cluster has %+v", status.Reachability)
	}
	r.awaitFleet("main", "one", "Ready: 1 of 1")
	r.awaitEvent("one", v1alpha1.ReasonConnected)

	r.secret("access", "one.config", rejected(t))
	if r.awaitCluster("one", "Reconciling: cannot reach").Status.LastSeen == nil {
		t.Error("the AttachedCluster has no last-seen time")
	}
	if r.awaitFleet("main", "one(down)", "credentials").Status.Clusters[0].LastSeen == nil {
		t.Error("the member has no last-seen time")
	}
	r.awaitEvent("one", v1alpha1.ReasonUnreachable)
}

func TestMembership(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.setFleet("clusterSelector: {matchLabels: {env: prod}}")
	r.awaitFleet("main", "", "Reconciling: 0 of 0")
	r.attach("a", "env: staging", env.KubeConfig)
	r.attach("b", "env: prod", env.KubeConfig)
	r.attach("c", "env: prod", env.KubeConfig)
	r.awaitFleet("main", "b c", "Ready")

	const base = "clusters: [{name: a}], clusterSelector: {matchLabels: {env: prod}}"
	r.setFleet(base + ", hold: {clusters: [b]}")
	r.awaitFleet("main", "a b(held) c", "Ready")
	r.setFleet(base + ", hold: {clusters: [bb]}")
	r.awaitFleet("main", "a b c", `"bb", which is no member`)
	r.setFleet(base + ", hold: {all: true}")
	r.awaitFleet("main", "a(held) b(held) c(held)", "Ready")
	r.setFleet(base)
	r.awaitFleet("main", "a b c", "Ready")

	// Mistakes take no cluster away.
	r.setFleet("clusters: [{name: aa}], clusterSelector: {matchLabels: {env: prod}}")
	r.awaitFleet("main", "stale a b c", "Stalled: AttachedCluster testmembership/aa does not exist")
	r.setFleet("clusterSelector: {matchExpressions: [{key: env, operator: Is}]}")
	r.awaitFleet("main", "stale a b c", "Stalled: spec.clusterSelector")

	r.setFleet(base)
	r.awaitFleet("main", "a b c", "Ready")
	r.attach("c", "env: test", env.KubeConfig)
	r.remove("AttachedCluster", "a")
	r.awaitFleet("main", "b", "testmembership/a does not exist")
	r.awaitEvent("main", "ClustersLeft")
}

func TestRestartWritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.attach("up", "", env.KubeConfig)
	r.attach("down", "", rejected(t))
	r.setFleet("clusterSelector: {}")
	r.awaitCluster("up", "Ready")
	r.awaitCluster("down", "credentials")
	r.awaitFleet("main", "down(down) up", "1 of 2 clusters are ready; down: cannot reach")
	r.stop()

	r.writes.Store(0)
	r.start(labels.Everything())
	for _, name := range []string{"up", "down"} {
		apiserver.Await(t, name+" has answered", func() error {
			key := members.Key{Namespace: r.namespace, Name: name, Kind: v1alpha1.AttachedClusterKind}
			if state := r.pool.State(key); state.Reason == v1alpha1.ReasonConnecting {
				return fmt.Errorf("%+v", state)
			}
			return nil
		})
	}
	time.Sleep(2 * time.Second) // no condition marks a write that must not come
	if n := r.writes.Load(); n != 0 {
		t.Errorf("a restart made %d writes", n)
	}
}

func TestShards(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.stop()
	r.start(labels.SelectorFromSet(labels.Set{"shard": "one"}))
	r.attach("a", "", env.KubeConfig)
	r.setFleet("clusterSelector: {}")
	r.apply("{kind: Fleet, metadata: {name: ours, labels: {shard: one}}, spec: {clusterSelector: {}}}")
	r.awaitFleet("ours", "a", "Ready")
	r.awaitFleet("main", "stale", "")
	if status := r.awaitCluster("a", "").Status; status.ObservedGeneration != -1 {
		t.Errorf("a cluster of another shard got %+v", status)
	}
}

// This test installs and breaks a CRD that every Fleet with a selector reads, so it runs alone.
func TestClusterAPI(t *testing.T) {
	r := newRig(t)
	r.attach("attached", "", env.KubeConfig)
	r.setFleet("clusterSelector: {}")
	r.awaitFleet("main", "attached", "Ready")

	source, err := tools.Source(t.Context(), "sigs.k8s.io/cluster-api@v1.14.2")
	r.must(err)
	crds, err := envtest.InstallCRDs(env.Config, envtest.CRDInstallOptions{MaxTime: time.Minute,
		Paths: []string{filepath.Join(source, "core", "config", "crd", "bases", "cluster.x-k8s.io_clusters.yaml")}})
	r.must(err)
	const head = "apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: made}"
	available := func(status string) {
		object := r.object(fmt.Sprintf(`{%s, status: {conditions: [{type: Available, status: %q, reason: Test, message: "",
			lastTransitionTime: "2026-01-01T00:00:00Z"}]}}`, head, status))
		r.must(r.Status().Apply(t.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test")))
	}
	r.apply("{%s, spec: {paused: false}}", head)
	r.apply("{kind: Fleet, metadata: {name: listed}, spec: {clusters: [{kind: Cluster, name: made}]}}")
	r.awaitFleet("listed", "", "it joins when Cluster API reports it Available")
	available("True")
	r.awaitFleet("main", "attached made(down)", "made-kubeconfig does not exist")
	r.secret("made-kubeconfig", "value", env.KubeConfig)
	r.awaitFleet("main", "attached made", "Ready")

	available("False")
	r.apply("{%s, spec: {paused: true}}", head)
	r.awaitFleet("main", "attached made(held)", "Ready")
	r.apply("{%s, spec: {paused: false}}", head)
	r.awaitFleet("main", "attached made", "Ready")

	// A list that fails is not a list without the cluster.
	serve := func(served bool) {
		for i, version := range crds[0].Spec.Versions {
			if version.Name == cluster.ClusterAPIKind.Version {
				crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: *crds[0].ObjectMeta.DeepCopy()}
				r.must(r.Patch(t.Context(), crd, client.RawPatch(types.JSONPatchType,
					fmt.Appendf(nil, `[{"op":"replace","path":"/spec/versions/%d/served","value":%t}]`, i, served))))
			}
		}
		apiserver.Await(t, "discovery agrees", func() error {
			fresh, err := client.New(env.Config, client.Options{})
			r.must(err)
			if _, err = fresh.RESTMapper().RESTMapping(cluster.ClusterAPIKind.GroupKind(), cluster.ClusterAPIKind.Version); meta.IsNoMatchError(err) == served {
				return fmt.Errorf("got %w", err)
			}
			return nil
		})
	}
	r.stop()
	serve(false)
	r.start(labels.Everything())
	r.awaitFleet("main", "stale attached made", "Reconciling: listing Cluster API's clusters")
	serve(true)
	r.awaitFleet("main", "attached made", "Ready")

	r.must(r.Delete(t.Context(), r.object("{"+head+"}")))
	r.awaitFleet("main", "attached", "Ready")
}

func TestBadFleetsAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for spec, want := range map[string]string{
		"clusters: [{name: a}, {name: a, kind: Cluster}]":           "duplicate",
		"clusters: [{name: a, kind: CustomCluster}]":                "AttachedCluster",
		"plugin: {flagger: {metricsServer: 'prometheus:9090'}}":     "http://",
		"plugin: {flagger: {trafficRoutingProvider: Istio}}":        `"istio"`,
		"tenancy: {namespaces: [shop]}":                             "needs serviceAccountName",
		"plugin: {flagger: {chart: {version: 1.x}}}":                "one exact version",
		"plugin: {flagger: {useExisting: true, extraArgs: {a: b}}}": "no effect",
	} {
		if err := r.tryApply("{kind: Fleet, metadata: {name: bad}, spec: {" + spec + "}}"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", spec, err, want)
		}
	}
}

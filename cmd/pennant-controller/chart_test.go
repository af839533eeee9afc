package main

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// The steps follow one install from its start to its removal.
func TestTheChart(t *testing.T) {
	h := newTestHub(t)
	h.refusesBadValues()
	h.installs()
	h.upgradeBesideMemberInstall()
	h.hasRoles()
	first := h.waitsForFlux()
	h.findsClusterAPI()
	h.checkUndecodableSpecs(first)
	h.checkUnsyncedCache(first)
	h.hasALeaseForEachShard(first)
	h.neverHasTwoLeaders(first)
	h.uninstallsAndKeepsTheObjects()
}

func (h *testHub) refusesBadValues() {
	for values, problem := range map[string]string{
		"controller.replicas=1":                  "set image.registry",
		"image.registry=a.invalid,replicas=1":    "replicas",
		"image.registry=https://a.invalid":       "registry",
		"image.registry=a.invalid,shards={A_or}": "shards",
	} {
		_, err := h.helm("template", tools.Chart(h.root), "--set="+values)
		if err == nil {
			h.Fatalf("%s was accepted", values)
		}
		if _, said, _ := strings.Cut(err.Error(), "\nError:"); !strings.Contains(said, problem) {
			h.Errorf("%s: got %v, want %q", values, err, problem)
		}
	}
}

func (h *testHub) installs() {
	h.apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: pennant-system, labels: {pod-security.kubernetes.io/enforce: restricted}}")
	notes, err := h.helm("install", "pennant", tools.Chart(h.root), "--take-ownership", "--force-conflicts", // the server has the CRDs already
		"--set=image.registry=a.invalid/x/,shards={blue},image.pullSecrets={pull}")
	h.must(err)
	h.must(want(strings.Contains(notes, "has no Flux"), "the notes are %s", notes))
	var deployments appsv1.DeploymentList
	h.must(h.List(h.Context(), &deployments))
	h.must(want(len(deployments.Items) == 2, "there are %d Deployments", len(deployments.Items)))
	for _, d := range deployments.Items {
		pod := &corev1.Pod{Namespace: d.Namespace, Name: d.Name, Spec: d.Spec.Template.Spec}
		h.must(h.Create(h.Context(), pod, client.DryRunAll)) // Pod Security refuses one that is not restricted
		c := pod.Spec.Containers[0]
		if !strings.HasPrefix(c.Image, "a.invalid/x/pennant-controller:v") || pod.Spec.ImagePullSecrets[0].Name != "pull" ||
			!slices.Contains(c.Args, "--agent-image="+strings.Replace(c.Image, "controller", "agent", 1)) {
			h.Errorf("%s runs %s %v", d.Name, c.Image, c.Args)
		}
	}
}

// On a hub that is also a member, the Fleet has applied the WorkloadRollout CRD of the running version.
// The chart of 0.1.0 had that CRD too, and its removal from the chart must not delete it.
func (h *testHub) upgradeBesideMemberInstall() {
	crds, err := manifest.Read(filepath.Join(h.root, "manifests", "crds", "pennant.dev_workloadrollouts.yaml"))
	h.must(err)
	crd := crds[0]
	versions, _, _ := unstructured.NestedFieldNoCopy(crd.Object, "spec", "versions")
	h.must(unstructured.SetNestedField(versions.([]any)[0].(map[string]any), "An earlier version.", "schema", "openAPIV3Schema", "description"))

	earlierChart, chartCRD := h.TempDir(), crd.DeepCopy()
	chartCRD.SetAnnotations(map[string]string{"helm.sh/resource-policy": "keep"})
	template, err := chartCRD.MarshalJSON()
	h.must(errors.Join(err,
		os.CopyFS(earlierChart, os.DirFS(tools.Chart(h.root))),
		os.Remove(filepath.Join(earlierChart, "definitions")),
		os.Symlink(filepath.Join(h.root, "manifests", "crds"), filepath.Join(earlierChart, "definitions")),
		os.WriteFile(filepath.Join(earlierChart, "workloadrollouts.json"), template, 0o600),
		os.WriteFile(filepath.Join(earlierChart, "templates", "earlier.yaml"), []byte(`{{ .Files.Get "workloadrollouts.json" }}`), 0o600),
	))
	_, err = h.helm("upgrade", "pennant", earlierChart, "--reset-then-reuse-values", "--take-ownership", "--force-conflicts")
	h.must(err)
	h.must(h.Apply(h.Context(), client.ApplyConfigurationFromUnstructured(crd), client.FieldOwner("pennant-install"), client.ForceOwnership))

	_, err = h.helm("upgrade", "pennant", tools.Chart(h.root), "--reset-then-reuse-values", "--set=image.tag=v9.9.9")
	h.must(err)
	h.must(h.Get(h.Context(), client.ObjectKeyFromObject(crd), crd))
	h.must(want(crd.GetDeletionTimestamp() == nil, "the upgrade deleted the WorkloadRollout CRD"))
}

func (h *testHub) hasRoles() {
	actions := []string{"watch targets", "create applications", "patch releases", "patch fleets", "create attachedclusters", "get secrets", "patch targets", "delete releases"}
	for role, allowed := range map[string][]string{
		"viewer":            {"watch targets"},
		"approver":          {"watch targets", "patch releases"},
		"application-owner": {"watch targets", "create applications", "patch releases"},
		"fleet-admin":       {"watch targets", "patch fleets", "create attachedclusters", "get secrets"},
	} {
		h.apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: %[1]s, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pennant-%[1]s}
subjects: [{kind: User, name: %[1]s}]`, role)
		apiserver.Await(h, role+" has its rights and no others", func() error {
			got := slices.DeleteFunc(slices.Clone(actions), func(action string) bool {
				asked := &authorizationv1.ResourceAttributes{Namespace: "default"}
				if asked.Verb, asked.Resource, _ = strings.Cut(action, " "); asked.Resource != "secrets" {
					asked.Group = v1alpha1.GroupVersion.Group
				}
				review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: role, ResourceAttributes: asked}}
				h.must(h.Create(h.Context(), review))
				return !review.Status.Allowed
			})
			return want(slices.Equal(got, allowed), "it may %v", got)
		})
	}
}

func (h *testHub) waitsForFlux() *replica {
	h.fleet("early", "")
	r := h.start("pennant-controller")
	apiserver.Await(h, "it says that Flux is missing", func() error { return r.answers("/readyz/flux", http.StatusInternalServerError, "install Flux 2.7") })
	h.must(r.answers("/healthz", http.StatusOK, "ok"))
	h.awaitFleet("early", "0 of 0")
	paths, err := tools.FluxCRDs(h.Context())
	h.must(err)
	crds, err := manifest.Read(paths...)
	h.must(err)
	h.must(crds.Where(func(crd *unstructured.Unstructured) bool {
		return !strings.HasPrefix(crd.GetName(), "externalartifacts.")
	}).Apply(h.Context(), h))
	apiserver.Await(h, "it says that Flux is too old", func() error { return r.answers("/readyz/flux", http.StatusInternalServerError, "ExternalArtifact") })
	h.must(crds.Apply(h.Context(), h))
	apiserver.Await(h, "the same process is ready", func() error { return r.answers("/readyz", http.StatusOK, "ok") })
	return r
}

func (h *testHub) findsClusterAPI() {
	source, err := tools.Source(h.Context(), "sigs.k8s.io/cluster-api@v1.14.2")
	h.must(err)
	crd, err := manifest.Read(filepath.Join(source, "core", "config", "crd", "bases", "cluster.x-k8s.io_clusters.yaml"))
	h.must(err)
	h.must(crd.Apply(h.Context(), h))
	h.apply(`
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: made, namespace: default}
spec: {paused: false}
---
apiVersion: pennant.dev/v1alpha1
kind: Fleet
metadata: {name: made, namespace: default}
spec: {clusters: [{kind: Cluster, name: made}]}`)
	h.awaitFleet("made", "it joins when Cluster API reports it Available")
}

func (h *testHub) fleet(name, labels string) {
	h.apply("apiVersion: pennant.dev/v1alpha1\nkind: Fleet\nmetadata: {name: %s, namespace: default, labels: {%s}}\nspec: {}", name, labels)
}

func (h *testHub) awaitFleet(name, message string) {
	h.Helper()
	apiserver.Await(h, "Fleet "+name+" says "+message, func() error {
		var fleet v1alpha1.Fleet
		h.must(h.Get(h.Context(), client.ObjectKey{Namespace: "default", Name: name}, &fleet))
		ready := meta.FindStatusCondition(fleet.Status.Conditions, v1alpha1.ReadyCondition)
		return want(ready != nil && strings.Contains(ready.Message, message), "it says %v", ready)
	})
}

func (h *testHub) hasALeaseForEachShard(first *replica) {
	h.fleet("sharded", "sharding.pennant.dev/key: blue")
	blue := h.start("pennant-controller-blue")
	h.awaitFleet("sharded", "0 of 0")
	h.fleet("plain", "")
	h.awaitFleet("plain", "0 of 0")
	if strings.Contains(first.written(), "/sharded") || strings.Contains(blue.written(), "/plain") {
		h.Errorf("the first shard wrote to\n%s\nand the second to\n%s", first.written(), blue.written())
	}
	h.must(blue.Kill())
}

// A leader that is paused past its term wakes with work in its queue, and has not yet learnt that it was replaced.
func (h *testHub) neverHasTwoLeaders(first *replica) {
	second := h.start("pennant-controller")
	apiserver.Await(h, "the standby is ready", func() error { return second.answers("/readyz", http.StatusOK, "ok") })
	h.fleet("before", "")
	h.awaitFleet("before", "0 of 0")
	h.must(want(second.written() == "", "the standby wrote to %s", second.written()))

	h.must(first.Signal(syscall.SIGSTOP))
	h.fleet("during", "")
	h.awaitFleet("during", "0 of 0")
	h.must(second.Signal(syscall.SIGSTOP)) // so that the next Fleet is still to be done when the first wakes
	h.fleet("after", "")
	h.must(first.Signal(syscall.SIGCONT))
	apiserver.Await(h, "the old leader has exited", func() error {
		select {
		case <-first.exited:
			return nil
		default:
			return want(false, "it runs")
		}
	})
	// A write that it had begun before the pause may still arrive, so only work from after it counts.
	written := first.written()
	h.must(want(!strings.Contains(written, "/during") && !strings.Contains(written, "/after"), "the old leader wrote to\n%s", written))
	h.must(want(!strings.Contains(first.logged(), "is forbidden"), "the controller lacks a permission"))
	h.must(second.Kill())
}

func (h *testHub) uninstallsAndKeepsTheObjects() {
	_, err := h.helm("uninstall", "pennant")
	h.must(err)
	var deployments appsv1.DeploymentList
	h.must(h.List(h.Context(), &deployments))
	h.must(want(len(deployments.Items) == 0, "%d Deployments are left", len(deployments.Items)))
	h.fleet("later", "") // a CRD that is being deleted takes no new object
	h.awaitFleet("plain", "0 of 0")
}

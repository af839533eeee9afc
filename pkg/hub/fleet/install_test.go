package fleet_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
)

// member is an API server in which the test plays Flux and Kubernetes' controllers. The lab has the real ones.
type member struct{ *rig }

var (
	agentKey   = client.ObjectKey{Namespace: "pennant-system", Name: "pennant-agent"}
	claimKey   = client.ObjectKey{Namespace: "pennant-system", Name: "pennant-install"}
	flaggerKey = client.ObjectKey{Namespace: "flagger-system", Name: "flagger"}
	loaderKey  = client.ObjectKey{Namespace: "flagger-system", Name: v1alpha1.SharedLoaderName}
)

func (r *rig) newMember(name string) member {
	server := apiserver.New(r, apiserver.Mesh)
	c, err := client.New(server.Config, client.Options{Scheme: r.Scheme()})
	r.must(err)
	r.attach(name, "name: "+name, server.KubeConfig)
	return member{&rig{T: r.T, Client: c, namespace: "default"}}
}

func (r *rig) exists(key client.ObjectKey, object client.Object) bool {
	r.Helper()
	err := r.Get(r.Context(), key, object)
	r.must(client.IgnoreNotFound(err))
	return !apierrors.IsNotFound(err)
}

func (r *rig) awaitExists(want bool, key client.ObjectKey, object client.Object) {
	r.Helper()
	apiserver.Await(r, fmt.Sprintf("the existence of %T %s is %t", object, key, want), func() error {
		if r.exists(key, object) != want {
			return errors.New("it is not")
		}
		return nil
	})
}

func (m member) startPods(key client.ObjectKey) {
	m.Helper()
	var d appsv1.Deployment
	m.awaitExists(true, key, &d)
	m.must(m.Status().Patch(m.Context(), &d, client.RawPatch(types.MergePatchType, fmt.Appendf(nil,
		`{"status":{"observedGeneration":%d,"replicas":1,"updatedReplicas":1,"readyReplicas":1,"availableReplicas":1}}`, d.Generation))))
}

func (m member) runFlagger(namespace, version string) {
	m.apply("{apiVersion: v1, kind: Namespace, metadata: {name: %s}}", namespace)
	m.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: flagger, namespace: %s}, spec: {selector: {matchLabels: {app: flagger}},
		template: {metadata: {labels: {app: flagger}}, spec: {containers: [{name: flagger, image: "example.com:5000/flagger:%s"}]}}}}`, namespace, version)
	m.startPods(client.ObjectKey{Namespace: namespace, Name: "flagger"})
}

func (m member) agentImage() string {
	var d appsv1.Deployment
	m.must(m.Get(m.Context(), agentKey, &d))
	return d.Spec.Template.Spec.Containers[0].Image
}

func (m member) canary(phase string) {
	const head = "apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}"
	m.apply("{%s, spec: {targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, service: {port: 80}, analysis: {interval: 1m, threshold: 1, iterations: 1}}}", head)
	m.must(m.Status().Apply(m.Context(), client.ApplyConfigurationFromUnstructured(m.object("{"+head+", status: {phase: "+phase+"}}")), client.FieldOwner("test")))
}

func (r *rig) releases(cluster string) []helmv2.HelmRelease {
	var list helmv2.HelmReleaseList
	r.must(r.List(r.Context(), &list, client.InNamespace(r.namespace), client.MatchingLabels{"pennant.dev/cluster": cluster}))
	return list.Items
}

func (r *rig) awaitRelease(cluster string) *helmv2.HelmRelease {
	r.Helper()
	apiserver.Await(r, cluster+" has a HelmRelease", func() error {
		if len(r.releases(cluster)) != 1 {
			return errors.New("it has none")
		}
		return nil
	})
	return &r.releases(cluster)[0]
}

func (r *rig) finishRelease(cluster string) {
	r.Helper()
	release := r.awaitRelease(cluster)
	meta.SetStatusCondition(&release.Status.Conditions, metav1.Condition{Type: "Ready", Status: "True", Reason: "Test", ObservedGeneration: release.Generation})
	r.must(r.Status().Update(r.Context(), release))
}

// plugin never names a real repository, although no Flux runs here.
func plugin(more string) string {
	return "clusterSelector: {}, plugin: {flagger: {chart: {repository: 'http://charts.invalid'}, " + more + "}}"
}

// API servers are dear, so the steps share two, and each starts where the last ended.
func TestInstall(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	a := r.newMember("a")
	b := r.newMember("b")
	for _, step := range []func(*rig, member, member){installs, secondFleetOnlyUses, upgradesInTurn, uninstalls, abandons} {
		step(r, a, b)
	}
}

func installs(r *rig, a, b member) {
	b.runFlagger("istio-system", "1.44.0")
	r.setFleet(plugin("clusterSelector: {matchLabels: {name: a}}, publicTestloader: true, extraArgs: {logLevel: debug}, trafficRoutingProvider: kuma"))
	release := r.awaitRelease("a")
	if values := string(release.Spec.Values.Raw); !strings.Contains(values, `"logLevel":"debug"`) || !strings.Contains(values, `"meshProvider":"kuma"`) {
		r.Errorf("the values are %s", values)
	}
	r.awaitFleet("main", "a(rollout) b", "a: Flux is installing Flagger")
	a.runFlagger("flagger-system", "1.44.0")
	r.finishRelease("a")
	r.awaitFleet("main", "a(rollout) b", "a: the agent is not ready")
	a.startPods(agentKey)
	a.startPods(loaderKey)
	r.awaitFleet("main", "a(rollout) b", "trafficroutes.kuma.io is missing")
	if b.exists(claimKey, &corev1.ConfigMap{}) || b.exists(agentKey, &appsv1.Deployment{}) {
		r.Error("a cluster that the plugin does not select got an install")
	}

	r.setFleet(plugin("clusterSelector: {matchLabels: {name: a}}"))
	a.awaitExists(false, loaderKey, &appsv1.Deployment{})
	r.awaitFleet("main", "a(rollout) b", "a: Flux is installing Flagger")
	r.finishRelease("a")

	// b has a Flagger already, which stays the only one.
	r.setFleet(plugin("maxConcurrentUpgrades: 1"))
	r.awaitFleet("main", "a(rollout) b(rollout)", "b: Flagger runs in namespace istio-system")
	b.runFlagger("flagger-system", "1.36.1")
	b.startPods(agentKey)
	r.awaitFleet("main", "a(rollout) b(rollout)", "b: Flagger 1.36.1 is not supported; to run 1.44.0 or later, upgrade Deployment flagger-system/flagger")
	b.runFlagger("flagger-system", "1.44.0")
	a.runFlagger("flagger-system", "1.43.0")
	r.awaitFleet("main", "a(rollout) b(rollout)", "a: Flagger 1.43.0 is not supported; to run 1.44.0 or later, remove spec.plugin.flagger.chart.version")
	a.runFlagger("flagger-system", "1.44.0")
	want := v1alpha1.InstallStatus{Owner: r.namespace + "/main", Owned: true, FlaggerVersion: "1.44.0", AgentVersion: "v1", ProviderCRDs: true}
	for _, m := range r.awaitFleet("main", "a(rollout) b(rollout)", "Ready").Status.Clusters {
		if m.Install != want {
			r.Errorf("%s has %+v", m.Name, m.Install)
		}
	}
	if len(r.releases("b")) > 0 {
		r.Error("a second Flagger is being installed in b")
	}

	a.must(a.Delete(a.Context(), &appsv1.Deployment{Namespace: agentKey.Namespace, Name: agentKey.Name}))
	a.startPods(agentKey)
	webhooks := &admissionv1.MutatingWebhookConfiguration{Name: agentKey.Name}
	a.must(a.Delete(a.Context(), webhooks))
	a.awaitExists(true, client.ObjectKeyFromObject(webhooks), webhooks)
}

func secondFleetOnlyUses(r *rig, a, _ member) {
	const guest = "{kind: Fleet, metadata: {name: guest}, spec: {clusters: [{name: a}], plugin: {flagger: {agentImage: other, publicTestloader: %t}}}}"
	r.apply(guest, true)
	r.awaitFleet("guest", "a(rollout)", "the shared loader is missing, and Fleet testinstall/main owns the install")
	r.apply(guest, false)
	if install := r.awaitFleet("guest", "a(rollout)", "Ready").Status.Clusters[0].Install; install.Owned || install.Owner != "testinstall/main" {
		r.Errorf("the second Fleet reports %+v", install)
	}
	r.remove("Fleet", "guest")
	r.awaitExists(false, r.key("guest"), &v1alpha1.Fleet{})
	if image := a.agentImage(); image != r.agentImage || len(r.releases("a")) != 1 {
		r.Errorf("the second Fleet changed the install; the agent is %s", image)
	}
}

func upgradesInTurn(r *rig, a, b member) {
	upgradeHub := func(version string) {
		r.stop()
		r.agentImage = "example.com/pennant-agent:" + version
		r.start(labels.Everything())
	}
	a.canary("Progressing")
	r.awaitFleet("main", "a(rollout) b(rollout)", "Ready")
	upgradeHub("v2")
	for _, m := range r.awaitFleet("main", "a(rollout) b(rollout)", "a: an upgrade waits for the analysis of default/web; b: the agent is being upgraded").Status.Clusters {
		if !m.Install.Upgrading {
			r.Errorf("install.upgrading is false for %s: %s", m.Name, m.Message)
		}
	}

	// b does not come up, so a stays as it is, also for a controller that remembers nothing.
	r.stop()
	a.canary("Succeeded")
	r.start(labels.Everything())
	r.awaitFleet("main", "a(rollout) b(rollout)", "a: an upgrade waits for other clusters")
	if !strings.HasSuffix(a.agentImage(), ":v1") || !strings.HasSuffix(b.agentImage(), ":v2") {
		r.Fatalf("the agents are %s and %s", a.agentImage(), b.agentImage())
	}

	// The mend reaches b, which has no place to wait for, but not a held cluster.
	r.setFleet(plugin("maxConcurrentUpgrades: 1") + ", hold: {clusters: [a]}")
	upgradeHub("v3")
	apiserver.Await(r, "b has the mend", func() error {
		if image := b.agentImage(); image != r.agentImage {
			return errors.New(image)
		}
		return nil
	})
	b.startPods(agentKey)
	r.awaitFleet("main", "a(rollout)(held) b(rollout)", "1 of 2 clusters are ready; a: the cluster is held")
	r.setFleet(plugin("maxConcurrentUpgrades: 1"))
	r.awaitFleet("main", "a(rollout) b(rollout)", "a: the agent is being upgraded")
	a.startPods(agentKey)
	r.awaitFleet("main", "a(rollout) b(rollout)", "Ready")
}

func uninstalls(r *rig, a, b member) {
	a.apply(`{kind: WorkloadRollout, metadata: {name: web}, spec: {owner: {namespace: x, application: x, target: x},
		release: {name: x, applyID: x}, canary: {}}}`)
	r.remove("AttachedCluster", "a")
	r.awaitFleet("main", "b(rollout)", "a is leaving: Flagger and the agent stay while WorkloadRollout default/web exists")
	r.awaitCluster("a", "waiting for Fleet main")
	a.remove("WorkloadRollout", "web")
	r.awaitFleet("main", "b(rollout)", "stay while Canary default/web exists")
	if !a.exists(agentKey, &appsv1.Deployment{}) || len(r.releases("a")) != 1 {
		r.Fatal("something was uninstalled under a Canary")
	}
	release := r.awaitRelease("a")
	a.must(a.Delete(a.Context(), a.object("{apiVersion: flagger.app/v1beta1, kind: Canary, metadata: {name: web}}")))
	r.awaitFleet("main", "b(rollout)", "Ready")
	r.awaitExists(false, r.key("a"), &v1alpha1.AttachedCluster{})
	if a.exists(agentKey, &appsv1.Deployment{}) || a.exists(claimKey, &corev1.ConfigMap{}) ||
		a.exists(client.ObjectKey{Name: agentKey.Name}, &admissionv1.MutatingWebhookConfiguration{}) ||
		len(r.releases("a")) > 0 || r.exists(r.key(release.Name), &sourcev1.HelmRepository{}) {
		r.Error("part of the install is left")
	}

	r.setFleet("clusterSelector: {}")
	r.awaitFleet("main", "b", "Ready")
	if b.exists(agentKey, &appsv1.Deployment{}) || !b.exists(flaggerKey, &appsv1.Deployment{}) {
		r.Error("disabling must remove the Fleet's agent, and keep the Flagger that was there")
	}
}

func abandons(r *rig, _, b member) {
	r.setFleet(plugin(""))
	b.startPods(agentKey)
	r.awaitFleet("main", "b(rollout)", "Ready")
	b.canary("Succeeded")
	r.remove("Fleet", "main")
	r.awaitFleet("main", "b", "stay while Canary default/web exists")
	r.must(r.Patch(r.Context(), r.object("{kind: Fleet, metadata: {name: main}}"),
		client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"pennant.dev/abandon":"true"}}}`))))
	r.awaitExists(false, r.key("main"), &v1alpha1.Fleet{})

	// The next Fleet adopts what was left.
	r.setFleet(plugin("agentImage: 'example.com/mirror/pennant-agent:v3'"))
	r.awaitFleet("main", "b(rollout)", "b: the agent is being upgraded")
	if image := b.agentImage(); !strings.Contains(image, "mirror") {
		r.Errorf("the agent is %s", image)
	}
}

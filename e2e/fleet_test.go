package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
)

func editFleet(s *harness.Scenario, patch string) {
	s.T.Helper()
	harness.Edit(s.Hub, "lab", func(f *v1alpha1.Fleet) { harness.Merge(s, &f.Spec, patch) })
}

// readySays is nil if the Ready condition is about this generation, and its reason and message have the text.
func readySays(object client.Object, conditions []metav1.Condition, text string) error {
	ready := meta.FindStatusCondition(conditions, v1alpha1.ReadyCondition)
	return harness.Want(ready != nil && ready.ObservedGeneration == object.GetGeneration() && strings.Contains(ready.Reason+": "+ready.Message, text),
		"Ready is %+v, without %q", ready, text)
}

func awaitFleetSays(s *harness.Scenario, text string) *v1alpha1.Fleet {
	s.T.Helper()
	return harness.Await(s.Hub, "lab", func(f *v1alpha1.Fleet) error { return readySays(f, f.Status.Conditions, text) })
}

func awaitAppSays(s *harness.Scenario, name, text string) {
	s.T.Helper()
	harness.Await(s.Hub, name, func(app *v1alpha1.Application) error { return readySays(app, app.Status.Conditions, text) })
}

func wantPennant(s *harness.Scenario, code int, text string, args ...string) {
	s.T.Helper()
	output, got := s.Pennant(args...)
	s.Must(harness.Want(got == code && strings.Contains(output, text), "pennant %v exits with %d; want %d and %q:\n%s", args, got, code, text, output))
}

// wantOwnDeployment checks that the Deployment web serves by itself, with no Canary.
func wantOwnDeployment(s *harness.Scenario, c *harness.Cluster) {
	s.T.Helper()
	ready, selector := harness.Get[appsv1.Deployment](c, "web").Status.ReadyReplicas, harness.Get[corev1.Service](c, "web").Spec.Selector
	s.Must(harness.Want(ready == 2 && selector["app"] == "web", "web has %d ready pods, and its Service selects %v", ready, selector))
	harness.AwaitGone[flaggerv1.Canary](c, "web")
}

// The hub is the lab's one cluster with no Flagger, so it is the member whose install can come and go.
func TestAClusterJoinsAndRolloutsAreEnabledAndDisabled(t *testing.T) {
	s := harness.New(t, harness.Hub)
	plugin := harness.Get[v1alpha1.Fleet](s.Hub, "lab").Spec.Plugin.Flagger
	s.Hub = s.In(harness.Hub)
	c := s.Hub
	t.Cleanup(func() {
		c.Kubectl("delete", "clusterrolebindings,serviceaccounts,secrets", "-n", "pennant-system", "-l", "pennant.dev/joined=hub")
	})
	wantPennant(s, 0, "the hub reaches it", "join", "hub", "--context=hub", "--label=cluster=hub", "--timeout=5m")
	stranger := httptest.NewServer(http.NotFoundHandler())
	defer stranger.Close()
	wantPennant(s, 3, "attached but not connected", "join", "hub", "--context=hub", "--timeout=5s", "--address=https://"+stranger.Listener.Addr().String())
	wantPennant(s, 0, "the hub reaches it", "join", "hub", "--context=hub", "--timeout=5m")
	wantPennant(s, 2, "is not for this cluster", "join", "hub", "--context=staging")
	c.ApplyYAML("apiVersion: pennant.dev/v1alpha1\nkind: Fleet\nmetadata: {name: lab}\nspec: {clusterSelector: {matchLabels: {cluster: hub}}}")

	s.Push(harness.Web{Image: "web:v1"})
	s.Create(harness.Routing("{canaryStrategy: null, analysisTimes: 1}"), harness.Analysis("metrics: null"))
	s.AwaitTarget(c.Name, func(t *v1alpha1.Target) bool { return t.Status.Reason == v1alpha1.ReasonRolloutNotEnabled })
	s.Must(harness.Want(apierrors.IsNotFound(c.Get(s.Ctx, c.Key("web"), &appsv1.Deployment{})), "a rollout was applied without Flagger"))

	editFleet(s, fmt.Sprintf("plugin: {flagger: {trafficRoutingProvider: kubernetes, agentReplicas: 1, publicTestloader: true, chart: {repository: %q}}}", plugin.Chart.Repository))
	install := awaitFleetSays(s, "MembersReady").Status.Clusters[0].Install
	s.Must(harness.Want(install.Owned && install.FlaggerVersion == v1alpha1.DefaultFlaggerVersion && install.AgentVersion != "", "the install is %+v", install))
	s.AwaitReady()
	harness.Get[appsv1.Deployment](c, "web-primary")
	wantPennant(s, 0, "is no Service of this cluster", "doctor")
	output, _ := s.Pennant("doctor")
	s.Must(harness.Want(!strings.Contains(output, "control-loop-interval"), "the Fleet's own Flagger is slow:\n%s", output))

	serving := func() string {
		names, _ := c.Kubectl("get", "pods", "-l", "app=web-primary", "-o", "name")
		return names
	}
	before := serving()
	editFleet(s, "plugin: {flagger: {agentImage: 'mirror.invalid/pennant-agent:v9', extraArgs: {image: {tag: v9}}}}")
	harness.Await(c, "lab", func(f *v1alpha1.Fleet) error {
		m := f.Status.Clusters[0]
		return harness.Want(m.Ready && m.Install.AgentVersion == "v9" && m.Install.FlaggerVersion == "v9", "the member is %+v", m)
	})
	s.Must(harness.Want(strings.Contains(before, "pod/") && serving() == before, "the upgrade replaced the pods %s", before))

	editFleet(s, "plugin: null")
	s.Eventually("Flagger and the agent go", func() error {
		left, _ := c.Kubectl("get", "deployments", "-A", "-o", "name", "-l", "app.kubernetes.io/name in (flagger, pennant-agent, pennant-loader)")
		if !strings.Contains(left, "/flagger\n") || !strings.Contains(left, "/pennant-agent\n") {
			s.Must(harness.Want(apierrors.IsNotFound(c.Get(s.Ctx, c.Key("web"), &flaggerv1.Canary{})), "only %q is left, with the Canary still there", left))
		}
		return harness.Want(!strings.Contains(left, "deployment"), "left: %s", left)
	})
	wantOwnDeployment(s, c)
	s.Must(c.Delete(s.Ctx, harness.Get[v1alpha1.AttachedCluster](c, "hub")))
	harness.AwaitGone[v1alpha1.AttachedCluster](c, "hub")
	s.Must(c.Delete(s.Ctx, harness.Get[v1alpha1.Fleet](c, "lab")))
	harness.AwaitGone[v1alpha1.Fleet](c, "lab")
	wantOwnDeployment(s, c)
}

func TestAFrozenMemberHoldsUpNoOtherAndCatchesUp(t *testing.T) {
	s := harness.New(t, harness.ProdEU, harness.ProdUS)
	s.OwnFleet()
	s.Install(harness.Web{Image: "web:v1"}, harness.NoRollout)
	frozen := s.In(harness.ProdUS)
	frozen.Link.Freeze()
	s.AwaitTarget(frozen.Name, func(t *v1alpha1.Target) bool {
		return t.Status.Phase == v1alpha1.TargetUnknown && t.Status.LastSeen != nil
	})
	member := awaitFleetSays(s, "prod-us: cannot reach").Status.Clusters[1]
	s.Must(harness.Want(!member.Reachable && member.LastSeen != nil, "the Fleet says %+v", member))
	wantPennant(s, 1, "cannot reach", "doctor")

	v2 := s.Push(harness.Web{Image: "web:v2"})
	s.AwaitServing("web:v2", harness.ProdEU)
	s.AwaitTarget(harness.ProdEU, func(t *v1alpha1.Target) bool { return t.Status.Serving == 2 })
	s.Await(v2, v1alpha1.ReleaseProgressing)
	frozen.Link.Thaw()
	s.Await(v2, v1alpha1.ReleaseSucceeded)
	s.AwaitServing("web:v2")
	awaitFleetSays(s, "MembersReady")
}

func TestAClusterThatLeavesKeepsItsWorkloadsUnlessTheFleetPrunes(t *testing.T) {
	s := harness.New(t, harness.ProdEU, harness.ProdUS)
	s.OwnFleet()
	s.Install(harness.Web{Image: "web:v1"})
	kept, pruned := s.In(harness.ProdEU), s.In(harness.ProdUS)
	target := s.Target(kept.Name)

	// While the members cannot be listed, none has left.
	editFleet(s, "{prune: true, clusters: [{name: prod-us}, {name: prod-ue}]}")
	awaitFleetSays(s, "prod-ue does not exist")
	awaitAppSays(s, s.Name, v1alpha1.ReasonAwaitingFleet)
	now := s.Target(kept.Name)
	s.Must(harness.Want(now.UID == target.UID && now.DeletionTimestamp == nil, "a slip of the pen deleted a Target"))

	editFleet(s, "{prune: false, clusters: [{name: prod-us}]}")
	harness.AwaitGone[v1alpha1.Target](s.Hub, target.Name)
	wantOwnDeployment(s, kept)
	s.AwaitServing("web:v1")
	s.WantNoFailures()

	editFleet(s, "prune: true")
	awaitFleetSays(s, "MembersReady")
	s.Must(s.Hub.Delete(s.Ctx, harness.Get[v1alpha1.AttachedCluster](s.Hub, pruned.Name)))
	harness.AwaitGone[v1alpha1.AttachedCluster](s.Hub, pruned.Name)
	for _, name := range []string{"web", "web-primary"} {
		harness.AwaitGone[appsv1.Deployment](pruned, name)
	}
	kept.Traffic().WantNoFailures()
}

// These are the steps of docs/install.md, in one namespace.
func TestUninstallingKeepsTheWorkloads(t *testing.T) {
	s := harness.New(t, harness.Staging)
	s.OwnFleet()
	s.Install(harness.Web{Image: "web:v1"})
	for _, step := range []string{
		"applications.pennant.dev --all --cascade=orphan",
		"releases.pennant.dev,gitrepositories,ocirepositories,helmrepositories,helmcharts,secrets,configmaps -l pennant.dev/application",
		"fleets.pennant.dev --all",
		"attachedclusters.pennant.dev --all",
	} {
		output, code := s.Hub.Kubectl(strings.Fields("delete --timeout=" + harness.Patience.String() + " " + step)...)
		s.Must(harness.Want(code == 0, "%s: %s", step, output))
	}
	left, _ := s.Hub.Kubectl("get", "pennant,gitrepositories,kustomizations", "-o", "name")
	s.Must(harness.Want(left == "", "the hub still has %s", left))
	wantOwnDeployment(s, s.Members[0])
	s.AwaitServing("web:v1")
	s.WantNoFailures()
}

func TestAnApplicationWhoseClusterIsGoneCanBeAbandoned(t *testing.T) {
	s := harness.New(t, harness.Staging)
	s.OwnFleet()
	s.Install(harness.Web{Image: "web:v1"}, harness.NoRollout)
	s.Must(s.Hub.Delete(s.Ctx, harness.Get[corev1.Secret](s.Hub, harness.Staging)))
	awaitFleetSays(s, "does not exist")
	s.Must(s.Hub.Delete(s.Ctx, s.App()))
	awaitAppSays(s, s.Name, "Secret "+s.Name+"/staging does not exist")

	s.Must(s.Hub.Delete(s.Ctx, harness.Get[v1alpha1.Fleet](s.Hub, "lab")))
	harness.Edit(s.Hub, harness.Staging, func(c *v1alpha1.AttachedCluster) {
		metav1.SetMetaDataAnnotation(&c.ObjectMeta, v1alpha1.AbandonAnnotation, "true")
	})
	s.Must(s.Hub.Delete(s.Ctx, harness.Get[v1alpha1.AttachedCluster](s.Hub, harness.Staging)))
	awaitAppSays(s, s.Name, "AttachedCluster "+s.Name+"/staging does not exist")
	awaitAppSays(s, s.Name, v1alpha1.AbandonAnnotation)

	s.Change(func(_ *harness.Scenario, app *v1alpha1.Application) {
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.AbandonAnnotation, "true")
	})
	harness.AwaitGone[v1alpha1.Application](s.Hub, s.Name)
	s.AwaitServing("web:v1")
	s.WantNoFailures()
}

func TestApplicationsWithLikeNamesShareNothing(t *testing.T) {
	s := harness.New(t, harness.Staging)
	s.OwnFleet()
	long := strings.Repeat("n", 62)
	pairs := [][2]string{{"a-b", "c"}, {"a", "b-c"}, {long + "1", "web"}, {long + "2", "web"}}
	files := harness.Files{}
	for i := range pairs {
		files[fmt.Sprintf("%d/config.yaml", i)] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: config-%d, namespace: $NS}", i)
	}
	s.Push(files)
	for i, pair := range pairs {
		app := s.Build(harness.NoRollout, harness.Policy(fmt.Sprintf("{name: %s, kustomization: {path: ./%d}}", pair[1], i)))
		app.Name = pair[0]
		s.Must(s.Hub.Create(s.Ctx, app))
	}
	for _, pair := range pairs {
		awaitAppSays(s, pair[0], v1alpha1.ReasonSucceeded)
	}
	for i := range pairs {
		harness.Get[corev1.ConfigMap](s.Members[0], fmt.Sprint("config-", i))
	}
}

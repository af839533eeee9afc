package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
)

func TestHelm_OutageDuringUpgrade(t *testing.T) {
	s := harness.New(t, harness.ProdUS)
	member := s.Members[0]
	s.OwnFleet()
	pushChart := func(version, image string) {
		s.PushChart(harness.Chart{Version: version, Templates: []harness.Content{harness.Web{Image: image, Pod: harness.Switchable}}})
	}
	pushChart("1.0.0", "web:v1")
	s.Create(harness.NoRollout, sourcedFrom("helmRepository", s.HelmURL(), ""), helmPolicy("chart: {spec: {chart: web}}, timeout: 90s"))
	s.AwaitReady()

	// The new pods crash until the outage has started, so that Helm is still waiting for them then.
	member.SetFault("crash")
	pushChart("1.1.0", "web:v2")
	member.AwaitCrash("web")
	member.Link.Disconnect()
	member.Mend()
	harness.Await(s.Hub, v1alpha1.TargetName(s.Name, "web", member.Name), func(release *helmv2.HelmRelease) error {
		return harness.Want(release.Status.UpgradeFailures > 0, "the upgrade has not failed: %+v", release.Status.Conditions)
	})
	member.Link.Reconnect()

	release := harness.Await(s.Hub, v1alpha1.ReleaseName(s.Name, 2), func(r *v1alpha1.Release) error {
		return harness.Want(r.Status.Phase != v1alpha1.ReleaseProgressing, "%s", r.Status.Message)
	})
	if release.Status.Phase != v1alpha1.ReleaseSucceeded {
		t.Fatalf("the release is %s: %s", release.Status.Phase, release.Status.Message)
	}
	s.AwaitServing("web:v2")
}

func TestHelm_AmbiguousNamesAndDeletedWorkload(t *testing.T) {
	s := harness.New(t, harness.ProdEU)
	member := s.Members[0]
	s.OwnFleet()
	s.PushChart(harness.Chart{Version: "1.0.0", Templates: []harness.Content{harness.Files{
		"web.yaml": strings.ReplaceAll(harness.Web{Name: "NAME", Image: "web:v1", Replicas: 1}.YAML(), "NAME", "'{{ .Values.name }}'"),
	}}})
	createApplication := func(name, policy, fields string) {
		app := s.Build(harness.NoRollout, sourcedFrom("helmRepository", s.HelmURL(), ""),
			helmPolicy("chart: {spec: {chart: web}}, values: {name: "+name+"}, "+fields), harness.Policy("name: "+policy))
		app.Name = name
		s.Must(s.Hub.Create(s.Ctx, app))
	}
	createApplication("shop", "api-db", "")
	awaitAppSays(s, "shop", "Succeeded")
	createApplication("shop-api", "db", "")
	awaitAppSays(s, "shop-api", "Succeeded")
	harness.Get[appsv1.Deployment](member, "shop")
	createApplication("third", "db", "releaseName: shop-api-db")
	awaitAppSays(s, "third", "/shop-api already has the Helm release")

	s.Must(member.Delete(s.Ctx, harness.Get[appsv1.Deployment](member, "shop-api")))
	awaitAppSays(s, "shop-api", "Deployment "+s.Name+"/shop-api no longer exists")
	// `flux reconcile helmrelease --force` sets these.
	harness.Edit(s.Hub, v1alpha1.TargetName("shop-api", "db", member.Name), func(release *helmv2.HelmRelease) {
		release.Annotations["reconcile.fluxcd.io/requestedAt"], release.Annotations["reconcile.fluxcd.io/forceAt"] = "now", "now"
	})
	awaitAppSays(s, "shop-api", "Succeeded")
}

func TestWave_StagingLeavesDuringAnalysis(t *testing.T) {
	const staging, prod = harness.Staging, harness.ProdEU
	s := harness.New(t, staging, prod)
	s.OwnFleet()
	s.Install(harness.Web{Image: "web:v1"}, harness.Waves(staging, prod))
	bad := s.Push(harness.Web{Image: "web:v2", Fault: "errors", FaultIn: staging})
	s.AwaitWeight(staging)
	harness.Edit(s.Hub, staging, func(cluster *v1alpha1.AttachedCluster) { delete(cluster.Labels, "cluster") })
	awaitAppSays(s, s.Name, "wave staging has lost its clusters")
	harness.Edit(s.Hub, staging, func(cluster *v1alpha1.AttachedCluster) { cluster.Labels["cluster"] = staging })
	s.Await(bad, v1alpha1.ReleaseRolledBack)
	s.AwaitServing("web:v1")
	s.In(prod).Traffic().WantOnly("web:v1")
	s.WantNoFailures("web:v2")
}

func TestRollback_RewrittenHistory(t *testing.T) {
	s := harness.New(t, harness.ProdUS)
	lost := s.Push(harness.Web{Image: "web:v1"})
	s.Create(harness.NoRollout)
	s.AwaitReady()
	s.Git("commit", "--amend", "--message", "Rewrite the history")
	s.Await(s.Push(harness.Web{Image: "web:v2"}), v1alpha1.ReleaseSucceeded)

	// Only this source loses its storage and is reconciled again, as all are when source-controller's pod is replaced.
	var sources sourcev1.GitRepositoryList
	s.Must(s.Hub.List(s.Ctx, &sources, client.InNamespace(s.Hub.Namespace), client.MatchingLabels{v1alpha1.ApplicationLabel: s.Name}))
	for _, source := range sources.Items {
		if source.Spec.Reference.Commit == lost {
			s.Must(os.Remove(filepath.Join(harness.Lab.Dir, "state", harness.Hub, "artifacts", source.Status.Artifact.Path)))
			harness.Edit(s.Hub, source.Name, func(pin *sourcev1.GitRepository) {
				pin.Annotations["reconcile.fluxcd.io/requestedAt"] = time.Now().String()
			})
		}
	}
	harness.Await(s.Hub, s.Name, func(app *v1alpha1.Application) error {
		return harness.Want(meta.IsStatusConditionFalse(app.Status.Conditions, "RollbackAvailable"), "the conditions are %+v", app.Status.Conditions)
	})
	wantPennant(s, 1, "cannot fetch revision "+lost, "rollback", s.Name)
}

func TestApplication_OwnerRoleGivesNoClusterAdmin(t *testing.T) {
	s := harness.New(t, harness.Staging)
	s.OwnFleet()
	s.Hub.ApplyYAML(`
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: owner}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pennant-application-owner}
subjects: [{kind: User, name: owen}]`)
	config := harness.Config(harness.Hub)
	config.Impersonate.UserName = "owen"
	owner, err := client.New(config, client.Options{Scheme: harness.Scheme})
	s.Must(err)
	s.Push(harness.Files{"role.yaml": "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: $NS}"})
	s.Eventually("the owner creates the Application", func() error { return owner.Create(s.Ctx, s.Build(harness.NoRollout)) })
	awaitAppSays(s, s.Name, "Forbidden: using the full rights")
	if output, code := s.Members[0].Kubectl("get", "clusterrole", s.Name); code == 0 {
		t.Fatalf("the ClusterRole was created: %s", output)
	}
	editFleet(s, "tenancy: {fullAccess: true}")
	s.AwaitReady()
}

func TestApplication_RecreatedAfterOrphanDeletion(t *testing.T) {
	s := harness.New(t, harness.ProdUS)
	s.OwnFleet()
	s.Hub.ApplyYAML("apiVersion: v1\nkind: Secret\nmetadata: {name: vars}\nstringData: {key: value}")
	s.Push(harness.Web{Image: "web:v1"})
	for _, propagation := range []metav1.DeletionPropagation{metav1.DeletePropagationOrphan, metav1.DeletePropagationBackground} {
		s.Create(harness.NoRollout, harness.Policy("kustomization: {postBuild: {substituteFrom: [{kind: Secret, name: vars}]}}"))
		s.Must(s.Hub.Delete(s.Ctx, s.AwaitReady(), client.PropagationPolicy(propagation)))
		harness.AwaitGone[v1alpha1.Application](s.Hub, s.Name)
	}
	s.Eventually("nothing of the Application is left", func() error {
		left, _ := s.Hub.Kubectl("get", "releases,targets,secrets,gitrepositories,kustomizations", "-o", "name", "-l", v1alpha1.ApplicationLabel)
		return harness.Want(left == "", "%s", left)
	})
}

package hub_test

import (
	"fmt"
	"strings"
	"testing"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// applyHelmApplication applies an Application with one Helm policy, and returns the name of its Target in the cluster a.
func (r *rig) applyHelmApplication(app, policy, fields string) string {
	r.Helper()
	r.application(app, fmt.Sprintf(`source: {helmRepository: {url: 'https://charts.example'}},
		syncPolicies: [{name: %s, helm: {chart: {spec: {chart: web, version: 1.x}}, targetNamespace: %s, %s}}]`, policy, r.namespace, fields))
	r.awaitApp(app) // a renamed policy has a new tracker
	r.publish(app, sourcev1.HelmChartKind, "1.0.0", "1.0.0", "version")
	return v1alpha1.TargetName(app, policy, "a")
}

// installHelmApplication also has Flux install it.
func (r *rig) installHelmApplication(app, policy, fields string) *helmv2.HelmRelease {
	r.Helper()
	release := await[helmv2.HelmRelease](r, r.applyHelmApplication(app, policy, fields), nil)
	r.finish(release, "True", helmv2.InstallSucceededReason)
	r.awaitApp(app, "Ready")
	return release
}

func TestHelm_DefaultNamesDiffer(t *testing.T) {
	r := newRig(t, "a")
	first, second := r.installHelmApplication("shop", "api-db", ""), r.installHelmApplication("shop-api", "db", "")
	if first.Spec.ReleaseName == "shop-api-db" || second.Spec.ReleaseName != "shop-api-db" {
		t.Errorf("the release names are %s and %s", first.Spec.ReleaseName, second.Spec.ReleaseName)
	}
}

func TestHelm_StoredReleaseKeepsItsName(t *testing.T) {
	r := newRig(t, "a")
	// Version 0.1.0 stored no names in a Release.
	r.apply(`{kind: Release, metadata: {name: shop-1, labels: {pennant.dev/application: shop}}, spec: {application: shop, number: 1, snapshot: {
		revisions: [{policy: api-db, id: 1.0.0}], source: {helmRepository: {url: 'https://charts.example'}},
		syncPolicies: [{name: api-db, destination: {fleet: main}, helm: {chart: {spec: {chart: web, version: 1.x}}, targetNamespace: %s}}]}}}`, r.namespace)
	name := r.installHelmApplication("shop", "api-db", "").Name
	r.must(r.Delete(t.Context(), await[v1alpha1.Release](r, "shop-1", nil)))
	awaitGone[v1alpha1.Release](r, "shop-1")
	r.applyHelmApplication("shop", "api-db", "values: {replicas: 2}")
	if release := await(r, name, func(h *helmv2.HelmRelease) bool { return h.Spec.Values != nil }); release.Spec.ReleaseName != "shop-api-db" {
		t.Errorf("the release was renamed to %s", release.Spec.ReleaseName)
	}
}

func TestHelm_SecondClaimIsBlocked(t *testing.T) {
	r := newRig(t, "a")
	r.installHelmApplication("shop", "web", "releaseName: shared")
	second := r.applyHelmApplication("second", "web", "releaseName: shared")
	r.awaitTarget(second, "Stalled HelmReleaseClaimed", "Application "+r.namespace+"/shop", "helm.releaseName")
	third := r.installHelmApplication("third", "web", "").Name
	r.applyHelmApplication("third", "web", "releaseName: shared")
	r.awaitTarget(third, "Stalled HelmReleaseClaimed")
	if exists[helmv2.HelmRelease](r, second) || await[helmv2.HelmRelease](r, third, nil).Spec.ReleaseName != "third-web" {
		t.Fatal("Flux was given a second HelmRelease for the release")
	}
	for _, name := range []string{"third", "shop"} {
		r.must(r.Delete(t.Context(), r.awaitApp(name)))
		awaitGone[v1alpha1.Application](r, name)
	}
	await[helmv2.HelmRelease](r, second, nil)
}

func TestHelm_ClaimLastsUntilUninstall(t *testing.T) {
	r := newRig(t, "a")
	first := r.installHelmApplication("shop", "web", "releaseName: shared")
	r.setStatus(first, `{"history":[{"name":"shared","namespace":"shop","version":1,"status":"deployed","chartName":"web","chartVersion":"1.0.0",
		"digest":"a","configDigest":"a","firstDeployed":%q,"lastDeployed":%[1]q}]}`, "2027-01-01T00:00:00Z")
	r.applyHelmApplication("shop", "web", "releaseName: renamed")
	await(r, first.Name, func(h *helmv2.HelmRelease) bool { return h.Spec.ReleaseName == "renamed" })
	second := r.applyHelmApplication("second", "web", "releaseName: shared")
	r.awaitTarget(second, "Stalled HelmReleaseClaimed")
	r.setStatus(first, `{"history":null}`)
	await[helmv2.HelmRelease](r, second, nil)
}

func TestHelm_RenamedPolicyKeepsItsRelease(t *testing.T) {
	r := newRig(t, "a")
	r.installHelmApplication("shop", "web", "releaseName: shared")
	r.installHelmApplication("shop", "site", "releaseName: shared")
}

func TestHelm_StoredCollisionUninstallsNothing(t *testing.T) {
	r := newRig(t, "a")
	older, younger := r.installHelmApplication("older", "web", "releaseName: shared"), r.installHelmApplication("younger", "web", "")
	r.stop()
	r.finalizers(younger, fluxFinalizer)
	r.mergePatch(younger, `{"spec":{"releaseName":"shared"}}`)
	r.mergePatch(await[v1alpha1.Application](r, "younger", nil), `{"spec":{"hold":{"all":true}}}`)
	for _, release := range []*helmv2.HelmRelease{older, younger} {
		r.mergePatch(release, `{"metadata":{"annotations":{"pennant.dev/cluster-id":null}}}`)
	}
	r.start()
	for _, release := range []*helmv2.HelmRelease{older, younger} {
		await(r, release.Name, func(h *helmv2.HelmRelease) bool { return h.Annotations["pennant.dev/cluster-id"] != "" })
	}
	r.mergePatch(await[v1alpha1.Application](r, "younger", nil), `{"spec":{"hold":null}}`)
	if !await(r, younger.Name, func(h *helmv2.HelmRelease) bool { return h.DeletionTimestamp != nil }).Spec.Suspend {
		t.Error("Flux would uninstall the shared release")
	}
	r.awaitApp("younger", "Reconciling Unhealthy", "/older already has the Helm release")
	r.awaitApp("older", "Ready")
}

// applyDeployment creates the Deployment web as the Flux controller of that API group does.
func (r *rig) applyDeployment(group string) {
	r.Helper()
	r.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {%[1]s/name: %[2]s, %[1]s/namespace: %[3]s}},
		spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`, group, webOnA, r.namespace)
}

func TestWorkload_DeletedFromKustomization(t *testing.T) {
	r := newRig(t, "a")
	r.application("shop", git+plain)
	r.fetch("shop", commit(1))
	r.applyDeployment("kustomize.toolkit.fluxcd.io")
	r.setStatus(r.awaitPin(webOnA, commit(1)),
		`{"inventory":{"entries":[{"id":"%[1]s_skipped_apps_Deployment","v":"v1"},{"id":"%[1]s_web_apps_Deployment","v":"v1"}]}}`, r.namespace)
	r.applied("web", "a", commit(1))
	r.awaitApp("shop", "Ready")
	r.must(r.Delete(t.Context(), await[appsv1.Deployment](r, "web", nil)))
	r.awaitApp("shop", "Reconciling Unhealthy", "/web no longer exists", "flux reconcile kustomization")
	r.flux("shop", "web", "a", "False", fluxmeta.ReconciliationFailedReason)
	r.application("shop", git+plain+", strategy: {waves: [{name: renamed}]}") // the Target is reconciled again after that failure
	await(r, webOnA, func(target *v1alpha1.Target) bool { return target.Spec.Wave == "renamed" })
	r.awaitTarget(webOnA, "Reconciling Unhealthy", "/web no longer exists")
}

func TestWorkload_DeletedFromHelmRelease(t *testing.T) {
	r := newRig(t, "a")
	name := r.applyHelmApplication("shop", "web", "")
	r.applyDeployment(helmv2.GroupVersion.Group)
	r.setStatus(await[helmv2.HelmRelease](r, name, nil), `{"inventory":{"entries":[{"id":"%s_web_apps_Deployment","v":"v1"}]}}`, r.namespace)
	r.installHelmApplication("shop", "web", "")
	r.must(r.Delete(t.Context(), await[appsv1.Deployment](r, "web", nil)))
	r.awaitApp("shop", "Reconciling Unhealthy", "Deployment "+r.namespace+"/web no longer exists", "flux reconcile helmrelease")
	r.applyDeployment(helmv2.GroupVersion.Group)
	r.awaitApp("shop", "Ready")
}

func TestWorkload_DeletedWithRolloutIsNotReady(t *testing.T) {
	r := newRig(t, "a")
	r.installGuarded()
	r.agent("shop-1", v1alpha1.WorkloadPending, v1alpha1.ReasonWorkloadNotFound, true)
	r.awaitApp("shop", "Reconciling Unhealthy", "web no longer exists")
}

// stallHelmRelease ends helm-controller's reconcile of the present request with its retries exhausted.
func (r *rig) stallHelmRelease(release *helmv2.HelmRelease, reason string) {
	r.Helper()
	const format = `{"type":%q,"status":%q,"reason":%q,"message":"failed","observedGeneration":%d,"lastTransitionTime":"2027-01-01T00:00:00Z"}`
	r.setStatus(release, `{"conditions":[%s,%s],"lastHandledReconcileAt":%q}`,
		fmt.Sprintf(format, fluxmeta.ReadyCondition, "False", reason, release.Generation),
		fmt.Sprintf(format, fluxmeta.StalledCondition, "True", "RetriesExceeded", release.Generation),
		release.Annotations[fluxmeta.ReconcileRequestAnnotation])
}

// waitForRetryRequest returns the HelmRelease once it has a reset request that Flux has not handled.
func (r *rig) waitForRetryRequest() *helmv2.HelmRelease {
	r.Helper()
	release := await(r, webOnA, func(h *helmv2.HelmRelease) bool {
		return h.Annotations[helmv2.ResetRequestAnnotation] != h.Status.LastHandledReconcileAt
	})
	if release.Spec.Values == nil {
		r.Fatal("the release was rolled back")
	}
	return release
}

func (r *rig) startHelmUpgrade() *helmv2.HelmRelease {
	r.Helper()
	r.installHelmApplication("shop", "web", "")
	r.applyHelmApplication("shop", "web", "values: {replicas: 2}")
	return await(r, webOnA, func(h *helmv2.HelmRelease) bool { return h.Spec.Values != nil })
}

func TestOutage_HelmFailureIsRetriedOnce(t *testing.T) {
	r := newRig(t, "a")
	release := r.startHelmUpgrade()
	r.must(r.Delete(t.Context(), await[corev1.Secret](r, "a", nil)))
	r.awaitTarget(webOnA, "Reconciling Unreachable")
	r.stallHelmRelease(release, helmv2.UpgradeFailedReason)
	r.apply("{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {value: %q}}", env.KubeConfig)

	release = r.waitForRetryRequest()
	r.awaitTarget(webOnA, "Reconciling Applying", "after an outage")
	r.stallHelmRelease(release, helmv2.UpgradeFailedReason)
	r.awaitApp("shop", "ApplyFailed", "rolling back")
}

func TestOutage_OnlyFluxNoticedIt(t *testing.T) {
	r := newRig(t, "a")
	release := r.startHelmUpgrade()
	for range 3 {
		r.stallHelmRelease(release, "PendingRelease")
		release = r.waitForRetryRequest()
	}
	r.stallHelmRelease(release, "PendingRelease")
	r.awaitApp("shop", "ApplyFailed", "rolling back")
}

func TestRemoval_MasksSecretInFluxError(t *testing.T) {
	r := newRig(t, "a")
	r.apply("{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {values.yaml: 'password: Swordfish'}}")
	release := r.installHelmApplication("shop", "web", "valuesFrom: [{kind: Secret, name: values}]")
	r.finalizers(release, fluxFinalizer)
	r.must(r.Delete(t.Context(), r.awaitApp("shop")))
	r.finish(await(r, webOnA, func(h *helmv2.HelmRelease) bool { return h.DeletionTimestamp != nil }), "False", "Swordfish")
	if message := r.awaitTarget(webOnA, "Flux says").Status.Message; strings.Contains(message, "Swordfish") {
		t.Errorf("the message is %q", message)
	}
}

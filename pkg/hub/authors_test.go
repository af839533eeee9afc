package hub_test

import (
	"fmt"
	"strings"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

const restrictedAuthor = "pennant.dev/restricted-author"

// installAuthorPolicies installs the policies that the chart has for a Kubernetes version, and waits until the error of
// a dry run by owner contains refusal or, if that is empty, the dry run gets the annotation.
func (r *rig) installAuthorPolicies(version string, owner client.Client, refusal string) {
	r.Helper()
	rendered, err := tools.Helm(r.Context(), r.TempDir(), "template", tools.Chart("../.."), "--set=image.registry=a.invalid",
		"--kube-version="+version, "--show-only=templates/authors.yaml")
	r.must(err)
	policies, err := manifest.Parse(rendered)
	r.must(err)
	r.must(policies.Apply(r.Context(), r))
	apiserver.Await(r, "the policies are in effect", func() error {
		app := r.object("{kind: Application, metadata: {name: probe}, spec: {%s}}", git+plain)
		err := owner.Create(r.Context(), app, client.DryRunAll)
		if refusal != "" && strings.Contains(fmt.Sprint(err), refusal) || refusal == "" && app.GetAnnotations()[restrictedAuthor] == "owen" {
			return nil
		}
		return fmt.Errorf("the annotations are %v and the error is %w", app.GetAnnotations(), err)
	})
}

func TestAuthor_KubeconfigRights(t *testing.T) {
	t.Parallel()
	server := apiserver.New(t, apiserver.Flux)
	r := newRigWithHub(t, server, server, "a")
	r.install(git+plain, "a") // stored before the policies exist
	owner := r.user("owen", "applications", "create, patch")
	patchAsOwner := func(name, patch string) error {
		return owner.Patch(t.Context(), await[v1alpha1.Application](r, name, nil), client.RawPatch(types.MergePatchType, []byte(patch)))
	}

	// Before Kubernetes 1.36 the author must add the annotation.
	r.installAuthorPolicies("1.33.0", owner, "give the Application the annotation "+restrictedAuthor)
	r.must(owner.Create(t.Context(), r.object("{kind: Application, metadata: {name: probe, annotations: {%s: owen}}, spec: {%s}}", restrictedAuthor, git+plain), client.DryRunAll))
	r.installAuthorPolicies("1.36.0", owner, "")

	// A stored Application keeps deploying, also after a hold by its owner and an edit by an admin.
	r.must(patchAsOwner("shop", `{"spec":{"hold":{"clusters":["b"]}}}`))
	r.application("shop", git+"syncPolicies: [{name: web, kustomization: {prune: true, path: admin}}]")
	await(r, webOnA, func(k *kustomizev1.Kustomization) bool { return k.Spec.Path == "admin" })

	// The owner's edit is refused, whatever it does to the annotation, and a rollback still works.
	r.must(patchAsOwner("shop", `{"spec":{"syncPolicies":[{"name":"web","kustomization":{"path":"owner"}}]}}`))
	r.must(patchAsOwner("shop", `{"metadata":{"annotations":null}}`))
	r.awaitApp("shop", "Stalled Forbidden", `"owen"`, "spec.tenancy")
	r.must(r.appendCommands("shop-2", 1, v1alpha1.Command{Action: v1alpha1.ActionRollback}))
	await(r, webOnA, func(k *kustomizev1.Kustomization) bool { return k.Spec.Path == "" })
	r.mergePatch(await[v1alpha1.Application](r, "shop", nil), `{"metadata":{"annotations":null}}`)
	await(r, webOnA, func(k *kustomizev1.Kustomization) bool { return k.Spec.Path == "owner" })

	// An Application that is written before its Fleet gains nothing, and neither does one whose Fleet loses its tenancy.
	r.must(owner.Create(t.Context(), r.object("{kind: Application, metadata: {name: team}, spec: {destination: {fleet: later}, %s}}", git+plain)))
	r.fetch("team", commit(1))
	setTenancy := func(fields string) {
		r.apply("{kind: Fleet, metadata: {name: later}, spec: {clusterSelector: {}, %s}}", fields)
	}
	target := v1alpha1.TargetName("team", "web", "a")
	setTenancy("")
	if r.awaitApp("team", "Stalled Forbidden", "spec.tenancy"); exists[kustomizev1.Kustomization](r, target) {
		t.Fatal("Flux was given the kubeconfig")
	}
	setTenancy("tenancy: {serviceAccountName: deployer}")
	await[kustomizev1.Kustomization](r, target, nil)
	r.mergePatch(await[v1alpha1.Application](r, "team", nil), `{"spec":{"destination":{"fleet":"main"}}}`)
	r.awaitApp("team", "Stalled Forbidden", "Fleet main")
	setTenancy("")
	r.awaitTarget(target, "Stalled Forbidden", "Fleet later")
	if account := await[kustomizev1.Kustomization](r, target, nil).Spec.ServiceAccountName; account != "deployer" {
		t.Fatalf("Flux acts as %q", account)
	}
	r.setFleet("tenancy: {fullAccess: true}")
	await(r, target, func(k *kustomizev1.Kustomization) bool { return k.Spec.ServiceAccountName == "" })
}

func TestAuthor_RollbackToRestrictedRelease(t *testing.T) {
	r := newRig(t, "a")
	r.setFleet("tenancy: {fullAccess: true}")
	r.apply("{kind: Application, metadata: {name: shop, annotations: {%s: owen}}, spec: {destination: {fleet: main}, %s}}", restrictedAuthor, git+plain)
	r.fetch("shop", commit(1))
	r.applied("web", "a", commit(1))
	r.awaitApp("shop", "Ready")

	// The review covers the present spec, and not the earlier Release.
	r.application("shop", git+"syncPolicies: [{name: web, kustomization: {path: reviewed}}]")
	await(r, webOnA, func(k *kustomizev1.Kustomization) bool { return k.Spec.Path == "reviewed" })
	r.setFleet("")
	await(r, "main", func(fleet *v1alpha1.Fleet) bool { return fleet.Status.ObservedGeneration == fleet.Generation })
	r.must(r.appendCommands("shop-2", 1, v1alpha1.Command{Action: v1alpha1.ActionRollback}))
	if r.awaitTarget(webOnA, "Stalled Forbidden", `"owen"`); await[kustomizev1.Kustomization](r, webOnA, nil).Spec.Path != "reviewed" {
		t.Error("Flux applies the restricted author's Release")
	}
}

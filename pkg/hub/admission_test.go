package hub_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

func command(r *rig, as client.Client, release, text string) error {
	patch := fmt.Appendf(nil, `[{"op":"add","path":"/spec/commands/-","value":%s}]`, text)
	return as.Patch(r.Context(), await[v1alpha1.Release](r, release, nil), client.RawPatch(types.JSONPatchType, patch))
}

// guard installs the chart's admission policies.
func (r *rig) guard() {
	r.Helper()
	policies, err := manifest.Read("../../manifests/charts/pennant/templates/admission.yaml")
	r.must(err)
	r.must(policies.Apply(r.Context(), r))
}

// user returns the client of someone with one rule.
func (r *rig) user(name, resources, verbs string) client.Client {
	r.Helper()
	const head = "{apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: %[1]s}, "
	r.apply(head+"kind: Role, rules: [{apiGroups: [pennant.dev], resources: [%[2]s], verbs: [%[3]s]}]}", name, resources, verbs)
	r.apply(head+"kind: RoleBinding, roleRef: {kind: Role, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}", name)
	config := rest.CopyConfig(r.config)
	config.Impersonate.UserName = name
	as, err := client.New(config, client.Options{Scheme: r.Scheme()})
	r.must(err)
	return as
}

func TestTheAPIServerVouchesForWhoDidWhat(t *testing.T) {
	r := newRig(t, "a")
	r.guard()
	approver, operator := r.user("ann", "releases", "patch"), r.user("bob", "releases", "patch, steer")
	owner := r.user("cy", "releases, applications", "patch")
	r.application("shop", git+plain+", strategy: {waves: [{name: all, approval: true}]}")
	r.fetch("shop", commit(1))
	app := r.awaitApp("shop", "AwaitingApproval")

	merge := func(as client.Client, object client.Object, patch string) error {
		return as.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)))
	}
	// RBAC and the policies reach the API server's caches a moment after they are written.
	expect := func(refusal string, write func(client.Client) error, as client.Client) {
		t.Helper()
		apiserver.Await(t, fmt.Sprintf("the answer is %q", refusal), func() error {
			if err := write(client.NewDryRunClient(as)); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
				return fmt.Errorf("it is %w", err)
			}
			return nil
		})
		if refusal == "" {
			r.must(write(as))
		}
	}
	give := func(text string) func(client.Client) error {
		return func(as client.Client) error { return command(r, as, "shop-1", text) }
	}
	hold := func(text string) func(client.Client) error {
		return func(as client.Client) error { return merge(as, app, `{"spec":{"hold":`+text+`}}`) }
	}
	expect("set its user to ann", give(`{"action":"Approve","wave":"all","user":"bob"}`), approver)
	expect("you may only approve", give(`{"action":"Promote","user":"ann"}`), approver)
	expect("you may only approve", func(as client.Client) error {
		return merge(as, await[v1alpha1.Release](r, "shop-1", nil), `{"metadata":{"labels":null}}`)
	}, approver)
	expect("only the controller removes commands", func(as client.Client) error {
		return merge(as, await[v1alpha1.Release](r, "shop-1", nil), `{"spec":{"removedCommands":1}}`)
	}, owner)
	expect("cannot patch", hold(`{"all":true,"user":"ann"}`), approver)
	expect("", give(`{"action":"Approve","wave":"all","user":"ann","reason":"it looks good"}`), approver)
	expect("", give(`{"action":"Abort","user":"bob"}`), operator)
	expect("", give(`{"action":"Retry","user":"cy"}`), owner)
	await(r, "shop-1", func(release *v1alpha1.Release) bool { return len(release.Status.Journal) == 3 })

	expect("set its user to cy", hold(`{"all":true,"user":"ann"}`), owner)
	expect("", hold(`{"all":true,"user":"cy","reason":"a freeze"}`), owner)
	expect("set its user to admin", hold(`{"all":false}`), r)
	expect("", func(as client.Client) error { return merge(as, app, `{"spec":{"historyLimit":5}}`) }, r)

	var journal string
	for _, entry := range await(r, "shop-1", func(release *v1alpha1.Release) bool { return len(release.Status.Journal) == 4 }).Status.Journal {
		journal += fmt.Sprintf("%s %s %t %s; ", entry.User, entry.Action, entry.Refused || entry.Time.IsZero(), entry.Reason)
	}
	if journal != "ann Approve false it looks good; bob Abort false ; cy Retry false ; cy Hold false a freeze; " {
		t.Errorf("the journal says: %s", journal)
	}
}

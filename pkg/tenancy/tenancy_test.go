package tenancy_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/tenancy"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

func verdict(t *testing.T, input any, err error, want string) {
	t.Helper()
	if want == "" && err != nil || want != "" && (!errors.Is(err, tenancy.ErrForbidden) || !strings.Contains(err.Error(), want)) {
		t.Errorf("%v: got %v, want %q", input, err, want)
	}
}

func TestPolicyStaysWithinItsLimits(t *testing.T) {
	limits := v1alpha1.Tenancy{ServiceAccountName: "tenant", Namespaces: []string{"shop"}}
	for text, want := range map[string]string{
		"kustomization: {}": "",
		"{kustomization: {targetNamespace: shop, serviceAccountName: tenant}, rollout: {workload: {name: web}}}": "",
		"helm: {targetNamespace: shop}":                                             "",
		"kustomization: {serviceAccountName: admin}":                                "fixed it as tenant",
		"kustomization: {targetNamespace: bank}":                                    "targetNamespace bank",
		"kustomization: {healthChecks: [{kind: Secret, name: a, namespace: bank}]}": "health check's namespace bank",
		"helm: {}": "targetNamespace team",
		"helm: {targetNamespace: shop, storageNamespace: bank}":                               "storageNamespace bank",
		"{kustomization: {}, rollout: {workload: {name: web}}}":                               "workload's namespace team",
		"{helm: {targetNamespace: shop}, rollouts: [{workload: {name: a, namespace: bank}}]}": "workload's namespace bank",
	} {
		var policy v1alpha1.SyncPolicy
		if err := yaml.UnmarshalStrict([]byte(text), &policy); err != nil {
			t.Fatal(err)
		}
		verdict(t, text, tenancy.CheckPolicy(&policy, "team", limits), want)
		verdict(t, text, tenancy.CheckPolicy(&policy, "team", v1alpha1.Tenancy{}), "")
	}
}

func TestTheHubIsClosedByDefault(t *testing.T) {
	_, err := tenancy.OnHub("")
	verdict(t, "no account", err, "hubServiceAccount")
	limits, err := tenancy.OnHub("deployer")
	if user := tenancy.User("team", limits); err != nil || user != "system:serviceaccount:team:deployer" {
		t.Errorf("got %q, %v", user, err)
	}
}

func TestSecretsThatOpenACluster(t *testing.T) {
	ref := tenancy.SecretRef{Field: "valuesFrom", Name: "x"}
	verdict(t, "plain", tenancy.CheckSecret(ref, metav1.ObjectMeta{}, false), "")
	verdict(t, "attached", tenancy.CheckSecret(ref, metav1.ObjectMeta{}, true), "valuesFrom: Secret x")
	for _, secret := range []metav1.ObjectMeta{
		{Labels: map[string]string{tenancy.CredentialLabel: ""}},
		{Labels: map[string]string{"cluster.x-k8s.io/cluster-name": "prod"}},
		{Annotations: map[string]string{"kubernetes.io/service-account.name": "admin"}},
	} {
		verdict(t, secret, tenancy.CheckSecret(ref, secret, false), "credentials")
	}
}

// Flux's types gain fields. This fills in every one, so that a new reference to a Secret cannot go unchecked.
func TestEverySecretRefIsFound(t *testing.T) {
	var spec v1alpha1.ApplicationSpec
	randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(
		func(ref *fluxmeta.LocalObjectReference, c randfill.Continue) {
			ref.Name = "secret" + v1alpha1.Digest(c.Int())
		},
		func(*apiextensionsv1.JSON, randfill.Continue) {},
		func(*v1alpha1.Rollout, randfill.Continue) {}, // a rollout's references are to objects in the member
		func(*v1alpha1.RolloutPolicyOverride, randfill.Continue) {},
	).Fill(&spec)
	values, substitutes := &spec.SyncPolicies[0].Helm.ValuesFrom[0], &spec.SyncPolicies[0].Kustomization.PostBuild.SubstituteFrom[0]
	values.Kind, values.Name, substitutes.Kind, substitutes.Name = "Secret", "values", "Secret", "substitutes"
	text, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"values", "substitutes"}
	for _, match := range regexp.MustCompile(`[sS]ecretRef":\{"name":"([^"]*)"`).FindAllSubmatch(text, -1) {
		want = append(want, string(match[1]))
	}
	var got []string
	for _, ref := range tenancy.SecretRefs(spec.Source, spec.SyncPolicies) {
		got = append(got, ref.Name)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("found %d references, want %d, in %s", len(got), len(want), text)
	}
}

package validation_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"cel.dev/cel-go/cel"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/cel/environment"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

func readPolicies(t *testing.T) manifest.Objects {
	t.Helper()
	policies, err := manifest.Read("../../manifests/charts/pennant/templates/validation.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return policies
}

// Kubernetes 1.33 compiles a new policy with the CEL libraries of 1.32.
func TestAdmissionPolicy_CompilesOnOldestHub(t *testing.T) {
	env, err := environment.MustBaseEnvSet(version.MajorMinor(1, 32)).NewExpressionsEnv().Extend(
		cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType),
		cel.Variable("request", cel.DynType), cel.Variable("variables", cel.DynType))
	if err != nil {
		t.Fatal(err)
	}
	var expressions []string
	for _, object := range readPolicies(t) {
		spec := convertObject[admissionv1.ValidatingAdmissionPolicy](t, object).Spec
		for _, condition := range spec.MatchConditions {
			expressions = append(expressions, condition.Expression)
		}
		for _, variable := range spec.Variables {
			expressions = append(expressions, variable.Expression)
		}
		for _, validation := range spec.Validations {
			expressions = append(expressions, validation.Expression, validation.MessageExpression)
		}
	}
	if expressions = slices.DeleteFunc(expressions, func(e string) bool { return e == "" }); len(expressions) == 0 {
		t.Fatal("the policies have no expressions")
	}
	for _, expression := range expressions {
		if _, issues := env.Compile(expression); issues.Err() != nil {
			t.Error(issues.Err())
		}
	}
}

func TestAdmissionPolicy_OnAPIServer(t *testing.T) {
	config := apiserver.New(t).Config
	config.QPS = -1
	server, err := client.New(config, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	createDryRun := func(object *unstructured.Unstructured) error {
		return server.Create(t.Context(), object.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict"))
	}
	cases := listSpecCases(t)
	stored := storeInvalidObjects(t, server, cases)
	if err := readPolicies(t).Apply(t.Context(), server); err != nil {
		t.Fatal(err)
	}
	apiserver.Await(t, "both policies are enforced", func() error {
		if createDryRun(cases["cycle of 1"].object) == nil || createDryRun(cases["Fleet"].object) == nil {
			return errors.New("an invalid object was accepted")
		}
		return nil
	})

	t.Run("SpecCases", func(t *testing.T) {
		for name, c := range cases {
			checkError(t, name, createDryRun(c.object), c.expected)
		}
	})

	t.Run("AgreesWithPackageOnRandomSpecs", func(t *testing.T) {
		generator, counts := specGenerator{rand.New(rand.NewPCG(1, 0))}, map[string]int{}
		for range 800 {
			object := generator.generateObject(t)
			errs, serverErr := checkObject(t, object), createDryRun(object)
			if (len(errs) == 0) != (serverErr == nil) || serverErr != nil && !strings.Contains(serverErr.Error(), "ValidatingAdmissionPolicy") {
				t.Fatalf("pkg/validation returned %v, and the API server %v, for %v", errs, serverErr, object.Object)
			}
			counts[fmt.Sprintf("[%s] %v", object.GetKind(), errs)]++
		}
		// Each check must have been the only cause of a refusal, or another check could hide its absence.
		for _, cause := range []string{"[Application] []", "[Fleet] []", "cycle", "depends on", "two rollouts", "timeZone", ".matchLabels", ".key", ".operator", ".values"} {
			total := 0
			for result, count := range counts {
				if strings.Contains(result, cause) && strings.Count(result, "spec.") <= 1 {
					total += count
				}
			}
			if total < 3 {
				t.Errorf("%d results have only %q, expected at least 3", total, cause)
			}
		}
	})

	t.Run("LargestSpecIsWithinCostBudget", func(t *testing.T) {
		valid := parseApplication(t, formatLargestSpec("eu-west-1"))
		checkError(t, "pkg/validation", checkObject(t, valid).ToAggregate(), "")
		checkError(t, "valid", createDryRun(valid), "")
		// pennant-selectors ignores an exceeded budget, so only a refusal shows that it ran to the end.
		checkError(t, "invalid", createDryRun(parseApplication(t, formatLargestSpec("eu west"))), "syncPolicies[15].overrides[63].clusterSelector")

		// An update costs more, since it also reads the old spec.
		valid.SetName("largest")
		checkError(t, "create", server.Create(t.Context(), valid), "")
		for region, expected := range map[string]string{"us-east-1": "", "us east": "syncPolicies[15].overrides[63].clusterSelector"} {
			valid.Object["spec"] = parseApplication(t, strings.ReplaceAll(formatLargestSpec(region), "production", "staging")).Object["spec"]
			checkError(t, "update to "+region, server.Update(t.Context(), valid.DeepCopy(), client.DryRunAll), expected)
		}
	})

	t.Run("SelectorBeyondCostBudgetIsAdmitted", func(t *testing.T) {
		selector := "clusterSelector: {matchExpressions: [{key: a, operator: In, values: [" + strings.Repeat(strings.Repeat("a", 63)+", ", 15_000) + "]}]}"
		checkError(t, "15000 values", createDryRun(parseApplication(t, onePolicy+", destination: {fleet: a, "+selector+"}")), "")
	})

	t.Run("StoredInvalidObject", func(t *testing.T) {
		for name, object := range stored {
			applyPatch := func(patch string) error {
				return server.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)))
			}
			checkError(t, name+": add finalizer", applyPatch(`{"metadata": {"finalizers": ["pennant.dev/test"]}}`), "")
			checkError(t, name+": hold", applyPatch(`{"spec": {"hold": {"all": true}}}`), "")
			if object.GetKind() == "Application" && cases[name].expected != "valuesFrom" {
				checkError(t, name+": unrelated edit", applyPatch(`{"spec": {"historyLimit": 5}}`), "")
				const addDependency = `[{"op": "add", "path": "/spec/syncPolicies/0/helm/dependsOn", "value": [{"name": "policy-0"}]}]`
				err := server.Patch(t.Context(), object, client.RawPatch(types.JSONPatchType, []byte(addDependency)))
				checkError(t, name+": new cycle", err, "dependsOn")
			}
			checkError(t, name+": delete", server.Delete(t.Context(), object), "")
			checkError(t, name+": remove finalizer", applyPatch(`{"metadata": {"finalizers": null}}`), "")
			if err := server.Get(t.Context(), client.ObjectKeyFromObject(object), object); !apierrors.IsNotFound(err) {
				t.Errorf("%s: reading the deleted object returned %v, expected NotFound", name, err)
			}
		}
	})
}

// storeInvalidObjects creates the invalid objects of cases that etcd can store, and returns them by case name.
func storeInvalidObjects(t *testing.T, server client.Client, cases map[string]specCase) map[string]*unstructured.Unstructured {
	t.Helper()
	stored := map[string]*unstructured.Unstructured{}
	for i, name := range slices.Sorted(maps.Keys(cases)) {
		if cases[name].expected == "" || strings.HasSuffix(name, "MiB") {
			continue
		}
		stored[name] = cases[name].object.DeepCopy()
		stored[name].SetName(fmt.Sprint("stored-", i))
		if err := server.Create(t.Context(), stored[name]); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
	}
	return stored
}

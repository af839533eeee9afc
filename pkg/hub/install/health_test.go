package install

import (
	"strings"
	"testing"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func parseYAML[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func classifyHealth(h health) string {
	switch {
	case h.isFault():
		return "fault"
	case h.upgrading:
		return "upgrading"
	}
	return "ready"
}

func TestGetDeploymentHealth(t *testing.T) {
	const (
		updated     = "metadata: {generation: 2}, "
		recreate    = "spec: {strategy: {type: Recreate}}, "
		progressing = `conditions: [{type: Progressing, status: "True", reason: ReplicaSetUpdated}]`
		complete    = `conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]`
		timedOut    = `conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]`
	)
	now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	addCondition := func(condition string) string { return strings.Replace(complete, "[", "[{"+condition+"}, ", 1) }
	for name, c := range map[string]struct{ deployment, expected string }{
		"old pod terminating":      {updated + recreate + "status: {observedGeneration: 2, " + addCondition(`type: Available, status: "False", lastTransitionTime: "2027-01-01T11:59:00Z"`) + "}", "upgrading"},
		"old pod stuck":            {updated + recreate + "status: {observedGeneration: 2, " + addCondition(`type: Available, status: "False", lastTransitionTime: "2027-01-01T11:49:00Z"`) + "}", "fault"},
		"pod creation refused":     {updated + recreate + "status: {observedGeneration: 2, " + addCondition(`type: ReplicaFailure, status: "True"`) + "}", "fault"},
		"scaled to zero":           {updated + "spec: {replicas: 0, strategy: {type: Recreate}}, status: {observedGeneration: 2, " + complete + "}", "fault"},
		"complete":                 {updated + "status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1, " + complete + "}", "ready"},
		"first install":            {"metadata: {generation: 1}, " + recreate + "status: {observedGeneration: 1, " + progressing + "}", "fault"},
		"spec not observed":        {updated + "status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1, " + complete + "}", "upgrading"},
		"rolling update":           {updated + "status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 1, " + progressing + "}", "upgrading"},
		"rolling update, no pod":   {updated + "status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, " + progressing + "}", "fault"},
		"progress deadline":        {updated + "status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 1, " + timedOut + "}", "fault"},
		"recreate":                 {updated + recreate + "status: {observedGeneration: 2, " + progressing + "}", "upgrading"},
		"crash after the recreate": {updated + recreate + "status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, " + complete + "}", "fault"},
	} {
		if actual := getDeploymentHealth("Flagger", parseYAML[appsv1.Deployment](t, c.deployment), now); classifyHealth(actual) != c.expected {
			t.Errorf("%s: got %+v, expected %s", name, actual, c.expected)
		}
	}
}

func TestGetReleaseHealth(t *testing.T) {
	const installed = "history: [{version: 1}], "
	for status, expected := range map[string]string{
		`conditions: [{type: Ready, status: Unknown}]`:             "fault",
		installed + `conditions: [{type: Ready, status: Unknown}]`: "upgrading",
		installed + `conditions: [{type: Ready, status: "False", message: "HelmChart 'a/b' is not ready: latest generation of object has not been reconciled"}]`: "upgrading",
		installed + `conditions: [{type: Ready, status: "True"}]`:                              "ready",
		installed + `conditions: [{type: Ready, status: "False", message: "no such version"}]`: "fault",
	} {
		if actual := getReleaseHealth(parseYAML[helmv2.HelmRelease](t, "status: {"+status+"}")); classifyHealth(actual) != expected {
			t.Errorf("%s: got %+v, expected %s", status, actual, expected)
		}
	}
}

func TestGetHealth_FaultOutranksUpgrade(t *testing.T) {
	plugin := v1alpha1.FlaggerPlugin{}.WithDefaults()
	components := []component{{problem: "upgrading", upgrading: true}}
	for hasProviderCRD, expected := range map[bool]string{true: "upgrading", false: "fault"} {
		if actual := (seen{providerCRD: hasProviderCRD}).getHealth(plugin, components, true); classifyHealth(actual) != expected {
			t.Errorf("provider CRD present: %t: got %+v, expected %s", hasProviderCRD, actual, expected)
		}
	}
}

package pods

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
)

func TestAGateOpensOnlyForARoutablePod(t *testing.T) {
	listed := []discoveryv1.EndpointSlice{{Endpoints: []discoveryv1.Endpoint{{}, {TargetRef: &corev1.ObjectReference{UID: "a"}}}}}
	plain := &corev1.Pod{UID: "a"}
	native := plain.DeepCopy()
	native.Spec.InitContainers = []corev1.Container{{Name: "istio-proxy"}}
	for _, c := range []struct {
		routing routing
		pod     *corev1.Pod
		want    string
	}{
		{routing{slices: listed}, plain, "Routable"},
		{routing{slices: listed, sidecars: true}, native, "Routable"},
		{routing{slices: listed, sidecars: true}, plain, "NoSidecar"},
		{routing{slices: listed, rejected: "no"}, plain, "RouteNotAccepted"},
		{routing{slices: listed}, &corev1.Pod{UID: "b"}, "NotInEndpoints"},
	} {
		got := c.routing.condition(c.pod)
		if open := got.Status == corev1.ConditionTrue; got.Reason != c.want || open != (c.want == "Routable") || open != (got.Message == "") {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
}

func TestARouteIsAcceptedOnlyByAllItsGateways(t *testing.T) {
	const yes, no = `{"conditions": [{"type": "Accepted", "status": "True"}]}`, `{"conditions": [{"type": "Accepted", "status": "False", "reason": "NotAllowed"}]}`
	for parents, want := range map[string]string{"": "no gateway", yes: "", yes + "," + no: "NotAllowed"} {
		var route httpRoute
		if err := json.Unmarshal([]byte(`{"status": {"parents": [`+parents+`]}}`), &route); err != nil {
			t.Fatal(err)
		}
		if got := route.rejection("web"); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", parents, got, want)
		}
	}
}

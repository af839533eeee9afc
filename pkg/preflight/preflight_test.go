package preflight

import (
	"encoding/json"
	"strings"
	"testing"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/pkg/workload"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func add[T any](t *testing.T, list *[]T, text string) {
	t.Helper()
	*list = append(*list, parse[T](t, text))
}

func deployment(t *testing.T, name, labels string) *workload.Workload {
	t.Helper()
	w, err := workload.Read(parse[*unstructured.Unstructured](t, `{kind: Deployment, metadata: {name: `+name+`, namespace: shop, uid: `+name+`}, spec: {
  selector: {matchLabels: `+labels+`},
  template: {metadata: {labels: `+labels+`}, spec: {containers: [{
    envFrom: [{configMapRef: {name: settings}}],
    ports: [{name: http, containerPort: 8080}, {name: grpc, containerPort: 9090}, {name: debug, containerPort: 6060}]}]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestCheck(t *testing.T) {
	port := func(text string) func(*Namespace) {
		return func(n *Namespace) { add(t, &n.Services[0].Spec.Ports, text) }
	}
	route := func(kind, spec string) func(*Namespace) {
		return func(n *Namespace) {
			n.Route = parse[*unstructured.Unstructured](t, `{kind: `+kind+`, metadata: {name: web}, spec: `+spec+`}`)
		}
	}
	for name, c := range map[string]struct {
		arrange func(*Namespace)
		// want is in the findings, as JSON. Empty means that there are none.
		want string
	}{
		"a plain workload":             {func(*Namespace) {}, ""},
		"a port that discovery gives":  {port(`{name: grpc, port: 9090, targetPort: grpc}`), ""},
		"a port with another number":   {port(`{name: grpc, port: 91, targetPort: grpc}`), "would lose port 91 (grpc)"},
		"a port with another name":     {port(`{name: api, port: 9090}`), `name that \"api\" too`},
		"a second port's protocol":     {port(`{name: grpc, port: 9090, appProtocol: grpc}`), "keeps appProtocol on the main port only"},
		"a UDP port":                   {port(`{name: dns, port: 53, protocol: UDP}`), "keeps only TCP"},
		"a port that is not there":     {func(n *Namespace) { n.Canary.Service.Port = 81 }, "has no port 81"},
		"a Service for something else": {func(n *Namespace) { n.Services[0].Spec.Selector["app"] = "db" }, "does not select the pods"},
		"no label that Flagger knows":  {func(n *Namespace) { n.Target.Selector = map[string]string{"tier": "web"} }, "by none of app, name"},
		"a shared label":               {func(n *Namespace) { n.Workloads = append(n.Workloads, deployment(t, "jobs", `{app: web, role: jobs}`)) }, "also matches Deployment jobs"},
		"the primary's name":           {func(n *Namespace) { n.Workloads = append(n.Workloads, deployment(t, "web-primary", `{app: x}`)) }, "name of Flagger's primary"},
		"a second Service":             {func(n *Namespace) { add(t, &n.Services, `{metadata: {name: admin}, spec: {selector: {app: web}}}`) }, `shop/admin","message":"selects app=web and would lose its pods`},
		"a Service by another label":   {func(n *Namespace) { add(t, &n.Services, `{metadata: {name: admin}, spec: {selector: {tier: front}}}`) }, ""},
		"a budget only warns":          {func(n *Namespace) { add(t, &n.Budgets, `{spec: {selector: {matchLabels: {app: web}}}}`) }, `match both values"}`},
		"a policy's peer": {func(n *Namespace) {
			add(t, &n.Policies, `{spec: {ingress: [{from: [{podSelector: {matchLabels: {app: web}}}]}]}}`)
		}, `match both values","blocking":true`},
		"a policy for both values": {func(n *Namespace) {
			add(t, &n.Policies, `{spec: {podSelector: {matchExpressions: [{key: app, operator: In, values: [web, web-primary]}]}}}`)
		}, ""},
		"binary data":                    {func(n *Namespace) { n.Configs[0].Binary = true }, "has binaryData"},
		"config shared with a plain app": {func(n *Namespace) { n.Workloads = append(n.Workloads, deployment(t, "api", `{app: api}`)) }, ""},
		"config shared with a canary": {func(n *Namespace) {
			n.Workloads = append(n.Workloads, deployment(t, "api", `{app: api}`))
			add(t, &n.Canaries, `{metadata: {name: api}, spec: {targetRef: {kind: Deployment, name: api}}}`)
		}, "is also used by Deployment api"},
		"another Canary": {func(n *Namespace) {
			add(t, &n.Canaries, `{metadata: {name: old}, spec: {targetRef: {kind: Deployment, name: web}}}`)
		}, "Canary shop/old"},
		"a private port on a load balancer": {func(n *Namespace) {
			port(`{name: grpc, port: 9090}`)(n)
			n.Services[0].Spec.Type = corev1.ServiceTypeLoadBalancer
		}, "expose container port 6060"},
		"a host port": {func(n *Namespace) {
			n.Target.Kind, n.Target.Template.Spec.Containers[0].Ports[0].HostPort = workload.DaemonSet, 80
		}, "uses host port 80"},
		"Kuma's first route": {func(n *Namespace) { n.UnroutedMesh = "retail" }, "first TrafficRoute of the mesh retail"},
		"a plain route":      {route("VirtualService", `{hosts: [web], http: [{route: [{destination: {host: web.shop.svc.cluster.local}}]}]}`), ""},
		"a route of its own": {route("VirtualService", `{hosts: [web], http: [{match: [{uri: {prefix: /old}}], redirect: {uri: /new}}, {route: [{destination: {host: web}}]}]}`), "/old"},
		"a gateway":          {route("VirtualService", `{hosts: [shop.example.com], gateways: [public]}`), "lose host shop.example.com, gateway public"},
		"an HTTPRoute":       {route("HTTPRoute", `{rules: [{backendRefs: [{name: other}]}]}`), "lose route 1"},
	} {
		n := &Namespace{
			Target:  deployment(t, "web", `{app: web, tier: front}`),
			Canary:  &flaggerv1.CanarySpec{Service: flaggerv1.CanaryService{Name: "web"}},
			Configs: []workload.Config{{Kind: "ConfigMap", Name: "settings"}},
		}
		n.Workloads = append(n.Workloads, n.Target)
		add(t, &n.Services, `{metadata: {name: web}, spec: {selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}}`)
		c.arrange(n)
		InferPorts(&n.Canary.Service, n.Target, n.Services[0].Spec.Ports)
		findings := Check(n)
		got, _ := json.Marshal(findings)
		if (c.want == "") != (len(findings) == 0) || !strings.Contains(string(got), c.want) {
			t.Errorf("%s: got %s, want %q", name, got, c.want)
		}
	}
}

func TestTheMainPortIsTheOneThatDiscoveryCannotGive(t *testing.T) {
	var got flaggerv1.CanaryService
	InferPorts(&got, deployment(t, "web", `{app: web}`), parse[[]corev1.ServicePort](t,
		`[{name: grpc, port: 9090, targetPort: grpc}, {name: web, port: 80, targetPort: http, appProtocol: http}]`))
	if got.Port != 80 || got.PortName != "web" || got.TargetPort != intstr.FromString("http") || got.AppProtocol != "http" || !got.PortDiscovery {
		t.Errorf("got %+v", got)
	}
}

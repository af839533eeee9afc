package mesh

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/e2e/lab/fault"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

// backendYAML is a Service and its one pod. It takes a name, an image, a fault and the readiness.
const backendYAML = `
apiVersion: v1
kind: Service
metadata: {name: %[1]s, namespace: shop}
spec: {selector: {app: %[1]s}, ports: [{name: http, port: 80}, {name: grpc, port: 9090}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: %[1]s-abc-xyz
  namespace: shop
  labels: {app: %[1]s, pod-template-hash: abc, fault: %[3]q}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: %[1]s-abc, uid: u, controller: true}]
spec: {containers: [{name: web, image: %[2]s}]}
status: {conditions: [{type: Ready, status: %[4]q}]}
---
`

func cluster(t *testing.T, text string) client.Reader {
	t.Helper()
	objects, err := manifest.Parse(fmt.Sprintf(backendYAML, "web-primary", "old", "", "True") + fmt.Sprintf(backendYAML, "web-canary", "new", "", "True") +
		fmt.Sprintf(backendYAML, "broken", "bad", "errors", "True") + fmt.Sprintf(backendYAML, "internal", "bad", "grpc-errors", "True") +
		fmt.Sprintf(backendYAML, "starting", "new", "", "False") + text)
	if err != nil {
		t.Fatal(err)
	}
	return staticReader(objects)
}

// staticReader is a client.Reader over fixed objects.
type staticReader manifest.Objects

func getKind(object any) string {
	return strings.TrimSuffix(reflect.TypeOf(object).Elem().Name(), "List")
}

func convert(from, into any) error {
	text, err := json.Marshal(from)
	return cmp.Or(err, json.Unmarshal(text, into))
}

func (r staticReader) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	for _, object := range r {
		if object.GetKind() == getKind(into) && client.ObjectKeyFromObject(object) == key {
			return convert(object, into)
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Resource: getKind(into)}, key.Name)
}

func (r staticReader) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	filter := (&client.ListOptions{}).ApplyOptions(options)
	return convert(map[string]any{"items": manifest.Objects(r).Where(func(object *unstructured.Unstructured) bool {
		return object.GetKind() == getKind(into) && (filter.Namespace == "" || filter.Namespace == object.GetNamespace()) &&
			(filter.LabelSelector == nil || filter.LabelSelector.Matches(labels.Set(object.GetLabels())))
	})}, into)
}

func newMesh(cached, live client.Reader) *Mesh {
	return New(cached, live, func(pod *corev1.Pod) fault.Config { return fault.Config{Mode: pod.Labels["fault"]} })
}

func send(m *Mesh, url string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, "http://"+url, nil), httptest.NewRecorder()
	for _, line := range header {
		name, value, _ := strings.Cut(line, ": ")
		r.Header.Add(name, value)
	}
	m.ServeHTTP(w, r)
	return w
}

func virtualService(name, spec string) string {
	return fmt.Sprintf("apiVersion: networking.istio.io/v1\nkind: VirtualService\nmetadata: {name: %s, namespace: shop}\nspec: {%s}\n---\n", name, spec)
}

func httpRoute(rules string) string {
	return "apiVersion: gateway.networking.k8s.io/v1\nkind: HTTPRoute\nmetadata: {name: web, namespace: shop}\nspec: {hostnames: [shop.example.com], rules: [" + rules + "]}"
}

func ingresses(canaryAnnotations string) string {
	const text = `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: %[1]s, namespace: shop, annotations: {%[2]s}}
spec: {rules: [{host: shop.example.com, http: {paths: [{path: /, backend: {service: {name: %[1]s, port: {number: 80}}}}]}}]}
---`
	return fmt.Sprintf(text, "web-primary", "") + fmt.Sprintf(text, "web-canary", strings.ReplaceAll(`$: "true", `+canaryAnnotations, "$", canaryAnnotation))
}

const (
	toPrimary = "route: [{destination: {host: web-primary}}]"
	toCanary  = "route: [{destination: {host: web-canary}}]"
	split     = "route: [{destination: {host: web-primary}, weight: 70}, {destination: {host: web-canary}, weight: 30}]"
	anyPath   = "path: {type: PathPrefix, value: /}"
	kumaSplit = `
apiVersion: kuma.io/v1alpha1
kind: TrafficRoute
metadata: {name: web}
spec:
  destinations: [{match: {kuma.io/service: web_shop_svc_80}}]
  conf:
    split:
      - {weight: 70, destination: {kuma.io/service: web-primary_shop_svc_80}}
      - {weight: 30, destination: {kuma.io/service: web-canary_shop_svc_80}}
`
)

func TestRequestsFollowTheWeights(t *testing.T) {
	for name, c := range map[string]struct{ routes, url string }{
		"VirtualService": {virtualService("web", "hosts: [web], http: [{"+split+"}]"), "web.shop.svc.cluster.local"},
		"delegation": {virtualService("web", "http: [{"+split+"}]") +
			virtualService("parent", "hosts: ['*.example.com'], http: [{delegate: {name: web}}]"), "shop.example.com"},
		"HTTPRoute":    {httpRoute("{matches: [{" + anyPath + "}], backendRefs: [{name: web-primary, weight: 70}, {name: web-canary, weight: 30}]}"), "shop.example.com"},
		"Ingress":      {ingresses(`$-weight: "30"`), "shop.example.com"},
		"TrafficRoute": {kumaSplit, "web.shop"},
	} {
		t.Run(name, func(t *testing.T) {
			c, url := cluster(t, c.routes), c.url
			m, images := newMesh(c, c), map[string]int{}
			for range 50 {
				images[send(m, url).Header().Get("X-Lab-Image")]++
			}
			if images["new"] < 14 || images["new"] > 16 || images["old"]+images["new"] != 50 {
				t.Errorf("50 requests went to %v; want 30%% at new and the rest at old", images)
			}
		})
	}
}

func TestRouting(t *testing.T) {
	byHeader := virtualService("web", "hosts: [web], http: [{match: [{headers: {x-user: {regex: 'beta|staff'}}}], "+toCanary+"}, {"+toPrimary+"}]")
	byPath := virtualService("web", "hosts: [web], http: [{match: [{uri: {prefix: /api}}], "+toCanary+"}]")
	gateway := httpRoute("{matches: [{" + anyPath + "}], backendRefs: [{name: web-primary}]}, " +
		"{matches: [{" + anyPath + ", headers: [{type: Exact, name: x-user, value: beta}]}], backendRefs: [{name: web-canary}]}, " +
		"{matches: [{path: {type: PathPrefix, value: /api}}], backendRefs: [{name: web-canary}]}")
	subsets := virtualService("web", "hosts: [web], http: [{route: [{destination: {host: web-canary, subset: none}}]}]") + `
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {name: web, namespace: shop}
spec: {host: web-canary, subsets: [{name: none, labels: {version: other}}]}`
	for name, c := range map[string]struct{ routes, url, header, want string }{
		"a host with no route goes to its Service":   {"", "web-primary.shop", "", "200 old"},
		"no such Service":                            {"", "web.shop", "", "503 "},
		"no such port":                               {"", "web-primary.shop:81", "", "503 "},
		"no ready pod":                               {"", "starting.shop", "", "503 "},
		"a faulty pod answers for itself":            {"", "broken.shop", "", "500 bad"},
		"a header that matches":                      {byHeader, "web.shop", "X-User: beta", "200 new"},
		"a regex must match the whole value":         {byHeader, "web.shop", "X-User: betamax", "200 old"},
		"a short host means the route's namespace":   {byHeader, "web.other", "", "503 "},
		"a prefix that matches":                      {byPath, "web.shop/api/cart", "", "200 new"},
		"a host whose routes all miss":               {byPath, "web.shop/", "", "404 "},
		"a catch-all yields to a specific route":     {virtualService("all", "hosts: [web], http: [{"+toPrimary+"}]") + byPath, "web.shop/api", "", "200 new"},
		"a delegate that does not exist":             {virtualService("parent", "hosts: [web], http: [{delegate: {name: web}}]"), "web.shop", "", "404 "},
		"a subset with no pod":                       {subsets, "web.shop", "", "503 "},
		"an HTTPRoute's header outranks its default": {gateway, "shop.example.com", "X-User: beta", "200 new"},
		"an HTTPRoute's longer path wins":            {gateway, "shop.example.com/api/cart", "", "200 new"},
		"an HTTPRoute compares whole segments":       {gateway, "shop.example.com/apiary", "", "200 old"},
		"an Ingress by header":                       {ingresses("$-by-header: x-canary"), "shop.example.com", "X-Canary: always", "200 new"},
		"an Ingress by cookie outranks its weight":   {ingresses(`$-by-cookie: canary, $-weight: "100"`), "shop.example.com", "Cookie: canary=never", "200 old"},
		"a TrafficRoute leaves other Services alone": {kumaSplit, "web-canary.shop", "", "200 new"},
	} {
		t.Run(name, func(t *testing.T) {
			objects := cluster(t, c.routes)
			w := send(newMesh(objects, objects), c.url, c.header)
			if got := fmt.Sprint(w.Code, " ", w.Header().Get("X-Lab-Image")); got != c.want {
				t.Errorf("got %q, want %q: %s", got, c.want, w.Body)
			}
		})
	}
}

func TestARouteRewritesAndEditsHeaders(t *testing.T) {
	c := cluster(t, virtualService("web", "hosts: [web], http: [{match: [{uri: {prefix: /shop/}}], rewrite: {uri: /}, "+toCanary+
		", headers: {request: {set: {x-from: mesh}}, response: {add: {set-cookie: canary=1}}}}]"))
	w := send(newMesh(c, c), "web.shop/shop/cart")
	if body := w.Body.String(); !strings.Contains(body, `"path":"/cart"`) || !strings.Contains(body, `"X-From":["mesh"]`) || w.Header().Get("Set-Cookie") != "canary=1" {
		t.Errorf("got %v %s", w.Header(), body)
	}
}

func TestAStaleCacheFailsNoRequest(t *testing.T) {
	m := newMesh(cluster(t, ""), cluster(t, virtualService("web", "hosts: [web], http: [{"+toPrimary+"}]")))
	if w := send(m, "web.shop"); w.Code != http.StatusOK {
		t.Errorf("got %d: %s", w.Code, w.Body)
	}
}

func TestMetricsCountWhatEachWorkloadAnswered(t *testing.T) {
	c := cluster(t, virtualService("web", "hosts: [web], http: [{"+toPrimary+", mirror: {host: broken}}]"))
	m := newMesh(c, c)
	for range 3 {
		if w := send(m, "web.shop"); w.Code != http.StatusOK {
			t.Fatalf("the mirror's error reached the caller: %d", w.Code)
		}
	}
	if w := send(m, "internal.shop:9090"); w.Code != http.StatusOK || w.Header().Get("Grpc-Status") != "13" {
		t.Errorf("a gRPC error is %d with status %q; want 200 and 13", w.Code, w.Header().Get("Grpc-Status"))
	}
	scrape := httptest.NewRecorder()
	m.Metrics().ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	text, _ := io.ReadAll(scrape.Body)
	const series = `istio_requests_total{destination_service_name="%[1]s",destination_workload="%[1]s",destination_workload_namespace="shop",` +
		`grpc_response_status=%[2]q,reporter="destination",request_protocol=%[3]q,response_code="%[4]d"} %[5]d` + "\n"
	for _, want := range []string{
		fmt.Sprintf(series, "web-primary", "", "http", 200, 3), fmt.Sprintf(series, "broken", "", "http", 500, 3), fmt.Sprintf(series, "internal", "13", "grpc", 200, 1),
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("the metrics lack %s", want)
		}
	}
}

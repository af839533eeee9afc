package render

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"text/template"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// traffic maps each series, less its closing brace, to its growth in a second. NS stands for the case's namespace.
type traffic map[string]float64

const (
	istioLabels  = `{reporter="destination",destination_workload_namespace="NS",destination_workload="web"`
	istioCount   = "istio_requests_total" + istioLabels
	istioBucket  = "istio_request_duration_milliseconds_bucket" + istioLabels
	nginxLabels  = `{namespace="edge",exported_namespace="NS",ingress="web-ingress",canary="NS-web-canary-80"`
	nginxCount   = "nginx_ingress_controller_requests" + nginxLabels
	nginxBucket  = "nginx_ingress_controller_request_duration_seconds_bucket" + nginxLabels
	kumaLabels   = `{envoy_cluster_name="web-canary_NS_svc_80"`
	canaryLabels = `{namespace="NS",pod="web-6d4cf56db6-x7k2p"`
	httpCount    = "http_request_duration_seconds_count" + canaryLabels
	grpcCount    = "grpc_server_handled_total" + canaryLabels
)

var noData = math.NaN()

var queryCases = map[string]struct {
	rollout, fleet    string
	traffic           traffic
	success, duration float64
}{
	"istio": {"", "", traffic{
		istioCount + `,response_code="200"`: 80, istioCount + `,response_code="404"`: 10, istioCount + `,response_code="503"`: 8, istioCount + `,response_code="0"`: 2,
		strings.Replace(istioCount, `"web"`, `"web-primary"`, 1) + `,response_code="200"`:    900,
		strings.Replace(istioCount, `"destination"`, `"source"`, 1) + `,response_code="200"`: 900,
		istioBucket + `,le="100"`: 98, istioBucket + `,le="300"`: 100, istioBucket + `,le="+Inf"`: 100,
	}, 90, 200},
	"only-errors":  {"", "", traffic{istioCount + `,response_code="500"`: 5}, 0, noData},
	"no-errors":    {"", "", traffic{istioCount + `,response_code="200"`: 5}, 100, noData},
	"no-series":    {"", "", nil, noData, noData},
	"traffic-gone": {"", "", traffic{istioCount + `,response_code="200"`: 0, istioBucket + `,le="1"`: 0, istioBucket + `,le="+Inf"`: 0}, noData, noData},
	"grpc": {"", "", traffic{
		istioCount + `,response_code="200",grpc_response_status="13"`: 2, istioCount + `,response_code="503",grpc_response_status="14"`: 1,
		istioCount + `,response_code="200",grpc_response_status="5"`: 1,
	}, 25, noData},
	"shared-prometheus": {"", "metricsClusterLabel: site", traffic{
		istioCount + `,response_code="200",site="prod-eu"`: 1, istioCount + `,response_code="500",site="prod-eu"`: 1, istioCount + `,response_code="200",site="prod-us"`: 98,
	}, 50, noData},
	"nginx": {via("nginx", "host: a"), "", traffic{
		nginxCount + `,status="200"`: 3, nginxCount + `,status="502"`: 1,
		`nginx_ingress_controller_requests{namespace="NS",ingress="web-ingress",canary="",status="200"`: 900,
		nginxBucket + `,le="0.1"`: 98, nginxBucket + `,le="0.3"`: 100, nginxBucket + `,le="+Inf"`: 100,
	}, 75, 200},
	"nginx-grpc":       {via("nginx", "host: a"), "", traffic{nginxCount + `,status="200"`: 4, grpcCount + `,grpc_code="Internal"`: 4}, 0, noData},
	"nginx-grpc-blind": {via("nginx", "host: a, protocol: grpc"), "", traffic{nginxCount + `,status="200"`: 4}, noData, noData},
	"kuma": {via("kuma", ""), "", traffic{
		"envoy_cluster_upstream_rq" + kumaLabels + `,envoy_response_code="200"`: 4, "envoy_cluster_upstream_rq" + kumaLabels + `,envoy_response_code="500"`: 1,
		"envoy_cluster_upstream_rq_time_bucket" + kumaLabels + `,le="100"`: 5, "envoy_cluster_upstream_rq_time_bucket" + kumaLabels + `,le="+Inf"`: 5,
	}, 80, 99},
	"application": {via("kubernetes", ""), "", traffic{
		httpCount + `,code="200"`: 1, httpCount + `,code="500"`: 1, httpCount + `,code="200",path="/healthz"`: 900,
		`http_request_duration_seconds_count{namespace="NS",pod="web-primary-6d4cf56db6-x7k2p",code="200"`: 900,
		istioCount + `,response_code="200"`:                               0,
		"http_request_duration_seconds_bucket" + canaryLabels + `,le="1"`: 2, "http_request_duration_seconds_bucket" + canaryLabels + `,le="+Inf"`: 2,
	}, 50, 990},
	"daemonset": {via("gatewayapi", "gateways: [a]"), "", traffic{
		`http_request_duration_seconds_count{kubernetes_namespace="NS",kubernetes_pod_name="web-x7k2p",status="500"`:         1,
		`http_request_duration_seconds_count{kubernetes_namespace="NS",kubernetes_pod_name="web-primary-x7k2p",status="200"`: 900,
	}, 0, noData},
	"nginx-blue-green":     {via("nginx", "host: a, analysisTimes: 2"), "", traffic{httpCount + `,code="200"`: 3, httpCount + `,code="500"`: 1}, 75, noData},
	"only-probes":          {via("kubernetes", ""), "", traffic{httpCount + `,code="200",handler="/healthz"`: 1, httpCount + `,code="200",route="/metrics"`: 1}, noData, noData},
	"unknown-status-label": {via("kubernetes", ""), "", traffic{httpCount + `,result="500"`: 1}, noData, noData},
}

// In floating point, 100 * rate / rate exceeds 100 for about one rate in 15, so the case only-errors needs many rates.
func init() {
	for index := range 200 {
		c := queryCases["only-errors"]
		c.traffic = traffic{istioCount + `,response_code="500"`: 1 + float64(index)/7}
		queryCases[fmt.Sprintf("only-errors-%d", index)] = c
	}
}

func TestBuiltinQueriesOnARealPrometheus(t *testing.T) {
	server := startPrometheus(t)
	for namespace, c := range queryCases {
		rollout := webRollout(t, c.rollout)
		p := resolve(rollout, Site{Cluster: "prod-eu", Flagger: new(fromYAML[v1alpha1.FlaggerPlugin](t, c.fleet))})
		values := flaggerv1.MetricTemplateModel{
			Namespace: namespace, Target: "web", Service: "web", Ingress: "web-ingress", Interval: "1h", Variables: p.withCluster(nil),
		}
		for text, want := range map[string]float64{p.successRateQuery(): c.success, p.durationQuery(): c.duration} {
			var query strings.Builder
			if err := template.Must(template.New("").Funcs(values.TemplateFunctions()).Parse(text)).Execute(&query, nil); err != nil {
				t.Fatal(err)
			}
			got, err := readNumber(t, server, query.String())
			if err != nil || math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 0.01 || want == 0 && math.Signbit(got) {
				t.Errorf("%s: got %v (%v), want %v from\n%s", namespace, got, err, want, &query)
			}
		}
	}
}

// readNumber returns NaN where Flagger would find no value.
func readNumber(t *testing.T, server promv1.API, query string) (float64, error) {
	t.Helper()
	value, _, _, err := server.Query(t.Context(), query, time.Time{})
	switch samples, _ := value.(model.Vector); len(samples) {
	case 0:
		return noData, err
	case 1:
		return float64(samples[0].Value), err
	default:
		return noData, errors.New("several values")
	}
}

// startPrometheus returns once the server has scraped the traffic of every case a few times.
func startPrometheus(t *testing.T) promv1.API {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	start := time.Now()
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		elapsed := time.Since(start).Seconds()
		for namespace, c := range queryCases {
			for series, rate := range c.traffic {
				fmt.Fprintf(w, "%s} %f\n", strings.ReplaceAll(series, "NS", namespace), rate*elapsed)
			}
		}
	}))
	t.Cleanup(target.Close)

	dir := t.TempDir()
	config := fmt.Sprintf("scrape_configs: [{job_name: test, scrape_interval: 1s, static_configs: [{targets: [%q]}]}]", target.Listener.Addr())
	must(os.WriteFile(filepath.Join(dir, "prometheus.yml"), []byte(config), 0o600))
	program, err := tools.Path(t.Context(), "prometheus")
	must(err)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(err)
	must(free.Close())
	process := exec.CommandContext(t.Context(), program, "--web.listen-address", free.Addr().String(), "--log.level", "error")
	process.Dir, process.Stderr = dir, t.Output()
	must(process.Start())
	t.Cleanup(func() { _ = process.Wait() }) // the end of the test's context kills it

	client, err := promapi.NewClient(promapi.Config{Address: "http://" + free.Addr().String()})
	must(err)
	server := promv1.NewAPI(client)
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		scrapes, err := readNumber(t, server, "sum_over_time(up[1h])")
		if scrapes >= 3 {
			return server
		}
		if time.Now().After(deadline) {
			t.Fatalf("Prometheus made %v scrapes: %v", scrapes, err)
		}
	}
}

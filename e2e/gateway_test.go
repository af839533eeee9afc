package e2e

import (
	"net/http"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/e2e/lab/fault"
)

// The scenarios named TestGateway_* run on the simulated clusters and on the real node.

func withGatewayRollout(s *harness.Scenario, app *v1alpha1.Application) {
	harness.Rollout("trafficRoutingProvider: gatewayapi")(s, app)
	harness.Routing("{gateways: [public], hosts: [web.$NS]}")(s, app)
}

func TestGateway_LiveDeploymentLifecycle(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		request  harness.Request
		ports    []corev1.ServicePort
		fault    string
		analysis string
	}{
		"HTTP": {
			request: harness.Request{Rate: 40},
			fault:   fault.Errors,
			analysis: `webhooks: {
  command: ["hey -z 1m -q 5 -c 1 http://web-canary.$NS/"],
  tests: [{name: smoke, command: "curl -s http://web-canary.$NS/ | grep image"}]}`,
		},
		"gRPC": {
			request: harness.Request{Rate: 20, GRPC: true, Path: "/lab.Echo/Call"},
			ports:   []corev1.ServicePort{{Name: "grpc", Port: 80, TargetPort: intstr.FromString("http"), AppProtocol: new("kubernetes.io/h2c")}},
			fault:   fault.GRPCErrors,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := harness.New(t, harness.Staging)
			member := s.Members[0]
			push := func(image, fault string) string {
				return s.Push(harness.Web{Image: image, Fault: fault, Ports: c.ports}, harness.Gateway)
			}
			push("web:v1", "")
			s.Create(harness.NoRollout)
			s.AwaitReady()
			load := member.Load(c.request)

			s.Change(withGatewayRollout, harness.Analysis(c.analysis))
			s.AwaitRelease(2, v1alpha1.ReleaseSucceeded)
			s.Eventually("the original pods are gone", func() error {
				return harness.Want(len(member.Pods(map[string]string{"app": "web"})) == 0, "some are left")
			})
			load.WantNoFailures()

			s.Await(push("web:v2", ""), v1alpha1.ReleaseSucceeded)
			if reason := s.Target(member.Name).Status.Workloads[0].Reason; reason != v1alpha1.ReasonAnalysed {
				t.Errorf("web:v2 was promoted with the reason %s, expected %s", reason, v1alpha1.ReasonAnalysed)
			}
			s.AwaitServing("web:v2")
			load.WantNoFailures()

			awaitFailedCheck(member, s, push("web:bad", c.fault), v1alpha1.ReleaseRolledBack, v1alpha1.ReasonThresholdBreached, v1alpha1.MetricSuccessRate)
			s.AwaitServing("web:v2")
			wantAnsweredBy(t, load, "web:bad")
			badCount := load.Images()["web:bad"]

			s.Change(harness.NoRollout)
			wantHandedBack(s, member, "web:v2")
			s.Eventually("only the pods of the Deployment web exist", func() error {
				pods := &corev1.PodList{}
				s.Must(member.List(s.Ctx, pods, client.InNamespace(member.Namespace)))
				return harness.Want(len(pods.Items) == 2, "there are %d pods, terminating ones included", len(pods.Items))
			})
			load.Stop()
			load.WantNoFailures("web:bad")
			if count := load.Images()["web:bad"]; count != badCount {
				t.Errorf("web:bad served %d requests after its rollback", count-badCount)
			}
			t.Logf("%d requests, by image: %v", len(load.Answers()), load.Images())
		})
	}
}

func TestGateway_InjectedErrors(t *testing.T) {
	s := harness.New(t, harness.Staging)
	member := s.Members[0]
	s.Push(harness.Web{Image: "web:v1", ErrorRate: 0.5, Replicas: 1}, harness.Gateway)
	s.Create(harness.NoRollout)
	s.AwaitReady()
	member.Load(harness.Request{}).Stop()

	counts := map[int]int{}
	for range 200 {
		counts[member.Send(harness.Request{}).Status]++
	}
	// The bounds are seven standard deviations from the mean of 100.
	if len(counts) != 2 || counts[http.StatusOK] < 50 || counts[http.StatusInternalServerError] < 50 {
		t.Errorf("with LAB_ERROR_RATE=0.5, the counts by status are %v", counts)
	}
	for range 20 {
		if a := member.Send(harness.Request{Header: map[string]string{fault.StatusHeader: "503"}}); a.Status != http.StatusServiceUnavailable || a.Image != "web:v1" {
			t.Fatalf("with %s: 503, the image %q responded with %d", fault.StatusHeader, a.Image, a.Status)
		}
	}
}

package e2e

import (
	"slices"
	"strings"
	"testing"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
)

// awaitFindings waits for a blocked Target with a finding about each object, as KIND/NAME, that has the given words.
func awaitFindings(s *harness.Scenario, want map[string]string) []v1alpha1.Finding {
	s.T.Helper()
	var findings []v1alpha1.Finding
	s.AwaitTarget(s.Members[0].Name, func(t *v1alpha1.Target) bool {
		findings = nil
		for _, w := range t.Status.Workloads {
			findings = append(findings, w.Findings...)
		}
		for object, words := range want {
			object = strings.Replace(object, "/", " "+s.Name+"/", 1)
			if !slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return f.Object == object && strings.Contains(f.Message, words) }) {
				return false
			}
		}
		return t.Status.Phase == v1alpha1.TargetBlocked && t.Status.Reason == v1alpha1.ReasonPreflightFailed
	})
	return findings
}

func TestPreflightNamesAllThatATakeoverWouldBreak(t *testing.T) {
	s := harness.New(t, harness.ProdEU)
	c := s.Members[0]
	s.Install(harness.Web{Image: "web:v1"}, harness.NoRollout)
	c.ApplyYAML(`
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: web}
spec:
  hosts: [web]
  http:
    - {match: [{uri: {prefix: /legacy}}], route: [{destination: {host: legacy}}]}
    - {route: [{destination: {host: web}}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: jobs}
spec:
  replicas: 0
  selector: {matchLabels: {app: web, part: jobs}}
  template: {metadata: {labels: {app: web, part: jobs}}, spec: {containers: [{name: jobs, image: jobs}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: second}, spec: {selector: {app: web}, ports: [{port: 81}]}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: fence}, spec: {podSelector: {matchLabels: {app: web}}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: budget}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}`)

	s.Change(harness.Rollout(""))
	findings := awaitFindings(s, map[string]string{
		"VirtualService/web": "/legacy", "Deployment/jobs": "give each workload its own value", "Service/second": "select by another label",
		"NetworkPolicy/fence": "match both values", "PodDisruptionBudget/budget": "would lose its pods",
	})
	if !slices.ContainsFunc(findings, func(f v1alpha1.Finding) bool { return strings.Contains(f.Message, "delegation") }) {
		t.Errorf("no finding offers delegation: %+v", findings)
	}
	harness.AwaitGone[flaggerv1.Canary](c, "web")

	// The budget alone breaks nothing, and stays a warning.
	if output, code := c.Kubectl("delete", "virtualservice/web", "deployment/jobs", "service/second", "networkpolicy/fence"); code != 0 {
		t.Fatal(output)
	}
	s.AwaitRelease(2, v1alpha1.ReleaseSucceeded)
	if left := s.Target(c.Name).Status.Workloads[0].Findings; len(left) != 1 || left[0].Blocking {
		t.Errorf("the findings are %+v; want the warning about the budget", left)
	}
	c.Traffic().WantOnly("web:v1")
	s.WantNoFailures()
}

func TestPreflightRunsAgainForEachRelease(t *testing.T) {
	s := harness.New(t, harness.Staging)
	c := s.Members[0]
	reads := func(name string) func(*corev1.PodTemplateSpec) {
		return func(pod *corev1.PodTemplateSpec) {
			pod.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{Name: name}}}
		}
	}
	api := harness.Web{Name: "api", Image: "api:v1", Replicas: 1, Config: map[string]string{"A": "1"}}
	s.Push(harness.Web{Image: "web:v1"}, api)
	s.Create(harness.NoRollout, harness.Policy("rollouts: [{workload: {name: web, namespace: $NS}}, {workload: {name: api, namespace: $NS}}]"))
	s.AwaitReady()
	s.StartLoad()

	s.Push(harness.Web{Image: "web:v2", Pod: reads("api")}, api)
	awaitFindings(s, map[string]string{"ConfigMap/api": "give each workload its own"})

	s.Push(harness.Web{Image: "web:v2", Pod: reads("blob")}, api,
		harness.Files{"blob.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: blob, namespace: $NS}, binaryData: {key: AAEC}}"})
	awaitFindings(s, map[string]string{"ConfigMap/blob": "move those keys to a Secret"})

	s.Push(harness.Web{Image: "web:v1", Ports: []corev1.ServicePort{
		{Name: "http", Port: 80, TargetPort: intstr.FromString("http")}, {Name: "dns", Port: 53, Protocol: corev1.ProtocolUDP},
	}}, api)
	awaitFindings(s, map[string]string{"Service/web": "port 53"})

	s.Await(s.Push(harness.Web{Image: "web:v1"}, api), v1alpha1.ReleaseSucceeded)
	c.Traffic().WantOnly("web:v1")
	s.WantNoFailures()
}

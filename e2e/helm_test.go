package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
)

// usualChart has the shape that `helm create` gives: two selector labels, a named target port, replicas from the
// values, and the chart's version among the pods' labels.
func usualChart(version, values string) harness.Chart {
	return harness.Chart{Version: version, Values: values, Templates: []harness.Content{harness.Files{"web.yaml": `
{{- $selector := printf "app.kubernetes.io/name: web, app.kubernetes.io/instance: %s" .Release.Name }}
{{- $labels := printf "%s, helm.sh/chart: web-%s" $selector .Chart.Version }}
apiVersion: v1
kind: Service
metadata: {name: web, labels: { {{ $labels }} }}
spec:
  selector: { {{ $selector }} }
  ports: [{name: http, port: 80, targetPort: http, protocol: TCP}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: { {{ $labels }} }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector: {matchLabels: { {{ $selector }} }}
  template:
    metadata: {labels: { {{ $labels }} }}
    spec:
      containers:
        - name: web
          image: {{ .Values.image }}
          ports: [{name: http, containerPort: 8080}]
          env: [{name: LAB_FAULT, value: {{ .Values.fault | default "" | quote }} }]
`}}}
}

// reconcileHelm has helm-controller look for drift, or upgrade if forced, and waits until it has.
func reconcileHelm(s *harness.Scenario, force bool) {
	s.T.Helper()
	name, token := v1alpha1.TargetName(s.Name, "web", s.Members[0].Name), time.Now().Format(time.RFC3339Nano)
	harness.Edit(s.Hub, name, func(release *helmv2.HelmRelease) {
		metav1.SetMetaDataAnnotation(&release.ObjectMeta, "reconcile.fluxcd.io/requestedAt", token)
		if force {
			metav1.SetMetaDataAnnotation(&release.ObjectMeta, "reconcile.fluxcd.io/forceAt", token)
		}
	})
	harness.Await(s.Hub, name, func(release *helmv2.HelmRelease) error {
		return harness.Want(release.Status.LastHandledReconcileAt == token, "%+v", release.Status.Conditions)
	})
}

// createLabLogin puts the password of the lab's private repositories in a Secret that has the scenario's name.
func createLabLogin(s *harness.Scenario) {
	s.T.Helper()
	login := &corev1.Secret{Name: s.Name, Namespace: s.Hub.Namespace, StringData: map[string]string{"username": "lab", "password": "lab"}}
	s.Hub.Ensure(login)
	s.T.Cleanup(func() { s.Must(s.Hub.Delete(s.Ctx, login)) })
}

func TestHelmUpgradesNeverTakeTheServiceFromThePrimary(t *testing.T) {
	s := harness.New(t, harness.ProdEU)
	member := s.Members[0]
	s.PushChart(usualChart("1.0.0", "{image: 'web:v1', replicaCount: 3}"))
	private := filepath.Join(harness.Lab.Env["LAB_HELM_DIR"], "private-"+s.Name)
	s.Must(os.Symlink(s.Name, private))
	createLabLogin(s)
	s.Create(sourcedFrom("helmRepository", harness.Lab.Env["LAB_HELM_URL"]+"/private-"+s.Name, "secretRef: {name: $NS}"),
		helmPolicy("chart: {spec: {chart: web}}, driftDetection: {mode: enabled}"))
	s.AwaitReady()
	s.StartLoad()
	services := harness.Record[corev1.Service](member, &corev1.ServiceList{})
	sizes := func(primary int32) error {
		t, p := harness.Get[appsv1.Deployment](member, "web"), harness.Get[appsv1.Deployment](member, "web-primary")
		return harness.Want(*t.Spec.Replicas == 0 && *p.Spec.Replicas == primary, "the target has %d replicas and the primary %d", *t.Spec.Replicas, *p.Spec.Replicas)
	}

	for i := range 5 {
		reconcileHelm(s, i%2 == 1)
		s.Must(sizes(3))
	}
	s.Change(helmPolicy("values: {replicaCount: 8}"))
	s.AwaitRelease(2, v1alpha1.ReleaseSucceeded)
	s.Eventually("the primary has 8 pods", func() error { return sizes(8) })
	if run := harness.Get[v1alpha1.WorkloadRollout](member, "web").Status.Run; run != nil {
		t.Errorf("a change of replicas started a canary: %+v", run)
	}

	s.PushChart(usualChart("1.1.0", "image: web:v2"))
	s.Await("1.1.0", v1alpha1.ReleaseSucceeded)
	s.AwaitServing("web:v2")
	// Values are part of a release: analysed, and rolled back while the Application still has them.
	s.Change(helmPolicy("values: {image: 'web:v3', fault: errors}"))
	s.AwaitRelease(4, v1alpha1.ReleaseRolledBack)
	wantAnsweredBy(t, member.Traffic(), "web:v3")
	s.AwaitServing("web:v2")
	s.Eventually("the canary is gone", func() error { return sizes(8) })
	for _, service := range services() {
		if selector := service.Spec.Selector; service.Name == "web" && selector["app.kubernetes.io/name"] != "web-primary" {
			t.Errorf("for a moment, the Service selected %v", selector)
		}
	}
	s.WantNoFailures("web:v3")
}

func TestALiveHelmReleaseIsTakenOverAndHandedBack(t *testing.T) {
	s := harness.New(t, harness.ProdUS)
	member := s.Members[0]
	s.PushChart(usualChart("1.0.0", "{image: 'web:v1', replicaCount: 2, fault: slow-start}"))
	s.Create(harness.NoRollout, sourcedFrom("helmRepository", s.HelmURL(), ""), helmPolicy("chart: {spec: {chart: web}}, driftDetection: {mode: enabled}"))
	s.AwaitReady()
	s.StartLoad()

	s.Change(harness.Rollout(""), helmPolicy("values: {image: 'web:v2', fault: errors}"))
	s.AwaitRelease(2, v1alpha1.ReleaseRolledBack)
	if failure := s.Target(member.Name).Status.Failure; failure == nil || failure.Reason != v1alpha1.ReasonThresholdBreached {
		t.Errorf("the failure is %+v; want the new image to have been analysed", failure)
	}
	s.AwaitServing("web:v1")

	s.Change(harness.NoRollout, helmPolicy("values: null"))
	s.AwaitReady()
	harness.AwaitGone[flaggerv1.Canary](member, "web")
	harness.AwaitGone[appsv1.Deployment](member, "web-primary")
	s.AwaitServing("web:v1")
	if selector := fmt.Sprint(harness.Get[corev1.Service](member, "web").Spec.Selector); selector != fmt.Sprint(harness.Get[appsv1.Deployment](member, "web").Spec.Selector.MatchLabels) {
		t.Errorf("the Service selects %s; want both labels of the chart", selector)
	}
	s.Change(helmPolicy("values: {replicaCount: 3}"))
	harness.Await(member, "web", func(d *appsv1.Deployment) error {
		return harness.Want(*d.Spec.Replicas == 3, "Helm does not size it: it has %d replicas", *d.Spec.Replicas)
	})
	s.WantNoFailures("web:v2")
}

//go:build bench

package bench

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

// Another holds the lease, so the agent answers from its caches as the leader would, and changes nothing.
const standby = `
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: pennant-agent, namespace: pennant-system}
spec: {holderIdentity: another, leaseDurationSeconds: 86400}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: default}
`

// TestAdmission calls the agent's webhooks as an API server does, with every workload in the middle of a run.
func TestAdmission(t *testing.T) {
	r := newRig(t, false, 1)
	c, program := r.clients[r.members[0]], r.members[0]+"/"+agent
	must(t, manifest.Apply(r.ctx, c, standby))
	r.runAgents()
	secret := &corev1.Secret{}
	must(t, c.Get(r.ctx, client.ObjectKey{Namespace: system, Name: agent}, secret))
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(secret.Data["ca.crt"])
	caller := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, ServerName: agent + "." + system + ".svc"}}}

	update, worst, created := r.deploymentUpdate(c), 0.0, 0
	for _, workloads := range []int{10, size.workloads} {
		inParallel(t, workloads-created, 16, func(i int) error { return r.createRunningWorkload(c, created+i) })
		created = workloads
		time.Sleep(2 * time.Second) // the agent's caches catch up
		for path, body := range map[string]func(int) []byte{
			"held": func(int) []byte { return update }, "templates": func(int) []byte { return update },
			"pods": func(i int) []byte { return r.review(admissionv1.Create, canaryPod(i%workloads), nil) },
		} {
			bodies := make([][]byte, 2100)
			for i := range bodies {
				bodies[i] = body(i)
			}
			var took samples
			collecting := debug.SetGCPercent(-1) // the caller's pauses are not the agent's
			for _, body := range bodies {
				took = append(took, r.admit(caller, "https://"+r.listeners[program]["webhook"]+"/"+path, body))
			}
			debug.SetGCPercent(collecting)
			took = took[100:] // these made the connection and warmed the code
			record(t, fmt.Sprintf("admission_%s_%d_p50_ms", path, workloads), took.ms(0.5))
			record(t, fmt.Sprintf("admission_%s_%d_p99_ms", path, workloads), took.ms(0.99))
			worst = max(worst, took.ms(0.99))
		}
	}
	record(t, "admission_p99_ms", worst)
	record(t, "admission_agent_rss_mib", r.usage(program).ResidentMiB)
	r.profile(program, "allocs", "admission-agent-allocs")
}

func (r *rig) admit(caller *http.Client, url string, body []byte) time.Duration {
	began := time.Now()
	response, err := caller.Post(url, "application/json", bytes.NewReader(body))
	must(r.t, err)
	text, err := io.ReadAll(response.Body)
	took := time.Since(began)
	must(r.t, cmp.Or(err, response.Body.Close()))
	if !bytes.Contains(text, []byte(`"allowed":true`)) || !bytes.Contains(text, []byte(`"patch":`)) {
		r.t.Fatalf("%s changed nothing: %s", url, text)
	}
	return took
}

func (r *rig) review(operation admissionv1.Operation, object, old runtime.Object) []byte {
	text, err := json.Marshal(admissionv1.AdmissionReview{
		APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview",
		Request: &admissionv1.AdmissionRequest{
			UID: "1", Namespace: metav1.NamespaceDefault, Operation: operation,
			Object: runtime.RawExtension{Object: object}, OldObject: runtime.RawExtension{Object: old},
			Options: runtime.RawExtension{Object: &metav1.UpdateOptions{FieldManager: "kustomize-controller"}},
		},
	})
	must(r.t, err)
	return text
}

// deploymentUpdate is Flux's apply of a new image to a managed Deployment, as the API server has defaulted it.
func (r *rig) deploymentUpdate(c client.Client) []byte {
	apply := func(image string, replicas int32) *unstructured.Unstructured {
		objects, err := manifest.Parse(strings.ReplaceAll(harness.Web{Image: image, Replicas: replicas}.YAML(), "$NS", metav1.NamespaceDefault))
		must(r.t, err)
		objects[0].SetLabels(map[string]string{v1alpha1.ManagedLabel: string(v1alpha1.AdmitOpen)})
		must(r.t, c.Apply(r.ctx, client.ApplyConfigurationFromUnstructured(objects[0]), client.FieldOwner("kustomize-controller")))
		return objects[0]
	}
	old := apply(good, 1)
	return r.review(admissionv1.Update, apply(next, usualReplicas), old)
}

func workloadName(i int) string { return fmt.Sprintf("web-%04d", i) }

func canaryPod(i int) *corev1.Pod {
	return &corev1.Pod{
		Namespace: metav1.NamespaceDefault, GenerateName: workloadName(i) + "-abc-",
		Labels:          map[string]string{"app": workloadName(i), "pod-template-hash": "abc", v1alpha1.TemplateLabel: "digest"},
		Annotations:     map[string]string{v1alpha1.AttemptAnnotation: "1"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: workloadName(i) + "-abc", UID: "1", Controller: new(true)}},
		Spec:            corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: next}}},
	}
}

func (r *rig) createRunningWorkload(c client.Client, i int) error {
	w := &v1alpha1.WorkloadRollout{ObjectMeta: inDefault(workloadName(i))}
	w.Spec.Owner = v1alpha1.RolloutOwner{Namespace: "default", Application: "shop", Target: "shop"}
	w.Spec.Release = v1alpha1.WantedRelease{Name: "shop-2", ApplyID: "1"}
	w.Spec.Canary.TargetRef.Kind, w.Spec.Canary.TargetRef.Name = "Deployment", w.Name
	if err := c.Create(r.ctx, w); err != nil {
		return err
	}
	w.Status.Run = &v1alpha1.Run{
		Attempt: "1", Template: "digest", Release: "shop-2", Wave: "prod", Batch: 3,
		Number: 1, Size: usualReplicas, Sizes: []int32{2, usualReplicas}, Gated: true, Started: metav1.Now(),
	}
	return cmp.Or(c.Status().Update(r.ctx, w), c.Create(r.ctx, canaryPod(i)))
}

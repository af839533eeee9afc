package harness

import (
	"fmt"
	"time"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/pods"
)

// Reapply has Flux apply the sync policy web in the member once more, and returns when it has tried.
func (c *Cluster) Reapply() {
	c.s.T.Helper()
	name, token := v1alpha1.TargetName(c.s.Name, "web", c.Name), time.Now().Format(time.RFC3339Nano)
	Edit(c.s.Hub, name, func(k *kustomizev1.Kustomization) {
		metav1.SetMetaDataAnnotation(&k.ObjectMeta, "reconcile.fluxcd.io/requestedAt", token)
	})
	Await(c.s.Hub, name, func(k *kustomizev1.Kustomization) error {
		return Want(k.Status.LastHandledReconcileAt == token, "Flux has not reconciled yet: %+v", k.Status.Conditions)
	})
}

// AwaitWorkload waits until the agent reports the phase for the workload web, about its current spec.
func (c *Cluster) AwaitWorkload(phase v1alpha1.WorkloadPhase) *v1alpha1.WorkloadRollout {
	c.s.T.Helper()
	return Await(c, "web", func(r *v1alpha1.WorkloadRollout) error {
		return Want(r.Status.Phase == phase && r.Status.ObservedGeneration == r.Generation, "it is %s, not %s: %s", r.Status.Phase, phase, r.Status.Message)
	})
}

// Switchable makes a pod take its fault from a ConfigMap that Flagger does not track, so that SetFault can break the
// pods that start from then on without any change to their template.
func Switchable(pod *corev1.PodTemplateSpec) {
	from := &corev1.ConfigMapKeySelector{Name: "switch", Key: "fault", Optional: new(true)}
	pod.Spec.Containers[0].Env = append(pod.Spec.Containers[0].Env, corev1.EnvVar{Name: "LAB_FAULT", ValueFrom: &corev1.EnvVarSource{ConfigMapKeyRef: from}})
}

// SetFault sets the fault of the Switchable pods that start from now on.
func (c *Cluster) SetFault(fault string) {
	c.s.T.Helper()
	c.ApplyYAML(fmt.Sprintf(`
apiVersion: v1
kind: ConfigMap
metadata: {name: switch, annotations: {flagger.app/config-tracking: disabled}}
data: {fault: %q}`, fault))
}

// Mend ends the fault, and replaces the pods that it broke.
func (c *Cluster) Mend() {
	c.s.T.Helper()
	c.SetFault("")
	for _, pod := range c.Pods(nil) {
		if !pods.Serving(&pod) {
			c.s.Must(c.Delete(c.s.Ctx, &pod))
		}
	}
}

// AwaitCrash waits until a pod with the label app is in a crash loop.
func (c *Cluster) AwaitCrash(app string) {
	c.s.T.Helper()
	c.s.Eventually("a pod of "+app+" crashes", func() error {
		for _, pod := range c.Pods(map[string]string{"app": app}) {
			if statuses := pod.Status.ContainerStatuses; len(statuses) > 0 && statuses[0].RestartCount > 0 {
				return nil
			}
		}
		return fmt.Errorf("none of %s has", app)
	})
}

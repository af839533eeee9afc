package render

import (
	"cmp"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Objects is Policy as whole objects, for people to read. They lack what the agent learns from the cluster.
func Objects(rollout v1alpha1.Rollout, site Site) ([]runtime.Object, error) {
	rendered, err := Policy(rollout, site)
	if err != nil || rollout.Workload.IsArgo() {
		return nil, err
	}
	meta := metav1.ObjectMeta{Name: rollout.Workload.Name, Namespace: cmp.Or(site.Namespace, rollout.Workload.Namespace)}
	canary := &flaggerv1.Canary{
		APIVersion: flaggerv1.SchemeGroupVersion.String(), Kind: flaggerv1.CanaryKind,
		ObjectMeta: meta,
		Spec:       rendered.Canary,
	}
	canary.Annotations = rendered.CanaryAnnotations
	objects := []runtime.Object{canary}
	if rendered.Autoscale != nil {
		kind := metav1.TypeMeta{APIVersion: autoscalingv2.SchemeGroupVersion.String(), Kind: "HorizontalPodAutoscaler"}
		meta.Name += v1alpha1.AutoscalerSuffix
		canary.Spec.AutoscalerRef = &flaggerv1.AutoscalerReference{APIVersion: kind.APIVersion, Kind: kind.Kind, Name: meta.Name}
		objects = append(objects, &autoscalingv2.HorizontalPodAutoscaler{TypeMeta: kind, ObjectMeta: meta, Spec: *rendered.Autoscale})
	}
	companions := rendered.Companions
	for i := range companions.MetricTemplates {
		objects = append(objects, &companions.MetricTemplates[i])
	}
	if companions.ParentRoute != nil {
		objects = append(objects, companions.ParentRoute)
	}
	if companions.Ingress != nil {
		objects = append(objects, companions.Ingress)
	}
	if companions.Loader != nil {
		objects = append(objects, companions.Loader, companions.LoaderService, companions.LoaderPolicy)
	}
	return objects, nil
}

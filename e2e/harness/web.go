package harness

import (
	"cmp"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

// Content is what a commit, an artifact or a chart can hold.
type Content interface {
	// Files returns texts by path. $NS in them becomes the scenario's namespace.
	Files() Files
}

// Files is literal Content.
type Files map[string]string

// Files implements Content.
func (f Files) Files() Files { return f }

// Web is a small web application: a workload that is labelled app=NAME, and a Service with port 80.
type Web struct {
	Name     string // default web
	Image    string
	Replicas int32 // default 2; -1 leaves the field out
	// Fault is LAB_FAULT: errors, grpc-errors, slow, crash or slow-start. FaultIn limits it to one cluster.
	Fault, FaultIn string
	// ErrorRate is LAB_ERROR_RATE: the share of requests that fail at random.
	ErrorRate float64
	// Config becomes a ConfigMap of the same name, and the container's environment. It may hold LAB_FAULT.
	Config    map[string]string
	Ports     []corev1.ServicePort // replace the Service's one
	DaemonSet bool
	Pod       func(*corev1.PodTemplateSpec) // any other change
}

// Files implements Content with one file, NAME.yaml.
func (w Web) Files() Files { return Files{cmp.Or(w.Name, "web") + ".yaml": w.YAML()} }

// YAML returns the application's objects.
func (w Web) YAML() string {
	name := cmp.Or(w.Name, "web")
	meta, labels := metav1.ObjectMeta{Name: name, Namespace: "$NS"}, map[string]string{"app": name}
	var documents []string
	add := func(apiVersion, kind, field string, body any) {
		text, _ := yaml.Marshal(map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": meta, field: body}) // plain data
		documents = append(documents, string(text))
	}
	container := corev1.Container{
		Name: name, Image: w.Image, Ports: []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}},
		ReadinessProbe: &corev1.Probe{
			HTTPGet:       &corev1.HTTPGetAction{Path: "/readyz", Port: intstr.FromString("http")},
			PeriodSeconds: 2, TimeoutSeconds: 10,
		},
		// A real proxy keeps sending requests to a terminating pod until it sees the endpoint change.
		Lifecycle: &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 10}}},
	}
	if w.Fault != "" {
		container.Env = []corev1.EnvVar{{Name: "LAB_FAULT", Value: w.Fault}, {Name: "LAB_FAULT_CLUSTER", Value: w.FaultIn}}
	}
	if w.ErrorRate > 0 {
		container.Env = append(container.Env, corev1.EnvVar{Name: "LAB_ERROR_RATE", Value: fmt.Sprint(w.ErrorRate)})
	}
	if w.Config != nil {
		container.EnvFrom = []corev1.EnvFromSource{{ConfigMapRef: &corev1.ConfigMapEnvSource{Name: name}}}
		add("v1", "ConfigMap", "data", w.Config)
	}
	template := corev1.PodTemplateSpec{
		Labels:      map[string]string{"app": name},
		Annotations: map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": "8080"},
		Spec:        corev1.PodSpec{Containers: []corev1.Container{container}},
	}
	if w.Pod != nil {
		w.Pod(&template)
	}
	spec := appsv1.DeploymentSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: template}
	if w.Replicas >= 0 {
		spec.Replicas = new(cmp.Or(w.Replicas, 2))
	}
	if w.DaemonSet {
		add("apps/v1", "DaemonSet", "spec", appsv1.DaemonSetSpec{Selector: spec.Selector, Template: template})
	} else {
		add("apps/v1", "Deployment", "spec", spec)
	}
	if w.Ports == nil {
		w.Ports = []corev1.ServicePort{{Name: "http", Port: 80, TargetPort: intstr.FromString("http")}}
	}
	add("v1", "Service", "spec", corev1.ServiceSpec{Selector: labels, Ports: w.Ports})
	return strings.Join(documents, "---\n")
}

// Gateway is a Gateway named public, and an HTTPRoute that leads the host web.$NS to the Service web.
// On the real node, only such a route makes a Service reachable.
var Gateway = Files{"gateway.yaml": `
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public, namespace: $NS}
spec: {gatewayClassName: lab, listeners: [{name: http, port: 80, protocol: HTTP}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web, namespace: $NS}
spec:
  parentRefs: [{name: public}]
  hostnames: [web.$NS]
  rules: [{backendRefs: [{name: web, port: 80}]}]
`}

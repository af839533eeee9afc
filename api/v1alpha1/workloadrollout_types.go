package v1alpha1

import (
	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	istiov1 "istio.io/client-go/pkg/apis/networking/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func init() { register(&WorkloadRollout{}, &WorkloadRolloutList{}) }

// WorkloadRollout is the contract between the hub and the agent for one workload in a member cluster. It has the name
// and namespace of the workload. The hub writes the spec and the agent writes the status.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=pennant,shortName=wr
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 55",message="the workload's name must have at most 55 characters, to leave room for Flagger's -primary suffix"
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=`.spec.release.name`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Weight",type=integer,JSONPath=`.status.weight`
// +kubebuilder:printcolumn:name="Serving",type=string,JSONPath=`.status.serving`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type WorkloadRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WorkloadRolloutSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status WorkloadRolloutStatus `json:"status,omitzero"`

	// DecodeError is set if the stored spec does not fit the Go types. Spec is then incomplete.
	DecodeError string `json:"-"`
	// UnknownFields are the paths of the stored spec's fields that this version lacks.
	UnknownFields []string `json:"-"`
}

// WorkloadRolloutList is a list of WorkloadRollouts.
//
// +kubebuilder:object:root=true
type WorkloadRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []WorkloadRollout `json:"items"`
}

// WorkloadRolloutSpec is a rendered policy and the release that it is to judge.
type WorkloadRolloutSpec struct {
	// Owner is the Target that writes this spec. No other Target changes or deletes it.
	Owner RolloutOwner `json:"owner"`
	// Release is what the workload is to run.
	Release WantedRelease `json:"release"`
	// Suspend keeps the current weight and starts no analysis. Checks go on, and a rollback still runs.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// OnDelete says what deleting this object does to the workload.
	// +kubebuilder:default=HandBack
	// +optional
	OnDelete DeletePolicy `json:"onDelete,omitempty"`

	RenderedPolicy `json:",inline"`
}

// RolloutOwner identifies a Target on the hub.
type RolloutOwner struct {
	// Namespace is the namespace of the Application.
	Namespace string `json:"namespace"`
	// Application is the name of the Application.
	Application string `json:"application"`
	// Target is the name of the Target.
	Target string `json:"target"`
}

// WantedRelease names a release and carries the commands that are bound to it. A change of Name, Attempt or ApplyID
// aborts the analysis of the release before.
type WantedRelease struct {
	// Name is the name of the Release. It becomes a pod label.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Wave is the name of this cluster's wave. It becomes a pod label.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Wave string `json:"wave,omitempty"`
	// Attempt is raised to analyse a failed release once more.
	// +optional
	Attempt int32 `json:"attempt,omitempty"`
	// ApplyID is the value that Flux puts in the workload's pennant.dev/applied annotation when it applies this release.
	// +kubebuilder:validation:MinLength=1
	ApplyID string `json:"applyID"`
	// SkipAnalysis promotes what Flux applied for this release without analysis, once. Rollbacks set it.
	// +optional
	SkipAnalysis bool `json:"skipAnalysis,omitempty"`
	// HoldPromotion keeps a canary that passed its checks waiting for an approval.
	// +optional
	HoldPromotion bool `json:"holdPromotion,omitempty"`
	// Abort ends the analysis and sends all traffic to the primary. A promotion that has begun still finishes.
	// +optional
	Abort bool `json:"abort,omitempty"`
}

// DeletePolicy says what becomes of a workload when its WorkloadRollout is deleted.
// +kubebuilder:validation:Enum=HandBack;KeepCanary;Remove
type DeletePolicy string

const (
	// DeleteHandBack moves traffic back to the workload, on the last promoted template, and removes Flagger's objects.
	DeleteHandBack DeletePolicy = "HandBack"
	// DeleteKeepCanary leaves a working plain Flagger Canary.
	DeleteKeepCanary DeletePolicy = "KeepCanary"
	// DeleteRemove removes Flagger's objects at once, for a workload that is about to be pruned.
	DeleteRemove DeletePolicy = "Remove"
)

// RenderedPolicy holds the member objects that a rollout policy implies. The agent creates them in the namespace of
// the WorkloadRollout, whatever their metadata says.
type RenderedPolicy struct {
	// Canary is the spec of the Flagger Canary. The agent adds its own hooks, and whatever is left empty of the
	// Service's name, its ports and the reference to an HPA. Its skipAnalysis is never passed on before the takeover.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Canary flaggerv1.CanarySpec `json:"canary"`
	// CanaryAnnotations go on the Canary.
	// +optional
	CanaryAnnotations map[string]string `json:"canaryAnnotations,omitempty"`
	// Autoscale is the spec of an HPA for the workload. Where the workload has one already, only the bounds are used.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Autoscale *autoscalingv2.HorizontalPodAutoscalerSpec `json:"autoscale,omitempty"`
	// Companions are the objects that the Canary needs beside it.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Companions Companions `json:"companions,omitzero"`
	// SidecarInjection labels the namespace for Istio's injector, unless it has made a choice of its own.
	// +optional
	SidecarInjection bool `json:"sidecarInjection,omitempty"`
	// ReadinessGate keeps a canary pod unready until traffic can be routed to it.
	// +optional
	ReadinessGate bool `json:"readinessGate,omitempty"`
}

// Companions are whole objects, each with its apiVersion, kind and name.
type Companions struct {
	// MetricTemplates are the queries of the Canary's metrics.
	MetricTemplates []flaggerv1.MetricTemplate `json:"metricTemplates,omitempty"`
	// ParentRoute delegates to Flagger's VirtualService. It is created after the takeover and outlives a hand-back.
	ParentRoute *istiov1.VirtualService `json:"parentRoute,omitempty"`
	// Ingress leads to the Service, and outlives a hand-back. The agent fills in an empty backend.
	Ingress *networkingv1.Ingress `json:"ingress,omitempty"`
	// Loader is the private test loader.
	Loader *appsv1.Deployment `json:"loader,omitempty"`
	// LoaderService is where Flagger's hooks reach the loader.
	LoaderService *corev1.Service `json:"loaderService,omitempty"`
	// LoaderPolicy admits only Flagger to the loader.
	LoaderPolicy *networkingv1.NetworkPolicy `json:"loaderPolicy,omitempty"`
}

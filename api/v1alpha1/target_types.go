package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func init() { register(&Target{}, &TargetList{}) }

// Target is one sync policy of an Application on one cluster. Only the controller writes it.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=pennant
// +kubebuilder:selectablefield:JSONPath=`.spec.application`
// +kubebuilder:selectablefield:JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.cluster`
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=`.spec.wave`
// +kubebuilder:printcolumn:name="Wanted",type=integer,JSONPath=`.spec.release`
// +kubebuilder:printcolumn:name="Serving",type=integer,JSONPath=`.status.serving`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.servingRevision`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Weight",type=integer,JSONPath=`.status.weight`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Held",type=boolean,JSONPath=`.spec.held`,priority=1
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`,priority=1
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Target struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec TargetSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status TargetStatus `json:"status,omitzero"`
}

// TargetList is a list of Targets.
//
// +kubebuilder:object:root=true
type TargetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Target `json:"items"`
}

// TargetSpec is what the plan wants of one sync policy on one cluster.
type TargetSpec struct {
	Application string `json:"application"`
	Policy      string `json:"policy"`
	// Fleet is empty for the hub itself.
	// +optional
	Fleet   string `json:"fleet,omitempty"`
	Cluster string `json:"cluster"`
	// +optional
	ClusterKind ClusterKind `json:"clusterKind,omitempty"`

	Assignment `json:",inline"`

	// Overrides are the positions of the policy's overrides that matched the cluster when it was sent the release.
	// +optional
	Overrides []int32 `json:"overrides,omitempty"`
	// After names the policies that must serve the release in this cluster first.
	// +optional
	After []string `json:"after,omitempty"`
	// SuspendSync suspends Flux.
	// +optional
	SuspendSync bool `json:"suspendSync,omitempty"`
	// SuspendRollouts are the workloads, as namespace/name, whose rollout is suspended.
	// +optional
	SuspendRollouts []string `json:"suspendRollouts,omitempty"`
}

// Assignment is what a cluster is to run. All Targets of an Application on one cluster have the same.
type Assignment struct {
	// Wave names the cluster's wave.
	// +optional
	Wave string `json:"wave,omitempty"`
	// Held stops every write to the cluster.
	// +optional
	Held bool `json:"held,omitempty"`
	// Release is the number of the wanted Release. It is absent until the cluster gets its first.
	// +optional
	Release int32 `json:"release,omitempty"`
	// Attempt counts the times that the cluster was sent to a release. A verdict is about one attempt.
	// +optional
	Attempt int32 `json:"attempt,omitempty"`
	// Purpose is why the cluster was sent. Advance without a release marks one that was held from the start.
	// +optional
	Purpose Purpose `json:"purpose,omitempty"`
	// SkipAnalysis promotes the release without analysis.
	// +optional
	SkipAnalysis bool `json:"skipAnalysis,omitempty"`
	// HoldPromotion keeps canaries that passed their checks waiting.
	// +optional
	HoldPromotion bool `json:"holdPromotion,omitempty"`
	// Abort ends the attempt in a cluster that has no release to return to.
	// +optional
	Abort bool `json:"abort,omitempty"`
	// Recheck asks for a fresh look at the cluster's health. It is the end of the wave's soak, in Unix seconds.
	// +optional
	Recheck int64 `json:"recheck,omitempty"`
	// Previous is the number of the Release that the cluster returns to if this attempt does not succeed.
	// +optional
	Previous int32 `json:"previous,omitempty"`
	// Trial is the last release that the cluster tried. It outlasts the return from that release.
	// +optional
	Trial Trial `json:"trial,omitzero"`
}

// Purpose is why a cluster was sent to a release.
// +kubebuilder:validation:Enum=Advance;Join;Return
type Purpose string

const (
	// PurposeAdvance takes the latest release in the cluster's wave.
	PurposeAdvance Purpose = "Advance"
	// PurposeJoin gives a new cluster the last good release.
	PurposeJoin Purpose = "Join"
	// PurposeReturn goes back to an earlier release, without analysis.
	PurposeReturn Purpose = "Return"
)

// Trial is one try of a release in one cluster.
type Trial struct {
	Release int32 `json:"release"`
	// Retry is the release's count of retries at the time.
	// +optional
	Retry int32 `json:"retry,omitempty"`
	// Outcome is set when the cluster is called back after it had a result.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
}

// Outcome is the result of an attempt.
// +kubebuilder:validation:Enum=Passed;Failed
type Outcome string

const (
	OutcomePassed Outcome = "Passed"
	OutcomeFailed Outcome = "Failed"
)

// TargetPhase is where a Target stands with its wanted release.
type TargetPhase string

const (
	// TargetPending has no release yet, or waits for another policy or for a hold to end.
	TargetPending TargetPhase = "Pending"
	// TargetBlocked needs a person to mend what the message names.
	TargetBlocked TargetPhase = "Blocked"
	// TargetProgressing is being applied, analysed or promoted.
	TargetProgressing TargetPhase = "Progressing"
	// TargetAwaitingApproval passed its checks and waits for leave to promote.
	TargetAwaitingApproval TargetPhase = "AwaitingApproval"
	// TargetRollingBack is returning to an earlier release.
	TargetRollingBack TargetPhase = "RollingBack"
	// TargetPromoted serves the wanted release.
	TargetPromoted TargetPhase = "Promoted"
	// TargetInstalled serves the wanted release, which had nothing to be compared with.
	TargetInstalled TargetPhase = "Installed"
	// TargetRolledBack serves the earlier release that it was sent back to.
	TargetRolledBack TargetPhase = "RolledBack"
	// TargetFailed does not serve the wanted release, and will not without a retry.
	TargetFailed TargetPhase = "Failed"
	// TargetUnknown is on a cluster that does not answer.
	TargetUnknown TargetPhase = "Unknown"
	// TargetRemoving is handing back or pruning its workloads.
	TargetRemoving TargetPhase = "Removing"
	// TargetRemoved has nothing in the cluster, because the wanted release lacks its policy.
	TargetRemoved TargetPhase = "Removed"
)

// Serves reports whether the phase says that the wanted release is in place.
func (p TargetPhase) Serves() bool {
	return p == TargetPromoted || p == TargetInstalled || p == TargetRolledBack || p == TargetRemoved
}

// TargetStatus is what the cluster shows.
type TargetStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, and Reconciling or Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Attempt is the attempt that the phase and the outcome are about.
	// +optional
	Attempt int32 `json:"attempt,omitempty"`
	// Outcome is the attempt's verdict. Later changes in the cluster do not alter it.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
	// +optional
	Phase TargetPhase `json:"phase,omitempty"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`
	// Weight is the highest percentage of traffic that a canary gets.
	// +optional
	Weight int32 `json:"weight,omitempty"`
	// Serving is the number of the last Release that was in place in full.
	// +optional
	Serving int32 `json:"serving,omitempty"`
	// ServingRevision is its revision, shortened.
	// +optional
	ServingRevision string `json:"servingRevision,omitempty"`
	// ServingApplyID identifies what Flux applied for it.
	// +optional
	ServingApplyID string `json:"servingApplyID,omitempty"`
	// InventoryApplyID identifies the apply that skippedWorkloads is about.
	// +optional
	InventoryApplyID string `json:"inventoryApplyID,omitempty"`
	// SkippedWorkloads are in the Kustomization's inventory but did not exist after that apply, as when an annotation
	// tells Flux to skip them. Any other workload of the inventory that is missing makes the Target unhealthy.
	// +optional
	SkippedWorkloads []string `json:"skippedWorkloads,omitempty"`
	// Unhealthy says what has gone wrong since the attempt passed. It fails a release that is soaking.
	// +optional
	Unhealthy string `json:"unhealthy,omitempty"`
	// Rechecked is the last spec.recheck that found the cluster healthy.
	// +optional
	Rechecked int64 `json:"rechecked,omitempty"`
	// StartedAt is when the attempt began.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// FinishedAt is when it got its outcome.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// StuckSince is when Flux began to fail, or a workload to be missing.
	// +optional
	StuckSince *metav1.Time `json:"stuckSince,omitempty"`
	// LastSeen is when an unreachable cluster last answered.
	// +optional
	LastSeen *metav1.Time `json:"lastSeen,omitempty"`
	// UnreachableSince is when the controller first found the cluster unreachable. It is absent while the cluster answers.
	// +optional
	UnreachableSince *metav1.Time `json:"unreachableSince,omitempty"`
	// OutageRetryRequest is set from an outage of the cluster until Flux has succeeded or tried again. A failure of Flux's in between
	// is not a verdict. The value is the request that makes Flux try again.
	// +optional
	OutageRetryRequest string `json:"outageRetryRequest,omitempty"`
	// OutageRetries counts the attempt's retries for an outage that only Flux noticed.
	// +optional
	OutageRetries int32 `json:"outageRetries,omitempty"`
	// Failure is why spec.trial, or a return or join, failed here. It stays until the cluster is next sent forward.
	// +optional
	Failure *TargetFailure `json:"failure,omitempty"`
	// Workloads are those with a rollout. One is listed before anything is written for it, and until it is handed back.
	// +optional
	Workloads []WorkloadStatus `json:"workloads,omitempty"`
}

// TargetFailure is why a release failed in one Target.
type TargetFailure struct {
	// Release is the number of the Release.
	Release int32 `json:"release"`
	// Workload is namespace/name. It is empty when Flux failed.
	// +optional
	Workload string `json:"workload,omitempty"`

	Failure `json:",inline"`
}

// WorkloadStatus is the report about one workload.
type WorkloadStatus struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`

	WorkloadReport `json:",inline"`

	// Weights are the last 32 changes of the canary's weight since the cluster was last sent forward.
	// +optional
	Weights []WeightChange `json:"weights,omitempty"`
}

// WeightChange is a point in the plot of a canary's weight.
type WeightChange struct {
	Time   metav1.Time `json:"time"`
	Weight int32       `json:"weight"`
}

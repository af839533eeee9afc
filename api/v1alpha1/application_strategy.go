package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// DefaultWave is the last wave, formed by the clusters that no other wave matches.
const DefaultWave = "rest"

// OnlyWave is the wave of an Application that defines none.
const OnlyWave = "all"

// Strategy orders the clusters and says what a failure does. It counts clusters, across all sync policies.
type Strategy struct {
	// Waves run in order. A cluster belongs to the first one that matches it. The others form a last wave, "rest".
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	// +kubebuilder:validation:XValidation:rule="self.all(w, self.exists_one(o, o.name == w.name))",message="each wave needs a name of its own"
	// +optional
	Waves []Wave `json:"waves,omitempty"`
	// OnFailure is Rollback, the default, or Halt. NoData and ProviderError say nothing about the release and only halt.
	// +optional
	OnFailure FailurePolicy `json:"onFailure,omitempty"`
	// MaxFailed is how many clusters may fail without failing the release: a count, or a percentage of all clusters,
	// rounded down. They return to what they served. The default is 0.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[1-9]?[0-9])%$')",message="must be a count of 0 or more, or a percentage from 0% to 100%"
	// +optional
	MaxFailed *intstr.IntOrString `json:"maxFailed,omitempty"`
	// MaxUnreachable is how many unreachable clusters the release may go on without: a count, or a percentage of all
	// clusters, rounded down. They catch up when they are back. The default is 0.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self >= 0 : self.matches('^(100|[1-9]?[0-9])%$')",message="must be a count of 0 or more, or a percentage from 0% to 100%"
	// +optional
	MaxUnreachable *intstr.IntOrString `json:"maxUnreachable,omitempty"`
	// OutageTimeout is how long a wave waits for a cluster that has left the destination, and how long a cluster must
	// be unreachable before maxUnreachable covers it. The default is 1m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	OutageTimeout *metav1.Duration `json:"outageTimeout,omitempty"`
}

// FailurePolicy says what becomes of the clusters that promoted a release which then fails elsewhere.
// +kubebuilder:validation:Enum=Rollback;Halt
type FailurePolicy string

const (
	// FailureRollback returns every cluster to the last good Release, all at once.
	FailureRollback FailurePolicy = "Rollback"
	// FailureHalt leaves the promoted clusters as they are.
	FailureHalt FailurePolicy = "Halt"
)

// Wave is a group of clusters that gets a release after the waves before it have passed.
//
// +kubebuilder:validation:XValidation:rule="self.name != 'rest' || (!has(self.clusters) && !has(self.clusterSelector))",message="the name rest is for the wave of all remaining clusters: choose another, or remove clusters and clusterSelector"
// +kubebuilder:validation:XValidation:rule="!has(self.approvalTimeout) || (has(self.approval) && self.approval) || (has(self.promotionApproval) && self.promotionApproval)",message="approvalTimeout needs approval or promotionApproval"
type Wave struct {
	// Name identifies the wave in approvals, and becomes a pod label.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`

	ClusterChoice `json:",inline"`

	// MaxConcurrent is how many of the wave's clusters take the release at a time: a count, or a percentage, rounded
	// down to no less than one. The default is all.
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:Pattern=`^(100|[1-9][0-9]?)%$`
	// +kubebuilder:validation:XValidation:rule="type(self) in [string] || self >= 1",message="must be a count of 1 or more, or a percentage from 1% to 100%"
	// +optional
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`
	// Soak is how long the wave must stay healthy after its last cluster promoted.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	Soak *metav1.Duration `json:"soak,omitempty"`
	// Approval makes the wave wait for an Approve command.
	// +optional
	Approval bool `json:"approval,omitempty"`
	// PromotionApproval makes the wave's canaries wait, once they have passed their checks, for an ApprovePromotion command.
	// +optional
	PromotionApproval bool `json:"promotionApproval,omitempty"`
	// ApprovalTimeout fails the release when an approval has been awaited for this long. The default is to wait for ever.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	ApprovalTimeout *metav1.Duration `json:"approvalTimeout,omitempty"`
	// Windows are the times at which a cluster of this wave may start on a release. The default is any time.
	// +kubebuilder:validation:MaxItems=14
	// +optional
	Windows []Window `json:"windows,omitempty"`
}

// Window is a time of day on some days of the week. One that ends at or before its start runs into the next day.
type Window struct {
	// Days are the days on which the window opens. The default is every day.
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:items:Enum=Mon;Tue;Wed;Thu;Fri;Sat;Sun
	// +optional
	Days []string `json:"days,omitempty"`
	// Start is a time such as "09:00".
	// +kubebuilder:validation:Pattern=`^([01][0-9]|2[0-3]):[0-5][0-9]$`
	Start string `json:"start"`
	// End is a time such as "17:30".
	// +kubebuilder:validation:Pattern=`^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$`
	End string `json:"end"`
	// TimeZone is an IANA name such as Europe/Berlin. The default is UTC.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

package v1alpha1

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReleasePhase is where a release stands in the fleet.
type ReleasePhase string

const (
	// ReleaseProgressing is on its way through the waves. The reason says what it waits for.
	ReleaseProgressing ReleasePhase = "Progressing"
	// ReleaseSucceeded passed every wave.
	ReleaseSucceeded ReleasePhase = "Succeeded"
	// ReleaseHalted failed. Clusters that promoted it keep it.
	ReleaseHalted ReleasePhase = "Halted"
	// ReleaseRollingBack failed or was called back, and some cluster has yet to return.
	ReleaseRollingBack ReleasePhase = "RollingBack"
	// ReleaseRolledBack failed or was called back, and every cluster has returned.
	ReleaseRolledBack ReleasePhase = "RolledBack"
	// ReleaseSuperseded was replaced by a newer one before it had a result.
	ReleaseSuperseded ReleasePhase = "Superseded"
)

// Failed reports whether the release has stopped, and needs a retry or a successor.
func (p ReleasePhase) Failed() bool { return p == ReleaseHalted || p.Reverts() }

// Reverts reports whether no cluster is to keep the release.
func (p ReleasePhase) Reverts() bool { return p == ReleaseRollingBack || p == ReleaseRolledBack }

// ReleaseStatus is a release's progress. Targets have the detail about each cluster.
type ReleaseStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, and Reconciling or Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// +optional
	Phase ReleasePhase `json:"phase,omitempty"`
	// Reason is what the release waits for, or why it ended.
	// +optional
	Reason string `json:"reason,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`
	// Revision is the release's revisions, shortened.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Wave is the wave under way, or the one in which the release stopped.
	// +optional
	Wave string `json:"wave,omitempty"`
	// Waves are all waves, in order.
	// +optional
	Waves []WaveStatus `json:"waves,omitempty"`
	// Membership records each cluster's wave. Only the latest Release has it, and only if there are several waves.
	// +optional
	Membership []WaveMembership `json:"membership,omitempty"`
	// Fallback is the number of the Release that a rollback returns to.
	// +optional
	Fallback int32 `json:"fallback,omitempty"`
	// Retries counts the retries.
	// +optional
	Retries int32 `json:"retries,omitempty"`
	// SkipAnalysis is true after a Promote command.
	// +optional
	SkipAnalysis bool `json:"skipAnalysis,omitempty"`
	// Failure is what stopped the release. A retry clears it.
	// +optional
	Failure *ReleaseFailure `json:"failure,omitempty"`
	// SucceededAt is when the release passed its last wave. It stays after a rollback.
	// +optional
	SucceededAt *metav1.Time `json:"succeededAt,omitempty"`
	// FinishedAt is when the release reached its present result.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`
	// PreviousResults are the last 10 results that a retry or a rollback replaced, oldest first.
	// +kubebuilder:validation:MaxItems=10
	// +optional
	PreviousResults []ReleaseResult `json:"previousResults,omitempty"`
	// HandledCommands is how many commands have been answered, removed ones included.
	// +optional
	HandledCommands int32 `json:"handledCommands,omitempty"`
	// Hold is a digest of the Application's hold as the journal last recorded it.
	// +optional
	Hold string `json:"hold,omitempty"`
	// Journal says who did what, oldest first: the commands, and the last 50 changes to the hold. Beyond 300
	// entries or 192 KiB it loses the oldest commands, refused and repeated ones first.
	// +optional
	Journal []JournalEntry `json:"journal,omitempty"`
}

// MaxPreviousResults is the maximum length of ReleaseStatus.PreviousResults.
const MaxPreviousResults = 10

// ReleaseResult holds the fields of a ReleaseStatus as they were before a command replaced them.
type ReleaseResult struct {
	Phase ReleasePhase `json:"phase"`
	// +optional
	Retries int32 `json:"retries,omitempty"`
	// +optional
	Wave string `json:"wave,omitempty"`
	// +optional
	Failure *ReleaseFailure `json:"failure,omitempty"`
	// FinishedAt is the time of the command, if the phase is RollingBack.
	FinishedAt metav1.Time `json:"finishedAt"`
}

// WavePhase is where a release stands in one wave.
type WavePhase string

const (
	WavePending          WavePhase = "Pending"
	WaveAwaitingApproval WavePhase = "AwaitingApproval"
	WaveAwaitingWindow   WavePhase = "AwaitingWindow"
	WaveProgressing      WavePhase = "Progressing"
	// WaveAwaitingPromotion has a canary that passed its checks and waits for an ApprovePromotion command.
	WaveAwaitingPromotion WavePhase = "AwaitingPromotion"
	WaveSoaking           WavePhase = "Soaking"
	WavePassed            WavePhase = "Passed"
	WaveFailed            WavePhase = "Failed"
)

// WaveStatus is the progress of one wave. Its counts are of clusters.
type WaveStatus struct {
	Name  string    `json:"name"`
	Phase WavePhase `json:"phase"`
	// Clusters is the size of the wave.
	Clusters int32 `json:"clusters"`
	// Updated serve this release.
	// +optional
	Updated int32 `json:"updated,omitempty"`
	// Running are taking it.
	// +optional
	Running int32 `json:"running,omitempty"`
	// +optional
	Failed int32 `json:"failed,omitempty"`
	// +optional
	Held int32 `json:"held,omitempty"`
	// +optional
	Unreachable int32 `json:"unreachable,omitempty"`
	// +optional
	Approved bool `json:"approved,omitempty"`
	// +optional
	PromotionApproved bool `json:"promotionApproved,omitempty"`
	// StartedAt is when the wave opened.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`
	// Since is when the wave entered its phase.
	// +optional
	Since *metav1.Time `json:"since,omitempty"`
	// Until is when the soak ends, the next window opens, or the approval times out.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`
}

// WaveMembership is the clusters of one wave. A later change to a cluster's labels does not move it to another wave.
type WaveMembership struct {
	Wave string `json:"wave"`
	// SelectorDigest is a digest of the wave's clusters and clusterSelector. An edit to them assigns the waves again.
	SelectorDigest string `json:"selectorDigest"`
	// Clusters are those that the release first saw in this wave, including any that have left the destination since.
	// +optional
	Clusters []string `json:"clusters,omitempty"`
	// PreviousClusters are those that the wave had before, if it had none when the waves were assigned.
	// +optional
	PreviousClusters []string `json:"previousClusters,omitempty"`
	// MissingCount is how many of clusters have left the destination.
	// +optional
	MissingCount int32 `json:"missingCount,omitempty"`
	// MissingSince is when that count last rose.
	// +optional
	MissingSince *metav1.Time `json:"missingSince,omitempty"`
}

// ReleaseFailure says where a release failed, and why.
type ReleaseFailure struct {
	// Cluster is empty for a command or a missed approval.
	// +optional
	Cluster string `json:"cluster,omitempty"`
	// +optional
	Policy string `json:"policy,omitempty"`
	// Workload is namespace/name. It is empty when Flux failed.
	// +optional
	Workload string `json:"workload,omitempty"`

	Failure `json:",inline"`
}

// FormatMessage returns "cluster: workload: message", without the parts that are empty.
func (f *ReleaseFailure) FormatMessage() string {
	parts := []string{f.Cluster, f.Workload, f.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// JournalEntry is a command or a change to the hold, and what came of it.
type JournalEntry struct {
	// Time is when the controller saw it.
	Time   metav1.Time `json:"time"`
	Action Action      `json:"action"`
	// Command is the position in spec.commands, from 1, plus spec.removedCommands. A change to the hold has none.
	// +optional
	Command int32 `json:"command,omitempty"`
	// +optional
	User string `json:"user,omitempty"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// Refused is true for a command that had no effect.
	// +optional
	Refused bool `json:"refused,omitempty"`
	// Message says what was done, or why not.
	Message string `json:"message"`
}

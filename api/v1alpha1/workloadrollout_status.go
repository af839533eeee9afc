package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// WorkloadPhase is where a release stands for one workload.
type WorkloadPhase string

const (
	// WorkloadPending waits for something that the reason names, most often for Flux to apply the release.
	WorkloadPending WorkloadPhase = "Pending"
	// WorkloadBlocked has a finding that must be mended first.
	WorkloadBlocked WorkloadPhase = "Blocked"
	// WorkloadTakingOver is being handed to Flagger.
	WorkloadTakingOver WorkloadPhase = "TakingOver"
	// WorkloadProgressing is under analysis.
	WorkloadProgressing WorkloadPhase = "Progressing"
	// WorkloadAwaitingApproval passed its checks and waits for leave to promote.
	WorkloadAwaitingApproval WorkloadPhase = "AwaitingApproval"
	// WorkloadPromoting is being copied to the primary.
	WorkloadPromoting WorkloadPhase = "Promoting"
	// WorkloadPromoted serves the release.
	WorkloadPromoted WorkloadPhase = "Promoted"
	// WorkloadInstalled serves the release, which had nothing to be compared with.
	WorkloadInstalled WorkloadPhase = "Installed"
	// WorkloadFailed does not serve the release, and will not without a retry.
	WorkloadFailed WorkloadPhase = "Failed"
	// WorkloadHandingBack is being taken from Flagger.
	WorkloadHandingBack WorkloadPhase = "HandingBack"
)

// Serves reports whether the phase is a verdict of success.
func (p WorkloadPhase) Serves() bool { return p == WorkloadPromoted || p == WorkloadInstalled }

// Reasons for WorkloadFailed.
const (
	ReasonThresholdBreached = "ThresholdBreached"
	ReasonNoData            = "NoData"
	ReasonProviderError     = "ProviderError"
	ReasonTestFailed        = "TestFailed"
	ReasonNotReady          = "NotReady"
	ReasonPromotionFailed   = "PromotionFailed"
	ReasonAborted           = "Aborted"
	ReasonTakeoverFailed    = "TakeoverFailed"
	// ReasonAnalysisFailed is a failure whose cause Flagger could not deliver.
	ReasonAnalysisFailed = "AnalysisFailed"
)

// Reasons for the other phases of a workload.
const (
	ReasonWorkloadNotFound = "WorkloadNotFound"
	ReasonAwaitingApply    = "AwaitingApply"
	ReasonRollingOut       = "RollingOut"
	ReasonPreflightFailed  = "PreflightFailed"
	ReasonInitializing     = "Initializing"
	ReasonPausedByUser     = "PausedByUser"
	ReasonRolloutSuspended = "RolloutSuspended"
	ReasonDrifted          = "Drifted"
	ReasonStarting         = "Starting"
	ReasonAnalysing        = "Analysing"
	ReasonAborting         = "Aborting"
	ReasonAnalysed         = "Analysed"
	ReasonAnalysisSkipped  = "AnalysisSkipped"
	ReasonUnchanged        = "Unchanged"
	ReasonFirstInstall     = "FirstInstall"
	ReasonRestoring        = "Restoring"
	ReasonDraining         = "Draining"
)

// WorkloadRolloutStatus is the agent's verdict. It is about the spec only while observedGeneration is current.
type WorkloadRolloutStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	WorkloadReport `json:",inline"`

	// ClearToApply lets the hub move the pin: Flagger guards the workload and is idle, or nothing serves yet.
	// +optional
	ClearToApply bool `json:"clearToApply,omitempty"`
	// Since is when the phase, the reason or the wanted release last changed, by the member's clock.
	// +optional
	Since metav1.Time `json:"since,omitzero"`
	// Wanted identifies the release and attempt that the phase is about.
	// +optional
	Wanted string `json:"wanted,omitempty"`
	// Settled identifies the last release and attempt that was promoted or installed.
	// +optional
	Settled string `json:"settled,omitempty"`
	// Run is the latest run of Flagger's that the agent admitted.
	// +optional
	Run *Run `json:"run,omitempty"`
	// Tick is the agent's latest request that Flagger act at once.
	// +optional
	Tick Tick `json:"tick,omitzero"`
	// Origin is what started the primary's pods.
	// +optional
	Origin *Origin `json:"origin,omitempty"`
	// Inventory lists the companions that the agent created.
	// +optional
	Inventory []InventoryEntry `json:"inventory,omitempty"`
}

// WorkloadReport is the part of a verdict that is for people. A Target repeats it.
type WorkloadReport struct {
	// +optional
	Phase WorkloadPhase `json:"phase,omitempty"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`
	// Serving names the release that the primary runs. It is empty for a template that no release applied.
	// +optional
	Serving string `json:"serving,omitempty"`
	// CanaryPhase is Flagger's own phase, which may be about an earlier release.
	// +optional
	CanaryPhase string `json:"canaryPhase,omitempty"`
	// Weight is the percentage of traffic that the canary gets.
	// +optional
	Weight int32 `json:"weight,omitempty"`
	// Step is the number of the traffic step or iteration under way.
	// +optional
	Step int32 `json:"step,omitempty"`
	// Steps is how many steps or iterations the analysis has.
	// +optional
	Steps int32 `json:"steps,omitempty"`
	// IntervalSeconds is how long each step is observed.
	// +optional
	IntervalSeconds int32 `json:"intervalSeconds,omitempty"`
	// FailedChecks counts the checks that failed in this run.
	// +optional
	FailedChecks int32 `json:"failedChecks,omitempty"`
	// Failure is the check that failed, also while the run goes on.
	// +optional
	Failure *Failure `json:"failure,omitempty"`
	// Unhealthy says why the primary has lacked its minimum of pods for two intervals, after it was promoted.
	// +optional
	Unhealthy string `json:"unhealthy,omitempty"`
	// Batches are the groups of pods that this run starts, in order.
	// +optional
	Batches []Batch `json:"batches,omitempty"`
	// Findings are the results of the last preflight.
	// +optional
	Findings []Finding `json:"findings,omitempty"`
}

// Failure says why a check or a run failed.
type Failure struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
	// Check is the name of the metric or test.
	// +optional
	Check string `json:"check,omitempty"`
	// Value is what was measured.
	// +optional
	Value string `json:"value,omitempty"`
	// Limit is the bound that Value crossed.
	// +optional
	Limit string `json:"limit,omitempty"`
}

// Batch is the pods that one step starts.
type Batch struct {
	Number int32  `json:"number"`
	Role   string `json:"role"`
	Wanted int32  `json:"wanted"`
	Ready  int32  `json:"ready"`
}

// Finding is something that a takeover or a release would break, with its remedy.
type Finding struct {
	// Object is the kind and name of what is at fault.
	Object  string `json:"object"`
	Message string `json:"message"`
	// Blocking is false for a warning.
	// +optional
	Blocking bool `json:"blocking,omitempty"`
}

// Origin says which release started a set of pods.
type Origin struct {
	// Attempt is the value of pennant.dev/attempt on their template. A takeover has none.
	// +optional
	Attempt string `json:"attempt,omitempty"`
	// Template is the digest of their template.
	Template string `json:"template"`
	// +optional
	Release string `json:"release,omitempty"`
	// +optional
	Wave string `json:"wave,omitempty"`
	// Batch is the batch of the primary's pods.
	Batch int32 `json:"batch"`
}

// Run is one analysis, or one promotion without analysis, of one template and config.
type Run struct {
	Origin `json:",inline"`
	// Number counts the runs of this workload.
	Number int32 `json:"number"`
	// Wanted identifies the release and attempt that the run belongs to.
	Wanted string `json:"wanted"`
	// Config identifies the tracked ConfigMaps and Secrets.
	// +optional
	Config string `json:"config,omitempty"`
	// Mark is Flagger's last change of phase before the run. Any other is about this run.
	// +optional
	Mark string `json:"mark,omitempty"`
	// Size is the number of pods that serve all traffic.
	Size int32 `json:"size"`
	// Sizes is the number of canary pods after each batch.
	// +optional
	Sizes []int32 `json:"sizes,omitempty"`
	// Skip is true for a promotion without analysis.
	// +optional
	Skip bool `json:"skip,omitempty"`
	// Gated is true when the canary's pods get the readiness gate.
	// +optional
	Gated bool `json:"gated,omitempty"`
	// Started is when the run was admitted.
	Started metav1.Time `json:"started"`
	// UnreadySince is when the run began to wait for pods or for Flagger.
	// +optional
	UnreadySince *metav1.Time `json:"unreadySince,omitempty"`
	// Paced is true once Flagger ticks at the policy's interval, which it then does until the analysis is over.
	// +optional
	Paced bool `json:"paced,omitempty"`
	// Restarted is true once the run has begun again because Flagger failed it for no cause.
	// +optional
	Restarted bool `json:"restarted,omitempty"`
	// Step is the latest step that Flagger took.
	// +kubebuilder:validation:Minimum=0
	// +optional
	Step int32 `json:"step,omitempty"`
	// StepSince is when it took that step or, before the first, when the template got the attempt.
	// +optional
	StepSince metav1.Time `json:"stepSince,omitzero"`
	// FailedCheck is the most telling failed check so far.
	// +optional
	FailedCheck *Failure `json:"failedCheck,omitempty"`
	// Abort is why the agent is ending the run.
	// +optional
	Abort *Failure `json:"abort,omitempty"`
	// Ended is true once the run is over.
	// +optional
	Ended bool `json:"ended,omitempty"`
	// Failure is why the run ended without a promotion.
	// +optional
	Failure *Failure `json:"failure,omitempty"`
}

// Tick is a change of the Canary's interval, which makes Flagger act at once.
type Tick struct {
	// Number counts the ticks.
	Number int32 `json:"number"`
	// Cause is what the tick is for.
	Cause string `json:"cause"`
	// Time is when it was asked for.
	Time metav1.Time `json:"time"`
	// Repeated is true if the tick before had the same cause, and had not got it done.
	// +optional
	Repeated bool `json:"repeated,omitempty"`
}

// InventoryEntry identifies a companion, and the state in which the agent left it.
type InventoryEntry struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// Applied is a digest of what was applied and of the generation that resulted.
	// +optional
	Applied string `json:"applied,omitempty"`
}

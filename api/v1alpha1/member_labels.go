package v1alpha1

// Labels on the pods that a release starts. They never go on a pod template, where Flagger would take them for a change.
const (
	// ReleaseLabel names the Release.
	ReleaseLabel = "pennant.dev/release"
	// BatchLabel is the number of the batch, from 1.
	BatchLabel = "pennant.dev/batch"
	// WaveLabel names the wave of the cluster.
	WaveLabel = "pennant.dev/wave"
	// RoleLabel is RoleCanary or RolePrimary.
	RoleLabel = "pennant.dev/role"

	RoleCanary  = "canary"
	RolePrimary = "primary"
)

// Marks on a workload, its Service and its autoscaler in a member cluster.
const (
	// AppliedAnnotation is patched onto a workload by Flux. It identifies what Flux applied.
	AppliedAnnotation = "pennant.dev/applied"
	// AppliedTemplateAnnotation is the digest of the pod template as Flux last left it.
	AppliedTemplateAnnotation = "pennant.dev/applied-template"
	// ManagedLabel sends an object to the admission webhook. On a workload its value is an AdmissionMode.
	ManagedLabel = "pennant.dev/managed"
	// DeclaredAnnotation holds, as JSON, the deployer's values for the fields that Flagger and the agent control.
	DeclaredAnnotation = "pennant.dev/declared"
	// PausedAnnotation tells a pause of Pennant's from a user's.
	PausedAnnotation = "pennant.dev/paused"
	// PrimaryStampAnnotation is the digest that the primary of a DaemonSet gets when it is created.
	PrimaryStampAnnotation = "pennant.dev/primary-stamp"
	// HubAnnotation is the ID of the hub that owns a WorkloadRollout. The first hub to write one that lacks it becomes its owner.
	HubAnnotation = "pennant.dev/hub"
	// WorkloadLabel is on every object that the agent creates and on the primary, and names the WorkloadRollout.
	WorkloadLabel = "pennant.dev/workload"
)

// The stamp on a pod template. Flagger copies it to the primary.
const (
	// TemplateLabel is a digest of the rest of the template.
	TemplateLabel = "pennant.dev/template"
	// AttemptAnnotation identifies a run. It is outside the digest.
	AttemptAnnotation = "pennant.dev/attempt"
)

// RoutableCondition is the readiness gate of a canary pod.
const RoutableCondition = "pennant.dev/routable"

// AdmissionMode says what happens to a change of a workload's pod template. It is kept on the workload itself, so
// that the API server orders a change of mode and a change of template, whichever agent replica answers.
type AdmissionMode string

const (
	// AdmitOpen admits the change, and Flagger analyses it.
	AdmitOpen AdmissionMode = "open"
	// AdmitPaused admits the change to a paused Deployment while Flagger initialises.
	AdmitPaused AdmissionMode = "paused"
	// RefuseCloning refuses the change, because Flagger is about to clone the primary from the template.
	RefuseCloning AdmissionMode = "cloning"
	// RefusePromoting refuses the change, because Flagger is copying the template to the primary.
	RefusePromoting AdmissionMode = "promoting"
	// RefuseHandingBack refuses the change, because the workload is about to take all traffic again.
	RefuseHandingBack AdmissionMode = "handing-back"
)

package v1alpha1

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func init() { register(&Release{}, &ReleaseList{}) }

// Release is an Application at exact revisions, and its way through the waves. The controller creates it. People only
// append to its commands.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=pennant,shortName=rel
// +kubebuilder:selectablefield:JSONPath=`.spec.application`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=`.status.wave`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ReleaseSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ReleaseStatus `json:"status,omitzero"`

	// DecodeError is set if the stored spec does not fit the Go types. Spec is then incomplete.
	DecodeError string `json:"-"`
}

// ReleaseList is a list of Releases.
//
// +kubebuilder:object:root=true
type ReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Release `json:"items"`
}

// ReleaseSpec cannot change, but for commands being appended.
//
// +kubebuilder:validation:XValidation:rule="self.application == oldSelf.application && self.number == oldSelf.number && self.snapshot == oldSelf.snapshot",message="a Release cannot change: edit the Application, which makes a new one"
// +kubebuilder:validation:XValidation:rule="self.?removedCommands.orValue(0) >= oldSelf.?removedCommands.orValue(0) && oldSelf.commands.all(i, c, [i + oldSelf.?removedCommands.orValue(0) - self.?removedCommands.orValue(0)].all(j, j < 0 || j < self.commands.size() && self.commands[j] == c))",message="commands are a record: append a new one, and leave the others as they are"
// +kubebuilder:validation:XValidation:rule="self.commands.all(i, c, i < 250 || c.action in ['Abort', 'Rollback'])",message="the entries of commands after the 250th are reserved for Abort and Rollback: check that the controller runs, which removes answered commands"
type ReleaseSpec struct {
	// Application names the Application.
	// +kubebuilder:validation:MaxLength=63
	Application string `json:"application"`
	// Number counts the Application's Releases from 1.
	// +kubebuilder:validation:Minimum=1
	Number int32 `json:"number"`
	// Snapshot is all that a cluster needs to get this release.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Snapshot Snapshot `json:"snapshot"`
	// Commands are what people asked of this release, in order. status.journal has the answers.
	// +kubebuilder:default={}
	// +kubebuilder:validation:MaxItems=300
	// +listType=atomic
	// +optional
	Commands []Command `json:"commands,omitempty"`
	// RemovedCommands is how many answered commands the controller has removed from the start of commands. It does so
	// when there are more than 200, or they exceed 64 KiB.
	// +kubebuilder:validation:Minimum=0
	// +optional
	RemovedCommands int32 `json:"removedCommands,omitempty"`
}

// CountCommands returns how many commands the Release has been given, removed ones included.
func (s *ReleaseSpec) CountCommands() int32 { return s.RemovedCommands + int32(len(s.Commands)) }

// Snapshot is an Application's source and sync policies at one moment.
type Snapshot struct {
	// Revisions are the exact revisions: one for Git or OCI, and one per policy for a Helm repository.
	Revisions []Revision `json:"revisions"`
	// PassedOver is what the source named at the time, if that had failed and so was not taken.
	PassedOver []Revision `json:"passedOver,omitempty"`
	// Withheld keeps Flux suspended: the revisions failed, no rollout guards them any more, and none was ever good.
	Withheld bool `json:"withheld,omitempty"`
	// Source is the Application's source.
	Source ApplicationSource `json:"source"`
	// SyncPolicies all have a name, and refer to immutable copies of their ConfigMaps and Secrets.
	SyncPolicies []SyncPolicy `json:"syncPolicies"`
	// RestrictedAuthor is the Application's annotation pennant.dev/restricted-author at the time. Such a Release never
	// gets a kubeconfig's full rights unless the Fleet grants them.
	RestrictedAuthor *string `json:"restrictedAuthor,omitempty"`
	// HelmReleaseNames has, by sync policy, each default Helm release name that is not APPLICATION-POLICY.
	HelmReleaseNames map[string]string `json:"helmReleaseNames,omitempty"`
}

// Policy returns the sync policy of that name, or nil.
func (s *Snapshot) Policy(name string) *SyncPolicy {
	for i := range s.SyncPolicies {
		if s.SyncPolicies[i].Name == name {
			return &s.SyncPolicies[i]
		}
	}
	return nil
}

// RevisionOf returns the revision that a sync policy applies.
func (s *Snapshot) RevisionOf(policy string) Revision {
	for _, r := range s.Revisions {
		if r.Policy == "" || r.Policy == policy {
			return r
		}
	}
	return Revision{}
}

// Revision is an exact state of a source.
type Revision struct {
	// Policy names the sync policy whose chart this is. It is empty for Git and OCI.
	Policy string `json:"policy,omitempty"`
	// Ref is the branch or tag at which the revision was found.
	Ref string `json:"ref,omitempty"`
	// ID is a commit's hash, an OCI digest with its algorithm, or a chart's version.
	ID string `json:"id"`
}

// Short is the revision for a table: main@1a2b3c4, or a chart's version.
func (r Revision) Short() string {
	if r.Policy != "" {
		return r.ID
	}
	id := r.ID[strings.IndexByte(r.ID, ':')+1:]
	id = id[:min(len(id), 7)]
	if r.Ref == "" {
		return id
	}
	return r.Ref + "@" + id
}

// Action is what a command asks for.
type Action string

const (
	// ActionApprove opens a wave that needs approval. It may be given ahead of time.
	ActionApprove Action = "Approve"
	// ActionApprovePromotion lets the canaries of a wave promote, until the next retry.
	ActionApprovePromotion Action = "ApprovePromotion"
	// ActionAbort fails a running release.
	ActionAbort Action = "Abort"
	// ActionRetry resumes a failed release. Clusters that had passed are not analysed again.
	ActionRetry Action = "Retry"
	// ActionPromote skips the analysis of this release, and retries it if it has failed.
	ActionPromote Action = "Promote"
	// ActionRollback returns every cluster to an earlier Release, without analysis.
	ActionRollback Action = "Rollback"
	// ActionHold appears only in the journal, for a change to the Application's hold.
	ActionHold Action = "Hold"
	// ActionResume appears only in the journal, for the end of the Application's hold.
	ActionResume Action = "Resume"
)

// Command is a person's request about one release. Only the latest Release of an Application obeys.
//
// +kubebuilder:validation:XValidation:rule="has(self.wave) == (self.action in ['Approve', 'ApprovePromotion'])",message="Approve and ApprovePromotion need a wave, and no other action takes one"
// +kubebuilder:validation:XValidation:rule="!has(self.to) || self.action == 'Rollback'",message="only Rollback takes to"
type Command struct {
	// +kubebuilder:validation:Enum=Approve;ApprovePromotion;Abort;Retry;Promote;Rollback
	Action Action `json:"action"`
	// Wave is the wave to approve.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Wave string `json:"wave,omitempty"`
	// To is the number of the Release to roll back to. The default is the last good one before this.
	// +kubebuilder:validation:Minimum=1
	// +optional
	To int32 `json:"to,omitempty"`
	// User must be the authenticated user, as `kubectl auth whoami` shows it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	User string `json:"user"`
	// Reason says why.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Reason string `json:"reason,omitempty"`
}

package v1alpha1

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MembersResolvedCondition is true when a Fleet's status.clusters is the whole list of its members.
const MembersResolvedCondition = "MembersResolved"

// Reasons for the conditions of a Fleet.
const (
	ReasonMembersResolved = "Resolved"
	ReasonListFailed      = "ListFailed"
	ReasonInvalidMembers  = "InvalidMembers"
	ReasonMembersReady    = "MembersReady"
	ReasonMembersNotReady = "MembersNotReady"
)

// MemberCheckPendingMessage is a Member's message from an edit of its Fleet until its install has been read again.
const MemberCheckPendingMessage = "checking Flagger and the agent"

// FleetStatus lists the members of a Fleet.
type FleetStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// AcceptedGeneration is the last generation under which every listed cluster was found.
	// +optional
	AcceptedGeneration int64 `json:"acceptedGeneration,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Clusters are the members, by name. While MembersResolved is false this is the last list that was whole.
	// +listType=atomic
	// +optional
	Clusters []Member `json:"clusters,omitempty"`
	// Leaving are the former members from which the Fleet has yet to remove what it installed.
	// +listType=atomic
	// +optional
	Leaving []Member `json:"leaving,omitempty"`
}

// Member is one cluster of a Fleet.
type Member struct {
	ClusterRef `json:",inline"`
	// Labels are those of the AttachedCluster or Cluster.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Kubeconfig is what Flux and Pennant reach the cluster with.
	Kubeconfig KubeconfigRef `json:"kubeconfig"`

	Reachability `json:",inline"`

	// RolloutEnabled is true when the Flagger plugin selects the cluster.
	// +optional
	RolloutEnabled bool `json:"rolloutEnabled,omitempty"`
	// Held is true when the Fleet holds the cluster, or Cluster API has it paused.
	// +optional
	Held bool `json:"held,omitempty"`
	// Install is what the cluster has for rollouts.
	// +optional
	Install InstallStatus `json:"install,omitzero"`
	// Ready is true when the cluster is reachable and has all that the Fleet asks for.
	// +optional
	Ready bool `json:"ready"`
	// Message says why the cluster is not ready.
	// +optional
	Message string `json:"message,omitempty"`
}

// InstallStatus is what a cluster has for rollouts.
type InstallStatus struct {
	// Owner is the Fleet that installs and upgrades here, as namespace/name. An install made by hand has none.
	// +optional
	Owner string `json:"owner,omitempty"`
	// Owned is true when that is this Fleet.
	// +optional
	Owned bool `json:"owned,omitempty"`
	// FlaggerVersion is the tag of Flagger's image.
	// +optional
	FlaggerVersion string `json:"flaggerVersion,omitempty"`
	// AgentVersion is the tag of the agent's image.
	// +optional
	AgentVersion string `json:"agentVersion,omitempty"`
	// ProviderCRDs is true when the cluster has the CRDs that the traffic routing provider needs.
	// +optional
	ProviderCRDs bool `json:"providerCRDs,omitempty"`
	// Upgrading is true when the cluster is not ready only because an upgrade of its install is running or queued.
	// +optional
	Upgrading bool `json:"upgrading,omitempty"`
}

// Members returns the Fleet's clusters, and whether that list is whole and reflects the spec. A cluster has left the
// Fleet only if a current list lacks it.
func (f *Fleet) Members() (members []Member, current bool) {
	resolved := meta.FindStatusCondition(f.Status.Conditions, MembersResolvedCondition)
	return f.Status.Clusters,
		f.DecodeError == "" && resolved != nil && resolved.Status == metav1.ConditionTrue && resolved.ObservedGeneration == f.Generation
}

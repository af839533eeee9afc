package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func init() { register(&Fleet{}, &FleetList{}) }

// Fleet is a set of clusters that the Applications of its namespace release to.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=pennant
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="a Fleet's name must have at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Frozen",type=boolean,JSONPath=`.spec.hold.all`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Fleet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FleetSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status FleetStatus `json:"status,omitzero"`

	// DecodeError is set if the stored spec does not fit the Go types. Spec is then incomplete.
	DecodeError string `json:"-"`
}

// FleetList is a list of Fleets.
//
// +kubebuilder:object:root=true
type FleetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Fleet `json:"items"`
}

// FleetSpec says which clusters are members, and what Applications may do in them.
type FleetSpec struct {
	// Clusters names members, in the Fleet's namespace.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=2000
	// +optional
	Clusters []ClusterRef `json:"clusters,omitempty"`
	// ClusterSelector adds every AttachedCluster and Cluster API Cluster of the namespace that it matches.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// Plugin says what the members get besides Applications.
	// +optional
	Plugin FleetPlugins `json:"plugin,omitzero"`
	// Hold stops every Application from writing to some or all members.
	// +optional
	Hold FleetHold `json:"hold,omitzero"`
	// Tenancy limits what Applications may do in the members.
	// +optional
	Tenancy Tenancy `json:"tenancy,omitzero"`
	// Prune deletes the workloads of a cluster that leaves the Fleet. By default they are handed back and keep running.
	// +optional
	Prune bool `json:"prune,omitempty"`
}

// ClusterKind is the kind of the object that stands for a cluster.
// +kubebuilder:validation:Enum=AttachedCluster;Cluster
type ClusterKind string

const (
	// AttachedClusterKind is Pennant's own.
	AttachedClusterKind ClusterKind = "AttachedCluster"
	// ClusterAPIKind is the Cluster of cluster.x-k8s.io.
	ClusterAPIKind ClusterKind = "Cluster"
)

// ClusterRef names a cluster in the Fleet's namespace.
type ClusterRef struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Kind is AttachedCluster, or Cluster for Cluster API.
	// +kubebuilder:default=AttachedCluster
	// +optional
	Kind ClusterKind `json:"kind,omitempty"`
}

// FleetHold names the members that get no write, rollbacks included.
type FleetHold struct {
	// All freezes the Fleet.
	// +optional
	All bool `json:"all,omitempty"`
	// Clusters names the members to hold.
	// +listType=set
	// +kubebuilder:validation:MaxItems=2000
	// +optional
	Clusters []string `json:"clusters,omitempty"`
}

// Holds reports whether the named cluster is held.
func (h FleetHold) Holds(cluster string) bool { return h.All || slices.Contains(h.Clusters, cluster) }

// Tenancy fixes the identity and the namespaces that Applications use in the members.
//
// +kubebuilder:validation:XValidation:rule="!has(self.namespaces) || has(self.serviceAccountName)",message="namespaces needs serviceAccountName: a manifest can name any namespace, and only the member's RBAC for that account can stop it"
// +kubebuilder:validation:XValidation:rule="!has(self.serviceAccountName) || !has(self.fullAccess) || !self.fullAccess",message="fullAccess and serviceAccountName exclude each other: remove one"
type Tenancy struct {
	// FullAccess lets every Application act as the kubeconfigs' user. Without it or serviceAccountName, only an
	// Application whose author can read the namespace's Secrets may use the Fleet.
	// +optional
	FullAccess bool `json:"fullAccess,omitempty"`
	// ServiceAccountName is the account that Flux and Pennant act as when they write for an Application. In each
	// member it belongs to the namespace that is named like the Fleet's. Without it they act as the kubeconfig's user.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// Namespaces are the only ones that an Application may name in a member. Empty allows all.
	// +listType=set
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	Namespaces []string `json:"namespaces,omitempty"`
}

// FleetPlugins are the add-ons of a Fleet.
type FleetPlugins struct {
	// Flagger enables rollouts. Removing it hands every workload back.
	// +optional
	Flagger *FlaggerPlugin `json:"flagger,omitempty"`
}

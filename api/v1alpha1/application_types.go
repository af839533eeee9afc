package v1alpha1

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
)

func init() { register(&Application{}, &ApplicationList{}) }

// Application says what to release, to which clusters, and in what order.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=pennant,shortName=papp
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 63",message="the name must have at most 63 characters, because it becomes a label"
// +kubebuilder:printcolumn:name="Release",type=integer,JSONPath=`.status.release`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.revision`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=`.status.wave`
// +kubebuilder:printcolumn:name="Updated",type=string,JSONPath=`.status.updated`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ApplicationSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ApplicationStatus `json:"status,omitzero"`

	// DecodeError is set if the stored spec does not fit the Go types. Spec is then incomplete.
	DecodeError string `json:"-"`
}

// ApplicationList is a list of Applications.
//
// +kubebuilder:object:root=true
type ApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Application `json:"items"`
}

// ApplicationSpec is what an application's owner wants. A new revision of the source, or a change to the sync
// policies, makes a Release. Destinations, the strategy, the hold and every suspend take effect at once, without one.
//
// +kubebuilder:validation:XValidation:rule="!has(self.source.helmRepository) || self.syncPolicies.all(p, has(p.helm))",message="a helmRepository holds only charts: use helm in every sync policy, or a gitRepository or ociRepository as the source"
// +kubebuilder:validation:XValidation:rule="has(self.source.ociRepository) || self.syncPolicies.all(p, !has(p.helm) || has(p.helm.chart))",message="helm.chart.spec.chart is required: give the chart's name in the Helm repository, or its path in Git"
// +kubebuilder:validation:XValidation:rule="!has(self.source.ociRepository) || self.syncPolicies.all(p, !has(p.helm) || !has(p.helm.chart))",message="an ociRepository is itself the chart: remove helm.chart, and choose the version in source.ociRepository.ref"
type ApplicationSpec struct {
	// Source is where the manifests or charts come from.
	Source ApplicationSource `json:"source"`
	// Destination chooses the clusters for every sync policy that has no destination of its own. A policy with neither
	// goes to the hub itself, if the installation allows that.
	// +optional
	Destination *Destination `json:"destination,omitempty"`
	// Strategy orders the clusters. Without it they form one wave.
	// +optional
	Strategy *Strategy `json:"strategy,omitempty"`
	// Hold stops every write to some or all clusters, rollbacks included. Later waves wait for a held cluster.
	// +optional
	Hold *Hold `json:"hold,omitempty"`
	// SyncPolicies say what to apply from the source.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +kubebuilder:validation:XValidation:rule="self.all(i, p, !has(p.name) || self.all(j, o, i == j || (has(o.name) ? o.name != p.name : p.name != 'policy-%d'.format([j]))))",message="each sync policy needs a name of its own; one without a name is called policy-N, for its position from 0"
	// +kubebuilder:validation:XValidation:rule="(self.size() == 1 && oldSelf.size() == 1) || oldSelf.all(i, o, has(o.name) || self.exists(p, has(p.name) && p.name == 'policy-%d'.format([i])) || (i < self.size() && (has(o.helm) ? has(self[i].helm) && (has(o.helm.chart) ? has(self[i].helm.chart) && o.helm.chart.spec.chart == self[i].helm.chart.spec.chart : !has(self[i].helm.chart)) && (has(o.helm.releaseName) ? has(self[i].helm.releaseName) && o.helm.releaseName == self[i].helm.releaseName : !has(self[i].helm.releaseName)) && (has(o.helm.targetNamespace) ? has(self[i].helm.targetNamespace) && o.helm.targetNamespace == self[i].helm.targetNamespace : !has(self[i].helm.targetNamespace)) : has(self[i].kustomization) && (has(o.kustomization.path) ? has(self[i].kustomization.path) && o.kustomization.path == self[i].kustomization.path : !has(self[i].kustomization.path)) && (has(o.kustomization.targetNamespace) ? has(self[i].kustomization.targetNamespace) && o.kustomization.targetNamespace == self[i].kustomization.targetNamespace : !has(self[i].kustomization.targetNamespace)))))",message="a sync policy without a name is known by its position, so this edit could prune a live workload: first give each such policy the name that it has now (policy-0, policy-1, ...), then move, change or remove it"
	SyncPolicies []SyncPolicy `json:"syncPolicies"`
	// HistoryLimit is how many Releases are kept, besides those that a cluster serves or would roll back to.
	// The default is 10.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100
	// +optional
	HistoryLimit int32 `json:"historyLimit,omitempty"`
}

// Policies returns copies of the sync policies, with their names, destinations and workloads' namespaces filled in,
// and with every rollout in the list rollouts.
func (a *Application) Policies() []SyncPolicy {
	s := &a.Spec
	policies := make([]SyncPolicy, len(s.SyncPolicies))
	for i := range s.SyncPolicies {
		p := &policies[i]
		s.SyncPolicies[i].DeepCopyInto(p)
		if p.Name == "" {
			p.Name = "policy-" + strconv.Itoa(i)
		}
		if p.Destination == nil {
			p.Destination = s.Destination.DeepCopy()
		}
		p.Rollout, p.Rollouts = nil, p.AllRollouts()
		for j := range p.Rollouts {
			w := &p.Rollouts[j].Workload
			w.Namespace = cmp.Or(w.Namespace, p.Sync().TargetNamespace, a.Namespace)
		}
	}
	return policies
}

// ApplicationSource is one Flux source, in Flux's own terms.
//
// +kubebuilder:validation:XValidation:rule="[has(self.gitRepository), has(self.ociRepository), has(self.helmRepository)].exists_one(x, x)",message="set exactly one of gitRepository, ociRepository and helmRepository"
// +kubebuilder:validation:XValidation:rule="!has(self.gitRepository) || !has(self.gitRepository.include)",message="gitRepository.include cannot be pinned to a revision: use Git submodules with recurseSubmodules"
// +kubebuilder:validation:XValidation:rule="!has(self.ociRepository) || has(self.ociRepository.url)",message="ociRepository.url is required: set it to an address such as oci://registry.example.com/shop"
type ApplicationSource struct {
	// +optional
	GitRepository *sourcev1.GitRepositorySpec `json:"gitRepository,omitempty"`
	// +optional
	OCIRepository *sourcev1.OCIRepositorySpec `json:"ociRepository,omitempty"`
	// +optional
	HelmRepository *sourcev1.HelmRepositorySpec `json:"helmRepository,omitempty"`
}

// Content returns only the fields that decide which files a revision has, and none about following or reaching the source.
func (s ApplicationSource) Content() ApplicationSource {
	switch git, oci := s.GitRepository, s.OCIRepository; {
	case git != nil:
		return ApplicationSource{GitRepository: &sourcev1.GitRepositorySpec{
			URL: git.URL, Ignore: git.Ignore, RecurseSubmodules: git.RecurseSubmodules, SparseCheckout: git.SparseCheckout,
		}}
	case oci != nil:
		return ApplicationSource{OCIRepository: &sourcev1.OCIRepositorySpec{
			URL: oci.URL, Ignore: oci.Ignore, LayerSelector: oci.LayerSelector,
			Interval: &metav1.Duration{}, // The names of stored pins contain a digest of the JSON with "interval":"0s".
		}}
	case s.HelmRepository != nil:
		return ApplicationSource{HelmRepository: &sourcev1.HelmRepositorySpec{URL: s.HelmRepository.URL}}
	default:
		return s
	}
}

// Destination is some or all clusters of a Fleet.
type Destination struct {
	// Fleet names a Fleet in the Application's namespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Fleet string `json:"fleet"`
	// ClusterSelector narrows the Fleet by the clusters' labels.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
}

// ClusterChoice matches the clusters that it names, and those that its selector matches. With neither it matches all.
type ClusterChoice struct {
	// Clusters are names of clusters.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	Clusters []string `json:"clusters,omitempty"`
	// ClusterSelector matches clusters by their labels.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
}

// Matcher returns a test of a cluster's name and labels.
func (c ClusterChoice) Matcher() (func(name string, labels map[string]string) bool, error) {
	if len(c.Clusters) == 0 && c.ClusterSelector == nil {
		return func(string, map[string]string) bool { return true }, nil
	}
	selector, err := metav1.LabelSelectorAsSelector(c.ClusterSelector)
	if err != nil {
		return nil, fmt.Errorf("clusterSelector: %w", err)
	}
	names := sets.New(c.Clusters...)
	return func(name string, set map[string]string) bool {
		return names.Has(name) || selector.Matches(labels.Set(set))
	}, nil
}

// Hold names the clusters that get no write. One that names none, but has a user, records who resumed.
type Hold struct {
	// All holds every cluster.
	// +optional
	All bool `json:"all,omitempty"`
	// Clusters are the names of the held clusters.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=253
	// +optional
	Clusters []string `json:"clusters,omitempty"`
	// User is who last changed the hold. If it is set, it must be the authenticated user.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	User string `json:"user,omitempty"`
	// Reason says why.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Holds reports whether the hold, which may be nil, covers a cluster.
func (h *Hold) Holds(cluster string) bool {
	return h != nil && (h.All || slices.Contains(h.Clusters, cluster))
}

// ApplicationStatus summarises the latest Release. Its size does not depend on the number of clusters.
type ApplicationStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Conditions are Ready, and Reconciling or Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Release is the number of the latest Release.
	// +optional
	Release int32 `json:"release,omitempty"`
	// Revision is the latest Release's revision, shortened.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Phase is the latest Release's phase.
	// +optional
	Phase ReleasePhase `json:"phase,omitempty"`
	// Wave is the wave under way.
	// +optional
	Wave string `json:"wave,omitempty"`
	// LastGood is the number of the Release that a joining cluster gets, and that a failure returns to.
	// +optional
	LastGood int32 `json:"lastGood,omitempty"`
	// Updated is how many clusters serve the latest Release, out of how many.
	// +optional
	Updated string `json:"updated,omitempty"`
	// Targets are up to 20 Targets, those that need attention first.
	// +optional
	Targets []TargetSummary `json:"targets,omitempty"`
	// PrunedReleases are the last 50 Releases that historyLimit deleted, oldest first.
	// +kubebuilder:validation:MaxItems=50
	// +optional
	PrunedReleases []PrunedRelease `json:"prunedReleases,omitempty"`
}

// MaxPrunedReleases is the maximum length of ApplicationStatus.PrunedReleases.
const MaxPrunedReleases = 50

// PrunedRelease is the result of a Release that has been deleted.
type PrunedRelease struct {
	Number    int32        `json:"number"`
	Revisions []Revision   `json:"revisions"`
	Phase     ReleasePhase `json:"phase"`
	// Reason is why the release ended.
	// +optional
	Reason string `json:"reason,omitempty"`
}

// TargetSummary is one line of an Application's status.
type TargetSummary struct {
	Cluster string `json:"cluster"`
	Policy  string `json:"policy"`
	// +optional
	Phase TargetPhase `json:"phase,omitempty"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// CanaryPhase is Flagger's phase for the workload that the reason is about.
	// +optional
	CanaryPhase string `json:"canaryPhase,omitempty"`
	// Weight is the percentage of traffic that the canary gets.
	// +optional
	Weight int32 `json:"weight,omitempty"`
	// Serving is the number of the Release that the Target last served in full.
	// +optional
	Serving int32 `json:"serving,omitempty"`
}

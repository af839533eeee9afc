package v1alpha1

import (
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/kustomize"
	"github.com/fluxcd/pkg/apis/meta"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SyncPolicy is one Kustomization or Helm release in each cluster of its destination.
//
// +kubebuilder:validation:XValidation:rule="has(self.kustomization) != has(self.helm)",message="set exactly one of kustomization and helm"
// +kubebuilder:validation:XValidation:rule="!(has(self.rollout) && has(self.rollouts))",message="set rollout or rollouts, not both: move rollout into the list"
// +kubebuilder:validation:XValidation:rule="has(self.helm) || !has(self.overrides) || self.overrides.all(o, !has(o.values))",message="overrides[].values are Helm values: use patches or images with a kustomization"
// +kubebuilder:validation:XValidation:rule="has(self.rollout) || has(self.rollouts) || !has(self.overrides) || self.overrides.all(o, !has(o.rolloutPolicy))",message="overrides[].rolloutPolicy has nothing to override: add a rollout to the sync policy"
type SyncPolicy struct {
	// Name is the policy's identity. The default is policy-N, for its position in the list from 0.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Name string `json:"name,omitempty"`
	// Destination replaces the Application's for this policy.
	// +optional
	Destination *Destination `json:"destination,omitempty"`
	// Kustomization applies a folder of the source.
	// +optional
	Kustomization *Kustomization `json:"kustomization,omitempty"`
	// Helm installs a chart from the source.
	// +optional
	Helm *Helm `json:"helm,omitempty"`
	// Overrides change the policy for some clusters. All that match are applied, in order.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Overrides []Override `json:"overrides,omitempty"`
	// Rollout has changes to one workload analysed.
	// +optional
	Rollout *Rollout `json:"rollout,omitempty"`
	// Rollouts does so for several workloads.
	// +kubebuilder:validation:MaxItems=16
	// +optional
	Rollouts []Rollout `json:"rollouts,omitempty"`
}

// AllRollouts returns rollout or rollouts, whichever is set.
func (p *SyncPolicy) AllRollouts() []Rollout {
	if p.Rollout != nil {
		return []Rollout{*p.Rollout}
	}
	return p.Rollouts
}

// Sync returns the settings that a Kustomization and a Helm release share.
func (p *SyncPolicy) Sync() *SyncSettings {
	if p.Helm != nil {
		return &p.Helm.SyncSettings
	}
	return &p.Kustomization.SyncSettings
}

// ClearSuspend unsets every suspend of the policy. They take effect without a Release, so none is read from one.
func (p *SyncPolicy) ClearSuspend() {
	p.Sync().Suspend = false
	for i := range p.Rollouts {
		if policy := p.Rollouts[i].RolloutPolicy; policy != nil {
			if policy.Suspend = false; *policy == (RolloutPolicy{}) {
				p.Rollouts[i].RolloutPolicy = nil
			}
		}
	}
	for i := range p.Overrides {
		if policy := p.Overrides[i].RolloutPolicy; policy != nil {
			if policy.Suspend = nil; *policy == (RolloutPolicyOverride{}) {
				p.Overrides[i].RolloutPolicy = nil
			}
		}
	}
	p.Overrides = slices.DeleteFunc(p.Overrides, func(o Override) bool {
		return len(o.Patches) == 0 && len(o.Images) == 0 && o.Values == nil && o.CommonMetadata == nil && o.RolloutPolicy == nil
	})
}

// SyncSettings are the fields that Flux's Kustomization and HelmRelease have in common.
type SyncSettings struct {
	// Interval is how often Flux corrects drift. The default, which 0s also selects, is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`
	// Timeout limits an apply with its health checks, and how long an apply may keep failing before the release does.
	// The default is 5m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
	// DependsOn names the sync policies that must serve a release in a cluster before this one gets it there.
	// +kubebuilder:validation:MaxItems=15
	// +optional
	DependsOn []PolicyReference `json:"dependsOn,omitempty"`
	// TargetNamespace is the namespace of the applied objects.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	TargetNamespace string `json:"targetNamespace,omitempty"`
	// ServiceAccountName is the account that Flux acts as in the cluster, unless the Fleet fixes one.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$`
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`
	// CommonMetadata goes on every applied object.
	// +optional
	CommonMetadata *kustomizev1.CommonMetadata `json:"commonMetadata,omitempty"`
	// HealthCheckExprs tell Flux how to judge the health of custom resources.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	HealthCheckExprs []kustomize.CustomHealthCheck `json:"healthCheckExprs,omitempty"`
	// Suspend stops Flux for this policy, drift correction included. A hold is the better way to stop a release.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// PolicyReference names a sync policy of the same Application.
type PolicyReference struct {
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
}

// Kustomization has the fields of Flux's Kustomization, but for the source and the cluster.
type Kustomization struct {
	SyncSettings `json:",inline"`

	// Path is the folder in the source. The default is its root.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Path string `json:"path,omitempty"`
	// Prune deletes objects that leave the source, and all objects when the policy or the Application is deleted.
	// +optional
	Prune bool `json:"prune,omitempty"`
	// DeletionPolicy overrides prune for the deletion of the policy or the Application.
	// +kubebuilder:validation:Enum=MirrorPrune;Delete;WaitForTermination;Orphan
	// +optional
	DeletionPolicy string `json:"deletionPolicy,omitempty"`
	// RetryInterval is the pause after a failed apply. The default is 5s.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	RetryInterval *metav1.Duration `json:"retryInterval,omitempty"`
	// Wait has Flux check the health of every applied object that no rollout judges. The default is true for a policy
	// with neither a rollout nor healthChecks.
	// +optional
	Wait *bool `json:"wait,omitempty"`
	// HealthChecks are the objects whose health Flux checks. A workload with a rollout is left to that rollout.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	HealthChecks []meta.NamespacedObjectKindReference `json:"healthChecks,omitempty"`
	// Patches change objects of the source.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Patches []kustomize.Patch `json:"patches,omitempty"`
	// Images replaces names, tags and digests of images.
	// +kubebuilder:validation:MaxItems=256
	// +optional
	Images []kustomize.Image `json:"images,omitempty"`
	// Components are paths of Kustomize components, relative to path.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Components []string `json:"components,omitempty"`
	// IgnoreMissingComponents passes over components that the source lacks.
	// +optional
	IgnoreMissingComponents bool `json:"ignoreMissingComponents,omitempty"`
	// NamePrefix goes before the name of every object.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	NamePrefix string `json:"namePrefix,omitempty"`
	// NameSuffix goes after the name of every object.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	NameSuffix string `json:"nameSuffix,omitempty"`
	// PostBuild substitutes variables. Each Release keeps a copy of what substituteFrom refers to.
	// +optional
	PostBuild *kustomizev1.PostBuild `json:"postBuild,omitempty"`
	// Decryption decrypts SOPS files.
	// +optional
	Decryption *kustomizev1.Decryption `json:"decryption,omitempty"`
	// Force recreates an object when an immutable field changes.
	// +optional
	Force bool `json:"force,omitempty"`
	// Ignore names fields that Flux leaves as they are in the cluster.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Ignore []kustomizev1.IgnoreRule `json:"ignore,omitempty"`
}

// Helm has the fields of Flux's HelmRelease, but for the source and the cluster. In a policy with a rollout, Helm
// neither waits nor remediates: the rollout gives the verdict, and Pennant rolls back.
type Helm struct {
	SyncSettings `json:",inline"`

	// Chart chooses the chart in a Git or Helm repository.
	// +optional
	Chart *Chart `json:"chart,omitempty"`
	// ReleaseName is the name of the Helm release. The default is APPLICATION-POLICY, with a hash suffix if the policy's name has a dash or is a number.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	// +optional
	ReleaseName string `json:"releaseName,omitempty"`
	// StorageNamespace is where Helm keeps its records. The default is targetNamespace.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	StorageNamespace string `json:"storageNamespace,omitempty"`
	// Values are the chart's values.
	// +kubebuilder:validation:Type=object
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *apiextensionsv1.JSON `json:"values,omitempty"`
	// ValuesFrom reads values from ConfigMaps and Secrets beside the Application. Each Release keeps a copy of them.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	ValuesFrom []meta.ValuesReference `json:"valuesFrom,omitempty"`
	// PostRenderers patch what the chart renders.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	PostRenderers []helmv2.PostRenderer `json:"postRenderers,omitempty"`
	// MaxHistory is how many records Helm keeps.
	// +optional
	MaxHistory *int `json:"maxHistory,omitempty"`
	// PersistentClient reuses one Kubernetes client for a whole Helm action.
	// +optional
	PersistentClient *bool `json:"persistentClient,omitempty"`
	// +optional
	DriftDetection *helmv2.DriftDetection `json:"driftDetection,omitempty"`
	// +optional
	WaitStrategy *helmv2.WaitStrategy `json:"waitStrategy,omitempty"`
	// +optional
	Install *helmv2.Install `json:"install,omitempty"`
	// +optional
	Upgrade *helmv2.Upgrade `json:"upgrade,omitempty"`
	// +optional
	Test *helmv2.Test `json:"test,omitempty"`
	// +optional
	Rollback *helmv2.Rollback `json:"rollback,omitempty"`
	// +optional
	Uninstall *helmv2.Uninstall `json:"uninstall,omitempty"`
}

// Chart is a chart in the Application's source.
type Chart struct {
	Spec ChartSpec `json:"spec"`
}

// ChartSpec names a chart and the versions to follow.
type ChartSpec struct {
	// Chart is the chart's name in a Helm repository, or its path in Git.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	Chart string `json:"chart"`
	// Version is a version or a range in a Helm repository. The default is the latest.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	Version string `json:"version,omitempty"`
	// Interval is how often a Helm repository is asked for a newer version. The default is the source's interval.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`
	// ValuesFiles replace the chart's values.yaml, and are merged in order.
	// +kubebuilder:validation:MaxItems=32
	// +optional
	ValuesFiles []string `json:"valuesFiles,omitempty"`
	// IgnoreMissingValuesFiles passes over values files that do not exist.
	// +optional
	IgnoreMissingValuesFiles bool `json:"ignoreMissingValuesFiles,omitempty"`
	// Verify checks the signature of a chart in an OCI Helm repository.
	// +optional
	Verify *ChartVerification `json:"verify,omitempty"`
}

// ChartVerification configures the signature check of a chart.
type ChartVerification struct {
	// Provider is the tool that signed the chart.
	// +kubebuilder:validation:Enum=cosign;notation
	// +kubebuilder:default:=cosign
	Provider string `json:"provider"`
	// SecretRef names the Secret with the trusted public keys.
	// +optional
	SecretRef *meta.LocalObjectReference `json:"secretRef,omitempty"`
}

// Override changes a sync policy for the clusters that it matches when they are sent a release.
type Override struct {
	ClusterChoice `json:",inline"`

	// Patches follow the policy's own.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Patches []kustomize.Patch `json:"patches,omitempty"`
	// Images replace the policy's entries of the same name.
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Images []kustomize.Image `json:"images,omitempty"`
	// Values are merged over the policy's Helm values.
	// +kubebuilder:validation:Type=object
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Values *apiextensionsv1.JSON `json:"values,omitempty"`
	// CommonMetadata is merged over the policy's.
	// +optional
	CommonMetadata *kustomizev1.CommonMetadata `json:"commonMetadata,omitempty"`
	// RolloutPolicy is merged over that of every rollout of the policy.
	// +optional
	RolloutPolicy *RolloutPolicyOverride `json:"rolloutPolicy,omitempty"`
}

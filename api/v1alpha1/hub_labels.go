package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Marks on objects in the hub.
const (
	// ApplicationLabel names the Application of a Release, a Target, a Flux object or a copy of values.
	ApplicationLabel = "pennant.dev/application"
	// TrackerLabel marks the Flux sources that follow a branch, tag or range. A Flux Receiver can select them by it.
	TrackerLabel = "pennant.dev/tracker"
	// AbandonAnnotation, set to "true" on an Application or a Target, lets its deletion finish without the cluster.
	// Whatever is in the cluster stays there.
	AbandonAnnotation = "pennant.dev/abandon"
	// DeletionPolicyAnnotation is the deletionPolicy that a Kustomization gets when Pennant itself deletes it. On a
	// HelmRelease it says that Pennant is doing so.
	DeletionPolicyAnnotation = "pennant.dev/deletion-policy"
	// RestrictedAuthorAnnotation names a user who wrote an Application's source, destination or sync policies, and who
	// cannot read the namespace's Secrets. Admission policies set it, and only a user who can read them may remove it.
	RestrictedAuthorAnnotation = "pennant.dev/restricted-author"
	// ClusterIDAnnotation identifies the cluster of a HelmRelease, whatever the kubeconfig that reaches it.
	ClusterIDAnnotation = "pennant.dev/cluster-id"
	// LatestReleaseFinalizer keeps an Application's latest Release until a successor has taken over its state.
	LatestReleaseFinalizer = "pennant.dev/latest-release"
	// CleanupFinalizer keeps an Application or a Target until its workloads are handed back or pruned.
	CleanupFinalizer = "pennant.dev/cleanup"
)

// HubCluster is the cluster name of a Target whose policy has no destination.
const HubCluster = "in-cluster"

// The conditions of an Application, a Release and a Target, as kstatus reads them.
const (
	ReadyCondition       = "Ready"
	ReconcilingCondition = "Reconciling"
	StalledCondition     = "Stalled"
)

// RollbackAvailableCondition is on an Application only while it is false: Flux cannot fetch the Release to roll back to.
const RollbackAvailableCondition = "RollbackAvailable"

// Reasons of an Application, a Release or a Target, besides those that a workload gives.
const (
	ReasonProgressing         = "Progressing"
	ReasonSucceeded           = "Succeeded"
	ReasonSuperseded          = "Superseded"
	ReasonAwaitingSource      = "AwaitingSource"
	ReasonAwaitingFleet       = "AwaitingFleet"
	ReasonAwaitingWave        = "AwaitingWave"
	ReasonAwaitingApproval    = "AwaitingApproval"
	ReasonAwaitingPromotion   = "AwaitingPromotion"
	ReasonAwaitingWindow      = "AwaitingWindow"
	ReasonAwaitingPolicy      = "AwaitingPolicy"
	ReasonAwaitingAgent       = "AwaitingAgent"
	ReasonSoaking             = "Soaking"
	ReasonHeld                = "Held"
	ReasonBlocked             = "Blocked"
	ReasonNoClusters          = "NoClusters"
	ReasonInvalidSpec         = "InvalidSpec"
	ReasonForbidden           = "Forbidden"
	ReasonApplying            = "Applying"
	ReasonApplied             = "Applied"
	ReasonApplyFailed         = "ApplyFailed"
	ReasonSyncSuspended       = "SyncSuspended"
	ReasonUnhealthy           = "Unhealthy"
	ReasonApprovalTimedOut    = "ApprovalTimedOut"
	ReasonRollbackRequested   = "RollbackRequested"
	ReasonRolloutNotEnabled   = "RolloutNotEnabled"
	ReasonWorkloadClaimed     = "WorkloadClaimed"
	ReasonHelmReleaseClaimed  = "HelmReleaseClaimed"
	ReasonAgentOutdated       = "AgentOutdated"
	ReasonAwaitingClusters    = "AwaitingClusters"
	ReasonRevisionUnavailable = "RevisionUnavailable"
	ReasonRevisionWithheld    = "RevisionWithheld"
	ReasonHandingBack         = "HandingBack"
	ReasonPruning             = "Pruning"
	ReasonPolicyRemoved       = "PolicyRemoved"
	ReasonDeleting            = "Deleting"
	ReasonReconcileError      = "ReconcileError"
)

var shardLabels = []string{"sharding.pennant.dev/key", "sharding.fluxcd.io/key"}

// Relabel returns an object's labels with the wanted ones, which come from ChildLabels, and with no other shard's.
// If that changes nothing it returns the same map.
func Relabel(live, wanted map[string]string) (labels map[string]string, changed bool) {
	for key, value := range wanted {
		changed = changed || live[key] != value
	}
	if !changed && !slices.ContainsFunc(shardLabels, func(key string) bool { return live[key] != wanted[key] }) {
		return live, false
	}
	labels = map[string]string{}
	maps.Copy(labels, live)
	maps.DeleteFunc(labels, func(key, _ string) bool { return slices.Contains(shardLabels, key) })
	maps.Copy(labels, wanted)
	return labels, true
}

// ChildLabels are the labels of what the hub makes for an Application. They keep it in the Application's shards.
func (a *Application) ChildLabels() map[string]string {
	labels := map[string]string{ApplicationLabel: a.Name}
	for _, key := range shardLabels {
		if value, ok := a.Labels[key]; ok {
			labels[key] = value
		}
	}
	return labels
}

// GetRestrictedAuthor returns the value of RestrictedAuthorAnnotation, or nil if the Application lacks it.
func (a *Application) GetRestrictedAuthor() *string {
	if author, restricted := a.Annotations[RestrictedAuthorAnnotation]; restricted {
		return &author
	}
	return nil
}

// AsOwner is the owner reference of what the hub makes for an Application.
func (a *Application) AsOwner() []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: GroupVersion.String(), Kind: "Application", Name: a.Name, UID: a.UID, Controller: new(true)}}
}

// Child is the metadata of a Release or Target of the Application.
func (a *Application) Child(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.Namespace, Name: name, Labels: a.ChildLabels(), OwnerReferences: a.AsOwner()}
}

// ReleaseName is the name of an Application's Release of that number.
func ReleaseName(application string, number int32) string {
	suffix := "-" + strconv.Itoa(int(number))
	if len(application)+len(suffix) <= 63 {
		return application + suffix
	}
	return UniqueName(63-len(suffix), application) + suffix
}

// TargetName is the name of a Target, and of its Kustomization or HelmRelease.
func TargetName(application, policy, cluster string) string {
	return UniqueName(63, application, policy, cluster)
}

// UniqueName joins parts into a name of at most limit characters. It ends in a digest of the parts, so that neither
// shortening nor a dash inside a part makes two names equal.
func UniqueName(limit int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	suffix := "-" + hex.EncodeToString(sum[:4])
	name := strings.Join(parts, "-")
	return strings.TrimRight(name[:min(len(name), limit-len(suffix))], "-.") + suffix
}

// Digest identifies plain data by its JSON.
func Digest(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // plain data always encodes, and a hash takes any write
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

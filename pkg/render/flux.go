package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/kustomize"
	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	defaultSyncInterval = 10 * time.Minute
	defaultSyncTimeout  = 5 * time.Minute
	// defaultRetry is short because the agent's webhook refuses an apply for a few seconds during a promotion.
	defaultRetry = 5 * time.Second
)

// Sync is one sync policy of one release, on one cluster.
type Sync struct {
	Application *v1alpha1.Application
	// Snapshot needs only its source, revisions and Helm release names.
	Snapshot *v1alpha1.Snapshot
	// Policy comes from ForCluster.
	Policy  *v1alpha1.SyncPolicy
	Cluster string
	// Kubeconfig is empty for the hub itself.
	Kubeconfig v1alpha1.KubeconfigRef
	// ServiceAccountName is the Fleet's, which replaces the policy's.
	ServiceAccountName string
}

// Flux returns the Kustomization or HelmRelease of a Sync. Its pennant.dev/applied annotation is the apply id: a
// digest of what it applies, which a change to a rollout or to Flux's timing leaves as it is.
func Flux(s Sync) FluxObject {
	pins := Pins(s.Application, s.Snapshot, s.Policy)
	var object FluxObject
	var applyID string
	if pin := pins[len(pins)-1]; s.Policy.Helm != nil {
		object, applyID = helmRelease(s, pin)
	} else {
		object, applyID = kustomization(s, pin)
	}
	object.SetAnnotations(addEntries(object.GetAnnotations(), map[string]string{v1alpha1.AppliedAnnotation: applyID}))
	return placed(object, s.Application, v1alpha1.TargetName(s.Application.Name, s.Policy.Name, s.Cluster))
}

// SyncTimeout is how long Flux may take over an apply, and how long it may keep failing.
func SyncTimeout(policy *v1alpha1.SyncPolicy) metav1.Duration {
	return interval(policy.Sync().Timeout, defaultSyncTimeout)
}

func kustomization(s Sync, pin FluxObject) (FluxObject, string) {
	k := s.Policy.Kustomization.DeepCopy()
	spec := kustomizev1.KustomizationSpec{
		SourceRef: kustomizev1.CrossNamespaceSourceReference{Kind: pin.GetObjectKind().GroupVersionKind().Kind, Name: pin.GetName()},
		Path:      k.Path, Components: k.Components, IgnoreMissingComponents: k.IgnoreMissingComponents,
		TargetNamespace: k.TargetNamespace, NamePrefix: k.NamePrefix, NameSuffix: k.NameSuffix, CommonMetadata: k.CommonMetadata,
		Patches: k.Patches, Images: k.Images, PostBuild: k.PostBuild, Decryption: k.Decryption, Ignore: k.Ignore,
	}
	applyID := v1alpha1.Digest(spec)

	spec.Patches = append(spec.Patches, appliedPatches(s.Policy, applyID)...)
	spec.KubeConfig, spec.ServiceAccountName = s.kubeConfig(), cmp.Or(s.ServiceAccountName, k.ServiceAccountName)
	spec.Interval, spec.RetryInterval = interval(k.Interval, defaultSyncInterval), new(interval(k.RetryInterval, defaultRetry))
	spec.Timeout, spec.Suspend = new(SyncTimeout(s.Policy)), k.Suspend
	// Whoever else deletes the Kustomization must not take the workloads with it.
	spec.Prune, spec.DeletionPolicy, spec.Force = k.Prune, kustomizev1.DeletionPolicyOrphan, k.Force
	spec.Wait = *cmp.Or(k.Wait, new(len(s.Policy.Rollouts) == 0 && len(k.HealthChecks) == 0))
	// A paused workload is never healthy, and a health check that is under way holds up the next revision.
	spec.HealthChecks = slices.DeleteFunc(k.HealthChecks, func(check meta.NamespacedObjectKindReference) bool {
		return slices.ContainsFunc(s.Policy.Rollouts, func(r v1alpha1.Rollout) bool {
			return workloadKind(r) == check.Kind && r.Workload.Name == check.Name && cmp.Or(check.Namespace, r.Workload.Namespace) == r.Workload.Namespace
		})
	})
	if spec.HealthCheckExprs = k.HealthCheckExprs; spec.Wait {
		spec.HealthCheckExprs = exemptRollouts(k.HealthCheckExprs, s.Policy)
	}
	return &kustomizev1.Kustomization{
		APIVersion: kustomizev1.GroupVersion.String(), Kind: kustomizev1.KustomizationKind, Spec: spec,
		Annotations: map[string]string{
			v1alpha1.DeletionPolicyAnnotation: cmp.Or(k.DeletionPolicy, kustomizev1.DeletionPolicyMirrorPrune),
		},
	}, applyID
}

func helmRelease(s Sync, pin FluxObject) (FluxObject, string) {
	h := s.Policy.Helm.DeepCopy()
	spec := helmv2.HelmReleaseSpec{
		ChartRef:    &helmv2.CrossNamespaceSourceReference{Kind: pin.GetObjectKind().GroupVersionKind().Kind, Name: pin.GetName()},
		ReleaseName: GetHelmReleaseName(s.Application.Name, s.Snapshot, s.Policy), TargetNamespace: h.TargetNamespace,
		// Flux's own default is the hub's namespace, which the member need not have.
		StorageNamespace: cmp.Or(h.StorageNamespace, h.TargetNamespace),
		Values:           h.Values, ValuesFrom: h.ValuesFrom, PostRenderers: h.PostRenderers,
		CommonMetadata: (*helmv2.CommonMetadata)(h.CommonMetadata),
	}
	applyID := v1alpha1.Digest(spec)

	spec.KubeConfig, spec.ServiceAccountName = s.kubeConfig(), cmp.Or(s.ServiceAccountName, h.ServiceAccountName)
	spec.Interval, spec.Timeout, spec.Suspend = interval(h.Interval, defaultSyncInterval), new(SyncTimeout(s.Policy)), h.Suspend
	spec.MaxHistory, spec.PersistentClient, spec.DriftDetection = h.MaxHistory, h.PersistentClient, h.DriftDetection
	spec.WaitStrategy, spec.HealthCheckExprs = h.WaitStrategy, h.HealthCheckExprs
	spec.Install, spec.Upgrade, spec.Test, spec.Rollback, spec.Uninstall = h.Install, h.Upgrade, h.Test, h.Rollback, h.Uninstall
	// Flux takes two charts of one name and version for the same, whatever their source or values files, but it does
	// upgrade for a changed post-renderer. So the apply id is in one even where there is no workload to put it on.
	patches := appliedPatches(s.Policy, applyID)
	if patches == nil {
		patches = []kustomize.Patch{workloadType{kind: "None", group: v1alpha1.GroupVersion.Group, version: "v1"}.patch(applyID)}
	}
	spec.PostRenderers = append(spec.PostRenderers, helmv2.PostRenderer{Kustomize: &helmv2.Kustomize{Patches: patches}})
	if len(s.Policy.Rollouts) > 0 {
		// Helm's wait trips on a paused workload, and its remediation would put the old template back during an analysis.
		retry, pause := string(helmv2.ActionStrategyRetryOnFailure), &metav1.Duration{Duration: defaultRetry}
		spec.Install, spec.Upgrade = cmp.Or(spec.Install, &helmv2.Install{}), cmp.Or(spec.Upgrade, &helmv2.Upgrade{})
		spec.Install.DisableWait, spec.Install.Remediation = true, nil
		spec.Upgrade.DisableWait, spec.Upgrade.Remediation = true, nil
		spec.Install.Strategy = &helmv2.InstallStrategy{Name: retry, RetryInterval: pause}
		spec.Upgrade.Strategy = &helmv2.UpgradeStrategy{Name: retry, RetryInterval: pause}
	}
	return &helmv2.HelmRelease{
		APIVersion: helmv2.GroupVersion.String(), Kind: helmv2.HelmReleaseKind, Spec: spec,
	}, applyID
}

func (s Sync) kubeConfig() *meta.KubeConfigReference {
	if s.Kubeconfig.Name == "" {
		return nil
	}
	return &meta.KubeConfigReference{SecretRef: &meta.SecretKeyReference{Name: s.Kubeconfig.Name, Key: s.Kubeconfig.Key}}
}

// workloadType is a kind of workload, and the test of its health when no rollout judges it.
type workloadType struct{ kind, group, version, healthy string }

var workloadTypes = []workloadType{
	{v1alpha1.KindDeployment, "apps", "v1", "[status.?replicas, status.?updatedReplicas, status.?availableReplicas].all(n, n.orValue(0) == spec.replicas)"},
	{v1alpha1.KindDaemonSet, "apps", "v1", "[status.?updatedNumberScheduled, status.?numberAvailable].all(n, n.orValue(0) == status.desiredNumberScheduled)"},
	{v1alpha1.KindArgoRollout, "argoproj.io", "v1alpha1", "status.?phase.orValue('') == 'Healthy'"},
}

func workloadKind(r v1alpha1.Rollout) string { return cmp.Or(r.Workload.Kind, v1alpha1.KindDeployment) }

// rolloutNames returns the quoted names of the policy's workloads of this type.
func (t workloadType) rolloutNames(policy *v1alpha1.SyncPolicy) (names []string) {
	for _, r := range policy.Rollouts {
		if workloadKind(r) == t.kind {
			names = append(names, strconv.Quote(r.Workload.Name))
		}
	}
	return names
}

// appliedPatches put the apply id on the workloads. They select by kind alone, because Kustomize patches before it
// sets namespaces and name prefixes. The annotation is outside the pod template, so it restarts nothing.
func appliedPatches(policy *v1alpha1.SyncPolicy, applyID string) (patches []kustomize.Patch) {
	for _, t := range workloadTypes {
		if t.rolloutNames(policy) != nil {
			patches = append(patches, t.patch(applyID))
		}
	}
	return patches
}

func (t workloadType) patch(applyID string) kustomize.Patch {
	return kustomize.Patch{
		Target: &kustomize.Selector{Group: t.group, Kind: t.kind},
		Patch: fmt.Sprintf(`{"apiVersion":"%s/%s","kind":%q,"metadata":{"name":"any","annotations":{%q:%q}}}`,
			t.group, t.version, t.kind, v1alpha1.AppliedAnnotation, applyID),
	}
}

// exemptRollouts makes Flux's wait pass over the workloads that a rollout judges.
func exemptRollouts(checks []kustomize.CustomHealthCheck, policy *v1alpha1.SyncPolicy) []kustomize.CustomHealthCheck {
	for _, t := range workloadTypes {
		if names := t.rolloutNames(policy); names != nil {
			check := kustomize.CustomHealthCheck{APIVersion: t.group + "/" + t.version, Kind: t.kind}
			check.Current = fmt.Sprintf("metadata.name in [%s] || %s", strings.Join(names, ", "), t.healthy)
			checks = append(slices.DeleteFunc(checks, func(own kustomize.CustomHealthCheck) bool {
				return own.APIVersion == check.APIVersion && own.Kind == check.Kind
			}), check)
		}
	}
	return checks
}

package target

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/source"
	"github.com/pennant-cd/pennant/pkg/redact"
	"github.com/pennant-cd/pennant/pkg/render"
)

// reapplyAfter is how long the agent gets to see an apply, before Flux is asked to repeat it.
const reapplyAfter = 10 * time.Second

// readFlux returns a Target's Kustomization or HelmRelease, or nil. Neither has an owner reference: the garbage
// collector must never prune a cluster, nor before the rollouts there have ended.
func (s *scope) readFlux(ctx context.Context, target string) (render.FluxObject, error) {
	for _, object := range []render.FluxObject{&kustomizev1.Kustomization{}, &helmv2.HelmRelease{}} {
		switch err := s.hub.Get(ctx, s.key(target), object); {
		case err == nil && object.GetLabels()[v1alpha1.ApplicationLabel] == s.spec.Application:
			return object, nil
		case err != nil && !apierrors.IsNotFound(err):
			return nil, err
		}
	}
	return nil, nil
}

func pinOf(flux render.FluxObject) string {
	if flux == nil {
		return ""
	}
	return flux.GetAnnotations()[v1alpha1.AppliedAnnotation]
}

// syncer is what a Kustomization and a HelmRelease have in common.
type syncer struct {
	helm, suspended bool
	// prunes says whether deleting the object deletes what it applied.
	prunes bool
	// checks says whether every reconcile checks health. Helm does so only when it installs or upgrades.
	checks bool
	// handled is the last request to reconcile that Flux has answered.
	handled string
	// identity names the kubeconfig and the service account that Flux uses.
	identity string
}

func syncerOf(flux render.FluxObject) syncer {
	switch flux := flux.(type) {
	case *kustomizev1.Kustomization:
		policy := cmp.Or(flux.Annotations[v1alpha1.DeletionPolicyAnnotation], flux.GetDeletionPolicy())
		prunes := policy != kustomizev1.DeletionPolicyOrphan && (policy != kustomizev1.DeletionPolicyMirrorPrune || flux.Spec.Prune)
		checks := flux.Spec.Wait || len(flux.Spec.HealthChecks) > 0
		return syncer{
			suspended: flux.Spec.Suspend, prunes: prunes, checks: checks, handled: flux.Status.LastHandledReconcileAt,
			identity: getIdentity(flux.Spec.KubeConfig, flux.Spec.ServiceAccountName),
		}
	case *helmv2.HelmRelease:
		return syncer{
			helm: true, suspended: flux.Spec.Suspend, prunes: true, handled: flux.Status.LastHandledReconcileAt,
			identity: getIdentity(flux.Spec.KubeConfig, flux.Spec.ServiceAccountName),
		}
	default:
		return syncer{}
	}
}

func getIdentity(kubeconfig *fluxmeta.KubeConfigReference, serviceAccount string) string {
	if kubeconfig == nil || kubeconfig.SecretRef == nil {
		return serviceAccount
	}
	return kubeconfig.SecretRef.Name + "/" + kubeconfig.SecretRef.Key + "/" + serviceAccount
}

// syncFlux moves the pin once every workload is ready for it. Resuming Flux counts as a move, as it applies too.
func (s *scope) syncFlux(ctx context.Context, want *wanted, workloads []workload) (err error) {
	if s.flux != nil && s.flux.GetDeletionTimestamp() != nil {
		return stop{v1alpha1.TargetProgressing, v1alpha1.ReasonPruning, "waiting for Flux to finish deleting the policy's earlier object"}
	}
	moves := pinOf(s.flux) != want.applyID || syncerOf(s.flux).suspended
	over := s.spec.Abort || s.target.Status.Outcome == v1alpha1.OutcomeFailed && s.spec.Purpose == v1alpha1.PurposeAdvance
	if moves && (over || slices.ContainsFunc(workloads, func(w workload) bool { return !w.clear })) {
		return nil
	}
	if s.flux != nil && syncerOf(s.flux).helm != syncerOf(want.flux).helm {
		// The policy has changed its tool. The new one adopts the objects, which the old one must not prune.
		return s.deleteFlux(ctx, false, stop{v1alpha1.TargetProgressing, v1alpha1.ReasonApplying, "changing between Kustomize and Helm"})
	}
	if moves {
		s.target.Status.OutageRetryRequest = "" // no earlier outage can have interrupted this apply
	}
	annotations := want.flux.GetAnnotations()
	lost := slices.IndexFunc(workloads, func(w workload) bool { return w.clear && w.Reason == v1alpha1.ReasonAwaitingApply })
	switch status := &s.target.Status; {
	case moves || failing(s.flux) != nil && status.Outcome == "" && !s.isAttemptRequest(s.flux.GetAnnotations()[fluxmeta.ReconcileRequestAnnotation]):
		// A failure counts only if Flux has tried again for this attempt. Where all is well, no request is made.
		annotations[fluxmeta.ReconcileRequestAnnotation], annotations[helmv2.ResetRequestAnnotation] = s.request(), s.request()
	case lost >= 0 && !over && status.Rechecked >= s.spec.Recheck && s.observeFlux(want).done && s.lasted(reapplyAfter, readyNow(s.flux).LastTransitionTime):
		// A hand-back that nobody asked for has undone the apply, and Flux would notice only at its next interval.
		again := "again-" + strconv.FormatInt(workloads[lost].since.Unix(), 10)
		annotations[fluxmeta.ReconcileRequestAnnotation], annotations[helmv2.ForceRequestAnnotation] = again, again
	}
	if claim := getHelmClaim(want.flux); claim != "" && (s.flux == nil || claim != getHelmClaim(s.flux)) {
		s.helmClaimLocks.LockKey(claim)
		defer func() { _ = s.helmClaimLocks.UnlockKey(claim) }() // it never fails
		if err := s.checkHelmClaim(ctx, want); err != nil {
			return err
		}
	}
	s.flux, err = source.Ensure(ctx, s.hub, want.flux)
	return err
}

func (s *scope) request() string { return "attempt-" + strconv.Itoa(int(s.spec.Attempt)) }

// isAttemptRequest reports whether a reconcile request is that of this attempt, or a retry of it after an outage.
func (s *scope) isAttemptRequest(request string) bool {
	return request == s.request() || strings.HasPrefix(request, s.request()+"-")
}

func (s *scope) annotateFlux(ctx context.Context, annotations map[string]string) error {
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"annotations": annotations}}) // plain data always encodes
	return s.hub.Patch(ctx, s.flux, client.RawPatch(types.MergePatchType, patch))
}

// readyNow returns Flux's Ready condition if it is about the present spec.
func readyNow(flux render.FluxObject) *metav1.Condition {
	if flux == nil {
		return nil
	}
	if ready := meta.FindStatusCondition(flux.GetConditions(), fluxmeta.ReadyCondition); ready != nil && ready.ObservedGeneration == flux.GetGeneration() {
		return ready
	}
	return nil
}

func failing(flux render.FluxObject) *metav1.Condition {
	if ready := readyNow(flux); ready != nil && ready.Status == metav1.ConditionFalse {
		return ready
	}
	return nil
}

// apply is how far Flux has got with the wanted release.
type apply struct {
	pinned, done bool
	// failure is Flux's last error, and final says that trying again will not help.
	failure *v1alpha1.Failure
	final   bool
}

// observeFlux needs to compare no revision: the pinned source is immutable, so the generation stands for it.
func (s *scope) observeFlux(want *wanted) (a apply) {
	if a.pinned = pinOf(s.flux) == want.applyID; !a.pinned {
		return a
	}
	ready := readyNow(s.flux)
	a.done = ready != nil && ready.Status == metav1.ConditionTrue
	failed := failing(s.flux)
	if status := &s.target.Status; failed == nil || status.OutageRetryRequest != "" || status.Outcome == "" && !s.isAttemptRequest(syncerOf(s.flux).handled) {
		return a
	}
	a.failure = &v1alpha1.Failure{Reason: v1alpha1.ReasonApplyFailed, Message: fmt.Sprintf("%.1000s", redact.Text(failed.Message, s.secrets...))}
	if failed.Reason == fluxmeta.HealthCheckFailedReason {
		a.failure.Reason = v1alpha1.ReasonNotReady
	}
	a.final = failed.Reason == fluxmeta.HealthCheckFailedReason || failed.Reason == fluxmeta.BuildFailedReason ||
		meta.IsStatusConditionTrue(s.flux.GetConditions(), fluxmeta.StalledCondition)
	return a
}

func (s *scope) suspendFlux(ctx context.Context, suspend bool) error {
	if s.flux == nil || syncerOf(s.flux).suspended == suspend {
		return nil
	}
	return s.hub.Patch(ctx, s.flux, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"suspend":%t}}`, suspend)))
}

// allowPruning lifts what keeps a deletion by anyone else from pruning: the admission policy that guards a HelmRelease,
// and a Kustomization's Orphan. The Kustomization loses its source too, or the edit would have it apply once more, and
// take back objects that have found another owner.
func (s *scope) allowPruning(ctx context.Context) error {
	policy := s.flux.GetAnnotations()[v1alpha1.DeletionPolicyAnnotation]
	patch := fmt.Sprintf(`{"spec":{"suspend":false,"deletionPolicy":%q,"sourceRef":{"name":"pennant-no-source"}}}`, cmp.Or(policy, kustomizev1.DeletionPolicyMirrorPrune))
	if syncerOf(s.flux).helm {
		patch = fmt.Sprintf(`{"spec":{"suspend":false},"metadata":{"annotations":{%q:%q}}}`, v1alpha1.DeletionPolicyAnnotation, kustomizev1.DeletionPolicyDelete)
	}
	return s.hub.Patch(ctx, s.flux, client.RawPatch(types.MergePatchType, []byte(patch)))
}

// deleteFlux deletes the Flux object, and returns meanwhile until it is gone. Flux prunes nothing for a suspended one.
func (s *scope) deleteFlux(ctx context.Context, prune bool, meanwhile stop) error {
	if s.flux == nil {
		return nil
	}
	var err error
	if !prune {
		err = s.suspendFlux(ctx, true)
	} else if s.flux.GetDeletionTimestamp() == nil {
		err = s.allowPruning(ctx)
	}
	if err == nil && s.flux.GetDeletionTimestamp() == nil {
		err = s.hub.Delete(ctx, s.flux)
	}
	if err != nil {
		return client.IgnoreNotFound(err)
	}
	if failed := failing(s.flux); failed != nil && failed.Reason != fluxmeta.ArtifactFailedReason {
		if err := s.readSecrets(ctx); err != nil {
			return err
		}
		meanwhile.message += fmt.Sprintf(": %.500s", redact.Text(failed.Message, s.secrets...))
	}
	return meanwhile
}

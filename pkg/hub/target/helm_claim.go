package target

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Two HelmReleases for one Helm release uninstall each other's workloads. A claim is a cluster ID, a storage namespace
// and a release name, and only the oldest HelmRelease with a claim may exist.

const (
	// helmClaimIndex finds HelmReleases by their claims.
	helmClaimIndex = "helmClaim"
	// blockedOnHelmClaim is the key in wakeIndex of the Targets that wait for another HelmRelease to go.
	blockedOnHelmClaim = "helm-claim"
)

// getHelmClaim returns the claim of a HelmRelease's spec. It is empty for nil and for a Kustomization.
func getHelmClaim(object client.Object) string {
	if claims := listHelmClaims(object); claims != nil {
		return claims[0]
	}
	return ""
}

// listHelmClaims also returns the claim of the installed release, which Flux has yet to uninstall after a rename.
func listHelmClaims(object client.Object) []string {
	release, isHelm := object.(*helmv2.HelmRelease)
	if !isHelm || release.Annotations[v1alpha1.ClusterIDAnnotation] == "" {
		return nil
	}
	clusterID := release.Annotations[v1alpha1.ClusterIDAnnotation]
	claims := []string{path.Join(clusterID, release.GetStorageNamespace(), release.GetReleaseName())}
	if history := release.Status.History; len(history) > 0 { // Latest would sort the cache's own slice
		claims = append(claims, path.Join(clusterID, cmp.Or(release.Status.StorageNamespace, release.GetStorageNamespace()), history[0].Name))
	}
	return slices.Compact(claims)
}

func (s *scope) getClusterID(ctx context.Context) (string, error) {
	if s.conn == nil {
		return s.hubID, nil
	}
	return s.conn.GetClusterID(ctx)
}

func compareAge(a, b helmv2.HelmRelease) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// findClaimHolder returns the oldest other HelmRelease with the claim, or nil. One of the same Application counts only
// if it is for one of policies in this cluster: a policy that was renamed passes its Helm release on.
func (s *scope) findClaimHolder(ctx context.Context, claim string, policies []v1alpha1.SyncPolicy) (*helmv2.HelmRelease, error) {
	var list helmv2.HelmReleaseList
	if err := s.hub.List(ctx, &list, client.MatchingFields{helmClaimIndex: claim}, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	holders := slices.DeleteFunc(list.Items, func(other helmv2.HelmRelease) bool {
		return other.Namespace == s.target.Namespace && other.Labels[v1alpha1.ApplicationLabel] == s.spec.Application &&
			!slices.ContainsFunc(policies, func(p v1alpha1.SyncPolicy) bool {
				return p.Name != s.spec.Policy && other.Name == v1alpha1.TargetName(s.spec.Application, p.Name, s.spec.Cluster)
			})
	})
	if len(holders) == 0 {
		return nil, nil
	}
	return new(slices.MinFunc(holders, compareAge)), nil
}

// recordClusterID annotates a live HelmRelease that lacks its cluster's ID. That is no write to the cluster, so a hold allows it.
func (s *scope) recordClusterID(ctx context.Context) error {
	if !syncerOf(s.flux).helm {
		return nil
	}
	clusterID, err := s.getClusterID(ctx)
	if err != nil || s.flux.GetAnnotations()[v1alpha1.ClusterIDAnnotation] == clusterID {
		return err
	}
	return s.annotateFlux(ctx, map[string]string{v1alpha1.ClusterIDAnnotation: clusterID})
}

// checkHelmClaim gives the desired HelmRelease its cluster ID, and returns a stop if another HelmRelease has its Helm
// release. If this Target's live HelmRelease is the younger of two, it is deleted without an uninstall.
func (s *scope) checkHelmClaim(ctx context.Context, want *wanted) error {
	policies := want.release.Spec.Snapshot.SyncPolicies
	live, isHelm := s.flux.(*helmv2.HelmRelease)
	if isHelm {
		holder, err := s.findClaimHolder(ctx, getHelmClaim(live), policies)
		if err != nil {
			return err
		}
		if holder != nil && compareAge(*holder, *live) < 0 {
			return s.deleteFlux(ctx, false, s.reportClaimHolder(holder))
		}
	}
	if syncerOf(want.flux).helm {
		clusterID, err := s.getClusterID(ctx)
		if err != nil {
			return err
		}
		want.flux.GetAnnotations()[v1alpha1.ClusterIDAnnotation] = clusterID
	}
	claim := getHelmClaim(want.flux)
	if claim == "" || isHelm && claim == getHelmClaim(live) {
		return nil
	}
	holder, err := s.findClaimHolder(ctx, claim, policies)
	if holder == nil {
		return err
	}
	return s.reportClaimHolder(holder)
}

func (s *scope) reportClaimHolder(holder *helmv2.HelmRelease) stop {
	message := fmt.Sprintf("Application %s/%s already has the Helm release %s/%s in this cluster, through Target %s; set another helm.releaseName",
		holder.Namespace, holder.Labels[v1alpha1.ApplicationLabel], holder.GetStorageNamespace(), holder.GetReleaseName(), holder.Name)
	if status := &s.target.Status; status.Outcome == v1alpha1.OutcomePassed {
		status.Unhealthy = message
	}
	return stop{v1alpha1.TargetBlocked, v1alpha1.ReasonHelmReleaseClaimed, message}
}

// newHelmClaimHandler enqueues the Targets that a claim's arrival or departure concerns, in every namespace.
func (r *reconciler) newHelmClaimHandler() handler.EventHandler {
	enqueue := func(ctx context.Context, changed client.Object, q queue) {
		var holders helmv2.HelmReleaseList
		if err := r.cache.List(ctx, &holders, client.MatchingFields{helmClaimIndex: getHelmClaim(changed)}, client.UnsafeDisableDeepCopy); err != nil {
			log.FromContext(ctx).Error(err, "Cannot list the HelmReleases of a claim")
		}
		for i := range holders.Items {
			q.Add(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&holders.Items[i])})
		}
		for _, request := range r.find(ctx, "", blockedOnHelmClaim) {
			q.Add(request)
		}
	}
	return handler.Funcs{
		CreateFunc: func(ctx context.Context, e event.CreateEvent, q queue) {
			if !e.IsInInitialList {
				enqueue(ctx, e.Object, q)
			}
		},
		DeleteFunc: func(ctx context.Context, e event.DeleteEvent, q queue) { enqueue(ctx, e.Object, q) },
		UpdateFunc: func(ctx context.Context, e event.UpdateEvent, q queue) {
			if !slices.Equal(listHelmClaims(e.ObjectOld), listHelmClaims(e.ObjectNew)) {
				enqueue(ctx, e.ObjectNew, q)
			}
		},
	}
}

package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

var workloadKinds = sets.New(v1alpha1.KindDeployment, "StatefulSet", v1alpha1.KindDaemonSet)

// appliedViewKey is a workload kind and a Flux API group. Flux labels what it applies with GROUP/name and GROUP/namespace.
type appliedViewKey struct{ kind, fluxGroup string }

// appliedViews watch the existence of the workloads that Flux has applied. Flux itself notices a deleted one only at
// its next interval, and Helm without drift detection never does.
type appliedViews map[appliedViewKey]*members.View[*metav1.PartialObjectMetadata]

func newAppliedViews() appliedViews {
	views := appliedViews{}
	for kind := range workloadKinds {
		for _, group := range []string{kustomizev1.GroupVersion.Group, helmv2.GroupVersion.Group} {
			views[appliedViewKey{kind, group}] = members.NewExistenceView(appsv1.SchemeGroupVersion.WithKind(kind), client.HasLabels{group + "/name"})
		}
	}
	return views
}

// listSources returns the sources that enqueue a workload's Target, which has the name of its Flux object.
func (views appliedViews) listSources() (sources []source.Source) {
	for key, view := range views {
		sources = append(sources, view.Source(func(_ context.Context, _ members.Key, workload *metav1.PartialObjectMetadata) []reconcile.Request {
			return []reconcile.Request{{Namespace: workload.Labels[key.fluxGroup+"/namespace"], Name: workload.Labels[key.fluxGroup+"/name"]}}
		}))
	}
	return sources
}

// listWorkloadsWithoutRollout returns the workloads in Flux's inventory that have no rollout.
func listWorkloadsWithoutRollout(inventory sets.Set[string], want *wanted) (workloads []v1alpha1.WorkloadStatus) {
	for _, entry := range sets.List(inventory) {
		if id := strings.Split(entry, "_"); len(id) == 4 && id[2] == appsv1.GroupName && workloadKinds.Has(id[3]) {
			if w := (v1alpha1.WorkloadStatus{Namespace: id[0], Name: id[1], Kind: id[3]}); !want.keeps(w) {
				workloads = append(workloads, w)
			}
		}
	}
	return workloads
}

// findDeletedWorkload describes a workload without a rollout that Flux has applied and that no longer exists.
func (s *scope) findDeletedWorkload(ctx context.Context, want *wanted) (string, error) {
	status, flux := &s.target.Status, s.observeFlux(want)
	if isApplied := flux.done || flux.failure != nil && status.Outcome == v1alpha1.OutcomePassed; !isApplied || s.conn == nil {
		return "", nil
	}
	inventory, current := inventoryOf(s.flux)
	workloads := listWorkloadsWithoutRollout(inventory, want)
	if !current || workloads == nil {
		return "", nil
	}
	missing, err := s.listMissingWorkloads(ctx, workloads)
	if err != nil {
		return "", err
	}
	if flux.done && !syncerOf(s.flux).helm && status.InventoryApplyID != want.applyID {
		status.InventoryApplyID, status.SkippedWorkloads = want.applyID, missing
	}
	for _, workload := range missing {
		if !slices.Contains(status.SkippedWorkloads, workload) {
			return s.describeDeletedWorkload(workload), nil
		}
	}
	return "", nil
}

// listMissingWorkloads returns the workloads that the cluster lacks, each as "Kind namespace/name".
func (s *scope) listMissingWorkloads(ctx context.Context, workloads []v1alpha1.WorkloadStatus) (missing []string, err error) {
	group := kustomizev1.GroupVersion.Group
	if syncerOf(s.flux).helm {
		group = helmv2.GroupVersion.Group
	}
	for _, w := range workloads {
		key := client.ObjectKey{Namespace: w.Namespace, Name: w.Name}
		_, err := s.workloadViews[appliedViewKey{w.Kind, group}].Get(ctx, s.conn, key)
		// The cache may lag behind the apply, and a kubeconfig that is limited to some namespaces cannot fill it.
		if apierrors.IsNotFound(err) || errors.Is(err, members.ErrNotWatched) {
			err = s.conn.Get(ctx, key, &metav1.PartialObjectMetadata{APIVersion: appsv1.SchemeGroupVersion.String(), Kind: w.Kind})
		}
		if apierrors.IsNotFound(err) {
			missing = append(missing, w.Kind+" "+key.String())
		} else if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
	}
	return missing, nil
}

func (s *scope) describeDeletedWorkload(workload string) string {
	command := "kustomization"
	if syncerOf(s.flux).helm {
		command = "helmrelease --force"
	}
	return fmt.Sprintf("%s no longer exists; to restore it, run `flux reconcile %s -n %s %s`", workload, command, s.target.Namespace, s.target.Name)
}

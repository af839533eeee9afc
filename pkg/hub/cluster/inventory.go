package cluster

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"
	capi "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/served"
)

// ClusterAPIKind is the kind of Cluster API's clusters.
var ClusterAPIKind = capi.GroupVersion.WithKind(capi.ClusterKind)

// Candidate is a cluster that a Fleet can have as a member, whichever kind of object stands for it.
type Candidate struct {
	v1alpha1.ClusterRef
	Labels     map[string]string
	Kubeconfig v1alpha1.KubeconfigRef
	// Provisioning is true while the cluster is not fit to join.
	Provisioning bool
	Paused       bool
	Leaving      bool
}

func fromAttached(c *v1alpha1.AttachedCluster) Candidate {
	return Candidate{
		Name: c.Name, Kind: v1alpha1.AttachedClusterKind,
		Labels:     c.Labels,
		Kubeconfig: c.Spec.Kubeconfig,
		Leaving:    !c.DeletionTimestamp.IsZero(),
	}
}

// kubeconfigSuffix ends the name of the Secret that Cluster API keeps for each Cluster.
const kubeconfigSuffix = "-kubeconfig"

func fromClusterAPI(c *capi.Cluster) Candidate {
	_, annotated := c.Annotations[capi.PausedAnnotation]
	paused := annotated || ptr.Deref(c.Spec.Paused, false)
	return Candidate{
		Name: c.Name, Kind: v1alpha1.ClusterAPIKind,
		Labels:       c.Labels,
		Kubeconfig:   v1alpha1.KubeconfigRef{Name: c.Name + kubeconfigSuffix, Key: "value"},
		Provisioning: !meta.IsStatusConditionTrue(c.Status.Conditions, capi.ClusterAvailableCondition),
		Paused:       paused,
		// `clusterctl move` deletes the paused object of a cluster that lives on, and must not start a hand-back.
		Leaving: !c.DeletionTimestamp.IsZero() && !paused,
	}
}

// Attached lists the AttachedClusters of a namespace.
func Attached(ctx context.Context, cache client.Reader, namespace string) ([]Candidate, error) {
	var list v1alpha1.AttachedClusterList
	if err := cache.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing AttachedClusters: %w", err)
	}
	return candidates(list.Items, fromAttached), nil
}

// Provisioned lists Cluster API's clusters in a namespace. Without Cluster API there are none.
func Provisioned(ctx context.Context, cache client.Reader, namespace string) ([]Candidate, error) {
	if installed, err := served.Installed(ctx, cache, ClusterAPIKind); !installed {
		return nil, err
	}
	// A cache that cannot list never syncs, and would hold the worker for good.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	var list capi.ClusterList
	if err := cache.List(ctx, &list, client.InNamespace(namespace)); err != nil {
		return nil, fmt.Errorf("listing Cluster API's clusters: %w", err)
	}
	return candidates(list.Items, fromClusterAPI), nil
}

func candidates[T any](items []T, from func(*T) Candidate) []Candidate {
	all := make([]Candidate, len(items))
	for i := range items {
		all[i] = from(&items[i])
	}
	return all
}

// FleetsIn lists the Fleets that a change to a cluster of the namespace may concern.
func FleetsIn(ctx context.Context, cache client.Reader, namespace string) (requests []reconcile.Request) {
	var list v1alpha1.FleetList
	if err := cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		log.FromContext(ctx).Error(err, "Cannot list the Fleets of a namespace")
	}
	for i := range list.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])})
	}
	return requests
}

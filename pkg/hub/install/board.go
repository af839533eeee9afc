package install

import (
	"context"
	"sync"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Report is what was last seen of one member's install.
type Report struct {
	// Generation and Enabled are what the Fleet asked for at the time.
	Generation int64
	Enabled    bool

	Status v1alpha1.InstallStatus
	// Problem is empty when the cluster has what the Fleet asks for.
	Problem string
	// unsettled takes one of the Fleet's places for upgrades.
	unsettled bool
}

func (r *Report) setHealth(h health) { r.Problem, r.Status.Upgrading = h.problem, h.upgrading }

// Board carries reports to the Fleet's reconciler, which is the one writer of a Fleet's status and waits for no
// member. All of it is read again from the members after a restart. The zero value is ready for use.
type Board struct {
	mu      sync.Mutex
	reports map[client.ObjectKey]map[v1alpha1.ClusterRef]Report
	fleets  workqueue.TypedRateLimitingInterface[reconcile.Request]
}

// Current returns the member's report, if it is about what the Fleet asks for now.
func (b *Board) Current(fleet *v1alpha1.Fleet, member v1alpha1.Member) (Report, bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	report, ok := b.reports[client.ObjectKeyFromObject(fleet)][member.ClusterRef]
	return report, ok && report.Generation == fleet.Generation && report.Enabled == member.RolloutEnabled
}

// Changes wakes the Fleets whose reports change.
func (b *Board) Changes() source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.fleets = queue
		return nil
	})
}

func (b *Board) post(at site, report Report) {
	b.mu.Lock()
	defer b.mu.Unlock()
	reports := b.of(at.fleet)
	if reports[at.cluster] != report && b.fleets != nil {
		b.fleets.Add(reconcile.Request{NamespacedName: at.fleet})
	}
	reports[at.cluster] = report
}

func (b *Board) drop(at site) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if delete(b.reports[at.fleet], at.cluster); len(b.reports[at.fleet]) == 0 {
		delete(b.reports, at.fleet)
	}
}

func (b *Board) of(fleet client.ObjectKey) map[v1alpha1.ClusterRef]Report {
	if b.reports == nil {
		b.reports = map[client.ObjectKey]map[v1alpha1.ClusterRef]Report{}
	}
	if b.reports[fleet] == nil {
		b.reports[fleet] = map[v1alpha1.ClusterRef]Report{}
	}
	return b.reports[fleet]
}

// admit gives a member one of the Fleet's places for upgrades, which it keeps until it is healthy again. So a bad
// version stops at the first few clusters. After a restart, a member that has yet to report may be holding a place.
func (b *Board) admit(at site, fleet *v1alpha1.Fleet, places int32) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	reports := b.of(at.fleet)
	for _, other := range fleet.Status.Clusters {
		report, reported := reports[other.ClusterRef]
		unknown := !reported && other.Install.Owned && other.Reachable
		if other.ClusterRef != at.cluster && (report.unsettled || unknown) {
			places--
		}
	}
	own := reports[at.cluster]
	own.unsettled = own.unsettled || places > 0
	reports[at.cluster] = own
	return own.unsettled
}

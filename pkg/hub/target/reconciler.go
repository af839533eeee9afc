// Package target brings one sync policy on one cluster to the release that the plan wants there, and gives the verdict.
//
// The order of its writes is what keeps a revision from serving unanalysed: rollouts that end are handed back, then
// the agent is told the release, and only when it is ready does the pin move.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/keymutex"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
	"github.com/pennant-cd/pennant/pkg/render"
	"github.com/pennant-cd/pennant/pkg/tenancy"
)

type reconciler struct {
	hub    client.Client
	cache  client.Reader
	live   client.Reader
	pool   *members.Pool
	argo   *members.View[*unstructured.Unstructured]
	shard  labels.Selector
	events events.EventRecorder
	// hubAccount is the service account of policies with no destination.
	hubAccount string
	// hubID tells this hub's WorkloadRollouts from those of another hub.
	hubID         string
	workloadViews appliedViews
	// helmClaimLocks serialise the check of a Helm release's claim and the write that takes it.
	helmClaimLocks keymutex.KeyMutex
}

// scope is one reconcile of one Target. The Application, the Fleet and the Release are the cache's own.
type scope struct {
	*reconciler
	now    time.Time
	stored *v1alpha1.Target // as the API has it
	target *v1alpha1.Target // with the status that this reconcile builds
	spec   *v1alpha1.TargetSpec

	app    *v1alpha1.Application // nil if it is gone
	fleet  *v1alpha1.Fleet       // empty if it is gone, or for the hub itself
	member *v1alpha1.Member      // nil if the Fleet does not list the cluster
	flux   render.FluxObject     // nil if there is none
	conn   *members.Conn
	wake   time.Duration
	// secrets are the values that are kept out of the status. They are read only while Flux fails.
	secrets [][]byte
	// deletedWorkload describes an applied workload that no longer exists.
	deletedWorkload string
}

// stop ends a reconcile early with a phase to show. A watch says when it is worth going on.
type stop struct {
	phase           v1alpha1.TargetPhase
	reason, message string
}

func (s stop) Error() string { return s.message }

func pending(reason, format string, args ...any) error {
	return stop{v1alpha1.TargetPending, reason, fmt.Sprintf(format, args...)}
}

func blocked(reason, format string, args ...any) error {
	return stop{v1alpha1.TargetBlocked, reason, fmt.Sprintf(format, args...)}
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	stored := &v1alpha1.Target{}
	if err := r.hub.Get(ctx, request.NamespacedName, stored); err != nil || !r.shard.Matches(labels.Set(stored.Labels)) {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	s := &scope{reconciler: r, now: time.Now(), stored: stored, target: stored.DeepCopy(), spec: &stored.Spec}
	if err := s.read(ctx); err != nil {
		return reconcile.Result{}, err
	}
	var err error
	if stored.DeletionTimestamp == nil {
		s.beginAttempt()
		err = s.advance(ctx)
	} else if err = s.finalize(ctx); err == nil {
		return reconcile.Result{}, nil
	}
	if errors.Is(err, members.ErrConnecting) {
		return reconcile.Result{}, nil // nothing is known yet, so the status stays as the last process left it
	}
	if err = errors.Join(s.explain(err), s.saveStatus(ctx)); err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: s.wake}, nil
}

func (s *scope) read(ctx context.Context) (err error) {
	s.app, s.fleet = &v1alpha1.Application{}, &v1alpha1.Fleet{}
	if err = s.cache.Get(ctx, s.key(s.spec.Application), s.app, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		s.app = nil
	} else if err != nil {
		return err
	}
	if s.spec.Fleet == "" {
		s.member = &v1alpha1.Member{}
	} else if err = s.cache.Get(ctx, s.key(s.spec.Fleet), s.fleet, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return err
	}
	if i := slices.IndexFunc(s.fleet.Status.Clusters, func(m v1alpha1.Member) bool { return m.Name == s.spec.Cluster }); i >= 0 {
		s.member = &s.fleet.Status.Clusters[i]
	}
	s.flux, err = s.readFlux(ctx, s.target.Name)
	return err
}

func (s *scope) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.target.Namespace, Name: name}
}

func (s *scope) memberKey() members.Key {
	return members.Key{Namespace: s.target.Namespace, Name: s.spec.Cluster, Kind: s.spec.ClusterKind}
}

func (s *scope) connect() (err error) {
	if s.spec.Fleet != "" {
		s.conn, err = s.pool.Get(s.memberKey())
	}
	return err
}

func (s *scope) heldByFleet() bool {
	return s.fleet.DecodeError != "" || s.fleet.Spec.Hold.Holds(s.spec.Cluster) || s.member != nil && s.member.Held
}

// limits returns what the admin allows the policy. The Fleet may have changed since the Release was admitted.
func (s *scope) limits(policy *v1alpha1.SyncPolicy) (limits v1alpha1.Tenancy, err error) {
	if limits = s.fleet.Spec.Tenancy; s.spec.Fleet == "" {
		limits, err = tenancy.OnHub(s.hubAccount)
	}
	return limits, cmp.Or(err, tenancy.CheckPolicy(policy, s.target.Namespace, limits))
}

// advance takes the next steps towards the wanted release, and judges it.
func (s *scope) advance(ctx context.Context) error {
	switch {
	case s.app == nil || s.app.DeletionTimestamp != nil:
		return pending(v1alpha1.ReasonDeleting, "the Application is being deleted")
	case s.app.DecodeError != "" || s.fleet.DecodeError != "":
		return blocked(v1alpha1.ReasonInvalidSpec, "the Application or its Fleet cannot be decoded; correct this value: %s", cmp.Or(s.app.DecodeError, s.fleet.DecodeError))
	case s.member == nil:
		return blocked(v1alpha1.ReasonAwaitingFleet, "Fleet %s does not exist, or does not list this cluster", s.spec.Fleet)
	}
	if err := s.connect(); err != nil {
		return err
	}
	if err := s.recordClusterID(ctx); err != nil {
		return err
	}
	// A hold begins before the plan has passed it on, and ends only after the plan has said what comes next.
	held := s.spec.Held || s.heldByFleet() || s.app.Spec.Hold.Holds(s.spec.Cluster)
	switch {
	case s.spec.Release == 0 && held:
		return errHeld
	case s.spec.Release == 0:
		return pending(v1alpha1.ReasonAwaitingWave, "waiting for its turn in wave %s", s.spec.Wave)
	}
	release := &v1alpha1.Release{}
	if err := s.hub.Get(ctx, s.key(v1alpha1.ReleaseName(s.spec.Application, s.spec.Release)), release, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		return pending(v1alpha1.ReasonAwaitingWave, "release %d was deleted; the cluster stays as it is until it is sent another", s.spec.Release)
	} else if err != nil {
		return err
	}
	if release.DecodeError != "" {
		return blocked(v1alpha1.ReasonInvalidSpec, "Release %s cannot be decoded; delete it: %s", release.Name, release.DecodeError)
	}
	if release.Spec.Snapshot.Policy(s.spec.Policy) == nil {
		return s.retire(ctx, held)
	}
	want, err := s.render(release)
	if err != nil {
		return err
	}

	return s.applyRelease(ctx, want, held)
}

// applyRelease writes what the wanted release needs next, and judges the result.
func (s *scope) applyRelease(ctx context.Context, want *wanted, held bool) error {
	// What is under way is watched and judged even while nothing may be written.
	obstacle := errHeld
	if !held {
		obstacle = s.prepare(ctx, want)
	}
	if obstacle != nil && !errors.As(obstacle, new(stop)) {
		return obstacle
	}
	workloads, err := s.syncWorkloads(ctx, want, obstacle == nil)
	if err != nil {
		return err
	}
	if obstacle == nil {
		if err := s.syncFlux(ctx, want, workloads); err != nil {
			return err
		}
	}
	if err := errors.Join(s.retryAfterOutage(ctx, want, obstacle == nil), s.readSecrets(ctx)); err != nil {
		return err
	}
	if s.deletedWorkload, err = s.findDeletedWorkload(ctx, want); err != nil {
		return err
	}
	s.judge(want, workloads, obstacle)
	return s.recheck(ctx, want, obstacle == nil)
}

var errHeld = pending(v1alpha1.ReasonHeld, "the cluster is held")

// prepare does what must come before the agent hears of the release. It returns a stop if that is not over yet.
func (s *scope) prepare(ctx context.Context, want *wanted) error {
	if s.spec.SuspendSync {
		return cmp.Or(s.suspendFlux(ctx, true), pending(v1alpha1.ReasonSyncSuspended, "the sync policy is suspended"))
	}
	if err := s.checkHelmClaim(ctx, want); err != nil {
		return err
	}
	if want.release.Spec.Snapshot.Withheld {
		if err := s.suspendFlux(ctx, true); err != nil {
			return err
		}
	}
	if err := s.endRollouts(ctx, want.keeps, handBack); err != nil {
		return err
	}
	switch {
	case want.release.Spec.Snapshot.Withheld:
		return blocked(v1alpha1.ReasonRevisionWithheld, "%s has failed, and no earlier revision is known to be good; push a new revision", want.revision)
	case want.unguarded != "" && want.applyID != s.target.Status.ServingApplyID && s.spec.Purpose != v1alpha1.PurposeReturn:
		return blocked(v1alpha1.ReasonRolloutNotEnabled,
			"%s has a rollout, but rollouts are not enabled on this cluster; have the Fleet's spec.plugin.flagger select it, or remove the rollout", want.unguarded)
	}
	return s.awaitPolicies(ctx)
}

// awaitPolicies returns a stop until the policies that go first in this cluster have passed this attempt.
func (s *scope) awaitPolicies(ctx context.Context) error {
	if s.target.Status.Outcome != "" {
		return nil
	}
	for _, policy := range s.spec.After {
		other := &v1alpha1.Target{}
		err := s.hub.Get(ctx, s.key(v1alpha1.TargetName(s.spec.Application, policy, s.spec.Cluster)), other, client.UnsafeDisableDeepCopy)
		if client.IgnoreNotFound(err) != nil {
			return err
		}
		if other.Status.Attempt != s.spec.Attempt || other.Status.Outcome != v1alpha1.OutcomePassed {
			return pending(v1alpha1.ReasonAwaitingPolicy, "waiting for sync policy %s", policy)
		}
	}
	return nil
}

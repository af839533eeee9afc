package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

// recheck is how often a waiting upgrade or uninstall looks at the caches again.
const recheck = 2 * time.Second

type reconciler struct {
	Options
	hub   client.Client
	pool  *members.Pool
	board *Board
	views views
}

// visit is one reconcile of one member.
type visit struct {
	*reconciler
	site
	object *v1alpha1.Fleet // the cache's own copy
	member v1alpha1.Member
	plugin v1alpha1.FlaggerPlugin

	conn    *members.Conn
	seen    seen
	report  Report
	waiting bool
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	v := &visit{reconciler: r, site: siteOf(request), object: &v1alpha1.Fleet{}}
	if err := r.hub.Get(ctx, v.fleet, v.object, client.UnsafeDisableDeepCopy); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	if !v.findMember() {
		r.board.drop(v.site)
		return reconcile.Result{}, nil
	}
	if _, current := v.object.Members(); !current {
		return reconcile.Result{}, nil
	}
	v.report = Report{Generation: v.object.Generation, Enabled: v.member.RolloutEnabled, Status: v.member.Install}

	err := v.run(ctx)
	switch {
	case errors.Is(err, members.ErrConnecting), errors.Is(err, members.ErrNotConnected):
		return reconcile.Result{}, nil
	case errors.Is(err, members.ErrSlow), apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
		return reconcile.Result{RequeueAfter: recheck}, nil
	case err != nil:
		v.report.setHealth(health{problem: fmt.Sprintf("%.400s", err)})
	}
	r.board.post(v.site, v.report)
	if err == nil && v.waiting {
		return reconcile.Result{RequeueAfter: recheck}, nil
	}
	return reconcile.Result{}, err
}

func (v *visit) findMember() bool {
	for _, list := range [][]v1alpha1.Member{v.object.Status.Clusters, v.object.Status.Leaving} {
		if i := slices.IndexFunc(list, func(m v1alpha1.Member) bool { return m.ClusterRef == v.cluster }); i >= 0 {
			v.member = list[i]
			return Concerns(v.object, v.member) && v.Shard.Matches(labels.Set(v.object.Labels))
		}
	}
	return false
}

// Concerns reports whether the Fleet wants an install in the member, or may have made one.
func Concerns(fleet *v1alpha1.Fleet, member v1alpha1.Member) bool {
	return member.RolloutEnabled || controllerutil.ContainsFinalizer(fleet, Finalizer)
}

func (v *visit) run(ctx context.Context) (err error) {
	if plugin := v.object.Spec.Plugin.Flagger; plugin != nil {
		v.plugin = *plugin
	}
	v.plugin = v.plugin.WithDefaults()
	release := &helmv2.HelmRelease{}
	if err := v.hub.Get(ctx, releaseKey(v.site), release); apierrors.IsNotFound(err) {
		release = nil
	} else if err != nil {
		return err
	}
	if v.conn, err = v.pool.Get(v.key()); err == nil {
		v.seen, err = v.views.observe(ctx, v.conn, v.plugin)
	}
	v.seen.release = release
	owned := err == nil && v.seen.ownedBy(v.site, v.object.UID)

	disowned := err == nil && !owned
	if !v.member.RolloutEnabled && (disowned || abandoned(v.object) || v.pool.State(v.key()).Reason == members.ReasonGone) {
		return v.walkAway(ctx, owned)
	}
	if err != nil {
		return err
	}
	v.report.Status = v.seen.status(owned)
	if !v.member.RolloutEnabled {
		return v.uninstall(ctx)
	}
	return v.install(ctx, owned)
}

func (v *visit) install(ctx context.Context, owned bool) error {
	flagger, err := flaggerBundle(v.plugin, v.site, v.member.Kubeconfig)
	if err != nil {
		return err
	}
	components := v.seen.components(v.plugin, wanted{flagger, agentBundle(v.plugin, v.AgentImage), loaderBundle(v.plugin)})
	current := v.seen.getHealth(v.plugin, components, owned)
	v.report.setHealth(cmp.Or(current, v.seen.checkFlaggerVersion(v.plugin)))
	v.waiting = current.upgrading // Its deadline passes without an event.
	unclaimed := v.seen.claim == nil && claimable(components)
	if !owned && !unclaimed {
		return nil
	}
	next := v.seen.next(v.plugin, components)
	v.report.unsettled = next.unsettled
	switch work := unclaimed || len(next.install)+len(next.upgrade) > 0 || next.dropLoader; {
	case !work:
		return nil
	case v.member.Held:
		v.report.setHealth(health{problem: "the cluster is held, so its install is not brought up to date", upgrading: !current.isFault()})
		return nil
	case unclaimed:
		v.report.setHealth(health{problem: "claiming the install"})
		return v.claim(ctx)
	case len(next.install) > 0:
		v.report.setHealth(health{problem: "installing " + next.install[0].name, upgrading: current.upgrading})
		return v.apply(ctx, next.install)
	}
	v.report.Status.Upgrading = !current.isFault()
	return v.upgrade(ctx, next)
}

func (v *visit) upgrade(ctx context.Context, next step) error {
	workload, err := v.analysing(ctx, v.conn)
	switch {
	case err != nil:
		return err
	case workload != "":
		v.wait("an upgrade waits for the analysis of " + workload)
		return nil
	case !v.board.admit(v.site, v.object, v.plugin.MaxConcurrentUpgrades):
		v.wait("an upgrade waits for other clusters to be healthy; see spec.plugin.flagger.maxConcurrentUpgrades")
		return nil
	}
	v.report.Problem, v.report.unsettled = "upgrading", true
	if next.dropLoader {
		if err := v.removeLoader(ctx); err != nil {
			return err
		}
	}
	return v.apply(ctx, next.upgrade)
}

func (v *visit) wait(why string) { v.report.Problem, v.waiting = why, true }

// claim makes this Fleet the owner, unless another is first. The watch on the claim brings the next reconcile.
func (v *visit) claim(ctx context.Context) error {
	fleet := v.object.DeepCopy()
	if controllerutil.AddFinalizer(fleet, Finalizer) {
		if err := v.hub.Patch(ctx, fleet, client.MergeFromWithOptions(v.object, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
	}
	if err := v.conn.Create(ctx, namespace(AgentNamespace)); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return v.conn.Create(ctx, &corev1.ConfigMap{
		Namespace: AgentNamespace, Name: claimName,
		Data: claimData(v.site, fleet.UID),
	})
}

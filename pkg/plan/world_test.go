package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/plan"
)

// world is a hub and its members in memory. Stored Releases and Targets are replaced, never changed, as in a cache.
type world struct {
	testing.TB
	now, startedAt time.Time
	app            *v1alpha1.Application
	policies       []v1alpha1.SyncPolicy
	fleet          *v1alpha1.Fleet
	history        plan.History
	targets        []*v1alpha1.Target
	// faults says how a revision fails in a cluster, under "revision@cluster".
	faults map[string]string
	// sick are the clusters in which the latest release has turned unhealthy.
	sick map[string]int32
	// broken are the clusters in which every attempt fails, a rollback too.
	broken map[string]bool
	// analyses counts those that ended, by cluster.
	analyses map[string]int
	last     plan.Decision
}

// monday is 08:00 UTC, and 09:00 in Berlin.
var monday = time.Date(2027, time.January, 4, 8, 0, 0, 0, time.UTC)

// newWorld has release 1 serving in the clusters, whose names start with their label env. The strategy is YAML.
func newWorld(t testing.TB, strategy string, clusters ...string) *world {
	t.Helper()
	w := emptyWorld(t, clusters...)
	w.push("v1")
	w.settle()
	w.strategy(strategy)
	w.settle()
	return w
}

func emptyWorld(t testing.TB, clusters ...string) *world {
	w := &world{
		TB: t, now: monday, fleet: &v1alpha1.Fleet{}, faults: map[string]string{}, sick: map[string]int32{}, broken: map[string]bool{}, analyses: map[string]int{},
		app: &v1alpha1.Application{Name: "shop", Spec: v1alpha1.ApplicationSpec{
			Source:      v1alpha1.ApplicationSource{GitRepository: &sourcev1.GitRepositorySpec{}},
			Destination: &v1alpha1.Destination{Fleet: "main"},
		}},
	}
	w.setPolicies("web")
	w.listed(true)
	for _, name := range clusters {
		w.join(name)
	}
	return w
}

func (w *world) strategy(text string) {
	w.Helper()
	w.app.Spec.Strategy = nil
	if err := yaml.UnmarshalStrict([]byte("{"+text+"}"), &w.app.Spec.Strategy); err != nil {
		w.Fatal(err)
	}
}

// setPolicies has the first policy depend on the third, if there is one.
func (w *world) setPolicies(names ...string) {
	w.app.Spec.SyncPolicies = nil
	for _, name := range names {
		w.app.Spec.SyncPolicies = append(w.app.Spec.SyncPolicies, v1alpha1.SyncPolicy{Name: name, Kustomization: &v1alpha1.Kustomization{}})
	}
	if len(names) > 2 {
		w.app.Spec.SyncPolicies[0].Kustomization.DependsOn = []v1alpha1.PolicyReference{{Name: names[2]}}
	}
	w.policies = w.app.Policies()
}

// listed says whether the Fleet vouches for its list of members.
func (w *world) listed(whole bool) {
	w.fleet.Status.Conditions = []metav1.Condition{{Type: v1alpha1.MembersResolvedCondition, Status: metav1.ConditionFalse}}
	if whole {
		w.fleet.Status.Conditions[0].Status = metav1.ConditionTrue
	}
}

func (w *world) join(name string) {
	member := v1alpha1.Member{Labels: map[string]string{"env": strings.TrimRight(name, "0123456789")}}
	member.Name, member.Reachable = name, true
	w.fleet.Status.Clusters = append(w.fleet.Status.Clusters, member)
}

func (w *world) member(name string) *v1alpha1.Member {
	for i := range w.fleet.Status.Clusters {
		if w.fleet.Status.Clusters[i].Name == name {
			return &w.fleet.Status.Clusters[i]
		}
	}
	return nil
}

func (w *world) held(cluster string) bool {
	member := w.member(cluster)
	return w.app.Spec.Hold.Holds(cluster) || member != nil && member.Held
}

func (w *world) snapshot(revision string) v1alpha1.Snapshot {
	return v1alpha1.Snapshot{Revisions: []v1alpha1.Revision{{ID: revision}}, Source: w.app.Spec.Source, SyncPolicies: w.policies}
}

// push makes a Release of a revision that fails as the faults say: pairs of a cluster and a reason.
func (w *world) push(revision string, faults ...string) {
	for pair := range slices.Chunk(faults, 2) {
		w.faults[revision+"@"+pair[0]] = pair[1]
	}
	release := &v1alpha1.Release{Spec: v1alpha1.ReleaseSpec{Number: 1, Snapshot: w.snapshot(revision)}}
	if latest := w.history.Latest(); latest != nil {
		release.Spec.Number = latest.Spec.Number + 1
	}
	w.history = append(w.history, release)
}

func (w *world) command(command v1alpha1.Command) {
	latest := *w.history.Latest()
	command.User = "ann"
	latest.Spec.Commands = append(slices.Clip(latest.Spec.Commands), command)
	w.history[len(w.history)-1] = &latest
}

func (w *world) status() *v1alpha1.ReleaseStatus { return &w.history.Latest().Status }

func (w *world) decide(targets []*v1alpha1.Target) plan.Decision {
	fleets := map[string]*v1alpha1.Fleet{}
	if w.fleet.DeletionTimestamp == nil {
		fleets["main"] = w.fleet
	}
	w.last = plan.Decide(plan.State{Now: w.now, StartedAt: w.startedAt, Application: w.app, Policies: w.policies, Fleets: fleets, History: w.history, Targets: targets})
	return w.last
}

func (w *world) storeStatus(i int, status v1alpha1.ReleaseStatus) {
	release := *w.history[i]
	release.Status = status
	w.history[i] = &release
}

func (w *world) index(name string) int {
	return slices.IndexFunc(w.targets, func(t *v1alpha1.Target) bool { return t.Name == name })
}

func (w *world) storeTarget(t *v1alpha1.Target) {
	if t.UID == "" {
		t.UID = "stored"
		w.targets = append(w.targets, t)
	} else {
		w.targets[w.index(t.Name)] = t
	}
}

func (w *world) deleteTarget(t *v1alpha1.Target) {
	i := w.index(t.Name)
	w.targets = slices.Delete(w.targets, i, i+1)
}

// reconcile stores a whole decision, and reports whether a Target changed.
func (w *world) reconcile() bool {
	d := w.decide(w.targets)
	for i, status := range d.Statuses {
		w.storeStatus(i, status)
	}
	for _, t := range d.Write {
		w.storeTarget(t)
	}
	for _, t := range d.Delete {
		w.deleteTarget(t)
	}
	return len(d.Write)+len(d.Delete) > 0
}

// work lets a cluster take its Target as far as it can, or only begin on it. It reports whether the status changed.
func (w *world) work(i int, finish bool) bool {
	t := w.targets[i]
	spec, status, member := &t.Spec, t.Status, w.member(t.Spec.Cluster)
	if status.Attempt != spec.Attempt {
		status.Attempt, status.Outcome, status.Unhealthy = spec.Attempt, "", ""
		if spec.Purpose != v1alpha1.PurposeReturn {
			status.Failure = nil
		}
	}
	status.Phase, status.UnreachableSince = v1alpha1.TargetProgressing, nil
	release := w.history.Find(spec.Release)
	// Flux keeps at a rollback, which may yet pass.
	open := status.Outcome == "" || status.Outcome == v1alpha1.OutcomeFailed && spec.Purpose == v1alpha1.PurposeReturn
	switch {
	case member == nil || !member.Reachable:
		status.Phase, status.UnreachableSince = v1alpha1.TargetUnknown, cmp.Or(t.Status.UnreachableSince, &metav1.Time{Time: w.now})
	case spec.Release == 0:
		status.Phase = v1alpha1.TargetPending
	case release != nil && open && finish && !spec.Held && !w.held(spec.Cluster) && w.mayFollow(spec):
		w.analyse(spec, &status, release)
	}
	switch {
	case status.Phase == v1alpha1.TargetUnknown:
	case status.Outcome == v1alpha1.OutcomeFailed:
		status.Phase = v1alpha1.TargetFailed
	case status.Outcome == "" || release == nil:
	case release.Spec.Snapshot.Policy(spec.Policy) == nil:
		status.Phase, status.Rechecked = v1alpha1.TargetRemoved, spec.Recheck
	case w.sick[spec.Cluster] == spec.Release:
		status.Phase, status.Unhealthy = v1alpha1.TargetPromoted, "no pod is ready"
	default:
		status.Phase, status.Unhealthy, status.Rechecked = v1alpha1.TargetPromoted, "", spec.Recheck
	}
	if was := &t.Status; was.Attempt == status.Attempt && was.Outcome == status.Outcome && was.Phase == status.Phase &&
		was.Unhealthy == status.Unhealthy && was.Rechecked == status.Rechecked {
		return false
	}
	w.targets[i] = &v1alpha1.Target{ObjectMeta: t.ObjectMeta, Spec: t.Spec, Status: status}
	return true
}

func (w *world) mayFollow(spec *v1alpha1.TargetSpec) bool {
	return spec.Abort || !slices.ContainsFunc(spec.After, func(policy string) bool {
		return !slices.ContainsFunc(w.targets, func(t *v1alpha1.Target) bool {
			return t.Spec.Cluster == spec.Cluster && t.Spec.Policy == policy && t.Status.Attempt == spec.Attempt && t.Status.Outcome == v1alpha1.OutcomePassed
		})
	})
}

func (w *world) analyse(spec *v1alpha1.TargetSpec, status *v1alpha1.TargetStatus, release *v1alpha1.Release) {
	var fault string
	analysed := !spec.SkipAnalysis && spec.Policy == "web"
	if analysed {
		fault = w.faults[release.Spec.Snapshot.Revisions[0].ID+"@"+spec.Cluster]
	}
	switch {
	case spec.Abort:
		fault = v1alpha1.ReasonAborted
	case w.broken[spec.Cluster]:
		fault = v1alpha1.ReasonApplyFailed
	case fault == "" && analysed && spec.HoldPromotion:
		status.Phase = v1alpha1.TargetAwaitingApproval
		return
	case analysed:
		w.analyses[spec.Cluster]++
	}
	if status.Outcome = v1alpha1.OutcomeFailed; fault == "" {
		status.Outcome, status.Serving = v1alpha1.OutcomePassed, spec.Release
	} else {
		status.Failure = &v1alpha1.TargetFailure{Release: spec.Release, Reason: fault, Message: "it broke"}
	}
}

// step lets every cluster finish, but for those that are slow, and plans once. It reports whether anything changed.
func (w *world) step(slow ...string) (changed bool) {
	for i, t := range w.targets {
		changed = w.work(i, !slices.Contains(slow, t.Spec.Cluster)) || changed
	}
	return w.reconcile() || changed
}

// settle goes on until nothing changes without time passing.
func (w *world) settle(slow ...string) {
	w.Helper()
	for range 100 {
		if !w.step(slow...) {
			return
		}
	}
	w.Fatalf("it never settles: %s", w)
}

func (w *world) sleep(d time.Duration) {
	w.now = w.now.Add(d)
}

// String is like "Progressing Held a:2 b:1>2": the phase, the reason, and what each cluster serves and is sent.
func (w *world) String() string {
	clusters := map[string]string{}
	for _, t := range w.targets {
		if t.Spec.Policy == "web" {
			if clusters[t.Spec.Cluster] = fmt.Sprint(t.Status.Serving); t.Spec.Release != t.Status.Serving {
				clusters[t.Spec.Cluster] += fmt.Sprint(">", t.Spec.Release)
			}
		}
	}
	text := fmt.Sprint(w.status().Phase, " ", w.status().Reason)
	for _, name := range slices.Sorted(maps.Keys(clusters)) {
		text += " " + name + ":" + clusters[name]
	}
	return text
}

// want settles, and compares the String.
func (w *world) want(text string, slow ...string) {
	w.Helper()
	if w.settle(slow...); w.String() != text {
		w.Fatalf("got  %s (%s)\nwant %s", w, w.status().Message, text)
	}
}

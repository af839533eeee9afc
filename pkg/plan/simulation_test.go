package plan_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/plan"
)

const histories, shares, events = 10_000, 4, 50

// TestRandomHistories checks every write of the planner against a record of its own, in which only clusters give verdicts.
func TestRandomHistories(t *testing.T) {
	for share := range uint64(shares) {
		t.Run(fmt.Sprint(share), func(t *testing.T) {
			t.Parallel()
			reached := map[string]int{}
			for seed := share; seed < histories; seed += shares {
				newSimulation(t, seed, reached).run()
			}
			// A simulation that never gets anywhere would pass every check.
			for _, state := range []string{"Succeeded", "Halted", "RolledBack", "Superseded", "Advance", "Join", "Return", "later wave", "delete", "expiry", "relabel", "lost wave"} {
				if reached[state] < histories/shares/20 {
					t.Errorf("%q was reached only %d times", state, reached[state])
				}
			}
		})
	}
}

type simulation struct {
	*world
	*rand.Rand
	seed    uint64
	story   []any
	reached map[string]int
	waves   []v1alpha1.Wave
	// cache is the Targets as the planner reads them: with its own writes, but with statuses that may be behind.
	cache []*v1alpha1.Target
	// passed are the Targets that have really passed a release.
	passed map[verdict]bool
	// joined is the latest release when a cluster joined.
	joined map[string]int32
}

type verdict struct {
	cluster, policy string
	release         int32
}

var envs = []string{"a", "b", "c"}

func newSimulation(t *testing.T, seed uint64, reached map[string]int) *simulation {
	s := &simulation{
		world: emptyWorld(t), Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed, reached: reached,
		passed: map[verdict]bool{}, joined: map[string]int32{},
	}
	strategy := &v1alpha1.Strategy{}
	if s.chance(4) {
		strategy.OnFailure = v1alpha1.FailureHalt
	}
	if s.chance(4) {
		strategy.MaxFailed = new(intstr.FromInt32(1))
	}
	if s.chance(4) {
		strategy.MaxUnreachable = new(intstr.FromInt32(1))
	}
	for _, env := range envs {
		wave := v1alpha1.Wave{Name: env, Approval: s.chance(6), PromotionApproval: s.chance(8),
			ClusterSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"env": env}}}
		if s.chance(2) {
			wave.MaxConcurrent = new(intstr.FromInt32(1))
		}
		if s.chance(4) {
			wave.Soak = &metav1.Duration{Duration: time.Minute}
		}
		if (wave.Approval || wave.PromotionApproval) && s.chance(3) {
			wave.ApprovalTimeout = &metav1.Duration{Duration: time.Hour}
		}
		if s.chance(10) {
			wave.Windows = []v1alpha1.Window{{Start: "08:00", End: "10:00"}}
		}
		s.waves = append(s.waves, wave)
	}
	strategy.Waves, s.app.Spec.Strategy = s.waves, strategy
	for range 2 + s.IntN(3) {
		s.addCluster()
	}
	return s
}

func (s *simulation) chance(oneIn int) bool { return s.IntN(oneIn) == 0 }

func pick[T any](s *simulation, from ...T) T { return from[s.IntN(len(from))] }

func (s *simulation) tell(what ...any) { s.story = append(s.story, what) }

func (s *simulation) check(ok bool, promise string, about ...any) {
	if !ok {
		s.Helper()
		var story strings.Builder
		for _, line := range s.story[max(0, len(s.story)-45):] {
			fmt.Fprintf(&story, "%+v\n", line)
		}
		s.Fatalf("seed %d: %s: %+v\nnow %s: %s\nstrategy %s\n%s", s.seed, promise, about, s.world, s.status().Message, s.strategyText(), &story)
	}
}

func (s *simulation) strategyText() string {
	text, _ := json.Marshal(s.app.Spec.Strategy) // plain data
	return string(text)
}

func (s *simulation) addCluster() { s.addClusterTo(pick(s, envs...)) }

func (s *simulation) addClusterTo(wave string) {
	name := fmt.Sprint(wave, len(s.joined))
	if s.joined[name] = 0; len(s.history) > 0 {
		s.joined[name] = s.history.Latest().Spec.Number
	}
	s.tell("join", name)
	s.join(name)
}

func (s *simulation) addRelease(bad bool) {
	var faults []string
	for _, member := range s.fleet.Status.Clusters {
		if bad && s.chance(2) {
			faults = append(faults, member.Name, pick(s, breach, breach, v1alpha1.ReasonNoData))
		}
	}
	s.push(fmt.Sprint("v", len(s.story)), faults...)
	s.tell("push", s.history.Latest().Spec.Number, len(s.policies), faults)
}

func (s *simulation) run() {
	if s.addRelease(s.chance(5)); !s.chance(4) {
		s.finish()
	}
	for range events {
		s.happen()
	}

	s.tell("all trouble ends")
	s.app.Spec.Hold, s.fleet.DeletionTimestamp = nil, nil
	s.listed(true)
	clear(s.broken)
	for i := range s.fleet.Status.Clusters {
		s.fleet.Status.Clusters[i].Reachable, s.fleet.Status.Clusters[i].Held = true, false
	}
	s.finish()
	s.checkResult()

	// Whatever has happened, a good release gets everywhere.
	s.addRelease(false)
	s.finish()
	s.checkResult()
	s.check(s.status().Phase == v1alpha1.ReleaseSucceeded && len(s.targets) == len(s.policies)*len(s.fleet.Status.Clusters), "a good release succeeds")
}

func (s *simulation) happen() {
	member := &s.fleet.Status.Clusters[s.IntN(len(s.fleet.Status.Clusters))]
	switch n := s.IntN(100); {
	case n < 62:
		for i := range s.targets {
			if !s.chance(3) {
				s.advance(i, !s.chance(4))
			}
		}
		s.plan(true)
	case n < 70:
		if s.chance(5) {
			s.setPolicies(pick(s, []string{"web"}, []string{"web", "jobs"}, []string{"web", "jobs", "db"})...)
		}
		s.addRelease(s.chance(2))
	case n < 78:
		command := do(pick(s, v1alpha1.ActionApprove, v1alpha1.ActionApprove, v1alpha1.ActionApprovePromotion,
			v1alpha1.ActionAbort, v1alpha1.ActionRetry, v1alpha1.ActionRetry, v1alpha1.ActionPromote, v1alpha1.ActionRollback))
		if command.Wave = pick(s, envs...); s.chance(2) {
			command.To = pick(s, s.history...).Spec.Number
		}
		s.tell("command", command)
		s.command(command)
	case n < 82:
		member.Reachable = !member.Reachable
		s.tell("reachable", member.Name, member.Reachable)
	case n < 85:
		s.app.Spec.Hold = pick(s, nil, nil, &v1alpha1.Hold{All: true}, &v1alpha1.Hold{Clusters: []string{member.Name}})
		member.Held = s.chance(5)
		s.tell("hold", s.app.Spec.Hold, member.Name, member.Held)
	case n < 87:
		s.addCluster()
	case n < 88 && len(s.fleet.Status.Clusters) > 1:
		name := member.Name
		s.tell("leave", name)
		s.fleet.Status.Clusters = slices.DeleteFunc(s.fleet.Status.Clusters, func(m v1alpha1.Member) bool { return m.Name == name })
	case n < 90:
		s.sick[member.Name] = s.history.Latest().Spec.Number
		s.tell("sick", member.Name)
	case n < 92:
		s.broken[member.Name] = !s.broken[member.Name]
		s.tell("broken", member.Name, s.broken[member.Name])
	case n < 94:
		s.planWithoutTheFleet()
	case n < 96:
		s.planWithIncorrectLabel(member)
	default:
		s.sleep(pick(s, time.Minute, time.Minute, time.Hour))
		s.tell("time", s.now)
	}
}

func (s *simulation) advance(i int, finish bool) bool {
	changed := s.work(i, finish)
	if t := s.targets[i]; changed && t.Status.Outcome != "" {
		s.tell("verdict", t.Spec.Cluster, t.Spec.Policy, t.Spec.Release, t.Status.Outcome)
		if t.Status.Outcome == v1alpha1.OutcomePassed {
			s.passed[verdict{t.Spec.Cluster, t.Spec.Policy, t.Spec.Release}] = true
		}
	}
	return changed
}

// planWithIncorrectLabel plans once while a cluster that the running release has seen has another wave's label.
func (s *simulation) planWithIncorrectLabel(member *v1alpha1.Member) {
	if s.plan(false); s.status().Phase != v1alpha1.ReleaseProgressing {
		return
	}
	labels := member.Labels
	member.Labels = map[string]string{"env": pick(s, envs...)}
	s.tell("relabel", member.Name, member.Labels)
	s.reached["relabel"]++
	s.plan(false)
	member.Labels = labels
	s.plan(false)
}

// planWithoutTheFleet is promise 7: an error never causes a delete.
func (s *simulation) planWithoutTheFleet() {
	s.tell("the Fleet cannot be read")
	members := s.fleet.Status.Clusters
	if s.chance(2) {
		s.fleet.DeletionTimestamp = &metav1.Time{}
	} else {
		s.listed(false)
		s.fleet.Status.Clusters = members[:s.IntN(len(members))]
	}
	d := s.decide(s.targets)
	s.fleet.Status.Clusters, s.fleet.DeletionTimestamp = members, nil
	s.listed(true)
	for _, t := range d.Delete {
		s.check(t.Spec.Release == 0 || t.Status.Phase == v1alpha1.TargetRemoved, "an error deletes nothing", t.Spec)
	}
	for _, t := range d.Write {
		s.check(!s.moves(t) || t.Spec.Purpose == v1alpha1.PurposeReturn, "an error sends no cluster forward", t.Spec)
	}
}

// finish lets time pass and approves what waits, until nothing is left to do.
func (s *simulation) finish() {
	for range 100 {
		busy := false
		for i := range s.targets {
			busy = s.advance(i, true) || busy
		}
		if busy = s.plan(false) || busy; busy {
			continue
		}
		waiting := slices.IndexFunc(s.status().Waves, func(w v1alpha1.WaveStatus) bool {
			return w.Clusters > 0 && (w.Phase == v1alpha1.WaveAwaitingApproval || w.Phase == v1alpha1.WaveAwaitingPromotion)
		})
		switch {
		case waiting >= 0 && s.status().Phase == v1alpha1.ReleaseProgressing:
			wave, action := s.status().Waves[waiting], v1alpha1.ActionApprove
			if wave.Phase == v1alpha1.WaveAwaitingPromotion {
				action = v1alpha1.ActionApprovePromotion
			}
			s.tell(action, wave.Name)
			s.command(v1alpha1.Command{Action: action, Wave: wave.Name})
		case s.status().Reason == v1alpha1.ReasonNoClusters && s.status().Phase == v1alpha1.ReleaseProgressing:
			s.reached["lost wave"]++
			s.addClusterTo(s.status().Wave)
		case !s.last.Wake.IsZero():
			s.check(s.last.Wake.After(s.now), "it wakes in the future")
			s.now = s.last.Wake
		default:
			return
		}
	}
	s.check(false, "every history settles")
}

// plan reconciles once. A faulty controller reads statuses that are behind, and is killed between any two writes.
func (s *simulation) plan(faulty bool) (changed bool) {
	stale := faulty && s.chance(3)
	if !stale {
		s.cache = slices.Clone(s.targets)
	}
	d := s.decide(s.cache)
	killed := func() bool { return faulty && s.chance(25) }
	for i, status := range d.Statuses {
		if killed() {
			return true
		}
		was, number := s.history[i].Status.Phase, s.history[i].Spec.Number
		if s.storeStatus(i, status); status.Phase != was {
			s.tell("release", number, status.Phase, status.Message)
			s.reached[string(status.Phase)]++
			if status.Phase == v1alpha1.ReleaseSucceeded {
				s.checkWavesBefore(len(envs), number)
			}
		}
	}
	for _, t := range d.Write {
		cached := slices.IndexFunc(s.cache, func(c *v1alpha1.Target) bool { return c.Name == t.Name })
		if conflict := cached >= 0 && s.cache[cached] != s.targets[s.index(t.Name)]; conflict || killed() {
			continue
		}
		s.checkWrite(t)
		if s.storeTarget(t); cached >= 0 {
			s.cache[cached] = t
		} else {
			s.cache = append(s.cache, t)
		}
	}
	for _, t := range d.Delete {
		s.tell("delete", t.Spec.Cluster, t.Spec.Policy)
		s.reached["delete"]++
		live := s.targets[s.index(t.Name)]
		s.check(s.member(t.Spec.Cluster) == nil || live.Spec.Release == 0 || s.history.Find(live.Spec.Release).Spec.Snapshot.Policy(t.Spec.Policy) == nil,
			"only a Target whose cluster or policy has gone is deleted", live.Spec)
		s.deleteTarget(t)
		s.cache = slices.DeleteFunc(s.cache, func(c *v1alpha1.Target) bool { return c.Name == t.Name })
	}
	s.expire(d)
	return len(d.Write)+len(d.Delete) > 0
}

func (s *simulation) expire(d plan.Decision) {
	for _, release := range s.history.Expired(2, append(slices.Clip(s.cache), d.Write...)) {
		number := release.Spec.Number
		s.reached["expiry"]++
		s.check(number != s.history.Good() && !slices.ContainsFunc(s.targets, func(t *v1alpha1.Target) bool {
			return t.Spec.Release == number || t.Spec.Previous == number || t.Status.Serving == number
		}), "the history keeps what serves or would be returned to", number)
		s.history = slices.DeleteFunc(s.history, func(r *v1alpha1.Release) bool { return r == release })
	}
}

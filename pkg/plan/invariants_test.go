package plan_test

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// moves reports whether a Target is the first of its cluster to be sent on a new attempt.
func (s *simulation) moves(t *v1alpha1.Target) bool {
	return t.Spec.Release != 0 && !slices.ContainsFunc(s.targets, func(other *v1alpha1.Target) bool {
		return other.Spec.Cluster == t.Spec.Cluster && other.Spec.Attempt >= t.Spec.Attempt
	})
}

// checkWrite is promise 1: a cluster gets a revision only when its wave is open.
func (s *simulation) checkWrite(t *v1alpha1.Target) {
	spec, latest := &t.Spec, s.history.Latest()
	s.check(spec.Held == s.held(spec.Cluster), "a Target knows of its hold", spec)
	if i := s.index(t.Name); i >= 0 {
		was := &s.targets[i].Spec
		s.check(spec.Attempt > was.Attempt || spec.Attempt == was.Attempt && spec.Release == was.Release, "another release is another attempt", spec)
	}
	if !s.moves(t) {
		return
	}
	s.tell("send", spec.Cluster, spec.Release, spec.Purpose, "previous", spec.Previous, "trial", spec.Trial)
	s.reached[string(spec.Purpose)]++
	release := s.history.Find(spec.Release)
	s.check(release != nil && !spec.Held, "a held cluster does not move, and none to a release that is gone", spec)
	proven := s.passed[verdict{spec.Cluster, "web", spec.Release}]
	switch spec.Purpose {
	case v1alpha1.PurposeJoin:
		s.check(release.Status.Phase == v1alpha1.ReleaseSucceeded && !spec.SkipAnalysis, "only a good release goes outside the waves", spec)
	case v1alpha1.PurposeReturn:
		s.check(proven || release.Status.Phase == v1alpha1.ReleaseSucceeded, "a cluster returns only to what has passed", spec)
		s.check(!release.Status.Phase.Reverts(), "and not to what was rolled back", spec)
	default:
		wave := slices.Index(envs, spec.Cluster[:1])
		s.check(release == latest && !release.Status.Phase.Failed(), "only the latest release advances, and only until it fails", spec)
		s.check(!spec.SkipAnalysis || proven || commanded(release, v1alpha1.ActionPromote, ""), "only a person skips an analysis", spec)
		if release.Status.Phase == v1alpha1.ReleaseSucceeded {
			return
		}
		s.check(!s.waves[wave].Approval || commanded(release, v1alpha1.ActionApprove, envs[wave]), "a wave waits for its approval", spec)
		s.check(!s.waves[wave].PromotionApproval || spec.HoldPromotion || spec.SkipAnalysis || commanded(release, v1alpha1.ActionApprovePromotion, envs[wave]),
			"a promotion waits for its approval", spec)
		s.check(s.waves[wave].Windows == nil || s.now.Hour() == 8 || s.now.Hour() == 9, "a wave waits for its window", spec)
		s.checkWavesBefore(wave, spec.Release)
	}
}

func commanded(release *v1alpha1.Release, action v1alpha1.Action, wave string) bool {
	return slices.ContainsFunc(release.Spec.Commands, func(c v1alpha1.Command) bool { return c.Action == action && (wave == "" || c.Wave == wave) })
}

// checkWavesBefore is promise 2: only a verdict on this very release opens the next wave, and unknown is no verdict.
func (s *simulation) checkWavesBefore(wave int, release int32) {
	strategy, budget := s.app.Spec.Strategy, 0
	for _, allowed := range []*intstr.IntOrString{strategy.MaxFailed, strategy.MaxUnreachable} {
		if allowed != nil {
			budget += allowed.IntValue()
		}
	}
	var without []string
	for _, member := range s.fleet.Status.Clusters {
		// A wave that has passed stays so when a cluster joins it.
		if slices.Index(envs, member.Name[:1]) >= wave || s.joined[member.Name] >= release {
			continue
		}
		s.reached["later wave"]++
		if slices.ContainsFunc(s.history.Find(release).Spec.Snapshot.SyncPolicies, func(p v1alpha1.SyncPolicy) bool {
			return !s.passed[verdict{member.Name, p.Name, release}]
		}) {
			without = append(without, member.Name)
		}
	}
	s.check(len(without) <= budget, "a wave opens only after those before it have passed", wave, release, without)
}

// checkResult holds once nothing is in the way any more.
func (s *simulation) checkResult() {
	status, number := s.status(), s.history.Latest().Spec.Number
	s.check(status.Phase != v1alpha1.ReleaseProgressing && status.Phase != v1alpha1.ReleaseRollingBack, "every release gets a result")
	for _, t := range s.targets {
		spec := &t.Spec
		failedHere := spec.Trial.Outcome == v1alpha1.OutcomeFailed || t.Status.Outcome == v1alpha1.OutcomeFailed
		s.check(spec.Release == 0 || t.Status.Outcome != "" || len(spec.After) > 0, "no cluster is left running", spec)
		s.check(t.Status.Outcome != v1alpha1.OutcomeFailed || spec.Previous == 0, "a cluster that failed has returned", spec)
		switch status.Phase {
		case v1alpha1.ReleaseSucceeded:
			s.check(t.Status.Serving == number || failedHere || s.failedBeside(t), "a release that succeeded is everywhere that it did not fail", spec)
		case v1alpha1.ReleaseRolledBack:
			s.check(spec.Release <= status.Fallback && (t.Status.Serving <= status.Fallback || t.Status.Outcome != v1alpha1.OutcomePassed),
				"a release that was rolled back is nowhere", spec)
		default:
		}
	}
}

func (s *simulation) failedBeside(t *v1alpha1.Target) bool {
	return slices.ContainsFunc(s.targets, func(other *v1alpha1.Target) bool {
		return other.Spec.Cluster == t.Spec.Cluster && other.Status.Outcome == v1alpha1.OutcomeFailed
	})
}

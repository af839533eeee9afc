package track

import (
	"strings"
	"testing"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

// buildPrunedState has Release 2, and the record of Release 1 in that phase.
func buildPrunedState(phase api.ReleasePhase) Objects {
	o := hub(phase, api.ReleaseSucceeded)
	o.Application.Status.PrunedReleases = []api.PrunedRelease{{Number: 1, Revisions: o.Release(1).Spec.Snapshot.Revisions, Phase: phase}}
	o.Releases = o.Releases[:1]
	return o
}

func TestWait_PrunedRelease(t *testing.T) {
	for _, phase := range []api.ReleasePhase{api.ReleaseSucceeded, api.ReleaseSuperseded, api.ReleaseHalted, api.ReleaseRolledBack} {
		for _, c := range []struct {
			revision string
			watched  bool
		}{{"1111111", false}, {"1111111", true}, {"", true}} {
			judge := func(final Objects) Result {
				wait := Wait{Revision: c.revision}
				if c.watched {
					wait.Judge(hub(api.ReleaseProgressing), time.Now())
				}
				return wait.Judge(final, time.Now())
			}
			actual, expected := judge(buildPrunedState(phase)), judge(hub(phase, api.ReleaseSucceeded))
			if actual.Open || actual.Outcome != expected.Outcome || actual.Release != 1 || actual.Revision != expected.Revision {
				t.Errorf("%s, %+v: got %+v, expected the outcome of %+v", phase, c, actual, expected)
			}
		}
	}
}

func TestWait_PastRevision(t *testing.T) {
	failSource := func(o *Objects) { o.Application.Status.Conditions[0].Reason = api.ReasonAwaitingSource }
	pinCommit := func(o *Objects) {
		o.Application.Spec.Source.GitRepository.Reference = &sourcev1.GitRepositoryRef{Commit: tracktest.Commit(1)}
	}
	buildChartState := func(versions ...string) Objects {
		return hub(api.ReleaseSucceeded).with(func(o *Objects) {
			snapshot := &o.Latest().Spec.Snapshot
			snapshot.Source, snapshot.Revisions = api.ApplicationSource{HelmRepository: &sourcev1.HelmRepositorySpec{}}, nil
			o.Application.Spec.Source = snapshot.Source
			for _, version := range versions {
				snapshot.Revisions = append(snapshot.Revisions, api.Revision{Policy: "web", ID: version})
			}
		})
	}
	editChart := func(o *Objects) { o.Application.Spec.SyncPolicies[0].Helm = &api.Helm{Chart: &api.Chart{}} }
	for name, c := range map[string]struct {
		revision string
		state    Objects
		expected Outcome
	}{
		"unfetched commit":       {"3333333", buildPrunedState(api.ReleaseHalted), TimedOut},
		"ancestor":               {"main@sha1:ABCDEF0", hub(api.ReleaseSucceeded), Superseded},
		"pruned, source failing": {"1111111", buildPrunedState(api.ReleaseHalted).with(failSource), Failed},
		"pruned, pinned again":   {"1111111", buildPrunedState(api.ReleaseHalted).with(failSource).with(pinCommit), TimedOut},
		"lower version":          {"v1.9.0", buildChartState("1.10.0"), Superseded},
		"higher version":         {"1.10.0", buildChartState("1.9.0"), TimedOut},
		"between two charts":     {"1.5.0", buildChartState("2.0.0", "1.0.0"), TimedOut},
		"no semantic version":    {"nightly", buildChartState("2.0.0"), TimedOut},
		"downgrade":              {"1.9.0", buildChartState("1.10.0").with(failSource).with(editChart), TimedOut},
	} {
		wait := Wait{Revision: c.revision, IsAncestor: func(ancestor, descendant string) bool {
			return ancestor == "abcdef0" && strings.HasPrefix(descendant, "1111111")
		}}
		if actual := wait.Judge(c.state, time.Now()); actual.Outcome != c.expected || actual.Open != (c.expected == TimedOut) {
			t.Errorf("%s: got %+v, expected %s", name, actual, c.expected)
		}
	}
}

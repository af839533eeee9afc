package track

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
)

func TestTargetPhaseIsAboutTheLatestRelease(t *testing.T) {
	running, failed := shop.Release(2, api.ReleaseProgressing), shop.Release(2, api.ReleaseRolledBack)
	sent := shop.Target("prod-eu", 1, 1, api.TargetPromoted)
	sent.Spec.Release, sent.Spec.Attempt = 2, 2
	held := shop.Target("prod-eu", 1, 1, api.TargetPromoted)
	held.Spec.Held = true
	sick := shop.Target("prod-eu", 2, 2, api.TargetPromoted)
	sick.Status.Unhealthy = "0 of 2 pods are ready"

	for name, tc := range map[string]struct {
		target *api.Target
		latest *api.Release
		phase  string
		tone   Tone
	}{
		"in a later wave":        {shop.Target("prod-eu", 1, 1, api.TargetPromoted), running, PhaseWaiting, Idle},
		"sent, with no word yet": {sent, running, PhasePending, Busy},
		"held":                   {held, running, PhaseHeld, Attention},
		"promoted":               {shop.Target("prod-eu", 2, 2, api.TargetPromoted), running, "Promoted", Good},
		"promoted, then sick":    {sick, running, PhaseUnhealthy, Bad},
		"unreachable":            {shop.Target("prod-eu", 1, 1, api.TargetUnknown), running, "Unknown", Attention},
		"spared a failure":       {shop.Target("prod-us", 1, 1, api.TargetPromoted), failed, PhaseUntouched, Idle},
		"where it failed":        {shop.Returned("prod-eu", 2, api.OutcomeFailed), failed, "RolledBack", Bad},
		"called back":            {shop.Returned("staging", 2, api.OutcomePassed), failed, "RolledBack", Attention},
	} {
		if got := targetState(tc.target, tc.latest); got.Phase != tc.phase || got.Tone != tc.tone {
			t.Errorf("%s: got %s (%s), want %s (%s)", name, got.Phase, got.Tone, tc.phase, tc.tone)
		}
	}
}

func TestEstimateCountsStepsSoaksAndRounds(t *testing.T) {
	staging := shop.Target("staging", 2, 1, api.TargetProgressing)
	staging.Status.Workloads = []api.WorkloadStatus{{Step: 3, Steps: 5, IntervalSeconds: 60}}
	o := Objects{
		Application: shop.Application(2, api.ReasonProgressing),
		Targets:     []*api.Target{staging},
		Releases: []*api.Release{shop.Release(2, api.ReleaseProgressing,
			api.WaveStatus{Name: "staging", Phase: api.WaveProgressing, Clusters: 1, Running: 1},
			api.WaveStatus{Name: "prod", Phase: api.WavePending, Clusters: 5})},
	}
	o.Application.Spec.Strategy = &api.Strategy{Waves: []api.Wave{
		{Name: "staging", Soak: &metav1.Duration{Duration: 10 * time.Minute}},
		{Name: "prod", MaxConcurrent: new(intstr.FromInt32(2))},
	}}
	// Staging has 2 steps and 3 ticks left, and soaks. Prod takes three rounds of 8 ticks.
	if got, want := o.Estimate(time.Now()), (5+10+3*8)*time.Minute; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

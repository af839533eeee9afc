//go:build bench

package bench

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/e2e/lab/link"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

// rounds is how often a policy change is timed. The figure is the median.
const rounds = 3

// pairs is every Application, with a rollout, on every member.
type pairs struct {
	*rig
	links     []*link.Link
	threshold int // of the policy as last edited
	seen      moments
}

// TestHub measures the controller and ten agents with 200 pairs.
func TestHub(t *testing.T) {
	p := &pairs{rig: newRig(t, true, size.members), threshold: 1}
	p.install()
	if chosen("idle_member_requests_per_min") || chosen("idle_cpu_percent") || chosen("controller_rss_mib") {
		p.rest()
		p.timeFrontEnds("small")
	}
	if chosen("status_p99_ms") {
		p.statusLatency()
	}
	for _, member := range p.members {
		harness.Watch(p.ctx, t, p.clients[member], &flaggerv1.CanaryList{}, func(c *flaggerv1.Canary) {
			p.seen.note(fmt.Sprint(member, c.Namespace, c.Spec.Analysis.Threshold))
		})
	}
	if chosen("policy_change_ms") {
		var profiles sync.WaitGroup
		profiles.Go(func() { p.profile(controller, "profile?seconds=10", "policy-change-controller") })
		profiles.Go(func() { p.profile(p.members[0]+"/"+agent, "profile?seconds=10", "policy-change-agent") })
		spent := p.beginCost()
		p.timeChanges("policy_change_ms", rounds, p.members, func() {})
		spent.log("one policy change, until all is at rest", rounds)
		profiles.Wait()
	}
	if chosen("policy_change_rtt50_ms") {
		p.delay(25 * time.Millisecond)
		p.timeChanges("policy_change_rtt50_ms", rounds, p.members, func() {})
		p.delay(0)
	}
	if chosen("frozen_member_ms") {
		p.links[0].Freeze()
		p.timeChanges("frozen_member_ms", 1, p.members[1:], p.links[0].Thaw)
	}
	if chosen("policy_change_ms") {
		p.floors()
	}
}

func (p *pairs) install() {
	for _, member := range p.members {
		l, err := link.Open(p.ctx, strings.TrimPrefix(p.Config(member).Host, "https://"))
		must(p.t, err)
		p.links = append(p.links, l)
		must(p.t, p.attach(member, p.kubeconfig(member, member, "https://"+l.Address(), p.token(member, controllerUser))))
	}
	p.each(func(member, app string) error {
		return p.clients[member].Create(p.ctx, &corev1.Namespace{Name: app})
	})
	defer p.standIn()()
	p.runAgents()
	p.runController()
	time.Sleep(2 * time.Second) // its caches start
	record(p.t, "controller_rss_empty_mib", p.usage(controller).ResidentMiB)
	p.createFleet()
	for i := range size.applications {
		must(p.t, manifest.Apply(p.ctx, p.clients[hub], fmt.Sprintf(applicationYAML+rolloutYAML, appName(i))))
	}
	p.awaitApplications()
}

func (p *pairs) each(do func(member, app string) error) {
	inParallel(p.t, len(p.members)*size.applications, 64, func(i int) error { return do(p.members[i%len(p.members)], appName(i/len(p.members))) })
}

func (p *pairs) delay(d time.Duration) {
	for _, l := range p.links {
		l.Delay(d)
	}
}

func (p *pairs) rest() {
	spent, before := p.beginCost(), p.usage(controller)
	time.Sleep(size.rest)
	after := p.usage(controller)
	spent.log("the time at rest", 1)
	asked := spent.count(func(q request) bool { return q.inMember && q.by(controllerUser) && q.Verb != "watch" })
	record(p.t, "idle_member_requests_per_min", float64(asked)/size.rest.Minutes())
	record(p.t, "idle_cpu_percent", 100*(after.CPU-before.CPU).Seconds()/size.rest.Seconds())
	record(p.t, "controller_rss_mib", after.ResidentMiB)
	record(p.t, "controller_rss_anonymous_mib", after.AnonymousMiB)
	record(p.t, "agent_rss_mib", p.usage(p.members[0]+"/"+agent).ResidentMiB)
	p.profile(controller, "heap", "rest-controller-heap")
	if writes := spent.count(request.writes); writes > 0 {
		p.t.Errorf("Pennant made %d writes at rest", writes)
	}
}

func inMember(app string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: app, Name: "web"} }

// statusLatency changes the phase of each Canary in turn.
func (p *pairs) statusLatency() {
	ctx, stop := context.WithCancel(p.ctx)
	defer stop()
	harness.Watch(ctx, p.t, p.clients[hub], &v1alpha1.ApplicationList{}, func(app *v1alpha1.Application) {
		for _, target := range app.Status.Targets {
			p.seen.note(target.Cluster + app.Name + target.CanaryPhase)
		}
	})
	var took samples
	for _, member := range p.members {
		for i := range size.applications {
			began := time.Now()
			must(p.t, setPhase(ctx, p.clients[member], &flaggerv1.Canary{ObjectMeta: inMember(appName(i))}, flaggerv1.CanaryPhaseSucceeded))
			took = append(took, p.seen.last(p.t, member+appName(i)+string(flaggerv1.CanaryPhaseSucceeded)).Sub(began))
		}
	}
	record(p.t, "status_p99_ms", took.ms(0.99))
	record(p.t, "status_p50_ms", took.ms(0.5))
	p.settle()
}

// timeChanges edits every Application's policy, and waits until the Canaries of these members have the edit.
func (p *pairs) timeChanges(name string, rounds int, members []string, then func()) {
	var took samples
	for range rounds {
		p.threshold++
		var canaries []string
		for _, member := range members {
			for i := range size.applications {
				canaries = append(canaries, fmt.Sprint(member, appName(i), p.threshold))
			}
		}
		began := time.Now()
		p.editPolicies()
		took = append(took, p.seen.last(p.t, canaries...).Sub(began))
		then()
		p.awaitApplications()
	}
	record(p.t, name, took.ms(0.5))
}

func (p *pairs) editPolicies() {
	edit := client.RawPatch(types.JSONPatchType, fmt.Appendf(nil,
		`[{"op": "replace", "path": "/spec/syncPolicies/0/rollout/rolloutPolicy/trafficAnalysis/checkFailedTimes", "value": %d}]`, p.threshold))
	inParallel(p.t, size.applications, size.applications, func(i int) error {
		return p.clients[hub].Patch(p.ctx, &v1alpha1.Application{ObjectMeta: inDefault(appName(i))}, edit)
	})
}

// floors stops Pennant, and times a bare parallel client: first for the Canaries alone, and then for the
// one write to each object on the way to them that no controller with these kinds can do without.
func (p *pairs) floors() {
	must(p.t, p.Processes.Do(p.ctx, "stop", "*/pennant-*"))
	canary := func(member, app string) error {
		return p.clients[member].Patch(p.ctx, &flaggerv1.Canary{ObjectMeta: inMember(app)}, merge(`{"spec": {"analysis": {"threshold": %d}}}`, p.threshold))
	}
	chain := func(member, app string) error {
		return cmp.Or(
			p.clients[hub].Patch(p.ctx, &v1alpha1.Target{ObjectMeta: inDefault(v1alpha1.TargetName(app, "web", member))}, merge(`{"spec": {"attempt": %d}}`, 100+p.threshold)),
			p.clients[member].Patch(p.ctx, &v1alpha1.WorkloadRollout{ObjectMeta: inMember(app)}, merge(`{"spec": {"canary": {"analysis": {"threshold": %d}}}}`, p.threshold)),
			canary(member, app))
	}
	for name, write := range map[string]func(member, app string) error{"policy_floor_canaries_ms": canary, "policy_floor_chain_ms": chain} {
		var took samples
		for range rounds {
			p.threshold++
			began := time.Now()
			p.editPolicies()
			p.each(write)
			took = append(took, time.Since(began))
		}
		record(p.t, name, took.ms(0.5))
	}
}

package verdict

import (
	"strings"
	"testing"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/workload"
)

const (
	progressing = flaggerv1.CanaryPhaseProgressing
	start       = flaggerv1.ConfirmRolloutHook
	advance     = flaggerv1.ConfirmTrafficIncreaseHook
	promotion   = flaggerv1.ConfirmPromotionHook
	rollback    = flaggerv1.RollbackHook
)

func TestTakeoverGuardsTheTemplateBeforeTheCanaryExists(t *testing.T) {
	m := live(t).want("r2").step()
	m.check("the baseline and a refusing mode first", m.last.Action == Mark && m.last.SaveBaseline && m.last.Mode == v1alpha1.RefuseCloning)
	m.step().check("changes refused until the clone exists", m.Canary != nil && m.last.Mode == v1alpha1.RefuseCloning)
	m.Primary = deployment("web-primary", "", 10)
	m.step().check("changes paused, and the pin kept", m.last.Mode == v1alpha1.AdmitPaused && !m.last.Status.ClearToApply)
	m.flagger(flaggerv1.CanaryPhaseInitialized, 0).step().expect(v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingApply)
	m.check("the pin free to move", m.last.Status.ClearToApply)
}

func TestThePinMovesBeforeATakeoverOnlyIfNothingServes(t *testing.T) {
	m := live(t).want("r2")
	m.Target.Available = 9
	m.step().check("a serving workload kept on what it runs", !m.last.Status.ClearToApply && m.last.Action == Wait)
	m.Target.Available = 0
	m.step().check("the fix let through", m.last.Status.ClearToApply)
}

func TestATakeoverThatTimesOutIsUndoneOnce(t *testing.T) {
	m := live(t).step().step()
	m.Primary = deployment("web-primary", "", 10)
	m.Primary.Available = 0
	m.step().wait(300*time.Second).step().check("the target restored at its size", m.last.Action == Restore && m.Target.Replicas == 10)
	m.step().step().wait(drain).step().check("the Canary removed", m.last.Action == Remove)
	m.Canary, m.Primary, m.Target.Labels = nil, nil, map[string]string{}
	m.step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonTakeoverFailed)
	m.Rollout.Spec.Release.Attempt++
	m.step().expect(v1alpha1.WorkloadTakingOver, v1alpha1.ReasonInitializing)
}

func TestAnEarlierResultIsNoVerdict(t *testing.T) {
	for _, phase := range []flaggerv1.CanaryPhase{flaggerv1.CanaryPhaseSucceeded, flaggerv1.CanaryPhaseFailed} {
		m := installed(t).flagger(phase, 0).want("r2")
		m.step().expect(v1alpha1.WorkloadPending, v1alpha1.ReasonAwaitingApply).check("no run before the apply", !m.open(start))
		m.apply("B").check("no run that is not on record", !m.open(start))
		m.step().ready().step().expect(v1alpha1.WorkloadProgressing, v1alpha1.ReasonStarting).check("the run admitted", m.open(start))
	}
}

func TestAReleaseThatLeavesThePodsAloneIsDoneAtOnce(t *testing.T) {
	m := installed(t).want("r2").apply("A").step().expect(v1alpha1.WorkloadPromoted, v1alpha1.ReasonUnchanged)
	m.check("rest", m.last.After == 0 && m.last.Status.Serving == "r2" && m.last.Interval == "60s")
	m.Configs, m.ConfigPromoted = []workload.Config{{Digest: "new"}}, false
	m.want("r3").apply("A").step().expect(v1alpha1.WorkloadProgressing, v1alpha1.ReasonStarting)
}

func TestTheCanaryGrowsAheadOfItsWeightAndIsPromotedAtFullSize(t *testing.T) {
	m := analysing(t)
	m.check("pods for the second step, at the policy's interval", m.Target.Replicas == 5 && m.last.Status.Weight == 25 && m.last.Interval == "60s")
	m.check("no step cut short", !m.open(advance))
	m.wait(time.Minute).check("the next step", m.open(advance))
	m.flagger(progressing, 50).wait(time.Minute).check("no promotion at half size", !m.open(promotion))
	m.step().ready().check("promotion at full size", m.Target.Replicas == 10 && m.open(promotion))

	m.promote().flagger(flaggerv1.CanaryPhasePromoting, 0).step().expect(v1alpha1.WorkloadPromoting, v1alpha1.ReasonRollingOut)
	m.check("the real weight, and the old release serving", m.last.Status.Weight == 50 && m.last.Status.Serving == "r1")
	before := m.ready().step().last.Interval
	m.flagger(flaggerv1.CanaryPhaseFinalising, 0).step().check("no tick while the canary drains", m.last.Interval == before)
	m.wait(drain).step().check("a tick after", m.last.Interval != before)
	m.flagger(flaggerv1.CanaryPhaseSucceeded, 0).step().expect(v1alpha1.WorkloadPromoted, v1alpha1.ReasonAnalysed)
	m.check("a new baseline", m.last.SaveBaseline && m.last.Status.Serving == "r2" && m.last.Mode == v1alpha1.AdmitOpen)
}

func TestAFailureStandsUntilARetry(t *testing.T) {
	m := analysing(t)
	m.Rollout.Status.Run.FailedCheck = ParseEvent("Halt web.shop advancement errors 7.00 > 1")
	m.flagger(flaggerv1.CanaryPhaseFailed, 0).step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonThresholdBreached)
	m.wait(time.Hour).step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonThresholdBreached)
	m.check("the old release serving", m.last.Status.Serving == "r1" && !m.open(start))
	failed := m.Target.Attempt()
	m.Rollout.Spec.Release.Attempt++
	m.step().ready().step().check("a new attempt", m.Target.Attempt() != failed && m.open(start))
}

func TestAnAttemptThatFlaggerLostIsMadeAgain(t *testing.T) {
	m := installed(t).flagger(flaggerv1.CanaryPhaseFailed, 0).want("r2").apply("B").step().ready().step()
	lost := m.Target.Attempt()
	m.wait(lostAfter).step().check("a new attempt", m.Target.Attempt() != lost)
}

func TestWhatEndsARun(t *testing.T) {
	for name, happen := range map[string]func(*member){
		"a newer release":      func(m *member) { m.want("r3") },
		"an abort":             func(m *member) { m.Rollout.Spec.Release.Abort = true },
		"the old template":     func(m *member) { m.edit("A") },
		"a change of config":   func(m *member) { m.Configs = []workload.Config{{Digest: "new"}} },
		"the loss of all pods": func(m *member) { m.Target.Available = 0 },
		"a hand-back":          func(m *member) { m.Rollout.DeletionTimestamp = &metav1.Time{Time: m.Now} },
	} {
		t.Run(name, func(t *testing.T) {
			m := analysing(t).wait(time.Minute)
			m.check("the run going on", !m.open(rollback) && m.open(advance))
			happen(m)
			m.check("Flagger told to roll back", m.open(rollback) && !m.open(advance) && !m.open(promotion))
			m.step().check("the pin kept until it has", !m.last.Status.ClearToApply && !m.last.Status.Phase.Serves())
		})
	}
}

func TestAnUnreadyBatchIsScaledAwayAtTheDeadline(t *testing.T) {
	m := analysing(t)
	m.Target.Available = 3
	m.step().wait(299*time.Second).step().check("patience", m.Target.Replicas == 5 && m.last.After == time.Second)
	m.wait(time.Second).step().check("a target that Flagger finds ready", m.Target.Replicas == 3 && m.open(rollback))
	m.flagger(flaggerv1.CanaryPhaseFailed, 0).step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonNotReady)
}

func TestSuspendAndApprovalHoldTheWeight(t *testing.T) {
	m := analysing(t).wait(time.Minute)
	m.Rollout.Spec.Suspend = true
	m.check("no step and no rollback", !m.open(advance) && !m.open(rollback))
	m.Rollout.Spec.Suspend, m.Rollout.Spec.Release.HoldPromotion = false, true
	m.flagger(progressing, 50).step().ready().wait(time.Minute).check("no promotion", m.open(advance) && !m.open(promotion))
	m.flagger(flaggerv1.CanaryPhaseWaitingPromotion, 0).step().expect(v1alpha1.WorkloadAwaitingApproval, v1alpha1.ReasonAnalysed)
	m.check("the real weight", m.last.Status.Weight == 50)
}

func TestSkippingAnalysisCoversOneApplyAndWaitsForThePrimary(t *testing.T) {
	m := installed(t).want("r2")
	m.Rollout.Spec.Release.SkipAnalysis = true
	m.apply("B").step().check("the flag held back until the target is locked at full size", !m.last.Skip && !m.open(start))
	m.ready().step().check("the flag", m.last.Skip && m.Target.Replicas == 10 && m.open(start))
	m.promote().flagger(flaggerv1.CanaryPhaseSucceeded, 0).step().expect(v1alpha1.WorkloadPromoting, v1alpha1.ReasonRollingOut)
	m.ready().step().expect(v1alpha1.WorkloadPromoted, v1alpha1.ReasonAnalysisSkipped)
	m.Configs, m.ConfigPromoted = []workload.Config{{Digest: "new"}}, false
	m.step().ready().step().check("the next change analysed", !m.last.Skip && !m.last.Status.Run.Skip)
}

func TestAPrimaryThatCannotStartIsAFailedPromotion(t *testing.T) {
	m := analysing(t).promote().flagger(flaggerv1.CanaryPhasePromoting, 0).step()
	m.wait(time.Minute).flagger(flaggerv1.CanaryPhaseFailed, 100).step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonPromotionFailed)
	m.check("a target that has the traffic left running", m.last.Replicas == nil && m.last.Status.Origin.Template == "A")
}

func TestSomeoneElsesTemplateIsAnalysedButIsNotTheRelease(t *testing.T) {
	m := installed(t).want("r2").apply("B").edit("X").step().ready().step()
	m.check("a run", m.open(start))
	m.promote().ready().flagger(flaggerv1.CanaryPhaseSucceeded, 0).step().expect(v1alpha1.WorkloadPending, v1alpha1.ReasonDrifted)
	m.check("no release serving", m.last.Status.Serving == "")
}

func TestAFindingBlocksARelease(t *testing.T) {
	m := installed(t).want("r2").apply("B")
	m.Checked = false
	m.step().check("preflight asked for", m.last.Action == Check)
	m.Checked, m.Findings = true, []v1alpha1.Finding{{Object: "Service shop/admin", Message: "would lose its pods", Blocking: true}}
	m.step().expect(v1alpha1.WorkloadBlocked, v1alpha1.ReasonPreflightFailed)
	m.check("the object named, and the fix let through", strings.Contains(m.last.Status.Message, "shop/admin") && m.last.Status.ClearToApply && !m.open(start))
}

func TestAHandBackSwitchesOnlyToReadyPodsOfThePromotedTemplate(t *testing.T) {
	m := analysing(t).wait(time.Minute).flagger(flaggerv1.CanaryPhaseFailed, 0).step().ready()
	m.Rollout.DeletionTimestamp = &metav1.Time{Time: m.Now}
	m.step().check("the baseline at the primary's size", m.last.Action == Restore && m.last.RestoreBaseline && m.Target.Replicas == 10)
	m.edit("A").wait(time.Hour).step().check("the primary serving on", m.last.Action == Restore)
	m.ready().step().check("the switch", m.last.Action == Switch)
	m.step().check("time to drain", m.last.Action == Wait)
	m.wait(drain).step().check("the Canary removed", m.last.Action == Remove)
}

func TestAPruneWaitsForFlaggersLastTick(t *testing.T) {
	m := installed(t)
	m.Rollout.Spec.OnDelete, m.Rollout.DeletionTimestamp = v1alpha1.DeleteRemove, &metav1.Time{Time: m.Now}
	m.step().check("Flagger stopped first", m.last.Action == Suspend)
	m.wait(time.Minute).step().check("time for a tick to end, counted from the stop", m.last.Action == Wait && m.last.After == settling)
	m.wait(settling).step().check("the Canary removed", m.last.Action == Remove)
}

func TestAPromotedPrimaryIsUnhealthyAfterTwoIntervals(t *testing.T) {
	m := installed(t)
	m.Primary.Available, m.Primary.UnavailableSince = 1, m.Now
	m.step().check("grace", m.last.Status.Unhealthy == "" && m.last.After == 2*time.Minute)
	m.wait(2*time.Minute).step().expect(v1alpha1.WorkloadInstalled, v1alpha1.ReasonFirstInstall).check("a report", m.last.Status.Unhealthy != "")
}

func TestAFailureWithoutACauseJustAfterTheStartIsTriedOnceMore(t *testing.T) {
	m := analysing(t)
	first := m.Rollout.Status.Run.Attempt
	m.wait(time.Second).flagger(flaggerv1.CanaryPhaseFailed, 0).step().expect(v1alpha1.WorkloadProgressing, v1alpha1.ReasonStarting)
	m.check("a new attempt, and pods for the traffic that may remain", m.last.Attempt != first && *m.last.Replicas > 0)
	m.step().wait(time.Second).flagger(flaggerv1.CanaryPhaseProgressing, 0).step()
	m.wait(time.Second).flagger(flaggerv1.CanaryPhaseFailed, 0).step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonAnalysisFailed)

	analysing(t).wait(time.Minute).flagger(flaggerv1.CanaryPhaseFailed, 0).step().expect(v1alpha1.WorkloadFailed, v1alpha1.ReasonAnalysisFailed)
}

func TestATickIsRepeatedOnlyAfterItHadItsTime(t *testing.T) {
	m := installed(t).wait(retick - time.Second)
	first := m.want("r2").apply("B").step().ready().step().last.Interval
	m.wait(retick-time.Second).step().check("the same interval", m.last.Interval == first)
	m.wait(time.Second).step().check("another interval", m.last.Interval != first)
	m.flagger(flaggerv1.CanaryPhaseProgressing, 0).wait(settling).step().check("time for the repeat to end", !m.last.Status.Run.Paced)
	m.wait(retick).step().check("the policy's interval", m.last.Interval == "60s")
}

func TestATickOutOfTurnDoesNotEndAStep(t *testing.T) {
	const advance = flaggerv1.ConfirmTrafficIncreaseHook
	m := analysing(t).wait(55 * time.Second)
	m.check("a shut gate after 55 of 60 seconds", !m.open(advance))
	m.wait(4*time.Second).check("an open gate for a tick that jitters", m.open(advance))
}

func TestDecide_UnknownSpecField(t *testing.T) {
	for _, m := range []*member{live(t), installed(t)} {
		m.want("r2").apply("B")
		m.Rollout.UnknownFields = []string{"spec.canary.newField"}
		m.step().expect(v1alpha1.WorkloadBlocked, v1alpha1.ReasonAgentOutdated)
		m.check("no apply and no run", !m.last.Status.ClearToApply && m.last.Status.Run == nil && strings.Contains(m.last.Status.Message, "spec.canary.newField"))
	}
	m := analysing(t).want("r1")
	m.Rollout.Spec.Release.SkipAnalysis, m.Rollout.UnknownFields = true, []string{"spec.canary.newField"}
	m.step().flagger(flaggerv1.CanaryPhaseFailed, 0).step().check("a rollback may apply", m.last.Status.ClearToApply)
}

package render

import (
	"cmp"
	"regexp"
	"strings"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	flaggermatch "github.com/fluxcd/flagger/pkg/apis/istio/common/v1alpha1"
	flaggeristio "github.com/fluxcd/flagger/pkg/apis/istio/v1beta1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	defaultStepWeight    = 10
	defaultMaxWeight     = 50
	defaultAnalysisTimes = 5
)

// strategy says how traffic moves, and how often it is checked.
func (p *policy) strategy() *flaggerv1.CanaryAnalysis {
	analysis := &flaggerv1.CanaryAnalysis{
		Interval:        seconds(p.analysis.CheckIntervalSeconds),
		Threshold:       int(cmp.Or(p.analysis.CheckFailedTimes, defaultFailedChecks)),
		Iterations:      int(p.routing.AnalysisTimes),
		Mirror:          valueOf(p.routing.Mirror),
		MirrorWeight:    int(p.routing.MirrorWeight),
		SessionAffinity: retyped[flaggerv1.SessionAffinity](p.analysis.SessionAffinity),
	}
	for _, match := range p.routing.Match {
		analysis.Match = append(analysis.Match, flaggeristio.HTTPMatchRequest{
			// Proxies see header names in lower case, so any other spelling would never match.
			Headers:      p.matchers(match.Headers, strings.ToLower),
			QueryParams:  p.matchers(match.QueryParams, strings.Clone),
			SourceLabels: match.SourceLabels,
		})
	}
	switch {
	case analysis.Iterations > 0:
	case p.TrafficRoutingProvider == v1alpha1.ProviderKubernetes:
		analysis.Iterations = defaultAnalysisTimes
	default:
		setWeights(analysis, valueOf(p.routing.CanaryStrategy))
	}
	return analysis
}

func setWeights(analysis *flaggerv1.CanaryAnalysis, weights v1alpha1.CanaryStrategy) {
	analysis.StepWeightPromotion = int(weights.StepWeightPromotion)
	if len(weights.StepWeights) > 0 {
		analysis.StepWeights = *retyped[[]int](&weights.StepWeights)
		return
	}
	step, last := int(weights.StepWeight), int(cmp.Or(weights.MaxWeight, 100))
	if step <= 0 {
		step, last = defaultStepWeight, int(cmp.Or(weights.MaxWeight, defaultMaxWeight))
	}
	if last%step == 0 {
		analysis.StepWeight, analysis.MaxWeight = step, last
		return
	}
	// Flagger would take a whole last step, and overshoot maxWeight.
	for weight := step; weight < last; weight += step {
		analysis.StepWeights = append(analysis.StepWeights, weight)
	}
	analysis.StepWeights = append(analysis.StepWeights, last)
}

func (p *policy) matchers(matches map[string]v1alpha1.StringMatch, spell func(string) string) map[string]flaggermatch.StringMatch {
	if len(matches) == 0 {
		return nil
	}
	out := make(map[string]flaggermatch.StringMatch, len(matches))
	for name, match := range matches {
		out[spell(name)] = p.matcher(match)
	}
	return out
}

// matcher writes as a regex what the provider has no operator for.
func (p *policy) matcher(match v1alpha1.StringMatch) flaggermatch.StringMatch {
	switch {
	case match.Suffix != "":
		return flaggermatch.StringMatch{Regex: "^.*" + regexp.QuoteMeta(match.Suffix) + "$"}
	case match.Prefix != "" && p.TrafficRoutingProvider != v1alpha1.ProviderIstio:
		return flaggermatch.StringMatch{Regex: "^" + regexp.QuoteMeta(match.Prefix) + ".*$"}
	}
	return flaggermatch.StringMatch(match)
}

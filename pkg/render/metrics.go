package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	prometheus          = "prometheus"
	defaultSuccessRate  = 99.0
	defaultMilliseconds = 500.0
)

// addMetrics gives every metric a MetricTemplate. Flagger's own queries are never used: they see no gRPC error, and
// report a canary that fails every request as one that has no traffic.
func (p *policy) addMetrics(out *v1alpha1.RenderedPolicy) {
	metrics := p.analysis.Metrics
	if len(metrics) == 0 && !p.judgedByTestsAlone(out.Canary.Analysis) {
		metrics = []v1alpha1.Metric{{Name: v1alpha1.MetricSuccessRate}}
	}
	for _, metric := range metrics {
		metric = p.withBuiltinQuery(metric)
		check := flaggerv1.CanaryMetric{
			Name:              metric.Name,
			Interval:          seconds(cmp.Or(metric.IntervalSeconds, p.analysis.CheckIntervalSeconds)),
			ThresholdRange:    (*flaggerv1.CanaryThresholdRange)(metric.ThresholdRange),
			TemplateRef:       &flaggerv1.CrossNamespaceObjectReference{Name: valueOf(metric.TemplateRef).Name, Namespace: p.namespace},
			TemplateVariables: p.withCluster(metric.TemplateVariables),
		}
		if metric.Name == v1alpha1.MetricSuccessRate || metric.Name == v1alpha1.MetricDuration {
			check.Name = v1alpha1.MetricPrefix + metric.Name
		}
		if metric.CustomMetric != nil {
			template := p.metricTemplate(metric.Name, *metric.CustomMetric)
			check.TemplateRef.Name = template.Name
			out.Companions.MetricTemplates = append(out.Companions.MetricTemplates, template)
		}
		out.Canary.Analysis.Metrics = append(out.Canary.Analysis.Metrics, check)
	}
}

// judgedByTestsAlone reports whether the canary gets no requests to measure, but has another way to fail.
func (p *policy) judgedByTestsAlone(strategy *flaggerv1.CanaryAnalysis) bool {
	idle := strategy.Iterations > 0 && len(strategy.Match) == 0 && !strategy.Mirror && len(p.webhooks.Command) == 0
	return idle && (len(p.webhooks.Tests) > 0 || slices.ContainsFunc(p.webhooks.Hooks, func(hook v1alpha1.CanaryHook) bool {
		return hookType(hook) == flaggerv1.RolloutHook || hookType(hook) == flaggerv1.PreRolloutHook
	}))
}

func (p *policy) withBuiltinQuery(metric v1alpha1.Metric) v1alpha1.Metric {
	if metric.CustomMetric != nil || metric.TemplateRef != nil {
		return metric
	}
	query, limit := p.successRateQuery(), v1alpha1.ThresholdRange{Min: new(defaultSuccessRate)}
	if metric.Name == v1alpha1.MetricDuration {
		query, limit = p.durationQuery(), v1alpha1.ThresholdRange{Max: new(defaultMilliseconds)}
	}
	metric.CustomMetric = &v1alpha1.CustomMetric{Query: query}
	metric.ThresholdRange = cmp.Or(metric.ThresholdRange, &limit)
	return metric
}

func (p *policy) metricTemplate(name string, custom v1alpha1.CustomMetric) flaggerv1.MetricTemplate {
	provider := valueOf(retyped[flaggerv1.MetricTemplateProvider](custom.Provider))
	provider.Type = cmp.Or(provider.Type, prometheus)
	if provider.Type == prometheus {
		provider.Address = cmp.Or(provider.Address, p.fleet.MetricsServer)
	}
	// A metric's name need not be a valid object name, and web's api-errors must not collide with web-api's errors.
	digest := sha256.Sum256([]byte(name))
	return flaggerv1.MetricTemplate{
		APIVersion: flaggerv1.SchemeGroupVersion.String(), Kind: flaggerv1.MetricTemplateKind,
		ObjectMeta: p.companion(fmt.Sprintf("metric-%x", digest[:5])),
		Spec:       flaggerv1.MetricTemplateSpec{Provider: provider, Query: custom.Query},
	}
}

// withCluster adds the cluster's name, which Flagger does not know, to a user's values.
func (p *policy) withCluster(values map[string]string) map[string]string {
	out := map[string]string{"cluster": p.cluster}
	maps.Copy(out, values)
	return out
}

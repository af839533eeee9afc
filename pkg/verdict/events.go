package verdict

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// maxMessage bounds what a test's output or a provider's error may add to a status.
const maxMessage = 512

// Flagger tells why a check failed only in the text of an event.
var (
	breach        = regexp.MustCompile(`^Halt \S+ advancement (.+) (\S+) ([<>]) (\S+)$`)
	testFailed    = regexp.MustCompile(`(?s)^Halt \S+ advancement (?:pre-rollout|external) check (.+?) failed (.*)$`)
	noData        = regexp.MustCompile(`^Halt advancement no values found for (?:\S+ )?metric:? ([^\s:]+)`)
	providerError = regexp.MustCompile(`^(?:Prometheus query failed|Metric query failed|Metric template |Error building Prometheus client)`)
	// A provider's address may carry credentials, and errors quote it with the whole query.
	urlSecrets = regexp.MustCompile(`(://)[^/\s@"]*@|\?[^\s"]*`)
	// A hook's token is often in the path of its address.
	hookPath = regexp.MustCompile(`((?:POST |Post ")https?://[^/\s"]+/)[^\s"]*`)
	// Flagger formats a value with %.2f, which keeps the sign of a negative number that rounds to zero.
	negativeZero = regexp.MustCompile(`^-(0(?:\.0+)?%?)$`)
)

var builtinChecks = strings.NewReplacer("success rate", "request-success-rate", "request duration", "request-duration")

// ParseEvent reads a failed check from one of Flagger's events. It returns nil for any other event.
func ParseEvent(message string) *v1alpha1.Failure {
	var f *v1alpha1.Failure
	message = strings.Replace(message, " "+v1alpha1.MetricPrefix, " ", 1)
	if m := testFailed.FindStringSubmatch(message); m != nil {
		f = failure(v1alpha1.ReasonTestFailed, "%s failed: %s", m[1], hookPath.ReplaceAllString(strings.TrimSpace(m[2]), "$1"))
		f.Check = m[1]
	} else if m := breach.FindStringSubmatch(message); m != nil {
		f = &v1alpha1.Failure{Reason: v1alpha1.ReasonThresholdBreached, Check: builtinChecks.Replace(m[1]), Value: normalizeNumber(m[2]), Limit: normalizeNumber(m[4])}
		side := map[string]string{"<": "below the minimum", ">": "above the maximum"}[m[3]]
		f.Message = fmt.Sprintf("%s is %s, %s of %s", f.Check, f.Value, side, f.Limit)
	} else if m := noData.FindStringSubmatch(message); m != nil {
		f = failure(v1alpha1.ReasonNoData, "%s has no data; send the canary traffic, or add a load test to the policy", m[1])
		f.Check = m[1]
	} else if providerError.MatchString(message) {
		f = failure(v1alpha1.ReasonProviderError, "%s", message)
	} else {
		return nil
	}
	f.Check, f.Message = clip(f.Check), clip(urlSecrets.ReplaceAllString(f.Message, "$1"))
	return f
}

// Telling picks the failed check to report. Evidence against the release outweighs a later lack of evidence.
func Telling(earlier, later *v1alpha1.Failure) *v1alpha1.Failure {
	blind := func(f *v1alpha1.Failure) bool {
		return f.Reason == v1alpha1.ReasonNoData || f.Reason == v1alpha1.ReasonProviderError
	}
	if earlier != nil && !blind(earlier) && blind(later) {
		return earlier
	}
	return later
}

// normalizeNumber removes the sign of a negative zero, and truncates number to maxMessage bytes.
func normalizeNumber(number string) string { return clip(negativeZero.ReplaceAllString(number, "$1")) }

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxMessage)], "") }

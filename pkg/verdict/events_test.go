package verdict

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

var events = map[string]v1alpha1.Failure{
	"Halt web.shop advancement pennant/request-success-rate 0.00 < 99":                                                  {Reason: "ThresholdBreached", Check: "request-success-rate", Value: "0.00", Limit: "99"},
	"Halt web.shop advancement success rate 71.50% < 99%":                                                               {Reason: "ThresholdBreached", Check: "request-success-rate", Value: "71.50%", Limit: "99%"},
	"Halt web.shop advancement request duration 1.2s > 500ms":                                                           {Reason: "ThresholdBreached", Check: "request-duration", Value: "1.2s", Limit: "500ms"},
	"Halt web.shop advancement 404s per second 3.00 > 1":                                                                {Reason: "ThresholdBreached", Check: "404s per second", Value: "3.00", Limit: "1"},
	"Halt web.shop advancement pre-rollout check smoke failed 3 > 2":                                                    {Reason: "TestFailed", Check: "smoke"},
	"Halt web.shop advancement external check smoke failed exit 1\nx":                                                   {Reason: "TestFailed", Check: "smoke"},
	"Halt advancement no values found for custom metric: pennant/request-duration: no values found":                     {Reason: "NoData", Check: "request-duration"},
	"Halt advancement no values found for istio metric request-success-rate probably web.shop is not receiving traffic": {Reason: "NoData", Check: "request-success-rate"},
	"Metric query failed for errors: connection refused":                                                                {Reason: "ProviderError"},
	"Prometheus query failed: timeout":                                                                                  {Reason: "ProviderError"},

	"Halt web.shop advancement waiting for approval pennant-confirm-rollout": {},
	"Error checking metric providers: prometheus not avaiable":               {}, //nolint:misspell // Flagger's spelling.
	"Advance web.shop canary weight 10":                                      {},
}

func TestParseEvent(t *testing.T) {
	for event, want := range events {
		var got v1alpha1.Failure
		if f := ParseEvent(event); f != nil {
			got, got.Message = *f, ""
		}
		if got != want {
			t.Errorf("%q: got %+v, want %+v", event, got, want)
		}
	}
}

func TestAProvidersCredentialsStayOutOfTheStatus(t *testing.T) {
	f := ParseEvent(`Metric query failed for errors: Get "https://ann:hunter2@metrics.example.com/query?key=hunter2": refused`)
	if want := `Metric query failed for errors: Get "https://metrics.example.com/query": refused`; f.Message != want {
		t.Errorf("got %q, want %q", f.Message, want)
	}
}

func TestABreachOutweighsALaterLackOfData(t *testing.T) {
	breach, blind := &v1alpha1.Failure{Reason: v1alpha1.ReasonThresholdBreached}, &v1alpha1.Failure{Reason: v1alpha1.ReasonNoData}
	if Telling(breach, blind) != breach || Telling(blind, breach) != breach || Telling(nil, blind) != blind {
		t.Error("the breach must win in either order")
	}
}

func FuzzParseEvent(f *testing.F) {
	for event := range events {
		f.Add(event)
	}
	f.Add("Prometheus query failed: " + strings.Repeat("é", 4000))
	f.Fuzz(func(t *testing.T, event string) {
		if got := ParseEvent(event); got != nil && (len(got.Message) > maxMessage || !utf8.ValidString(got.Message) || got.Reason == "") {
			t.Errorf("%q gives %+v", event, got)
		}
	})
}

func TestAHooksPathIsLeftOut(t *testing.T) {
	f := ParseEvent(`Halt web.shop advancement external check chat failed POST https://chat.example/T0/hunter2 giving up: Post "https://chat.example/T0/hunter2": EOF`)
	if want := `chat failed: POST https://chat.example/ giving up: Post "https://chat.example/": EOF`; f.Message != want {
		t.Errorf("got %s, want %s", f.Message, want)
	}
}

func TestParseEvent_NegativeZero(t *testing.T) {
	for event, expected := range map[string]struct{ value, limit string }{
		"pennant/request-success-rate -0.00 < 99": {"0.00", "99"},
		"success rate -0.00% < 99%":               {"0.00%", "99%"},
		"drift 1.00 > -0":                         {"1.00", "0"},
		"drift -0.01 < -0.001":                    {"-0.01", "-0.001"},
		"drift -10.00 < 0":                        {"-10.00", "0"},
		"drift -Inf < 0":                          {"-Inf", "0"},
	} {
		f := ParseEvent("Halt web.shop advancement " + event)
		if f.Value != expected.value || f.Limit != expected.limit ||
			!strings.Contains(f.Message, " is "+expected.value+",") || !strings.HasSuffix(f.Message, " of "+expected.limit) {
			t.Errorf("%s: got %+v, expected %+v", event, f, expected)
		}
	}
}

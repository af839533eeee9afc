package fault

import (
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
)

func parseEnv(env map[string]string) (Config, error) {
	return Parse(func(name string) string { return env[name] }, "staging")
}

func TestParse_ClusterFilter(t *testing.T) {
	for cluster, expected := range map[string]Config{"": {Slow, 0.5}, "staging": {Slow, 0.5}, "prod-eu": {}} {
		actual, err := parseEnv(map[string]string{"LAB_FAULT": Slow, "LAB_ERROR_RATE": "0.5", "LAB_FAULT_CLUSTER": cluster})
		if actual != expected || err != nil {
			t.Errorf("LAB_FAULT_CLUSTER=%s: got %+v and %v, expected %+v", cluster, actual, err, expected)
		}
	}
}

func TestParse_InvalidErrorRate(t *testing.T) {
	for _, rate := range []string{"5%", "-0.1", "1.5", "NaN", "0,5"} {
		if _, err := parseEnv(map[string]string{"LAB_ERROR_RATE": rate}); err == nil || !strings.Contains(err.Error(), rate) {
			t.Errorf("LAB_ERROR_RATE=%s: got the error %v", rate, err)
		}
	}
}

func TestChooseResponse_StatusHeader(t *testing.T) {
	for _, c := range []struct {
		mode, header string
		expected     Response
	}{
		{"", "500", Response{Status: 500, GRPCCode: codes.Unknown}},
		{"", "404", Response{Status: 404, GRPCCode: codes.InvalidArgument}},
		{Errors, "200", Response{Status: 200}},
		{Slow, "503", Response{Status: 503, GRPCCode: codes.Unknown, Delay: slowDelay}},
		{"", "99", Response{Status: 400, GRPCCode: codes.InvalidArgument}},
		{"", "error", Response{Status: 400, GRPCCode: codes.InvalidArgument}},
	} {
		if actual := (Config{Mode: c.mode}).ChooseResponse(http.Header{StatusHeader: {c.header}}); actual != c.expected {
			t.Errorf("mode %q, header %q: got %+v, expected %+v", c.mode, c.header, actual, c.expected)
		}
	}
}

// The bounds are more than 12 standard deviations from the mean of 6,000.
func TestChooseResponse_ErrorRate(t *testing.T) {
	errorCount := 0
	for range 1_000_000 {
		if (Config{ErrorRate: 0.006}).ChooseResponse(nil).Status == http.StatusInternalServerError {
			errorCount++
		}
	}
	if errorCount < 5000 || errorCount > 7000 {
		t.Errorf("%d of 1,000,000 requests failed at a rate of 0.006", errorCount)
	}
}

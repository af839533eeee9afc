package metrics

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	dto "github.com/prometheus/client_model/go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

var shop = tracktest.App{Namespace: "default", Name: "shop"}

func TestSeriesDoNotGrowWithClustersAtRest(t *testing.T) {
	var h hub
	h.applications.Items = []api.Application{*shop.Application(2, api.ReasonSoaking)}
	for i := range 100 {
		h.targets.Items = append(h.targets.Items, *shop.Target(fmt.Sprint("prod-", i), 2, 2, api.TargetPromoted))
	}
	h.targets.Items[0].Status.Unhealthy = "0 of 2 pods are ready"
	for _, weight := range []int32{30, 10} { // two policies in one cluster
		canary := shop.Target("staging", 2, 1, api.TargetProgressing)
		canary.Status.Weight = weight
		h.targets.Items = append(h.targets.Items, *canary)
	}
	want := map[series]float64{
		seriesOf(applicationStatus, "default", "shop", "Pending", "Soaking"): 1,
		seriesOf(applicationTarget, "default", "shop", "Promoted"):           99,
		seriesOf(applicationTarget, "default", "shop", "Unhealthy"):          1,
		seriesOf(applicationTarget, "default", "shop", "Progressing"):        2,
		seriesOf(canaryWeight, "default", "shop", "staging"):                 30,
	}
	got := h.gauges()
	for s, value := range want {
		if got[s] != value || len(got) != len(want) {
			t.Errorf("%v is %v among %d series, want %v among %d", s.labels, got[s], len(got), value, len(want))
		}
	}
}

func TestEachResultIsCountedOnce(t *testing.T) {
	r, start := newResults(), time.Now()
	play := func(failure api.ReleaseFailure, phases ...api.ReleasePhase) {
		before := shop.Release(1, "")
		for _, phase := range phases {
			after := shop.Release(1, phase)
			after.CreationTimestamp, after.Status.Failure = metav1.NewTime(start), &failure
			if before.Status.SucceededAt != nil {
				after.Status.SucceededAt = before.Status.SucceededAt
			}
			if phase != api.ReleaseProgressing && phase != api.ReleaseRollingBack {
				after.Status.FinishedAt = new(metav1.NewTime(start.Add(90 * time.Second)))
			}
			r.observe(before, after)
			before = after
		}
	}
	play(api.ReleaseFailure{Cluster: "prod-eu", Failure: tracktest.Breach}, api.ReleaseProgressing, api.ReleaseRollingBack, api.ReleaseRolledBack, api.ReleaseRolledBack)
	play(api.ReleaseFailure{Reason: api.ReasonRollbackRequested},
		api.ReleaseProgressing, api.ReleaseSucceeded, api.ReleaseSucceeded, api.ReleaseRollingBack, api.ReleaseRolledBack)

	for _, cause := range []string{"failure", "command"} {
		if got := testutil.ToFloat64(r.rollbacks.WithLabelValues(cause)); got != 1 {
			t.Errorf("%v rollbacks by %s, want 1", got, cause)
		}
	}
	for _, result := range []string{"Succeeded", "RolledBack"} {
		var m dto.Metric
		if err := r.durations.WithLabelValues(result).(interface{ Write(*dto.Metric) error }).Write(&m); err != nil || m.Histogram.GetSampleSum() != 90 {
			t.Errorf("releases that %s took %vs, want 90 (%v)", result, m.Histogram.GetSampleSum(), err)
		}
	}
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	program, err := tools.Path(t.Context(), "promtool")
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
		t.Fatalf("promtool %s: %v\n%s", strings.Join(args, " "), err, output)
	}
}

const monitoring = "../../../manifests/charts/pennant/monitoring/"

func TestAlerts(t *testing.T) {
	promtool(t, "check", "rules", "--lint-fatal", monitoring+"alerts.yaml")
	promtool(t, "test", "rules", "testdata/alerts_test.yaml")
	// go test keeps a result until a file that the test itself has read changes.
	for _, name := range []string{monitoring + "alerts.yaml", "testdata/alerts_test.yaml"} {
		if _, err := os.ReadFile(name); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDashboardQueriesAreValid(t *testing.T) {
	text, err := os.ReadFile(monitoring + "dashboard.json")
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	if err != nil || json.Unmarshal(text, &dashboard) != nil || len(dashboard.Panels) == 0 {
		t.Fatalf("the dashboard is not JSON with panels: %v", err)
	}
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: panel_%d_%d, expr: %q}\n", i, j, strings.ReplaceAll(target.Expr, "$__range", "6h"))
		}
	}
	file := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(file, []byte(rules), 0o600); err != nil {
		t.Fatal(err)
	}
	promtool(t, "check", "rules", file)
}

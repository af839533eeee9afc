package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/pkg/hub/notify"
)

// What CI, a chat channel and Prometheus learn of the same releases.
func TestTrackNotificationsAndMetrics(t *testing.T) {
	s := harness.New(t, harness.ProdUS)
	heard := listenForNotifications(s)
	track := func(commit string, more ...string) *harness.Background {
		return s.Hub.Start(append([]string{"track", s.Name, "--revision", commit}, more...)...)
	}
	first := s.Push(harness.Web{Image: "web:v1"})
	s.Create(harness.Spec("strategy: {waves: [{name: prod, promotionApproval: true}]}"))
	track(first).Exits(0, "release 1", "serves everywhere")
	s.StartLoad()

	second := s.Push(harness.Web{Image: "web:v2"})
	good := track(second).Prints("wave prod AwaitingPromotion", "50%")
	track(second, "--timeout", "3s").Exits(3, "timed out")
	awaitMetrics(s, fmt.Sprintf(`pennant_canary_weight_percent{application=%q,application_namespace="default",cluster="prod-us"} 50`, s.Name),
		fmt.Sprintf(`pennant_application_status{application=%q,application_namespace="default",phase="Progressing",reason="AwaitingPromotion"} 1`, s.Name))
	heard("2 AwaitingApproval")
	s.Hub.Start("diff", s.Name).Exits(0, "# prod-us: release 1 -> release 2", second)
	s.Hub.Start("approve", s.Name, "--timeout", "5m").Exits(0, "approved promotion in wave prod")
	good.Exits(0, "release 2", "serves everywhere")
	s.Must(s.Members[0].Serving("web:v2"))

	passedBy := track(s.Push(harness.Web{Image: "web:v3"})).Prints("release 3")
	bad := track(s.Push(harness.Web{Image: "web:v4", Fault: "errors"}))
	passedBy.Exits(4, "superseded by release 4")
	bad.Exits(1, "failed in prod-us", "ThresholdBreached", "request-success-rate", "99", "it was rolled back")
	s.Must(s.Members[0].Serving("web:v2"))

	// A controller that is killed between sending and recording sends again, with the same id.
	all := slices.Compact(heard("2 Succeeded", "3 Superseded", "4 RolledBack"))
	if unique := slices.Compact(slices.Sorted(slices.Values(all))); len(unique) != len(all) {
		t.Errorf("an event was announced twice: %v", all)
	}
}

// listenForNotifications sets up a webhook for the scenario's Application. Its result waits for events, written as
// "RELEASE EVENT", and returns all that have come.
func listenForNotifications(s *harness.Scenario) func(wanted ...string) []string {
	var mu sync.Mutex
	var events []string
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event notify.Event
		if err := json.NewDecoder(r.Body).Decode(&event); err != nil || event.Application != s.Name {
			s.T.Errorf("the webhook got %+v: %v", event, err)
		}
		mu.Lock()
		defer mu.Unlock()
		events = append(events, fmt.Sprint(event.Release, " ", event.Event))
	}))
	s.T.Cleanup(receiver.Close)
	secret := &corev1.Secret{
		Namespace: "pennant-system", Name: notify.SecretName,
		StringData: map[string]string{"test": fmt.Sprintf("{type: webhook, url: %q, applications: [%s]}", receiver.URL, s.Name)},
	}
	remove := func() { _ = s.Hub.Delete(s.Ctx, secret) } // it may be absent
	remove()
	s.Hub.Ensure(secret)
	s.T.Cleanup(remove)
	return func(wanted ...string) (all []string) {
		s.T.Helper()
		s.Eventually(fmt.Sprint("notifications ", wanted), func() error {
			mu.Lock()
			defer mu.Unlock()
			all = slices.Clone(events)
			return harness.Want(!slices.ContainsFunc(wanted, func(event string) bool { return !slices.Contains(all, event) }), "got %v", all)
		})
		return all
	}
}

// awaitMetrics waits until the controller and the agents export those samples, and every metric that the dashboard
// and the alerts read.
func awaitMetrics(s *harness.Scenario, samples ...string) {
	s.T.Helper()
	for _, file := range []string{"alerts.yaml", "dashboard.json"} {
		text, err := os.ReadFile("../manifests/charts/pennant/monitoring/" + file)
		s.Must(err)
		samples = append(samples, regexp.MustCompile(`(pennant|controller_runtime)_\w+`).FindAllString(string(text), -1)...)
	}
	s.Eventually("metrics", func() error {
		scraped := scrape(s, "hub/pennant-controller") + scrape(s, s.Members[0].Name+"/pennant-agent")
		for _, sample := range samples {
			if !regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(sample) + `\b`).MatchString(scraped) {
				return fmt.Errorf("nothing exports %s", sample)
			}
		}
		return nil
	})
}

// scrape returns the metrics of those matching processes that answer.
func scrape(s *harness.Scenario, pattern string) string {
	processes, err := harness.Lab.Processes(s.Ctx, pattern)
	s.Must(err)
	var all strings.Builder
	for _, p := range processes {
		args, _ := exec.CommandContext(s.Ctx, "ps", "-ww", "-o", "args=", "-p", strconv.Itoa(p.PID)).Output() // none if it has just ended
		address := regexp.MustCompile(`--metrics-addr=(127\.0\.0\.1:\d+)`).FindSubmatch(args)
		if address == nil {
			continue
		}
		if response, err := http.Get("http://" + string(address[1]) + "/metrics"); err == nil {
			_, _ = io.Copy(&all, response.Body) // a part is as good as none
			response.Body.Close()
		}
	}
	return all.String()
}

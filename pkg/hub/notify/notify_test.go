package notify

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

func TestEachEventIsDueOnce(t *testing.T) {
	now := time.Now()
	running := func(wave, reason string) api.ReleaseStatus {
		return api.ReleaseStatus{Phase: api.ReleaseProgressing, Wave: wave, Reason: reason}
	}
	ended := func(phase api.ReleasePhase, ago time.Duration) api.ReleaseStatus {
		return api.ReleaseStatus{Phase: phase, FinishedAt: new(metav1.NewTime(now.Add(-ago)))}
	}
	for want, statuses := range map[string][]api.ReleaseStatus{
		"Started AwaitingApproval AwaitingApproval AwaitingApproval Succeeded": {
			{}, running("a", api.ReasonProgressing), running("a", api.ReasonSoaking), running("b", api.ReasonAwaitingApproval), running("b", api.ReasonProgressing),
			running("b", api.ReasonAwaitingPromotion), running("c", api.ReasonAwaitingApproval), ended(api.ReleaseSucceeded, 0),
		},
		"AwaitingApproval Stuck Superseded": {
			running("a", api.ReasonAwaitingApproval), running("a", api.ReasonProgressing), running("a", api.ReasonUnreachable),
			running("a", api.ReasonProgressing), running("a", api.ReasonUnreachable), ended(api.ReleaseSuperseded, 0),
		},
		"Failed RolledBack Started Failed": {
			{Phase: api.ReleaseRollingBack}, ended(api.ReleaseRolledBack, 0), {Phase: api.ReleaseProgressing, Retries: 1}, {Phase: api.ReleaseHalted, Retries: 1},
		},
		"RolledBack": {ended(api.ReleaseSucceeded, 48*time.Hour), {Phase: api.ReleaseRollingBack, Reason: api.ReasonRollbackRequested}, ended(api.ReleaseRolledBack, 0)},
	} {
		release := tracktest.App{Namespace: "default", Name: "shop"}.Release(2, "")
		var got []string
		for _, status := range statuses {
			release.Status = status
			for range 2 {
				got = append(got, drainEvents(release, now.Add(-time.Hour))...)
			}
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestAMistakeInAChannelIsNamedWithoutItsURL(t *testing.T) {
	for text, says := range map[string]string{
		"https://chat.example.com/s3cret":                                     "must be YAML with type and url",
		"{type: slack, urll: 'https://chat.example.com/s3cret'}":              "must be YAML with type and url",
		"{type: irc, url: 'https://chat.example.com/s3cret'}":                 "slack, teams or webhook",
		"{type: slack, url: chat.example.com/s3cret}":                         "must begin with https://",
		"{type: slack, url: 'https://chat.example.com/s3cret', events: [Ok]}": "events must be among AwaitingApproval",
	} {
		if _, err := parseChannel([]byte(text)); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", text, err, says)
		}
	}
	c, err := parseChannel([]byte("\ufefftype: teams\r\nurl: https://chat.example.com/x\r\nevents: [Failed]\r\nnamespaces: [shop]\r\n"))
	if err != nil || !c.wants(Event{Event: failed, Namespace: "shop"}) || c.wants(Event{Event: started, Namespace: "shop"}) || c.wants(Event{Event: failed}) {
		t.Errorf("a file saved on Windows gave %+v, %v", c, err)
	}
}

func TestDelivery(t *testing.T) {
	bodies, calls := make(chan string, 1), atomic.Int32{}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/s3cret/down":
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/s3cret/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case calls.Add(1)%2 == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			body, _ := io.ReadAll(r.Body)
			bodies <- r.Header.Get("X-Token") + string(body)
		}
	}))
	defer receiver.Close()
	client := newPoster()
	client.RetryWaitMin, client.RetryWaitMax = time.Millisecond, time.Millisecond
	event := Event{Event: failed, Namespace: "a", Application: "shop", Title: "<!channel> failed", Message: "[pay here](https://example.com)"}

	for kind, parts := range map[string][]string{
		"slack":   {`"text":"\u0026lt;!channel\u0026gt; failed"`, `"text":"[pay here](https://example.com)","type":"plain_text"`},
		"teams":   {"application/vnd.microsoft.card.adaptive", `"text":"[pay here](https://example.com)","type":"TextRun"`},
		"webhook": {`"event":"Failed"`, `"application":"shop"`},
	} {
		c := channel{Type: kind, URL: receiver.URL, UI: "https://ui.example.com/", Headers: map[string]string{"X-Token": "t"}}
		if err := c.send(t.Context(), client, event); err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		body, withToken := strings.CutPrefix(<-bodies, "t")
		for _, part := range append(parts, "https://ui.example.com/#/applications/a/shop") {
			if !withToken || !json.Valid([]byte(body)) || !strings.Contains(body, part) {
				t.Errorf("%s lacks %s or the header: %s", kind, part, body)
			}
		}
	}

	fails := func(path, says string) {
		err := channel{Type: "webhook", URL: receiver.URL + path}.send(t.Context(), client, event)
		if err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", path, err, says)
		}
	}
	fails("/s3cret/down", "502")
	fails("/s3cret/moved", "302")
	client.HTTPClient.Timeout = time.Nanosecond
	fails("/s3cret/down", "Timeout")
}

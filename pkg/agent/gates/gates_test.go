package gates

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
)

const breach = "Halt web.shop advancement pennant/request-success-rate 50.00 < 99"

// running returns a handler for one rollout with a run under way, the rollout's token, and a way to read that run.
func running(t testing.TB) (*Handler, string, func() *v1alpha1.Run) {
	kinds := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(kinds), flaggerv1.AddToScheme(kinds)); err != nil {
		t.Fatal(err)
	}
	c, err := client.New(apiserver.New(t, apiserver.Mesh).Config, client.Options{Scheme: kinds})
	if err != nil {
		t.Fatal(err)
	}
	err = manifest.Apply(t.Context(), c, `{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: pennant.dev/v1alpha1, kind: WorkloadRollout, metadata: {name: web, namespace: shop},
  spec: {owner: {namespace: x, application: x, target: x}, release: {name: x, applyID: x}, canary: {}}}`)
	rollout := &v1alpha1.WorkloadRollout{Namespace: "shop", Name: "web"}
	if err := errors.Join(err, c.Get(t.Context(), client.ObjectKeyFromObject(rollout), rollout)); err != nil {
		t.Fatal(err)
	}
	rollout.Status.Run = &v1alpha1.Run{Started: metav1.Now()}
	if err := c.Status().Update(t.Context(), rollout); err != nil {
		t.Fatal(err)
	}
	return &Handler{Live: c, Cache: c, Client: c}, string(rollout.UID), func() *v1alpha1.Run {
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(rollout), rollout); err != nil {
			t.Error(err)
		}
		return rollout.Status.Run
	}
}

func payload(name, token, message string) string {
	text, _ := json.Marshal(flaggerv1.CanaryWebhookPayload{Namespace: "shop", Name: name, Metadata: map[string]string{tokenKey: token, "eventMessage": message}})
	return string(text)
}

func call(h *Handler, hook flaggerv1.HookType, body string) int {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequest(http.MethodPost, "/"+string(hook), strings.NewReader(body)))
	return answer.Code
}

func TestOnlyACallWithTheTokenCounts(t *testing.T) {
	h, token, run := running(t)
	for name, c := range map[string]struct {
		body string
		want int
	}{
		"no token":        {payload("web", "", breach), http.StatusForbidden},
		"a wrong token":   {payload("web", "guess", breach), http.StatusForbidden},
		"no such rollout": {payload("other", "", breach), http.StatusForbidden},
		"not JSON":        {"open", http.StatusBadRequest},
		"oversized":       {payload("web", token, strings.Repeat("x", maxBody)), http.StatusRequestEntityTooLarge},
	} {
		for _, hook := range hookTypes {
			if got := call(h, hook, c.body); got != c.want || run().FailedCheck != nil {
				t.Errorf("%s, %s: got %d and the record %+v; want %d and none", name, hook, got, run().FailedCheck, c.want)
			}
		}
	}
	if got := call(h, flaggerv1.EventHook, payload("web", token, breach)); got != http.StatusOK || run().FailedCheck == nil || run().FailedCheck.Value != "50.00" {
		t.Errorf("with the token: got %d and the record %+v", got, run().FailedCheck)
	}
}

func FuzzCalls(f *testing.F) {
	f.Add(payload("web", "guess", breach))
	f.Add(`{"name":"web","namespace":"shop","metadata":null}`)
	h, token, _ := running(f)
	f.Fuzz(func(t *testing.T, body string) {
		for _, hook := range hookTypes {
			if got := call(h, hook, body); got < http.StatusBadRequest && !strings.Contains(body, token) {
				t.Errorf("%s answered %d to a call without the token", hook, got)
			}
		}
	})
}

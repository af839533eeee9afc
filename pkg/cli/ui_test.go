package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/ui"
)

// testUI is a running pennant ui, and the bearer token that calls to it carry.
type testUI struct {
	*testHub
	url, token string
}

func (h *testHub) serveUI(args ...string) testUI {
	printed, _, _ := strings.Cut(h.start(append([]string{"ui", "--listen", "127.0.0.1:0"}, args...)...).prints("Ctrl-C").output(), "\n")
	url, key, _ := strings.Cut(printed, "#key=")
	return testUI{h, url, key}
}

func (u testUI) as(token string) testUI { return testUI{u.testHub, u.url, token} }

func (u testUI) send(path, body string, headers ...string) *http.Response {
	u.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(u.Context(), method, u.url+"api/v1/"+strings.ReplaceAll(path, "$NS", u.Namespace), strings.NewReader(body))
	u.must(err)
	request.Header.Set("Authorization", "Bearer "+u.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	u.must(err)
	return response
}

// answers checks the status and a part of the answer to a GET or, with a body, a POST.
func (u testUI) answers(path, body string, status int, says string, headers ...string) []byte {
	u.Helper()
	response := u.send(path, body, headers...)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status || !strings.Contains(string(text), says) {
		u.Errorf("%s %.80s: got %s %s (%v), want %d with %q", path, body, response.Status, text, err, status, says)
	}
	return text
}

// watch opens a stream. Its result reads on to the first event with all the texts or, with none, to the end.
func (u testUI) watch(path string) (until func(texts ...string)) {
	response := u.send(path, "")
	u.Cleanup(func() { response.Body.Close() })
	lines, event := bufio.NewScanner(response.Body), ""
	return func(texts ...string) {
		u.Helper()
		for lines.Scan() {
			if event += lines.Text(); lines.Text() != "" {
				continue
			}
			found := len(texts) > 0
			for _, text := range texts {
				found = found && strings.Contains(event, text)
			}
			if event = ""; found {
				return
			}
		}
		if len(texts) > 0 || lines.Err() != nil {
			u.Fatalf("the stream ended without %q: %v", texts, lines.Err())
		}
	}
}

// account returns the token of a new service account that may do that to Applications, Releases and Targets.
func (h *testHub) account(name string, verbs ...string) string {
	meta := metav1.ObjectMeta{Namespace: h.Namespace, Name: name}
	account, token := &corev1.ServiceAccount{ObjectMeta: meta}, &authenticationv1.TokenRequest{}
	h.must(cmp.Or(
		h.client.Create(h.Context(), account),
		h.client.Create(h.Context(), &rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{api.GroupVersion.Group}, Resources: []string{"applications", "releases", "targets"}, Verbs: verbs},
		}}),
		h.client.Create(h.Context(), &rbacv1.RoleBinding{ObjectMeta: meta,
			RoleRef: rbacv1.RoleRef{Kind: "Role", Name: name}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: h.Namespace, Name: name}},
		}),
		h.client.SubResource("token").Create(h.Context(), account, token),
	))
	h.awaitAccess("system:serviceaccount:" + h.Namespace + ":" + name)
	return token.Status.Token
}

const shopPath = "namespaces/$NS/applications/shop"

func TestUIStreamsChanges(t *testing.T) {
	u := newTestHub(t).installed().serveUI()
	fleet, app := u.watch("fleet?watch=true&namespace=$NS"), u.watch(shopPath+"?watch=true")
	fleet("event: snapshot", `"phase":"Succeeded"`, `"cluster":"prod-eu"`)
	u.releasing()
	fleet("event: application", `"weight":20`)
	app("event: snapshot", `"weight":20`, `{"action":"Abort","release":2}`)

	second := u.Target("staging", 2, 1, api.TargetBlocked)
	second.Name, second.Spec.Policy = "shop-jobs-staging", "jobs"
	u.put(second)
	fleet("event: application", "Blocked")
	var one ui.Fleet
	u.must(json.Unmarshal(u.answers("fleet?namespace=$NS&cluster=staging", "", http.StatusOK, ""), &one))
	if cells := one.Applications[0].Cells; len(cells) != 1 || cells[0].Phase != "Blocked" {
		t.Errorf("want one cell, with the more urgent of two policies: %+v", cells)
	}

	u.must(u.client.Delete(t.Context(), u.Application(2, "")))
	fleet("event: removed", `"name":"shop"`)
	app("event: removed")
	u.answers("fleet?namespace=$NS", "", http.StatusOK, `{"applications":[],"clusters":[]}`)
}

func TestUIRefusesWhatIsNotItsUsersRequest(t *testing.T) {
	u := newTestHub(t).installed().releasing().serveUI()
	const actions, abort = shopPath + "/actions", `{"action": "Abort"}`
	u.answers("session", "", http.StatusOK, `"user":"admin"`)
	u.as("").answers("fleet", "", http.StatusUnauthorized, "open the address")
	u.as("stale").answers(actions, abort, http.StatusUnauthorized, `"auth":"key"`)
	u.answers(actions, abort, http.StatusForbidden, "", "Sec-Fetch-Site", "cross-site")
	u.answers(actions, `{"action": "Hold", "cluster": "staging"}`, http.StatusBadRequest, "unknown field")
	u.answers(actions, `{"action": "Abort", "clusters": ["staging"]}`, http.StatusBadRequest, "only Hold and Resume")
	u.answers(actions, `{"action": "Abort", "release": 1}`, http.StatusConflict, "the latest release is 2")
	u.answers(actions, `{"action": "Dance"}`, http.StatusBadRequest, "unknown action")
	u.answers(actions, `{"reason": "`+strings.Repeat("x", 600<<10)+`"}`, http.StatusBadRequest, "at most 512 KiB")
	u.answers("namespaces/$NS/applications/shoo", "", http.StatusNotFound, "has no Application")
	u.answers("fleet?namespace=a,b", "", http.StatusBadRequest, "is not a name")
	u.start("get", "releases", "-o", "json").exits(exitDone, `"commands": []`)

	u.start("ui", "--listen", "0.0.0.0:0").exits(exitUsage, "would offer your credentials")
	u.start("ui", "--listen", strings.Trim(strings.TrimPrefix(u.url, "http:"), "/")).exits(exitUsage, "choose another address")
}

func TestUIActsWithEachCallersToken(t *testing.T) {
	h := newTestHub(t).installed().releasing()
	u := h.serveUI("--auth", "token") // with the admin's kubeconfig
	viewer, operator := u.as(h.account("viewer", "list", "watch")), u.as(h.account("operator", "list", "watch", "patch"))
	u.answers("fleet?namespace=$NS", "", http.StatusUnauthorized, `"auth":"token"`)
	u.as("expired").answers("fleet?namespace=$NS", "", http.StatusUnauthorized, "refused the credentials")
	viewer.answers("fleet", "", http.StatusForbidden, "viewer")
	viewer.answers("fleet?namespace=$NS", "", http.StatusOK, `"clusters":null`)
	viewer.answers(shopPath+"/actions", `{"action": "Abort"}`, http.StatusForbidden, "cannot patch")

	answered := make(chan struct{})
	go func() {
		defer close(answered)
		response := operator.send(shopPath+"/actions", `{"action": "Abort", "release": 2, "reason": "why"}`)
		response.Body.Close()
	}()
	want := api.Command{Action: api.ActionAbort, User: "system:serviceaccount:" + h.Namespace + ":operator", Reason: "why"}
	if got := h.answer(1, false, "aborted"); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	<-answered

	stream := viewer.watch("fleet?watch=true&namespace=$NS")
	stream("event: snapshot")
	h.must(h.client.Delete(t.Context(), &rbacv1.RoleBinding{Namespace: h.Namespace, Name: "viewer"}))
	stream()
	viewer.answers("fleet?namespace=$NS", "", http.StatusForbidden, "viewer")
}

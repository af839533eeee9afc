package cli

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/browser"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

// The states here are written by hand, since a real release does not reach them on demand.
func TestPage(t *testing.T) {
	h := newTestHub(t)
	page := browser.Start(t)
	proxy, cut := h.proxy()
	u := h.serveUI("--server", proxy)

	page.Open(u.url)
	page.Await(".empty", "Not signed in", "open the address")
	page.Open(u.url + "#key=" + u.token)
	page.Await(".empty", "No Applications yet")
	page.Until(`location.hash === "#/"`)
	page.Screenshot("empty")

	const markup = `<img src="x"> & <b>bold</b>`
	h.installed().releasing()
	cart, wiki := tracktest.App{Namespace: h.Namespace, Name: "cart"}, tracktest.App{Namespace: h.Namespace, Name: "wiki"}
	failed := wiki.Release(2, api.ReleaseRolledBack)
	failed.Status.Message = markup
	h.put(cart.Release(1, api.ReleaseSucceeded), cart.Target("staging", 1, 1, api.TargetInstalled), cart.Application(1, api.ReasonSucceeded),
		failed, wiki.Returned("prod-eu", 2, api.OutcomeFailed), wiki.Application(2, api.ReasonThresholdBreached),
		&api.Fleet{Namespace: h.Namespace, Name: "lab", Status: api.FleetStatus{Clusters: []api.Member{{
			Name: "prod-eu", Kubeconfig: api.KubeconfigRef{Name: "prod-eu"}, Message: "no answer",
			Labels: map[string]string{"env": "prod"}, LastSeen: new(metav1.Now()),
		}}}})
	rows := func(names string) {
		t.Helper()
		page.Until(`[...document.querySelectorAll(".row .name")].map(e => e.textContent).join(" ") === "` + names + `"`)
	}
	rows("wiki shop cart")
	page.Await(`.cell[data-cluster="staging"]`, "Progressing", "20%")
	page.Screenshot("fleet")

	// Search by keyboard, share the link, and open the first hit.
	page.Type("/rolled")
	rows("wiki")
	page.Open(browser.Eval[string](page, "location.href"))
	rows("wiki")
	page.Type("j\r")
	page.Await(".banner.bad", "Threshold breached in prod-eu", markup, "request-success-rate", "71.5")
	page.Until(`!document.querySelector("main img, .banner b")`)

	page.Click(`.target a`)
	page.Await(".facts", "Unreachable", "no answer", "last seen", "env=prod")
	page.Await("tr", "wiki", "request-success-rate was 71.5")
	page.Screenshot("cluster")

	page.Resize(390, 844)
	for name, route := range map[string]string{"fleet": "#/", "clusters": "#/clusters", "release": "#/applications/" + h.Namespace + "/wiki"} {
		page.Open(u.url + route)
		page.Await("h1")
		page.Screenshot("phone-" + name)
		if width := browser.Eval[int](page, "document.documentElement.scrollWidth"); width > 390 {
			t.Errorf("%s is %d pixels wide on a phone", route, width)
		}
	}
	page.Resize(1440, 900)

	const ground = "getComputedStyle(document.body).backgroundColor"
	light := browser.Eval[string](page, ground)
	page.Type("t")
	page.Until(ground + ` !== "` + light + `"`)

	// A dialog is about the release that was on the page when it opened.
	page.Open(u.url + "#/applications/" + h.Namespace + "/shop")
	page.Click(`[data-action="Abort"]`)
	h.put(h.Release(3, api.ReleaseProgressing))
	page.Await(".heading", "Release 3")
	page.Click(`dialog [type="submit"]`)
	page.Await(`dialog [role="alert"]`, "the latest release is 3, not 2")
	page.Screenshot("dialog")
	page.Click(`dialog [type="button"]`)

	page.Click(`[data-action="Hold"]`)
	browser.Eval[string](page, `document.querySelector("dialog select").value = "prod-eu"`)
	page.Type("a migration\r")
	page.Await(".banner", "Held: prod-eu", "by admin: a migration")

	cut(true)
	page.Await(".stale", "Connection lost")
	page.Screenshot("lost")
	h.put(h.Release(4, api.ReleaseProgressing))
	cut(false)
	page.Await(".heading", "Release 4")
	page.Await(".live", "Live")
	if loaded := browser.Eval[[]string](page, `performance.getEntriesByType("resource").map(e => new URL(e.name).origin + "/")`); !slices.Equal(slices.Compact(loaded), []string{u.url}) {
		t.Errorf("the page loaded from %v", loaded)
	}

	page.Open(h.serveUI("--auth", "token").url + "#/?namespace=")
	page.Click(`[name="token"]`)
	page.Screenshot("sign-in")
	browser.Eval[string](page, `document.activeElement.value = "`+h.account("viewer", "list", "watch")+`"`)
	page.Type("\r")
	page.Await(".empty", "You may not see this")
	page.Click(".namespace")
	page.Type(h.Namespace + "\r")
	rows("wiki shop cart")
}

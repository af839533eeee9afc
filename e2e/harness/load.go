package harness

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pennant-cd/pennant/e2e/lab/control"
)

const defaultRate = 5

var (
	httpClient = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	grpcClient = newGRPCClient()
)

func newGRPCClient() *http.Client {
	protocols := &http.Protocols{}
	protocols.SetUnencryptedHTTP2(true)
	return &http.Client{Timeout: time.Minute, Transport: &http.Transport{Protocols: protocols}}
}

// Request is a request to a member's mesh. The zero value is GET / for the Service web.
type Request struct {
	Host   string // $NS is expanded
	Path   string
	Header map[string]string
	// GRPC makes it a unary gRPC call with an empty message. Path is then /SERVICE/METHOD.
	GRPC bool
	// Rate is how many times a second a Load sends it. The default is 5.
	Rate int
}

// Answer is what came back.
type Answer struct {
	Time   time.Time
	Status int         // 0 if the mesh did not answer
	Image  string      // empty if no pod answered
	Header http.Header // with the trailers
	Body   string      // from a pod, JSON with the path and the headers that reached it
}

// Failed reports whether the caller got an HTTP or gRPC error.
func (a Answer) Failed() bool {
	return a.Status != http.StatusOK || cmp.Or(a.Header.Get("Grpc-Status"), "0") != "0"
}

// Send makes one request.
func (c *Cluster) Send(r Request) Answer {
	a := Answer{Time: time.Now()}
	sender, method, message, header := httpClient, http.MethodGet, "", http.Header{}
	if r.GRPC {
		sender, method, message = grpcClient, http.MethodPost, "\x00\x00\x00\x00\x00" // uncompressed, of length 0
		header = http.Header{"Content-Type": {"application/grpc"}, "Te": {"trailers"}}
	}
	req, err := http.NewRequest(method, "http://"+Lab.Env[control.MeshVariable(c.Name)]+r.Path, strings.NewReader(message))
	var resp *http.Response
	if err == nil {
		req.Host, req.Header = c.s.Expand(cmp.Or(r.Host, "web.$NS")), header
		for name, value := range r.Header {
			req.Header.Set(name, value)
		}
		resp, err = sender.Do(req)
	}
	if err != nil {
		a.Body = err.Error()
		return a
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		a.Body = err.Error()
		return a
	}
	maps.Copy(resp.Header, resp.Trailer)
	a.Status, a.Image, a.Header, a.Body = resp.StatusCode, resp.Header.Get("X-Lab-Image"), resp.Header, string(body)
	return a
}

// Load is a steady stream of requests.
type Load struct {
	// Stop ends the load and waits for its last answers. The end of the test does so too.
	Stop func()

	cluster *Cluster
	request Request
	mu      sync.Mutex
	answers []Answer
}

// StartLoad starts the usual load in every member, once the Service web answers there.
func (s *Scenario) StartLoad() {
	s.T.Helper()
	for _, member := range s.Members {
		member.Load(Request{})
	}
}

// Load waits until a pod answers the request, and then keeps sending it. A cluster's first Load is its Traffic.
func (c *Cluster) Load(r Request) *Load {
	c.s.T.Helper()
	c.s.Eventually("load starts in "+c.Name, func() error {
		a := c.Send(r)
		return Want(a.Image != "", "%d %s", a.Status, a.Body)
	})
	ctx, cancel := context.WithCancel(c.s.Ctx)
	var sending sync.WaitGroup
	l := &Load{cluster: c, request: r, Stop: func() { cancel(); sending.Wait() }}
	sending.Go(func() {
		for tick := time.Tick(time.Second / time.Duration(cmp.Or(r.Rate, defaultRate))); ctx.Err() == nil; <-tick {
			sending.Go(func() {
				a := c.Send(r)
				l.mu.Lock()
				defer l.mu.Unlock()
				l.answers = append(l.answers, a)
			})
		}
	})
	c.s.T.Cleanup(l.Stop)
	c.load = cmp.Or(c.load, l)
	return l
}

// Traffic is the cluster's first Load.
func (c *Cluster) Traffic() *Load {
	c.s.T.Helper()
	if c.load == nil {
		c.s.T.Fatalf("no load was started in %s", c.Name)
	}
	return c.load
}

// Answers returns the answers so far.
func (l *Load) Answers() []Answer {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.answers)
}

// Reset forgets the answers so far.
func (l *Load) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.answers = nil
}

// Images counts the answers that each image gave.
func (l *Load) Images() map[string]int {
	counts := map[string]int{}
	for _, a := range l.Answers() {
		if a.Image != "" {
			counts[a.Image]++
		}
	}
	return counts
}

// WantOnly fails the test if no pod has answered, or one with another image than these.
func (l *Load) WantOnly(images ...string) {
	t := l.cluster.s.T
	t.Helper()
	seen := l.Images()
	if len(seen) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(seen)), func(image string) bool { return !slices.Contains(images, image) }) {
		t.Fatalf("%s was answered by %v; want only %v", l.cluster.Name, seen, images)
	}
}

// WantNoFailures fails the test if any request failed, other than at a pod with one of the faulty images.
func (l *Load) WantNoFailures(faulty ...string) {
	t := l.cluster.s.T
	t.Helper()
	answers := l.Answers()
	if len(answers) == 0 {
		t.Fatalf("no request in %s has been answered yet", l.cluster.Name)
	}
	failed := slices.DeleteFunc(slices.Clone(answers), func(a Answer) bool { return !a.Failed() || slices.Contains(faulty, a.Image) })
	if len(failed) > 0 {
		first, last := failed[0], failed[len(failed)-1]
		t.Fatalf("%d of %d requests failed in %s, from %s to %s; the first got %d: %s", len(failed), len(answers), l.cluster.Name,
			first.Time.Format(time.StampMilli), last.Time.Format(time.StampMilli), first.Status, strings.TrimSpace(first.Body))
	}
}

// WantNoFailures checks the Traffic of every member.
func (s *Scenario) WantNoFailures(faulty ...string) {
	s.T.Helper()
	for _, member := range s.Members {
		member.Traffic().WantNoFailures(faulty...)
	}
}

// Serving is nil if the image answers each of 20 requests to the Service web, none with an error.
// The requests are those of the cluster's Traffic if that is gRPC.
func (c *Cluster) Serving(image string) error {
	var request Request
	if c.load != nil && c.load.request.GRPC {
		request = c.load.request
	}
	for range 20 {
		if a := c.Send(request); a.Failed() || a.Image != image {
			return fmt.Errorf("%s answered %d: %s", c.Name, a.Status, strings.TrimSpace(a.Body))
		}
	}
	return nil
}

// AwaitServing waits until only the image answers in the given clusters, or in every member.
func (s *Scenario) AwaitServing(image string, clusters ...string) {
	s.T.Helper()
	for _, member := range s.Members {
		if len(clusters) == 0 || slices.Contains(clusters, member.Name) {
			s.Eventually(member.Name+" serves "+image, func() error { return member.Serving(image) })
		}
	}
}

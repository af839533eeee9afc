// Package lab runs a fleet of four Kubernetes clusters as ordinary processes on loopback, or one real node.
// See docs/lab.md.
package lab

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	certutil "k8s.io/client-go/util/cert"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/node"
	"github.com/pennant-cd/pennant/e2e/lab/pods"
	"github.com/pennant-cd/pennant/e2e/lab/process"
	"github.com/pennant-cd/pennant/e2e/lab/sources"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// startLimit bounds the start once everything is built. It takes well under a minute on an idle machine.
const startLimit = 10 * time.Minute

//go:embed config
var config embed.FS

type lab struct {
	root, dir string // the checkout, and the lab's own folder
	sockets   string // a short path, as Unix sockets need
	progress  io.Writer
	lifetime  context.Context
	stop      context.CancelCauseFunc

	cert, key []byte // every API server's
	processes *process.Group
	programs  map[string]pods.Program
	clusters  map[string]*cluster
	env       map[string]string
	sandbox   *node.Sandbox // nil unless the lab is the real node

	installing sync.Mutex
	installed  map[string]string // the digest of each of Pennant's binaries
	imageCount int               // how many versions of Pennant's images the real node has got
}

// Run starts a lab in dir and keeps it up until ctx ends.
// The file env appears in dir when the lab is ready. Every process is gone when Run returns.
func Run(ctx context.Context, dir string, progress io.Writer) error {
	l, closeLab, err := open(ctx, dir, progress)
	if err != nil {
		return err
	}
	defer closeLab()
	if err := l.start(); err != nil && l.lifetime.Err() == nil {
		return err
	}
	<-l.lifetime.Done()
	if ctx.Err() == nil {
		return context.Cause(l.lifetime)
	}
	return nil
}

// open claims dir for a lab that has no processes yet.
func open(ctx context.Context, dir string, progress io.Writer) (l *lab, closeLab func(), err error) {
	l = &lab{dir: dir, progress: progress, clusters: map[string]*cluster{}, env: map[string]string{}, installed: map[string]string{}}
	if l.root, err = tools.Root(); err != nil {
		return nil, nil, err
	}
	if l.cert, l.key, err = certutil.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.ParseIP(node.APIServiceIP)}, []string{"localhost"}); err != nil {
		return nil, nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(l.cert)
	probe := &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DialContext: l.dial, TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	release, err := control.Claim(dir)
	if err != nil {
		return nil, nil, err
	}
	if l.sockets, err = os.MkdirTemp("", "lab"); err == nil {
		l.processes, err = process.NewGroup(dir, probe, l.sockets)
	}
	if err != nil {
		release()
		return nil, nil, err
	}
	l.lifetime, l.stop = context.WithCancelCause(ctx)
	return l, func() {
		_ = os.Remove(l.path("env")) // absent if the start failed
		l.stop(nil)
		l.processes.Close()
		release()
	}, nil
}

// startStep is one stage of a lab's start.
type startStep struct {
	description string
	run         func(context.Context) error
}

func (l *lab) start() error {
	if err := l.serveControl(); err != nil {
		return err
	}
	build, steps := l.gatherPrograms, []startStep{
		{"serving Git, Helm and OCI sources", l.serveSources},
		{"starting the clusters hub, staging, prod-eu and prod-us", l.startClusters},
		{"starting Flux", l.startFlux},
		{"installing Pennant and Flagger", l.install},
	}
	if control.IsNodeSelected() {
		build, steps = l.buildNodePrograms, l.listNodeSteps()
	}
	if err := build(l.lifetime); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(l.lifetime, startLimit)
	defer cancel()
	for _, step := range steps {
		fmt.Fprintln(l.progress, step.description)
		if err := step.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.description, err)
		}
	}
	var env []byte
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		env = fmt.Appendf(env, "%s=%s\n", name, l.env[name])
	}
	if err := os.WriteFile(l.path("env.partial"), env, 0o600); err != nil {
		return err
	}
	return os.Rename(l.path("env.partial"), l.path("env"))
}

func (l *lab) serveSources(context.Context) error {
	l.env["LAB_GIT_DIR"], l.env["LAB_HELM_DIR"] = l.path("git"), l.path("helm")
	git, err := sources.Git(l.path("git"))
	if err != nil {
		return err
	}
	l.env["LAB_GIT_URL"] = "http://" + l.serve(git)
	l.env["LAB_HELM_URL"] = "http://" + l.serve(sources.Helm(l.path("helm")))
	l.env["LAB_REGISTRY"] = l.serve(sources.Registry())
	return errors.Join(os.Mkdir(l.path("git"), 0o755), os.Mkdir(l.path("helm"), 0o755))
}

// startEtcd starts the one etcd that every cluster uses, and returns its URL.
func (l *lab) startEtcd(ctx context.Context) (string, error) {
	etcd, peers := "http://"+process.FreeAddress(), "http://"+process.FreeAddress()
	l.run(process.Spec{Name: "shared/etcd", ReadyURL: etcd + "/health", Args: []string{
		"--data-dir=data", "--unsafe-no-fsync", "--log-level=error", "--heartbeat-interval=200", "--election-timeout=1000",
		"--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd,
		"--listen-peer-urls=" + peers, "--initial-advertise-peer-urls=" + peers, "--initial-cluster=default=" + peers,
	}})
	return etcd, l.processes.Await(ctx, "shared/etcd")
}

func (l *lab) startClusters(ctx context.Context) error {
	etcd, err := l.startEtcd(ctx)
	if err != nil {
		return err
	}
	for _, name := range append([]string{control.Hub}, control.Members...) {
		l.clusters[name] = newCluster(l, name)
	}
	if err := l.inEach(ctx, append([]string{control.Hub}, control.Members...), func(c *cluster, ctx context.Context) error { return c.start(ctx, etcd) }); err != nil {
		return err
	}
	for _, name := range control.Members {
		l.env[control.MeshVariable(name)] = l.clusters[name].meshAddress
	}
	return l.writeKubeconfig()
}

func (l *lab) inEach(ctx context.Context, names []string, do func(*cluster, context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, name := range names {
		group.Go(func() error {
			if err := do(l.clusters[name], ctx); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (l *lab) path(elements ...string) string {
	return filepath.Join(l.dir, filepath.Join(elements...))
}

// thrift trades memory, which a laptop has, for CPU, which thirty processes on two cores do not.
var thrift = []string{"GOGC=200"}

// run keeps the tool that the spec's name ends in running for as long as the lab.
func (l *lab) run(spec process.Spec) {
	spec.Path, spec.Env = l.path("bin", filepath.Base(spec.Name)), append(spec.Env, thrift...)
	if l.sandbox != nil {
		spec = l.sandbox.EnterNetwork(spec)
	}
	l.processes.Run(l.lifetime, spec)
}

// dial connects to a process that run started.
func (l *lab) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if l.sandbox != nil {
		return l.sandbox.DialContext(ctx, network, address)
	}
	return (&net.Dialer{}).DialContext(ctx, network, address)
}

// serve serves HTTP/1 and HTTP/2 on loopback for as long as the lab, and returns the address.
// The address is valid in the real node's network namespace too.
func (l *lab) serve(handler http.Handler) string {
	address := process.FreeAddress()
	l.serveOn(net.Listen, "tcp", address, handler)
	if l.sandbox != nil {
		l.serveOn(l.sandbox.Listen, "tcp", address, handler)
	}
	return address
}

func (l *lab) serveOn(listen func(network, address string) (net.Listener, error), network, address string, handler http.Handler) {
	listener, err := listen(network, address)
	if err != nil {
		l.stop(err)
		return
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, Protocols: &http.Protocols{}}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	context.AfterFunc(l.lifetime, func() { _ = server.Close() })
	go func() { l.stop(server.Serve(listener)) }()
}

package process

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Spec says how to run a program.
type Spec struct {
	Name     string // CLUSTER/PROGRAM, followed by /POD if it runs for a pod
	Path     string
	Args     []string
	Env      []string // all it gets besides PATH, HOME and TMPDIR
	ReadyURL string   // answers 200 once it is ready; with none, it is ready when started
	OnChange func()   // called when it becomes ready and when it exits
	// Attributes set its namespaces and credentials. The Group sets its process group.
	Attributes syscall.SysProcAttr
}

type process struct {
	Spec
	cmd    *exec.Cmd
	exited chan struct{}
	status Status
}

// Run keeps the program running until ctx ends, starting it again whenever it exits.
func (g *Group) Run(ctx context.Context, spec Spec) {
	parts := strings.Split(spec.Name, "/")
	log := filepath.Join(g.dir, "logs", parts[0], parts[1]+".log")
	p := &process{Spec: spec, status: Status{Name: spec.Name, Log: log}}
	if p.OnChange == nil {
		p.OnChange = func() {}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return
	}
	g.processes = append(g.processes, p)
	g.running.Go(func() {
		for pause := time.Second; ctx.Err() == nil; {
			began := time.Now()
			wasReady := g.runOnce(ctx, p)
			// Only a program that fails by itself is slowed down, not one that a test stopped.
			if pause = min(2*pause, 10*time.Second); wasReady {
				pause = 250 * time.Millisecond
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause - time.Since(began)):
			}
		}
		g.mu.Lock()
		defer g.mu.Unlock()
		g.processes = slices.DeleteFunc(g.processes, func(other *process) bool { return other == p })
	})
}

func (g *Group) runOnce(ctx context.Context, p *process) (healthy bool) {
	started, err := g.start(ctx, p)
	if err != nil {
		fmt.Fprintf(os.Stderr, "starting %s: %v\n", p.Name, err)
		return false
	}
	if !started {
		return true
	}
	defer close(p.exited)
	alive, exit := context.WithCancel(ctx)
	gone := make(chan struct{})
	go func() {
		_ = p.cmd.Wait() // its log says why
		exit()
		close(gone)
	}()
	healthy = g.awaitReady(alive, p.ReadyURL)
	g.update(p, func(s *Status) { s.Ready = healthy })
	<-gone
	g.update(p, func(s *Status) { s.PID, s.Ready = 0, false })
	return healthy
}

func (g *Group) update(p *process, change func(*Status)) {
	g.mu.Lock()
	change(&p.status)
	g.mu.Unlock()
	p.OnChange()
}

func (g *Group) start(ctx context.Context, p *process) (bool, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for pattern := range g.stopped {
		if matches(pattern, p.Name) {
			return false, nil
		}
	}
	if g.closed || ctx.Err() != nil {
		return false, nil
	}
	home := g.Home(p.Name)
	for _, dir := range []string{home, filepath.Dir(p.status.Log)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return false, err
		}
	}
	log, err := os.OpenFile(p.status.Log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return false, err
	}
	defer log.Close()
	fmt.Fprintf(log, "--- %s starting %s %s\n", time.Now().Format(time.RFC3339), p.Name, strings.Join(p.Args, " "))
	cmd := exec.CommandContext(ctx, p.Path, p.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = home, log, log
	if p.Attributes.Credential != nil { // Another user cannot enter home.
		cmd.Dir = "/"
	}
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home}, p.Env...)
	cmd.SysProcAttr = new(p.Attributes)
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, g.watchdog.Process.Pid
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	p.status.Starts++
	if err := cmd.Start(); err != nil {
		return false, err
	}
	p.cmd, p.exited = cmd, make(chan struct{})
	p.status.PID = cmd.Process.Pid
	return true, nil
}

// Home is the working folder of the named process.
func (g *Group) Home(name string) string { return filepath.Join(g.dir, "state", name) }

func (g *Group) awaitReady(ctx context.Context, url string) bool {
	return url == "" || nil == wait.PollUntilContextCancel(ctx, 250*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		if err != nil {
			return false, err
		}
		resp, err := g.probe.Do(req)
		if err == nil {
			_ = resp.Body.Close()
		}
		return err == nil && resp.StatusCode == http.StatusOK, nil
	})
}

// Package process keeps the lab's programs running, and makes sure that none outlives the lab.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Group is a set of processes that end together.
type Group struct {
	dir      string
	probe    *http.Client
	watchdog *exec.Cmd
	lifeline io.Closer
	running  sync.WaitGroup

	mu        sync.Mutex
	processes []*process
	stopped   map[string]bool // by pattern, so that a replacement pod stays down too
	closed    bool
}

// Status describes one process.
type Status struct {
	Name   string // CLUSTER/PROGRAM, followed by /POD if it runs for a pod
	PID    int    // 0 while it is down
	Ready  bool
	Starts int
	Log    string
}

// NewGroup returns a group whose processes work and log under dir. probe asks them whether they are ready.
// temporaryPaths are removed when the group ends.
func NewGroup(dir string, probe *http.Client, temporaryPaths ...string) (*Group, error) {
	// Every process joins the process group of this shell, which kills them all once its input closes.
	// The kernel closes it however the lab ends, SIGKILL included.
	watchdog := exec.Command("sh", append([]string{"-c", `trap "" HUP INT TERM; read -r _; rm -rf -- "$@"; kill -KILL 0`, "sh"}, temporaryPaths...)...)
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	g := &Group{dir: dir, probe: probe, watchdog: watchdog, lifeline: lifeline, stopped: map[string]bool{}}
	return g, watchdog.Start()
}

// Close kills every process and returns when they are gone.
func (g *Group) Close() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	_ = g.lifeline.Close()
	_ = g.watchdog.Wait() // it kills itself with the rest
	g.running.Wait()
}

// List describes the processes that match the pattern: a name, the start of one, or a glob such as */flagger.
func (g *Group) List(pattern string) []Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	var list []Status
	for _, p := range g.processes {
		if matches(pattern, p.Name) {
			list = append(list, p.status)
		}
	}
	slices.SortFunc(list, func(a, b Status) int { return strings.Compare(a.Name, b.Name) })
	return list
}

func matches(pattern, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}

// Await returns when a process matches the pattern and all that do are ready.
func (g *Group) Await(ctx context.Context, pattern string) error {
	var late Status
	starts := map[string]int{}
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		list := g.List(pattern)
		for _, late = range list {
			if late.Ready {
				continue
			}
			if starts[late.Name] = cmp.Or(starts[late.Name], late.Starts); late.Starts > starts[late.Name]+3 {
				return false, errors.New("it keeps exiting")
			}
			return false, nil
		}
		return len(list) > 0, nil
	})
	switch {
	case err == nil:
		return nil
	case late.Name == "":
		return fmt.Errorf("%s has not been started: %w", pattern, err)
	}
	return fmt.Errorf("%s is not ready after %d starts; see %s: %w", late.Name, late.Starts, late.Log, err)
}

var signals = map[string]syscall.Signal{
	"stop":    syscall.SIGKILL, // and it stays down until start
	"start":   0,
	"kill":    syscall.SIGKILL,
	"restart": syscall.SIGTERM,
	"freeze":  syscall.SIGSTOP,
	"thaw":    syscall.SIGCONT,
}

// Do applies an action to the matching processes. After stop, kill and restart it returns once they have exited.
func (g *Group) Do(ctx context.Context, action, pattern string) error {
	signal, ok := signals[action]
	if !ok {
		return fmt.Errorf("%q is not an action; use stop, start, kill, restart, freeze or thaw", action)
	}
	if action != "start" && len(g.List(pattern)) == 0 {
		return fmt.Errorf("no process matches %q; `bin/lab ps` lists them", pattern)
	}
	var exits []chan struct{}
	g.mu.Lock()
	switch action {
	case "stop":
		g.stopped[pattern] = true
	case "start":
		delete(g.stopped, pattern)
	}
	for _, p := range g.processes {
		if matches(pattern, p.Name) && p.status.PID != 0 {
			_ = p.cmd.Process.Signal(signal) // it may have just exited
			if signal == syscall.SIGKILL || signal == syscall.SIGTERM {
				exits = append(exits, p.exited)
			}
		}
	}
	g.mu.Unlock()
	for _, exited := range exits {
		select {
		case <-exited:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

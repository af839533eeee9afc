package lab

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pennant-cd/pennant/e2e/lab/pods"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// gatherPrograms fills the lab's bin folder, and says which images run as which binary.
func (l *lab) gatherPrograms(ctx context.Context) error {
	if err := l.linkTools(ctx, tools.LabTools...); err != nil {
		return err
	}
	health := pods.Listener{Flag: "--health-addr", ReadyPath: "/readyz"}
	metrics := pods.Listener{Flag: "--metrics-addr"}
	l.programs = map[string]pods.Program{
		"flagger": {
			Path:      l.path("bin", "flagger"),
			Listeners: []pods.Listener{{Flag: "-port", Port: 8080, PortOnly: true, ReadyPath: "/healthz"}},
		},
		"pennant-controller": {Path: l.path("bin", "pennant-controller"), Listeners: []pods.Listener{health, metrics}},
		"pennant-agent": {
			Path:      l.path("bin", "pennant-agent"),
			Args:      []string{"--cert-dir=certs"},
			Listeners: []pods.Listener{health, metrics, {Flag: "--webhook-addr", Port: 9443}, {Flag: "--gate-addr", Port: 8080}},
		},
	}
	fmt.Fprintln(l.progress, "building Pennant")
	return Build(ctx, l.root, l.dir, l.progress, "./cmd/...")
}

// linkTools creates the lab's bin directory, with a link to each named tool.
func (l *lab) linkTools(ctx context.Context, names ...string) error {
	l.env["LAB_BIN"] = l.path("bin")
	if err := os.Mkdir(l.path("bin"), 0o755); err != nil {
		return err
	}
	paths, err := tools.Build(ctx, names...)
	if err != nil {
		return err
	}
	if other := os.Getenv("LAB_FLAGGER_BIN"); other != "" {
		if paths["flagger"], err = filepath.Abs(other); err == nil {
			_, err = exec.LookPath(paths["flagger"])
		}
		if err != nil {
			return fmt.Errorf("LAB_FLAGGER_BIN must name a program: %w", err)
		}
	}
	for name, path := range paths {
		if err := os.Symlink(path, l.path("bin", name)); err != nil {
			return err
		}
	}
	return nil
}

// Build compiles packages of the checkout at root into the bin directory of the lab in dir.
func Build(ctx context.Context, root, dir string, output io.Writer, packages ...string) error {
	build := exec.CommandContext(ctx, "go", append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "bin") + "/"}, packages...)...)
	build.Dir, build.Env, build.Stdout, build.Stderr = root, append(os.Environ(), "CGO_ENABLED=0"), output, output
	if err := build.Run(); err != nil {
		return fmt.Errorf("building Pennant: %w", err)
	}
	return nil
}

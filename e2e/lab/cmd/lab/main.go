// Command lab starts, controls and stops the local fleet.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/pennant-cd/pennant/e2e/lab"
	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/demo"
	"github.com/pennant-cd/pennant/e2e/lab/process"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

const usage = `Usage: lab [-dir FOLDER] COMMAND

  up, down        start the lab and leave it running; stop it
  run             run the lab in the foreground
  demo            show a release and a stopped one; if no lab is up, it starts one and stops it
  reload          rebuild Pennant, apply its manifests, and restart what changed
  ps [PATTERN]    list processes; a pattern is like hub, staging/pennant-agent or '*/flagger'
  stop, start, kill, restart, freeze, thaw, await PATTERN
  metrics-down, metrics-up CLUSTER/NAMESPACE
`

func main() {
	dir := flag.String("dir", cmp.Or(os.Getenv("LAB_DIR"), ".lab"), "")
	detached := flag.Bool("detached", false, "")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	flag.Parse()
	if flag.NArg() == 0 {
		flag.Usage()
		os.Exit(2)
	}
	log := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	ctrl.SetLogger(log)
	klog.SetLogger(log)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	if !*detached {
		ctx = untilOrphaned(ctx)
	}
	err := run(ctx, *dir, flag.Arg(0), flag.Arg(1))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "lab:", err)
		os.Exit(1)
	}
}

// untilOrphaned ends the context when the process that started this one is gone.
func untilOrphaned(ctx context.Context) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	go func(parent int) {
		for os.Getppid() == parent {
			time.Sleep(500 * time.Millisecond)
		}
		cancel(errors.New("the process that started the lab is gone"))
	}(os.Getppid())
	return ctx
}

func run(ctx context.Context, dir, command, subject string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	switch command {
	case "run":
		return lab.Run(ctx, dir, os.Stdout)
	case "up":
		return up(ctx, dir)
	case "demo":
		return play(ctx, dir)
	case "down":
		return control.Stop(dir)
	}
	running, err := control.Attach(ctx, dir)
	if err != nil {
		return err
	}
	switch command {
	case "ps":
		return list(ctx, running, cmp.Or(subject, "*"))
	case "reload":
		root, err := tools.Root()
		if err != nil {
			return err
		}
		if err := lab.Build(ctx, root, dir, os.Stderr, "./cmd/..."); err != nil {
			return err
		}
		return running.Do(ctx, "install", "")
	}
	return running.Do(ctx, command, subject)
}

// ensure returns the lab in dir, and whether it had to start it.
func ensure(ctx context.Context, dir string, detached bool) (running *control.Client, started bool, err error) {
	if running, err := control.Attach(ctx, dir); err == nil {
		return running, false, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, false, err
	}
	running, err = control.Launch(ctx, self, dir, detached, os.Stdout)
	return running, true, err
}

func up(ctx context.Context, dir string) error {
	if _, _, err := ensure(ctx, dir, true); err != nil {
		return err
	}
	fmt.Printf("The lab is up. To use it in this shell:\n  set -a; . %s/env; set +a; PATH=$LAB_BIN:$PATH\n", dir)
	return nil
}

func play(ctx context.Context, dir string) error {
	running, started, err := ensure(ctx, dir, false)
	if err != nil {
		return err
	}
	if err = demo.Run(ctx, running, os.Stdout); ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err != nil {
		err = fmt.Errorf("%w; the logs are in %s", err, filepath.Join(dir, "logs"))
	}
	if !started {
		return err
	}
	fmt.Println("\nStopping the lab. To keep it and look around, run `make lab-up` before `make demo`.")
	return errors.Join(err, control.Stop(dir))
}

func list(ctx context.Context, running *control.Client, pattern string) error {
	processes, err := running.Processes(ctx, pattern)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tPID\tREADY\tSTARTS\tCPU\tMEMORY")
	for _, p := range processes {
		used, _ := process.UsageOf(p.PID) // zero while it is down
		fmt.Fprintf(table, "%s\t%d\t%t\t%d\t%.1fs\t%.0f MiB\n", p.Name, p.PID, p.Ready, p.Starts, used.CPU.Seconds(), used.ResidentMiB)
	}
	return table.Flush()
}

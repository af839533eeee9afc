package node

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/containernetworking/plugins/pkg/ns"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/pennant-cd/pennant/e2e/lab/process"
)

// initProgram reaps orphans as PID 1, of the sandbox and of each pod.
const initProgram = "catatonit"

// Root in the sandbox is an unprivileged host user, so the kubelet cannot change the host's cgroups, sysctls or files.
var idMappings = []syscall.SysProcIDMap{{ContainerID: 0, HostID: 200000, Size: 65536}}

// Sandbox is a set of user, network, mount, PID, cgroup, UTS and IPC namespaces. When its PID 1 exits, the kernel
// kills every process in it and frees its mounts, interfaces and firewall rules.
type Sandbox struct {
	pid string
	// The sandbox's processes run in group until lifetime ends.
	group    *process.Group
	lifetime context.Context
}

// startSandbox runs PID 1 in the group, so that the sandbox ends with the group, also after a SIGKILL of this process.
func startSandbox(ctx, lifetime context.Context, group *process.Group) (*Sandbox, error) {
	const name = "node/init"
	// A process cannot join a process group outside its PID namespace, so unshare creates that one after it has joined.
	group.Run(lifetime, process.Spec{Name: name, Path: "unshare", Args: []string{"--pid", "--kill-child", initProgram, "-P"}, Attributes: syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS |
			syscall.CLONE_NEWCGROUP | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC,
		UidMappings: idMappings, GidMappings: idMappings, GidMappingsEnableSetgroups: true, Credential: &syscall.Credential{},
	}})
	if err := group.Await(ctx, name); err != nil {
		return nil, err
	}
	s, parent := &Sandbox{group: group, lifetime: lifetime}, group.List(name)[0]
	if err := wait.PollUntilContextCancel(ctx, 10*time.Millisecond, true, func(context.Context) (bool, error) {
		children, err := os.ReadFile(fmt.Sprintf("/proc/%[1]d/task/%[1]d/children", parent.PID))
		s.pid = strings.TrimSpace(string(children))
		return s.pid != "", err
	}); err != nil {
		return nil, fmt.Errorf("finding the sandbox's PID 1; see %s: %w", parent.Log, err)
	}
	return s, nil
}

// enter changes spec to run in the namespaces that nsenter's flags select.
func (s *Sandbox) enter(spec process.Spec, flags ...string) process.Spec {
	spec.Path, spec.Args = "nsenter", slices.Concat([]string{"--target", s.pid}, flags, []string{"--", spec.Path}, spec.Args)
	return spec
}

// EnterNetwork changes spec to run in the sandbox's network namespace, with the host's files and users.
func (s *Sandbox) EnterNetwork(spec process.Spec) process.Spec { return s.enter(spec, "--net") }

// runCommand runs a program to completion in all namespaces of the sandbox.
func (s *Sandbox) runCommand(ctx context.Context, stdin []byte, program string, args ...string) error {
	spec := s.enter(process.Spec{Path: program, Args: args}, "--all")
	cmd := exec.CommandContext(ctx, spec.Path, spec.Args...)
	cmd.Stdin = bytes.NewReader(stdin)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("running %s in the node's namespaces: %w\n%s", program, err, output)
	}
	return nil
}

// Listen opens a listener in the sandbox's network namespace.
func (s *Sandbox) Listen(network, address string) (listener net.Listener, err error) {
	err = s.runInNetwork(func() (err error) {
		listener, err = net.Listen(network, address)
		return err
	})
	return listener, err
}

// DialContext connects from the sandbox's network namespace. The address must have an IP, since a name would be
// dialled from other goroutines, which are in the host's namespace.
func (s *Sandbox) DialContext(ctx context.Context, network, address string) (conn net.Conn, err error) {
	err = s.runInNetwork(func() (err error) {
		conn, err = (&net.Dialer{}).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

func (s *Sandbox) runInNetwork(f func() error) error {
	return ns.WithNetNSPath("/proc/"+s.pid+"/ns/net", func(ns.NetNS) error { return f() })
}

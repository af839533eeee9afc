//go:build node

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
	corev1 "k8s.io/api/core/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/harness"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// The scenarios named TestNode_* run only on the real node.

// The node is a hub that is also a member. Helm upgrades the hub, and the Fleet then upgrades the agent and Flagger.
func TestNode_Upgrade(t *testing.T) {
	s := harness.Alone(t, harness.Staging)
	member := s.Members[0]
	s.Push(harness.Web{Image: "web:v1"}, harness.Gateway)
	s.Create(withGatewayRollout)
	s.AwaitReady()
	load := member.Load(harness.Request{Rate: 20})
	listServingPods := func() []string {
		var names []string
		for _, pod := range member.Pods(map[string]string{"app": "web-primary"}) {
			names = append(names, fmt.Sprint(pod.Name, " restarts=", pod.Status.ContainerStatuses[0].RestartCount))
		}
		return names
	}
	podsBefore, agentBefore := listServingPods(), harness.Get[v1alpha1.Fleet](s.Hub, "lab").Status.Clusters[0].Install.AgentVersion

	getFleetHistory := harness.Record[v1alpha1.Fleet](s.Hub, &v1alpha1.FleetList{})

	// The next version's WorkloadRollout CRD differs from the one that the Fleet has applied.
	output, code := s.Hub.Kubectl("patch", "crd", "workloadrollouts.pennant.dev", "--field-manager=pennant-install", "--type=json",
		`--patch=[{"op": "replace", "path": "/spec/versions/0/schema/openAPIV3Schema/description", "value": "An earlier version."}]`)
	s.Must(harness.Want(code == 0, "kubectl patch: %s", output))
	s.Must(harness.Lab.Do(s.Ctx, "install", ""))
	followUpgrade(s, func(install v1alpha1.InstallStatus) bool { return install.AgentVersion != agentBefore })

	flagger := *member
	flagger.Namespace = v1alpha1.DefaultFlaggerNamespace
	flaggerLabels := map[string]string{"app.kubernetes.io/name": "flagger"}
	flaggerBefore := flagger.Pods(flaggerLabels)[0].UID
	editFleet(s, fmt.Sprintf("plugin: {flagger: {extraArgs: {podAnnotations: {scenario: %s}}}}", s.Name))
	followUpgrade(s, func(v1alpha1.InstallStatus) bool {
		return slices.ContainsFunc(flagger.Pods(flaggerLabels), func(pod corev1.Pod) bool { return pod.UID != flaggerBefore })
	})

	for _, fleet := range getFleetHistory() { // doctor samples only some of these states, and waits out a pending check.
		if status := fleet.Status.Clusters[0]; !status.Ready && !status.Install.Upgrading && status.Message != v1alpha1.MemberCheckPendingMessage {
			t.Errorf("the Fleet reported a fault during the upgrade: %s", status.Message)
		}
	}
	if podsAfter := listServingPods(); len(podsBefore) != 2 || !slices.Equal(podsAfter, podsBefore) {
		t.Errorf("the serving pods were %v before the upgrade, and are %v", podsBefore, podsAfter)
	}
	load.WantNoFailures()
}

// followUpgrade runs pennant doctor until the member is ready and isUpgraded. It must report the upgrade, and no fault.
func followUpgrade(s *harness.Scenario, isUpgraded func(v1alpha1.InstallStatus) bool) {
	s.T.Helper()
	reported := false
	s.Eventually("the upgrade is complete", func() error {
		upgraded := isUpgraded(harness.Get[v1alpha1.Fleet](s.Hub, "lab").Status.Clusters[0].Install)
		output, code := s.Pennant("doctor")
		s.Must(harness.Want(code == 0, "pennant doctor exits with %d during an upgrade:\n%s", code, output))
		s.Must(harness.Want(!strings.Contains(output, "was not checked"), "pennant doctor cannot reach the member:\n%s", output))
		upgrading := strings.Contains(output, "an upgrade is in progress")
		reported = reported || upgrading
		return harness.Want(upgraded && !upgrading, "pennant doctor prints:\n%s", output)
	})
	s.Must(harness.Want(reported, "pennant doctor never reported the upgrade"))
}

// The test starts a second node, and kills its lab once a container runs.
func TestNode_SIGKILLLeavesNothing(t *testing.T) {
	s := harness.Alone(t)
	root, err := tools.Root()
	s.Must(err)
	directory, temporaryDirectory := t.TempDir(), t.TempDir()
	runIn(s, root, nil, "go", "build", "-ldflags=-s -w", "-o", directory, "./e2e/lab/cmd/lab")
	readHostState := func() string {
		return runIn(s, root, nil, "sh", "-c", "cat /proc/self/mountinfo; ip -brief address; ip route; nft list ruleset; find /sys/fs/cgroup -name 'k8s.io' -o -name 'kubepods*'")
	}
	stateBefore, processesBefore := readHostState(), groupProcessesByNetwork(s)

	lab := exec.CommandContext(s.Ctx, filepath.Join(directory, "lab"), "-dir", directory, "run")
	lab.Env, lab.Stdout, lab.Stderr = append(os.Environ(), "LAB_NODE=1", "TMPDIR="+temporaryDirectory), t.Output(), t.Output()
	s.Must(lab.Start())
	stopLab := func() {
		_ = lab.Process.Kill() // It may have exited.
		_ = lab.Wait()         // It reports the signal.
	}
	defer stopLab()
	s.Eventually("a container runs", func() error {
		var started []procfs.Proc
		for namespace, members := range groupProcessesByNetwork(s) {
			if processesBefore[namespace] == nil {
				started = append(started, members...)
			}
		}
		return harness.Want(slices.ContainsFunc(started, func(p procfs.Proc) bool {
			name, _ := p.Comm() // The process may have exited.
			return name == "coredns"
		}), "the node has %d processes; its logs are in %s", len(started), directory)
	})
	stopLab()

	s.Eventually("every process of the node is gone", func() error {
		for namespace, members := range groupProcessesByNetwork(s) {
			if processesBefore[namespace] == nil {
				return fmt.Errorf("%v are still in the network namespace %d", members, namespace)
			}
		}
		return nil
	})
	if stateAfter := readHostState(); stateAfter != stateBefore {
		t.Errorf("the host's mounts, network or cgroups changed from\n%s\nto\n%s", stateBefore, stateAfter)
	}
	if sockets, _ := filepath.Glob(filepath.Join(temporaryDirectory, "lab*")); len(sockets) > 0 {
		t.Errorf("%v is left", sockets)
	}
}

// groupProcessesByNetwork returns the host's processes by the inode of their network namespace.
// Every process of a node is in the node's network namespace or in a pod's.
func groupProcessesByNetwork(s *harness.Scenario) map[uint32][]procfs.Proc {
	processes, err := procfs.AllProcs()
	s.Must(err)
	groups := map[uint32][]procfs.Proc{}
	for _, p := range processes {
		if namespaces, err := p.Namespaces(); err == nil { // The process may have exited.
			groups[namespaces["net"].Inode] = append(groups[namespaces["net"].Inode], p)
		}
	}
	return groups
}

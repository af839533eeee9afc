package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// dump logs what is needed to see why a scenario failed. What it cannot read, it leaves out.
func (s *Scenario) dump() {
	var report strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&report, "\n===== %s\n%s", title, text)
		}
	}
	table, _ := s.Hub.Kubectl("get", "releases,targets,kustomizations,helmreleases,gitrepositories,ocirepositories", "--ignore-not-found", "-l", v1alpha1.ApplicationLabel+"="+s.Name)
	section("hub", table)
	app := &v1alpha1.Application{}
	if s.Hub.Get(s.Ctx, s.Hub.Key(s.Name), app) == nil {
		section("Application", asYAML(app.Status))
	}
	targets := &v1alpha1.TargetList{}
	_ = s.Hub.List(s.Ctx, targets, s.ofApp()...)
	for _, target := range targets.Items {
		section("Target "+target.Name, summary(&target)+"\n")
	}
	section("pennant-controller's log", s.logged(Hub, "pennant-controller"))
	for _, member := range s.Members {
		table, _ := member.Kubectl("get", "canaries,deployments,daemonsets,services,hpa,pods", "--ignore-not-found", "-o", "wide")
		section(member.Name, table)
		rollouts := &v1alpha1.WorkloadRolloutList{}
		_ = member.List(s.Ctx, rollouts, client.InNamespace(s.Name))
		for _, rollout := range rollouts.Items {
			section(fmt.Sprintf("%s: WorkloadRollout %s, generation %d", member.Name, rollout.Name, rollout.Generation), asYAML(rollout.Status))
		}
		section(member.Name+": events", member.events())
		section(member.Name+": pennant-agent's log", s.logged(member.Name, "pennant-agent"))
		section(member.Name+": Flagger's log", s.logged(member.Name, "flagger"))
	}
	s.T.Log(report.String())
}

func asYAML(value any) string {
	text, _ := yaml.Marshal(value) // plain data
	return string(text)
}

func (c *Cluster) events() string {
	list := &corev1.EventList{}
	_ = c.List(c.s.Ctx, list, client.InNamespace(c.Namespace))
	var lines []string
	for _, e := range list.Items {
		if kind := e.InvolvedObject.Kind; kind != "Canary" && (e.Type != corev1.EventTypeNormal || kind != "Pod" && kind != "ReplicaSet") {
			lines = append(lines, fmt.Sprintf("%s %s/%s %s: %s", e.CreationTimestamp.Format("15:04:05"), kind, e.InvolvedObject.Name, e.Reason, e.Message))
		}
	}
	slices.Sort(lines)
	return tail(lines)
}

// logged returns the last lines of a program's log that name the scenario.
func (s *Scenario) logged(cluster, program string) string {
	text, _ := os.ReadFile(filepath.Join(Lab.Dir, "logs", cluster, program+".log"))
	if Lab.Env["LAB_NODE"] != "" {
		namespace := v1alpha1.SystemNamespace
		if program == "flagger" {
			namespace = v1alpha1.DefaultFlaggerNamespace
		}
		text, _ = s.Command("kubectl", "logs", "--namespace", namespace, "--selector", "app.kubernetes.io/name="+program, "--tail=-1").Output()
	}
	return tail(slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !strings.Contains(line, s.Name) }))
}

func tail(lines []string) (text string) {
	for _, line := range lines[max(0, len(lines)-20):] {
		text += fmt.Sprintf("%.500s\n", line)
	}
	return text
}

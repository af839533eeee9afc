package harness

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/link"
)

// OwnFleet moves the scenario to a hub namespace of its own. There the Fleet lab has only the scenario's members,
// under their usual names, each behind a Link that the test can freeze or delay without disturbing another.
// Call it before Create. patch is YAML to merge into the Fleet's spec.
func (s *Scenario) OwnFleet(patch ...string) {
	s.T.Helper()
	shared := Get[v1alpha1.Fleet](s.Hub, "lab")
	s.Hub = s.In(Hub)
	fleet := &v1alpha1.Fleet{Name: "lab", Namespace: s.Name, Spec: shared.Spec}
	var members []string
	for _, member := range s.Members {
		s.Attach(member)
		members = append(members, "{name: "+member.Name+", kind: AttachedCluster}")
	}
	for _, text := range append([]string{"clusters: [" + strings.Join(members, ", ") + "]"}, patch...) {
		Merge(s, &fleet.Spec, text)
	}
	s.Hub.Ensure(fleet)
}

// Attach gives the scenario's own hub namespace a Secret and an AttachedCluster that reach the member through its Link.
func (s *Scenario) Attach(member *Cluster) {
	s.T.Helper()
	var err error
	member.Link, err = link.Open(s.Ctx, strings.TrimPrefix(Config(member.Name).Host, "https://"))
	s.Must(err)
	config := kubeconfig.DeepCopy()
	config.CurrentContext, config.Clusters[member.Name].Server = member.Name, "https://"+member.Link.Address()
	s.Must(clientcmdapi.MinifyConfig(config))
	text, err := clientcmd.Write(*config)
	s.Must(err)
	env, _, _ := strings.Cut(member.Name, "-")
	meta := metav1.ObjectMeta{Name: member.Name, Namespace: s.Name, Labels: map[string]string{"env": env, "cluster": member.Name}}
	s.Hub.Ensure(&corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"value": text}})
	attached := &v1alpha1.AttachedCluster{ObjectMeta: meta}
	Merge(s, &attached.Spec, "kubeconfig: {key: value, name: "+member.Name+"}")
	s.Hub.Ensure(attached)
}

// BreakMetrics makes the member's Prometheus refuse the queries that name the scenario, until repair is called.
func (c *Cluster) BreakMetrics() (repair func()) {
	c.s.T.Helper()
	return c.s.disturb("metrics-down", "metrics-up", c.Name+"/"+c.Namespace, func() {})
}

// Stop kills the processes that match a pattern such as staging/pennant-agent or hub/pennant-controller, and keeps
// them down until start is called or the test ends. start returns once they are ready. The scenario must be Alone.
func (s *Scenario) Stop(pattern string) (start func()) {
	s.T.Helper()
	return s.disturb("stop", "start", pattern, func() { s.Must(Lab.Do(s.Ctx, "await", pattern)) })
}

// Freeze suspends the matching processes until thaw is called or the test ends. The scenario must be Alone.
func (s *Scenario) Freeze(pattern string) (thaw func()) {
	s.T.Helper()
	return s.disturb("freeze", "thaw", pattern, func() {})
}

// Kill kills the matching processes, and returns once their successors are ready. The scenario must be Alone.
func (s *Scenario) Kill(pattern string) {
	s.T.Helper()
	s.Must(Lab.Do(s.Ctx, "kill", pattern))
	s.Must(Lab.Do(s.Ctx, "await", pattern))
}

func (s *Scenario) disturb(order, opposite, subject string, then func()) (undo func()) {
	s.T.Helper()
	undo = func() {
		s.Must(Lab.Do(s.Ctx, opposite, subject))
		then()
	}
	s.T.Cleanup(undo)
	s.Must(Lab.Do(s.Ctx, order, subject))
	return undo
}

package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	labyaml "github.com/pennant-cd/pennant/e2e/lab/manifest"
)

// applyYAML also stores each object's status, since no controller runs.
func (h *testHub) applyYAML(text string) {
	h.Helper()
	objects, err := labyaml.Parse(strings.ReplaceAll(text, "$NS", h.Namespace))
	h.must(err)
	for _, object := range objects {
		object.SetNamespace(h.Namespace)
		h.must(labyaml.Objects{object}.Apply(h.Context(), h.client))
		if object.Object["status"] != nil {
			h.must(h.client.Status().Apply(h.Context(), client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership))
		}
	}
}

func programYAML(name, args string, ready int) string {
	return fmt.Sprintf(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, labels: {app.kubernetes.io/name: %[1]s}}
spec:
  selector: {matchLabels: {app: x}}
  template: {metadata: {labels: {app: x}}, spec: {containers: [{name: x, image: x, args: [%[2]s]}]}}
status: {replicas: 1, updatedReplicas: 1, readyReplicas: %[3]d, availableReplicas: %[3]d}
---`, name, args, ready)
}

const doctoredFleet = `
apiVersion: pennant.dev/v1alpha1
kind: Fleet
metadata: {name: main}
spec:
  plugin: {flagger: {namespace: $NS, metricsServer: "http://prometheus.$NS.svc:9090"}}
  tenancy: {serviceAccountName: tenant, namespaces: [$NS]}
status:
  conditions:
    - {type: Ready, status: "False", reason: MembersNotReady, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: MembersResolved, status: "True", reason: Resolved, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}
  clusters:
    - {name: up, kubeconfig: {name: up}, reachable: true, ready: true, rolloutEnabled: true, install: {flaggerVersion: 1.44.0}}
    - {name: hidden, kubeconfig: {name: absent}, reachable: true, ready: true, rolloutEnabled: true}
    - {name: down, kubeconfig: {name: down}, message: "no answer within 8s"}
`

func TestDoctorNamesEachFaultAndItsRemedy(t *testing.T) {
	h := newTestHub(t)
	h.start("doctor").exits(exitFailed, "the controller is not installed", "no Fleet was found")
	h.must(h.client.Create(t.Context(), &corev1.Secret{
		Namespace: h.Namespace, Name: "up", Data: map[string][]byte{"value": sharedServer.env.KubeConfig},
	}))
	h.applyYAML(programYAML("pennant-controller", "", 0) + programYAML("flagger", "-log-level=info", 1) + doctoredFleet)
	h.start("doctor").exits(exitFailed, "pennant-controller has no ready pod", "out of date while the controller is down")

	h.applyYAML(programYAML("pennant-controller", "", 1))
	mendable := []string{"add -control-loop-interval=1s", "is no Service of this cluster", "create rolebinding pennant-tenant"}
	h.start("doctor").exits(exitFailed, append(mendable, "Flagger 1.44.0", "no answer within 8s", "the inside of the cluster was not checked")...)

	h.applyYAML(programYAML("flagger", "--control-loop-interval, 500ms", 1) + `
apiVersion: v1
kind: Service
metadata: {name: prometheus}
spec: {ports: [{port: 9090}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: tenant}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: tenant, namespace: $NS}]`)
	apiserver.Await(t, "the mended findings are gone", func() error {
		output := h.start("doctor", "-o", "json").exits(exitFailed, `"where": "`+h.Namespace+`/main/down"`)
		for _, finding := range mendable {
			if strings.Contains(output, finding) {
				return fmt.Errorf("it says %s", output)
			}
		}
		return nil
	})
}

func TestDoctor_UpgradeIsNoFault(t *testing.T) {
	h := newTestHub(t)
	const fleet = `
apiVersion: pennant.dev/v1alpha1
kind: Fleet
metadata: {name: main}
spec: {}
status:
  conditions:
    - {type: Ready, status: "False", reason: MembersNotReady, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}
    - {type: MembersResolved, status: "True", reason: Resolved, message: "", observedGeneration: 1, lastTransitionTime: "2026-01-01T00:00:00Z"}
  clusters: [{name: eu, kubeconfig: {name: eu}, reachable: true, message: %q, install: {upgrading: %t}}]`
	controller := strings.Replace(programYAML("pennant-controller", "", 1), "status: {replicas: 1,", "status: {replicas: 2,", 1)
	t.Cleanup(func() { // doctor lists the controllers of every namespace.
		h.must(h.client.DeleteAllOf(context.Background(), &appsv1.Deployment{}, client.InNamespace(h.Namespace)))
	})
	h.applyYAML(controller + fmt.Sprintf(fleet, "the agent is being upgraded", true))
	h.start("doctor").exits(0, "an upgrade is in progress: the agent is being upgraded", "an upgrade is in progress: 1 of 2 pods of pennant-controller")
	h.applyYAML(fmt.Sprintf(fleet, v1alpha1.MemberCheckPendingMessage, false))
	pending := h.start("doctor")
	h.applyYAML(fmt.Sprintf(fleet, "upgrading", true))
	pending.exits(0, "an upgrade is in progress: upgrading")
	h.applyYAML(fmt.Sprintf(fleet, "Flagger 1.36.1 is not supported", false))
	h.start("doctor").exits(exitFailed, "Flagger 1.36.1 is not supported")
}

// A join that works needs Kubernetes' token controller, which the lab has.
func TestJoinRefusesBeforeItMakesAnAccount(t *testing.T) {
	h := newTestHub(t)
	config, err := clientcmd.Load(sharedServer.env.KubeConfig)
	h.must(err)
	member := "--context=" + config.CurrentContext
	insecure := filepath.Join(t.TempDir(), "kubeconfig")
	h.must(os.WriteFile(insecure, apiserver.Edit(t, sharedServer.env.KubeConfig, func(c *clientcmdapi.Cluster, _ *clientcmdapi.AuthInfo) {
		c.InsecureSkipTLSVerify, c.CertificateAuthorityData = true, nil
	}), 0o600))
	h.applyYAML(`
apiVersion: pennant.dev/v1alpha1
kind: AttachedCluster
metadata: {name: by-hand}
spec: {kubeconfig: {name: mine}}
---
apiVersion: v1
kind: Secret
metadata: {name: other-pennant, annotations: {pennant.dev/cluster-uid: another}}`)
	for want, args := range map[string][]string{
		"name the cluster to attach with --context": {"a"},
		"skips TLS verification":                    {"a", member, "--kubeconfig", insecure},
		"does not start with https://":              {"a", member, "--address=" + strings.TrimPrefix(sharedServer.env.Config.Host, "https://")},
		"with the kubeconfig in Secret mine":        {"by-hand", member},
		"is not for this cluster":                   {"other", member},
		"RFC 1123":                                  {"Not_A_Name", member},
		"metadata.labels":                           {"a", member, "--label=env=not a value"},
		`namespaces "absent" not found`:             {"a", member, "-n", "absent"},
		"name an existing one with --cluster-role":  {"a", member, "--cluster-role=absent"},
	} {
		h.start(append([]string{"join"}, args...)...).exits(exitUsage, want)
	}
	var accounts corev1.ServiceAccountList
	var clusters v1alpha1.AttachedClusterList
	h.must(h.client.List(t.Context(), &accounts, client.InNamespace(v1alpha1.SystemNamespace)))
	h.must(h.client.List(t.Context(), &clusters, client.InNamespace(h.Namespace)))
	if len(accounts.Items) != 0 || len(clusters.Items) != 1 {
		t.Errorf("there are %d accounts and %d clusters", len(accounts.Items), len(clusters.Items))
	}
}

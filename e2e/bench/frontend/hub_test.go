// Package frontend times the CLI and the web UI against a real API server that holds a made-up fleet:
//
//	go test -run '^$' -bench . -benchtime 5x -timeout 30m ./e2e/bench/frontend
package frontend

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

// hub is an API server with no controller, and the CLI to ask it with.
type hub struct {
	client.Client
	dir string
	// done is an Application whose release has succeeded, and busy one whose release is under way.
	done, busy tracktest.App
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (h hub) pennant(b *testing.B, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.Context(), filepath.Join(h.dir, "pennant"), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+filepath.Join(h.dir, "kubeconfig"))
	return cmd
}

func app(i int) tracktest.App {
	return tracktest.App{Namespace: "default", Name: fmt.Sprintf("app-%03d", i)}
}

func clusterName(i int) string {
	if i == 0 {
		return "staging"
	}
	return fmt.Sprintf("prod-%s-%02d", []string{"ap", "eu", "us"}[i%3], i)
}

func newHub(b *testing.B, applications, clusters int) hub {
	server, scheme := apiserver.New(b), runtime.NewScheme()
	h := hub{dir: b.TempDir(), done: app(0), busy: app(1)}
	must(b, exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", h.dir, "../../../cmd/pennant").Run())
	must(b, os.WriteFile(filepath.Join(h.dir, "kubeconfig"), server.KubeConfig, 0o600))
	must(b, api.AddToScheme(scheme))
	var err error
	h.Client, err = client.New(server.Config, client.Options{Scheme: scheme})
	must(b, err)

	fleet := &api.Fleet{Namespace: "default", Name: "lab"}
	for i := range clusters {
		fleet.Status.Clusters = append(fleet.Status.Clusters, api.Member{
			Name: clusterName(i), Kubeconfig: api.KubeconfigRef{Name: clusterName(i)}, Ready: true, RolloutEnabled: true,
			Reachable: true, KubernetesVersion: "v1.37.2", Labels: map[string]string{"tier": fmt.Sprint(i % 3)},
		})
	}
	sample := target(h.done, 0, 3, api.TargetPromoted)
	tracktest.Put(b, h, fleet, sample)
	must(b, h.Get(b.Context(), client.ObjectKeyFromObject(sample), sample))
	for i := range applications {
		objects, targets := application(i, clusters)
		tracktest.Put(b, h, objects...)
		store(b, server.ControlPlane.Etcd.URL.String(), sample.ManagedFields, targets)
	}
	return h
}

// application has three releases. Of every 20, the last of one is under way and that of another has been rolled back.
func application(i, clusters int) (objects []client.Object, targets []*api.Target) {
	a, phase, reached := app(i), api.ReleaseSucceeded, clusters
	prod := api.WaveStatus{Name: "prod", Phase: api.WavePassed, Clusters: int32(clusters - 1)}
	switch i % 20 {
	case 1:
		phase, prod.Phase, reached = api.ReleaseProgressing, api.WaveProgressing, 1+i*7%(clusters-1)
	case 2:
		phase, prod.Phase, reached = api.ReleaseRolledBack, api.WaveFailed, 1+i%7%(clusters-1)
	}
	for c := range clusters {
		switch {
		case phase == api.ReleaseRolledBack && c == reached:
			targets = append(targets, a.Returned(clusterName(c), 3, api.OutcomeFailed))
		case phase == api.ReleaseRolledBack && c < reached:
			targets = append(targets, a.Returned(clusterName(c), 3, api.OutcomePassed))
		case phase == api.ReleaseProgressing && c >= reached && c < reached+10:
			targets, prod.Running = append(targets, target(a, c, 3, api.TargetProgressing)), prod.Running+1
		case c < reached:
			targets, prod.Updated = append(targets, target(a, c, 3, api.TargetPromoted)), int32(c)
		default:
			targets = append(targets, target(a, c, 2, api.TargetPromoted))
		}
	}
	staging := api.WaveStatus{Name: "staging", Phase: api.WavePassed, Clusters: 1, Updated: 1}
	return []client.Object{
		a.Release(1, api.ReleaseSucceeded), a.Release(2, api.ReleaseSucceeded), a.Release(3, phase, staging, prod), a.Application(3, string(phase)),
	}, targets
}

// target is as large as the controller makes one.
func target(a tracktest.App, cluster int, release int32, phase api.TargetPhase) *api.Target {
	t, now := a.Target(clusterName(cluster), release, release, phase), metav1.Now()
	t.Finalizers, t.Status.Reason, t.Status.Message = []string{api.CleanupFinalizer}, api.ReasonAnalysed, "shop/web: the release passed its analysis and serves all traffic"
	t.Status.Conditions = []metav1.Condition{{Type: api.ReadyCondition, Status: metav1.ConditionTrue, Reason: t.Status.Reason, Message: t.Status.Message, LastTransitionTime: now}}
	w := api.WorkloadStatus{Kind: "Deployment", Namespace: "shop", Name: "web",
		Phase: api.WorkloadPhase(phase), Reason: t.Status.Reason, Message: t.Status.Message, CanaryPhase: "Succeeded", Step: 5, Steps: 5, IntervalSeconds: 60}
	for step := range int32(6) {
		w.Batches = append(w.Batches, api.Batch{Number: step + 1, Role: api.RoleCanary, Wanted: 2, Ready: 2})
		w.Weights = append(w.Weights, api.WeightChange{Time: metav1.NewTime(now.Add(time.Duration(step-6) * time.Minute)), Weight: 10 * (step + 1) % 60})
	}
	if phase == api.TargetProgressing {
		t.Status.Serving, t.Status.Weight, t.Status.Reason = release-1, 50, api.ReasonAnalysing
		w.Weight, w.CanaryPhase, w.Weights = 50, "Progressing", w.Weights[:5]
	}
	t.Status.Workloads = []api.WorkloadStatus{w}
	return t
}

// store puts Targets straight into etcd, as the API server would. 40,000 writes through it would take many minutes.
func store(b *testing.B, etcd string, managed []metav1.ManagedFieldsEntry, targets []*api.Target) {
	for batch := range slices.Chunk(targets, 100) {
		var puts []any
		for _, t := range batch {
			t.TypeMeta = metav1.TypeMeta{APIVersion: api.GroupVersion.String(), Kind: "Target"}
			t.UID, t.CreationTimestamp, t.ManagedFields = uuid.NewUUID(), metav1.Now(), managed
			value, err := json.Marshal(t)
			must(b, err)
			puts = append(puts, map[string]any{"requestPut": map[string][]byte{"key": []byte("/registry/pennant.dev/targets/default/" + t.Name), "value": value}})
		}
		body, err := json.Marshal(map[string]any{"success": puts})
		must(b, err)
		response, err := http.Post(etcd+"/v3/kv/txn", "application/json", bytes.NewReader(body))
		must(b, err)
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			b.Fatal("etcd answered", response.Status)
		}
	}
}

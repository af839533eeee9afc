package harness

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// ownerLabel holds the id of the test process that made an Application or a namespace.
const ownerLabel = "lab.pennant.dev/owner"

// keptFor is how long LAB_KEEP preserves a failed scenario from the sweep of a later run.
const keptFor = 15 * time.Minute

func (s *Scenario) finish() {
	for _, member := range s.Members {
		if member.Link != nil {
			member.Link.Thaw()
			member.Link.Reconnect()
		}
	}
	if s.T.Failed() {
		s.dump()
		if os.Getenv("LAB_KEEP") != "" {
			return
		}
	}
	if !remove(s.Ctx, s.Name, time.Minute) {
		s.T.Log("the Application was not gone a minute after its deletion, and was abandoned")
	}
}

// remove deletes all that belongs to a scenario, by force if need be, so that it costs the others nothing.
// Errors are dropped: they are no result of the test, and the next sweep tries again.
func remove(ctx context.Context, name string, patience time.Duration) (orderly bool) {
	hub := clients[Hub]
	apps := []*v1alpha1.Application{{Namespace: metav1.NamespaceDefault, Name: name}}
	own := &v1alpha1.ApplicationList{}
	_ = hub.List(ctx, own, client.InNamespace(name))
	for i := range own.Items {
		apps = append(apps, &own.Items[i])
	}
	for _, app := range apps {
		_ = hub.Delete(ctx, app)
	}
	orderly = true
	for _, app := range apps {
		if wait.PollUntilContextTimeout(ctx, time.Second, patience, true, func(context.Context) (bool, error) {
			return apierrors.IsNotFound(hub.Get(ctx, client.ObjectKeyFromObject(app), app)), nil
		}) != nil {
			orderly = false
			_ = hub.Patch(ctx, app, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"annotations":{"`+v1alpha1.AbandonAnnotation+`":"true"}}}`)))
		}
	}
	for cluster, c := range clients {
		if c.Delete(ctx, &corev1.Namespace{Name: name}) != nil || cluster == Hub {
			continue
		}
		for _, list := range []client.ObjectList{&v1alpha1.WorkloadRolloutList{}, &flaggerv1.CanaryList{}} {
			_ = c.List(ctx, list, client.InNamespace(name))
			_ = meta.EachListItem(list, func(item runtime.Object) error {
				object := item.(client.Object)
				_ = c.Delete(ctx, object)
				_ = c.Patch(ctx, object, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`)))
				return nil
			})
		}
	}
	for _, dir := range []string{filepath.Join(Lab.Env["LAB_GIT_DIR"], name+".git"), filepath.Join(Lab.Env["LAB_HELM_DIR"], name)} {
		_ = os.RemoveAll(dir)
	}
	return orderly
}

// sweep removes what killed test runs left in a long-lived lab.
func sweep(ctx context.Context) {
	for _, c := range clients {
		list := &corev1.NamespaceList{}
		_ = c.List(ctx, list, client.HasLabels{ownerLabel})
		for _, namespace := range list.Items {
			pid, _ := strconv.Atoi(namespace.Labels[ownerLabel])
			if syscall.Kill(pid, 0) != nil && time.Since(namespace.CreationTimestamp.Time) > keptFor {
				remove(ctx, namespace.Name, 0)
			}
		}
	}
}

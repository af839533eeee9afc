package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/pkg/redact"
)

// health is the state of an install or of one component. The zero value means ready.
type health struct {
	// problem says why it is not ready.
	problem string
	// upgrading is true if problem describes a running or queued upgrade, which needs no action.
	upgrading bool
}

func (h health) isFault() bool { return h.problem != "" && !h.upgrading }

// selectWorst returns the first fault, or else the first upgrade.
func selectWorst(results ...health) health {
	if i := slices.IndexFunc(results, health.isFault); i >= 0 {
		return results[i]
	}
	return cmp.Or(results...)
}

func getDeploymentHealth(name string, d *appsv1.Deployment, now time.Time) health {
	switch {
	case d == nil:
		return health{problem: name + " is not installed yet"}
	case d.Status.ObservedGeneration >= d.Generation && d.Status.UpdatedReplicas >= d.Status.Replicas && d.Status.AvailableReplicas > 0:
		return health{}
	case isUpgrading(d, now):
		return health{problem: fmt.Sprintf("%s is being upgraded; see the pods of Deployment %s/%s", name, d.Namespace, d.Name), upgrading: true}
	}
	return health{problem: fmt.Sprintf("%s is not ready; see the pods of Deployment %s/%s", name, d.Namespace, d.Name)}
}

// isUpgrading reports whether a Deployment is replacing its pods and has not exceeded its progress deadline.
// Only the Recreate strategy, which Flagger's chart uses, may have no available pod meanwhile.
func isUpgrading(d *appsv1.Deployment, now time.Time) bool {
	if d.Generation == 1 || d.Status.AvailableReplicas == 0 && d.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		return false
	}
	if d.Status.ObservedGeneration < d.Generation {
		return true
	}
	// Until the old pods of a Recreate are gone, the Progressing condition is that of the previous rollout,
	// and Kubernetes enforces no deadline.
	upgrading := d.Status.UpdatedReplicas < ptr.Deref(d.Spec.Replicas, 1)
	deadline := time.Duration(ptr.Deref(d.Spec.ProgressDeadlineSeconds, 600)) * time.Second
	for _, c := range d.Status.Conditions {
		switch isTrue := c.Status == corev1.ConditionTrue; {
		case c.Type == appsv1.DeploymentReplicaFailure && isTrue,
			c.Type == appsv1.DeploymentProgressing && !isTrue,
			c.Type == appsv1.DeploymentAvailable && !isTrue && now.Sub(c.LastTransitionTime.Time) > deadline:
			return false
		case c.Type == appsv1.DeploymentProgressing && c.Reason != "NewReplicaSetAvailable":
			upgrading = true
		}
	}
	return upgrading
}

// chartPendingMessage ends helm-controller's Ready=False message while a new chart version is fetched.
// The condition's reason, SourceNotReady, is also that of a version that does not exist.
const chartPendingMessage = "latest generation of object has not been reconciled"

func getReleaseHealth(release *helmv2.HelmRelease) health {
	ready := meta.FindStatusCondition(release.Status.Conditions, fluxmeta.ReadyCondition)
	reconciling := ready == nil || ready.ObservedGeneration != release.Generation || ready.Status == metav1.ConditionUnknown ||
		strings.HasSuffix(ready.Message, chartPendingMessage)
	switch {
	case !release.DeletionTimestamp.IsZero():
		return health{problem: "Flux is uninstalling Flagger; see HelmRelease " + release.Name}
	case reconciling && len(release.Status.History) > 0:
		return health{problem: "Flux is upgrading Flagger; see HelmRelease " + release.Name, upgrading: true}
	case reconciling:
		return health{problem: "Flux is installing Flagger; see HelmRelease " + release.Name}
	case ready.Status == metav1.ConditionFalse:
		return health{problem: fmt.Sprintf("HelmRelease %s: %.300s", release.Name, redact.Text(ready.Message))}
	}
	return health{}
}

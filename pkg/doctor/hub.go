package doctor

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/pkg/hub/served"
)

// checkHub returns false if the controller is known to be down.
func checkHub(ctx context.Context, hub client.Client, n *notes) (running bool) {
	checkFlux(ctx, hub, n)
	var controllers appsv1.DeploymentList
	if !n.read("the controller", hub.List(ctx, &controllers, client.MatchingLabels{"app.kubernetes.io/name": "pennant-controller"})) {
		return true
	}
	if len(controllers.Items) == 0 {
		n.add(Fault, "the controller is not installed; install Pennant's chart")
	}
	for _, d := range controllers.Items {
		if !available(&d, n) {
			continue
		}
		running = true
		if version := d.Labels["app.kubernetes.io/version"]; d.Status.UpdatedReplicas < d.Status.Replicas {
			n.add(Warning, "an upgrade is in progress: %d of %d pods of %s run %s", d.Status.UpdatedReplicas, d.Status.Replicas, d.Name, version)
		} else {
			n.add(OK, "%s %s has %d ready", d.Name, version, d.Status.AvailableReplicas)
		}
	}
	return running
}

func checkFlux(ctx context.Context, hub client.Client, n *notes) {
	for _, kind := range served.Flux {
		if _, err := hub.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) {
			n.add(Fault, "%s is not served in version %s; %s", kind.GroupKind(), kind.Version, served.FluxRemedy)
			return
		} else if !n.read("Flux", err) {
			return
		}
	}
	n.add(OK, "Flux's kinds are served")
	// Flux may run outside the cluster, so only a Deployment that exists can be at fault.
	var controllers appsv1.DeploymentList
	if !n.read("Flux", hub.List(ctx, &controllers, client.MatchingLabels{"app.kubernetes.io/part-of": "flux"})) {
		return
	}
	for _, d := range controllers.Items {
		if slices.Contains([]string{"source-controller", "kustomize-controller", "helm-controller"}, d.Name) {
			available(&d, n)
		}
	}
}

func available(d *appsv1.Deployment, n *notes) bool {
	if d.Status.AvailableReplicas == 0 {
		n.add(Fault, "%[1]s has no ready pod; see `kubectl -n %[2]s describe deployment %[1]s` and its log", d.Name, d.Namespace)
	}
	return d.Status.AvailableReplicas > 0
}

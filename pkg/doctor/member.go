package doctor

import (
	"context"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
	"github.com/pennant-cd/pennant/pkg/redact"
	"github.com/pennant-cd/pennant/pkg/tenancy"
)

// checkMember repeats what the Fleet knows, and then looks in the cluster for what would show only in a release.
func checkMember(ctx context.Context, hub client.Client, fleet *v1alpha1.Fleet, member v1alpha1.Member, n *notes) {
	switch install := member.Install; {
	case !member.Reachable:
		n.add(Fault, "%s; the hub uses the kubeconfig in Secret %s, which `pennant join` can renew", member.Message, member.Kubeconfig.Name)
		return
	case !member.Ready && install.Upgrading:
		n.add(Warning, "an upgrade is in progress: %s", member.Message)
	case !member.Ready:
		n.add(Fault, "%s", member.Message)
	case member.RolloutEnabled:
		n.add(OK, "Kubernetes %s, Flagger %s, agent %s", member.KubernetesVersion, install.FlaggerVersion, install.AgentVersion)
	default:
		n.add(OK, "Kubernetes %s, rollouts are not enabled", member.KubernetesVersion)
	}
	if member.Held {
		n.add(Warning, "it gets no release or rollback while the Fleet's spec.hold names it, or Cluster API has it paused")
	}
	plugin := fleet.Spec.Plugin.Flagger
	if !member.RolloutEnabled || plugin == nil {
		return
	}
	cluster, err := connect(ctx, hub, fleet.Namespace, member.Kubeconfig)
	if n.read("the inside of the cluster", err) && checkFlagger(ctx, cluster, plugin.WithDefaults(), n) {
		checkMetrics(ctx, cluster, plugin.WithDefaults(), n)
		checkTenant(ctx, cluster, fleet, n)
	}
}

func connect(ctx context.Context, hub client.Client, namespace string, ref v1alpha1.KubeconfigRef) (client.Client, error) {
	var secret corev1.Secret
	if err := hub.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, &secret); err != nil {
		return nil, err
	}
	config, err := members.RESTConfig(secret.Data[ref.Key])
	if err != nil {
		return nil, err
	}
	config.Timeout, config.QPS = 20*time.Second, -1
	return client.New(config, client.Options{Scheme: hub.Scheme()})
}

// checkFlagger reports whether the cluster answered.
func checkFlagger(ctx context.Context, cluster client.Client, plugin v1alpha1.FlaggerPlugin, n *notes) bool {
	var list appsv1.DeploymentList
	if !n.read("the inside of the cluster", cluster.List(ctx, &list, client.InNamespace(plugin.Namespace))) {
		return false
	}
	for _, d := range list.Items {
		if d.Name != "flagger" && d.Labels["app.kubernetes.io/name"] != "flagger" {
			continue
		}
		container := d.Spec.Template.Spec.Containers[0]
		if interval := loopInterval(slices.Concat(container.Command, container.Args)); interval > time.Second {
			n.add(Warning, "Flagger notices a change only every %s, which delays every takeover, step and abort; add %s to the arguments of Deployment %s/%s",
				interval, v1alpha1.FlaggerLoopFlag, d.Namespace, d.Name)
		}
	}
	return true
}

// loopInterval reads Flagger's command line as Flagger does.
func loopInterval(args []string) time.Duration {
	interval := 10 * time.Second
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if given, err := time.ParseDuration(value); name == "control-loop-interval" && err == nil {
			interval = given
		}
	}
	return interval
}

func checkMetrics(ctx context.Context, cluster client.Client, plugin v1alpha1.FlaggerPlugin, n *notes) {
	key, inCluster := serviceOf(plugin.MetricsServer, plugin.Namespace)
	if !inCluster {
		return
	}
	if err := cluster.Get(ctx, key, &corev1.Service{}); apierrors.IsNotFound(err) {
		n.add(Warning, "%s is no Service of this cluster, so metrics may be unreadable; install Prometheus, or set spec.plugin.flagger.metricsServer", redact.Text(plugin.MetricsServer))
	} else {
		n.read("Prometheus", err)
	}
}

// serviceOf returns the Service that an address names, as seen from a namespace, if it has that form.
func serviceOf(address, from string) (client.ObjectKey, bool) {
	parsed, err := url.Parse(address)
	if err != nil || net.ParseIP(parsed.Hostname()) != nil {
		return client.ObjectKey{}, false
	}
	parts := strings.Split(parsed.Hostname(), ".")
	if len(parts) == 1 {
		parts = append(parts, from)
	}
	return client.ObjectKey{Name: parts[0], Namespace: parts[1]}, len(parts) == 2 || parts[2] == "svc"
}

func checkTenant(ctx context.Context, cluster client.Client, fleet *v1alpha1.Fleet, n *notes) {
	limits := fleet.Spec.Tenancy
	for _, namespace := range limits.Namespaces {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:   tenancy.User(fleet.Namespace, limits),
			Groups: []string{"system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + fleet.Namespace},
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: namespace, Verb: "create", Group: v1alpha1.GroupVersion.Group, Resource: "workloadrollouts",
			},
		}}
		if !n.read("the Fleet's account", cluster.Create(ctx, review)) {
			return
		}
		if !review.Status.Allowed {
			n.add(Fault, "the Fleet's account may not start rollouts in namespace %[1]s; in the cluster, run "+
				"`kubectl -n %[1]s create rolebinding pennant-tenant --clusterrole pennant-tenant --serviceaccount %[2]s:%[3]s`",
				namespace, fleet.Namespace, limits.ServiceAccountName)
		}
	}
}

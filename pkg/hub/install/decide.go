package install

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Keys of the claim. The UID tells a Fleet from its namesake on another hub.
const (
	claimFleet = "fleet"
	claimUID   = "uid"
	// claimCluster keeps a Fleet that lists one cluster twice from installing twice.
	claimCluster = "cluster"
)

func claimData(at site, uid types.UID) map[string]string {
	return map[string]string{claimFleet: at.fleet.String(), claimUID: string(uid), claimCluster: at.cluster.Name}
}

func (s seen) ownedBy(at site, uid types.UID) bool {
	return s.claim != nil && maps.Equal(s.claim.Data, claimData(at, uid))
}

func (s seen) status(owned bool) v1alpha1.InstallStatus {
	status := v1alpha1.InstallStatus{Owned: owned, FlaggerVersion: imageTag(s.flagger), AgentVersion: imageTag(s.agent), ProviderCRDs: s.providerCRD}
	if s.claim != nil {
		status.Owner = s.claim.Data[claimFleet]
	}
	return status
}

func imageTag(d *appsv1.Deployment) string {
	if d == nil {
		return ""
	}
	image, _, _ := strings.Cut(d.Spec.Template.Spec.Containers[0].Image, "@")
	_, tag, _ := strings.Cut(path.Base(image), ":")
	return tag
}

// component is Flagger, the agent or the loader in one cluster.
type component struct {
	name   string
	bundle bundle
	onHub  bool
	// absent is true when nobody has installed it, or a part that a Fleet installed has gone.
	absent bool
	// revision is empty unless a Fleet installed it.
	revision string
	health
}

func (c component) outdated() bool { return c.revision != "" && c.revision != c.bundle.revision() }

// wanted is the bundles that a Fleet asks for.
type wanted struct{ flagger, agent, loader bundle }

// components lists what the plugin needs, in the order in which one needs the other.
func (s seen) components(plugin v1alpha1.FlaggerPlugin, want wanted) []component {
	flagger := component{name: "Flagger", bundle: want.flagger, onHub: true}
	switch {
	case s.release != nil && !plugin.UseExisting:
		flagger.revision = s.release.Annotations[revisionAnnotation]
		flagger.health = selectWorst(getReleaseHealth(s.release), getDeploymentHealth(flagger.name, s.flagger, s.now))
	case s.flagger != nil && s.flagger.Namespace != plugin.Namespace:
		// The loaders' NetworkPolicies would shut this Flagger out.
		flagger.problem = fmt.Sprintf("Flagger runs in namespace %[1]s; set spec.plugin.flagger.namespace to %[1]s", s.flagger.Namespace)
	case s.flagger == nil && plugin.UseExisting:
		if !s.canaryCRD {
			flagger.problem = "Flagger is not installed; install it, or remove spec.plugin.flagger.useExisting"
		}
	default:
		flagger.absent, flagger.health = s.flagger == nil, getDeploymentHealth(flagger.name, s.flagger, s.now)
	}
	agent := s.deployed("the agent", s.agent, want.agent)
	if s.agent != nil && !s.webhooks { // nothing would keep a change from serving unanalysed
		agent.absent = installedByFleet(s.agent)
		agent.health = health{problem: "the MutatingWebhookConfiguration " + AgentName + " is missing; apply the agent's manifest again"}
	}
	all := []component{flagger, agent}
	if plugin.PublicTestloader {
		all = append(all, s.deployed("the shared loader", s.loader, want.loader))
	}
	return all
}

func (s seen) deployed(name string, d *appsv1.Deployment, want bundle) component {
	c := component{name: name, bundle: want, absent: d == nil, health: getDeploymentHealth(name, d, s.now)}
	if d != nil {
		c.revision = d.Annotations[revisionAnnotation]
	}
	return c
}

// step is what the owner of an install does next.
type step struct {
	// install is done at once.
	install []component
	// upgrade waits until no analysis runs and the Fleet has a place for it.
	upgrade []component
	// dropLoader removes a loader that is no longer wanted, or no longer wanted where it is.
	dropLoader bool
	// unsettled is true while something that the Fleet installed is not running.
	unsettled bool
}

func (s seen) next(plugin v1alpha1.FlaggerPlugin, components []component) (next step) {
	for _, c := range components {
		sick := c.revision != "" && c.problem != ""
		next.unsettled = next.unsettled || sick
		switch {
		case c.absent && !c.onHub && !s.canaryCRD: // the agent cannot start without it
		case c.absent, sick && c.outdated(): // a repair must not wait for an analysis that the fault keeps from ending
			next.install = append(next.install, c)
		case c.outdated():
			next.upgrade = append(next.upgrade, c)
		}
	}
	next.dropLoader = s.loader != nil && installedByFleet(s.loader) && (!plugin.PublicTestloader || s.loader.Namespace != plugin.Namespace)
	return next
}

// claimable reports whether there is anything here for a Fleet to own.
func claimable(components []component) bool {
	return slices.ContainsFunc(components, func(c component) bool { return c.absent || c.revision != "" })
}

// getHealth returns the first reason why a rollout would not work. A fault takes precedence over a running upgrade.
func (s seen) getHealth(plugin v1alpha1.FlaggerPlugin, components []component, owned bool) health {
	var results []health
	for _, c := range components {
		if c.absent && s.claim != nil && !owned {
			c.health = health{problem: fmt.Sprintf("%s is missing, and Fleet %s owns the install; ask for it there, or delete ConfigMap %s/%s in the cluster if that Fleet is gone",
				c.name, s.claim.Data[claimFleet], AgentNamespace, claimName)}
		}
		results = append(results, c.health)
	}
	if !s.providerCRD {
		results = append(results, health{problem: fmt.Sprintf("the CRD %s is missing; install %s, or change spec.plugin.flagger.trafficRoutingProvider",
			providerCRD[plugin.TrafficRoutingProvider], plugin.TrafficRoutingProvider)})
	}
	return selectWorst(results...)
}

// checkFlaggerVersion reports a Flagger older than MinFlaggerVersion. An image tag that is not a version is accepted.
func (s seen) checkFlaggerVersion(plugin v1alpha1.FlaggerPlugin) health {
	running, err := version.ParseGeneric(imageTag(s.flagger))
	if err != nil || running.AtLeast(version.MustParseGeneric(v1alpha1.MinFlaggerVersion)) {
		return health{}
	}
	remedy := fmt.Sprintf("upgrade Deployment %s/%s and Flagger's CRDs with the tool or Fleet that installed them", s.flagger.Namespace, s.flagger.Name)
	if s.release != nil && !plugin.UseExisting {
		remedy = "remove spec.plugin.flagger.chart.version, and any image.tag in spec.plugin.flagger.extraArgs"
	}
	return health{problem: fmt.Sprintf("Flagger %s is not supported; to run %s or later, %s", running, v1alpha1.MinFlaggerVersion, remedy)}
}

package install

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/members"
)

const (
	nameLabel = "app.kubernetes.io/name"
	// claimName is the ConfigMap, beside the agent, that says which Fleet owns a cluster's install. Creating it is the
	// one step that two Fleets, even on two hubs, cannot both take.
	claimName = "pennant-install"
	canaryCRD = "canaries.flagger.app"
)

// providerCRD names a CRD that tells whether a provider is installed. The other providers need none.
var providerCRD = map[v1alpha1.Provider]string{
	v1alpha1.ProviderIstio:      "virtualservices.networking.istio.io",
	v1alpha1.ProviderGatewayAPI: "httproutes.gateway.networking.k8s.io",
	v1alpha1.ProviderKuma:       "trafficroutes.kuma.io",
}

var canaryKind = flaggerv1.SchemeGroupVersion.WithKind(flaggerv1.CanaryKind)

// seen is one member's install. What does not exist is nil.
type seen struct {
	claim                  *corev1.ConfigMap
	agent, flagger, loader *appsv1.Deployment
	release                *helmv2.HelmRelease
	canaryCRD, providerCRD bool
	webhooks               bool
	now                    time.Time
}

// views each select a handful of objects, whatever the size of the cluster.
type views struct {
	claim                            *members.View[*corev1.ConfigMap]
	labelled, plainFlagger, loadtest *members.View[*appsv1.Deployment]
	crds                             map[string]*members.View[*metav1.PartialObjectMetadata]
	webhooks                         *members.View[*admissionv1.MutatingWebhookConfiguration]
	canaries                         *members.View[*unstructured.Unstructured]
}

func newViews() views {
	named := func(name string) client.ListOption { return client.MatchingFields{"metadata.name": name} }
	deployments := func(options ...client.ListOption) *members.View[*appsv1.Deployment] {
		return members.NewView(&appsv1.Deployment{}, &appsv1.DeploymentList{}, options...)
	}
	// Each view is a watch in every member, so Flagger and the agent share one.
	programs, err := labels.NewRequirement(nameLabel, selection.In, []string{"flagger", AgentName})
	utilruntime.Must(err)
	canary := &unstructured.Unstructured{}
	canary.SetGroupVersionKind(canaryKind)
	v := views{
		claim:        members.NewView(&corev1.ConfigMap{}, &corev1.ConfigMapList{}, client.InNamespace(AgentNamespace), named(claimName)),
		labelled:     deployments(client.MatchingLabelsSelector{Selector: labels.NewSelector().Add(*programs)}),
		plainFlagger: deployments(named("flagger")),
		loadtest:     deployments(named(v1alpha1.SharedLoaderName)),
		webhooks:     members.NewView(&admissionv1.MutatingWebhookConfiguration{}, &admissionv1.MutatingWebhookConfigurationList{}, named(AgentName)),
		crds:         map[string]*members.View[*metav1.PartialObjectMetadata]{},
		canaries:     members.NewView(canary, canaryList()),
	}
	for _, name := range append(slices.Collect(maps.Values(providerCRD)), canaryCRD) {
		crd, list := members.CRDMetadata()
		v.crds[name] = members.NewView(crd, list, named(name))
	}
	return v
}

func canaryList() *unstructured.UnstructuredList {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(canaryKind.GroupVersion().WithKind(canaryKind.Kind + "List"))
	return list
}

// look reads views until one fails, and keeps that error.
type look struct {
	ctx  context.Context
	conn *members.Conn
	err  error
}

// first returns the first object that one of the tests accepts, trying them in order. A nil test accepts any.
func first[T client.Object](l *look, view *members.View[T], tests ...func(T) bool) (none T) {
	if l.err != nil {
		return none
	}
	var objects []T
	objects, l.err = view.List(l.ctx, l.conn, nil)
	for _, test := range tests {
		if i := slices.IndexFunc(objects, func(o T) bool { return test == nil || test(o) }); i >= 0 {
			return objects[i]
		}
	}
	return none
}

func (v views) observe(ctx context.Context, conn *members.Conn, plugin v1alpha1.FlaggerPlugin) (s seen, err error) {
	l := &look{ctx: ctx, conn: conn}
	inPlace := func(d *appsv1.Deployment) bool { return d.Namespace == plugin.Namespace }
	s.now = time.Now()
	s.claim = first(l, v.claim, nil)
	s.agent = first(l, v.labelled, func(d *appsv1.Deployment) bool { return d.Namespace == AgentNamespace && d.Name == AgentName })
	s.webhooks = first(l, v.webhooks, nil) != nil
	isFlagger := func(d *appsv1.Deployment) bool { return d.Labels[nameLabel] == "flagger" }
	if s.flagger = first(l, v.labelled, func(d *appsv1.Deployment) bool { return isFlagger(d) && inPlace(d) }, isFlagger); s.flagger == nil {
		s.flagger = first(l, v.plainFlagger, inPlace, nil)
	}
	s.loader = first(l, v.loadtest, installedByFleet, inPlace)
	s.canaryCRD = first(l, v.crds[canaryCRD], nil) != nil
	name, needed := providerCRD[plugin.TrafficRoutingProvider]
	s.providerCRD = !needed || first(l, v.crds[name], nil) != nil
	return s, l.err
}

func installedByFleet(d *appsv1.Deployment) bool { return d.Annotations[revisionAnnotation] != "" }

// analysing names a workload that a restart of Flagger or of the agent would disturb.
func (r *reconciler) analysing(ctx context.Context, conn *members.Conn) (string, error) {
	l := &look{ctx: ctx, conn: conn}
	if rollout := first(l, r.pool.Rollouts, func(w *v1alpha1.WorkloadRollout) bool {
		return slices.Contains([]v1alpha1.WorkloadPhase{v1alpha1.WorkloadTakingOver, v1alpha1.WorkloadProgressing,
			v1alpha1.WorkloadAwaitingApproval, v1alpha1.WorkloadPromoting, v1alpha1.WorkloadHandingBack}, w.Status.Phase)
	}); rollout != nil {
		return client.ObjectKeyFromObject(rollout).String(), nil
	}
	l.err = ignoreMissingKind(l.err)
	if canary := first(l, r.views.canaries, func(c *unstructured.Unstructured) bool {
		phase, _, _ := unstructured.NestedString(c.Object, "status", "phase")
		return slices.Contains([]flaggerv1.CanaryPhase{flaggerv1.CanaryPhaseProgressing, flaggerv1.CanaryPhaseWaitingPromotion,
			flaggerv1.CanaryPhasePromoting, flaggerv1.CanaryPhaseFinalising}, flaggerv1.CanaryPhase(phase))
	}); canary != nil {
		return client.ObjectKeyFromObject(canary).String(), nil
	}
	return "", ignoreMissingKind(l.err)
}

// dependant names an object that needs Flagger or the agent. Only the cluster itself may say that there is none.
func (r *reconciler) dependant(ctx context.Context, conn *members.Conn) (string, error) {
	l := &look{ctx: ctx, conn: conn}
	if rollout := first(l, r.pool.Rollouts, nil); rollout != nil {
		return "WorkloadRollout " + client.ObjectKeyFromObject(rollout).String(), nil
	}
	l.err = ignoreMissingKind(l.err)
	if canary := first(l, r.views.canaries, nil); canary != nil {
		return "Canary " + client.ObjectKeyFromObject(canary).String(), nil
	}
	for _, list := range []client.ObjectList{&v1alpha1.WorkloadRolloutList{}, canaryList()} {
		if err := conn.List(ctx, list, client.Limit(1)); client.IgnoreNotFound(err) != nil {
			return "", err
		} else if meta.LenList(list) > 0 {
			return "a new rollout", nil
		}
	}
	return "", nil
}

func ignoreMissingKind(err error) error {
	if errors.Is(err, members.ErrKindMissing) {
		return nil
	}
	return err
}

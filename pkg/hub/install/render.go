package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	"github.com/fluxcd/pkg/apis/kustomize"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/manifests"
	"github.com/pennant-cd/pennant/pkg/render"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

// Where the agent runs in a member.
const (
	AgentNamespace = v1alpha1.SystemNamespace
	AgentName      = "pennant-agent"
)

// revisionAnnotation marks the last object of a bundle as a Fleet's, and is a digest of the whole bundle.
const revisionAnnotation = "pennant.dev/install-revision"

// bundle is the objects of one component, in the order to apply them. The last is applied only when the others have
// been, so its revision speaks for all.
type bundle []client.Object

func (b bundle) revision() string { return b[len(b)-1].GetAnnotations()[revisionAnnotation] }

// seal sets the revision to a digest of what the bundle was made from.
func (b bundle) seal(inputs ...any) bundle {
	last := b[len(b)-1]
	annotations := map[string]string{revisionAnnotation: v1alpha1.Digest(inputs...)}
	maps.Copy(annotations, last.GetAnnotations())
	last.SetAnnotations(annotations)
	return b
}

type agentManifests struct {
	fixed      bundle
	deployment appsv1.Deployment
	digest     string
}

var embeddedAgent = sync.OnceValue(func() (m agentManifests) {
	crd, err := manifests.CRDs.ReadFile("crds/pennant.dev_workloadrollouts.yaml")
	utilruntime.Must(err)
	text := bytes.Join([][]byte{crd, manifests.Tenant, manifests.Agent}, []byte("\n---\n"))
	m.digest = v1alpha1.Digest(text)
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var object *unstructured.Unstructured
		err := decoder.Decode(&object)
		if errors.Is(err, io.EOF) {
			return m
		}
		utilruntime.Must(err)
		switch {
		case object == nil:
		case object.GetKind() == v1alpha1.KindDeployment:
			utilruntime.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &m.deployment))
		default:
			m.fixed = append(m.fixed, object)
		}
	}
})

func agentBundle(plugin v1alpha1.FlaggerPlugin, hubImage string) bundle {
	embedded := embeddedAgent()
	deployment := embedded.deployment.DeepCopy()
	pod := &deployment.Spec.Template.Spec
	pod.Containers[0].Image = cmp.Or(plugin.AgentImage, hubImage, pod.Containers[0].Image)
	if plugin.AgentReplicas > 0 {
		deployment.Spec.Replicas = &plugin.AgentReplicas
	}
	if plugin.AgentPullSecret != "" {
		pod.ImagePullSecrets = []corev1.LocalObjectReference{{Name: plugin.AgentPullSecret}}
	}
	return append(slices.Clip(embedded.fixed), deployment).seal(embedded.digest, deployment)
}

// loaderBundle has the policy first, so that the loader never runs without it.
func loaderBundle(plugin v1alpha1.FlaggerPlugin) bundle {
	loader := render.SharedLoader(plugin)
	return bundle{namespace(plugin.Namespace), loader.Policy, loader.Service, loader.Deployment}.seal(loader)
}

func namespace(name string) *corev1.Namespace {
	return &corev1.Namespace{APIVersion: "v1", Kind: "Namespace", Name: name}
}

// The chart has no value for this.
const fastLoop = `[{"op": "add", "path": "/spec/template/spec/containers/0/command/-", "value": "` + v1alpha1.FlaggerLoopFlag + `"}]`

// Labels on the Flux objects that install Flagger.
const (
	fleetLabel   = "pennant.dev/fleet"
	clusterLabel = "pennant.dev/cluster"
)

func releaseKey(at site) client.ObjectKey {
	return client.ObjectKey{Namespace: at.fleet.Namespace, Name: v1alpha1.UniqueName(63, "flagger", at.fleet.Name, at.cluster.Name, strings.ToLower(string(at.cluster.Kind)))}
}

// flaggerBundle is for the hub. It has no owner reference, which could uninstall Flagger from under a Canary. Each
// cluster has a repository of its own, so that a change of address reaches the clusters a few at a time too.
func flaggerBundle(plugin v1alpha1.FlaggerPlugin, at site, kubeconfig v1alpha1.KubeconfigRef) (bundle, error) {
	provider := plugin.TrafficRoutingProvider
	if provider == v1alpha1.ProviderGatewayAPI {
		provider += ":v1"
	}
	values := map[string]any{
		"meshProvider":  provider,
		"metricsServer": plugin.MetricsServer,
		"clusterName":   at.cluster.Name,
		// Otherwise one tenant's Canary could query with the credentials of another's MetricTemplate.
		"noCrossNamespaceRefs": true,
	}
	if plugin.ExtraArgs != nil {
		if err := json.Unmarshal(plugin.ExtraArgs.Raw, &values); err != nil {
			return nil, fmt.Errorf("spec.plugin.flagger.extraArgs: %w", err)
		}
	}
	raw, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	key := releaseKey(at)
	meta := metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name, Labels: map[string]string{fleetLabel: at.fleet.Name, clusterLabel: at.cluster.Name}}
	repository := &sourcev1.HelmRepository{
		APIVersion: sourcev1.GroupVersion.String(), Kind: sourcev1.HelmRepositoryKind,
		ObjectMeta: meta,
		Spec:       sourcev1.HelmRepositorySpec{URL: plugin.Chart.Repository, Interval: metav1.Duration{Duration: 24 * time.Hour}},
	}
	if strings.HasPrefix(plugin.Chart.Repository, sourcev1.OCIRepositoryPrefix) {
		repository.Spec.Type = sourcev1.HelmRepositoryTypeOCI
	}
	if plugin.Chart.SecretName != "" {
		repository.Spec.SecretRef = &fluxmeta.LocalObjectReference{Name: plugin.Chart.SecretName}
	}
	// The index is fetched once a day, and a new version must be found in it now.
	repository.Annotations = map[string]string{fluxmeta.ReconcileRequestAnnotation: plugin.Chart.Name + "@" + plugin.Chart.Version}
	release := &helmv2.HelmRelease{
		APIVersion: helmv2.GroupVersion.String(), Kind: helmv2.HelmReleaseKind,
		ObjectMeta: meta,
		Spec: helmv2.HelmReleaseSpec{
			Interval:         metav1.Duration{Duration: time.Hour},
			KubeConfig:       &fluxmeta.KubeConfigReference{SecretRef: &fluxmeta.SecretKeyReference{Name: kubeconfig.Name, Key: kubeconfig.Key}},
			ReleaseName:      "flagger",
			TargetNamespace:  plugin.Namespace,
			StorageNamespace: plugin.Namespace,
			Chart: &helmv2.HelmChartTemplate{Spec: helmv2.HelmChartTemplateSpec{
				Chart: plugin.Chart.Name, Version: plugin.Chart.Version,
				SourceRef: &helmv2.CrossNamespaceObjectReference{Kind: sourcev1.HelmRepositoryKind, Name: key.Name},
			}},
			Values: &apiextensionsv1.JSON{Raw: raw},
			// The Fleet watches Flagger's Deployment, so Helm need not hold a worker to wait for it. A failure is
			// tried again as it is: Helm's remedy would be to uninstall.
			Install: &helmv2.Install{
				CreateNamespace: true, CRDs: helmv2.CreateReplace, DisableWait: true,
				Strategy: &helmv2.InstallStrategy{Name: string(helmv2.ActionStrategyRetryOnFailure), RetryInterval: &metav1.Duration{Duration: time.Minute}},
			},
			Upgrade: &helmv2.Upgrade{
				CRDs: helmv2.CreateReplace, DisableWait: true,
				Strategy: &helmv2.UpgradeStrategy{Name: string(helmv2.ActionStrategyRetryOnFailure), RetryInterval: &metav1.Duration{Duration: time.Minute}},
			},
			DriftDetection: &helmv2.DriftDetection{Mode: helmv2.DriftDetectionEnabled},
			PostRenderers: []helmv2.PostRenderer{{Kustomize: &helmv2.Kustomize{Patches: []kustomize.Patch{{
				Patch: fastLoop, Target: &kustomize.Selector{Kind: v1alpha1.KindDeployment, LabelSelector: nameLabel + "=flagger"},
			}}}}},
		},
	}
	return bundle{repository, release}.seal(repository, release), nil
}

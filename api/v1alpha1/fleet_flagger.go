package v1alpha1

import (
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Provider is the mesh or ingress that Flagger shifts traffic with.
// +kubebuilder:validation:Enum=istio;gatewayapi;nginx;kuma;kubernetes
type Provider string

const (
	ProviderIstio      Provider = "istio"
	ProviderGatewayAPI Provider = "gatewayapi"
	ProviderNginx      Provider = "nginx"
	ProviderKuma       Provider = "kuma"
	// ProviderKubernetes has no traffic split, so it allows only blue/green.
	ProviderKubernetes Provider = "kubernetes"
)

// Defaults of a FlaggerPlugin.
const (
	DefaultFlaggerNamespace = "flagger-system"
	DefaultChartRepository  = "https://flagger.app"
	DefaultFlaggerVersion   = "1.44.0"
	DefaultMetricsServer    = "http://prometheus.istio-system:9090"
	DefaultLoaderImage      = "ghcr.io/fluxcd/flagger-loadtester:0.38.0"
)

// MinFlaggerVersion is the oldest Flagger that Pennant is tested with, and so supports.
const MinFlaggerVersion = "1.44.0"

// SystemNamespace is where the agent runs in a member.
const SystemNamespace = "pennant-system"

// FlaggerLoopFlag is an argument that Flagger needs. The agent makes Flagger act at once by changing a Canary's
// interval, which Flagger notices only on a turn of this loop.
const FlaggerLoopFlag = "-control-loop-interval=1s"

// SharedLoaderName names the Deployment and the Service of the shared test loader, in Flagger's namespace.
const SharedLoaderName = "flagger-loadtester"

// FlaggerPlugin enables rollouts on some or all members of a Fleet. It installs Flagger, the agent and the shared
// loader where they are missing. What a person or another Fleet installed is used as it is.
//
// +kubebuilder:validation:XValidation:rule="!has(self.useExisting) || !self.useExisting || !(has(self.chart) || has(self.extraArgs))",message="chart and extraArgs have no effect with useExisting: remove them, or useExisting"
type FlaggerPlugin struct {
	// ClusterSelector picks the members with rollouts. Absent, it picks all.
	// +optional
	ClusterSelector *metav1.LabelSelector `json:"clusterSelector,omitempty"`
	// TrafficRoutingProvider is used by the rollouts that name none. The default is istio.
	// +optional
	TrafficRoutingProvider Provider `json:"trafficRoutingProvider,omitempty"`
	// PublicTestloader runs one test loader in each cluster, for the rollouts that have no private one.
	// +optional
	PublicTestloader bool `json:"publicTestloader,omitempty"`
	// MetricsServer is the address of Prometheus as seen from a member. The default is
	// http://prometheus.istio-system:9090.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^ ]+$')",message="must be a URL that starts with http:// or https://"
	// +optional
	MetricsServer string `json:"metricsServer,omitempty"`
	// MetricsClusterLabel is the label that holds a cluster's name, in a Prometheus that the fleet shares. The built-in
	// metrics then read only their own cluster.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-zA-Z_][a-zA-Z0-9_]*$`
	// +optional
	MetricsClusterLabel string `json:"metricsClusterLabel,omitempty"`
	// Namespace is where Flagger and the shared loader run. The default is flagger-system.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// LoaderImage replaces the image of the shared and the private test loaders.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	LoaderImage string `json:"loaderImage,omitempty"`
	// AgentImage replaces the agent's image, which by default is the one that came with the hub.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	AgentImage string `json:"agentImage,omitempty"`
	// AgentReplicas is the number of the agent's pods. The default is 2: while none is ready, managed workloads cannot
	// be changed.
	// +kubebuilder:validation:Minimum=1
	// +optional
	AgentReplicas int32 `json:"agentReplicas,omitempty"`
	// AgentPullSecret names an image pull Secret in each member's pennant-system namespace.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	AgentPullSecret string `json:"agentPullSecret,omitempty"`
	// Chart says where Flagger's chart comes from.
	// +optional
	Chart FlaggerChart `json:"chart,omitzero"`
	// ExtraArgs are Helm values for Flagger's chart.
	// +kubebuilder:validation:Type=object
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	ExtraArgs *apiextensionsv1.JSON `json:"extraArgs,omitempty"`
	// UseExisting never installs Flagger. It is needed only for a Flagger that is installed later, or whose Deployment
	// is neither named flagger nor labelled app.kubernetes.io/name=flagger.
	// +optional
	UseExisting bool `json:"useExisting,omitempty"`
	// MaxConcurrentUpgrades is how many clusters may be upgrading, or unhealthy, at once. The default is 3.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxConcurrentUpgrades int32 `json:"maxConcurrentUpgrades,omitempty"`
}

// FlaggerChart locates Flagger's Helm chart.
type FlaggerChart struct {
	// Repository is a Helm repository or an OCI one. The default is https://flagger.app.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^(https?|oci)://[^ ]+$')",message="must be a URL that starts with https://, http:// or oci://"
	// +optional
	Repository string `json:"repository,omitempty"`
	// Name is the name of the chart. The default is flagger.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`
	// Version is one exact version. The default is 1.44.0.
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:XValidation:rule="self.matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+][-+.0-9A-Za-z]+)?$')",message="must be one exact version such as 1.44.0, because a range would upgrade every cluster at once"
	// +optional
	Version string `json:"version,omitempty"`
	// SecretName names a Secret in the Fleet's namespace with the repository's username and password.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	SecretName string `json:"secretName,omitempty"`
}

// WithDefaults returns the plugin with its empty fields filled in. The defaults are not stored in the Fleet, so that
// an upgrade of Pennant moves them.
func (p FlaggerPlugin) WithDefaults() FlaggerPlugin {
	p.TrafficRoutingProvider = cmp.Or(p.TrafficRoutingProvider, ProviderIstio)
	p.MetricsServer = cmp.Or(p.MetricsServer, DefaultMetricsServer)
	p.Namespace = cmp.Or(p.Namespace, DefaultFlaggerNamespace)
	p.LoaderImage = cmp.Or(p.LoaderImage, DefaultLoaderImage)
	p.Chart.Repository = cmp.Or(p.Chart.Repository, DefaultChartRepository)
	p.Chart.Name = cmp.Or(p.Chart.Name, "flagger")
	p.Chart.Version = cmp.Or(p.Chart.Version, DefaultFlaggerVersion)
	p.MaxConcurrentUpgrades = cmp.Or(p.MaxConcurrentUpgrades, 3)
	return p
}

// SharedLoaderURL is where Flagger's hooks reach the shared loader.
func (p FlaggerPlugin) SharedLoaderURL() string {
	return "http://" + SharedLoaderName + "." + p.WithDefaults().Namespace + "/"
}

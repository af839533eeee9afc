package render

import (
	"fmt"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	loaderPort = 8080
	// The image names its user, and the kubelet can tell only from a number that it is not root.
	loaderUser, loaderGroup = 100, 101

	// In an ambient mesh the kubelet's probes come from these addresses, and a NetworkPolicy would refuse them.
	ambientProbeV4, ambientProbeV6 = "169.254.7.127/32", "fd16:9254:7127:1337:ffff:ffff:ffff:ffff/128"

	nameLabel     = "app.kubernetes.io/name"
	instanceLabel = "app.kubernetes.io/instance"
)

// Loader is Flagger's test loader. It gives a shell to whoever reaches it, so it has no token, no privileges, and a
// NetworkPolicy that admits only Flagger.
type Loader struct {
	Deployment *appsv1.Deployment
	Service    *corev1.Service
	Policy     *networkingv1.NetworkPolicy
}

// SharedLoader renders the loader that a Fleet runs beside Flagger.
func SharedLoader(plugin v1alpha1.FlaggerPlugin) Loader {
	plugin = plugin.WithDefaults()
	loader := newLoader(v1alpha1.SharedLoaderName, plugin.Namespace, "", plugin)
	// Flagger's namespace is outside the mesh, and the loader has to be inside to reach a canary under strict mTLS.
	template := &loader.Deployment.Spec.Template
	switch plugin.TrafficRoutingProvider {
	case v1alpha1.ProviderIstio:
		metav1.SetMetaDataLabel(&template.ObjectMeta, "sidecar.istio.io/inject", "true")
	case v1alpha1.ProviderKuma:
		metav1.SetMetaDataLabel(&template.ObjectMeta, "kuma.io/sidecar-injection", "enabled")
	default:
	}
	return loader
}

// newLoader renders a loader that serves the Canaries whose namespace matches the regex served.
func newLoader(name, namespace, served string, plugin v1alpha1.FlaggerPlugin) Loader {
	labels := func() map[string]string { return map[string]string{nameLabel: "pennant-loader", instanceLabel: name} }
	meta := func() metav1.ObjectMeta { return metav1.ObjectMeta{Name: name, Namespace: namespace, Labels: labels()} }
	port := intstr.FromInt32(loaderPort)
	flagger := func(label string) networkingv1.NetworkPolicyPeer {
		return networkingv1.NetworkPolicyPeer{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: plugin.Namespace}},
			PodSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{label: "flagger"}},
		}
	}
	address := func(cidr string) networkingv1.NetworkPolicyPeer {
		return networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: cidr}}
	}
	return Loader{
		Deployment: &appsv1.Deployment{
			APIVersion: appsv1.SchemeGroupVersion.String(), Kind: v1alpha1.KindDeployment,
			ObjectMeta: meta(),
			Spec: appsv1.DeploymentSpec{
				Selector: &metav1.LabelSelector{MatchLabels: labels()},
				Template: corev1.PodTemplateSpec{
					// Flagger has no sidecar, so its calls must pass by the loader's, or by its ztunnel.
					ObjectMeta: metav1.ObjectMeta{Labels: labels(), Annotations: map[string]string{
						"traffic.sidecar.istio.io/excludeInboundPorts": strconv.Itoa(loaderPort),
						"traffic.kuma.io/exclude-inbound-ports":        strconv.Itoa(loaderPort),
						"ambient.istio.io/bypass-inbound-capture":      "true",
					}},
					Spec: loaderPod(plugin.LoaderImage, served),
				},
			},
		},
		Service: &corev1.Service{
			APIVersion: "v1", Kind: "Service",
			ObjectMeta: meta(),
			Spec: corev1.ServiceSpec{
				Selector: labels(),
				Ports:    []corev1.ServicePort{{Name: "http", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: port}},
			},
		},
		Policy: &networkingv1.NetworkPolicy{
			APIVersion: networkingv1.SchemeGroupVersion.String(), Kind: "NetworkPolicy",
			ObjectMeta: meta(),
			Spec: networkingv1.NetworkPolicySpec{
				PodSelector: metav1.LabelSelector{MatchLabels: labels()},
				PolicyTypes: []networkingv1.PolicyType{networkingv1.PolicyTypeIngress},
				Ingress: []networkingv1.NetworkPolicyIngressRule{{
					// Flagger's chart sets the first label, and its kustomization the second.
					From:  []networkingv1.NetworkPolicyPeer{flagger(nameLabel), flagger("app"), address(ambientProbeV4), address(ambientProbeV6)},
					Ports: []networkingv1.NetworkPolicyPort{{Protocol: ptr.To(corev1.ProtocolTCP), Port: &port}},
				}},
			},
		},
	}
}

func loaderPod(image, served string) corev1.PodSpec {
	return corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext:              &corev1.PodSecurityContext{SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}},
		Volumes:                      []corev1.Volume{{Name: "tmp", EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		// The image's timeout leaves an orphan at each step, which the loader would never reap if it were process 1.
		ShareProcessNamespace: new(true),
		Containers: []corev1.Container{{
			Name:           "loader",
			Image:          image,
			Args:           []string{fmt.Sprintf("-port=%d", loaderPort), "-log-level=info", "-namespace-regexp=" + served},
			Ports:          []corev1.ContainerPort{{Name: "http", ContainerPort: loaderPort, Protocol: corev1.ProtocolTCP}},
			VolumeMounts:   []corev1.VolumeMount{{Name: "tmp", MountPath: "/tmp"}},
			ReadinessProbe: &corev1.Probe{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromInt32(loaderPort)}},
			Resources: corev1.ResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("10m"), corev1.ResourceMemory: resource.MustParse("64Mi")},
				Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("512Mi")},
			},
			SecurityContext: &corev1.SecurityContext{
				RunAsNonRoot:             new(true),
				RunAsUser:                ptr.To[int64](loaderUser),
				RunAsGroup:               ptr.To[int64](loaderGroup),
				ReadOnlyRootFilesystem:   new(true),
				AllowPrivilegeEscalation: new(false),
				Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
			},
		}},
	}
}

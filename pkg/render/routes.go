package render

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	flaggergateway "github.com/fluxcd/flagger/pkg/apis/gatewayapi/v1beta1"
	flaggermatch "github.com/fluxcd/flagger/pkg/apis/istio/common/v1alpha1"
	flaggeristio "github.com/fluxcd/flagger/pkg/apis/istio/v1beta1"
	istioapi "istio.io/api/networking/v1"
	istiov1 "istio.io/client-go/pkg/apis/networking/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	protocolGRPC = "grpc"
	nginxPrefix  = "nginx.ingress.kubernetes.io/"
)

// addRoutes describes the Services, and the way by which the provider reaches them.
func (p *policy) addRoutes(out *v1alpha1.RenderedPolicy) {
	out.Canary.Service = flaggerv1.CanaryService{
		Name:        p.ServiceName,
		Port:        p.Port,
		AppProtocol: p.routing.Protocol,
		Primary:     retyped[flaggerv1.CustomMetadata](p.Primary),
		Canary:      retyped[flaggerv1.CustomMetadata](p.Preview),
	}
	switch p.TrafficRoutingProvider {
	case v1alpha1.ProviderIstio:
		p.addIstio(out)
	case v1alpha1.ProviderGatewayAPI:
		p.addGatewayAPI(out)
	case v1alpha1.ProviderNginx:
		p.addNginx(out)
	case v1alpha1.ProviderKuma:
		p.addKuma(out)
	case v1alpha1.ProviderKubernetes:
	}
}

// setHTTPRoute sets what a VirtualService and an HTTPRoute have in common.
func (p *policy) setHTTPRoute(service *flaggerv1.CanaryService) {
	service.Hosts = p.routing.Hosts
	service.Headers = retyped[flaggeristio.Headers](p.routing.Headers)
	service.Rewrite = retyped[flaggerv1.HTTPRewrite](p.routing.Rewrite)
	if p.routing.TimeoutSeconds > 0 {
		service.Timeout = seconds(p.routing.TimeoutSeconds)
	}
	for _, path := range p.routing.URIMatch {
		service.Match = append(service.Match, flaggeristio.HTTPMatchRequest{Uri: retyped[flaggermatch.StringMatch](&path)})
	}
}

func (p *policy) addIstio(out *v1alpha1.RenderedPolicy) {
	out.SidecarInjection = true
	service := &out.Canary.Service
	p.setHTTPRoute(service)
	service.Gateways = p.routing.Gateways
	service.Retries = retyped[flaggeristio.HTTPRetry](p.routing.Retries)
	service.TrafficPolicy = retyped[flaggeristio.TrafficPolicy](p.routing.TrafficPolicy)
	if cors := p.routing.CorsPolicy; cors != nil {
		service.CorsPolicy = retyped[flaggeristio.CorsPolicy](cors)
		service.CorsPolicy.AllowOrigin, service.CorsPolicy.AllowOrigins = nil, nil
		for _, origin := range cors.AllowOrigins {
			service.CorsPolicy.AllowOrigins = append(service.CorsPolicy.AllowOrigins, new(p.matcher(origin)))
		}
		for _, origin := range cors.AllowOrigin {
			service.CorsPolicy.AllowOrigins = append(service.CorsPolicy.AllowOrigins, &flaggermatch.StringMatch{Exact: origin})
		}
	}
	if valueOf(p.routing.Delegation) {
		service.Name = cmp.Or(service.Name, p.Workload.Name)
		out.Companions.ParentRoute = p.parentRoute(service.Name)
		// Istio ignores a delegate that has hosts or gateways, or that repeats a regex of its parent's.
		service.Delegation, service.Hosts, service.Gateways, service.Match = true, nil, nil, nil
	}
}

func (p *policy) parentRoute(service string) *istiov1.VirtualService {
	route := &istioapi.HTTPRoute{Delegate: &istioapi.Delegate{Name: service, Namespace: p.namespace}}
	for _, path := range p.routing.URIMatch {
		route.Match = append(route.Match, &istioapi.HTTPMatchRequest{Uri: retyped[istioapi.StringMatch](&path)})
	}
	hosts := p.routing.Hosts
	if len(hosts) == 0 {
		hosts = []string{service}
	}
	return &istiov1.VirtualService{
		APIVersion: istiov1.SchemeGroupVersion.String(), Kind: "VirtualService",
		ObjectMeta: p.companion("parent"),
		Spec:       istioapi.VirtualService{Hosts: hosts, Gateways: p.routing.Gateways, Http: []*istioapi.HTTPRoute{route}},
	}
}

func (p *policy) addGatewayAPI(out *v1alpha1.RenderedPolicy) {
	// Flagger takes the bare name for Istio.
	out.Canary.Provider = flaggerv1.GatewayAPIProvider + ":v1"
	service := &out.Canary.Service
	p.setHTTPRoute(service)
	parents := p.routing.GatewayRefs
	for _, gateway := range p.routing.Gateways {
		parent := v1alpha1.GatewayRef{Name: gateway}
		if namespace, name, qualified := strings.Cut(gateway, "/"); qualified {
			parent.Namespace, parent.Name = namespace, name
		}
		parents = append(parents, parent)
	}
	for _, parent := range parents {
		ref := *retyped[flaggergateway.ParentReference](&parent)
		ref.Group = ptr.To[flaggergateway.Group]("")
		if parent.Kind != "Service" {
			ref.Group, ref.Kind = ptr.To[flaggergateway.Group]("gateway.networking.k8s.io"), ptr.To[flaggergateway.Kind]("Gateway")
		}
		service.GatewayRefs = append(service.GatewayRefs, ref)
	}
	// As in Istio, a rewrite replaces the prefix that matched. Flagger's default is to replace the whole path.
	if service.Rewrite != nil && (len(p.routing.URIMatch) == 0 || p.routing.URIMatch[0].Prefix != "") {
		service.Rewrite.Type = string(flaggergateway.PrefixMatchHTTPPathModifier)
	}
	// With a match and no timeout, Flagger writes an empty one, which the HTTPRoute's schema refuses. Zero means none.
	if len(p.routing.Match) > 0 {
		service.Timeout = seconds(p.routing.TimeoutSeconds)
	}
}

func (p *policy) addNginx(out *v1alpha1.RenderedPolicy) {
	ingressType := metav1.TypeMeta{APIVersion: networkingv1.SchemeGroupVersion.String(), Kind: "Ingress"}
	meta := p.companion("ingress")
	out.Canary.IngressRef = &flaggerv1.LocalObjectReference{
		APIVersion: ingressType.APIVersion, Kind: ingressType.Kind, Name: cmp.Or(valueOf(p.routing.IngressRef).Name, meta.Name),
	}
	if p.routing.IngressRef != nil {
		return
	}
	if p.routing.TimeoutSeconds > 0 {
		timeout := strconv.Itoa(int(p.routing.TimeoutSeconds))
		metav1.SetMetaDataAnnotation(&meta, nginxPrefix+"proxy-read-timeout", timeout)
		metav1.SetMetaDataAnnotation(&meta, nginxPrefix+"proxy-send-timeout", timeout)
	}
	if p.routing.Protocol == protocolGRPC {
		metav1.SetMetaDataAnnotation(&meta, nginxPrefix+"backend-protocol", "GRPC")
	}
	backend := &networkingv1.IngressServiceBackend{Name: p.ServiceName, Port: networkingv1.ServiceBackendPort{Number: p.Port}}
	out.Companions.Ingress = &networkingv1.Ingress{
		TypeMeta:   ingressType,
		ObjectMeta: meta,
		Spec: networkingv1.IngressSpec{
			IngressClassName: new(cmp.Or(p.routing.IngressClassName, "nginx")),
			Rules: []networkingv1.IngressRule{{
				Host: p.routing.Host,
				HTTP: &networkingv1.HTTPIngressRuleValue{
					Paths: []networkingv1.HTTPIngressPath{{
						Path: "/", PathType: ptr.To(networkingv1.PathTypePrefix), Backend: networkingv1.IngressBackend{Service: backend},
					}},
				},
			}},
		},
	}
}

func (p *policy) addKuma(out *v1alpha1.RenderedPolicy) {
	out.CanaryAnnotations = map[string]string{"kuma.io/mesh": cmp.Or(p.routing.Mesh, "default")}
	if p.Port == 0 {
		return
	}
	// Kuma counts requests only on a port whose protocol it is told.
	declare := func(meta *flaggerv1.CustomMetadata) *flaggerv1.CustomMetadata {
		annotations := map[string]string{fmt.Sprintf("%d.service.kuma.io/protocol", p.Port): cmp.Or(p.routing.Protocol, "http")}
		maps.Copy(annotations, valueOf(meta).Annotations)
		return &flaggerv1.CustomMetadata{Labels: valueOf(meta).Labels, Annotations: annotations}
	}
	service := &out.Canary.Service
	service.Primary, service.Canary = declare(service.Primary), declare(service.Canary)
}

package doctor

import (
	"context"
	"reflect"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// checkSpecDecoding reports the Applications and Releases whose stored spec stalls them. A Fleet reports its own.
func checkSpecDecoding(ctx context.Context, hub client.Client, namespace string, n *notes) {
	var apps v1alpha1.ApplicationList
	if n.read("the list of Applications", hub.List(ctx, &apps, client.InNamespace(namespace))) {
		for _, app := range apps.Items {
			if app.DecodeError != "" {
				n.add(Fault, "Application %s/%s is stalled, because it cannot be decoded: %s; correct that value", app.Namespace, app.Name, app.DecodeError)
			}
		}
	}
	var releases v1alpha1.ReleaseList
	if n.read("the list of Releases", hub.List(ctx, &releases, client.InNamespace(namespace))) {
		for _, release := range releases.Items {
			if release.DecodeError != "" {
				n.add(Fault, "Release %s/%s stalls its Application, because it cannot be decoded: %s; delete it", release.Namespace, release.Name, release.DecodeError)
			}
		}
	}
}

// checkCachedKinds names the objects, in any namespace, that keep one of the controller's caches from syncing.
func checkCachedKinds(ctx context.Context, hub client.Client, n *notes) {
	for groupVersion, types := range map[schema.GroupVersion][]reflect.Type{
		v1alpha1.GroupVersion:    {reflect.TypeFor[v1alpha1.Target](), reflect.TypeFor[v1alpha1.AttachedCluster]()},
		kustomizev1.GroupVersion: {reflect.TypeFor[kustomizev1.Kustomization]()},
		helmv2.GroupVersion:      {reflect.TypeFor[helmv2.HelmRelease]()},
		sourcev1.GroupVersion: {
			reflect.TypeFor[sourcev1.GitRepository](), reflect.TypeFor[sourcev1.OCIRepository](),
			reflect.TypeFor[sourcev1.HelmRepository](), reflect.TypeFor[sourcev1.HelmChart](),
		},
	} {
		for _, kind := range types {
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(groupVersion.WithKind(kind.Name() + "List"))
			if err := hub.List(ctx, list); meta.IsNoMatchError(err) || !n.read("the list of kind "+kind.Name(), err) {
				continue
			}
			for _, item := range list.Items {
				data, _ := item.MarshalJSON() // it was decoded from JSON
				if err := json.Unmarshal(data, reflect.New(kind).Interface()); err != nil {
					n.add(Fault, "the controller's cache cannot sync, because %s %s/%s cannot be decoded: %v; correct or delete it",
						kind.Name(), item.GetNamespace(), item.GetName(), err)
				}
			}
		}
	}
}

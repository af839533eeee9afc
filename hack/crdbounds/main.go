// Command crdbounds adds to generated CRDs the bounds that their Go types imply, so that the API server stores only
// values that those types can decode. Markers cannot do this for the types of Flux and Kubernetes.
package main

import (
	"fmt"
	"log"
	"os"
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: crdbounds CRD_FILE...")
	}
	for _, path := range os.Args[1:] {
		if err := rewriteFile(path); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

func rewriteFile(path string) error {
	manifest, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if manifest, err = boundManifest(manifest); err != nil {
		return err
	}
	return os.WriteFile(path, manifest, 0o644)
}

// boundManifest returns the CRD in manifest with its bounds added, in controller-gen's layout. It is idempotent.
func boundManifest(manifest []byte) ([]byte, error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.UnmarshalStrict(manifest, &crd); err != nil {
		return nil, err
	}
	for _, version := range crd.Spec.Versions {
		object, err := scheme.New(schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
		if err != nil {
			return nil, fmt.Errorf("the CRD has no Go type; register one, or delete the file: %w", err)
		}
		if err := addBounds(version.Schema.OpenAPIV3Schema, reflect.TypeOf(object), crd.Spec.Names.Kind); err != nil {
			return nil, err
		}
	}
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&crd)
	if err != nil {
		return nil, err
	}
	delete(fields, "status")
	manifest, err = yaml.Marshal(fields)
	return append([]byte("---\n"), manifest...), err
}

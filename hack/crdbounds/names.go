package main

import (
	"reflect"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
)

// Both patterns admit the empty string, which Flux reads as an absent optional field.
const (
	namespacePattern  = `^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$`
	objectNamePattern = `^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$`
)

// objectReferenceTypes refer to a Secret or a ConfigMap by name.
var objectReferenceTypes = []reflect.Type{
	reflect.TypeFor[meta.LocalObjectReference](), reflect.TypeFor[meta.ValuesReference](), reflect.TypeFor[kustomizev1.SubstituteReference](),
}

// addNamePattern adds a pattern to a field of Flux's that names a Kubernetes object or namespace and has none.
func addNamePattern(node *schemaNode, declaringType reflect.Type, jsonName string) {
	if node.Type != "string" || node.Pattern != "" {
		return
	}
	switch {
	case jsonName == "serviceAccountName", jsonName == "name" && slices.Contains(objectReferenceTypes, declaringType):
		node.Pattern = objectNamePattern
	case jsonName == "namespace" && declaringType == reflect.TypeFor[meta.NamespacedObjectKindReference]():
		node.Pattern = namespacePattern
	}
}

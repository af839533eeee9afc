package main

import (
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
)

type schemaNode = apiextensionsv1.JSONSchemaProps

// addBounds walks node together with goType, the type that it was generated from. path is used in errors.
func addBounds(node *schemaNode, goType reflect.Type, path string) error {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if addTypeBounds, found := boundsByType[goType]; found {
		addTypeBounds(node)
		return nil
	}
	switch {
	case len(node.Properties) > 0:
		return addPropertyBounds(node, goType, path)
	case ptr.Deref(node.XPreserveUnknownFields, false):
	case hasCustomDecoder(goType):
		return fmt.Errorf("%s: %s has its own decoder, which may fail on values that the schema accepts; add the type to boundsByType", path, goType)
	case node.Items != nil:
		return addBounds(node.Items.Schema, goType.Elem(), path+"[]")
	case node.AdditionalProperties != nil && node.AdditionalProperties.Schema != nil:
		return addBounds(node.AdditionalProperties.Schema, goType.Elem(), path+"[]")
	default:
		addNumberBounds(node, goType.Kind())
	}
	return nil
}

func addPropertyBounds(node *schemaNode, structType reflect.Type, path string) error {
	fields := collectJSONFields(structType)
	for name, property := range node.Properties {
		field, found := fields[name]
		if !found {
			return fmt.Errorf("%s: %s has no field with the JSON name %q; run controller-gen first", path, structType, name)
		}
		if err := addBounds(&property, field.fieldType, path+"."+name); err != nil {
			return err
		}
		addNamePattern(&property, field.declaringType, name)
		node.Properties[name] = property
	}
	return nil
}

type jsonField struct{ fieldType, declaringType reflect.Type }

// collectJSONFields returns the fields of structType by JSON name, including those of inlined structs.
func collectJSONFields(structType reflect.Type) map[string]jsonField {
	if structType.Kind() == reflect.Pointer {
		structType = structType.Elem()
	}
	fields, declared := map[string]jsonField{}, map[string]jsonField{}
	for field := range structType.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" && field.Anonymous {
			maps.Copy(fields, collectJSONFields(field.Type))
		} else {
			declared[name] = jsonField{field.Type, structType}
		}
	}
	maps.Copy(fields, declared)
	return fields
}

func hasCustomDecoder(goType reflect.Type) bool {
	pointer := reflect.PointerTo(goType)
	return pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// Package schema judges objects offline as the API server would, with the server's own code and the embedded CRDs.
package schema

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	conversion "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/utils/lru"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/manifests"
)

// Create gives the verdict on creating an object of Pennant's group with strict field validation, which is kubectl's
// default. It fills in the object's defaults.
func Create(object *unstructured.Unstructured) field.ErrorList {
	if object.GetAPIVersion() != v1alpha1.GroupVersion.String() {
		return field.ErrorList{field.NotSupported(field.NewPath("apiVersion"), object.GetAPIVersion(), []string{v1alpha1.GroupVersion.String()})}
	}
	kind := object.GetKind()
	load, known := kinds()[strings.ToLower(kind)+"s"]
	if !known || !scheme().Recognizes(object.GroupVersionKind()) {
		return field.ErrorList{field.Invalid(field.NewPath("kind"), kind, "this group has no such kind; it has "+strings.Join(slices.Sorted(maps.Keys(kinds())), ", "))}
	}
	v := load()
	meta, _, unknown, err := objectmeta.GetObjectMetaWithOptions(object.Object, objectmeta.ObjectMetaOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("metadata"), field.OmitValueType{}, err.Error())}
	}
	unknown = append(unknown, pruning.PruneWithOptions(object.Object, v.structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})...)
	if len(unknown) > 0 {
		var errs field.ErrorList
		for _, name := range unknown {
			errs = append(errs, field.Forbidden(field.NewPath(name), "unknown field; check its spelling and its indentation"))
		}
		return errs
	}
	if meta == nil {
		return field.ErrorList{field.Required(field.NewPath("metadata", "name"), "")}
	}
	if meta.Name == "" && meta.GenerateName != "" {
		meta.Name = fmt.Sprintf("%.58sxxxxx", meta.GenerateName)
		object.SetName(meta.Name)
	}
	delete(object.Object, "status")
	errs := apivalidation.ValidateObjectMeta(meta, meta.Namespace != "", apivalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	return v.validate(object.Object, errs)
}

// Rollout judges a rollout that no API server has seen whole: one with a cluster's overrides and its Fleet's provider.
func Rollout(rollout *v1alpha1.Rollout) field.ErrorList {
	digest := v1alpha1.Digest(rollout)
	if _, known := validRollouts.Get(digest); known {
		return nil
	}
	object, err := runtime.DefaultUnstructuredConverter.ToUnstructured(rollout)
	if err != nil {
		return field.ErrorList{field.InternalError(nil, err)}
	}
	errs := rolloutValidator().validate(object, nil)
	if len(errs) == 0 {
		validRollouts.Add(digest, nil)
	}
	return errs
}

// validRollouts spares the rules a run for every cluster and every reconcile.
var validRollouts = lru.New(4096)

// kinds holds a validator for each plural. Compiling one takes a while, so that waits for its first use.
var kinds = sync.OnceValue(func() map[string]func() *validator {
	files, err := fs.Glob(manifests.CRDs, "crds/*.yaml")
	utilruntime.Must(err)
	out := map[string]func() *validator{}
	for _, file := range files {
		plural := strings.TrimSuffix(strings.TrimPrefix(path.Base(file), v1alpha1.GroupVersion.Group+"_"), ".yaml")
		out[plural] = sync.OnceValue(func() *validator { return compile(schemaOf(plural), true) })
	}
	return out
})

var rolloutValidator = sync.OnceValue(func() *validator { return compile(rolloutSchema(), false) })

func rolloutSchema() *apiextensionsv1.JSONSchemaProps {
	return new(schemaOf("applications").Properties["spec"].Properties["syncPolicies"].Items.Schema.Properties["rollout"])
}

var scheme = sync.OnceValue(func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(v1alpha1.AddToScheme(s))
	return s
})

// schemaOf reads an embedded CRD. No input can make that, or compiling it, fail.
func schemaOf(plural string) *apiextensionsv1.JSONSchemaProps {
	data, err := manifests.CRDs.ReadFile("crds/" + v1alpha1.GroupVersion.Group + "_" + plural + ".yaml")
	utilruntime.Must(err)
	var crd apiextensionsv1.CustomResourceDefinition
	utilruntime.Must(yaml.Unmarshal(data, &crd))
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema
}

type validator struct {
	structure *structural.Structural
	openAPI   validation.SchemaValidator
	rules     *cel.Validator
}

func compile(schema *apiextensionsv1.JSONSchemaProps, isResource bool) *validator {
	var props apiextensions.JSONSchemaProps
	utilruntime.Must(conversion.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema, &props, nil))
	structure, err := structural.NewStructural(&props)
	utilruntime.Must(err)
	openAPI, _, err := validation.NewSchemaValidator(&props)
	utilruntime.Must(err)
	return &validator{structure, openAPI, cel.NewValidator(structure, isResource, celconfig.PerCallLimit)}
}

// validate adds to errs, the faults of the metadata.
func (v *validator) validate(object map[string]any, errs field.ErrorList) field.ErrorList {
	defaulting.PruneNonNullableNullsWithoutDefaults(object, v.structure)
	defaulting.Default(object, v.structure)
	errs = slices.Concat(errs, validation.ValidateCustomResource(nil, object, v.openAPI), listtype.ValidateListSetsAndMaps(nil, v.structure, object))
	if !slices.ContainsFunc(errs, blocksRules) {
		broken, _ := v.rules.Validate(context.Background(), nil, v.structure, object, nil, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
	}
	// The validators walk maps, and a status must not change with each attempt.
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	return errs
}

// blocksRules reports a fault after which the API server runs no CEL, since rules rely on types and limits.
func blocksRules(err *field.Error) bool {
	return slices.Contains([]field.ErrorType{
		field.ErrorTypeNotSupported, field.ErrorTypeRequired, field.ErrorTypeTooLong, field.ErrorTypeTooMany, field.ErrorTypeTypeInvalid,
	}, err.Type)
}

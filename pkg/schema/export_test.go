package schema

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// LoadSchema returns the schema of the embedded CRD with the given plural.
var LoadSchema = schemaOf

// ListPlurals returns the plurals of all embedded CRDs, sorted.
func ListPlurals() []string { return slices.Sorted(maps.Keys(kinds())) }

// ValidateWithStatus applies defaults to object and validates it. Unlike Create, it includes the status.
func ValidateWithStatus(plural string, object map[string]any) field.ErrorList {
	return kinds()[plural]().validate(object, nil)
}

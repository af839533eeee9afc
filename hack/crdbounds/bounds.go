package main

import (
	"math"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

const (
	// maxScalarLength limits durations and quantities, and with it the estimated cost of their CEL rules.
	maxScalarLength = 64

	maxDuration = "1000000h"
	// parsableDurationPattern matches only strings that time.ParseDuration reads without overflow (2562047h). It
	// guards duration(), because the API server ratchets a rule that is false but not one that fails to evaluate: an
	// object stored with such a value could not lose its finalizer. \b excludes the empty string.
	parsableDurationPattern = `^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$`
	// shortDurationPattern is the marker on Pennant's own durations. It admits at most 400000h, so needs no rule.
	shortDurationPattern = `^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$`

	// generatedQuantityPattern is controller-gen's. It admits fractional and unbounded exponents.
	generatedQuantityPattern = `^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$`
	quantityPattern          = `^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$`

	// The format date-time checks the ranges of the date and the time, but not the separators or the offset.
	dateTimePattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`
	offsetPattern   = `(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`
)

var durationRule = apiextensionsv1.ValidationRule{
	Rule:    "self.matches(r'" + parsableDurationPattern + "') && duration(self) <= duration('" + maxDuration + "')",
	Message: "must be a duration such as 1h30m, of at most " + maxDuration,
}

// boundsByType has the types whose decoder accepts less than their generated schema.
var boundsByType = map[reflect.Type]func(*schemaNode){
	reflect.TypeFor[metav1.Duration]():    addDurationBounds,
	reflect.TypeFor[resource.Quantity]():  addQuantityBounds,
	reflect.TypeFor[intstr.IntOrString](): func(node *schemaNode) { addNumberBounds(node, reflect.Int32) },
	reflect.TypeFor[metav1.Time]():        func(node *schemaNode) { addPattern(node, dateTimePattern+`(\.\d+)?`+offsetPattern) },
	reflect.TypeFor[metav1.MicroTime]():   func(node *schemaNode) { addPattern(node, dateTimePattern+`\.\d{6}`+offsetPattern) },
}

// rangesByKind omits int and int64: the schema type integer already refuses what they cannot hold.
var rangesByKind = map[reflect.Kind]struct{ minimum, maximum float64 }{
	reflect.Int8:    {math.MinInt8, math.MaxInt8},
	reflect.Int16:   {math.MinInt16, math.MaxInt16},
	reflect.Int32:   {math.MinInt32, math.MaxInt32},
	reflect.Uint8:   {0, math.MaxUint8},
	reflect.Uint16:  {0, math.MaxUint16},
	reflect.Uint32:  {0, math.MaxUint32},
	reflect.Uint64:  {0, 1 << 53}, // the greatest integer below which a float64 bound is exact
	reflect.Uint:    {0, 1 << 53},
	reflect.Float32: {-math.MaxFloat32, math.MaxFloat32},
}

// addNumberBounds narrows node to the range of kind. Kubernetes 1.33 does not enforce the format int32.
func addNumberBounds(node *schemaNode, kind reflect.Kind) {
	limits, found := rangesByKind[kind]
	if !found || len(node.Enum) > 0 {
		return
	}
	if node.Format == "int32" {
		// A newer API server refuses every value if a bound is outside the format, and uint32 has this format.
		limits.maximum = min(limits.maximum, math.MaxInt32)
	}
	node.Minimum = new(max(limits.minimum, ptr.Deref(node.Minimum, limits.minimum)))
	node.Maximum = new(min(limits.maximum, ptr.Deref(node.Maximum, limits.maximum)))
}

func addDurationBounds(node *schemaNode) {
	if node.Pattern == shortDurationPattern {
		return
	}
	addMaxLength(node, maxScalarLength)
	if !slices.Contains(node.XValidations, durationRule) {
		node.XValidations = append(node.XValidations, durationRule)
	}
}

func addQuantityBounds(node *schemaNode) {
	if node.Pattern == generatedQuantityPattern {
		node.Pattern = ""
	}
	addPattern(node, quantityPattern)
	addMaxLength(node, maxScalarLength)
}

func addMaxLength(node *schemaNode, length int64) {
	node.MaxLength = new(min(length, ptr.Deref(node.MaxLength, length)))
}

// addPattern requires pattern in addition to any pattern that node has.
func addPattern(node *schemaNode, pattern string) {
	switch {
	case node.Pattern == "":
		node.Pattern = pattern
	case node.Pattern != pattern && !slices.ContainsFunc(node.AllOf, func(other schemaNode) bool { return other.Pattern == pattern }):
		node.AllOf = append(node.AllOf, schemaNode{Pattern: pattern})
	}
}

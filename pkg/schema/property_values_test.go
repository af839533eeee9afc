package schema_test

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"
)

type schemaNode = apiextensionsv1.JSONSchemaProps

// ordinaryStrings satisfy the constraints that only a CEL rule or a format expresses.
var ordinaryStrings = []string{"web", "Resource", "https://example.com", "1.2.3", "50%", "1m", "2027-01-01T00:00:00Z"}

// extremeStrings are at or beyond the limits of the parsers that read a string field.
var extremeStrings = []string{
	" ", "0", "-1", "/", ":", "*", "(", "{{", "{{ . }}", "$(", "'", "\x00", "a\nb", "日本語", "../..", "0%", "100%", "Local",
	"0s", "-1s", "0.0000001ms", "1000000h", "2562048h", "9999999h", "999999h999999h999999h", "9223372036854775808s", "1d",
	"1e99", "1e-99", "1e1.5", "1e2147483647", "1e-2147483647", "1e99999999999999999999", "9999999999999999999Ei",
	"0000-01-01T00:00:00Z", "9999-12-31T23:59:59.999999999999-23:59", "2027-01-01t00:00:00z", "2027-01-01T00:00:00+99:99",
	"2027-01-01T00:00:00x1Z", "2027-01-01T00:00:00Zt", "2027-02-30T00:00:00Z",
}

// phases are the values that the code compares a field named phase with. The schema has no enum for them.
var phases = []string{
	"AwaitingApproval", "AwaitingPromotion", "AwaitingWindow", "Blocked", "Failed", "Halted", "HandingBack", "Installed", "Passed", "Pending", "Progressing",
	"Promoted", "Promoting", "Removed", "Removing", "RolledBack", "RollingBack", "Soaking", "Succeeded", "Superseded", "TakingOver", "Unknown",
}

var extremeIntegers = []int64{0, -1, math.MaxInt32, math.MaxInt32 + 1, math.MinInt32, math.MinInt32 - 1, math.MaxInt64, math.MinInt64}

// valueGenerator derives values from a schema. It only proposes them: the schema validator decides which are valid.
type valueGenerator struct {
	random *rand.Rand
	// schemaless has valid values for the schemaless fields that decode into a struct, by field name.
	schemaless map[string][]any
	patterns   map[string]*regexp.Regexp
}

func pickRandom[T any](random *rand.Rand, values []T) T { return values[random.IntN(len(values))] }

func listPropertyNames(node *schemaNode) []string { return slices.Sorted(maps.Keys(node.Properties)) }

// generateMinimal returns an ordinary value with only the required fields and items, for the field called name.
func (g *valueGenerator) generateMinimal(name string, node *schemaNode) any {
	switch {
	case len(node.Enum) > 0, ptr.Deref(node.XPreserveUnknownFields, false):
		return runtime.DeepCopyJSONValue(pickRandom(g.random, g.generateExtremes(name, node)))
	case node.XIntOrString, node.Type == "integer", node.Type == "number":
		return int64(min(max(1, ptr.Deref(node.Minimum, 1)), ptr.Deref(node.Maximum, math.MaxInt32)))
	case node.Type == "boolean":
		return true
	case node.Type == "array":
		return g.generateList(name, node, max(1, ptr.Deref(node.MinItems, 1)))
	case node.Type == "object":
		return g.generateObject(node)
	case node.Format == "date-time":
		return "2027-01-01T00:00:00Z"
	}
	if matching := g.filterStrings(node, ordinaryStrings); len(matching) > 0 {
		return pickRandom(g.random, matching)
	}
	return g.generateMatch(node.Pattern, 1)
}

func (g *valueGenerator) generateList(name string, node *schemaNode, length int64) []any {
	list := make([]any, length)
	for i := range list {
		list[i] = g.generateMinimal(name, node.Items.Schema)
	}
	return list
}

func (g *valueGenerator) generateObject(node *schemaNode) map[string]any {
	object := map[string]any{}
	if node.AdditionalProperties != nil {
		object[mapKey] = g.generateMinimal(mapKey, node.AdditionalProperties.Schema)
	}
	for _, name := range node.Required {
		object[name] = g.generateMinimal(name, new(node.Properties[name]))
	}
	for int64(len(object)) < ptr.Deref(node.MinProperties, 0) {
		name := pickRandom(g.random, listPropertyNames(node))
		object[name] = g.generateMinimal(name, new(node.Properties[name]))
	}
	return object
}

// generateExtremes returns boundary values and extreme values for the field called name.
func (g *valueGenerator) generateExtremes(name string, node *schemaNode) (values []any) {
	switch {
	case len(node.Enum) > 0:
		for _, member := range node.Enum {
			var value any
			utilruntime.Must(json.Unmarshal(member.Raw, &value))
			values = append(values, value)
		}
		return values
	case ptr.Deref(node.XPreserveUnknownFields, false):
		if valid := g.schemaless[name]; len(valid) > 0 {
			return []any{pickRandom(g.random, valid), pickRandom(g.random, valid), pickRandom(g.random, valid)}
		}
		return []any{map[string]any{}, map[string]any{"a": nil, "": []any{nil, math.MaxFloat64}}, map[string]any{"a": map[string]any{"b": "\x00"}}}
	case node.XIntOrString:
		return append(generateIntegers(node), g.generateStrings(name, node)...)
	case node.Type == "integer":
		return generateIntegers(node)
	case node.Type == "number":
		return []any{int64(0), -0.5, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64}
	case node.Type == "boolean":
		return []any{false, true}
	case node.Type == "array":
		return []any{nil, []any{}, []any{nil}, g.generateList(name, node, min(ptr.Deref(node.MaxItems, 3), 16))}
	case node.AdditionalProperties != nil:
		return []any{nil, map[string]any{}, map[string]any{"": g.generateMinimal(mapKey, node.AdditionalProperties.Schema), mapKey: nil}}
	case node.Type == "object":
		return []any{nil, g.generateObject(node)}
	}
	return g.generateStrings(name, node)
}

// generateIntegers returns the bounds of node, and the extreme values that those bounds do not exclude.
func generateIntegers(node *schemaNode) []any {
	values := []any{1000000000.5}
	for _, bound := range []*float64{node.Minimum, node.Maximum} {
		if bound != nil {
			values = append(values, int64(*bound))
		}
	}
	for _, value := range extremeIntegers {
		if float64(value) > ptr.Deref(node.Minimum, math.Inf(-1)) && float64(value) < ptr.Deref(node.Maximum, math.Inf(1)) {
			values = append(values, value)
		}
	}
	return values
}

func (g *valueGenerator) generateStrings(name string, node *schemaNode) (values []any) {
	candidates := []string{"", strings.Repeat("a", int(ptr.Deref(node.MaxLength, 5000)))}
	if node.Pattern != "" {
		candidates = append(candidates, g.generateMatch(node.Pattern, 0), g.generateMatch(node.Pattern, 3), g.generateMatch(node.Pattern, 12))
	}
	extremes := g.filterStrings(node, extremeStrings)
	// Most fields are free text, and a sample for each keeps the test fast.
	if len(extremes) > len(extremeStrings)/2 && node.Format == "" && len(node.XValidations) == 0 {
		extremes = []string{pickRandom(g.random, extremes), pickRandom(g.random, extremes)}
	}
	if name == "phase" {
		candidates = append(candidates, phases...)
	}
	for _, value := range append(g.filterStrings(node, candidates), extremes...) {
		values = append(values, value)
	}
	return values
}

// filterStrings returns the candidates that satisfy the pattern and the length limits of node.
func (g *valueGenerator) filterStrings(node *schemaNode, candidates []string) []string {
	if g.patterns[node.Pattern] == nil {
		g.patterns[node.Pattern] = regexp.MustCompile(node.Pattern)
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(value string) bool {
		length := int64(len([]rune(value)))
		return length < ptr.Deref(node.MinLength, 0) || length > ptr.Deref(node.MaxLength, length) || !g.patterns[node.Pattern].MatchString(value)
	})
}

// generateMatch returns a random match of pattern, in which each quantifier repeats as near to repeatCount as it can.
func (g *valueGenerator) generateMatch(pattern string, repeatCount int) string {
	root, err := syntax.Parse(pattern, syntax.Perl)
	utilruntime.Must(err)
	var match strings.Builder
	var write func(expression *syntax.Regexp)
	write = func(expression *syntax.Regexp) {
		count, children := 1, expression.Sub
		switch expression.Op {
		case syntax.OpLiteral:
			match.WriteString(string(expression.Rune))
		case syntax.OpCharClass:
			match.WriteRune(pickRandom(g.random, expression.Rune)) // Rune has the first and last character of each range.
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
			match.WriteByte('%')
		case syntax.OpAlternate:
			children = []*syntax.Regexp{pickRandom(g.random, children)}
		case syntax.OpQuest:
			count = min(repeatCount, 1)
		case syntax.OpStar:
			count = repeatCount
		case syntax.OpPlus:
			count = max(repeatCount, 1)
		case syntax.OpRepeat:
			if count = max(repeatCount, expression.Min); expression.Max >= 0 {
				count = min(count, expression.Max)
			}
		default:
		}
		for range count {
			for _, child := range children {
				write(child)
			}
		}
	}
	write(root)
	return match.String()
}

package schema_test

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/pennant-cd/pennant/pkg/schema"
)

const (
	// listIndex is the path segment for the first item of a list, and mapKey is the one for an entry of a map.
	listIndex = "0"
	mapKey    = "key"

	maxRepairAttempts, maxRepairSteps = 300, 40
)

// schemaField is a node of a CRD's schema, with its path from the root.
type schemaField struct {
	path []string
	node *schemaNode
}

func (f schemaField) String() string { return strings.Join(f.path, ".") }

func (f schemaField) getName() string { return f.path[len(f.path)-1] }

func (f schemaField) listChildren() (children []schemaField) {
	add := func(segment string, node *schemaNode) {
		children = append(children, schemaField{append(slices.Clone(f.path), segment), node})
	}
	if f.node.Items != nil {
		add(listIndex, f.node.Items.Schema)
	}
	if f.node.AdditionalProperties != nil {
		add(mapKey, f.node.AdditionalProperties.Schema)
	}
	for _, name := range listPropertyNames(f.node) {
		if len(f.path) > 0 || !slices.Contains([]string{"apiVersion", "kind", "metadata"}, name) {
			add(name, new(f.node.Properties[name]))
		}
	}
	return children
}

func (f schemaField) listDescendants() (descendants []schemaField) {
	for _, child := range f.listChildren() {
		descendants = append(append(descendants, child), child.listDescendants()...)
	}
	return descendants
}

// getValue returns the value at path, or nil.
func getValue(value any, path []string) any {
	for _, segment := range path {
		if list, _ := value.([]any); len(list) > 0 {
			value = list[0]
		} else {
			object, _ := value.(map[string]any)
			value = object[segment]
		}
	}
	return value
}

// copyWithValue returns a copy of object with value at path, whose parent must exist. A nil value removes a field.
func copyWithValue(object map[string]any, path []string, value any) map[string]any {
	object, value = runtime.DeepCopyJSON(object), runtime.DeepCopyJSONValue(value)
	switch parent := getValue(object, path[:len(path)-1]).(type) {
	case []any:
		if len(parent) > 0 {
			parent[0] = value
		}
	case map[string]any:
		if parent[path[len(path)-1]] = value; value == nil {
			delete(parent, path[len(path)-1])
		}
	}
	return object
}

// objectGenerator generates objects of one kind, and passes those that the schema accepts to onAccepted.
type objectGenerator struct {
	*valueGenerator
	plural     string
	root       schemaField
	onAccepted func(object map[string]any, changed schemaField) (passed bool)

	// exercised has the paths that had a value in an accepted object.
	exercised                    map[string]bool
	acceptedCount, rejectedCount int
}

// submitObject validates object, in which the field changed has just been set, and reports whether it is valid
// and passes onAccepted.
func (g *objectGenerator) submitObject(object map[string]any, changed schemaField) bool {
	if len(schema.ValidateWithStatus(g.plural, object)) > 0 {
		g.rejectedCount++
		return false
	}
	g.acceptedCount++
	if getValue(object, changed.path) != nil {
		g.exercised[changed.String()] = true
	}
	return g.onAccepted(object, changed)
}

// exerciseChildren tries every extreme value in every field below parent, one at a time. base is valid and has parent.
func (g *objectGenerator) exerciseChildren(base map[string]any, parent schemaField) {
	for _, child := range parent.listChildren() {
		if child.String() == forbiddenPath {
			continue
		}
		object := base
		if getValue(object, child.path) == nil {
			object = g.addField(base, parent, child)
		}
		if !g.submitObject(runtime.DeepCopyJSON(object), child) {
			continue
		}
		for _, value := range g.generateExtremes(child.getName(), child.node) {
			g.submitObject(copyWithValue(object, child.path, value), child)
		}
		g.exerciseChildren(object, child)
	}
}

// addField returns a copy of base that has a value for child, and that is valid if the search finds one.
func (g *objectGenerator) addField(base map[string]any, parent, child schemaField) (object map[string]any) {
	if ptr.Deref(parent.node.MaxProperties, 0) == 1 {
		base = copyWithValue(base, parent.path, map[string]any{})
	}
	for range maxRepairAttempts {
		var valid bool
		if object, valid = g.repairObject(copyWithValue(base, child.path, g.generateMinimal(child.getName(), child.node)), child.path); valid {
			break
		}
	}
	return object
}

// repairObject searches for a variant of object that satisfies the CEL rules and has a value at requiredPath. Each
// step sets or removes one field, preferably one that an error names, and is usually undone if it adds errors.
func (g *objectGenerator) repairObject(object map[string]any, requiredPath []string) (repaired map[string]any, valid bool) {
	errs := schema.ValidateWithStatus(g.plural, object)
	for step := 0; len(errs) > 0 && step < maxRepairSteps; step++ {
		target := g.pickRepairTarget(object, errs)
		var value any
		if getValue(object, target.path) == nil || g.random.IntN(2) == 0 && len(target.listChildren()) == 0 {
			value = g.generateMinimal(target.getName(), target.node)
		}
		candidate := copyWithValue(object, target.path, value)
		remaining := schema.ValidateWithStatus(g.plural, candidate)
		// A missing required field suppresses the CEL rules, and so would look like progress.
		missing := slices.ContainsFunc(remaining, func(err *field.Error) bool { return err.Type == field.ErrorTypeRequired })
		if getValue(candidate, requiredPath) != nil && !missing && (len(remaining) <= len(errs) || g.random.IntN(4) == 0) {
			object, errs = candidate, remaining
		}
	}
	return object, len(errs) == 0
}

// pickRepairTarget returns a field that one of errs names in its message, or that is at or directly below its path.
func (g *objectGenerator) pickRepairTarget(object map[string]any, errs field.ErrorList) schemaField {
	err := pickRandom(g.random, errs)
	settable := listSettableFields(object, g.root)
	errorPath := strings.NewReplacer("[", ".", "]", "").Replace(err.Field)
	inMessage := g.random.IntN(2) == 0
	preferred := slices.DeleteFunc(slices.Clone(settable), func(f schemaField) bool {
		if inMessage {
			return !strings.Contains(err.Detail, f.getName())
		}
		return f.String() != errorPath && f.String() != errorPath+"."+f.getName()
	})
	if len(preferred) == 0 {
		return pickRandom(g.random, settable)
	}
	return pickRandom(g.random, preferred)
}

// listSettableFields returns the fields below parent whose own parent exists in object.
func listSettableFields(object map[string]any, parent schemaField) (fields []schemaField) {
	for _, child := range parent.listChildren() {
		fields = append(fields, child)
		if getValue(object, child.path) != nil {
			fields = append(fields, listSettableFields(object, child)...)
		}
	}
	return fields
}

// mutateObject accumulates up to stepCount random changes in a valid object, so that extreme values occur together.
func (g *objectGenerator) mutateObject(object map[string]any, stepCount int) {
	for range stepCount {
		target := pickRandom(g.random, listSettableFields(object, g.root))
		value := pickRandom(g.random, append(g.generateExtremes(target.getName(), target.node), g.generateMinimal(target.getName(), target.node)))
		if candidate := copyWithValue(object, target.path, value); g.submitObject(candidate, target) {
			object = candidate
		}
	}
}

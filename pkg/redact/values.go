package redact

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/sets"
)

// maxEmbeddingDepth is how many levels of documents inside strings are parsed, such as a JSON file in Helm values.
const maxEmbeddingDepth = 3

// assignment captures the value of key=value or key: value, with or without quotes.
var assignment = regexp.MustCompile(`[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,;&}\]]+))`)

// collectValues adds to values each part of text that another program may print separately: text itself, its lines,
// its scalars if it is YAML or JSON, and otherwise the values of its assignments. depth is 0 for a Secret's entry.
func collectValues(values sets.Set[string], text string, depth int) {
	values.Insert(text)
	trimmed := strings.TrimSpace(text)
	multiline := strings.Contains(trimmed, "\n")
	if depth > maxEmbeddingDepth || depth > 0 && !multiline && !strings.ContainsAny(trimmed, "{[") {
		return
	}
	scalars, structured := parseScalars(text)
	for _, scalar := range scalars {
		if scalar != text {
			collectValues(values, scalar, depth+1)
		}
	}

	var parts []string
	for line := range strings.Lines(trimmed) {
		line = strings.TrimSpace(line)
		if !structured {
			line = strings.TrimPrefix(line, "- ")
			if index := strings.IndexAny(line, ":="); index >= 0 {
				parts = append(parts, line[index+1:])
			}
			for _, match := range assignment.FindAllStringSubmatch(line, -1) {
				parts = append(parts, match[1:]...)
			}
		}
		if !structured || !strings.HasSuffix(line, ":") {
			parts = append(parts, line, strings.Trim(line, `"',`))
		}
	}
	for _, part := range parts {
		// A part such as } or --- is syntax.
		if strings.ContainsFunc(part, isAlphanumeric) {
			values.Insert(part)
		}
	}
}

// parseScalars returns the non-null scalars of all YAML documents in text, as written and without mapping keys.
// structured reports whether text is valid YAML in which no document is a bare scalar. Aliases are not expanded.
func parseScalars(text string) (scalars []string, structured bool) {
	structured = true
	var visitNode func(node *yaml.Node)
	visitNode = func(node *yaml.Node) {
		if node.Kind == yaml.ScalarNode && node.Tag != "!!null" {
			scalars = append(scalars, node.Value)
		}
		for index, child := range node.Content {
			if node.Kind == yaml.DocumentNode && child.Kind == yaml.ScalarNode && child.Tag != "!!null" {
				structured = false
			}
			if node.Kind != yaml.MappingNode || index%2 == 1 || child.Anchor != "" {
				visitNode(child)
			}
		}
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); err != nil {
			return scalars, structured && errors.Is(err, io.EOF)
		}
		visitNode(&document)
	}
}

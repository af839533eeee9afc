package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode"

	yamlv3 "go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// The limits on input, which docs/cli.md states. Decoding takes several hundred bytes of memory for each element, so a
// limit on bytes alone does not bound it.
const (
	maxDocumentBytes    = 16 << 20
	maxDocumentElements = 600_000
	maxTotalBytes       = 64 << 20
	maxTotalElements    = 2_000_000
	maxTotalDocuments   = 100_000
	// maxValidatedElements bounds schema validation, whose time is quadratic in the number of invalid elements.
	maxValidatedElements = 25_000
	// maxNestingDepth is enforced by the YAML and JSON parsers.
	maxNestingDepth = 10_000
	// jsonSniffBytes is how far the decoder looks for the { that starts a JSON stream.
	jsonSniffBytes = 4096
)

// inputSize is the size of one document, or of all input.
type inputSize struct{ byteCount, elementCount, documentCount int }

func (s *inputSize) add(other inputSize) {
	s.byteCount += other.byteCount
	s.elementCount += other.elementCount
	s.documentCount += other.documentCount
}

// checkDocumentLimits returns an error that ends in advice if s exceeds a limit on one document.
func (s *inputSize) checkDocumentLimits(advice string) error {
	switch {
	case s.byteCount > maxDocumentBytes:
		return fmt.Errorf("it exceeds the limit of %d MiB for a document%s", maxDocumentBytes>>20, advice)
	case s.elementCount > maxDocumentElements:
		return fmt.Errorf("it exceeds the limit of %d elements (keys and list items) for a document%s", maxDocumentElements, advice)
	}
	return nil
}

// checkTotalLimits returns an error if s exceeds a limit on all input.
func (s *inputSize) checkTotalLimits() error {
	const format = "the input exceeds the limit of %d %s in total; pass fewer files or documents to each run"
	switch {
	case s.byteCount > maxTotalBytes:
		return fmt.Errorf(format, maxTotalBytes>>20, "MiB, with aliases expanded,")
	case s.elementCount > maxTotalElements:
		return fmt.Errorf(format, maxTotalElements, "elements (keys and list items)")
	case s.documentCount > maxTotalDocuments:
		return fmt.Errorf(format, maxTotalDocuments, "documents and List items")
	}
	return nil
}

// checkValidationLimit returns an error if object exceeds maxValidatedElements. Its status is not validated.
func checkValidationLimit(object map[string]any) error {
	if countElements(object)-countElements(object["status"]) > maxValidatedElements {
		return fmt.Errorf("it exceeds the limit of %d elements (keys and list items) for an object of Pennant's; split it, or move Helm values to valuesFrom", maxValidatedElements)
	}
	return nil
}

// countElements returns the number of keys and list items in a decoded value, at any depth.
func countElements(value any) (count int) {
	switch value := value.(type) {
	case map[string]any:
		for _, child := range value {
			count += 1 + countElements(child)
		}
	case []any:
		for _, child := range value {
			count += 1 + countElements(child)
		}
	}
	return count
}

// rawDocument is one document of a file, before decoding.
type rawDocument struct {
	text   []byte
	isJSON bool
}

// splitDocuments returns the documents that yaml.YAMLOrJSONDecoder will read from text, up to the first that it cannot
// delimit, and at most one more than maxTotalDocuments.
func splitDocuments(text []byte) (documents []rawDocument) {
	if yaml.IsJSONBuffer(text[:min(len(text), jsonSniffBytes)]) {
		decoder, offset := json.NewDecoder(bytes.NewReader(text)), int64(0)
		for len(documents) <= maxTotalDocuments && decoder.Decode(new(json.RawMessage)) == nil {
			documents = append(documents, rawDocument{text[offset:decoder.InputOffset()], true})
			offset = decoder.InputOffset()
		}
		// The decoder falls back to YAML unless it has read two JSON values, and then skips to the end of a blank line.
		if len(documents) > 1 {
			return documents
		}
		text = bytes.TrimLeftFunc(text[offset:], func(r rune) bool { return r != '\n' && unicode.IsSpace(r) })
		text = bytes.TrimPrefix(text, []byte("\n"))
	}
	reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for len(documents) <= maxTotalDocuments {
		document, err := reader.Read()
		if err != nil {
			break
		}
		documents = append(documents, rawDocument{text: document})
	}
	return documents
}

// measureText returns the size of the document without parsing it. Every key and list item needs one of the indicators
// counted here, so elementCount is an upper bound: it includes those in strings and comments.
func (d rawDocument) measureText() inputSize {
	size := inputSize{byteCount: len(d.text), documentCount: 1}
	for index, character := range d.text {
		switch character {
		case ':', ',', '[', '{', '?':
			size.elementCount++
		case '-':
			// Some of YAML's line breaks are outside ASCII.
			if next := index + 1; next == len(d.text) || d.text[next] <= ' ' || d.text[next] > unicode.MaxASCII {
				size.elementCount++
			}
		}
	}
	return size
}

// measureAliases returns the size that expanding aliases and merge keys adds to the document. It stops with an error as
// soon as the expanded document exceeds a limit, and allocates nothing for the expansion.
func (d rawDocument) measureAliases() (added inputSize, err error) {
	if d.isJSON || bytes.IndexByte(d.text, '&') < 0 || bytes.IndexByte(d.text, '*') < 0 {
		return added, nil
	}
	var root yamlv3.Node
	if err := yamlv3.NewDecoder(bytes.NewReader(d.text)).Decode(&root); err != nil && !errors.Is(err, io.EOF) {
		return added, fmt.Errorf("error converting YAML to JSON: %w", err)
	}
	unexpanded, expanding := d.measureText(), map[*yamlv3.Node]bool{}
	var visitNode func(node *yamlv3.Node) error
	visitNode = func(node *yamlv3.Node) error {
		if len(expanding) > 0 {
			added.byteCount += len(node.Value)
			if node.Kind == yamlv3.MappingNode {
				added.elementCount += len(node.Content) / 2
			} else {
				added.elementCount += len(node.Content)
			}
			expanded := unexpanded
			expanded.add(added)
			if err := expanded.checkDocumentLimits(" once its aliases are expanded; use fewer aliases, or make the anchored values smaller"); err != nil {
				return err
			}
		}
		if node.Kind == yamlv3.AliasNode {
			if expanding[node.Alias] {
				return fmt.Errorf("line %d: anchor %q contains itself; remove the alias", node.Line, node.Value)
			}
			expanding[node.Alias] = true
			defer delete(expanding, node.Alias)
			return visitNode(node.Alias)
		}
		for _, child := range node.Content {
			if err := visitNode(child); err != nil {
				return err
			}
		}
		return nil
	}
	err = visitNode(&root)
	return added, err
}

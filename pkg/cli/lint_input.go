package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	maxFileBytes = 32 << 20
	// maxObjectBytes is the API server's limit on a request.
	maxObjectBytes = 3 << 20
	kuratorGroup   = "kurator.dev"
)

// manifest is an object, and the file that it was read from.
type manifest struct {
	*unstructured.Unstructured
	file string
}

func (m manifest) String() string {
	return printable(strings.TrimSpace(fmt.Sprintf("%s: %s %s", m.file, m.GetKind(), m.GetName())))
}

// inGroup also accepts a group below the given one, so that a misspelt apiVersion is judged and not passed over.
func (m manifest) inGroup(group string) bool {
	own, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(m.GetAPIVersion())), "/")
	return own == group || strings.HasSuffix(own, "."+group)
}

// fileFlag adds kubectl's -f. The function that it returns reads the manifests, and reports each file that it cannot.
func fileFlag(cmd *cobra.Command) func() ([]manifest, []error) {
	paths := cmd.Flags().StringArrayP("filename", "f", nil, "A YAML or JSON file, a folder of them, or - for standard input; may be repeated")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("filename"), cmd.MarkFlagFilename("filename", "yaml", "yml", "json")))
	return func() ([]manifest, []error) {
		var in manifestReader
		for _, path := range *paths {
			if path == "-" {
				in.read("standard input", cmd.InOrStdin(), true)
			} else {
				in.readPath(path)
			}
		}
		return in.manifests, in.faults
	}
}

type manifestReader struct {
	manifests []manifest
	faults    []error
	// total is the size of all files that have been accepted for decoding.
	total inputSize
}

func (r *manifestReader) readPath(root string) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		r.readFile(root, true)
		return
	}
	// The separator makes the walk follow a root that is a symbolic link.
	root += string(filepath.Separator)
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			r.faults = append(r.faults, err)
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			r.readFile(path, false)
		}
		return nil
	})
}

func (r *manifestReader) readFile(path string, named bool) {
	file, err := os.Open(path)
	if err != nil {
		r.faults = append(r.faults, err)
		return
	}
	defer file.Close()
	r.read(path, file, named)
}

// read takes in one file. One that the user did not name counts only if it mentions Pennant or Kurator, because a
// repository also holds Helm templates and other files that are no manifests.
func (r *manifestReader) read(name string, in io.Reader, named bool) {
	if r.total.checkTotalLimits() != nil {
		return // the file that exceeded the limit has the fault
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(in, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	switch {
	case err != nil:
	case !named && !bytes.Contains(text, []byte(v1alpha1.GroupVersion.Group)) && !bytes.Contains(text, []byte(kuratorGroup)):
	case len(text) > maxFileBytes:
		err = fmt.Errorf("it is larger than %d MiB; split it", maxFileBytes>>20)
	default:
		err = r.decode(name, text)
	}
	if err != nil {
		r.faults = append(r.faults, fmt.Errorf("%s: %w", name, err))
	}
}

// decode reads documents with kubectl's decoder, so that both make the same of them. The decoder has no limit on memory,
// so each document is measured first.
func (r *manifestReader) decode(name string, text []byte) error {
	documents := splitDocuments(text)
	var fileSize inputSize
	for index, document := range documents {
		size := document.measureText()
		if err := size.checkDocumentLimits("; split it into several documents, one for each object"); err != nil {
			return fmt.Errorf("document %d: %w", index+1, err)
		}
		fileSize.add(size)
	}
	if err := r.addToTotal(fileSize); err != nil {
		return err
	}
	decoder := yaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), jsonSniffBytes)
	for index := 0; ; index++ {
		var document rawDocument // after the last one, the decoder reports EOF or a syntax error
		if index < len(documents) {
			document = documents[index]
		}
		err := r.decodeDocument(name, decoder, document)
		switch {
		case err == nil:
			continue
		case errors.Is(err, io.EOF):
			return nil
		case strings.Contains(err.Error(), "exceeded max depth"): // neither parser has an error type for it
			err = fmt.Errorf("it exceeds the limit of %d levels of nesting; flatten it, or close its brackets", maxNestingDepth)
		}
		return fmt.Errorf("document %d: %w", index+1, err)
	}
}

// decodeDocument adds the objects of the next document of decoder, whose text is in next.
func (r *manifestReader) decodeDocument(name string, decoder *yaml.YAMLOrJSONDecoder, next rawDocument) error {
	aliasSize, err := next.measureAliases()
	if err != nil {
		return err
	}
	if err := r.addToTotal(aliasSize); err != nil {
		return err
	}
	var raw json.RawMessage
	if err := decoder.Decode(&raw); err != nil || len(raw) == 0 {
		return err
	}
	var document any
	if err := utiljson.Unmarshal(raw, &document); err != nil {
		return err
	}
	return r.add(name, document)
}

// addToTotal returns an error if size takes r.total past a limit.
func (r *manifestReader) addToTotal(size inputSize) error {
	r.total.add(size)
	return r.total.checkTotalLimits()
}

func (r *manifestReader) add(file string, document any) error {
	if document == nil {
		return nil
	}
	fields, _ := document.(map[string]any)
	m := manifest{&unstructured.Unstructured{Object: fields}, file}
	if m.GetAPIVersion() == "" || m.GetKind() == "" {
		return errors.New("it is not a Kubernetes object; give it an apiVersion and a kind")
	}
	if !strings.HasSuffix(m.GetKind(), "List") || !m.IsList() {
		if m.inGroup(v1alpha1.GroupVersion.Group) {
			if err := checkValidationLimit(fields); err != nil {
				return err
			}
		}
		r.manifests = append(r.manifests, m)
		return nil
	}
	items := fields["items"].([]any)
	if err := r.addToTotal(inputSize{documentCount: len(items)}); err != nil {
		return err
	}
	for i, item := range items {
		if err := r.add(file, item); err != nil {
			return fmt.Errorf("items[%d]: %w", i, err)
		}
	}
	return nil
}

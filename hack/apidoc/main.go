// Command apidoc prints the API reference, from the CRDs that the API server enforces.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/manifests"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

const preface = `# API reference

The kinds of ` + "`pennant.dev/v1alpha1`" + `. ` + "`make generate`" + ` writes this page from the CRDs; to change it, edit the comments in ` + "`api/`" + `.
Required fields are bold. Each rule is given as the message with which the API server refuses what breaks it.
` + "`kubectl explain`" + ` also has the patterns, and the fields that are Flux's or Kubernetes' own.
In those too, an integer must fit its Go type, a duration is at most 1000000h, and a quantity's exponent has at most two digits.

`

// plurals puts first the kinds that people write.
var plurals = []string{"applications", "fleets", "attachedclusters", "releases", "targets", "workloadrollouts"}

// foreign names the fields whose types another project documents.
var foreign = []string{
	"gitRepository", "ociRepository", "helmRepository", "clusterSelector", "selector", "conditions", "commonMetadata", "healthCheckExprs", "healthChecks",
	"patches", "images", "postBuild", "decryption", "ignore", "valuesFrom", "postRenderers", "driftDetection", "waitStrategy",
	"install", "upgrade", "test", "helm.rollback", "uninstall", "verify", "autoscale.metrics", "autoscale.behavior",
}

type schema = apiextensionsv1.JSONSchemaProps

func main() {
	page, err := reference()
	if err == nil {
		_, err = os.Stdout.Write(page)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func reference() ([]byte, error) {
	var index []string
	p := page{written: map[string]string{}}
	for _, plural := range plurals {
		data, err := manifests.CRDs.ReadFile("crds/pennant.dev_" + plural + ".yaml")
		if err != nil {
			return nil, err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return nil, fmt.Errorf("the CRD of %s: %w", plural, err)
		}
		kind, root := crd.Spec.Names.Kind, crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		for _, common := range []string{"apiVersion", "kind", "metadata"} {
			delete(root.Properties, common)
		}
		index = append(index, link(kind, kind))
		p.write(section{kind, root})
	}
	return fmt.Appendf(nil, "%s%s\n%s", preface, strings.Join(index, " · "), &p.text), nil
}

// section is an object, and the first path at which it was met.
type section struct {
	path   string
	object *schema
}

type page struct {
	text bytes.Buffer
	// queue holds the sections that the table being written links to.
	queue []section
	// written maps the fields of an object to its section, so that a type that is used twice is described once.
	written map[string]string
}

func (p *page) write(s section) {
	heading := "##"
	if strings.Contains(s.path, ".") {
		heading = "###"
	}
	fmt.Fprintf(&p.text, "\n%s %s\n\n", heading, s.path)
	if s.object.Description != "" {
		fmt.Fprintf(&p.text, "%s\n\n", prose(s.object.Description))
	}
	p.text.WriteString("| Field | Type | Description | Limits |\n|---|---|---|---|\n")
	rules := messages("", s.object)
	for _, name := range slices.Sorted(maps.Keys(s.object.Properties)) {
		field, label := s.object.Properties[name], "`"+name+"`"
		if slices.Contains(s.object.Required, name) {
			label = "**" + label + "**"
		}
		if len(field.Properties) == 0 {
			rules = append(rules, messages("."+name, &field)...)
		}
		fmt.Fprintf(&p.text, "| %s | %s | %s | %s |\n", label, p.typeOf(s.path+"."+name, &field), prose(field.Description), limits(&field))
	}
	if len(rules) > 0 {
		fmt.Fprintf(&p.text, "\nRules:\n\n- %s\n", strings.Join(rules, "\n- "))
	}
	below := p.queue
	p.queue = nil
	// Overrides come last, so that the types which they share with a policy are described under the policy.
	for _, late := range []bool{false, true} {
		for _, next := range below {
			if strings.HasSuffix(next.path, ".overrides") == late {
				p.write(next)
			}
		}
	}
}

// typeOf names a field's type, and queues the section that it links to.
func (p *page) typeOf(path string, field *schema) string {
	switch {
	case field.Items != nil:
		return "list of " + p.typeOf(path, field.Items.Schema)
	case field.AdditionalProperties != nil && field.AdditionalProperties.Schema != nil:
		return "map of " + p.typeOf(path, field.AdditionalProperties.Schema)
	case len(field.Properties) == 0 || slices.ContainsFunc(foreign, func(name string) bool { return strings.HasSuffix(path, "."+name) }):
		return cmp.Or(field.Type, "any")
	}
	fields, _ := json.Marshal(field.Properties) // They were read from JSON.
	if p.written[string(fields)] == "" {
		p.written[string(fields)] = path
		p.queue = append(p.queue, section{path, field})
	}
	return link("object", p.written[string(fields)])
}

func limits(field *schema) string {
	var parts []string
	if field.Default != nil && field.Type != "object" {
		parts = append(parts, "default `"+strings.Trim(string(field.Default.Raw), `"`)+"`")
	}
	for _, value := range field.Enum {
		parts = append(parts, "`"+strings.Trim(string(value.Raw), `"`)+"`")
	}
	if field.Minimum != nil && *field.Minimum != math.MinInt32 {
		parts = append(parts, fmt.Sprint("from ", *field.Minimum))
	}
	if field.Maximum != nil && *field.Maximum != math.MaxInt32 {
		parts = append(parts, fmt.Sprint("to ", *field.Maximum))
	}
	if field.MaxLength != nil {
		parts = append(parts, fmt.Sprint(*field.MaxLength, " characters"))
	}
	if most := cmp.Or(field.MaxItems, field.MaxProperties); most != nil {
		parts = append(parts, fmt.Sprint("up to ", *most))
	}
	if field.Items != nil && limits(field.Items.Schema) != "" {
		parts = append(parts, "each "+limits(field.Items.Schema))
	}
	return strings.Join(parts, ", ")
}

func messages(path string, object *schema) (rules []string) {
	for _, rule := range object.XValidations {
		where := strings.TrimPrefix(path+rule.FieldPath, ".")
		if where != "" {
			where = "`" + where + "`: "
		}
		rules = append(rules, where+prose(rule.Message))
	}
	return rules
}

func prose(text string) string {
	return strings.NewReplacer("|", `\|`, " * ", ` \* `, " *;", ` \*;`).Replace(strings.Join(strings.Fields(text), " "))
}

func link(text, heading string) string {
	return fmt.Sprintf("[%s](#%s)", text, strings.ToLower(strings.ReplaceAll(heading, ".", "")))
}

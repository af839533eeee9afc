package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"
)

// plainScalar matches a superset of the YAML 1.1 numbers and booleans.
var plainScalar = regexp.MustCompile(`^(?:[-+.\d][-+.\w]{0,63}|[A-Za-z]{1,5})$`)

// listSpellings returns the distinct, non-empty strings as which a program may print the values in secrets.
func listSpellings(secrets [][]byte) []string {
	values, spellings := sets.New[string](), sets.New[string]()
	for _, secret := range secrets {
		collectValues(values, string(secret), 0)
	}
	for value := range values {
		trimmed := strings.TrimSpace(value)
		if trimmed == "" {
			continue
		}
		spellings.Insert(formatString(trimmed)...).Insert(formatScalar(trimmed)...)
		for _, plaintext := range []string{value, trimmed} {
			spellings.Insert(base64.StdEncoding.EncodeToString([]byte(plaintext)), base64.RawURLEncoding.EncodeToString([]byte(plaintext)))
		}
		// The !!binary tag and Helm's b64dec decode a value.
		if decoded, ok := decodeBase64Text(trimmed); ok {
			spellings.Insert(strings.TrimSpace(decoded))
		}
	}
	return spellings.Delete("").UnsortedList()
}

// formatString returns value unchanged, and as Go, JSON, YAML and URLs escape it.
func formatString(value string) []string {
	stripQuotes := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	asJSON, _ := json.Marshal(value) // cannot fail for a string
	spellings := []string{
		value, strings.ReplaceAll(value, "'", "''"), url.QueryEscape(value), url.PathEscape(value),
		strings.ReplaceAll(value, "\n", ""), // Flux's substitution removes newlines
	}
	for _, quoted := range []string{strconv.Quote(value), strconv.QuoteToASCII(value), string(asJSON)} {
		// An error that quotes a patch or another error escapes the value twice.
		spellings = append(spellings, stripQuotes(quoted), stripQuotes(strconv.Quote(stripQuotes(quoted))))
	}
	if len(value) > 10 {
		spellings = append(spellings, value[:7]+"...") // the abbreviation in go-yaml's type errors
	}
	return spellings
}

// formatScalar returns the spellings of a value that YAML 1.1 resolves to a boolean or a number: true for yes, 493 for
// 0755, and 1.2345678e+07 for 12345678, which Helm holds as a float64. It returns nil for any other value.
func formatScalar(value string) []string {
	if !plainScalar.MatchString(value) {
		return nil
	}
	asJSON, err := yaml.YAMLToJSON([]byte(value))
	var resolved any
	if err != nil || json.Unmarshal(asJSON, &resolved) != nil {
		return nil
	}
	switch resolved := resolved.(type) {
	case bool:
		return []string{string(asJSON)}
	case float64:
		return []string{
			string(asJSON), fmt.Sprint(resolved), fmt.Sprintf("%f", resolved), strconv.FormatFloat(resolved, 'f', -1, 64),
			strconv.FormatFloat(resolved, 'g', -1, 32), // sigs.k8s.io/yaml, for a string field
		}
	}
	return nil
}

// decodeBase64Text decodes either alphabet, with or without padding. ok is false unless the result is printable UTF-8.
func decodeBase64Text(encoded string) (text string, ok bool) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(encoded, "-_") {
		encoding = base64.RawURLEncoding
	}
	decoded, err := encoding.Strict().DecodeString(strings.TrimRight(encoded, "="))
	text = string(decoded)
	isBinary := func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) }
	return text, err == nil && len(encoded) >= 4 && utf8.ValidString(text) && !strings.ContainsFunc(text, isBinary)
}

package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// minSubstringLength is the length, in characters, from which a value also matches inside a word.
	minSubstringLength = 4
	// minSubwordLength is the length from which a value also matches a part of abc2 or abcSuffix.
	minSubwordLength = 3
	// maxBase64Depth covers a Docker configuration, which is base64 inside base64.
	maxBase64Depth = 2
)

var (
	escapeSequence = regexp.MustCompile(`\\(?:[nrt]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4})|%[[:xdigit:]]{2}`)
	base64Token    = regexp.MustCompile(`[\w+/-]{4,}={0,2}`)
)

// occurrence is the byte range of a value in a text. startDelimited and endDelimited report whether the value can start
// and end there.
type occurrence struct {
	start, end                   int
	startDelimited, endDelimited bool
}

// markValues reports for each byte of text whether it belongs to one of values. A value shorter than
// minSubstringLength matches only if each of its ends is at a word boundary or adjoins another match. A base64 token
// matches if its decoded text has a match, up to base64Depth levels of encoding.
func markValues(text string, values []string, base64Depth int) []bool {
	occurrences := findOccurrences(text, values)
	masked := make([]bool, len(text))
	markRange := func(start, end int) {
		for index := start; index < end; index++ {
			masked[index] = true
		}
	}

	// Propagate delimited starts forward and delimited ends backward, through adjacent or overlapping occurrences.
	slices.SortFunc(occurrences, func(a, b occurrence) int { return cmp.Compare(a.start, b.start) })
	maxEnd := -1
	for index := range occurrences {
		if o := &occurrences[index]; o.startDelimited || o.start <= maxEnd {
			o.startDelimited, maxEnd = true, max(maxEnd, o.end)
		}
	}
	slices.SortFunc(occurrences, func(a, b occurrence) int { return cmp.Compare(b.end, a.end) })
	minStart := len(text) + 1
	for _, o := range occurrences {
		if o.endDelimited || o.end >= minStart {
			minStart = min(minStart, o.start)
			if o.startDelimited {
				markRange(o.start, o.end)
			}
		}
	}

	if base64Depth > 0 {
		for _, token := range base64Token.FindAllStringIndex(text, -1) {
			if decoded, ok := decodeBase64Text(text[token[0]:token[1]]); ok && slices.Contains(markValues(decoded, values, base64Depth-1), true) {
				markRange(token[0], token[1])
			}
		}
	}
	return masked
}

// findOccurrences returns every occurrence of each of values in text, including overlapping ones.
func findOccurrences(text string, values []string) (occurrences []occurrence) {
	afterEscape := make([]bool, len(text)+1)
	for _, match := range escapeSequence.FindAllStringIndex(text, -1) {
		afterEscape[match[1]] = true
	}
	for _, value := range values {
		length := utf8.RuneCountInString(value)
		for start := 0; ; start++ {
			offset := strings.Index(text[start:], value)
			if offset < 0 {
				break
			}
			start += offset
			end := start + len(value)
			if length == 1 && isPunctuationOfWord(text, start, end) {
				continue
			}
			occurrences = append(occurrences, occurrence{start, end, afterEscape[start] || isBoundary(text, start, length), isBoundary(text, end, length)})
		}
	}
	return occurrences
}

// isBoundary reports whether a value of valueLength characters can start or end at that byte index of text.
func isBoundary(text string, index, valueLength int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:index])
	after, _ := utf8.DecodeRuneInString(text[index:])
	if valueLength >= minSubstringLength || !isAlphanumeric(before) || !isAlphanumeric(after) {
		return true
	}
	return valueLength >= minSubwordLength && (unicode.IsDigit(before) != unicode.IsDigit(after) || unicode.IsLower(before) && unicode.IsUpper(after))
}

// isPunctuationOfWord reports whether text[start:end] is a separator next to a letter or digit, as the hyphen in dry-run.
func isPunctuationOfWord(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	return strings.ContainsAny(text[start:end], "-_./:,") && (isAlphanumeric(before) || isAlphanumeric(after))
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

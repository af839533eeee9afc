// Package redact takes credentials out of what other programs say, before it becomes a status. A status is shown to
// those who may read no Secret, and is sent on in Events and notifications.
package redact

import (
	"regexp"
	"strings"
)

const mask = "***"

var (
	userinfo = regexp.MustCompile(`://([^/\s"]*)@`)
	query    = regexp.MustCompile(`://[^\s"'?]*\?([^\s"']+)`)
)

// Text masks the userinfo and the query of every URL in text, and the values in secrets, each of which is one entry of
// a Secret. collectValues defines the values of an entry, and markValues defines where a value matches.
//
// All matches are found in the original text, so neither a mask nor an overlapping value affects another match.
func Text(text string, secrets ...[]byte) string {
	masked := markValues(text, listSpellings(secrets), maxBase64Depth)
	markURLCredentials(text, masked)

	var result strings.Builder
	for index := range len(text) {
		if !masked[index] {
			result.WriteByte(text[index])
		} else if index == 0 || !masked[index-1] {
			result.WriteString(mask)
		}
	}
	return result.String()
}

// markURLCredentials sets masked for each byte of text that is in the userinfo or the query of a URL.
func markURLCredentials(text string, masked []bool) {
	remaining := []byte(text)
	for _, pattern := range []*regexp.Regexp{userinfo, query} {
		for _, match := range pattern.FindAllSubmatchIndex(remaining, -1) {
			for index := match[2]; index < match[3]; index++ {
				// Overwriting keeps a ? or a quote in a password from affecting the query pattern.
				masked[index], remaining[index] = true, '*'
			}
		}
	}
}

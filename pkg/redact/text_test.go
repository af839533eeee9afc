package redact

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// checkMasking compares the result for each key of cases with its value.
func checkMasking(t *testing.T, entries []string, cases map[string]string) {
	t.Helper()
	var secrets [][]byte
	for _, entry := range entries {
		secrets = append(secrets, []byte(entry))
	}
	for text, expected := range cases {
		if actual := Text(text, secrets...); actual != expected {
			t.Errorf("Text(%q) = %q, expected %q", text, actual, expected)
		}
	}
}

func encodeBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestText_ShortValue(t *testing.T) {
	checkMasking(t, []string{"a", "n: 1\nseparator: '-'\nempty: ''\nunset: null", "é", "", " \n"}, map[string]string{
		`Invalid value: "a": apps/v1 has 10 replicas`: `Invalid value: "***": apps/v1 has 10 replicas`,
		"map[count:1 name:a]":                         "map[count:*** name:***]",
		`"first\na\tlast" and x%3Aa`:                  `"first\n***\tlast" and x%3A***`,
		`dry-run of café: "-", "é" or null`:           `dry-run of café: "***", "***" or null`,
	})
}

func TestText_JoinedValues(t *testing.T) {
	checkMasking(t, []string{"abc", "wxyz", "1234", "q", "77"}, map[string]string{
		"pw-abc user:abc@host PW_abc": "pw-*** user:***@host PW_***",
		"wxyz1234 abcq77 qwxyzq":      "*** *** ***",
		"dbwxyzname pin1234x":         "db***name pin***x",
		"abc2 abcSuffix 2abc":         "***2 ***Suffix 2***",
		"abcdef request 1775":         "abcdef request 1775",
	})
}

func TestText_NonStringScalars(t *testing.T) {
	checkMasking(t, []string{"{pin: 4821, id: 12345678, octal: 0755, rate: 1.50, tls: yes, long: 12345678901234567890}", "0x1F", "Off"}, map[string]string{
		"Invalid value: 4821: %!s(float64=4821)":      "Invalid value: ***: %!s(float64=***)",
		"12345678 or 1.2345678e+07":                   "*** or ***",
		"0755 or 493, 0x1F or 31":                     "*** or ***, *** or ***",
		"1.50 or 1.5":                                 "*** or ***",
		"yes or true, Off or false":                   "*** or ***, *** or ***",
		"1.2345678901234567e+19 12345678901234567000": "*** ***",
		"pin, id and tls are keys":                    "pin, id and tls are keys",
	})
}

func TestText_EntryFormats(t *testing.T) {
	for name, entry := range map[string]string{
		"multiple documents": "user: bob\n---\npassword: s3c\n",
		"invalid YAML":       "user: bob\n\tpassword: 's3c'\n}",
		"invalid flow YAML":  "{user: bob, password: s3c",
		"invalid list":       "- bob\n- s3c\n}",
		"duplicate keys":     "user: bob\nuser: s3c\n",
		"dotenv":             "USER=bob\r\nexport PASSWORD=\"s3c\"\r\n",
		"connection string":  "User=bob;Password=s3c",
		"lines":              "bob\ns3c\n",
		"block scalar":       "key: |\n  bob\n  s3c\n",
		"embedded JSON":      `config: '{"user": "bob", "password": "s3c"}'`,
		"anchors":            "a: &a [bob, s3c, *a]",
		"binary tag":         "{user: bob, password: !!binary czNj}",
	} {
		t.Run(name, func(t *testing.T) {
			checkMasking(t, []string{entry}, map[string]string{`user "bob" with password s3c`: `user "***" with password ***`})
		})
	}
}

func TestText_Encodings(t *testing.T) {
	checkMasking(t, []string{"abc", `p<"w'&`, "one\ntwo", "correct-horse", "\xff\xfe\x01"}, map[string]string{
		"data: " + encodeBase64("abc") + " " + encodeBase64("abc\n"):  "data: *** ***",
		"Basic " + encodeBase64("user:abc") + " refused":              "Basic *** refused",
		encodeBase64(`{"auth":"` + encodeBase64("user:abc") + `"}`):   "***",
		encodeBase64("\xff\xfe\x01") + " " + encodeBase64("harmless"): "*** " + encodeBase64("harmless"),
		`p<\"w'& p\u003c\"w'\u0026 p<\\\"w'& p<"w''& p%3C%22w%27%26`:  "*** *** *** *** ***",
		`"one\ntwo" onetwo`:                   "\"***\" ***",
		"cannot unmarshal !!str `correct...`": "cannot unmarshal !!str `***`",
	})
}

func TestText_OverlappingValues(t *testing.T) {
	checkMasking(t, []string{"secret-one", "one-more-key", "ababab", "*", "**", "://"}, map[string]string{
		"is secret-one-more-key.":   "is ***.",
		"is abababab.":              "is ***.",
		"is *** and secret-one":     "is *** and ***",
		"https://ci:pw@host/?sig=x": "https***@host/?***",
	})
}

func TestText_RandomValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	generateValue := func() string {
		value := make([]byte, 1+random.IntN(8))
		for index := range value {
			value[index] = "xyzXYZ0189"[random.IntN(10)]
		}
		return string(value)
	}
	for range 500 {
		first, second := generateValue(), generateValue()
		template := []string{`value "%s" or "%s"`, "pw-%s%s", "user:%s@%s", "map[a:%s b:%s]"}[random.IntN(4)]
		expected := strings.ReplaceAll(fmt.Sprintf(template, mask, mask), mask+mask, mask)
		checkMasking(t, []string{first, "key: " + second}, map[string]string{fmt.Sprintf(template, first, second): expected, expected: expected})
	}
}

package redact

import "testing"

func TestText(t *testing.T) {
	secrets := [][]byte{[]byte("db: {tls: 'true', users: [{password: hunter2}, {password: 'hunter2 \"too\"'}]}"), []byte("{not yaml\n")}
	for text, want := range map[string]string{
		"unable to clone 'https://ci:p@ss@git.example/shop': refused": "unable to clone 'https://***@git.example/shop': refused",
		`Get "https://charts.example/index.yaml?sig=abc": EOF`:        `Get "https://charts.example/index.yaml?***": EOF`,
		"oci://registry.example/shop@sha256:abc is gone, or is it?":   "oci://registry.example/shop@sha256:abc is gone, or is it?",
		`Invalid value: "hunter2": must be true`:                      `Invalid value: "***": must be ***`,
		`Invalid value: "hunter2 \"too\""`:                            `Invalid value: "***"`,
		`cannot patch {"password":"aHVudGVyMg=="}`:                    `cannot patch {"password":"***"}`,
		"substituted {not yaml here":                                  "substituted *** here",
	} {
		if got := Text(text, secrets...); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

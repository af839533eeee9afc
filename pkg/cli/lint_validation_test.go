package cli

import (
	"strings"
	"testing"
)

func TestLint_ChecksBeyondTheCRD(t *testing.T) {
	t.Parallel()
	formatApplication := func(spec string) string {
		return "{apiVersion: pennant.dev/v1alpha1, kind: Application, metadata: {name: shop}," +
			" spec: {source: {ociRepository: {url: 'oci://registry.example.com/shop'}}, " + spec + "}}"
	}
	for name, c := range map[string]struct{ input, expected string }{
		"cycle":        {formatApplication("syncPolicies: [{name: a, helm: {dependsOn: [{name: a}]}}]"), "cycle that blocks a"},
		"unknown name": {formatApplication("syncPolicies: [{name: a, helm: {dependsOn: [{name: b}]}}]"), "a depends on b"},
		"selector": {
			formatApplication("syncPolicies: [{helm: {}}], destination: {fleet: a, clusterSelector: {matchLabels: {a: b c}}}"),
			"spec.destination.clusterSelector.matchLabels",
		},
		"time zone": {
			formatApplication("syncPolicies: [{helm: {}}], strategy: {waves: [{name: a, windows: [{start: '09:00', end: '10:00', timeZone: Berlin}]}]}"),
			"waves[0].windows[0].timeZone",
		},
		"size": {formatApplication("syncPolicies: [{helm: {values: {a: " + strings.Repeat("a", 1497<<10) + "}}}]"), "valuesFrom"},
		"Fleet selector": {
			"{apiVersion: pennant.dev/v1alpha1, kind: Fleet, metadata: {name: a}, spec: {clusterSelector: {matchExpressions: [{key: a, operator: Is}]}}}",
			"spec.clusterSelector.matchExpressions[0].operator",
		},
	} {
		code, stdout, stderr := offline(t, c.input, "lint", "-f", "-")
		if code != exitFailed || stdout != "" || !strings.Contains(stderr, c.expected) {
			t.Errorf("%s: exit %d, stdout %q, stderr %.300q; expected exit %d with %q", name, code, stdout, stderr, exitFailed, c.expected)
		}
	}
}

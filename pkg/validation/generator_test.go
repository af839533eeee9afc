package validation_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// formatList returns a YAML flow sequence of length items.
func formatList(length int, formatItem func(index int) string) string {
	items := make([]string, length)
	for i := range items {
		items[i] = formatItem(i)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// formatLargestSpec returns a spec with every checked list at its maxItems. lastRegion is a value of its last selector.
func formatLargestSpec(lastRegion string) string {
	formatSelector := func(region string) string {
		return "clusterSelector: {matchLabels: {environment: production, fleet.example.com/tier: frontend}, matchExpressions: [" +
			"{key: topology.kubernetes.io/region, operator: In, values: [eu-central-1, eu-north-1, " + region + "]}, {key: drained, operator: DoesNotExist}]}"
	}
	selector := formatSelector("eu-west-1")
	formatName := func(index int) string { return fmt.Sprintf("%s-%02d", strings.Repeat("p", 60), index) }
	policies := formatList(16, func(i int) string {
		return fmt.Sprintf("{name: %s, destination: {fleet: a, %s}, helm: {dependsOn: %s}, rollouts: %s, overrides: %s}", formatName(i), selector,
			formatList(i, func(j int) string { return "{name: " + formatName(j) + "}" }),
			formatList(16, func(j int) string { return "{workload: {name: " + formatName(j)[8:] + "}}" }),
			formatList(64, func(j int) string {
				if i == 15 && j == 63 {
					return "{" + formatSelector(lastRegion) + "}"
				}
				return "{values: {a: " + strings.Repeat("a", 600) + "}, " + selector + "}"
			}))
	})
	windows := formatList(14, func(int) string { return "{start: '09:00', end: '10:00', timeZone: America/Argentina/Buenos_Aires}" })
	waves := formatList(50, func(i int) string { return fmt.Sprintf("{name: w%d, windows: %s, %s}", i, windows, selector) })
	return fmt.Sprintf("destination: {fleet: a, %s}, strategy: {waves: %s}, syncPolicies: %s", selector, waves, policies)
}

// specGenerator generates objects that the CRDs accept, of which some fail one or more checks of pkg/validation.
type specGenerator struct{ random *rand.Rand }

// pickValue returns one of valid, or with a probability of 1 in 60 one of invalid.
func (g specGenerator) pickValue(valid, invalid []string) string {
	if g.random.IntN(60) == 0 {
		valid = invalid
	}
	return valid[g.random.IntN(len(valid))]
}

func (g specGenerator) generateSelector() string {
	generateKey := func() string {
		return g.pickValue([]string{"a", "A_b.c", "example.com/a", strings.Repeat("a", 63)},
			[]string{"", "a b", "/a", "a/", "a/b/c", "Example.com/a", "-a", strings.Repeat("a", 64)})
	}
	generateValue := func() string {
		return g.pickValue([]string{"", "a", "A_b.c", strings.Repeat("a", 63)}, []string{"a b", "a/b", "a-", "é", strings.Repeat("a", 64)})
	}
	switch g.random.IntN(6) {
	case 0:
		return "clusterSelector: {}"
	case 1:
		return fmt.Sprintf("clusterSelector: {matchLabels: {%q: %q}}", generateKey(), generateValue())
	case 2, 3:
		return "clusterSelector: {matchExpressions: " + formatList(g.random.IntN(3), func(int) string {
			operator := g.pickValue([]string{"In, values: [V]", "NotIn, values: [a, V]", "Exists", "DoesNotExist, values: []"},
				[]string{"Is", "in, values: [V]", "''", "In", "NotIn, values: []", "Exists, values: [V]", "Gt, values: ['1']"})
			return fmt.Sprintf("{key: %q, operator: %s}", generateKey(), strings.Replace(operator, "V", fmt.Sprintf("%q", generateValue()), 1))
		}) + "}"
	}
	return ""
}

func (g specGenerator) generatePolicies() string {
	count := 1 + g.random.IntN(16)
	// Dependencies on policies earlier in a random order form no cycle. A few are on any policy, or on none.
	order := g.random.Perm(count)
	policies := make([]string, count)
	for rank, index := range order {
		dependencies := formatList(g.random.IntN(min(rank, 2)+1), func(int) string {
			earlier, arbitrary := fmt.Sprint("policy-", order[rank-1-g.random.IntN(min(rank, 2))]), fmt.Sprint("policy-", g.random.IntN(count))
			return "{name: " + g.pickValue([]string{earlier}, []string{arbitrary, arbitrary, arbitrary, "db"}) + "}"
		})
		policy := fmt.Sprintf("%s: {dependsOn: %s%s}", []string{"helm", "kustomization"}[g.random.IntN(2)], dependencies,
			[]string{"", ", targetNamespace: shop"}[g.random.IntN(2)])
		if g.random.IntN(2) == 0 {
			policy += fmt.Sprint(", name: policy-", index)
		}
		if g.random.IntN(count) == 0 {
			policy += ", destination: {fleet: a, " + g.generateSelector() + "}, overrides: " +
				formatList(g.random.IntN(3), func(int) string { return "{" + g.generateSelector() + "}" })
			policy += ", rollouts: " + formatList(g.random.IntN(3), func(int) string {
				return fmt.Sprintf("{workload: {name: w%d%s}}", g.random.IntN(2), []string{"", ", namespace: shop", ", namespace: default"}[g.random.IntN(3)])
			})
		}
		policies[index] = "{" + policy + "}"
	}
	return formatList(count, func(i int) string { return policies[i] })
}

func (g specGenerator) generateObject(t *testing.T) *unstructured.Unstructured {
	t.Helper()
	if g.random.IntN(4) == 0 {
		return parseObject(t, "Fleet", "plugin: {flagger: {"+g.generateSelector()+"}}, "+g.generateSelector())
	}
	waves := formatList(g.random.IntN(3), func(i int) string {
		windows := formatList(g.random.IntN(4), func(int) string {
			return fmt.Sprintf("{start: '09:00', end: '10:00', timeZone: %q}",
				g.pickValue([]string{"", "UTC", "Asia/Kolkata", "Etc/GMT+1"}, []string{"Local", "+01:00", "Mars/Olympus", "Europe", "../UTC"}))
		})
		return fmt.Sprintf("{name: w%d, windows: %s, %s}", i, windows, g.generateSelector())
	})
	return parseApplication(t, fmt.Sprintf("syncPolicies: %s, strategy: {waves: %s}, destination: {fleet: a, %s}", g.generatePolicies(), waves, g.generateSelector()))
}

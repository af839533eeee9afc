package render

import (
	"cmp"
	"regexp"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const maxHelmReleaseNameLength = 53

// unambiguousPolicyName matches the policy names for which APPLICATION-POLICY splits in only one way: the default
// policy-N, and a name that has no dash and is not a number.
var unambiguousPolicyName = regexp.MustCompile(`^(policy-[0-9]+|[0-9]*[a-z][a-z0-9]*)$`)

// GetHelmReleaseName returns the name of a Helm policy's release. It is the same in every cluster, as charts derive names from it.
func GetHelmReleaseName(application string, snapshot *v1alpha1.Snapshot, policy *v1alpha1.SyncPolicy) string {
	name := cmp.Or(policy.Helm.ReleaseName, snapshot.HelmReleaseNames[policy.Name], application+"-"+policy.Name)
	if len(name) > maxHelmReleaseNameLength {
		return v1alpha1.UniqueName(maxHelmReleaseNameLength, application, policy.Name)
	}
	return name
}

// GetHashedHelmReleaseNames returns a default name with a hash suffix for each Helm policy whose APPLICATION-POLICY
// could equal that of another Application, as shop with api-db and shop-api with db do.
func GetHashedHelmReleaseNames(app *v1alpha1.Application) map[string]string {
	names := map[string]string{}
	for _, policy := range app.Spec.SyncPolicies {
		if policy.Helm != nil && policy.Helm.ReleaseName == "" && policy.Name != "" && !unambiguousPolicyName.MatchString(policy.Name) {
			names[policy.Name] = v1alpha1.UniqueName(maxHelmReleaseNameLength, app.Name, policy.Name)
		}
	}
	return names
}

package validation

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// checkDependencies reports each dependsOn entry that names no policy, and the policies that a cycle blocks.
func checkDependencies(policies []v1alpha1.SyncPolicy, path *field.Path) (errs field.ErrorList) {
	unsorted := map[string][]v1alpha1.PolicyReference{}
	for i := range policies {
		unsorted[policies[i].Name] = policies[i].Sync().DependsOn
	}
	isUnsorted := func(dependency v1alpha1.PolicyReference) bool {
		_, found := unsorted[dependency.Name]
		return found
	}
	for i := range policies {
		for _, dependency := range policies[i].Sync().DependsOn {
			if !isUnsorted(dependency) {
				errs = append(errs, newInvalidError(path.Index(i),
					"sync policy %s depends on %s, which is not a sync policy of this Application; correct the name in dependsOn",
					policies[i].Name, dependency.Name)...)
			}
		}
	}
	// A topological sort leaves only the policies that are in a cycle or depend on one.
	for range policies {
		maps.DeleteFunc(unsorted, func(_ string, dependencies []v1alpha1.PolicyReference) bool {
			return !slices.ContainsFunc(dependencies, isUnsorted)
		})
	}
	if len(unsorted) > 0 {
		errs = append(errs, newInvalidError(path, "dependsOn forms a cycle that blocks %s; remove one dependency of the cycle",
			strings.Join(slices.Sorted(maps.Keys(unsorted)), ", "))...)
	}
	return errs
}

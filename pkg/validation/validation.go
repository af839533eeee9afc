// Package validation has the checks of a spec that exceed the CEL cost budget of a CRD. It does no I/O.
//
// The chart's templates/validation.yaml has the same checks for the API server. Change the two together.
package validation

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // The controller's image has no zone files.

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// MaxSpecBytes limits the JSON of an Application's spec. etcd stores at most 1.5 MiB for an object, which must also
// hold the metadata and the status, or a Release's commands and journal.
const MaxSpecBytes = 1 << 20

// CheckApplication returns the errors of an Application that its CRD has accepted, in a deterministic order.
func CheckApplication(app *v1alpha1.Application) field.ErrorList {
	path, policies := field.NewPath("spec"), app.Policies()
	errs := slices.Concat(checkSize(app.Spec, path), checkDestination(app.Spec.Destination, path))
	for i := range policies {
		policyPath := path.Child("syncPolicies").Index(i)
		errs = append(errs, checkDestination(app.Spec.SyncPolicies[i].Destination, policyPath)...)
		for j, override := range policies[i].Overrides {
			errs = append(errs, checkSelector(override.ClusterSelector, policyPath.Child("overrides").Index(j))...)
		}
		errs = append(errs, checkRollouts(&policies[i], policyPath.Child("rollouts"))...)
	}
	if strategy := app.Spec.Strategy; strategy != nil {
		for i := range strategy.Waves {
			errs = append(errs, checkWave(&strategy.Waves[i], path.Child("strategy", "waves").Index(i))...)
		}
	}
	return append(errs, checkDependencies(policies, path.Child("syncPolicies"))...)
}

// CheckFleet returns the errors of a Fleet that its CRD has accepted, in a deterministic order.
func CheckFleet(fleet *v1alpha1.Fleet) field.ErrorList {
	path := field.NewPath("spec")
	errs := checkSelector(fleet.Spec.ClusterSelector, path)
	if flagger := fleet.Spec.Plugin.Flagger; flagger != nil {
		errs = append(errs, checkSelector(flagger.ClusterSelector, path.Child("plugin", "flagger"))...)
	}
	return errs
}

// checkSize does not count spec.hold, so that a hold never makes a valid spec invalid.
func checkSize(spec v1alpha1.ApplicationSpec, path *field.Path) field.ErrorList {
	spec.Hold = nil
	encoded, err := json.Marshal(spec)
	if err != nil {
		return field.ErrorList{field.InternalError(path, err)}
	}
	if len(encoded) <= MaxSpecBytes {
		return nil
	}
	return newInvalidError(path, "its JSON has %d bytes, and the limit is %d (1 MiB); move Helm values to ConfigMaps or Secrets listed in valuesFrom",
		len(encoded), MaxSpecBytes)
}

func checkDestination(destination *v1alpha1.Destination, parent *field.Path) field.ErrorList {
	if destination == nil {
		return nil
	}
	return checkSelector(destination.ClusterSelector, parent.Child("destination"))
}

// checkSelector validates the field clusterSelector of the object at parent. selector may be nil.
func checkSelector(selector *metav1.LabelSelector, parent *field.Path) field.ErrorList {
	errs := metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, parent.Child("clusterSelector"))
	// matchLabels is a map, and the controller's status message must not change between reconciles.
	slices.SortFunc(errs, func(a, b *field.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errs
}

func checkWave(wave *v1alpha1.Wave, path *field.Path) field.ErrorList {
	errs := checkSelector(wave.ClusterSelector, path)
	for i, window := range wave.Windows {
		if zone, err := time.LoadLocation(window.TimeZone); err != nil || zone == time.Local {
			errs = append(errs, field.Invalid(path.Child("windows").Index(i).Child("timeZone"), window.TimeZone,
				"not a time zone; use an IANA name such as Europe/Berlin"))
		}
	}
	return errs
}

// checkRollouts takes a policy from Application.Policies, which has filled in the namespace of each workload.
func checkRollouts(policy *v1alpha1.SyncPolicy, path *field.Path) (errs field.ErrorList) {
	seen := map[string]bool{}
	for i, rollout := range policy.Rollouts {
		workload := rollout.Workload.Namespace + "/" + rollout.Workload.Name
		if seen[workload] {
			errs = append(errs, newInvalidError(path.Index(i), "sync policy %s has two rollouts for %s; remove one", policy.Name, workload)...)
		}
		seen[workload] = true
	}
	return errs
}

// newInvalidError returns one error that omits the field's value.
func newInvalidError(path *field.Path, format string, args ...any) field.ErrorList {
	return field.ErrorList{field.Invalid(path, field.OmitValueType{}, fmt.Sprintf(format, args...))}
}

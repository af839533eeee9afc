package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/schema"
	"github.com/pennant-cd/pennant/pkg/validation"
)

func newLint(*env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lint -f FILE|DIR|-",
		Short: "Check manifests as the API server would, with no cluster",
		Long: `Check Pennant's manifests against the CRDs that this program was built with. Objects of other groups are passed over.
It also checks what the chart's admission policies check: dependsOn names and cycles, cluster selectors, time zones,
duplicate rollouts, and the limit of 1 MiB on an Application's spec.
It exits 0 if the API server would create them all, and otherwise 1, with each fault on standard error.`,
		Example: `  # Check every manifest below a folder
  pennant lint -f deploy/

  # Check what another tool prints
  kustomize build overlays/prod | pennant lint -f -`,
		Args: cobra.NoArgs,
	}
	read := fileFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		valid, err := lint(read, cmd.ErrOrStderr())
		for _, m := range valid {
			fmt.Fprintln(cmd.OutOrStdout(), m, "is valid")
		}
		if err == nil && len(valid) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "nothing to check: no object has the apiVersion", v1alpha1.GroupVersion)
		}
		return err
	}
	return cmd
}

// lint returns the valid objects of Pennant's group, with their defaults filled in, and an error for all the faults.
func lint(read func() ([]manifest, []error), notes io.Writer) (valid []manifest, err error) {
	manifests, faults := read()
	for _, m := range manifests {
		if m.inGroup(kuratorGroup) {
			fmt.Fprintf(notes, "%s is Kurator's and was not checked; for Pennant, change its apiVersion to %s\n", m, v1alpha1.GroupVersion)
		}
		if !m.inGroup(v1alpha1.GroupVersion.Group) {
			continue
		}
		// The server sees what kubectl makes of the file, in which 10.0 has become 10.
		if data, err := m.MarshalJSON(); err != nil || len(data) > maxObjectBytes || m.UnmarshalJSON(data) != nil {
			faults = append(faults, fmt.Errorf("%s: it is larger than the %d MiB that the API server takes", m, maxObjectBytes>>20))
			continue
		}
		errs := validateObject(m.Unstructured)
		for _, err := range errs {
			faults = append(faults, fmt.Errorf("%s: %w", m, err))
		}
		if len(errs) == 0 {
			valid = append(valid, m)
		}
	}
	if len(faults) > 0 {
		return valid, exitWith(exitFailed, errors.Join(faults...))
	}
	return valid, nil
}

// validateObject applies the CRD to object and, if that accepts it, the checks of the chart's admission policies.
func validateObject(object *unstructured.Unstructured) field.ErrorList {
	if errs := schema.Create(object); len(errs) > 0 {
		return errs
	}
	switch object.GetKind() {
	case "Application":
		return decodeAndCheck(object, validation.CheckApplication)
	case "Fleet":
		return decodeAndCheck(object, validation.CheckFleet)
	}
	return nil
}

func decodeAndCheck[T any](object *unstructured.Unstructured, check func(*T) field.ErrorList) field.ErrorList {
	var typed T
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed); err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error())}
	}
	return check(&typed)
}

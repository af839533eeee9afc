package application

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/tenancy"
	"github.com/pennant-cd/pennant/pkg/validation"
)

var errInvalid = errors.New("invalid spec")

// admit refuses a spec that is invalid, or that reaches beyond what the admin allows.
func (s *scope) admit(ctx context.Context) error {
	if err := validateApplication(s.app); err != nil {
		return err
	}
	for i := range s.policies {
		policy := &s.policies[i]
		var limits v1alpha1.Tenancy
		var err error
		if policy.Destination == nil {
			limits, err = tenancy.OnHub(s.hubAccount)
		} else if fleet := s.fleets[policy.Destination.Fleet]; fleet != nil {
			limits, err = fleet.Spec.Tenancy, tenancy.CheckAuthor(s.app.GetRestrictedAuthor(), fleet)
		}
		if err = cmp.Or(err, tenancy.CheckPolicy(policy, s.app.Namespace, limits)); err != nil {
			return err
		}
	}
	return cluster.GuardSecrets(ctx, s.cache, s.app.Namespace, s.app.Spec.Source, s.policies)
}

// validateApplication returns the first error of app's spec, truncated to fit a status message.
func validateApplication(app *v1alpha1.Application) error {
	if errs := validation.CheckApplication(app); len(errs) > 0 {
		return fmt.Errorf("%w: %.2000s", errInvalid, errs[0].Error())
	}
	return nil
}

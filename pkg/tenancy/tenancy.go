// Package tenancy decides what an Application may reach. Whoever edits one gains no access beyond what the fleet's
// admin gave its Fleet.
package tenancy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// ErrForbidden is behind every refusal of this package.
var ErrForbidden = errors.New("not allowed")

func forbid(field, format string, args ...any) error {
	return fmt.Errorf("%s is %w: %s", field, ErrForbidden, fmt.Sprintf(format, args...))
}

// OnHub returns the limits of a policy with no destination. The installation allows such a policy by naming an
// account for it: Flux's own could read every kubeconfig on the hub.
func OnHub(serviceAccount string) (v1alpha1.Tenancy, error) {
	if serviceAccount == "" {
		return v1alpha1.Tenancy{}, forbid("deploying to the hub itself",
			"set destination.fleet, or have Pennant installed with the value hubServiceAccount")
	}
	return v1alpha1.Tenancy{ServiceAccountName: serviceAccount}, nil
}

// CheckAuthor refuses a spec that would act as the user of a kubeconfig that restrictedAuthor cannot read, unless the
// Fleet grants that. restrictedAuthor is nil for a spec whose authors can read it.
func CheckAuthor(restrictedAuthor *string, fleet *v1alpha1.Fleet) error {
	if limits := fleet.Spec.Tenancy; restrictedAuthor == nil || limits.ServiceAccountName != "" || limits.FullAccess {
		return nil
	}
	return forbid("using the full rights of the kubeconfigs of Fleet "+fleet.Name,
		"%.253q wrote the spec and cannot read them; a fleet admin must set the Fleet's spec.tenancy.serviceAccountName or spec.tenancy.fullAccess, "+
			"or review the spec and remove the annotation %s", *restrictedAuthor, v1alpha1.RestrictedAuthorAnnotation)
}

// User is whom Pennant impersonates for the Applications of a namespace. It is the user that Flux impersonates, and
// is empty if the limits fix none.
func User(namespace string, limits v1alpha1.Tenancy) string {
	if limits.ServiceAccountName == "" {
		return ""
	}
	return "system:serviceaccount:" + namespace + ":" + limits.ServiceAccountName
}

// CheckPolicy refuses a policy of an Application in namespace that asks for another identity, or names a namespace
// that the limits do not list. What its manifests name is left to the cluster's RBAC.
func CheckPolicy(policy *v1alpha1.SyncPolicy, namespace string, limits v1alpha1.Tenancy) error {
	sync, prefix := policy.Sync(), "sync policy "+policy.Name+": "
	if fixed := limits.ServiceAccountName; fixed != "" && cmp.Or(sync.ServiceAccountName, fixed) != fixed {
		return forbid(prefix+"serviceAccountName "+sync.ServiceAccountName, "the admin has fixed it as %s; remove the field", fixed)
	}
	if len(limits.Namespaces) == 0 {
		return nil
	}
	type use struct{ field, namespace string }
	fallback := cmp.Or(sync.TargetNamespace, namespace)
	uses := []use{{"targetNamespace", sync.TargetNamespace}}
	if policy.Helm != nil {
		uses = []use{{"targetNamespace", fallback}, {"storageNamespace", policy.Helm.StorageNamespace}}
	} else {
		for _, check := range policy.Kustomization.HealthChecks {
			uses = append(uses, use{"the health check's namespace", check.Namespace})
		}
	}
	for _, rollout := range policy.AllRollouts() {
		uses = append(uses, use{"the workload's namespace", cmp.Or(rollout.Workload.Namespace, fallback)})
	}
	for _, u := range uses {
		if u.namespace != "" && !slices.Contains(limits.Namespaces, u.namespace) {
			return forbid(prefix+u.field+" "+u.namespace, "the Fleet allows only %.200s", strings.Join(limits.Namespaces, ", "))
		}
	}
	return nil
}

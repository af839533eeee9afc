package render_test

import (
	"testing"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/render"
)

func TestGetHelmReleaseName_DefaultsAreDistinct(t *testing.T) {
	words := []string{"shop", "api", "policy", "0", "1x"}
	names := words
	for _, first := range words {
		for _, second := range words {
			names = append(names, first+"-"+second, first+"-policy-"+second)
		}
	}
	owners := map[string][2]string{}
	for _, application := range names {
		for _, policy := range names {
			app := &v1alpha1.Application{Name: application}
			app.Spec.SyncPolicies = []v1alpha1.SyncPolicy{{Name: policy, Helm: &v1alpha1.Helm{}}}
			name := render.GetHelmReleaseName(application, &v1alpha1.Snapshot{HelmReleaseNames: render.GetHashedHelmReleaseNames(app)}, &app.Policies()[0])
			if other, taken := owners[name]; taken {
				t.Fatalf("%v and [%s %s] both get %s", other, application, policy, name)
			}
			owners[name] = [2]string{application, policy}
		}
	}
	for _, unchanged := range []string{"shop-api", "shop-api-1x", "shop-policy-0"} {
		if _, exists := owners[unchanged]; !exists {
			t.Errorf("no pair gets %s", unchanged)
		}
	}
}

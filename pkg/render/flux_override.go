package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/kustomize"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
)

// OverrideMatcher returns a function that gives the positions of the policy's overrides that match a cluster.
func OverrideMatcher(policy *v1alpha1.SyncPolicy) (func(cluster string, labels map[string]string) []int32, error) {
	matchers := make([]func(string, map[string]string) bool, len(policy.Overrides))
	for i, override := range policy.Overrides {
		var err error
		if matchers[i], err = override.Matcher(); err != nil {
			return nil, fmt.Errorf("overrides[%d].%w", i, err)
		}
	}
	return func(cluster string, labels map[string]string) (matching []int32) {
		for i, matches := range matchers {
			if matches(cluster, labels) {
				matching = append(matching, int32(i))
			}
		}
		return matching
	}, nil
}

// ForCluster returns a copy of a policy of Application.Policies, with the overrides at these positions folded in.
func ForCluster(policy *v1alpha1.SyncPolicy, overrides []int32) (*v1alpha1.SyncPolicy, error) {
	bare := *policy
	bare.Overrides = nil
	result := bare.DeepCopy()
	for _, position := range overrides {
		if position < 0 || int(position) >= len(policy.Overrides) {
			return nil, fmt.Errorf("sync policy %s has no overrides[%d]", policy.Name, position)
		}
		if err := foldOverride(result, policy.Overrides[position].DeepCopy()); err != nil {
			return nil, fmt.Errorf("overrides[%d].values cannot be merged; give an object here and in helm.values: %w", position, err)
		}
	}
	return result, nil
}

func foldOverride(policy *v1alpha1.SyncPolicy, override *v1alpha1.Override) error {
	if override.RolloutPolicy != nil {
		for i := range policy.Rollouts {
			policy.Rollouts[i] = Override(policy.Rollouts[i], override.RolloutPolicy)
		}
	}
	if extra := override.CommonMetadata; extra != nil {
		sync := policy.Sync()
		if sync.CommonMetadata == nil {
			sync.CommonMetadata = &kustomizev1.CommonMetadata{}
		}
		sync.CommonMetadata.Labels = addEntries(sync.CommonMetadata.Labels, extra.Labels)
		sync.CommonMetadata.Annotations = addEntries(sync.CommonMetadata.Annotations, extra.Annotations)
	}
	if k := policy.Kustomization; k != nil {
		k.Patches = append(k.Patches, override.Patches...)
		for _, image := range override.Images {
			k.Images = append(slices.DeleteFunc(k.Images, func(own kustomize.Image) bool { return own.Name == image.Name }), image)
		}
		return nil
	}
	helm := policy.Helm
	if len(override.Patches) > 0 || len(override.Images) > 0 {
		helm.PostRenderers = append(helm.PostRenderers, helmv2.PostRenderer{
			Kustomize: &helmv2.Kustomize{Patches: override.Patches, Images: override.Images},
		})
	}
	if override.Values == nil {
		return nil
	}
	base := []byte("{}")
	if helm.Values != nil {
		base = helm.Values.Raw
	}
	// Values are themselves a patch on the chart's defaults, so a null must survive the merge.
	merged, err := jsonpatch.MergeMergePatches(base, override.Values.Raw)
	var values map[string]any
	if err = cmp.Or(err, json.Unmarshal(merged, &values)); err != nil {
		return err
	}
	// With its keys sorted it reads as the API server returns it, and so is not taken for a change.
	helm.Values = &apiextensionsv1.JSON{}
	helm.Values.Raw, err = json.Marshal(values)
	return err
}

func addEntries(base, extra map[string]string) map[string]string {
	if base == nil {
		return extra
	}
	maps.Copy(base, extra)
	return base
}

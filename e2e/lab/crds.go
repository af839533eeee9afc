package lab

import (
	"context"
	_ "embed" // for kumaCRD
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/manifest"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// Every CRD costs a watch in the garbage collector and two calls whenever a namespace is deleted,
// so beside Flagger's the members get only these.
var memberKinds = []string{"virtualservices", "destinationrules", "gateways", "httproutes", "gatewayclasses", "referencegrants", "scaledobjects"}

//go:embed config/kuma.yaml
var kumaCRD string

// installCRDs installs what the cluster is assumed to have before Pennant comes.
func (c *cluster) installCRDs(ctx context.Context) error {
	find := memberCRDs
	if c.name == control.Hub {
		find = tools.FluxCRDs
	}
	paths, err := find(ctx)
	if err != nil {
		return err
	}
	crds, err := manifest.Read(paths...)
	if err != nil {
		return err
	}
	if c.name != control.Hub {
		if err := manifest.Apply(ctx, c.client, kumaCRD); err != nil {
			return err
		}
	}
	return crds.Where(func(crd *unstructured.Unstructured) bool {
		plural, group, _ := strings.Cut(crd.GetName(), ".")
		return crd.GetKind() == "CustomResourceDefinition" &&
			(group == "flagger.app" || strings.HasSuffix(group, ".fluxcd.io") || slices.Contains(memberKinds, plural))
	}).Apply(ctx, c.client)
}

func memberCRDs(ctx context.Context) ([]string, error) {
	paths, err := tools.MeshCRDs(ctx)
	if err != nil {
		return nil, err
	}
	gateway, err := findGatewayCRDs(ctx)
	if err != nil {
		return nil, err
	}
	keda, err := tools.Source(ctx, "github.com/kedacore/keda/v2@v2.21.2")
	return append(paths, gateway, filepath.Join(keda, "config", "crd", "bases", "keda.sh_scaledobjects.yaml")), err
}

func findGatewayCRDs(ctx context.Context) (string, error) {
	source, err := tools.Source(ctx, "sigs.k8s.io/gateway-api")
	return filepath.Join(source, "config", "crd", "standard"), err
}

package tools

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
)

// Source returns the directory of a Go module's source, for the CRDs and charts in it.
// Pennant's go.mod selects the version, unless module is a path@version.
func Source(ctx context.Context, module string) (string, error) { return download(ctx, "", module) }

// ToolSource is Source at the version that the tools are built from.
func ToolSource(ctx context.Context, module string) (string, error) {
	root, err := Root()
	if err != nil {
		return "", err
	}
	return download(ctx, filepath.Join(root, sharedModule), module)
}

func download(ctx context.Context, dir, module string) (string, error) {
	out, err := runGo(ctx, dir, nil, "mod", "download", "-json", module)
	if err != nil {
		return "", err
	}
	var found struct{ Dir string }
	err = json.Unmarshal([]byte(out), &found)
	return found.Dir, err
}

// FluxCRDs returns the folders with the CRDs of the lab's Flux.
func FluxCRDs(ctx context.Context) ([]string, error) {
	var dirs []string
	for _, name := range []string{"source", "kustomize", "helm"} {
		dir, err := ToolSource(ctx, "github.com/fluxcd/"+name+"-controller")
		if err != nil {
			return nil, err
		}
		dirs = append(dirs, filepath.Join(dir, "config", "crd", "bases"))
	}
	return dirs, nil
}

// MeshCRDs returns the files with the CRDs of the lab's Flagger and of Istio.
func MeshCRDs(ctx context.Context) ([]string, error) {
	istio, err := Source(ctx, "istio.io/api")
	if err != nil {
		return nil, err
	}
	flagger := os.Getenv("LAB_FLAGGER_CRDS")
	if flagger == "" {
		dir, err := ToolSource(ctx, "github.com/fluxcd/flagger")
		if err != nil {
			return nil, err
		}
		flagger = filepath.Join(dir, "artifacts", "flagger", "crd.yaml")
	}
	return []string{flagger, filepath.Join(istio, "kubernetes", "customresourcedefinitions.gen.yaml")}, nil
}

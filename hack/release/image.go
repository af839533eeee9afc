package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// images pushes one multi-platform image for each program, with the credentials of `docker login`.
func (r *release) images(ctx context.Context, packages ...string) error {
	for _, pkg := range packages {
		// Strictly, or a name with no host would go to Docker Hub.
		tag, err := name.NewTag(r.registry+"/"+path.Base(pkg)+":"+r.version, name.StrictValidation)
		if err != nil {
			return fmt.Errorf("REGISTRY must be like registry.example.com/pennant: %w", err)
		}
		index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
		for _, p := range r.platforms {
			image, err := r.image(ctx, pkg, p)
			if err != nil {
				return err
			}
			index = mutate.AppendManifests(index, mutate.IndexAddendum{
				Add: image, Platform: &v1.Platform{OS: p.os, Architecture: p.arch},
			})
		}
		if err := remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
			return fmt.Errorf("pushing %s: %w", tag, err)
		}
		digest, err := index.Digest()
		if err != nil {
			return err
		}
		fmt.Printf("pushed %s@%s\n", tag, digest)
	}
	return nil
}

// image holds the program and nothing else. The programs bring their own time zones and root certificates.
func (r *release) image(ctx context.Context, pkg string, p platform) (v1.Image, error) {
	binary, err := r.compile(ctx, pkg, p)
	if err != nil {
		return nil, err
	}
	packed, err := tarGz(binary)
	if err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil },
		tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: p.os, Architecture: p.arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/" + binary.name},
			User:       "65532:65532",
			Labels:     map[string]string{"org.opencontainers.image.version": r.version, "org.opencontainers.image.licenses": "Apache-2.0"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

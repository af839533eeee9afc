package node

import (
	"archive/tar"
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// imageSpec describes images that hold programs of the host in /bin, with their shared libraries.
type imageSpec struct {
	// references are the names by which pods pull it. Each container gets its own as LAB_IMAGE.
	references []string
	// programs are paths, or names on PATH. The first is the entry point.
	programs []string
	args     []string
}

// PushImages pushes every image but Pennant's own to registry. binDirectory has the programs that are built from Go
// modules, and cluster is the name that LAB_FAULT_CLUSTER selects the node by.
func PushImages(ctx context.Context, registry, binDirectory, cluster string) error {
	for _, spec := range []imageSpec{
		{references: []string{"pause:lab"}, programs: []string{initProgram}, args: []string{"-P"}},
		{references: []string{"coredns:lab"}, programs: []string{getPackagePath("coredns")}},
		{references: []string{"traefik:lab"}, programs: []string{getPackagePath("traefik")}},
		{references: []string{"prometheus:lab"}, programs: []string{filepath.Join(binDirectory, "prometheus")}},
		{references: []string{"web:v1", "web:v2", "web:v3", "web:v4", "web:bad"}, programs: []string{filepath.Join(binDirectory, "web")}},
		// The chart's probes need GNU wget.
		{references: []string{"fluxcd/flagger:" + v1alpha1.DefaultFlaggerVersion}, programs: []string{filepath.Join(binDirectory, "flagger"), "wget"}},
		{references: []string{v1alpha1.DefaultLoaderImage}, programs: []string{
			filepath.Join(binDirectory, "loadtester"), "sh", "bash", "timeout", "sleep", "grep", "curl", "hey",
		}},
	} {
		if err := spec.push(ctx, registry, cluster); err != nil {
			return fmt.Errorf("pushing image %s: %w", spec.references[0], err)
		}
	}
	return nil
}

func (s imageSpec) push(ctx context.Context, registry, cluster string) error {
	layer, err := buildLayer(ctx, s.programs)
	if err != nil {
		return err
	}
	for _, reference := range s.references {
		tag, err := name.NewTag(reference)
		if err != nil {
			return err
		}
		mirror, err := name.NewTag(registry + "/" + tag.RepositoryStr() + ":" + tag.TagStr())
		if err != nil {
			return err
		}
		image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
			OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
			Config: v1.Config{
				Entrypoint: append([]string{"/bin/" + filepath.Base(s.programs[0])}, s.args...),
				WorkingDir: "/bin", // Flagger's chart runs ./flagger.
				User:       "65532:65532",
				Env:        []string{"PATH=/bin", "LAB_IMAGE=" + reference, "LAB_CLUSTER=" + cluster},
			},
		})
		if err != nil {
			return err
		}
		if image, err = mutate.AppendLayers(image, layer); err != nil {
			return err
		}
		if err := remote.Write(mirror, image, remote.WithContext(ctx)); err != nil {
			return err
		}
	}
	return nil
}

// buildLayer does not compress, since the layer crosses only loopback.
func buildLayer(ctx context.Context, programs []string) (v1.Layer, error) {
	sources := map[string]string{} // by path in the image
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err != nil {
			return nil, err
		}
		sources["/bin/"+filepath.Base(program)] = path
		libraries, err := findLibraries(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("listing the shared libraries of %s: %w", path, err)
		}
		for _, library := range libraries {
			sources[library] = library
		}
	}
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for path, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		if err := archive.WriteHeader(&tar.Header{Name: path[1:], Mode: 0o755, Size: int64(len(content))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(content); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return static.NewLayer(buffer.Bytes(), types.OCIUncompressedLayer), err
}

// findLibraries returns the dynamic loader and the shared libraries of a program.
func findLibraries(ctx context.Context, path string) ([]string, error) {
	program, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	i := slices.IndexFunc(program.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if i < 0 {
		return nil, nil
	}
	// ldd omits the loader of a position-independent program that links no library.
	loader, err := io.ReadAll(program.Progs[i].Open())
	if err != nil {
		return nil, err
	}
	output, err := exec.CommandContext(ctx, "ldd", path).Output()
	return append(regexp.MustCompile(`/\S+`).FindAllString(string(output), -1), string(bytes.TrimRight(loader, "\x00"))), err
}

// Package tools builds the programs that are pinned under hack/tools, each when it is first needed,
// and keeps them in the user's cache directory.
package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Names lists the pinned tools.
func Names() []string { return slices.Sorted(maps.Keys(catalog)) }

// Path returns the path of the named program, and builds it first if the cache lacks this version.
func Path(ctx context.Context, name string) (string, error) {
	paths, err := Build(ctx, name)
	return paths[name], err
}

// Build returns the path of each named program, and builds those that the cache lacks. One go command builds all that
// share a module, which keeps every core busy. Any number of processes may call it at once.
func Build(ctx context.Context, names ...string) (map[string]string, error) {
	namesByModule := map[string][]string{}
	for _, name := range names {
		t, ok := catalog[name]
		if !ok {
			return nil, fmt.Errorf("no tool is called %q; add it to e2e/lab/tools/catalog.go", name)
		}
		namesByModule[t.module] = append(namesByModule[t.module], name)
	}
	paths := map[string]string{}
	for module, names := range namesByModule {
		b, err := newBuilder(module)
		if err != nil {
			return nil, err
		}
		if err := b.buildMissing(ctx, names); err != nil {
			return nil, err
		}
		for _, name := range names {
			paths[name] = b.getPath(name)
		}
	}
	return paths, nil
}

// builder builds the tools of one module.
type builder struct {
	moduleDirectory, cacheDirectory string
	goflags                         string
}

func newBuilder(module string) (*builder, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	// The linter and the benchmarks' servers are CPU-bound, so they keep inlining.
	b := &builder{moduleDirectory: filepath.Join(root, module), goflags: "-gcflags=all=-dwarf=false"}
	if module == sharedModule && os.Getenv("LAB_OPTIMIZE") == "" {
		goflags, err := os.ReadFile(filepath.Join(b.moduleDirectory, "goflags"))
		if err != nil {
			return nil, err
		}
		b.goflags = string(goflags)
	}
	versions, err := os.ReadFile(filepath.Join(b.moduleDirectory, "go.mod"))
	if err != nil {
		return nil, err
	}
	cache, err := os.UserCacheDir()
	key := sha256.Sum256(fmt.Append(versions, b.goflags, buildTags, catalog))
	b.cacheDirectory = filepath.Join(cache, "pennant", "tools", fmt.Sprintf("%x", key[:6]))
	return b, err
}

func (b *builder) getPath(name string) string { return filepath.Join(b.cacheDirectory, name) }

func (b *builder) listMissing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, err := os.Stat(b.getPath(name))
		return err == nil
	})
}

func (b *builder) buildMissing(ctx context.Context, names []string) error {
	if len(b.listMissing(names)) == 0 {
		return nil
	}
	if err := os.MkdirAll(b.cacheDirectory, 0o755); err != nil {
		return err
	}
	lock, err := os.Open(b.cacheDirectory)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("locking %s: %w", b.cacheDirectory, err)
	}
	if names = b.listMissing(names); len(names) == 0 { // Another process built them.
		return nil
	}
	defer showProgress(names)()
	if err := b.build(ctx, names); err != nil {
		return fmt.Errorf("building %s: %w", strings.Join(names, ", "), err)
	}
	return nil
}

func (b *builder) build(ctx context.Context, names []string) error {
	workDirectory := filepath.Join(b.cacheDirectory, "work")
	if err := os.RemoveAll(workDirectory); err != nil { // An interrupted build leaves it.
		return err
	}
	if err := os.Mkdir(workDirectory, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(workDirectory)
	var packages []string
	var patches []patch
	for _, name := range names {
		packages, patches = append(packages, catalog[name].pkg), append(patches, catalog[name].patches...)
	}
	// The go command downloads GOMAXPROCS modules at a time.
	if _, err := runGo(ctx, b.moduleDirectory, []string{"GOMAXPROCS=32"}, append([]string{"list", "-deps", "-tags", buildTags}, packages...)...); err != nil {
		return err
	}
	modfile, err := applyPatches(ctx, b.moduleDirectory, workDirectory, patches)
	if err != nil {
		return err
	}
	ldflags, err := b.getLinkerFlags(ctx, packages)
	if err != nil {
		return err
	}
	args := []string{"build", "-buildvcs=false", "-modfile", modfile, "-ldflags", ldflags, "-tags", buildTags, "-o", workDirectory + "/bin/"}
	env := []string{"GOFLAGS=" + b.goflags, "GOGC=off", "GOMEMLIMIT=1500MiB"} // The compiler then rarely collects garbage.
	if _, err := runGo(ctx, b.moduleDirectory, env, append(args, packages...)...); err != nil {
		return err
	}
	for _, name := range names {
		output := path.Base(majorVersionSuffix.ReplaceAllString(catalog[name].pkg, ""))
		if err := os.Rename(filepath.Join(workDirectory, "bin", output), b.getPath(name)); err != nil {
			return err
		}
	}
	return nil
}

// majorVersionSuffix is the part of an import path that the go command leaves out of a program's name.
var majorVersionSuffix = regexp.MustCompile(`/v\d+$`)

// getLinkerFlags sets the version that Kubernetes' programs report, if any is among the packages.
func (b *builder) getLinkerFlags(ctx context.Context, packages []string) (string, error) {
	const kubernetes, set = "k8s.io/kubernetes", " -X k8s.io/component-base/version."
	if !slices.ContainsFunc(packages, func(pkg string) bool { return strings.HasPrefix(pkg, kubernetes) }) {
		return "-s -w", nil
	}
	version, err := runGo(ctx, b.moduleDirectory, nil, "list", "-m", "-f", "{{.Version}}", kubernetes)
	if err != nil {
		return "", err
	}
	return "-s -w" + set + "gitVersion=" + version + set + "gitMajor=1" + set + "gitMinor=" + strings.Split(version, ".")[1], nil
}

func showProgress(names []string) (stop func()) {
	start, done := time.Now(), make(chan struct{})
	fmt.Fprintf(os.Stderr, "building %s (once; they are kept in your cache directory)\n", strings.Join(names, ", "))
	go func() {
		for tick := time.Tick(time.Minute); ; {
			select {
			case <-tick:
				fmt.Fprintf(os.Stderr, "  still compiling after %s\n", time.Since(start).Round(time.Second))
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// Root returns the top directory of the checkout that holds the working directory.
func Root() (string, error) {
	gomod, err := runGo(context.Background(), "", nil, "env", "GOMOD")
	if err != nil {
		return "", err
	}
	if filepath.Base(gomod) != "go.mod" {
		return "", fmt.Errorf("the lab needs Pennant's source; run it inside the checkout")
	}
	return filepath.Dir(gomod), nil
}

func runGo(ctx context.Context, directory string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = directory
	cmd.Env = slices.Concat(os.Environ(), []string{"CGO_ENABLED=0", "GOWORK=off"}, env)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s%s", strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

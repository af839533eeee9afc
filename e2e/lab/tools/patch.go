package tools

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

// patch replaces the matches of a regular expression in one file of a module.
type patch struct{ module, file, pattern, replacement string }

// applyPatches copies the patched modules into workDirectory, and returns a go.mod that builds from the copies.
func applyPatches(ctx context.Context, moduleDirectory, workDirectory string, patches []patch) (string, error) {
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(moduleDirectory, name))
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(workDirectory, name), content, 0o644); err != nil {
			return "", err
		}
	}
	copies := map[string]string{}
	for _, p := range patches {
		if copies[p.module] == "" {
			copies[p.module] = filepath.Join(workDirectory, p.module)
			source, err := download(ctx, moduleDirectory, p.module)
			if err != nil {
				return "", err
			}
			if err := os.CopyFS(copies[p.module], os.DirFS(source)); err != nil {
				return "", err
			}
			if _, err := runGo(ctx, workDirectory, nil, "mod", "edit", "-replace", p.module+"="+copies[p.module]); err != nil {
				return "", err
			}
		}
		if err := p.apply(filepath.Join(copies[p.module], p.file)); err != nil {
			return "", err
		}
	}
	return filepath.Join(workDirectory, "go.mod"), nil
}

func (p patch) apply(path string) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	pattern := regexp.MustCompile(p.pattern)
	if !pattern.Match(code) {
		return fmt.Errorf("%s of %s has no match for %s; update the patch in e2e/lab/tools/catalog.go", p.file, p.module, p.pattern)
	}
	return os.WriteFile(path, pattern.ReplaceAll(code, []byte(p.replacement)), 0o644)
}

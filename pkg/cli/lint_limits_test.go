package cli

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const configMapHeader = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: pennant.dev}\n"

// lintWithinCaps runs lint in a subprocess, and fails the test if that exceeds maxMemory bytes of RSS or a minute of CPU
// time. It kills a subprocess that does, so that a regression cannot exhaust the machine.
func lintWithinCaps(t *testing.T, maxMemory uint64, stdin, path string) (exitCode int, output string) {
	t.Helper()
	const maxCPUTime = time.Minute
	var buffer strings.Builder
	command := newSubprocess(t, "lint", "-f", path)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &buffer, &buffer
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = command.Wait() // ProcessState has the exit code
	}()
	// The rusage of a child includes the peak RSS of its parent, so sample VmHWM instead.
	process, _ := procfs.NewProc(command.Process.Pid)
	for ticks := time.Tick(5 * time.Millisecond); ; {
		select {
		case <-exited:
			return command.ProcessState.ExitCode(), buffer.String()
		case <-ticks:
			status, _ := process.NewStatus()
			stat, _ := process.Stat()
			if status.VmHWM > maxMemory || stat.CPUTime() > maxCPUTime.Seconds() {
				_ = command.Process.Kill()
				t.Fatalf("lint used %d MiB and %.1f s of CPU time; the caps are %d MiB and %s", status.VmHWM>>20, stat.CPUTime(), maxMemory>>20, maxCPUTime)
			}
		}
	}
}

// buildNestedAliases returns levelCount anchors, each of which has nine aliases of the previous one in format.
func buildNestedAliases(levelCount int, format string) string {
	text := "a0: &a0 {key: " + strings.Repeat("x", 1000) + "}\n"
	for level := 1; level <= levelCount; level++ {
		text += fmt.Sprintf("a%d: &a%[1]d "+format+"\n", level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 9))
	}
	return text
}

func TestLint_InputPastLimits(t *testing.T) {
	t.Parallel()
	const expanded, tooManyElements = "16 MiB for a document once its aliases are expanded; use fewer", "600000 elements .* for a document; split"
	buildAliases := func(count int) string {
		return configMapHeader + "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", count) + "]\n"
	}
	const object = `{"apiVersion":"v1","kind":"A"}`
	buildList := func(count int) string {
		return `{"apiVersion":"v1","kind":"List","items":[` + strings.Repeat(object+",", count) + object + "]}"
	}
	for name, c := range map[string]struct{ input, expected string }{
		"aliases of a scalar":  {buildAliases(900), expanded},
		"aliases after JSON":   {object + "\n" + buildAliases(900), "document 2: .*" + expanded},
		"aliases in flow YAML": {`{"a": &a ` + strings.Repeat("x", 1<<20) + ", b: [" + strings.Repeat("*a,", 900) + "]}", expanded},
		"aliases in documents": {strings.Repeat(buildAliases(7)+"---\n", 20), "64 MiB, with aliases expanded, in total; pass fewer"},
		"nested aliases":       {buildNestedAliases(30, "[%[2]s]"), expanded},
		"merge keys":           {buildNestedAliases(30, "{<<: [%[2]s]}"), expanded},
		"recursive alias":      {"a: &a [*a]", "contains itself; remove"},
		"flow list":            {"a: [" + strings.Repeat("1,", 4<<20) + "]", tooManyElements},
		"block list":           {strings.Repeat("- a\n", 2<<20), tooManyElements},
		"JSON list":            {`{"a":[` + strings.Repeat("{},", 3<<20) + "{}]}", tooManyElements},
		"kind List":            {buildList(300_000), tooManyElements},
		"List items":           {buildList(maxTotalDocuments), "100000 documents and List items in total; pass fewer"},
		"invalid list items":   {"apiVersion: pennant.dev/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec: {syncPolicies: [" + strings.Repeat("1,", 100_000) + "]}", "25000 elements .* split it"},
		"large scalar":         {"a: " + strings.Repeat("<", 20<<20), "16 MiB for a document; split"},
		"deep YAML":            {"a: " + strings.Repeat("[", 100_000), "10000 levels of nesting; flatten"},
		"deep block YAML":      {strings.Repeat("- ", 100_000), "10000 levels of nesting; flatten"},
		"deep JSON":            {strings.Repeat(`{"a":`, 100_000), "10000 levels of nesting; flatten"},
		"YAML documents":       {strings.Repeat("#\n---\n", 4<<20), "100000 documents"},
		"JSON documents":       {strings.Repeat(object, 1<<20), "100000 documents"},
		"dense documents":      {strings.Repeat(configMapHeader+"a: ["+strings.Repeat("{a},", 200_000)+"]\n---\n", 30), "2000000 elements .* in total"},
	} {
		t.Run(name, func(t *testing.T) {
			exitCode, output := lintWithinCaps(t, 400<<20, c.input, "-")
			if exitCode != exitFailed || !regexp.MustCompile(c.expected).MatchString(output) {
				t.Errorf("exit code %d and %.300q, expected %d and %q", exitCode, output, exitFailed, c.expected)
			}
		})
	}
}

func TestLint_DirectoryPastLimits(t *testing.T) {
	t.Parallel()
	directory := t.TempDir()
	text := configMapHeader + "a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 100) + "]\n"
	for index := range 200 {
		if err := os.WriteFile(filepath.Join(directory, strconv.Itoa(index)+".yaml"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if exitCode, output := lintWithinCaps(t, 400<<20, "", directory); exitCode != exitFailed || strings.Count(output, "limit of 64 MiB") != 1 {
		t.Errorf("exit code %d and %.300q, expected one refusal", exitCode, output)
	}
}

func TestLint_LargeValidInput(t *testing.T) {
	t.Parallel()
	crd, err := os.ReadFile("../../manifests/crds/pennant.dev_applications.yaml")
	if err != nil {
		t.Fatal(err)
	}
	denseJSON := `{"apiVersion":"v1","kind":"A","a":[` + strings.Repeat("1,", maxDocumentElements*2/3) + "1]}\n"
	for name, input := range map[string]string{
		"kustomize stream": strings.Repeat(string(crd), 16) + "---\n" + configMapHeader + buildNestedAliases(2, "[%[2]s]") + "---\n" + example(t, "canary"),
		"JSON stream":      denseJSON + denseJSON + `{"apiVersion":"pennant.dev/v1alpha1","kind":"Fleet","metadata":{"name":"a"},"spec":{}}`,
	} {
		if exitCode, output := lintWithinCaps(t, 400<<20, input, "-"); exitCode != exitDone || !strings.Contains(output, "is valid") {
			t.Errorf("%s: exit code %d and %.300q, expected a valid object", name, exitCode, output)
		}
	}
}

// A document that the decoder delimits differently would be decoded without having been measured.
func TestSplitDocuments_MatchesDecoder(t *testing.T) {
	t.Parallel()
	fragments := []string{`{"a":1}`, "{b: 2}", "c: 3\n", "[4]", "---\n", "--- # note\n", "--- x\n", "...\n", "\n", "\r\n", "  ", "#\n"}
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		var text string
		for range 1 + random.IntN(7) {
			text += fragments[random.IntN(len(fragments))]
		}
		documents, decoder := splitDocuments([]byte(text)), yaml.NewYAMLOrJSONDecoder(strings.NewReader(text), jsonSniffBytes)
		for index := 0; ; index++ {
			var actual, expected json.RawMessage
			if decoder.Decode(&expected) != nil {
				break
			}
			if index >= len(documents) || yaml.Unmarshal(documents[index].text, &actual) != nil || string(actual) != string(expected) {
				t.Fatalf("%q: document %d is %s, expected %s", text, index+1, actual, expected)
			}
		}
	}
}

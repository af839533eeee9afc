package cli

import (
	"context"
	"os"
	"os/exec"
	"testing"
)

// subprocessVariable is the environment variable that makes the test binary run as the pennant command.
const subprocessVariable = "PENNANT_TEST_SUBPROCESS"

func init() {
	if os.Getenv(subprocessVariable) != "" {
		os.Exit(Run(context.Background(), append([]string{"pennant"}, os.Args[1:]...), os.Stdin, os.Stdout, os.Stderr))
	}
}

// newSubprocess returns a command that runs pennant with args in a separate process.
func newSubprocess(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), executable, args...)
	command.Env = append(os.Environ(), subprocessVariable+"=1")
	return command
}

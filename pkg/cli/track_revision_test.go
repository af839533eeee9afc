package cli

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	api "github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/track/tracktest"
)

func TestTrack_PrunedRevision(t *testing.T) {
	h := newTestHub(t)
	app := h.Application(3, api.ReasonSucceeded)
	app.Status.PrunedReleases = []api.PrunedRelease{
		{Number: 1, Revisions: []api.Revision{{Ref: "main", ID: tracktest.Commit(1)}}, Phase: api.ReleaseSucceeded},
		{Number: 2, Revisions: []api.Revision{{Ref: "main", ID: tracktest.Commit(2)}}, Phase: api.ReleaseRolledBack, Reason: api.ReasonThresholdBreached},
	}
	h.put(h.Release(3, api.ReleaseSucceeded), app)
	h.start("track", "shop", "--revision", "1111111", "--timeout", "1m").exits(exitSuperseded, "release 1 (main@1111111) was superseded by release 3")
	h.start("track", "shop", "--revision", "2222222", "--timeout", "1m").exits(exitFailed, "release 2 (main@2222222) failed: ThresholdBreached")
}

func TestTrack_AncestorRevision(t *testing.T) {
	h := newTestHub(t)
	repository := t.TempDir()
	runGit := func(args ...string) string {
		command := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		command.Dir, command.Env = repository, []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}
		output, err := command.Output()
		h.must(err)
		return strings.TrimSpace(string(output))
	}
	createCommit := func(message string) string {
		runGit("commit", "--allow-empty", "-m", message)
		return runGit("rev-parse", "HEAD")
	}
	runGit("init")
	skipped, released, unfetched := createCommit("skipped"), createCommit("released"), createCommit("unfetched")
	release := h.Release(1, api.ReleaseSucceeded)
	release.Spec.Snapshot.Revisions[0].ID = released
	h.put(release, h.Application(1, api.ReasonSucceeded))

	for _, c := range []struct {
		directory, revision, message string
		waits                        bool
	}{
		{repository, skipped[:7], "the source is at main@" + released[:7] + ", which is later than revision", false},
		{repository, unfetched, "waiting for the source to see", true},
		{repository, "abcdef0", "waiting for the source to see", true},
		{t.TempDir(), skipped, "waiting for the source to see", true},
	} {
		command := newSubprocess(t, "--kubeconfig", h.kubeconfig, "-n", h.Namespace, "track", "shop", "--revision", c.revision, "--timeout", "1m")
		command.Dir = c.directory
		output, err := command.StdoutPipe()
		h.must(err)
		command.Stderr = command.Stdout
		h.must(command.Start())
		firstLine, _ := bufio.NewReader(output).ReadString('\n')
		if c.waits {
			_ = command.Process.Kill()
		}
		_ = command.Wait()
		if exitCode := command.ProcessState.ExitCode(); !strings.Contains(firstLine, c.message) || !c.waits && exitCode != exitSuperseded {
			t.Errorf("%s: exit code %d and %q, expected %q", c.revision, exitCode, firstLine, c.message)
		}
	}
}

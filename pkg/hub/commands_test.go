package hub_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/apiserver"
	"github.com/pennant-cd/pennant/pkg/steer"
)

// sendRequest does what the CLI does for the Application shop.
func (r *rig) sendRequest(request steer.Request) (steer.Answer, error) {
	r.Helper()
	watcher, err := client.NewWithWatch(r.config, client.Options{Scheme: r.Scheme()})
	r.must(err)
	return steer.Do(r.Context(), watcher, r.key("shop"), request, time.Minute)
}

// appendCommands appends count copies of the command in one request.
func (r *rig) appendCommands(release string, count int, command v1alpha1.Command) error {
	r.Helper()
	command.User = "admin"
	patch, err := json.Marshal(slices.Repeat([]any{map[string]any{"op": "add", "path": "/spec/commands/-", "value": command}}, count))
	r.must(err)
	return r.Patch(r.Context(), await[v1alpha1.Release](r, release, nil), client.RawPatch(types.JSONPatchType, patch))
}

func TestCommands_AbortAndRollbackAfterFlood(t *testing.T) {
	r := newRig(t, "a")
	r.guard()
	r.install(git+plain+", strategy: {onFailure: Halt, waves: [{name: all}]}", "a")
	r.fetch("shop", commit(2))
	r.awaitPin(webOnA, commit(2))
	_, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionPromote, Reason: "the first command"})
	r.must(err)

	// Each of these reasons takes 3 KiB of JSON.
	for _, reason := range []string{"", "", "", "", "", "", "", strings.Repeat("<", 512), strings.Repeat("<", 512), strings.Repeat("<", 512)} {
		apiserver.Await(t, "the Release has room for 50 commands", func() error {
			return r.appendCommands("shop-2", 50, v1alpha1.Command{Action: v1alpha1.ActionApprove, Wave: "none", Reason: reason})
		})
	}
	if answer, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionAbort}); err != nil || !strings.Contains(answer.Message, "aborted release 2") {
		t.Fatalf("the answer to Abort is %+v, %v", answer, err)
	}
	if answer, err := r.sendRequest(steer.Request{Action: v1alpha1.ActionRollback}); err != nil || !strings.Contains(answer.Message, "rolling back to release 1") {
		t.Fatalf("the answer to Rollback is %+v, %v", answer, err)
	}
	r.awaitPin(webOnA, commit(1))
	release := await[v1alpha1.Release](r, "shop-2", nil)
	encoded, err := json.Marshal(release)
	r.must(err)
	if first := release.Status.Journal[0]; first.Reason != "the first command" || release.Status.HandledCommands != 503 || len(encoded) > 600<<10 {
		t.Errorf("the Release has %d bytes, has handled %d commands, and its journal starts with %+v", len(encoded), release.Status.HandledCommands, first)
	}
}

func TestCommands_AbortWhileControllerIsDown(t *testing.T) {
	r := newRig(t, "a")
	r.install(git+plain, "a")
	r.fetch("shop", commit(2))
	r.awaitPin(webOnA, commit(2))
	r.stop()
	retry := v1alpha1.Command{Action: v1alpha1.ActionRetry}
	r.must(r.appendCommands("shop-2", 250, retry))
	if err := r.appendCommands("shop-2", 1, retry); !strings.Contains(fmt.Sprint(err), "reserved for Abort and Rollback") {
		t.Errorf("the 251st Retry got %v", err)
	}
	r.must(r.appendCommands("shop-2", 1, v1alpha1.Command{Action: v1alpha1.ActionAbort}))
	r.start()
	r.awaitPin(webOnA, commit(1))
}

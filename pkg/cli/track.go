package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/pennant-cd/pennant/pkg/track"
)

func newTrack(e *env) *cobra.Command {
	var revision string
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "track (APP | canary/NAME | rollout/NAME)",
		Short: "Follow a release until it serves everywhere, or fails",
		Long: `Follow a release until it serves everywhere, or fails.

After a push, pass --revision: the wait then lasts until that revision has a result, even if the source
has not seen it yet. Without it, the wait is for the latest release of the Application's present spec.
Run it in a clone of the source, and a commit that the source has moved past is answered at once.

canary/NAME and rollout/NAME follow a plain Flagger Canary or an Argo Rollout, in any cluster, until the
pod template that it has now has a result. They need nothing of Pennant's there.

Exit codes: 0 done, 1 failed or rolled back, 2 usage or access error, 3 timed out, 4 superseded.`,
		Example: `  # Watch the release that is under way
  pennant track shop

  # In CI, after a push
  pennant track shop --revision $(git rev-parse HEAD) --timeout 30m

  # After kubectl apply, in a cluster with only Flagger or Argo Rollouts
  pennant track canary/web -n shop
  pennant track rollout/web -n shop`,
		Args:              oneArg("Application"),
		ValidArgsFunction: e.completeApplications,
	}
	cmd.Flags().StringVar(&revision, "revision", "", "The commit, OCI digest or chart version to wait for")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "How long to wait, such as 30m; 0 waits for ever")
	output := outputFlag(cmd, "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		revision = strings.TrimSpace(revision)
		kind, name := splitKind(args[0])
		standalone := standaloneKinds[kind]
		switch {
		case standalone != nil && cmd.Flags().Changed("revision"):
			return fmt.Errorf("a %s has no revision; leave out --revision, and track it after you have applied the change", kind)
		case revision == "" && cmd.Flags().Changed("revision"):
			// An unset variable in a script must not turn into the result of an earlier release.
			return errors.New("--revision is empty; give the revision, or leave the flag out to follow the latest release")
		case timeout < 0:
			return errors.New("--timeout is negative; give a duration such as 30m, or 0 to wait for ever")
		case timeout > 0:
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		f := &follower{out: newTerminal(cmd.OutOrStdout()), json: output.name == "json"}
		var err error
		if standalone != nil {
			err = trackStandalone(ctx, e, f, standalone, name)
		} else {
			err = trackApplication(ctx, e, f, args[0], revision)
		}
		if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
			return exitWith(exitTimedOut, errors.New("timed out before the cluster answered"))
		}
		return err
	}
	return cmd
}

func trackApplication(ctx context.Context, e *env, f *follower, name, revision string) error {
	c, scope, err := e.application(name)
	if err != nil {
		return err
	}
	model, err := track.Watch(ctx, c, scope)
	if err != nil {
		return err
	}
	key := track.Key(scope.Namespace, scope.Application)
	if o, ok := model.Objects(key); ok && revision != "" {
		if err := track.CheckRevision(o.Application, revision); err != nil {
			return err
		}
	}
	wait, waited := track.Wait{Revision: revision, IsAncestor: track.NewAncestorCheck(ctx)}, false
	return f.follow(model.Feed, func(now time.Time) frame {
		o, ok := model.Objects(key)
		if !ok {
			return frame{screen: func(int) []line { return nil }, result: track.Result{Outcome: track.Failed, Message: "the Application was deleted"}}
		}
		result := wait.Judge(o, now)
		if !result.Open && !waited && revision == "" && result.Release != 0 {
			result.Message += " (it had ended before this wait; after a push, pass --revision)"
		}
		waited = true
		return frame{applicationFacts(o.View(), result), func(height int) []line { return statusScreen(o, true, height, now) }, result}
	})
}

// applicationFacts leaves out every release but the awaited one, so that a log never shows an earlier success.
func applicationFacts(app track.Application, result track.Result) []fact {
	if result.Release == 0 && result.Open {
		return []fact{{kind: factWaiting, text: result.Message, value: message{result.Message}}}
	}
	if result.Release == 0 || result.Release != app.Release {
		return nil
	}
	release := app.Releases[0]
	facts := []fact{{kind: "release", value: release, text: joined(": ", releaseName(release.Number, release.Revision)+" "+release.Phase, release.Message)}}
	for _, wave := range release.Waves {
		facts = append(facts, fact{"wave", wave.Name, fmt.Sprintf("wave %s %s", wave.Name, wave.Phase), wave})
	}
	several := severalPolicies(app.Targets)
	for _, t := range app.Targets {
		name := t.Cluster
		if several {
			name += "/" + t.Policy
		}
		text := fmt.Sprintf("%s %s %d%%", name, t.Phase, t.Weight)
		facts = append(facts, fact{"target", name, joined(": ", joined(", serving ", text, t.Revision), explainTarget(t)), t})
	}
	return facts
}

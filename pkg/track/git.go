package track

import (
	"context"
	"os"
	"os/exec"
	"time"
)

const gitTimeout = 10 * time.Second

// NewAncestorCheck returns a Wait.IsAncestor that queries the Git repository of the working directory, once for each
// pair of commits. It reports false if git, the repository or either commit is missing. It never fetches.
func NewAncestorCheck(ctx context.Context) func(ancestor, descendant string) bool {
	results := map[[2]string]bool{}
	return func(ancestor, descendant string) bool {
		pair := [2]string{ancestor, descendant}
		if _, cached := results[pair]; !cached {
			ctx, cancel := context.WithTimeout(ctx, gitTimeout)
			defer cancel()
			command := exec.CommandContext(ctx, "git", "merge-base", "--is-ancestor", ancestor, descendant)
			// A partial clone would fetch a missing commit. The second variable covers a git that lacks the first.
			command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
			results[pair] = command.Run() == nil
		}
		return results[pair]
	}
}

package track

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// hash matches a commit or a digest, whole or shortened, also as Flux and Pennant print it: main@sha1:1a2b3c4.
var hash = regexp.MustCompile(`^(?:.*@)?(?:sha1:|sha256:)?([0-9a-f]{7,64})$`)

// CheckRevision refuses what no Release of the Application could match. A branch or a tag is refused because it moves:
// the release of what it named before would end the wait.
func CheckRevision(app *v1alpha1.Application, revision string) error {
	switch source := app.Spec.Source; {
	case source.HelmRepository != nil || hash.MatchString(strings.ToLower(revision)):
		return nil
	case source.OCIRepository != nil:
		return fmt.Errorf("revision %q is not a digest; pass the artifact's sha256 digest, or at least 7 characters of it", revision)
	}
	return fmt.Errorf("revision %q is not a commit; pass at least 7 characters of its hash, as 'git rev-parse HEAD' prints it", revision)
}

func matches(revisions []v1alpha1.Revision, wanted string) bool {
	prefix := hash.FindStringSubmatch(strings.ToLower(wanted))
	return slices.ContainsFunc(revisions, func(r v1alpha1.Revision) bool {
		if r.Policy != "" {
			return strings.TrimPrefix(r.ID, "v") == strings.TrimPrefix(wanted, "v")
		}
		return prefix != nil && strings.HasPrefix(r.ID[strings.IndexByte(r.ID, ':')+1:], prefix[1])
	})
}

// fetchPeriod is the longest that the source takes to see what has been pushed: its interval, Flux's jitter, and a fetch.
func fetchPeriod(source v1alpha1.ApplicationSource) time.Duration {
	var interval time.Duration
	switch {
	case source.GitRepository != nil:
		interval = source.GitRepository.Interval.Duration
	case source.OCIRepository != nil && source.OCIRepository.Interval != nil:
		interval = source.OCIRepository.Interval.Duration
	case source.HelmRepository != nil:
		interval = 2 * source.HelmRepository.Interval.Duration // the index, then the chart
	}
	return interval + interval/10 + time.Minute
}

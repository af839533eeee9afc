package plan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const defaultHistoryLimit = 10

// History is an Application's Releases, by rising number.
type History []*v1alpha1.Release

// Latest returns the newest Release, or nil.
func (h History) Latest() *v1alpha1.Release {
	if len(h) == 0 {
		return nil
	}
	return h[len(h)-1]
}

// Find returns the Release of that number, or nil.
func (h History) Find(number int32) *v1alpha1.Release {
	if i := h.index(number); i >= 0 {
		return h[i]
	}
	return nil
}

func (h History) index(number int32) int {
	i, found := slices.BinarySearchFunc(h, number, func(r *v1alpha1.Release, n int32) int { return cmp.Compare(r.Spec.Number, n) })
	if !found {
		return -1
	}
	return i
}

// Good returns the number of the Release that a joining cluster gets and a failure returns to, or 0.
func (h History) Good() int32 { return lastGood(h.Latest().Spec.Number, &h.Latest().Status) }

// lastGood is the last good Release while the one of this number and status is the latest.
func lastGood(number int32, status *v1alpha1.ReleaseStatus) int32 {
	if status.Phase == v1alpha1.ReleaseSucceeded {
		return number
	}
	return status.Fallback
}

// Expired returns the Releases beyond the limit that no Target wants, serves or would return to.
func (h History) Expired(limit int32, targets []*v1alpha1.Target) (expired []*v1alpha1.Release) {
	excess := len(h) - int(cmp.Or(limit, defaultHistoryLimit))
	if excess <= 0 {
		return nil
	}
	used := sets.New(h.Latest().Status.Fallback)
	for _, t := range targets {
		used.Insert(t.Spec.Release, t.Spec.Previous, t.Status.Serving)
	}
	for _, release := range h[:excess] {
		if !used.Has(release.Spec.Number) {
			expired = append(expired, release)
		}
	}
	return expired
}

// Next takes the Application as it is now. It returns the snapshot for a new Release, and whether one is due.
func (h History) Next(now v1alpha1.Snapshot) (v1alpha1.Snapshot, bool) {
	latest := h.Latest()
	now.HelmReleaseNames = h.getHelmReleaseNames(&now)
	if latest == nil {
		return now, true
	}
	if h.mustPassOver(&now) {
		now = passOver(now, h.Find(h.Good()))
	}
	return now, needsRelease(&latest.Spec.Snapshot, &now)
}

// needsRelease reports whether next differs from latest in its content, or has been reviewed since a restricted author wrote it.
func needsRelease(latest, next *v1alpha1.Snapshot) bool {
	return fingerprint(latest) != fingerprint(next) || latest.RestrictedAuthor != nil && next.RestrictedAuthor == nil
}

// getHelmReleaseNames keeps the default name of each policy that an earlier Release has, since Flux uninstalls a Helm
// release that is renamed.
func (h History) getHelmReleaseNames(next *v1alpha1.Snapshot) map[string]string {
	names := maps.Clone(next.HelmReleaseNames)
	for name := range names {
		for _, release := range slices.Backward(h) {
			if policy := release.Spec.Snapshot.Policy(name); policy != nil && policy.Helm != nil && policy.Helm.ReleaseName == "" {
				if release.Spec.Snapshot.HelmReleaseNames[name] == "" {
					delete(names, name)
				}
				break
			}
		}
	}
	return names
}

// isReplacement reports whether release is the copy that stands in for a deleted predecessor.
func isReplacement(release, predecessor *v1alpha1.Release) bool {
	return predecessor.DeletionTimestamp != nil && fingerprint(&release.Spec.Snapshot) == fingerprint(&predecessor.Spec.Snapshot)
}

// inheritResult starts a replacement's status from that of the deleted Release, so that a halt or a rollback holds.
func inheritResult(status, deleted *v1alpha1.ReleaseStatus) {
	status.Fallback = deleted.Fallback
	if deleted.Phase.Failed() {
		status.Phase, status.Failure, status.FinishedAt = deleted.Phase, deleted.Failure, deleted.FinishedAt
		status.Wave, status.Retries = deleted.Wave, deleted.Retries
	}
}

// mustPassOver reports whether an edit would bring back revisions that must not return: ones that a person called
// back, or ones that failed and would now be applied with no rollout to stop them.
func (h History) mustPassOver(now *v1alpha1.Snapshot) bool {
	for _, release := range slices.Backward(h) {
		then := &release.Spec.Snapshot
		switch {
		case then.PassedOver != nil:
			return sameRevisions(then.PassedOver, now.Revisions)
		case !sameRevisions(then.Revisions, now.Revisions) || release.Status.Phase == v1alpha1.ReleaseSucceeded:
			return false
		case then.Withheld:
			return true
		case release == h.Latest() && !needsRelease(then, now):
			return false
		case release.Status.Phase.Failed() && (requested(&release.Status) || !workloads(now).IsSuperset(workloads(then))):
			return true
		}
	}
	return false
}

// passOver puts the revisions of the last good Release, which may be nil, in place of a snapshot's own.
func passOver(now v1alpha1.Snapshot, good *v1alpha1.Release) v1alpha1.Snapshot {
	if good == nil {
		now.Withheld = true
		return now
	}
	revisions := slices.Clone(now.Revisions)
	for i, revision := range revisions {
		if old := good.Spec.Snapshot.RevisionOf(revision.Policy); old.ID != "" && old.Policy == revision.Policy {
			revisions[i] = old
		}
	}
	switch {
	case v1alpha1.Digest(now.Source.Content()) != v1alpha1.Digest(good.Spec.Snapshot.Source.Content()):
		now.Withheld = true // the good revisions are those of another source
	case !sameRevisions(revisions, now.Revisions):
		now.PassedOver, now.Revisions = now.Revisions, revisions
	}
	return now
}

func sameRevisions(a, b []v1alpha1.Revision) bool {
	return v1alpha1.Digest(revisionIDs(a)) == v1alpha1.Digest(revisionIDs(b))
}

func revisionIDs(revisions []v1alpha1.Revision) map[string]string {
	ids := map[string]string{}
	for _, r := range revisions {
		ids[r.Policy] = r.ID
	}
	return ids
}

func workloads(s *v1alpha1.Snapshot) sets.Set[string] {
	guarded := sets.New[string]()
	for _, policy := range s.SyncPolicies {
		for _, rollout := range policy.AllRollouts() {
			guarded.Insert(rollout.Workload.Namespace + "/" + rollout.Workload.Name)
		}
	}
	return guarded
}

// fingerprint covers all that makes a Release. It leaves out the order of the policies, and their destinations.
func fingerprint(s *v1alpha1.Snapshot) string {
	return v1alpha1.Digest(revisionIDs(s.Revisions), s.Withheld, s.Source.Content(), policiesOf(s))
}

func samePolicies(a, b *v1alpha1.Release) bool {
	return a == b || a != nil && reflect.DeepEqual(policiesOf(&a.Spec.Snapshot), policiesOf(&b.Spec.Snapshot))
}

func policiesOf(s *v1alpha1.Snapshot) map[string]v1alpha1.SyncPolicy {
	policies := map[string]v1alpha1.SyncPolicy{}
	for _, policy := range s.SyncPolicies {
		policy.Destination = nil
		policies[policy.Name] = policy
	}
	return policies
}

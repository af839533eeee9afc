package track

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// Summary is where an Application stands.
type Summary struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	State
	// Release is the number of the latest Release.
	Release  int32  `json:"release,omitempty"`
	Revision string `json:"revision,omitempty"`
	Wave     string `json:"wave,omitempty"`
	// Updated is how many of the Clusters serve the latest Release.
	Updated  int            `json:"updated"`
	Clusters int            `json:"clusters"`
	Hold     *v1alpha1.Hold `json:"hold,omitempty"`
}

// Application is all that there is to show of one Application.
type Application struct {
	Summary
	// Targets are in the order of their waves.
	Targets []Target `json:"targets"`
	// Releases are newest first.
	Releases []Release `json:"releases"`
}

// Release is one entry of an Application's history.
type Release struct {
	Number   int32  `json:"number"`
	Revision string `json:"revision"`
	State
	Revisions  []v1alpha1.Revision `json:"revisions"`
	CreatedAt  metav1.Time         `json:"createdAt"`
	FinishedAt *metav1.Time        `json:"finishedAt,omitempty"`
	// Good says that the release once passed every wave.
	Good     bool                     `json:"good,omitempty"`
	Fallback int32                    `json:"fallback,omitempty"`
	Failure  *v1alpha1.ReleaseFailure `json:"failure,omitempty"`
	Waves    []Wave                   `json:"waves,omitempty"`
	Journal  []v1alpha1.JournalEntry  `json:"journal,omitempty"`
}

// Wave is the progress of one wave.
type Wave struct {
	v1alpha1.WaveStatus
	Tone Tone `json:"tone"`
}

// Target is one sync policy on one cluster, as it stands with the latest Release.
type Target struct {
	Cluster string `json:"cluster"`
	Policy  string `json:"policy"`
	Fleet   string `json:"fleet,omitempty"`
	Wave    string `json:"wave,omitempty"`
	State
	Held   bool  `json:"held,omitempty"`
	Weight int32 `json:"weight"`
	// Wanted and Serving are numbers of Releases, and Revision is that of Serving.
	Wanted     int32                     `json:"wanted,omitempty"`
	Serving    int32                     `json:"serving,omitempty"`
	Revision   string                    `json:"revision,omitempty"`
	Failure    *v1alpha1.TargetFailure   `json:"failure,omitempty"`
	StartedAt  *metav1.Time              `json:"startedAt,omitempty"`
	FinishedAt *metav1.Time              `json:"finishedAt,omitempty"`
	LastSeen   *metav1.Time              `json:"lastSeen,omitempty"`
	Workloads  []v1alpha1.WorkloadStatus `json:"workloads,omitempty"`
}

// View turns the objects into what people see.
func (o Objects) View() Application {
	app := Application{
		Namespace: o.Application.Namespace, Name: o.Application.Name,
		Targets:  make([]Target, 0, len(o.Targets)),
		Releases: make([]Release, 0, len(o.Releases)),
	}
	if hold := o.Application.Spec.Hold; hold != nil && (hold.All || len(hold.Clusters) > 0) {
		app.Hold = hold
	}
	for _, r := range o.Releases {
		app.Releases = append(app.Releases, viewRelease(r))
	}
	latest, order := &v1alpha1.Release{}, map[string]int{}
	if len(o.Releases) > 0 {
		latest = o.Latest()
		app.Release, app.Revision, app.Wave, app.State = latest.Spec.Number, app.Releases[0].Revision, latest.Status.Wave, app.Releases[0].State
	}
	if state, ok := o.ownState(); ok {
		app.State = state
	}
	for i, wave := range latest.Status.Waves {
		order[wave.Name] = i
	}
	behind := map[string]bool{}
	for _, t := range o.Targets {
		app.Targets = append(app.Targets, viewTarget(t, latest))
		behind[t.Spec.Cluster] = behind[t.Spec.Cluster] || !serves(t, latest.Spec.Number)
	}
	slices.SortFunc(app.Targets, func(a, b Target) int {
		return cmp.Or(cmp.Compare(order[a.Wave], order[b.Wave]), cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.Policy, b.Policy))
	})
	app.Clusters = len(behind)
	for _, late := range behind {
		if !late {
			app.Updated++
		}
	}
	return app
}

// ownState is the state of an Application whose latest Release does not tell the story.
func (o Objects) ownState() (State, bool) {
	app := o.Application
	ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ReadyCondition)
	switch {
	case app.DeletionTimestamp != nil && ready != nil:
		return State{PhaseDeleting, Busy, ready.Reason, ready.Message}, true
	case app.Status.ObservedGeneration != app.Generation || ready == nil:
		return State{PhasePending, Busy, "", "waiting for the controller to read the Application"}, true
	case ready.Reason == v1alpha1.ReasonInvalidSpec || ready.Reason == v1alpha1.ReasonForbidden:
		return State{PhaseInvalid, Bad, ready.Reason, ready.Message}, true
	case ready.Reason == v1alpha1.ReasonAwaitingSource && len(o.Releases) > 0 && o.Latest().Status.Reason == v1alpha1.ReasonAwaitingSource:
		return State{PhasePending, Busy, ready.Reason, ready.Message}, true // every release begins so
	case len(o.Releases) == 0,
		slices.Contains([]string{v1alpha1.ReasonAwaitingSource, v1alpha1.ReasonAwaitingFleet, v1alpha1.ReasonReconcileError}, ready.Reason):
		return State{PhasePending, Attention, ready.Reason, ready.Message}, true
	}
	return State{}, false
}

func viewRelease(r *v1alpha1.Release) Release {
	view := Release{
		Number: r.Spec.Number, Revision: shortRevision(r), Revisions: r.Spec.Snapshot.Revisions, State: releaseState(r),
		CreatedAt: r.CreationTimestamp, FinishedAt: r.Status.FinishedAt, Good: r.Status.SucceededAt != nil,
		Fallback: r.Status.Fallback, Failure: r.Status.Failure, Journal: r.Status.Journal,
	}
	for _, wave := range r.Status.Waves {
		view.Waves = append(view.Waves, Wave{wave, waveTone(wave.Phase, r.Status.Phase)})
	}
	return view
}

func shortRevision(r *v1alpha1.Release) string {
	var short []string
	for _, revision := range r.Spec.Snapshot.Revisions {
		short = append(short, revision.Short())
	}
	return strings.Join(short, ",")
}

func viewTarget(t *v1alpha1.Target, latest *v1alpha1.Release) Target {
	view := Target{
		Cluster: t.Spec.Cluster, Policy: t.Spec.Policy, Fleet: t.Spec.Fleet, Wave: t.Spec.Wave, Held: t.Spec.Held,
		Wanted: t.Spec.Release, Serving: t.Status.Serving, Revision: t.Status.ServingRevision, Weight: t.Status.Weight,
		LastSeen: t.Status.LastSeen, State: targetState(t, latest), Failure: failureOf(t, latest.Spec.Number),
	}
	if t.Status.Attempt == t.Spec.Attempt && (t.Spec.Release == latest.Spec.Number || t.Spec.Trial.Release == latest.Spec.Number || t.Status.Outcome == "") {
		view.StartedAt, view.FinishedAt, view.Workloads = t.Status.StartedAt, t.Status.FinishedAt, t.Status.Workloads
	}
	return view
}

// serves reports whether the release is in place on the target, and is meant to stay.
func serves(t *v1alpha1.Target, release int32) bool {
	return release > 0 && t.Spec.Release == release && (t.Status.Serving == release || t.Status.Phase == v1alpha1.TargetRemoved)
}

// failureOf is why that release failed on the target, or nil.
func failureOf(t *v1alpha1.Target, release int32) *v1alpha1.TargetFailure {
	retried := t.Spec.Purpose == v1alpha1.PurposeAdvance && t.Status.Attempt != t.Spec.Attempt
	if f := t.Status.Failure; f != nil && f.Release == release && !retried {
		return f
	}
	return nil
}

// Describe says what failed: the check with its value and its limit, or else the message.
func Describe(f v1alpha1.Failure) string {
	switch {
	case f.Value != "" && (!strings.Contains(f.Message, f.Check) || !strings.Contains(f.Message, f.Value)):
		return fmt.Sprintf("%s was %s, and the limit is %s", f.Check, f.Value, f.Limit)
	case !strings.Contains(f.Message, f.Check):
		return f.Check + ": " + f.Message
	}
	return cmp.Or(f.Message, f.Reason)
}

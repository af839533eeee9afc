package render

import (
	"cmp"
	"strings"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// FluxObject is an object for one of Flux's controllers on the hub, with its kind set.
type FluxObject interface {
	metav1.Object
	runtime.Object
	GetConditions() []metav1.Condition
}

const defaultSourceInterval = time.Minute

// pinnedInterval is long because a pinned source never changes. source-controller still fetches it again when it restarts.
var pinnedInterval = metav1.Duration{Duration: 24 * time.Hour}

// Tracker is a Flux source that follows a branch, tag or range.
type Tracker struct {
	// Policy names the sync policy whose chart it follows. It is empty for Git and OCI.
	Policy string
	Object FluxObject
}

// Trackers returns the sources that discover an Application's revisions, and the Helm repository that they read, if any.
func Trackers(app *v1alpha1.Application) (trackers []Tracker, repository FluxObject) {
	source := app.Spec.Source.DeepCopy()
	name := v1alpha1.UniqueName(63, app.Name, "source")
	switch git, oci := source.GitRepository, source.OCIRepository; {
	case git != nil:
		git.Interval = interval(&git.Interval, defaultSourceInterval)
		return []Tracker{{Object: named(&sourcev1.GitRepository{Spec: *git}, sourcev1.GitRepositoryKind, app, name)}}, nil
	case oci != nil:
		oci.Interval = new(interval(oci.Interval, defaultSourceInterval))
		return []Tracker{{Object: named(&sourcev1.OCIRepository{Spec: *oci}, sourcev1.OCIRepositoryKind, app, name)}}, nil
	}
	repository = helmRepository(app, *source)
	for _, policy := range app.Policies() {
		chart := helmChart(policy.Helm.Chart.Spec, sourcev1.HelmRepositoryKind, repository.GetName())
		chart.Spec.Interval = interval(policy.Helm.Chart.Spec.Interval, interval(&source.HelmRepository.Interval, defaultSourceInterval).Duration)
		chart.Spec.Suspend = source.HelmRepository.Suspend
		name := v1alpha1.UniqueName(63, app.Name, policy.Name, "source")
		trackers = append(trackers, Tracker{Policy: policy.Name, Object: named(chart, sourcev1.HelmChartKind, app, name)})
	}
	return trackers, repository
}

// Pins returns the immutable sources behind one policy of a snapshot. The last is the one that its Flux object names.
// All clusters share them, and so do all Releases of the same revision.
func Pins(app *v1alpha1.Application, snapshot *v1alpha1.Snapshot, policy *v1alpha1.SyncPolicy) []FluxObject {
	source, revision := snapshot.Source, snapshot.RevisionOf(policy.Name)
	content := v1alpha1.Digest(source.Content())
	if v1alpha1.Digest(app.Spec.Source.Content()) == content {
		source = app.Spec.Source // so that new credentials reach old revisions too
	}
	source = *source.DeepCopy()
	name := v1alpha1.UniqueName(63, app.Name, v1alpha1.Revision{ID: revision.ID}.Short(), v1alpha1.Digest(content, revision.ID))

	// A hash names its content, so the signature that the tracker verified needs no second check.
	var base FluxObject
	switch git, oci := source.GitRepository, source.OCIRepository; {
	case oci != nil:
		oci.Reference = &sourcev1.OCIRepositoryRef{Digest: revision.ID}
		oci.Interval, oci.Suspend, oci.Verify = new(pinnedInterval), false, nil
		return []FluxObject{named(&sourcev1.OCIRepository{Spec: *oci}, sourcev1.OCIRepositoryKind, app, name)}
	case git != nil:
		git.Reference = &sourcev1.GitRepositoryRef{Commit: revision.ID, Branch: branchOf(snapshot.Source.GitRepository.Reference, revision)}
		git.Interval, git.Suspend, git.Verification = pinnedInterval, false, nil
		base = named(&sourcev1.GitRepository{Spec: *git}, sourcev1.GitRepositoryKind, app, name)
	default:
		base = helmRepository(app, source)
	}
	if policy.Helm == nil {
		return []FluxObject{base}
	}
	chart := helmChart(policy.Helm.Chart.Spec, base.GetObjectKind().GroupVersionKind().Kind, base.GetName())
	if chart.Spec.Interval = pinnedInterval; source.HelmRepository != nil {
		chart.Spec.Version = revision.ID
	} else {
		// Helm upgrades only when the chart's version changes, and this puts the commit in it.
		chart.Spec.Version, chart.Spec.ReconcileStrategy = "", sourcev1.ReconcileStrategyRevision
	}
	name = v1alpha1.UniqueName(63, app.Name, "chart", v1alpha1.Digest(chart.Spec))
	return []FluxObject{base, named(chart, sourcev1.HelmChartKind, app, name)}
}

// branchOf returns the branch that a commit was found on, which spares the pin a clone of all the others.
func branchOf(followed *sourcev1.GitRepositoryRef, revision v1alpha1.Revision) string {
	if branch, ok := strings.CutPrefix(revision.Ref, "refs/heads/"); ok {
		return branch
	}
	if followed == nil || followed.Tag == "" && followed.SemVer == "" && followed.Name == "" {
		return revision.Ref
	}
	return ""
}

// helmRepository is named after its URL, so that the charts of earlier Releases keep theirs.
func helmRepository(app *v1alpha1.Application, source v1alpha1.ApplicationSource) FluxObject {
	spec := *source.HelmRepository
	spec.Interval = interval(&spec.Interval, defaultSourceInterval)
	if strings.HasPrefix(spec.URL, "oci://") {
		spec.Type = cmp.Or(spec.Type, sourcev1.HelmRepositoryTypeOCI)
	}
	name := v1alpha1.UniqueName(63, app.Name, "charts", v1alpha1.Digest(spec.URL))
	return named(&sourcev1.HelmRepository{Spec: spec}, sourcev1.HelmRepositoryKind, app, name)
}

func helmChart(spec v1alpha1.ChartSpec, sourceKind, sourceName string) *sourcev1.HelmChart {
	return &sourcev1.HelmChart{Spec: sourcev1.HelmChartSpec{
		Chart:                    spec.Chart,
		Version:                  spec.Version,
		SourceRef:                sourcev1.LocalHelmChartSourceReference{Kind: sourceKind, Name: sourceName},
		ValuesFiles:              spec.ValuesFiles,
		IgnoreMissingValuesFiles: spec.IgnoreMissingValuesFiles,
		Verify:                   chartVerification(spec.Verify),
	}}
}

func chartVerification(verify *v1alpha1.ChartVerification) *sourcev1.HelmChartVerification {
	if verify == nil {
		return nil
	}
	return &sourcev1.HelmChartVerification{Provider: verify.Provider, SecretRef: verify.SecretRef}
}

func named(source FluxObject, kind string, app *v1alpha1.Application, name string) FluxObject {
	source.GetObjectKind().SetGroupVersionKind(sourcev1.GroupVersion.WithKind(kind))
	return placed(source, app, name)
}

func placed(object FluxObject, app *v1alpha1.Application, name string) FluxObject {
	object.SetNamespace(app.Namespace)
	object.SetName(name)
	object.SetLabels(app.ChildLabels())
	return object
}

// interval takes 0s for "unset", as manifests written for other tools do. To Flux it would mean never.
func interval(given *metav1.Duration, fallback time.Duration) metav1.Duration {
	if given == nil || given.Duration == 0 {
		return metav1.Duration{Duration: fallback}
	}
	return *given
}

// Package source follows an Application's source through Flux, and keeps what each Release needs to be applied
// again: its pinned sources, and copies of the values that it only refers to.
package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/plan"
	"github.com/pennant-cd/pennant/pkg/redact"
	"github.com/pennant-cd/pennant/pkg/render"
)

// OwnerIndex finds objects in the cache by the Application that their label names.
const OwnerIndex = "application"

// ErrUnavailable is a source or a value that cannot be had yet. A watch says when it can.
var ErrUnavailable = errors.New("waiting for the source")

// Keeper keeps the sources and copies of Applications.
type Keeper struct {
	// Hub reads from the cache.
	Hub client.Client
	// Direct reads and writes Secrets and ConfigMaps, of which the cache has only the metadata.
	Direct client.Client
}

// Kinds returns an empty object of each kind that a Keeper makes.
func Kinds() []client.Object {
	return []client.Object{
		&sourcev1.GitRepository{}, &sourcev1.OCIRepository{}, &sourcev1.HelmRepository{}, &sourcev1.HelmChart{},
		Metadata(secretKind), Metadata(configMapKind),
	}
}

// Metadata returns an empty Secret or ConfigMap without its data.
func Metadata(kind string) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{APIVersion: corev1.SchemeGroupVersion.String(), Kind: kind}
}

// Observation is an Application as it stands.
type Observation struct {
	Snapshot v1alpha1.Snapshot
	// Outage is why the source cannot be asked for anything newer.
	Outage string
}

// Observe makes Flux follow the source, and returns what a Release made now would hold.
func (k Keeper) Observe(ctx context.Context, app *v1alpha1.Application) (seen Observation, err error) {
	seen.Snapshot = v1alpha1.Snapshot{
		Source: app.Spec.Source, SyncPolicies: app.Policies(),
		RestrictedAuthor: app.GetRestrictedAuthor(), HelmReleaseNames: render.GetHashedHelmReleaseNames(app),
	}
	trackers, repository := render.Trackers(app)
	if repository != nil {
		if repository, err = k.follow(ctx, app, repository); err != nil {
			return seen, err
		}
		seen.Outage = failure(repository)
	}
	var waits []error
	for _, tracker := range trackers {
		live, err := k.follow(ctx, app, tracker.Object)
		if err != nil {
			return seen, err
		}
		if seen.Outage == "" {
			seen.Outage = failure(live)
		}
		if artifact := artifactOf(live); artifact != nil {
			seen.Snapshot.Revisions = append(seen.Snapshot.Revisions, parseRevision(tracker.Policy, live, artifact.Revision))
		} else {
			waits = append(waits, unavailable(seen.Outage, "Flux has yet to fetch it"))
		}
	}
	if waits != nil {
		return seen, waits[0]
	}
	for i := range seen.Snapshot.SyncPolicies {
		policy := &seen.Snapshot.SyncPolicies[i]
		policy.ClearSuspend()
		if err := k.copyValues(ctx, app, policy); err != nil {
			return seen, err
		}
	}
	return seen, nil
}

// follow passes on a request, made on the Application, to fetch at once.
func (k Keeper) follow(ctx context.Context, app *v1alpha1.Application, tracker render.FluxObject) (render.FluxObject, error) {
	if requested, ok := app.Annotations[fluxmeta.ReconcileRequestAnnotation]; ok {
		tracker.SetAnnotations(map[string]string{fluxmeta.ReconcileRequestAnnotation: requested})
	}
	tracker.SetLabels(merged(tracker.GetLabels(), map[string]string{v1alpha1.TrackerLabel: "true"}))
	return k.ensure(ctx, app, tracker)
}

func (k Keeper) ensure(ctx context.Context, app *v1alpha1.Application, wanted render.FluxObject) (render.FluxObject, error) {
	wanted.SetOwnerReferences(app.AsOwner())
	return Ensure(ctx, k.Hub, wanted)
}

// Pin keeps the pinned sources of every Release, and returns ErrUnavailable until those of the latest can be applied.
// fetchErrors has, by Release number, why Flux has no artifact of that Release's revision and cannot fetch one.
func (k Keeper) Pin(ctx context.Context, app *v1alpha1.Application, history plan.History) (fetchErrors map[int32]string, err error) {
	return checkPins(app, history, func(pin render.FluxObject) (render.FluxObject, error) { return k.ensure(ctx, app, pin) })
}

// GetFetchErrors returns the fetchErrors of Pin, and writes nothing.
func (k Keeper) GetFetchErrors(ctx context.Context, app *v1alpha1.Application, history plan.History) map[int32]string {
	fetchErrors, _ := checkPins(app, history, func(pin render.FluxObject) (render.FluxObject, error) { // the caller waits for another reason
		return pin, client.IgnoreNotFound(k.Hub.Get(ctx, client.ObjectKeyFromObject(pin), pin))
	})
	return fetchErrors
}

func checkPins(app *v1alpha1.Application, history plan.History, getLive func(render.FluxObject) (render.FluxObject, error)) (fetchErrors map[int32]string, wait error) {
	fetchErrors = map[int32]string{}
	livePins := map[string]render.FluxObject{}
	for _, release := range slices.Backward(history) {
		snapshot, number := &release.Spec.Snapshot, release.Spec.Number
		for j := range snapshot.SyncPolicies {
			policy := &snapshot.SyncPolicies[j]
			for _, pin := range render.Pins(app, snapshot, policy) {
				id := identity(pin)
				if livePins[id] == nil {
					live, err := getLive(pin)
					if err != nil {
						return fetchErrors, err
					}
					livePins[id] = live
				}
				// A pin never changes, so an artifact is right whichever generation fetched it.
				live := livePins[id]
				if _, isIndex := live.(*sourcev1.HelmRepository); isIndex || live.(sourcev1.Source).GetArtifact() != nil {
					continue
				}
				if release == history.Latest() && wait == nil {
					wait = unavailable(failure(live), "Flux has yet to fetch the pinned revision")
				}
				if failure(live) != "" && fetchErrors[number] == "" {
					fetchErrors[number] = fmt.Sprintf("Flux cannot fetch revision %s of release %d (%s); restore that revision in the source, or release a newer one",
						snapshot.RevisionOf(policy.Name).ID, number, failure(live))
				}
			}
		}
	}
	return fetchErrors, wait
}

// AdoptOrphans makes the Application the owner of the sources and copies that an earlier one of its name left behind.
func (k Keeper) AdoptOrphans(ctx context.Context, app *v1alpha1.Application) error {
	return k.visitLabelledObjects(ctx, app, func(_ string, object client.Object) error { return k.adoptIfOrphaned(ctx, app, object) })
}

func (k Keeper) adoptIfOrphaned(ctx context.Context, app *v1alpha1.Application, object client.Object) error {
	// A user's own object may have the label too.
	annotations := object.GetAnnotations()
	if len(object.GetOwnerReferences()) > 0 || annotations[specAnnotation] == "" && annotations[originAnnotation] == "" {
		return nil
	}
	orphan := object.DeepCopyObject().(client.Object)
	object.SetOwnerReferences(app.AsOwner())
	return client.IgnoreNotFound(k.Direct.Patch(ctx, object, client.MergeFrom(orphan)))
}

// Prune deletes the sources and copies that neither the Application, as seen, nor any Release uses.
func (k Keeper) Prune(ctx context.Context, app *v1alpha1.Application, seen *v1alpha1.Snapshot, history plan.History) error {
	used := copiesIn(seen)
	trackers, repository := render.Trackers(app)
	for _, tracker := range trackers {
		used.Insert(identity(tracker.Object))
	}
	if repository != nil {
		used.Insert(identity(repository))
	}
	for _, release := range history {
		snapshot := &release.Spec.Snapshot
		used = used.Union(copiesIn(snapshot))
		for i := range snapshot.SyncPolicies {
			for _, pin := range render.Pins(app, snapshot, &snapshot.SyncPolicies[i]) {
				used.Insert(identity(pin))
			}
		}
	}
	return k.visitLabelledObjects(ctx, app, func(kind string, object client.Object) error {
		if !metav1.IsControlledBy(object, app) {
			return k.adoptIfOrphaned(ctx, app, object)
		}
		if used.Has(kind+"/"+object.GetName()) || object.GetDeletionTimestamp() != nil {
			return nil
		}
		return client.IgnoreNotFound(k.Direct.Delete(ctx, object))
	})
}

// visitLabelledObjects calls visit with each source, Secret and ConfigMap that has the Application's label.
func (k Keeper) visitLabelledObjects(ctx context.Context, app *v1alpha1.Application, visit func(kind string, object client.Object) error) error {
	for kind, list := range map[string]client.ObjectList{
		sourcev1.GitRepositoryKind: &sourcev1.GitRepositoryList{}, sourcev1.OCIRepositoryKind: &sourcev1.OCIRepositoryList{},
		sourcev1.HelmRepositoryKind: &sourcev1.HelmRepositoryList{}, sourcev1.HelmChartKind: &sourcev1.HelmChartList{},
		secretKind: metadataList(secretKind), configMapKind: metadataList(configMapKind),
	} {
		if err := k.Hub.List(ctx, list, client.InNamespace(app.Namespace), client.MatchingFields{OwnerIndex: app.Name}); err != nil {
			return err
		}
		if err := meta.EachListItem(list, func(item runtime.Object) error { return visit(kind, item.(client.Object)) }); err != nil {
			return err
		}
	}
	return nil
}

func metadataList(kind string) *metav1.PartialObjectMetadataList {
	return &metav1.PartialObjectMetadataList{TypeMeta: Metadata(kind + "List").TypeMeta}
}

func identity(object render.FluxObject) string {
	return object.GetObjectKind().GroupVersionKind().Kind + "/" + object.GetName()
}

// artifactOf returns what a tracker found with its present spec, or nil.
func artifactOf(tracker render.FluxObject) *fluxmeta.Artifact {
	stored := meta.FindStatusCondition(tracker.GetConditions(), sourcev1.ArtifactInStorageCondition)
	// Flux does not look at a suspended source, not even to note the suspension.
	suspended := specOf(tracker).FieldByName("Suspend").Bool()
	if stored == nil || stored.Status != metav1.ConditionTrue || stored.ObservedGeneration != tracker.GetGeneration() && !suspended {
		return nil
	}
	return tracker.(sourcev1.Source).GetArtifact()
}

// failure is why Flux cannot fetch a source. Ready alone would not do, as it turns Unknown during every retry.
func failure(source render.FluxObject) string {
	for _, c := range source.GetConditions() {
		failed := c.Type == sourcev1.FetchFailedCondition && c.Status == metav1.ConditionTrue ||
			c.Type == fluxmeta.ReadyCondition && c.Status == metav1.ConditionFalse
		if failed && c.ObservedGeneration == source.GetGeneration() {
			return fmt.Sprintf("%.1000s", redact.Text(c.Message))
		}
	}
	return ""
}

func unavailable(failure, otherwise string) error {
	if failure == "" {
		failure = otherwise
	}
	return fmt.Errorf("%w: %s", ErrUnavailable, failure)
}

// parseRevision reads Flux's main@sha1:HASH, TAG@sha256:HASH, or a chart's version.
func parseRevision(policy string, tracker render.FluxObject, reported string) v1alpha1.Revision {
	revision := v1alpha1.Revision{Policy: policy, ID: reported}
	if at := strings.LastIndexByte(reported, '@'); at >= 0 {
		revision.Ref, revision.ID = reported[:at], reported[at+1:]
	}
	switch tracker := tracker.(type) {
	case *sourcev1.GitRepository:
		revision.ID = revision.ID[strings.IndexByte(revision.ID, ':')+1:]
	case *sourcev1.HelmChart:
		// With values files, Flux repackages the chart and puts the HelmChart's generation in place of its build metadata.
		if len(tracker.Spec.ValuesFiles) > 0 {
			revision.ID, _, _ = strings.Cut(revision.ID, "+")
		}
	}
	return revision
}

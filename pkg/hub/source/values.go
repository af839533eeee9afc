package source

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

const (
	secretKind    = "Secret"
	configMapKind = "ConfigMap"
	// originAnnotation says which state of the original a copy was last found equal to, which spares reading it again.
	originAnnotation = "pennant.dev/copy-of"
)

// Reference is a policy's use of a Secret or ConfigMap.
type Reference struct {
	Kind string
	// Name points into the policy.
	Name *string
	// key is the one entry that is used, or empty for all.
	key      string
	optional bool
}

// References returns the policy's valuesFrom or substituteFrom.
func References(policy *v1alpha1.SyncPolicy) (references []Reference) {
	if helm := policy.Helm; helm != nil {
		for i := range helm.ValuesFrom {
			from := &helm.ValuesFrom[i]
			references = append(references, Reference{from.Kind, &from.Name, from.GetValuesKey(), from.Optional})
		}
	} else if build := policy.Kustomization.PostBuild; build != nil {
		for i := range build.SubstituteFrom {
			from := &build.SubstituteFrom[i]
			references = append(references, Reference{from.Kind, &from.Name, "", from.Optional})
		}
	}
	return references
}

func copiesIn(snapshot *v1alpha1.Snapshot) sets.Set[string] {
	copies := sets.New[string]()
	for i := range snapshot.SyncPolicies {
		for _, reference := range References(&snapshot.SyncPolicies[i]) {
			copies.Insert(reference.Kind + "/" + *reference.Name)
		}
	}
	return copies
}

// copyValues points the policy at immutable copies. An optional reference to nothing is dropped, so that the object
// cannot reach some clusters, and not others, by appearing in the middle of a release.
func (k Keeper) copyValues(ctx context.Context, app *v1alpha1.Application, policy *v1alpha1.SyncPolicy) error {
	for _, reference := range References(policy) {
		name, err := k.copyOf(ctx, app, reference)
		switch {
		case err != nil:
			return err
		case name == "" && !reference.optional:
			what := reference.Kind + " " + app.Namespace + "/" + *reference.Name
			if reference.key != "" {
				what += " with the key " + reference.key
			}
			return fmt.Errorf("%w: sync policy %s needs %s; create it, or mark the reference optional", ErrUnavailable, policy.Name, what)
		}
		*reference.Name = name
	}
	if helm := policy.Helm; helm != nil {
		helm.ValuesFrom = slices.DeleteFunc(helm.ValuesFrom, func(from fluxmeta.ValuesReference) bool { return from.Name == "" })
	} else if build := policy.Kustomization.PostBuild; build != nil {
		build.SubstituteFrom = slices.DeleteFunc(build.SubstituteFrom, func(from kustomizev1.SubstituteReference) bool { return from.Name == "" })
	}
	return nil
}

// copyOf returns the name of a copy of what the reference holds now, or nothing if the object or its key is missing.
func (k Keeper) copyOf(ctx context.Context, app *v1alpha1.Application, reference Reference) (string, error) {
	key, known, copies := client.ObjectKey{Namespace: app.Namespace, Name: *reference.Name}, Metadata(reference.Kind), metadataList(reference.Kind)
	if err := k.Hub.Get(ctx, key, known); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	if err := k.Hub.List(ctx, copies, client.InNamespace(app.Namespace), client.MatchingFields{OwnerIndex: app.Name}); err != nil {
		return "", err
	}
	origin := func(original client.Object) string {
		return fmt.Sprintf("%s/%s@%s", original.GetUID(), reference.key, original.GetResourceVersion())
	}
	// An earlier Application of this name may have left a copy, which has no owner until it is adopted. The newest wins.
	matching := slices.DeleteFunc(copies.Items, func(found metav1.PartialObjectMetadata) bool {
		return found.Annotations[originAnnotation] != origin(known) || len(found.OwnerReferences) > 0 && !metav1.IsControlledBy(&found, app)
	})
	if len(matching) > 0 {
		return slices.MaxFunc(matching, func(a, b metav1.PartialObjectMetadata) int {
			return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
		}).Name, nil
	}

	original, duplicate, err := k.read(ctx, key, reference)
	if duplicate == nil {
		return "", client.IgnoreNotFound(err)
	}
	// The name is public. The original's UID keeps it from confirming a guess at a Secret's data.
	duplicate.SetName(v1alpha1.UniqueName(63, app.Name, "values", v1alpha1.Digest(app.UID, original.GetUID(), reference.key, duplicate)))
	duplicate.SetNamespace(app.Namespace)
	duplicate.SetLabels(app.ChildLabels())
	duplicate.SetOwnerReferences(app.AsOwner())
	duplicate.SetAnnotations(map[string]string{originAnnotation: origin(original)})
	if err = k.Direct.Create(ctx, duplicate); apierrors.IsAlreadyExists(err) {
		note := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%q}}}`, originAnnotation, origin(original))
		err = k.Direct.Patch(ctx, duplicate, client.RawPatch(types.MergePatchType, note))
	}
	return duplicate.GetName(), err
}

// read returns the original, and an immutable object of the same kind with the data that the reference uses.
func (k Keeper) read(ctx context.Context, key client.ObjectKey, reference Reference) (original, duplicate client.Object, err error) {
	if reference.Kind == secretKind {
		secret := &corev1.Secret{}
		if err = k.Direct.Get(ctx, key, secret); err == nil && narrow(secret.Data, reference.key) {
			duplicate = &corev1.Secret{Data: secret.Data, Immutable: new(true)}
		}
		return secret, duplicate, err
	}
	config := &corev1.ConfigMap{}
	if err = k.Direct.Get(ctx, key, config); err == nil && narrow(config.Data, reference.key) {
		duplicate = &corev1.ConfigMap{Data: config.Data, Immutable: new(true)}
	}
	return config, duplicate, err
}

// narrow leaves only the key, if one is given, and reports whether data has it.
func narrow[V any](data map[string]V, key string) bool {
	if key == "" {
		return true
	}
	maps.DeleteFunc(data, func(other string, _ V) bool { return other != key })
	return len(data) == 1
}

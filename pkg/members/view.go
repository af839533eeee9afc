package members

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// View is a cache of one kind in each cluster. The first read in a cluster starts the watch there, so a kind that
// nobody uses costs nothing. A read fails rather than answer from a cache that is known to be behind; like any
// informer's, the cache can lag a write by a moment. Objects have no managed fields.
type View[T client.Object] struct {
	object  T
	list    client.ObjectList
	options []client.ListOption
	// existenceOnly suppresses the notifications of updates.
	existenceOnly bool

	mu        sync.RWMutex
	listeners []func(Key, T)
}

// NewView describes a cache of the objects that options select. An unstructured or metadata-only object and list
// must have their kinds set.
func NewView[T client.Object](object T, list client.ObjectList, options ...client.ListOption) *View[T] {
	return &View[T]{object: object, list: list, options: options}
}

// NewExistenceView describes a cache of a kind's metadata, whose Source reports only creations and deletions.
func NewExistenceView(kind schema.GroupVersionKind, options ...client.ListOption) *View[*metav1.PartialObjectMetadata] {
	apiVersion := kind.GroupVersion().String()
	view := NewView(&metav1.PartialObjectMetadata{APIVersion: apiVersion, Kind: kind.Kind},
		&metav1.PartialObjectMetadataList{APIVersion: apiVersion, Kind: kind.Kind + "List"}, options...)
	view.existenceOnly = true
	return view
}

// Get returns a copy of one object, or a NotFound error.
func (v *View[T]) Get(ctx context.Context, conn *Conn, name client.ObjectKey) (object T, err error) {
	m, err := v.mirror(ctx, conn)
	if err != nil {
		return object, err
	}
	item, found, _ := m.GetByKey(toolscache.NewObjectName(name.Namespace, name.Name).String())
	if !found {
		return object, apierrors.NewNotFound(m.resource, name.Name)
	}
	return item.(T).DeepCopyObject().(T), nil
}

// List returns copies of the objects that keep accepts, in order. A nil keep accepts all; it must change nothing.
func (v *View[T]) List(ctx context.Context, conn *Conn, keep func(T) bool) ([]T, error) {
	m, err := v.mirror(ctx, conn)
	if err != nil {
		return nil, err
	}
	var objects []T
	for _, item := range m.List() {
		if object := item.(T); keep == nil || keep(object) {
			objects = append(objects, object.DeepCopyObject().(T))
		}
	}
	slices.SortFunc(objects, func(a, b T) int {
		return cmp.Or(strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
	})
	return objects, nil
}

// Source wakes a controller when an object comes, changes or goes. An update is mapped in its old and its new state,
// once for each Key that shares the connection. affected must not block, nor change the object.
func (v *View[T]) Source(affected func(context.Context, Key, T) []reconcile.Request) source.Source {
	return source.Func(func(ctx context.Context, q queue) error {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.listeners = append(v.listeners, func(key Key, object T) {
			for _, request := range affected(ctx, key, object) {
				q.Add(request)
			}
		})
		return nil
	})
}

func (v *View[T]) mirror(ctx context.Context, conn *Conn) (*mirror, error) {
	if err := conn.check(); err != nil {
		return nil, err
	}
	conn.mu.Lock()
	m := conn.mirrors[v]
	if m == nil {
		var err error
		if m, err = startMirror(conn, v.object, v.list, v.options, v.existenceOnly, v.notify); err != nil {
			conn.mu.Unlock()
			return nil, err
		}
		conn.mirrors[v] = m
	}
	conn.mu.Unlock()
	return m, m.current(ctx)
}

func (v *View[T]) notify(keys []Key, object any) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	for _, key := range keys {
		for _, tell := range v.listeners {
			tell(key, object.(T))
		}
	}
}

package members

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// mirror is a View's cache in one cluster. It is a reflector's store rather than an informer, because an informer
// goes on answering after its watch has failed, and polls for a kind that is missing.
type mirror struct {
	toolscache.Store
	conn          *Conn
	resource      schema.GroupResource
	notify        func([]Key, any)
	existenceOnly bool

	// tried is closed when the first list has ended, well or not.
	tried chan struct{}
	once  sync.Once
	mu    sync.RWMutex
	err   error
}

func startMirror(conn *Conn, object client.Object, list client.ObjectList, options []client.ListOption, existenceOnly bool, notify func([]Key, any)) (*mirror, error) {
	kind, err := conn.GroupVersionKindFor(object)
	if err != nil {
		return nil, err
	}
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	m := &mirror{
		Store: toolscache.NewStore(toolscache.MetaNamespaceKeyFunc),
		conn:  conn, resource: resource.GroupResource(), notify: notify, existenceOnly: existenceOnly, tried: make(chan struct{}),
	}
	with := func(raw metav1.ListOptions) *client.ListOptions {
		return (&client.ListOptions{Raw: &raw, Limit: raw.Limit, Continue: raw.Continue}).ApplyOptions(options)
	}
	go m.run(conn.ctx, object, &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, raw metav1.ListOptions) (runtime.Object, error) {
			page := list.DeepCopyObject().(client.ObjectList)
			return page, conn.watcher.List(ctx, page, with(raw))
		},
		WatchFuncWithContext: func(ctx context.Context, raw metav1.ListOptions) (watch.Interface, error) {
			return conn.watcher.Watch(ctx, list.DeepCopyObject().(client.ObjectList), with(raw))
		},
	})
	return m, nil
}

func (m *mirror) run(ctx context.Context, object client.Object, source toolscache.ListerWatcher) {
	const soon, atLeisure = 100 * time.Millisecond, 30 * time.Second
	for pause := soon; ctx.Err() == nil; pause = min(2*pause, atLeisure) {
		started := time.Now()
		// A new reflector lists afresh. An old one would first retry a resource version that may have expired.
		err := toolscache.NewReflector(source, object, m, 0).ListAndWatchWithContext(ctx)
		_, refused := errors.AsType[*apierrors.StatusError](err)
		switch {
		case ctx.Err() != nil:
			return
		case apierrors.IsNotFound(err):
			m.setErr(fmt.Errorf("%w: %s", ErrKindMissing, m.resource))
			m.awaitCRD(ctx)
		case refused:
			m.setErr(fmt.Errorf("%w: %w", ErrNotWatched, err))
		case err != nil:
			m.setErr(fmt.Errorf("%w %s: %w", ErrNotWatched, m.resource, m.conn.link.explain(err)))
		default:
			// The watch has ended. The next list says whether anything is wrong.
			m.setErr(ErrConnecting)
		}
		if time.Since(started) > atLeisure {
			pause = soon
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// CRDMetadata returns an empty CustomResourceDefinition and list of them, without their bulky specs.
func CRDMetadata() (*metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList) {
	const version = "apiextensions.k8s.io/v1"
	return &metav1.PartialObjectMetadata{APIVersion: version, Kind: "CustomResourceDefinition"},
		&metav1.PartialObjectMetadataList{APIVersion: version, Kind: "CustomResourceDefinitionList"}
}

// Trim drops what no cache of the hub's is read for. The last applied configuration of an object that is watched by
// its metadata alone would bring the whole object back, a Secret's data included.
func Trim(item any) (any, error) {
	if object, ok := item.(client.Object); ok {
		object.SetManagedFields(nil)
	}
	if partial, ok := item.(*metav1.PartialObjectMetadata); ok {
		delete(partial.Annotations, corev1.LastAppliedConfigAnnotation)
	}
	return item, nil
}

// awaitCRD returns when the kind's CRD exists, or cannot be watched.
func (m *mirror) awaitCRD(ctx context.Context) {
	_, crds := CRDMetadata()
	w, err := m.conn.watcher.Watch(ctx, crds, client.MatchingFields{"metadata.name": m.resource.String()})
	if err == nil {
		<-w.ResultChan()
		w.Stop()
	}
}

// current returns nil if the cache can be trusted.
func (m *mirror) current(ctx context.Context) error {
	select {
	case <-m.tried:
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(m.conn.link.pool.Timing.Patience):
		return ErrSlow
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.err
}

func (m *mirror) setErr(err error) {
	m.mu.Lock()
	changed := fmt.Sprint(err) != fmt.Sprint(m.err)
	m.err = err
	m.mu.Unlock()
	m.once.Do(func() { close(m.tried) })
	if changed {
		m.conn.link.signal()
	}
}

func (m *mirror) changed(objects ...any) {
	keys := m.conn.link.pool.keysOf(m.conn.link)
	for _, object := range objects {
		if object != nil {
			m.notify(keys, object)
		}
	}
}

func (m *mirror) Add(object any) error { return m.Update(object) }

func (m *mirror) Update(object any) error {
	_, _ = Trim(object)
	old, _, _ := m.Get(object)
	if old == nil || !m.existenceOnly {
		defer m.changed(old, object)
	}
	return m.Store.Update(object)
}

func (m *mirror) Delete(object any) error {
	defer m.changed(object)
	return m.Store.Delete(object)
}

func (m *mirror) Replace(objects []any, resourceVersion string) error {
	for _, object := range objects {
		_, _ = Trim(object)
	}
	old := m.List()
	if err := m.Store.Replace(objects, resourceVersion); err != nil {
		return err
	}
	m.setErr(nil)
	m.changed(append(old, objects...)...)
	return nil
}

// Package observe reads what a member cluster shows of one workload.
package observe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/preflight"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// Observer reads past the cache. A verdict compares objects of several kinds, and their caches lag by different
// amounts. Only pods, and whether a namespace has any HPA, come from the cache: no verdict rests on them.
type Observer struct {
	Live, Cache client.Reader
}

// State is the facts, and the objects that the agent writes to act on them.
type State struct {
	verdict.Facts
	ServiceName string
	// Service is nil until it exists.
	Service *corev1.Service
	// Autoscalers are all HPAs of the namespace.
	Autoscalers []autoscalingv2.HorizontalPodAutoscaler
	// Autoscaler is the user's HPA for the target, if there is one.
	Autoscaler *autoscalingv2.HorizontalPodAutoscaler
}

// Observe reads a WorkloadRollout and everything that its verdict depends on.
func (o Observer) Observe(ctx context.Context, key client.ObjectKey) (*State, error) {
	s := &State{Rollout: &v1alpha1.WorkloadRollout{}}
	if err := o.Live.Get(ctx, key, s.Rollout); err != nil {
		return nil, err
	}
	if s.Rollout.DecodeError != "" {
		return nil, fmt.Errorf("WorkloadRollout %s cannot be decoded; correct this value: %s", key, s.Rollout.DecodeError)
	}
	// The Canary comes first, so that the workloads are no older than the phase. The config comes after the target,
	// which Flux applies last.
	for _, read := range []func(context.Context, *State) error{o.canary, o.workloads, o.configs, o.service, o.autoscalers} {
		if err := read(ctx, s); err != nil {
			return nil, fmt.Errorf("reading the state of %s: %w", key, err)
		}
	}
	var err error
	s.Pods, err = Pods(ctx, o.Cache, key)
	s.Now = time.Now()
	return s, err
}

// Key is the key of an object beside the workload.
func (s *State) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Rollout.Namespace, Name: name}
}

// Find reads into object and returns it, or nil if it does not exist.
func Find[T client.Object](ctx context.Context, r client.Reader, key client.ObjectKey, object T) (found T, err error) {
	if err := r.Get(ctx, key, object); err != nil {
		return found, client.IgnoreNotFound(err)
	}
	return object, nil
}

// Object is an empty object of a kind.
func Object(apiVersion, kind string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
}

func (o Observer) canary(ctx context.Context, s *State) (err error) {
	s.Canary, err = Find(ctx, o.Live, s.Key(s.Rollout.Name), &flaggerv1.Canary{})
	return err
}

func (o Observer) workloads(ctx context.Context, s *State) (err error) {
	kind := s.Rollout.Spec.Canary.TargetRef.Kind
	if s.Canary != nil && !s.Foreign() {
		kind = s.Canary.Spec.TargetRef.Kind
	}
	read := func(name string) (*workload.Workload, error) {
		raw, err := Find(ctx, o.Live, s.Key(name), Object(appsv1.SchemeGroupVersion.String(), kind))
		if raw == nil {
			return nil, err
		}
		return workload.Read(raw)
	}
	if s.Target, err = read(s.Rollout.Name); err != nil {
		return err
	}
	s.Primary, err = read(s.Rollout.Name + workload.PrimarySuffix)
	return err
}

// ConfigObject is an empty object for a reference.
func ConfigObject(ref workload.ConfigRef) client.Object {
	if ref.Kind == "Secret" {
		return &corev1.Secret{}
	}
	return &corev1.ConfigMap{}
}

func (o Observer) configs(ctx context.Context, s *State) error {
	if s.Target == nil {
		return nil
	}
	var ofPrimary []workload.ConfigRef
	if s.Primary != nil {
		ofPrimary = s.Primary.ConfigRefs()
	}
	read := func(ref workload.ConfigRef) (config workload.Config, tracked bool, err error) {
		object, err := Find(ctx, o.Live, s.Key(ref.Name), ConfigObject(ref))
		if object != nil {
			config, tracked = workload.ReadConfig(object)
		}
		return config, tracked, err
	}
	s.ConfigPromoted = true
	for _, ref := range s.Target.ConfigRefs() {
		config, tracked, err := read(ref)
		if err != nil {
			return err
		}
		if tracked {
			s.Configs = append(s.Configs, config)
		}
		// A primary that has no copy reads the original.
		if config.Name != "" && slices.Contains(ofPrimary, ref.Primary()) {
			promoted, _, err := read(ref.Primary())
			if err != nil {
				return err
			}
			s.ConfigPromoted = s.ConfigPromoted && tracked && promoted.Digest == config.Digest
		}
	}
	return nil
}

func (o Observer) service(ctx context.Context, s *State) (err error) {
	named := s.Rollout.Spec.Canary.Service.Name
	switch {
	case s.Canary != nil:
		s.ServiceName, _, _ = s.Canary.GetServiceNames()
	case named == "" && s.Target != nil:
		var services corev1.ServiceList
		if err := o.Live.List(ctx, &services, client.InNamespace(s.Rollout.Namespace)); err != nil {
			return err
		}
		s.ServiceName = preflight.ServiceName(s.Target, services.Items)
	default:
		s.ServiceName = cmp.Or(named, s.Rollout.Name)
	}
	s.Service, err = Find(ctx, o.Live, s.Key(s.ServiceName), &corev1.Service{})
	s.Switched = s.Service == nil || !workload.Held(s.Service) && !workload.OwnedByCanary(s.Service)
	return err
}

func (o Observer) autoscalers(ctx context.Context, s *State) error {
	// Most namespaces have none, and a consistent list can wait a tenth of a second for the API server's cache.
	known := &metav1.PartialObjectMetadataList{APIVersion: "autoscaling/v2", Kind: "HorizontalPodAutoscalerList"}
	if err := o.Cache.List(ctx, known, client.InNamespace(s.Rollout.Namespace)); err != nil || len(known.Items) == 0 && s.Rollout.Spec.Autoscale == nil {
		return err
	}
	var list autoscalingv2.HorizontalPodAutoscalerList
	if err := o.Live.List(ctx, &list, client.InNamespace(s.Rollout.Namespace)); err != nil {
		return err
	}
	s.Autoscalers = list.Items
	if s.Rollout.Spec.Canary.AutoscalerRef != nil {
		return nil
	}
	if own := preflight.Autoscalers(list.Items, workload.Deployment, s.Rollout.Name); len(own) > 0 {
		s.Autoscaler = &own[0]
		declared := DeclaredBounds(s.Autoscaler)
		s.Bounds = &verdict.Bounds{Min: ptr.Deref(declared.MinReplicas, 1), Max: ptr.Deref(declared.MaxReplicas, 1)}
	}
	if policy := s.Rollout.Spec.Autoscale; policy != nil {
		s.Bounds = &verdict.Bounds{Min: ptr.Deref(policy.MinReplicas, 1), Max: policy.MaxReplicas}
	}
	return nil
}

// DeclaredBounds are the bounds of an HPA as its deployer wrote them.
func DeclaredBounds(hpa *autoscalingv2.HorizontalPodAutoscaler) workload.Declared {
	declared := workload.Declared{MinReplicas: hpa.Spec.MinReplicas}
	if workload.Held(hpa) {
		declared = workload.DeclaredOn(hpa)
	}
	declared.MaxReplicas = cmp.Or(declared.MaxReplicas, new(hpa.Spec.MaxReplicas))
	return declared
}

const podsByWorkload = "workload"

// IndexPods prepares a cache for Pods.
func IndexPods(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &corev1.Pod{}, podsByWorkload, func(o client.Object) []string {
		name, _ := workload.OfPod(o.(*corev1.Pod))
		return []string{name}
	})
}

// Pods lists the live, stamped pods of a workload and its primary, by name. They belong to the cache.
func Pods(ctx context.Context, cache client.Reader, key client.ObjectKey) ([]*corev1.Pod, error) {
	var list corev1.PodList
	err := cache.List(ctx, &list, client.InNamespace(key.Namespace), client.MatchingFields{podsByWorkload: key.Name}, client.UnsafeDisableDeepCopy)
	var pods []*corev1.Pod
	for i := range list.Items {
		if pod := &list.Items[i]; pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded {
			pods = append(pods, pod)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods, err
}

package target

import (
	"context"
	"fmt"
	"strconv"
	"time"

	fluxmeta "github.com/fluxcd/pkg/apis/meta"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// recheckPause is the time between looks at a Helm release that lacks pods at the end of a soak.
const recheckPause = 5 * time.Second

// recheck answers the plan's question whether the cluster is still healthy. Workloads with a rollout have just been
// read. For the others Flux has to be asked, and then to be heard; where nothing may be written, its last word has to do.
func (s *scope) recheck(ctx context.Context, want *wanted, write bool) error {
	status := &s.target.Status
	if status.Rechecked >= s.spec.Recheck || status.Outcome != v1alpha1.OutcomePassed || status.Unhealthy != "" || write && status.OutageRetryRequest != "" {
		return nil
	}
	request := "recheck-" + strconv.FormatInt(s.spec.Recheck, 10)
	switch flux := syncerOf(s.flux); {
	case flux.helm:
		if lacking, err := s.lackingPods(ctx, want); err != nil || lacking != "" {
			s.awaitPods(lacking, want.timeout)
			return err
		}
	case !write || !flux.checks || flux.suspended:
	case s.flux.GetAnnotations()[fluxmeta.ReconcileRequestAnnotation] != request:
		return s.annotateFlux(ctx, map[string]string{fluxmeta.ReconcileRequestAnnotation: request})
	case flux.handled != request || !meta.IsStatusConditionTrue(s.flux.GetConditions(), fluxmeta.ReadyCondition):
		return nil
	}
	status.Rechecked = s.spec.Recheck
	return nil
}

// awaitPods gives a workload as long to recover as Flux's health check would.
func (s *scope) awaitPods(lacking string, timeout time.Duration) {
	if status := &s.target.Status; lacking != "" && s.lasted(timeout, metav1.Unix(s.spec.Recheck, 0)) {
		status.Unhealthy = lacking
		s.show(status.Phase, v1alpha1.ReasonUnhealthy, lacking)
	} else {
		s.requeueAfter(recheckPause)
	}
}

// lackingPods describes a workload of the Helm release that has too few pods. Helm looks only while it upgrades.
func (s *scope) lackingPods(ctx context.Context, want *wanted) (string, error) {
	if s.conn == nil {
		return "", nil
	}
	member, err := s.conn.As(want.user)
	if err != nil {
		return "", err
	}
	inventory, _ := inventoryOf(s.flux)
	for _, w := range listWorkloadsWithoutRollout(inventory, want) {
		available, wanted, err := countPods(ctx, member, w.Kind, client.ObjectKey{Namespace: w.Namespace, Name: w.Name})
		if client.IgnoreNotFound(err) != nil {
			return "", err
		}
		if available < wanted {
			return fmt.Sprintf("%s %s/%s has %d of %d pods available", w.Kind, w.Namespace, w.Name, available, wanted), nil
		}
	}
	return "", nil
}

func countPods(ctx context.Context, member client.Reader, kind string, key client.ObjectKey) (available, wanted int32, err error) {
	switch kind {
	case v1alpha1.KindDeployment:
		var d appsv1.Deployment
		err = member.Get(ctx, key, &d)
		return d.Status.AvailableReplicas, ptr.Deref(d.Spec.Replicas, 1), err
	case "StatefulSet":
		var set appsv1.StatefulSet
		err = member.Get(ctx, key, &set)
		return set.Status.AvailableReplicas, ptr.Deref(set.Spec.Replicas, 1), err
	case v1alpha1.KindDaemonSet:
		var set appsv1.DaemonSet
		err = member.Get(ctx, key, &set)
		return set.Status.NumberAvailable, set.Status.DesiredNumberScheduled, err
	default:
		return 0, 0, nil
	}
}

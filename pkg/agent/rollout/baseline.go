package rollout

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/agent/observe"
	"github.com/pennant-cd/pennant/pkg/verdict"
	"github.com/pennant-cd/pennant/pkg/workload"
)

// The baseline is the last promoted pod template. The primary is no record of it: Flagger rewrites what it copies, and
// a failed promotion leaves the failed template there. It is kept in a Secret because templates can hold credentials.
const baselineKey = "template.json"

func baselineName(s *observe.State) string { return s.Rollout.Name + "-pennant-baseline" }

func (r *Reconciler) saveBaseline(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if !d.SaveBaseline {
		return nil
	}
	template, err := json.Marshal(workload.BareTemplate(s.Target.Raw))
	if err != nil {
		return err
	}
	return r.Client.Apply(ctx, corev1ac.Secret(baselineName(s), s.Rollout.Namespace).
		WithLabels(map[string]string{v1alpha1.WorkloadLabel: s.Rollout.Name}).
		WithData(map[string][]byte{baselineKey: template}), client.ForceOwnership)
}

// loadBaseline returns nil if the target has that template already.
func (r *Reconciler) loadBaseline(ctx context.Context, s *observe.State) (template any, err error) {
	if s.Rollout.Status.Origin.Template == s.Target.Digest {
		return nil, nil
	}
	var secret corev1.Secret
	if err := r.Client.Get(ctx, s.Key(baselineName(s)), &secret); err != nil {
		return nil, fmt.Errorf("the last promoted template is lost; put it back in %s to finish the hand-back: %w", s.Target, err)
	}
	err = json.Unmarshal(secret.Data[baselineKey], &template)
	return template, err
}

func (r *Reconciler) deleteBaseline(ctx context.Context, s *observe.State) error {
	return client.IgnoreNotFound(r.Client.Delete(ctx, &corev1.Secret{Namespace: s.Rollout.Namespace, Name: baselineName(s)}))
}

// restoreConfig writes the promoted config, which is in Flagger's copies, back to the originals.
func (r *Reconciler) restoreConfig(ctx context.Context, s *observe.State, d *verdict.Decision) error {
	if !d.RestoreBaseline || s.Primary == nil || !s.Initialized() {
		return nil
	}
	for _, ref := range s.Primary.ConfigRefs() {
		promoted, err := observe.Find(ctx, r.Client, s.Key(ref.Name), observe.ConfigObject(ref))
		if err != nil {
			return err
		}
		if promoted == nil || !workload.OwnedByCanary(promoted) {
			continue
		}
		original := observe.ConfigObject(ref)
		original.SetNamespace(s.Rollout.Namespace)
		original.SetName(strings.TrimSuffix(ref.Name, workload.PrimarySuffix))
		if _, err := controllerutil.CreateOrUpdate(ctx, r.Client, original, func() error {
			switch o := original.(type) {
			case *corev1.ConfigMap:
				o.Data = promoted.(*corev1.ConfigMap).Data
			case *corev1.Secret:
				o.Type, o.Data = promoted.(*corev1.Secret).Type, promoted.(*corev1.Secret).Data
			}
			return nil
		}); err != nil {
			return fmt.Errorf("restoring %s: %w", ref, err)
		}
	}
	return nil
}

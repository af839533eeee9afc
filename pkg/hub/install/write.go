package install

import (
	"context"
	"fmt"
	"slices"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

func (v *visit) apply(ctx context.Context, components []component) error {
	for _, c := range components {
		into := v.conn.Client
		if c.onHub {
			into = v.hub
		}
		for _, object := range c.bundle {
			fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
			if err != nil {
				return err
			}
			delete(fields, "status")
			configuration := client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields})
			if err := into.Apply(ctx, configuration, client.FieldOwner("pennant-install"), client.ForceOwnership); err != nil {
				return fmt.Errorf("installing %s: %w", c.name, err)
			}
		}
	}
	return nil
}

// remove deletes a bundle from the member. Namespaces and CRDs stay, since they may hold what is not the Fleet's.
// The Deployment goes last, because it is the mark that the rest is the Fleet's.
func (v *visit) remove(ctx context.Context, b bundle) error {
	last := len(b) - 1
	order := slices.Clone(b)
	slices.Reverse(order[:last])
	for _, object := range order {
		if kind := object.GetObjectKind().GroupVersionKind().Kind; kind == "Namespace" || kind == "CustomResourceDefinition" {
			continue
		}
		if err := v.conn.Delete(ctx, object.DeepCopyObject().(client.Object)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("uninstalling: %w", err)
		}
	}
	return nil
}

// removeLoader leaves the loader's NetworkPolicy until its pods have been told to stop.
func (v *visit) removeLoader(ctx context.Context) error {
	if err := v.conn.Delete(ctx, v.seen.loader); client.IgnoreNotFound(err) != nil {
		return err
	}
	return v.remove(ctx, loaderBundle(v1alpha1.FlaggerPlugin{Namespace: v.seen.loader.Namespace}))
}

// uninstall takes out what the Fleet installed, once every workload has been handed back.
func (v *visit) uninstall(ctx context.Context) error {
	if v.member.Held {
		v.report.Problem = "the cluster is held, so nothing is uninstalled"
		return nil
	}
	dependant, err := v.dependant(ctx, v.conn)
	if err != nil {
		return err
	}
	if dependant != "" {
		v.wait(fmt.Sprintf("Flagger and the agent stay while %s exists; to leave them for good, annotate the Fleet %s=true",
			dependant, v1alpha1.AbandonAnnotation))
		return nil
	}
	v.report.Problem = "uninstalling"
	if v.seen.agent == nil || installedByFleet(v.seen.agent) {
		if err := v.remove(ctx, agentBundle(v.plugin, v.AgentImage)); err != nil {
			return err
		}
	}
	if v.seen.loader != nil && installedByFleet(v.seen.loader) {
		if err := v.removeLoader(ctx); err != nil {
			return err
		}
	}
	if release := v.seen.release; release != nil {
		// The claim stays until Flux has finished, or the next owner's Flagger could be uninstalled with this one.
		v.report.Problem = "Flux is uninstalling Flagger; see HelmRelease " + release.Name
		return client.IgnoreNotFound(v.hub.Delete(ctx, release))
	}
	if err := v.removeRepository(ctx); err != nil {
		return err
	}
	return v.giveUpClaim(ctx)
}

// walkAway ends the Fleet's part in a cluster, and leaves all that runs there.
func (v *visit) walkAway(ctx context.Context, owned bool) error {
	if release := v.seen.release; release != nil {
		// Flux uninstalls nothing for a release that is suspended.
		err := v.hub.Patch(ctx, release, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"suspend":true}}`)))
		if err == nil {
			err = v.removeRepository(ctx)
		}
		if err == nil {
			err = v.hub.Delete(ctx, release)
		}
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	if owned {
		if err := v.giveUpClaim(ctx); err != nil {
			return err
		}
	}
	v.report.Status = v1alpha1.InstallStatus{}
	return nil
}

func (v *visit) removeRepository(ctx context.Context) error {
	key := releaseKey(v.site)
	return client.IgnoreNotFound(v.hub.Delete(ctx, &sourcev1.HelmRepository{Namespace: key.Namespace, Name: key.Name}))
}

func (v *visit) giveUpClaim(ctx context.Context) error {
	return client.IgnoreNotFound(v.conn.Delete(ctx, v.seen.claim, client.Preconditions{UID: &v.seen.claim.UID}))
}

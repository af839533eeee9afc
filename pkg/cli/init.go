package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/spf13/cobra"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
)

// draft is an Application in the making, and what its reader has to know.
type draft struct {
	fleet, repo, branch, path string

	client    client.Client
	namespace string
	notes     []string
}

func newInit(e *env) *cobra.Command {
	var d draft
	cmd := &cobra.Command{
		Use:   "init (deployment/NAME | daemonset/NAME | canary/NAME)",
		Short: "Write an Application for a live workload or an existing Flagger Canary",
		Long: `Write an Application for a live workload or an existing Flagger Canary.

It reads a member cluster, changes nothing, and prints YAML for the hub. Where a Flux Kustomization
applies the workload, the source and the path come from there. Whatever it cannot carry over is listed
on standard error and at the top of the YAML.`,
		Example: `  pennant init deployment/web --context staging -n shop --fleet prod \
    --repo https://git.example.com/shop --path ./deploy > shop.yaml

  # Keep the analysis of a Canary that Flux already deploys
  pennant init canary/web --context staging -n shop --fleet prod > shop.yaml`,
		Args: oneArg("Deployment, DaemonSet or Canary"),
	}
	cmd.Flags().StringVar(&d.fleet, "fleet", "", "The Fleet to release to (required)")
	cmd.Flags().StringVar(&d.repo, "repo", "", "The URL of the Git repository that has the workload's manifests")
	cmd.Flags().StringVar(&d.branch, "branch", "", "The branch to follow; the default is Flux's, or main")
	cmd.Flags().StringVar(&d.path, "path", "", "The folder of the manifests; the default is Flux's, or the root")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if d.fleet == "" {
			return errors.New("name the Fleet to release to with --fleet; 'pennant get fleets' on the hub lists them")
		}
		if d.client, d.namespace, err = e.connect(); err != nil {
			return err
		}
		app, err := d.application(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		text, err := yaml.Marshal(app)
		if err != nil {
			return err
		}
		for _, note := range d.notes {
			fmt.Fprintln(cmd.OutOrStdout(), "# "+printable(note))
			fmt.Fprintln(cmd.ErrOrStderr(), "warning: "+printable(note))
		}
		_, err = cmd.OutOrStdout().Write(text)
		return err
	}
	return cmd
}

func (d *draft) get(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object, d.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object)
}

func (d *draft) application(ctx context.Context, arg string) (*v1alpha1.Application, error) {
	kind, name := splitKind(arg)
	rollout := &v1alpha1.Rollout{Workload: v1alpha1.Workload{Kind: v1alpha1.KindDeployment, Name: name}}
	switch kind {
	case "", "deployment", "deploy":
	case "daemonset", "d": // splitKind takes ds for a plural
		rollout.Workload.Kind = v1alpha1.KindDaemonSet
	case "canary":
		canary, err := d.get(ctx, flaggerv1.SchemeGroupVersion.WithKind(flaggerv1.CanaryKind), d.namespace, name)
		if err != nil {
			return nil, err
		}
		if rollout, d.notes, err = fromCanary(canary); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("cannot start from %q; name deployment/NAME, daemonset/NAME or canary/NAME", arg)
	}
	rollout.Workload.Namespace = d.namespace
	workload, err := d.get(ctx, appsv1.SchemeGroupVersion.WithKind(rollout.Workload.Kind), d.namespace, rollout.Workload.Name)
	if err != nil {
		return nil, err
	}

	policy := v1alpha1.SyncPolicy{Name: strings.ReplaceAll(workload.GetName(), ".", "-"), Rollout: rollout, Kustomization: &v1alpha1.Kustomization{}}
	source := &sourcev1.GitRepositorySpec{URL: d.repo, Interval: metav1.Duration{Duration: time.Minute}, Reference: &sourcev1.GitRepositoryRef{Branch: "main"}}
	if d.repo != "" {
		policy.Kustomization.TargetNamespace = d.namespace
	} else if source, err = d.fromFlux(ctx, workload, policy.Kustomization); err != nil {
		return nil, err
	}
	if address, err := url.Parse(source.URL); err != nil || address.Host == "" {
		return nil, errors.New("the repository's address must be a URL, such as https://git.example.com/shop or ssh://git@git.example.com/shop")
	}
	if d.branch != "" {
		source.Reference = &sourcev1.GitRepositoryRef{Branch: d.branch}
	}
	policy.Kustomization.Path = cmp.Or(d.path, policy.Kustomization.Path)
	return &v1alpha1.Application{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "Application",
		Name: workload.GetName(),
		Spec: v1alpha1.ApplicationSpec{
			Source:       v1alpha1.ApplicationSource{GitRepository: source},
			Destination:  &v1alpha1.Destination{Fleet: d.fleet},
			SyncPolicies: []v1alpha1.SyncPolicy{policy},
		},
	}, nil
}

// fromFlux copies the Kustomization that applies the workload into policy, and returns its source.
func (d *draft) fromFlux(ctx context.Context, workload client.Object, policy *v1alpha1.Kustomization) (*sourcev1.GitRepositorySpec, error) {
	group := kustomizev1.GroupVersion.Group
	namespace, name := workload.GetLabels()[group+"/namespace"], workload.GetLabels()[group+"/name"]
	if name == "" {
		return nil, fmt.Errorf("no Flux Kustomization applies %s, so its source is unknown; pass --repo and --path", workload.GetName())
	}
	object, err := d.get(ctx, kustomizev1.GroupVersion.WithKind(kustomizev1.KustomizationKind), namespace, name)
	if err != nil {
		return nil, fmt.Errorf("%w; pass --repo and --path", err)
	}
	spec := fieldsOf(object)
	sourceKind, sourceNamespace, sourceName := spec.text("sourceRef.kind"), spec.text("sourceRef.namespace"), spec.text("sourceRef.name")
	if sourceKind != sourcev1.GitRepositoryKind {
		return nil, fmt.Errorf("the Kustomization %s/%s reads a %s; pass --repo and --path, then change the source in the result", namespace, name, sourceKind)
	}
	spec.take("sourceRef")
	kept := fields{}
	for _, field := range []string{"path", "prune", "interval", "timeout", "targetNamespace", "patches", "images", "components", "postBuild", "decryption", "commonMetadata", "namePrefix", "nameSuffix", "healthChecks", "force"} {
		kept.put(field, spec.take(field))
	}
	unknown, err := kept.into(policy)
	if err != nil {
		return nil, err
	}
	d.notes = append(d.notes, fmt.Sprintf("Kustomization %s/%s applies this workload now; set its deletionPolicy to Orphan and delete it, or the two will fight", namespace, name))
	d.notes = append(d.notes, leftBehind("Kustomization", append(spec.remaining(""), unknown...))...)

	if object, err = d.get(ctx, sourcev1.GroupVersion.WithKind(sourceKind), cmp.Or(sourceNamespace, namespace), sourceName); err != nil {
		return nil, fmt.Errorf("%w; pass --repo and --path", err)
	}
	var source sourcev1.GitRepositorySpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fieldsOf(object), &source); err != nil {
		return nil, err
	}
	if source.SecretRef != nil {
		d.notes = append(d.notes, fmt.Sprintf("copy the Secret %s/%s to the Application's namespace on the hub", object.GetNamespace(), source.SecretRef.Name))
	}
	return &source, nil
}

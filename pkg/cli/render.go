package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/render"
)

const (
	anyCluster  = "any-cluster"
	anyRevision = "pinned"

	renderPreface = `# "pinned" stands for the revision of a release. In the cluster, the agent adds its own hooks to each Canary,
# and reads from the live objects the Service's name, its ports and an HPA, where they are missing here.
`
)

func newRender(e *env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "render -f FILE [--cluster NAME]",
		Short: "Print the objects that an Application implies, with no cluster",
		Long: `Print, for one cluster, the Flux objects that Pennant writes on the hub and the rollout objects that it writes in the member.
A Fleet or an AttachedCluster among the files supplies the Fleet's settings or the cluster's labels.`,
		Example: `  # See what a policy amounts to
  pennant render -f shop.yaml

  # Include the overrides for one cluster
  pennant render -f shop.yaml -f fleet.yaml --cluster prod-eu --labels env=prod`,
		Args: cobra.NoArgs,
	}
	read := fileFlag(cmd)
	p := preview{fleets: map[string]v1alpha1.FleetSpec{}}
	cmd.Flags().StringVar(&p.cluster, "cluster", anyCluster, "The member to render for")
	cmd.Flags().StringToStringVar(&p.labels, "labels", nil, "The member's labels, which selectors are matched with")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		manifests, err := lint(read, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		// Nothing is printed unless all of it can be.
		out := bytes.NewBufferString(renderPreface)
		if err := p.write(out, manifests, cmp.Or(e.overrides.Context.Namespace, "default")); err != nil {
			return exitWith(exitFailed, err)
		}
		_, err = out.WriteTo(cmd.OutOrStdout())
		return err
	}
	return cmd
}

// preview is as much as the flags and the files say about a cluster and its Fleet.
type preview struct {
	cluster string
	// labels is nil while they are unknown.
	labels     map[string]string
	kubeconfig v1alpha1.KubeconfigRef
	fleets     map[string]v1alpha1.FleetSpec
}

func (p *preview) write(out io.Writer, manifests []manifest, namespace string) error {
	apps, err := p.load(manifests)
	if err != nil {
		return err
	}
	if len(apps) == 0 {
		return errors.New("nothing to render: no document is an Application of " + v1alpha1.GroupVersion.String())
	}
	for _, app := range apps {
		app.Namespace = cmp.Or(app.Namespace, namespace)
		for _, policy := range app.Policies() {
			if err := p.writePolicy(out, app, &policy); err != nil {
				return fmt.Errorf("sync policy %s of Application %s: %w", policy.Name, app.Name, err)
			}
		}
	}
	return nil
}

func (p *preview) load(manifests []manifest) (apps []*v1alpha1.Application, err error) {
	p.kubeconfig.Name = p.cluster + "-kubeconfig"
	for _, m := range manifests {
		into := func(object any) error { return runtime.DefaultUnstructuredConverter.FromUnstructured(m.Object, object) }
		switch kind := m.GetKind(); {
		case kind == "Application":
			apps = append(apps, &v1alpha1.Application{})
			err = into(apps[len(apps)-1])
		case kind == "Fleet":
			var fleet v1alpha1.Fleet
			err = into(&fleet)
			p.fleets[fleet.Name] = fleet.Spec
		case kind == "AttachedCluster" && m.GetName() == p.cluster:
			var cluster v1alpha1.AttachedCluster
			err = into(&cluster)
			labels := map[string]string{}
			maps.Copy(labels, cluster.Labels)
			maps.Copy(labels, p.labels)
			p.labels, p.kubeconfig = labels, cluster.Spec.Kubeconfig
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m, err)
		}
	}
	return apps, nil
}

func (p *preview) writePolicy(out io.Writer, app *v1alpha1.Application, policy *v1alpha1.SyncPolicy) error {
	title := fmt.Sprintf("Application %s, sync policy %s", app.Name, policy.Name)
	sync := render.Sync{
		Application: app, Cluster: p.cluster,
		Snapshot: &v1alpha1.Snapshot{
			Source: app.Spec.Source, Revisions: []v1alpha1.Revision{{ID: anyRevision}}, HelmReleaseNames: render.GetHashedHelmReleaseNames(app),
		},
	}
	var fleet v1alpha1.FleetSpec
	if to := policy.Destination; to != nil {
		selects, err := v1alpha1.ClusterChoice{ClusterSelector: to.ClusterSelector}.Matcher()
		if err != nil {
			return err
		}
		if p.labels != nil && !selects(p.cluster, p.labels) {
			_, err := fmt.Fprintf(out, "# %s: its destination does not select %s\n", title, printable(p.cluster))
			return err
		}
		fleet = p.fleets[to.Fleet]
		sync.Kubeconfig, sync.ServiceAccountName = p.kubeconfig, fleet.Tenancy.ServiceAccountName
	}
	overrides, err := render.OverrideMatcher(policy)
	if err != nil {
		return err
	}
	if sync.Policy, err = render.ForCluster(policy, overrides(p.cluster, p.labels)); err != nil {
		return err
	}
	for _, object := range append(render.Pins(app, sync.Snapshot, sync.Policy), render.Flux(sync)) {
		if err := writeObject(out, title+", on the hub", object); err != nil {
			return err
		}
	}
	for _, rollout := range sync.Policy.Rollouts {
		// With no Fleet to read, a rollout that asks for the shared loader is taken at its word.
		assumed := &v1alpha1.FlaggerPlugin{PublicTestloader: rollout.TestLoader != nil}
		objects, err := render.Objects(rollout, render.Site{Cluster: p.cluster, Flagger: cmp.Or(fleet.Plugin.Flagger, assumed)})
		for _, object := range objects {
			err = errors.Join(err, writeObject(out, title+", in "+printable(p.cluster), object))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func writeObject(out io.Writer, title string, object runtime.Object) error {
	var fields map[string]json.RawMessage
	data, err := json.Marshal(object)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	delete(fields, "status")
	if data, err = yaml.Marshal(fields); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "---\n# %s\n%s", title, data)
	return err
}

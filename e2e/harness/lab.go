// Package harness is what a scenario is written in. Its methods fail the test themselves, and each wait ends with the
// last thing that it saw. A scenario that releases a good version and then a bad one:
//
//	s := harness.New(t, harness.Staging, harness.ProdEU)
//	s.Install(harness.Web{Image: "web:v1"}, harness.Waves(harness.Staging, harness.ProdEU))
//	s.Await(s.Push(harness.Web{Image: "web:v2"}), v1alpha1.ReleaseSucceeded)
//	s.Await(s.Push(harness.Web{Image: "web:v3", Fault: "errors"}), v1alpha1.ReleaseRolledBack)
//	s.AwaitServing("web:v2")
//	s.In(harness.ProdEU).Traffic().WantOnly("web:v1", "web:v2")
//	s.WantNoFailures("web:v3")
package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	flaggerv1 "github.com/fluxcd/flagger/pkg/apis/flagger/v1beta1"
	kumav1alpha1 "github.com/fluxcd/flagger/pkg/apis/kuma/v1alpha1"
	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	istiov1 "istio.io/client-go/pkg/apis/networking/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/tools"
)

// The lab's clusters.
const (
	Hub     = control.Hub
	Staging = control.Staging
	ProdEU  = control.ProdEU
	ProdUS  = control.ProdUS
)

// sideBySide is how many scenarios run at once. They mostly wait for Flagger, so the number of cores is no guide.
const sideBySide = "24"

var (
	// Lab is the lab that the tests run on.
	Lab *control.Client

	kubeconfig *clientcmdapi.Config
	clients    = map[string]client.WithWatch{}
)

// Main runs the tests between Open and the end of the lab.
func Main(m *testing.M) int {
	_ = flag.Set("test.parallel", sideBySide) // the command line is parsed later, and wins
	closeLab, err := Open(context.Background())
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, closeLab(code != 0)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

// Open connects the harness to the lab whose folder LAB_DIR names, or else to one that it starts.
// closeLab stops a lab that Open started, and is to be called even after an error.
func Open(ctx context.Context) (closeLab func(keepLogs bool) error, err error) {
	log.SetLogger(logr.Discard())
	closeLab = func(bool) error { return nil }
	dir := os.Getenv("LAB_DIR")
	if dir != "" {
		Lab, err = control.Attach(ctx, dir)
	} else if dir, err = os.MkdirTemp("", "pennant-lab"); err == nil {
		closeLab = func(keepLogs bool) error {
			if err := control.Stop(dir); err != nil || keepLogs {
				fmt.Fprintln(os.Stderr, "the lab's logs are in", filepath.Join(dir, "logs"))
				return err
			}
			return os.RemoveAll(dir)
		}
		Lab, err = launch(ctx, dir)
	}
	if err == nil {
		err = connect()
	}
	if err == nil {
		sweep(ctx)
	}
	return closeLab, err
}

func launch(ctx context.Context, dir string) (*control.Client, error) {
	root, err := tools.Root()
	if err != nil {
		return nil, err
	}
	program := filepath.Join(dir, "lab")
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", program, "./e2e/lab/cmd/lab")
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the lab: %w\n%s", err, output)
	}
	return control.Launch(ctx, program, dir, false, os.Stderr)
}

// Scheme has every kind that the lab serves and has Go types for.
var Scheme = runtime.NewScheme()

func init() {
	kinds := runtime.NewSchemeBuilder(
		clientgoscheme.AddToScheme, v1alpha1.AddToScheme, flaggerv1.AddToScheme, istiov1.AddToScheme, gatewayv1.Install, kumav1alpha1.AddToScheme,
		sourcev1.AddToScheme, kustomizev1.AddToScheme, helmv2.AddToScheme,
	)
	utilruntime.Must(kinds.AddToScheme(Scheme))
}

func connect() (err error) {
	if kubeconfig, err = clientcmd.LoadFromFile(Lab.Env["KUBECONFIG"]); err != nil {
		return err
	}
	for name := range kubeconfig.Contexts {
		if clients[name], err = client.NewWithWatch(Config(name), client.Options{Scheme: Scheme}); err != nil {
			return err
		}
	}
	return nil
}

// Config is how the admin reaches a cluster.
func Config(cluster string) *rest.Config {
	server := kubeconfig.Clusters[cluster]
	return &rest.Config{
		Host: server.Server, CAData: server.CertificateAuthorityData,
		BearerToken: kubeconfig.AuthInfos[cluster].Token, QPS: -1, DisableCompression: true, WarningHandler: rest.NoWarnings{},
	}
}

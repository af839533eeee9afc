// Command pennant-controller runs on the hub, and releases Applications to the clusters of their Fleets.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"runtime/debug"
	"sync/atomic"

	helmv2 "github.com/fluxcd/helm-controller/api/v2"
	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	_ "golang.org/x/crypto/x509roots/fallback" // the image holds nothing but this program
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/pennant-cd/pennant/api/v1alpha1"
	"github.com/pennant-cd/pennant/pkg/hub"
	"github.com/pennant-cd/pennant/pkg/hub/cluster"
	"github.com/pennant-cd/pennant/pkg/hub/fleet"
	"github.com/pennant-cd/pennant/pkg/hub/install"
	"github.com/pennant-cd/pennant/pkg/hub/lease"
	"github.com/pennant-cd/pennant/pkg/hub/metrics"
	"github.com/pennant-cd/pennant/pkg/hub/notify"
	"github.com/pennant-cd/pennant/pkg/hub/served"
	"github.com/pennant-cd/pennant/pkg/members"
	"github.com/pennant-cd/pennant/pkg/version"
)

// controller-runtime adds --kubeconfig.
var (
	healthAddr     = flag.String("health-addr", "127.0.0.1:9440", "where /healthz and /readyz listen; 0 turns them off")
	metricsAddr    = flag.String("metrics-addr", "0", "where /metrics listens; 0 turns it off")
	pprofAddr      = flag.String("pprof-addr", "", "where /debug/pprof listens; by default nowhere")
	leaderElect    = flag.Bool("leader-elect", false, "hold a lease while working, so that other replicas stand by")
	leaseNamespace = flag.String("lease-namespace", "pennant-system", "the namespace of the lease, and of the Secret "+notify.SecretName)
	shardSelector  = flag.String("watch-label-selector", "", "work only for the Applications, Fleets and AttachedClusters with these labels; each selector has its own lease")
	hubAccount     = flag.String("hub-service-account", "", "let Applications with no destination deploy to the hub, as this account of their namespace")
	agentImage     = flag.String("agent-image", "", "the image of the agent that Fleets install")
	printVersion   = flag.Bool("version", false, "print the version and exit")
)

func main() {
	var logging zap.Options
	logging.BindFlags(flag.CommandLine)
	flag.Parse()
	if *printVersion {
		fmt.Println(version.Version)
		return
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // the heap is mostly caches, which Go's default would double
	}
	ctrl.SetLogger(zap.New(zap.UseFlagOptions(&logging)))
	klog.SetLogger(ctrl.Log)
	if err := run(ctrl.SetupSignalHandler()); err != nil {
		fmt.Fprintln(os.Stderr, "pennant-controller:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	shard, err := labels.Parse(*shardSelector)
	if err != nil {
		return fmt.Errorf("--watch-label-selector: %w", err)
	}
	mgr, pool, err := newManager(shard)
	if err != nil {
		return err
	}
	installs := &install.Board{}
	if err := errors.Join(
		cluster.Setup(ctx, mgr, pool, shard),
		fleet.Setup(mgr, pool, installs, shard),
		mgr.AddHealthzCheck("ping", healthz.Ping),
		onceFluxIsServed(mgr, func(ctx context.Context) error {
			return errors.Join(
				install.Setup(mgr, pool, installs, install.Options{AgentImage: *agentImage, Shard: shard}),
				hub.Setup(ctx, mgr, pool, shard, *hubAccount),
				metrics.Setup(mgr, shard),
				notify.Setup(mgr, *leaseNamespace, shard),
			)
		}),
	); err != nil {
		return err
	}
	ctrl.Log.Info("Starting", "version", version.Version)
	return mgr.Start(ctx)
}

// onceFluxIsServed keeps the controller alive but unready, and saying why, on a hub without a Flux that it can use.
func onceFluxIsServed(mgr ctrl.Manager, setup func(context.Context) error) error {
	var unready atomic.Pointer[error]
	unready.Store(new(errors.New("starting")))
	return errors.Join(
		mgr.AddReadyzCheck("flux", func(*http.Request) error { return *unready.Load() }),
		served.When(mgr, served.Flux, func(missing error) {
			unready.Store(new(fmt.Errorf("%w; %s", missing, served.FluxRemedy)))
			ctrl.Log.Info("Waiting for Flux: " + (*unready.Load()).Error())
		}, func(ctx context.Context) error {
			defer unready.Store(new(error))
			return setup(ctx)
		}),
	)
}

// newManager also returns the pool of connections to members, which is fenced by the same lease.
func newManager(shard labels.Selector) (ctrl.Manager, *members.Pool, error) {
	config, err := ctrl.GetConfig()
	if err != nil {
		return nil, nil, err
	}
	config.DisableCompression = true // the API server is near, and would compress every event of every watch
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, v1alpha1.AddToScheme,
		sourcev1.AddToScheme, kustomizev1.AddToScheme, helmv2.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, nil, err
	}
	pool := members.NewPool(scheme)
	lock, err := lease.New(config, *leaseNamespace, shard)
	if err != nil {
		return nil, nil, err
	}
	if *leaderElect {
		config.Wrap(lock.Fence)
		pool.Wrap = lock.Fence
	}
	cacheHealth := &hub.CacheHealth{}
	mgr, err := ctrl.NewManager(config, ctrl.Options{
		Scheme: scheme,
		Cache:  cache.Options{DefaultTransform: members.Trim, DefaultWatchErrorHandler: cacheHealth.RecordError},
		Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}, &corev1.ConfigMap{}}}},

		HealthProbeBindAddress: *healthAddr,
		PprofBindAddress:       *pprofAddr,
		Metrics:                metricsserver.Options{BindAddress: *metricsAddr},

		LeaderElection:                      *leaderElect,
		LeaderElectionID:                    "pennant-controller",
		LeaderElectionResourceLockInterface: lock,
		LeaderElectionReleaseOnCancel:       true,
		LeaseDuration:                       new(lease.Term),
		RenewDeadline:                       new(lease.Mandate),
	})
	if err != nil {
		return nil, nil, err
	}
	return mgr, pool, mgr.AddReadyzCheck("cache", cacheHealth.NewCheck(mgr.GetCache()))
}

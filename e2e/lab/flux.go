package lab

import (
	"context"
	"os"

	"github.com/pennant-cd/pennant/e2e/lab/control"
	"github.com/pennant-cd/pennant/e2e/lab/process"
)

func (l *lab) startFlux(ctx context.Context) error {
	hub, storage := l.clusters[control.Hub], process.FreeAddress()
	if err := os.Mkdir(hub.file("artifacts"), 0o700); err != nil {
		return err
	}
	for name, args := range map[string][]string{
		"source-controller":    {"--storage-path=" + hub.file("artifacts"), "--storage-addr=" + storage, "--storage-adv-addr=" + storage},
		"kustomize-controller": nil,
		"helm-controller":      {"--graceful-shutdown-timeout=5s"},
	} {
		health := process.FreeAddress()
		l.run(process.Spec{
			Name: "hub/" + name, ReadyURL: "http://" + health + "/readyz",
			Env: append([]string{"KUBECONFIG=" + hub.file("kubeconfig")}, hub.proxy...),
			Args: append(args, "--health-addr="+health, "--metrics-addr=0", "--log-encoding=console",
				"--min-retry-delay=500ms", "--max-retry-delay=10s", "--requeue-dependency=2s", "--kube-api-qps=500", "--kube-api-burst=1000"),
		})
	}
	return l.processes.Await(ctx, control.Hub)
}

package lab

import (
	"context"
	"errors"
	"io"
	"os"

	"k8s.io/client-go/rest"

	"github.com/pennant-cd/pennant/e2e/lab/process"
)

// Servers is a lab of nothing but API servers, for benchmarks that need more clusters than two cores can run in full.
type Servers struct {
	// Close ends every process.
	Close func()
	// Processes has the API servers, as CLUSTER/kube-apiserver, and takes more.
	Processes *process.Group

	lab *lab
}

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: Metadata, userGroups: ["system:serviceaccounts"]}
`

// StartServers starts one etcd, and an API server with no CRDs for each name.
func StartServers(ctx context.Context, dir string, names []string) (*Servers, error) {
	l, closeLab, err := open(ctx, dir, io.Discard)
	if err != nil {
		return nil, err
	}
	s := &Servers{Close: closeLab, Processes: l.processes, lab: l}
	if err := s.start(l.lifetime, names); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Servers) start(ctx context.Context, names []string) error {
	l := s.lab
	if err := errors.Join(
		l.linkTools(ctx, "etcd", "kube-apiserver"),
		os.WriteFile(l.path("audit.yaml"), []byte(auditPolicy), 0o600),
	); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	etcd, err := l.startEtcd(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		l.clusters[name] = newCluster(l, name)
	}
	return l.inEach(ctx, names, func(c *cluster, ctx context.Context) error {
		return c.startAPIServer(ctx, etcd, "--audit-policy-file="+l.path("audit.yaml"), "--audit-log-path="+s.AuditLog(c.name), "--audit-log-maxsize=0")
	})
}

// Config is how the admin reaches a server.
func (s *Servers) Config(name string) *rest.Config { return s.lab.clusters[name].restConfig() }

// AuditLog is the file in which a server notes each request of a service account, as a line of JSON.
func (s *Servers) AuditLog(name string) string { return s.lab.clusters[name].file("audit.log") }

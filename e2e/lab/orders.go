package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/pprof"
	"path/filepath"
	"strings"
)

// serveControl takes orders on a socket that only this user can open.
func (l *lab) serveControl() error {
	l.env["LAB_CONTROL"] = filepath.Join(l.sockets, "control")
	mux := http.NewServeMux()
	mux.HandleFunc("POST /ps", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(l.processes.List(r.FormValue("subject"))) // the caller may have gone
	})
	mux.HandleFunc("GET /profile", pprof.Profile)
	mux.HandleFunc("POST /{order}", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), startLimit)
		defer cancel()
		if err := l.obey(ctx, r.PathValue("order"), r.FormValue("subject")); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	l.serveOn(net.Listen, "unix", l.env["LAB_CONTROL"], mux)
	return nil
}

func (l *lab) obey(ctx context.Context, order, subject string) error {
	switch order {
	case "install":
		if l.sandbox != nil {
			return l.installImages(ctx)
		}
		return l.install(ctx)
	case "await":
		return l.processes.Await(ctx, subject)
	case "metrics-down", "metrics-up":
		name, namespace, _ := strings.Cut(subject, "/")
		c := l.clusters[name]
		if l.sandbox != nil {
			return fmt.Errorf("%s needs the simulated network; on the real node, scale Deployment monitoring/prometheus instead", order)
		}
		if c == nil || namespace == "" {
			return fmt.Errorf("%q is not CLUSTER/NAMESPACE", subject)
		}
		if c.blind.Store(namespace, true); order == "metrics-up" {
			c.blind.Delete(namespace)
		}
		return nil
	}
	return l.processes.Do(ctx, order, subject)
}

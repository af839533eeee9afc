// Command web is the workload of the real node: an HTTP and gRPC server on port 8080 with the faults of package fault.
// It does not drain on SIGTERM, so a pod that still gets traffic after its preStop delay loses requests.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pennant-cd/pennant/e2e/lab/fault"
)

var (
	httpDuration = promauto.NewHistogramVec(prometheus.HistogramOpts{Name: "http_request_duration_seconds"}, []string{"status"})
	grpcDuration = promauto.NewHistogramVec(prometheus.HistogramOpts{Name: "grpc_server_handling_seconds"}, []string{"grpc_service"})
	grpcCalls    = promauto.NewCounterVec(prometheus.CounterOpts{Name: "grpc_server_handled_total"}, []string{"grpc_service", "grpc_code"})
)

type server struct {
	faults     fault.Config
	image, pod string
}

func main() {
	faults, err := fault.Parse(os.Getenv, os.Getenv("LAB_CLUSTER"))
	if err != nil {
		log.Fatal(err)
	}
	switch faults.Mode {
	case fault.Crash:
		log.Fatal("exiting because LAB_FAULT is crash")
	case fault.SlowStart:
		time.Sleep(fault.SlowStartDelay)
	}
	s := &server{faults: faults, image: os.Getenv("LAB_IMAGE"), pod: os.Getenv("HOSTNAME")}
	listener := &http.Server{Addr: ":8080", Handler: s.newHandler(), ReadHeaderTimeout: time.Minute, Protocols: &http.Protocols{}}
	listener.Protocols.SetHTTP1(true)
	listener.Protocols.SetUnencryptedHTTP2(true)
	log.Fatal(listener.ListenAndServe())
}

func (s *server) newHandler() http.Handler {
	grpcServer := grpc.NewServer(grpc.UnknownServiceHandler(s.serveGRPC))
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.Handler())
	mux.HandleFunc("/readyz", func(http.ResponseWriter, *http.Request) {})
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
			grpcServer.ServeHTTP(w, r)
		} else {
			s.serveHTTP(w, r)
		}
	})
	return mux
}

func (s *server) serveHTTP(w http.ResponseWriter, r *http.Request) {
	start, response := time.Now(), s.faults.ChooseResponse(r.Header)
	time.Sleep(response.Delay)
	w.Header().Set("X-Lab-Image", s.image)
	w.Header().Set("X-Lab-Pod", s.pod)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(response.Status)
	_ = json.NewEncoder(w).Encode(map[string]any{"image": s.image, "pod": s.pod, "path": r.URL.Path, "headers": r.Header}) // The client may have disconnected.
	httpDuration.WithLabelValues(strconv.Itoa(response.Status)).Observe(time.Since(start).Seconds())
}

// serveGRPC implements every method of every service as a unary call with an empty response.
func (s *server) serveGRPC(_ any, stream grpc.ServerStream) error {
	start := time.Now()
	response := s.faults.ChooseResponse(http.Header{fault.StatusHeader: metadata.ValueFromIncomingContext(stream.Context(), fault.StatusHeader)})
	if err := stream.RecvMsg(&emptypb.Empty{}); err != nil {
		return err
	}
	time.Sleep(response.Delay)
	if err := stream.SendHeader(metadata.Pairs("X-Lab-Image", s.image, "X-Lab-Pod", s.pod)); err != nil {
		return err
	}
	method, _ := grpc.MethodFromServerStream(stream)
	service := path.Base(path.Dir(method))
	grpcCalls.WithLabelValues(service, response.GRPCCode.String()).Inc()
	grpcDuration.WithLabelValues(service).Observe(time.Since(start).Seconds())
	if err := status.Error(response.GRPCCode, fmt.Sprintf("injected fault in %s", s.image)); err != nil {
		return err
	}
	return stream.SendMsg(&emptypb.Empty{})
}

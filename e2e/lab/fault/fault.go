// Package fault defines how a container's environment and a request's headers set a test workload's responses.
// The simulated mesh and the real web server both use it, so a scenario sees the same faults on either.
package fault

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"google.golang.org/grpc/codes"
)

// The values of LAB_FAULT.
const (
	Errors     = "errors"
	GRPCErrors = "grpc-errors"
	Slow       = "slow"
	SlowStart  = "slow-start"
	Crash      = "crash"
)

// StatusHeader sets the status of one response, whichever pod serves it.
const StatusHeader = "X-Lab-Status"

const (
	// SlowStartDelay is two of Flagger's shortest intervals.
	SlowStartDelay = 20 * time.Second
	slowDelay      = 1200 * time.Millisecond
)

// Config is the faults of one container. The zero value has none.
type Config struct {
	// Mode is LAB_FAULT.
	Mode string
	// ErrorRate is LAB_ERROR_RATE: the probability that a request fails.
	ErrorRate float64
}

// Parse reads the variables of a container that runs in the named cluster.
func Parse(getenv func(string) string, cluster string) (Config, error) {
	if selected := getenv("LAB_FAULT_CLUSTER"); selected != "" && selected != cluster {
		return Config{}, nil
	}
	config := Config{Mode: getenv("LAB_FAULT")}
	if text := getenv("LAB_ERROR_RATE"); text != "" {
		rate, err := strconv.ParseFloat(text, 64)
		if inRange := rate >= 0 && rate <= 1; err != nil || !inRange {
			return Config{}, fmt.Errorf("LAB_ERROR_RATE is %q; set it to a number from 0 to 1, such as 0.006", text)
		}
		config.ErrorRate = rate
	}
	return config, nil
}

// Response is the outcome of one request.
type Response struct {
	Status int
	// GRPCCode is the status of a gRPC call.
	GRPCCode codes.Code
	Delay    time.Duration
}

// ChooseResponse returns the outcome of a request with these headers. An invalid StatusHeader gets 400.
func (c Config) ChooseResponse(header http.Header) Response {
	response := Response{Status: http.StatusOK}
	if text := header.Get(StatusHeader); text != "" {
		var err error
		if response.Status, err = strconv.Atoi(text); err != nil || response.Status < 200 || response.Status > 599 {
			response.Status = http.StatusBadRequest
		}
	} else if c.Mode == Errors || rand.Float64() < c.ErrorRate {
		response.Status = http.StatusInternalServerError
	}
	switch {
	case response.Status >= http.StatusInternalServerError:
		response.GRPCCode = codes.Unknown
	case response.Status >= http.StatusBadRequest:
		response.GRPCCode = codes.InvalidArgument
	case c.Mode == GRPCErrors:
		response.GRPCCode = codes.Internal
	}
	if c.Mode == Slow {
		response.Delay = slowDelay
	}
	return response
}

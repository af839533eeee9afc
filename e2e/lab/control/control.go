// Package control finds a running lab and gives it orders.
package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/pennant-cd/pennant/e2e/lab/process"
)

// The lab's clusters.
const (
	Hub     = "hub"
	Staging = "staging"
	ProdEU  = "prod-eu"
	ProdUS  = "prod-us"
)

// Members are the clusters of the Fleet "lab".
var Members = []string{Staging, ProdEU, ProdUS}

// IsNodeSelected reports whether LAB_NODE asks for the real node instead of the simulated clusters.
func IsNodeSelected() bool { return os.Getenv("LAB_NODE") != "" }

// MeshVariable is the name in the env file of a member's mesh address.
func MeshVariable(cluster string) string { return "LAB_MESH_" + strings.ReplaceAll(cluster, "-", "_") }

// Client is a connection to a lab.
type Client struct {
	Dir  string
	Env  map[string]string // its env file
	http *http.Client
}

// Attach connects to the lab whose folder is dir. It fails unless that lab is running and ready.
func Attach(ctx context.Context, dir string) (*Client, error) {
	text, err := os.ReadFile(filepath.Join(dir, "env"))
	if err != nil {
		return nil, fmt.Errorf("no lab is ready in %s; start one with `make lab-up`: %w", dir, err)
	}
	c := &Client{Dir: dir, Env: map[string]string{}}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		c.Env[name] = value
	}
	c.http = &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "unix", c.Env["LAB_CONTROL"])
	}}}
	if _, err := c.Processes(ctx, "*"); err != nil {
		return nil, fmt.Errorf("the lab in %s has ended; start another with `make lab-up`: %w", dir, err)
	}
	return c, nil
}

// Processes lists the processes that match a pattern, such as hub, staging/pennant-agent or */flagger.
func (c *Client) Processes(ctx context.Context, pattern string) ([]process.Status, error) {
	body, err := c.call(ctx, "ps", pattern)
	if err != nil {
		return nil, err
	}
	var list []process.Status
	return list, json.Unmarshal(body, &list)
}

// Do gives an order, and returns when it is carried out. The orders are listed in docs/lab.md.
func (c *Client) Do(ctx context.Context, order, subject string) error {
	_, err := c.call(ctx, order, subject)
	return err
}

func (c *Client) call(ctx context.Context, order, subject string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://lab/"+url.PathEscape(order)+"?subject="+url.QueryEscape(subject), nil)
	if err != nil {
		return nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = errors.New(strings.TrimSpace(string(body)))
	}
	return body, err
}

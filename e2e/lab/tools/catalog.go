package tools

// Directories of the modules that pin the tools, relative to the checkout.
const (
	// sharedModule pins every tool that imports Kubernetes' packages, so that each of those packages compiles once.
	sharedModule = "hack/tools"
	lintModule   = "hack/tools/lint"
)

type tool struct {
	module, pkg string
	// patches are applied to a copy of the tool's source.
	patches []patch
}

var catalog = map[string]tool{
	"kube-apiserver":          {module: sharedModule, pkg: "k8s.io/kubernetes/cmd/kube-apiserver"},
	"kube-controller-manager": {module: sharedModule, pkg: "k8s.io/kubernetes/cmd/kube-controller-manager"},
	"kube-scheduler":          {module: sharedModule, pkg: "k8s.io/kubernetes/cmd/kube-scheduler"},
	"kubectl":                 {module: sharedModule, pkg: "k8s.io/kubernetes/cmd/kubectl"},
	"etcd":                    {module: sharedModule, pkg: "go.etcd.io/etcd/server/v3"},
	"kwok":                    {module: sharedModule, pkg: "sigs.k8s.io/kwok/cmd/kwok"},
	"source-controller":       {module: sharedModule, pkg: "github.com/fluxcd/source-controller"},
	"kustomize-controller":    {module: sharedModule, pkg: "github.com/fluxcd/kustomize-controller"},
	"helm-controller":         {module: sharedModule, pkg: "github.com/fluxcd/helm-controller"},
	"prometheus":              {module: sharedModule, pkg: "github.com/prometheus/prometheus/cmd/prometheus"},
	"promtool":                {module: sharedModule, pkg: "github.com/prometheus/prometheus/cmd/promtool"},
	"helm":                    {module: sharedModule, pkg: "helm.sh/helm/v4/cmd/helm"},
	"controller-gen":          {module: sharedModule, pkg: "sigs.k8s.io/controller-tools/cmd/controller-gen"},
	"loadtester":              {module: sharedModule, pkg: "github.com/fluxcd/flagger/cmd/loadtester"},
	"golangci-lint":           {module: lintModule, pkg: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint"},
	"flagger": {module: sharedModule, pkg: "github.com/fluxcd/flagger/cmd/flagger", patches: []patch{
		// No flag moves this listener to loopback.
		{"github.com/fluxcd/flagger", "pkg/server/server.go", `":" \+ port`, `"127.0.0.1:" + port`},
	}},
	"rollouts-controller": {module: sharedModule, pkg: "github.com/argoproj/argo-rollouts/cmd/rollouts-controller", patches: []patch{
		// No flag moves these listeners to loopback.
		{"github.com/argoproj/argo-rollouts", "controller/controller.go", `"0\.0\.0\.0:%d"`, `"127.0.0.1:%d"`},
		// The shared module has a newer client_golang, whose queries return one more value.
		{"github.com/argoproj/argo-rollouts", "metricproviders/prometheus/prometheus.go", `return (p\.api\.Query\w*\((?s:.*?)\))\n`,
			"value, warnings, _, err := $1\nreturn value, warnings, err\n"},
	}},
}

// LabTools are the programs that a lab runs.
var LabTools = []string{
	"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl", "kwok",
	"source-controller", "kustomize-controller", "helm-controller", "flagger", "prometheus", "helm",
}

// buildTags leave out Prometheus's service discovery, except Kubernetes'.
const buildTags = "remove_all_sd,enable_kubernetes_sd"

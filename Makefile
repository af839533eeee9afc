export CGO_ENABLED := 0
tool = "$$(go run ./e2e/lab/cmd/tool $(1))"
TRIMPATH = true
DIST = dist
release = go run -ldflags '-s -w' ./hack/release -version='$(VERSION)' -registry='$(REGISTRY)' -platforms='$(PLATFORMS)' -out='$(DIST)' -trimpath=$(TRIMPATH)

# These targets compile with the flags in hack/tools/goflags, which skip inlining and debug data.
# What users install, and what `make bench` measures, is compiled without them.
generate lint vet tools test test-unit test-node chaos demo lab-up lab-down bin/lab: export GOFLAGS := $(shell go env GOFLAGS; cat hack/tools/goflags)

.PHONY: help build generate lint vet lint-js tools lab-tools test test-unit test-node chaos bench demo lab-up lab-down image dist yaml

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "%-10s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Put pennant, pennant-controller and pennant-agent in bin/
	go build -ldflags '-s -w' -o bin/ ./cmd/...

generate: ## Regenerate the CRDs, the deep-copy code and the API reference from api/
	$(call tool,controller-gen) object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=manifests/crds
	go run -ldflags '-s -w' ./hack/crdbounds manifests/crds/*.yaml
	go run -ldflags '-s -w' ./hack/apidoc > docs/api.md

lint: ## Check style and the direction of imports
	$(call tool,golangci-lint) run

vet: ## Run go vet on all Go code
	go vet -tags bench,node ./...

lint-js: ## Check the types of the browser code (needs Node.js 26)
	npm ci --prefix pkg/ui --no-audit --no-fund
	pkg/ui/node_modules/.bin/tsc --checkJs --noEmit -p pkg/ui

tools: ## Build every pinned tool now, and not when it is first needed
	@go run ./e2e/lab/cmd/tool >/dev/null

test: test-unit ## Run every test, the scenarios on the lab included
	go test -ldflags '-s -w' $(TESTFLAGS) -count=1 -timeout 90m ./e2e/

test-unit: ## Run the tests that need no lab
	go test -ldflags '-s -w' $(TESTFLAGS) -timeout 60m $$(go list ./... | grep -v '/e2e$$')

test-node: ## Run the scenarios for a real node, after installing its programs (needs root)
	e2e/lab/node/install.sh
	LAB_NODE=1 go test -ldflags '-s -w' $(TESTFLAGS) -tags node -count=1 -timeout 60m ./e2e/ -run '^Test(Node|Gateway)_'

chaos: ## Inject FAULTS faults (200) into running releases, in the order that SEED gives
	go test -ldflags '-s -w' -v -count=1 -timeout 3h ./e2e/ -run '^TestChaos$$' -chaos.apps=6 -chaos.faults=$(or $(FAULTS),200) -chaos.seed=$(or $(SEED),1)

bench: ## Measure speed and scale into .lab/bench.json; ROWS=a,b chooses rows
	go test -ldflags '-s -w' -tags bench -c -o bin/bench ./e2e/bench
	LAB_OPTIMIZE=1 bin/bench -test.v -test.timeout 90m -rows '$(ROWS)' $(BENCHFLAGS)

bin/lab: FORCE
	GOGC=off GOMEMLIMIT=1500MiB go build -ldflags '-s -w' -o $@ ./e2e/lab/cmd/lab
FORCE:

lab-tools:
	@go run ./e2e/lab/cmd/tool -lab >/dev/null

# In parallel, one build compiles while the other downloads.
demo: ## Release an application across three local clusters, and see a bad version stopped
	@$(MAKE) --no-print-directory -j2 bin/lab lab-tools
	@bin/lab demo

lab-up: ## Start the local fleet and leave it running
	@$(MAKE) --no-print-directory -j2 bin/lab lab-tools
	@bin/lab up

lab-down: bin/lab ## Stop the local fleet
	@bin/lab down

image: ## Build the images for amd64 and arm64, and push them to REGISTRY
	@$(release) image

dist: ## Pack the CLI archives and the chart into dist/, with checksums
	@$(release) dist

yaml: ## Write the chart as dist/pennant.yaml, for the images in REGISTRY
	@$(release) yaml

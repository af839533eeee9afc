version: "2"

run:
  timeout: 30m
  build-tags: [bench, node]
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - godox
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    generated: strict
    presets: [std-error-handling]

  settings:
    nolintlint: {require-explanation: true, require-specific: true}
    revive:
      rules:
        - name: blank-imports
        - name: context-keys-type
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: file-length-limit
          arguments: [{max: 400, skip-comments: true, skip-blank-lines: true}]

    # Imports point one way: cmd -> reconcilers and front ends -> pure packages -> api.
    depguard:
      rules:
        api:
          files: ["**/api/v1alpha1/*.go", "!$test"]
          deny:
            - {pkg: github.com/pennant-cd/pennant/, desc: the API imports nothing else of Pennant's}
        pure:
          files:
            - "**/pkg/argo/*.go"
            - "**/pkg/batch/*.go"
            - "**/pkg/plan/*.go"
            - "**/pkg/preflight/*.go"
            - "**/pkg/render/*.go"
            - "**/pkg/validation/*.go"
            - "**/pkg/verdict/*.go"
            - "**/pkg/workload/*.go"
            - "!$test"
          deny:
            - {pkg: github.com/pennant-cd/pennant/pkg/agent, desc: &pure "a pure package decides from values; read them in the caller"}
            - {pkg: github.com/pennant-cd/pennant/pkg/cli, desc: *pure}
            - {pkg: github.com/pennant-cd/pennant/pkg/hub, desc: *pure}
            - {pkg: github.com/pennant-cd/pennant/pkg/members, desc: *pure}
            - {pkg: github.com/pennant-cd/pennant/pkg/steer, desc: *pure}
            - {pkg: github.com/pennant-cd/pennant/pkg/track, desc: *pure}
            - {pkg: github.com/pennant-cd/pennant/pkg/ui, desc: *pure}
            - {pkg: k8s.io/client-go/dynamic, desc: *pure}
            - {pkg: k8s.io/client-go/rest, desc: *pure}
            - {pkg: sigs.k8s.io/controller-runtime$, desc: *pure}
            - {pkg: sigs.k8s.io/controller-runtime/pkg/client, desc: *pure}
        agent:
          files: ["**/pkg/agent/**", "**/cmd/pennant-agent/**", "!$test"]
          deny:
            - {pkg: github.com/pennant-cd/pennant/pkg/hub, desc: &agent "the agent knows only its own cluster"}
            - {pkg: github.com/pennant-cd/pennant/pkg/members, desc: *agent}
            - {pkg: github.com/pennant-cd/pennant/pkg/plan, desc: *agent}
        hub:
          files: ["**/pkg/hub/**", "**/pkg/members/**", "!$test"]
          deny:
            - {pkg: github.com/pennant-cd/pennant/pkg/agent, desc: the hub speaks to the agent only through a WorkloadRollout}
        reconcilers:
          files: ["**/pkg/agent/**", "**/pkg/hub/**", "**/pkg/members/**", "!$test"]
          deny:
            - {pkg: github.com/pennant-cd/pennant/pkg/cli, desc: &front "only cmd imports a front end"}
            - {pkg: github.com/pennant-cd/pennant/pkg/ui, desc: *front}
        product:
          files: ["**/pkg/**", "**/cmd/pennant*/**", "!$test"]
          deny:
            - {pkg: github.com/pennant-cd/pennant/e2e, desc: the lab is for tests}
        mesh:
          files: ["**/e2e/lab/mesh/**", "**/e2e/lab/loader/**"]
          deny:
            - {pkg: github.com/pennant-cd/pennant/api, desc: &mesh "what judges Pennant in the lab knows nothing of it"}
            - {pkg: github.com/pennant-cd/pennant/pkg, desc: *mesh}

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: workloadrollouts.pennant.dev
spec:
  group: pennant.dev
  names:
    categories:
    - pennant
    kind: WorkloadRollout
    listKind: WorkloadRolloutList
    plural: workloadrollouts
    shortNames:
    - wr
    singular: workloadrollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.release.name
      name: Release
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.weight
      name: Weight
      type: integer
    - jsonPath: .status.serving
      name: Serving
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          WorkloadRollout is the contract between the hub and the agent for one workload in a member cluster. It has the name
          and namespace of the workload. The hub writes the spec and the agent writes the status.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: WorkloadRolloutSpec is a rendered policy and the release
              that it is to judge.
            properties:
              autoscale:
                description: Autoscale is the spec of an HPA for the workload. Where
                  the workload has one already, only the bounds are used.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              canary:
                description: |-
                  Canary is the spec of the Flagger Canary. The agent adds its own hooks, and whatever is left empty of the
                  Service's name, its ports and the reference to an HPA. Its skipAnalysis is never passed on before the takeover.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              canaryAnnotations:
                additionalProperties:
                  type: string
                description: CanaryAnnotations go on the Canary.
                type: object
              companions:
                description: Companions are the objects that the Canary needs beside
                  it.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              onDelete:
                default: HandBack
                description: OnDelete says what deleting this object does to the workload.
                enum:
                - HandBack
                - KeepCanary
                - Remove
                type: string
              owner:
                description: Owner is the Target that writes this spec. No other Target
                  changes or deletes it.
                properties:
                  application:
                    description: Application is the name of the Application.
                    type: string
                  namespace:
                    description: Namespace is the namespace of the Application.
                    type: string
                  target:
                    description: Target is the name of the Target.
                    type: string
                required:
                - application
                - namespace
                - target
                type: object
              readinessGate:
                description: ReadinessGate keeps a canary pod unready until traffic
                  can be routed to it.
                type: boolean
              release:
                description: Release is what the workload is to run.
                properties:
                  abort:
                    description: Abort ends the analysis and sends all traffic to
                      the primary. A promotion that has begun still finishes.
                    type: boolean
                  applyID:
                    description: ApplyID is the value that Flux puts in the workload's
                      pennant.dev/applied annotation when it applies this release.
                    minLength: 1
                    type: string
                  attempt:
                    description: Attempt is raised to analyse a failed release once
                      more.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  holdPromotion:
                    description: HoldPromotion keeps a canary that passed its checks
                      waiting for an approval.
                    type: boolean
                  name:
                    description: Name is the name of the Release. It becomes a pod
                      label.
                    maxLength: 63
                    type: string
                  skipAnalysis:
                    description: SkipAnalysis promotes what Flux applied for this
                      release without analysis, once. Rollbacks set it.
                    type: boolean
                  wave:
                    description: Wave is the name of this cluster's wave. It becomes
                      a pod label.
                    maxLength: 63
                    type: string
                required:
                - applyID
                - name
                type: object
              sidecarInjection:
                description: SidecarInjection labels the namespace for Istio's injector,
                  unless it has made a choice of its own.
                type: boolean
              suspend:
                description: Suspend keeps the current weight and starts no analysis.
                  Checks go on, and a rollback still runs.
                type: boolean
            required:
            - canary
            - owner
            - release
            type: object
          status:
            default:
              observedGeneration: -1
            description: WorkloadRolloutStatus is the agent's verdict. It is about
              the spec only while observedGeneration is current.
            properties:
              batches:
                description: Batches are the groups of pods that this run starts,
                  in order.
                items:
                  description: Batch is the pods that one step starts.
                  properties:
                    number:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    ready:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    role:
                      type: string
                    wanted:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - number
                  - ready
                  - role
                  - wanted
                  type: object
                type: array
              canaryPhase:
                description: CanaryPhase is Flagger's own phase, which may be about
                  an earlier release.
                type: string
              clearToApply:
                description: 'ClearToApply lets the hub move the pin: Flagger guards
                  the workload and is idle, or nothing serves yet.'
                type: boolean
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    message:
                      default: ""
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failedChecks:
                description: FailedChecks counts the checks that failed in this run.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              failure:
                description: Failure is the check that failed, also while the run
                  goes on.
                properties:
                  check:
                    description: Check is the name of the metric or test.
                    type: string
                  limit:
                    description: Limit is the bound that Value crossed.
                    type: string
                  message:
                    type: string
                  reason:
                    type: string
                  value:
                    description: Value is what was measured.
                    type: string
                required:
                - message
                - reason
                type: object
              findings:
                description: Findings are the results of the last preflight.
                items:
                  description: Finding is something that a takeover or a release would
                    break, with its remedy.
                  properties:
                    blocking:
                      description: Blocking is false for a warning.
                      type: boolean
                    message:
                      type: string
                    object:
                      description: Object is the kind and name of what is at fault.
                      type: string
                  required:
                  - message
                  - object
                  type: object
                type: array
              intervalSeconds:
                description: IntervalSeconds is how long each step is observed.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              inventory:
                description: Inventory lists the companions that the agent created.
                items:
                  description: InventoryEntry identifies a companion, and the state
                    in which the agent left it.
                  properties:
                    apiVersion:
                      type: string
                    applied:
                      description: Applied is a digest of what was applied and of
                        the generation that resulted.
                      type: string
                    kind:
                      type: string
                    name:
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                type: array
              message:
                type: string
              observedGeneration:
                format: int64
                type: integer
              origin:
                description: Origin is what started the primary's pods.
                properties:
                  attempt:
                    description: Attempt is the value of pennant.dev/attempt on their
                      template. A takeover has none.
                    type: string
                  batch:
                    description: Batch is the batch of the primary's pods.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  release:
                    type: string
                  template:
                    description: Template is the digest of their template.
                    type: string
                  wave:
                    type: string
                required:
                - batch
                - template
                type: object
              phase:
                description: WorkloadPhase is where a release stands for one workload.
                type: string
              reason:
                type: string
              run:
                description: Run is the latest run of Flagger's that the agent admitted.
                properties:
                  abort:
                    description: Abort is why the agent is ending the run.
                    properties:
                      check:
                        description: Check is the name of the metric or test.
                        type: string
                      limit:
                        description: Limit is the bound that Value crossed.
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      value:
                        description: Value is what was measured.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                  attempt:
                    description: Attempt is the value of pennant.dev/attempt on their
                      template. A takeover has none.
                    type: string
                  batch:
                    description: Batch is the batch of the primary's pods.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  config:
                    description: Config identifies the tracked ConfigMaps and Secrets.
                    type: string
                  ended:
                    description: Ended is true once the run is over.
                    type: boolean
                  failedCheck:
                    description: FailedCheck is the most telling failed check so far.
                    properties:
                      check:
                        description: Check is the name of the metric or test.
                        type: string
                      limit:
                        description: Limit is the bound that Value crossed.
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      value:
                        description: Value is what was measured.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                  failure:
                    description: Failure is why the run ended without a promotion.
                    properties:
                      check:
                        description: Check is the name of the metric or test.
                        type: string
                      limit:
                        description: Limit is the bound that Value crossed.
                        type: string
                      message:
                        type: string
                      reason:
                        type: string
                      value:
                        description: Value is what was measured.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                  gated:
                    description: Gated is true when the canary's pods get the readiness
                      gate.
                    type: boolean
                  mark:
                    description: Mark is Flagger's last change of phase before the
                      run. Any other is about this run.
                    type: string
                  number:
                    description: Number counts the runs of this workload.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  paced:
                    description: Paced is true once Flagger ticks at the policy's
                      interval, which it then does until the analysis is over.
                    type: boolean
                  release:
                    type: string
                  restarted:
                    description: Restarted is true once the run has begun again because
                      Flagger failed it for no cause.
                    type: boolean
                  size:
                    description: Size is the number of pods that serve all traffic.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  sizes:
                    description: Sizes is the number of canary pods after each batch.
                    items:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    type: array
                  skip:
                    description: Skip is true for a promotion without analysis.
                    type: boolean
                  started:
                    description: Started is when the run was admitted.
                    format: date-time
                    pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    type: string
                  step:
                    description: Step is the latest step that Flagger took.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  stepSince:
                    description: StepSince is when it took that step or, before the
                      first, when the template got the attempt.
                    format: date-time
                    pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    type: string
                  template:
                    description: Template is the digest of their template.
                    type: string
                  unreadySince:
                    description: UnreadySince is when the run began to wait for pods
                      or for Flagger.
                    format: date-time
                    pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    type: string
                  wanted:
                    description: Wanted identifies the release and attempt that the
                      run belongs to.
                    type: string
                  wave:
                    type: string
                required:
                - batch
                - number
                - size
                - started
                - template
                - wanted
                type: object
              serving:
                description: Serving names the release that the primary runs. It is
                  empty for a template that no release applied.
                type: string
              settled:
                description: Settled identifies the last release and attempt that
                  was promoted or installed.
                type: string
              since:
                description: Since is when the phase, the reason or the wanted release
                  last changed, by the member's clock.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              step:
                description: Step is the number of the traffic step or iteration under
                  way.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              steps:
                description: Steps is how many steps or iterations the analysis has.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              tick:
                description: Tick is the agent's latest request that Flagger act at
                  once.
                properties:
                  cause:
                    description: Cause is what the tick is for.
                    type: string
                  number:
                    description: Number counts the ticks.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  repeated:
                    description: Repeated is true if the tick before had the same
                      cause, and had not got it done.
                    type: boolean
                  time:
                    description: Time is when it was asked for.
                    format: date-time
                    pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                    type: string
                required:
                - cause
                - number
                - time
                type: object
              unhealthy:
                description: Unhealthy says why the primary has lacked its minimum
                  of pods for two intervals, after it was promoted.
                type: string
              wanted:
                description: Wanted identifies the release and attempt that the phase
                  is about.
                type: string
              weight:
                description: Weight is the percentage of traffic that the canary gets.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the workload's name must have at most 55 characters, to leave room
            for Flagger's -primary suffix
          rule: self.metadata.name.size() <= 55
    served: true
    storage: true
    subresources:
      status: {}

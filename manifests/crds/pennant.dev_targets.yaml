---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: targets.pennant.dev
spec:
  group: pennant.dev
  names:
    categories:
    - pennant
    kind: Target
    listKind: TargetList
    plural: targets
    singular: target
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster
      name: Cluster
      type: string
    - jsonPath: .spec.wave
      name: Wave
      type: string
    - jsonPath: .spec.release
      name: Wanted
      type: integer
    - jsonPath: .status.serving
      name: Serving
      type: integer
    - jsonPath: .status.servingRevision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.weight
      name: Weight
      type: integer
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .spec.held
      name: Held
      priority: 1
      type: boolean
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
        description: Target is one sync policy of an Application on one cluster. Only
          the controller writes it.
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
            description: TargetSpec is what the plan wants of one sync policy on one
              cluster.
            properties:
              abort:
                description: Abort ends the attempt in a cluster that has no release
                  to return to.
                type: boolean
              after:
                description: After names the policies that must serve the release
                  in this cluster first.
                items:
                  type: string
                type: array
              application:
                type: string
              attempt:
                description: Attempt counts the times that the cluster was sent to
                  a release. A verdict is about one attempt.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              cluster:
                type: string
              clusterKind:
                description: ClusterKind is the kind of the object that stands for
                  a cluster.
                enum:
                - AttachedCluster
                - Cluster
                type: string
              fleet:
                description: Fleet is empty for the hub itself.
                type: string
              held:
                description: Held stops every write to the cluster.
                type: boolean
              holdPromotion:
                description: HoldPromotion keeps canaries that passed their checks
                  waiting.
                type: boolean
              overrides:
                description: Overrides are the positions of the policy's overrides
                  that matched the cluster when it was sent the release.
                items:
                  format: int32
                  maximum: 2147483647
                  minimum: -2147483648
                  type: integer
                type: array
              policy:
                type: string
              previous:
                description: Previous is the number of the Release that the cluster
                  returns to if this attempt does not succeed.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              purpose:
                description: Purpose is why the cluster was sent. Advance without
                  a release marks one that was held from the start.
                enum:
                - Advance
                - Join
                - Return
                type: string
              recheck:
                description: Recheck asks for a fresh look at the cluster's health.
                  It is the end of the wave's soak, in Unix seconds.
                format: int64
                type: integer
              release:
                description: Release is the number of the wanted Release. It is absent
                  until the cluster gets its first.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              skipAnalysis:
                description: SkipAnalysis promotes the release without analysis.
                type: boolean
              suspendRollouts:
                description: SuspendRollouts are the workloads, as namespace/name,
                  whose rollout is suspended.
                items:
                  type: string
                type: array
              suspendSync:
                description: SuspendSync suspends Flux.
                type: boolean
              trial:
                description: Trial is the last release that the cluster tried. It
                  outlasts the return from that release.
                properties:
                  outcome:
                    description: Outcome is set when the cluster is called back after
                      it had a result.
                    enum:
                    - Passed
                    - Failed
                    type: string
                  release:
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  retry:
                    description: Retry is the release's count of retries at the time.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                required:
                - release
                type: object
              wave:
                description: Wave names the cluster's wave.
                type: string
            required:
            - application
            - cluster
            - policy
            type: object
          status:
            default:
              observedGeneration: -1
            description: TargetStatus is what the cluster shows.
            properties:
              attempt:
                description: Attempt is the attempt that the phase and the outcome
                  are about.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              conditions:
                description: Conditions are Ready, and Reconciling or Stalled.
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
              failure:
                description: Failure is why spec.trial, or a return or join, failed
                  here. It stays until the cluster is next sent forward.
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
                  release:
                    description: Release is the number of the Release.
                    format: int32
                    maximum: 2147483647
                    minimum: -2147483648
                    type: integer
                  value:
                    description: Value is what was measured.
                    type: string
                  workload:
                    description: Workload is namespace/name. It is empty when Flux
                      failed.
                    type: string
                required:
                - message
                - reason
                - release
                type: object
              finishedAt:
                description: FinishedAt is when it got its outcome.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              inventoryApplyID:
                description: InventoryApplyID identifies the apply that skippedWorkloads
                  is about.
                type: string
              lastSeen:
                description: LastSeen is when an unreachable cluster last answered.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              message:
                type: string
              observedGeneration:
                format: int64
                type: integer
              outageRetries:
                description: OutageRetries counts the attempt's retries for an outage
                  that only Flux noticed.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              outageRetryRequest:
                description: |-
                  OutageRetryRequest is set from an outage of the cluster until Flux has succeeded or tried again. A failure of Flux's in between
                  is not a verdict. The value is the request that makes Flux try again.
                type: string
              outcome:
                description: Outcome is the attempt's verdict. Later changes in the
                  cluster do not alter it.
                enum:
                - Passed
                - Failed
                type: string
              phase:
                description: TargetPhase is where a Target stands with its wanted
                  release.
                type: string
              reason:
                type: string
              rechecked:
                description: Rechecked is the last spec.recheck that found the cluster
                  healthy.
                format: int64
                type: integer
              serving:
                description: Serving is the number of the last Release that was in
                  place in full.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              servingApplyID:
                description: ServingApplyID identifies what Flux applied for it.
                type: string
              servingRevision:
                description: ServingRevision is its revision, shortened.
                type: string
              skippedWorkloads:
                description: |-
                  SkippedWorkloads are in the Kustomization's inventory but did not exist after that apply, as when an annotation
                  tells Flux to skip them. Any other workload of the inventory that is missing makes the Target unhealthy.
                items:
                  type: string
                type: array
              startedAt:
                description: StartedAt is when the attempt began.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              stuckSince:
                description: StuckSince is when Flux began to fail, or a workload
                  to be missing.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              unhealthy:
                description: Unhealthy says what has gone wrong since the attempt
                  passed. It fails a release that is soaking.
                type: string
              unreachableSince:
                description: UnreachableSince is when the controller first found the
                  cluster unreachable. It is absent while the cluster answers.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              weight:
                description: Weight is the highest percentage of traffic that a canary
                  gets.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              workloads:
                description: Workloads are those with a rollout. One is listed before
                  anything is written for it, and until it is handed back.
                items:
                  description: WorkloadStatus is the report about one workload.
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
                      description: CanaryPhase is Flagger's own phase, which may be
                        about an earlier release.
                      type: string
                    failedChecks:
                      description: FailedChecks counts the checks that failed in this
                        run.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    failure:
                      description: Failure is the check that failed, also while the
                        run goes on.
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
                        description: Finding is something that a takeover or a release
                          would break, with its remedy.
                        properties:
                          blocking:
                            description: Blocking is false for a warning.
                            type: boolean
                          message:
                            type: string
                          object:
                            description: Object is the kind and name of what is at
                              fault.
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
                    kind:
                      type: string
                    message:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    phase:
                      description: WorkloadPhase is where a release stands for one
                        workload.
                      type: string
                    reason:
                      type: string
                    serving:
                      description: Serving names the release that the primary runs.
                        It is empty for a template that no release applied.
                      type: string
                    step:
                      description: Step is the number of the traffic step or iteration
                        under way.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    steps:
                      description: Steps is how many steps or iterations the analysis
                        has.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    unhealthy:
                      description: Unhealthy says why the primary has lacked its minimum
                        of pods for two intervals, after it was promoted.
                      type: string
                    weight:
                      description: Weight is the percentage of traffic that the canary
                        gets.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    weights:
                      description: Weights are the last 32 changes of the canary's
                        weight since the cluster was last sent forward.
                      items:
                        description: WeightChange is a point in the plot of a canary's
                          weight.
                        properties:
                          time:
                            format: date-time
                            pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                            type: string
                          weight:
                            format: int32
                            maximum: 2147483647
                            minimum: -2147483648
                            type: integer
                        required:
                        - time
                        - weight
                        type: object
                      type: array
                  required:
                  - kind
                  - name
                  - namespace
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.application
    - jsonPath: .spec.cluster
    served: true
    storage: true
    subresources:
      status: {}

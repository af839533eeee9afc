---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: releases.pennant.dev
spec:
  group: pennant.dev
  names:
    categories:
    - pennant
    kind: Release
    listKind: ReleaseList
    plural: releases
    shortNames:
    - rel
    singular: release
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.wave
      name: Wave
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Release is an Application at exact revisions, and its way through the waves. The controller creates it. People only
          append to its commands.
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
            description: ReleaseSpec cannot change, but for commands being appended.
            properties:
              application:
                description: Application names the Application.
                maxLength: 63
                type: string
              commands:
                default: []
                description: Commands are what people asked of this release, in order.
                  status.journal has the answers.
                items:
                  description: Command is a person's request about one release. Only
                    the latest Release of an Application obeys.
                  properties:
                    action:
                      description: Action is what a command asks for.
                      enum:
                      - Approve
                      - ApprovePromotion
                      - Abort
                      - Retry
                      - Promote
                      - Rollback
                      type: string
                    reason:
                      description: Reason says why.
                      maxLength: 512
                      type: string
                    to:
                      description: To is the number of the Release to roll back to.
                        The default is the last good one before this.
                      format: int32
                      maximum: 2147483647
                      minimum: 1
                      type: integer
                    user:
                      description: User must be the authenticated user, as `kubectl
                        auth whoami` shows it.
                      maxLength: 253
                      minLength: 1
                      type: string
                    wave:
                      description: Wave is the wave to approve.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - action
                  - user
                  type: object
                  x-kubernetes-validations:
                  - message: Approve and ApprovePromotion need a wave, and no other
                      action takes one
                    rule: has(self.wave) == (self.action in ['Approve', 'ApprovePromotion'])
                  - message: only Rollback takes to
                    rule: '!has(self.to) || self.action == ''Rollback'''
                maxItems: 300
                type: array
                x-kubernetes-list-type: atomic
              number:
                description: Number counts the Application's Releases from 1.
                format: int32
                maximum: 2147483647
                minimum: 1
                type: integer
              removedCommands:
                description: |-
                  RemovedCommands is how many answered commands the controller has removed from the start of commands. It does so
                  when there are more than 200, or they exceed 64 KiB.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              snapshot:
                description: Snapshot is all that a cluster needs to get this release.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - application
            - number
            - snapshot
            type: object
            x-kubernetes-validations:
            - message: 'a Release cannot change: edit the Application, which makes
                a new one'
              rule: self.application == oldSelf.application && self.number == oldSelf.number
                && self.snapshot == oldSelf.snapshot
            - message: 'commands are a record: append a new one, and leave the others
                as they are'
              rule: self.?removedCommands.orValue(0) >= oldSelf.?removedCommands.orValue(0)
                && oldSelf.commands.all(i, c, [i + oldSelf.?removedCommands.orValue(0)
                - self.?removedCommands.orValue(0)].all(j, j < 0 || j < self.commands.size()
                && self.commands[j] == c))
            - message: 'the entries of commands after the 250th are reserved for Abort
                and Rollback: check that the controller runs, which removes answered
                commands'
              rule: self.commands.all(i, c, i < 250 || c.action in ['Abort', 'Rollback'])
          status:
            default:
              observedGeneration: -1
            description: ReleaseStatus is a release's progress. Targets have the detail
              about each cluster.
            properties:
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
                description: Failure is what stopped the release. A retry clears it.
                properties:
                  check:
                    description: Check is the name of the metric or test.
                    type: string
                  cluster:
                    description: Cluster is empty for a command or a missed approval.
                    type: string
                  limit:
                    description: Limit is the bound that Value crossed.
                    type: string
                  message:
                    type: string
                  policy:
                    type: string
                  reason:
                    type: string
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
                type: object
              fallback:
                description: Fallback is the number of the Release that a rollback
                  returns to.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              finishedAt:
                description: FinishedAt is when the release reached its present result.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              handledCommands:
                description: HandledCommands is how many commands have been answered,
                  removed ones included.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              hold:
                description: Hold is a digest of the Application's hold as the journal
                  last recorded it.
                type: string
              journal:
                description: |-
                  Journal says who did what, oldest first: the commands, and the last 50 changes to the hold. Beyond 300
                  entries or 192 KiB it loses the oldest commands, refused and repeated ones first.
                items:
                  description: JournalEntry is a command or a change to the hold,
                    and what came of it.
                  properties:
                    action:
                      description: Action is what a command asks for.
                      type: string
                    command:
                      description: Command is the position in spec.commands, from
                        1, plus spec.removedCommands. A change to the hold has none.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    message:
                      description: Message says what was done, or why not.
                      type: string
                    reason:
                      type: string
                    refused:
                      description: Refused is true for a command that had no effect.
                      type: boolean
                    time:
                      description: Time is when the controller saw it.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    user:
                      type: string
                  required:
                  - action
                  - message
                  - time
                  type: object
                type: array
              membership:
                description: Membership records each cluster's wave. Only the latest
                  Release has it, and only if there are several waves.
                items:
                  description: WaveMembership is the clusters of one wave. A later
                    change to a cluster's labels does not move it to another wave.
                  properties:
                    clusters:
                      description: Clusters are those that the release first saw in
                        this wave, including any that have left the destination since.
                      items:
                        type: string
                      type: array
                    missingCount:
                      description: MissingCount is how many of clusters have left
                        the destination.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    missingSince:
                      description: MissingSince is when that count last rose.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    previousClusters:
                      description: PreviousClusters are those that the wave had before,
                        if it had none when the waves were assigned.
                      items:
                        type: string
                      type: array
                    selectorDigest:
                      description: SelectorDigest is a digest of the wave's clusters
                        and clusterSelector. An edit to them assigns the waves again.
                      type: string
                    wave:
                      type: string
                  required:
                  - selectorDigest
                  - wave
                  type: object
                type: array
              message:
                type: string
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: ReleasePhase is where a release stands in the fleet.
                type: string
              previousResults:
                description: PreviousResults are the last 10 results that a retry
                  or a rollback replaced, oldest first.
                items:
                  description: ReleaseResult holds the fields of a ReleaseStatus as
                    they were before a command replaced them.
                  properties:
                    failure:
                      description: ReleaseFailure says where a release failed, and
                        why.
                      properties:
                        check:
                          description: Check is the name of the metric or test.
                          type: string
                        cluster:
                          description: Cluster is empty for a command or a missed
                            approval.
                          type: string
                        limit:
                          description: Limit is the bound that Value crossed.
                          type: string
                        message:
                          type: string
                        policy:
                          type: string
                        reason:
                          type: string
                        value:
                          description: Value is what was measured.
                          type: string
                        workload:
                          description: Workload is namespace/name. It is empty when
                            Flux failed.
                          type: string
                      required:
                      - message
                      - reason
                      type: object
                    finishedAt:
                      description: FinishedAt is the time of the command, if the phase
                        is RollingBack.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    phase:
                      description: ReleasePhase is where a release stands in the fleet.
                      type: string
                    retries:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    wave:
                      type: string
                  required:
                  - finishedAt
                  - phase
                  type: object
                maxItems: 10
                type: array
              reason:
                description: Reason is what the release waits for, or why it ended.
                type: string
              retries:
                description: Retries counts the retries.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              revision:
                description: Revision is the release's revisions, shortened.
                type: string
              skipAnalysis:
                description: SkipAnalysis is true after a Promote command.
                type: boolean
              succeededAt:
                description: SucceededAt is when the release passed its last wave.
                  It stays after a rollback.
                format: date-time
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              wave:
                description: Wave is the wave under way, or the one in which the release
                  stopped.
                type: string
              waves:
                description: Waves are all waves, in order.
                items:
                  description: WaveStatus is the progress of one wave. Its counts
                    are of clusters.
                  properties:
                    approved:
                      type: boolean
                    clusters:
                      description: Clusters is the size of the wave.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    failed:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    held:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    name:
                      type: string
                    phase:
                      description: WavePhase is where a release stands in one wave.
                      type: string
                    promotionApproved:
                      type: boolean
                    running:
                      description: Running are taking it.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    since:
                      description: Since is when the wave entered its phase.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    startedAt:
                      description: StartedAt is when the wave opened.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    unreachable:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    until:
                      description: Until is when the soak ends, the next window opens,
                        or the approval times out.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    updated:
                      description: Updated serve this release.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - clusters
                  - name
                  - phase
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.application
    served: true
    storage: true
    subresources:
      status: {}

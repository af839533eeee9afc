---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fleets.pennant.dev
spec:
  group: pennant.dev
  names:
    categories:
    - pennant
    kind: Fleet
    listKind: FleetList
    plural: fleets
    singular: fleet
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.hold.all
      name: Frozen
      type: boolean
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Fleet is a set of clusters that the Applications of its namespace
          release to.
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
            description: FleetSpec says which clusters are members, and what Applications
              may do in them.
            properties:
              clusterSelector:
                description: ClusterSelector adds every AttachedCluster and Cluster
                  API Cluster of the namespace that it matches.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              clusters:
                description: Clusters names members, in the Fleet's namespace.
                items:
                  description: ClusterRef names a cluster in the Fleet's namespace.
                  properties:
                    kind:
                      default: AttachedCluster
                      description: Kind is AttachedCluster, or Cluster for Cluster
                        API.
                      enum:
                      - AttachedCluster
                      - Cluster
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 2000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              hold:
                description: Hold stops every Application from writing to some or
                  all members.
                properties:
                  all:
                    description: All freezes the Fleet.
                    type: boolean
                  clusters:
                    description: Clusters names the members to hold.
                    items:
                      type: string
                    maxItems: 2000
                    type: array
                    x-kubernetes-list-type: set
                type: object
              plugin:
                description: Plugin says what the members get besides Applications.
                properties:
                  flagger:
                    description: Flagger enables rollouts. Removing it hands every
                      workload back.
                    properties:
                      agentImage:
                        description: AgentImage replaces the agent's image, which
                          by default is the one that came with the hub.
                        maxLength: 512
                        type: string
                      agentPullSecret:
                        description: AgentPullSecret names an image pull Secret in
                          each member's pennant-system namespace.
                        maxLength: 253
                        type: string
                      agentReplicas:
                        description: |-
                          AgentReplicas is the number of the agent's pods. The default is 2: while none is ready, managed workloads cannot
                          be changed.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      chart:
                        description: Chart says where Flagger's chart comes from.
                        properties:
                          name:
                            description: Name is the name of the chart. The default
                              is flagger.
                            maxLength: 253
                            type: string
                          repository:
                            description: Repository is a Helm repository or an OCI
                              one. The default is https://flagger.app.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: must be a URL that starts with https://, http://
                                or oci://
                              rule: self.matches('^(https?|oci)://[^ ]+$')
                          secretName:
                            description: SecretName names a Secret in the Fleet's
                              namespace with the repository's username and password.
                            maxLength: 253
                            type: string
                          version:
                            description: Version is one exact version. The default
                              is 1.44.0.
                            maxLength: 128
                            type: string
                            x-kubernetes-validations:
                            - message: must be one exact version such as 1.44.0, because
                                a range would upgrade every cluster at once
                              rule: self.matches('^v?[0-9]+[.][0-9]+[.][0-9]+([-+][-+.0-9A-Za-z]+)?$')
                        type: object
                      clusterSelector:
                        description: ClusterSelector picks the members with rollouts.
                          Absent, it picks all.
                        properties:
                          matchExpressions:
                            description: matchExpressions is a list of label selector
                              requirements. The requirements are ANDed.
                            items:
                              description: |-
                                A label selector requirement is a selector that contains values, a key, and an operator that
                                relates the key and values.
                              properties:
                                key:
                                  description: key is the label key that the selector
                                    applies to.
                                  type: string
                                operator:
                                  description: |-
                                    operator represents a key's relationship to a set of values.
                                    Valid operators are In, NotIn, Exists and DoesNotExist.
                                  type: string
                                values:
                                  description: |-
                                    values is an array of string values. If the operator is In or NotIn,
                                    the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                    the values array must be empty. This array is replaced during a strategic
                                    merge patch.
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: |-
                              matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                              map is equivalent to an element of matchExpressions, whose key field is "key", the
                              operator is "In", and the values array contains only "value". The requirements are ANDed.
                            type: object
                        type: object
                        x-kubernetes-map-type: atomic
                      extraArgs:
                        description: ExtraArgs are Helm values for Flagger's chart.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      loaderImage:
                        description: LoaderImage replaces the image of the shared
                          and the private test loaders.
                        maxLength: 512
                        type: string
                      maxConcurrentUpgrades:
                        description: MaxConcurrentUpgrades is how many clusters may
                          be upgrading, or unhealthy, at once. The default is 3.
                        format: int32
                        maximum: 2147483647
                        minimum: 1
                        type: integer
                      metricsClusterLabel:
                        description: |-
                          MetricsClusterLabel is the label that holds a cluster's name, in a Prometheus that the fleet shares. The built-in
                          metrics then read only their own cluster.
                        maxLength: 63
                        pattern: ^[a-zA-Z_][a-zA-Z0-9_]*$
                        type: string
                      metricsServer:
                        description: |-
                          MetricsServer is the address of Prometheus as seen from a member. The default is
                          http://prometheus.istio-system:9090.
                        maxLength: 2048
                        type: string
                        x-kubernetes-validations:
                        - message: must be a URL that starts with http:// or https://
                          rule: self.matches('^https?://[^ ]+$')
                      namespace:
                        description: Namespace is where Flagger and the shared loader
                          run. The default is flagger-system.
                        maxLength: 63
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                        type: string
                      publicTestloader:
                        description: PublicTestloader runs one test loader in each
                          cluster, for the rollouts that have no private one.
                        type: boolean
                      trafficRoutingProvider:
                        description: TrafficRoutingProvider is used by the rollouts
                          that name none. The default is istio.
                        enum:
                        - istio
                        - gatewayapi
                        - nginx
                        - kuma
                        - kubernetes
                        type: string
                      useExisting:
                        description: |-
                          UseExisting never installs Flagger. It is needed only for a Flagger that is installed later, or whose Deployment
                          is neither named flagger nor labelled app.kubernetes.io/name=flagger.
                        type: boolean
                    type: object
                    x-kubernetes-validations:
                    - message: 'chart and extraArgs have no effect with useExisting:
                        remove them, or useExisting'
                      rule: '!has(self.useExisting) || !self.useExisting || !(has(self.chart)
                        || has(self.extraArgs))'
                type: object
              prune:
                description: Prune deletes the workloads of a cluster that leaves
                  the Fleet. By default they are handed back and keep running.
                type: boolean
              tenancy:
                description: Tenancy limits what Applications may do in the members.
                properties:
                  fullAccess:
                    description: |-
                      FullAccess lets every Application act as the kubeconfigs' user. Without it or serviceAccountName, only an
                      Application whose author can read the namespace's Secrets may use the Fleet.
                    type: boolean
                  namespaces:
                    description: Namespaces are the only ones that an Application
                      may name in a member. Empty allows all.
                    items:
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: set
                  serviceAccountName:
                    description: |-
                      ServiceAccountName is the account that Flux and Pennant act as when they write for an Application. In each
                      member it belongs to the namespace that is named like the Fleet's. Without it they act as the kubeconfig's user.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'namespaces needs serviceAccountName: a manifest can name
                    any namespace, and only the member''s RBAC for that account can
                    stop it'
                  rule: '!has(self.namespaces) || has(self.serviceAccountName)'
                - message: 'fullAccess and serviceAccountName exclude each other:
                    remove one'
                  rule: '!has(self.serviceAccountName) || !has(self.fullAccess) ||
                    !self.fullAccess'
            type: object
          status:
            default:
              observedGeneration: -1
            description: FleetStatus lists the members of a Fleet.
            properties:
              acceptedGeneration:
                description: AcceptedGeneration is the last generation under which
                  every listed cluster was found.
                format: int64
                type: integer
              clusters:
                description: Clusters are the members, by name. While MembersResolved
                  is false this is the last list that was whole.
                items:
                  description: Member is one cluster of a Fleet.
                  properties:
                    held:
                      description: Held is true when the Fleet holds the cluster,
                        or Cluster API has it paused.
                      type: boolean
                    install:
                      description: Install is what the cluster has for rollouts.
                      properties:
                        agentVersion:
                          description: AgentVersion is the tag of the agent's image.
                          type: string
                        flaggerVersion:
                          description: FlaggerVersion is the tag of Flagger's image.
                          type: string
                        owned:
                          description: Owned is true when that is this Fleet.
                          type: boolean
                        owner:
                          description: Owner is the Fleet that installs and upgrades
                            here, as namespace/name. An install made by hand has none.
                          type: string
                        providerCRDs:
                          description: ProviderCRDs is true when the cluster has the
                            CRDs that the traffic routing provider needs.
                          type: boolean
                        upgrading:
                          description: Upgrading is true when the cluster is not ready
                            only because an upgrade of its install is running or queued.
                          type: boolean
                      type: object
                    kind:
                      default: AttachedCluster
                      description: Kind is AttachedCluster, or Cluster for Cluster
                        API.
                      enum:
                      - AttachedCluster
                      - Cluster
                      type: string
                    kubeconfig:
                      description: Kubeconfig is what Flux and Pennant reach the cluster
                        with.
                      properties:
                        key:
                          default: value
                          description: Key is the entry of the Secret that holds the
                            kubeconfig.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: Name is the name of the Secret.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    kubernetesVersion:
                      description: KubernetesVersion is the version of the API server.
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are those of the AttachedCluster or Cluster.
                      type: object
                    lastSeen:
                      description: |-
                        LastSeen is when the cluster last answered. It is set only while the cluster is unreachable, so that a healthy
                        cluster causes no writes.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    message:
                      description: Message says why the cluster is not ready.
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    reachable:
                      description: Reachable is true while the cluster answers.
                      type: boolean
                    ready:
                      description: Ready is true when the cluster is reachable and
                        has all that the Fleet asks for.
                      type: boolean
                    rolloutEnabled:
                      description: RolloutEnabled is true when the Flagger plugin
                        selects the cluster.
                      type: boolean
                  required:
                  - kubeconfig
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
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
              leaving:
                description: Leaving are the former members from which the Fleet has
                  yet to remove what it installed.
                items:
                  description: Member is one cluster of a Fleet.
                  properties:
                    held:
                      description: Held is true when the Fleet holds the cluster,
                        or Cluster API has it paused.
                      type: boolean
                    install:
                      description: Install is what the cluster has for rollouts.
                      properties:
                        agentVersion:
                          description: AgentVersion is the tag of the agent's image.
                          type: string
                        flaggerVersion:
                          description: FlaggerVersion is the tag of Flagger's image.
                          type: string
                        owned:
                          description: Owned is true when that is this Fleet.
                          type: boolean
                        owner:
                          description: Owner is the Fleet that installs and upgrades
                            here, as namespace/name. An install made by hand has none.
                          type: string
                        providerCRDs:
                          description: ProviderCRDs is true when the cluster has the
                            CRDs that the traffic routing provider needs.
                          type: boolean
                        upgrading:
                          description: Upgrading is true when the cluster is not ready
                            only because an upgrade of its install is running or queued.
                          type: boolean
                      type: object
                    kind:
                      default: AttachedCluster
                      description: Kind is AttachedCluster, or Cluster for Cluster
                        API.
                      enum:
                      - AttachedCluster
                      - Cluster
                      type: string
                    kubeconfig:
                      description: Kubeconfig is what Flux and Pennant reach the cluster
                        with.
                      properties:
                        key:
                          default: value
                          description: Key is the entry of the Secret that holds the
                            kubeconfig.
                          maxLength: 253
                          minLength: 1
                          type: string
                        name:
                          description: Name is the name of the Secret.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    kubernetesVersion:
                      description: KubernetesVersion is the version of the API server.
                      type: string
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are those of the AttachedCluster or Cluster.
                      type: object
                    lastSeen:
                      description: |-
                        LastSeen is when the cluster last answered. It is set only while the cluster is unreachable, so that a healthy
                        cluster causes no writes.
                      format: date-time
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    message:
                      description: Message says why the cluster is not ready.
                      type: string
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    reachable:
                      description: Reachable is true while the cluster answers.
                      type: boolean
                    ready:
                      description: Ready is true when the cluster is reachable and
                        has all that the Fleet asks for.
                      type: boolean
                    rolloutEnabled:
                      description: RolloutEnabled is true when the Flagger plugin
                        selects the cluster.
                      type: boolean
                  required:
                  - kubeconfig
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a Fleet's name must have at most 63 characters, because it becomes
            a label
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}

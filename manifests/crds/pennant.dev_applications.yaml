---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applications.pennant.dev
spec:
  group: pennant.dev
  names:
    categories:
    - pennant
    kind: Application
    listKind: ApplicationList
    plural: applications
    shortNames:
    - papp
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.release
      name: Release
      type: integer
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.wave
      name: Wave
      type: string
    - jsonPath: .status.updated
      name: Updated
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Application says what to release, to which clusters, and in what
          order.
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
            description: |-
              ApplicationSpec is what an application's owner wants. A new revision of the source, or a change to the sync
              policies, makes a Release. Destinations, the strategy, the hold and every suspend take effect at once, without one.
            properties:
              destination:
                description: |-
                  Destination chooses the clusters for every sync policy that has no destination of its own. A policy with neither
                  goes to the hub itself, if the installation allows that.
                properties:
                  clusterSelector:
                    description: ClusterSelector narrows the Fleet by the clusters'
                      labels.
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
                  fleet:
                    description: Fleet names a Fleet in the Application's namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - fleet
                type: object
              historyLimit:
                description: |-
                  HistoryLimit is how many Releases are kept, besides those that a cluster serves or would roll back to.
                  The default is 10.
                format: int32
                maximum: 100
                minimum: 1
                type: integer
              hold:
                description: Hold stops every write to some or all clusters, rollbacks
                  included. Later waves wait for a held cluster.
                properties:
                  all:
                    description: All holds every cluster.
                    type: boolean
                  clusters:
                    description: Clusters are the names of the held clusters.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 1000
                    type: array
                  reason:
                    description: Reason says why.
                    maxLength: 512
                    type: string
                  user:
                    description: User is who last changed the hold. If it is set,
                      it must be the authenticated user.
                    maxLength: 253
                    type: string
                type: object
              source:
                description: Source is where the manifests or charts come from.
                properties:
                  gitRepository:
                    description: |-
                      GitRepositorySpec specifies the required configuration to produce an
                      Artifact for a Git repository.
                    properties:
                      ignore:
                        description: |-
                          Ignore overrides the set of excluded patterns in the .sourceignore format
                          (which is the same as .gitignore). If not provided, a default will be used,
                          consult the documentation for your version to find out what those are.
                        type: string
                      include:
                        description: |-
                          Include specifies a list of GitRepository resources which Artifacts
                          should be included in the Artifact produced for this GitRepository.
                        items:
                          description: |-
                            GitRepositoryInclude specifies a local reference to a GitRepository which
                            Artifact (sub-)contents must be included, and where they should be placed.
                          properties:
                            fromPath:
                              description: |-
                                FromPath specifies the path to copy contents from, defaults to the root
                                of the Artifact.
                              type: string
                            repository:
                              description: |-
                                GitRepositoryRef specifies the GitRepository which Artifact contents
                                must be included.
                              properties:
                                name:
                                  description: Name of the referent.
                                  pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                  type: string
                              required:
                              - name
                              type: object
                            toPath:
                              description: |-
                                ToPath specifies the path to copy contents to, defaults to the name of
                                the GitRepositoryRef.
                              type: string
                          required:
                          - repository
                          type: object
                        type: array
                      interval:
                        description: |-
                          Interval at which the GitRepository URL is checked for updates.
                          This interval is approximate and may be subject to jitter to ensure
                          efficient use of resources.
                        maxLength: 64
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 1h30m, of at most 1000000h
                          rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                            && duration(self) <= duration('1000000h')
                      provider:
                        description: |-
                          Provider used for authentication, can be 'aws', 'azure', 'github', 'generic'.
                          When not specified, defaults to 'generic'.
                        enum:
                        - generic
                        - aws
                        - azure
                        - github
                        type: string
                      proxySecretRef:
                        description: |-
                          ProxySecretRef specifies the Secret containing the proxy configuration
                          to use while communicating with the Git server.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      recurseSubmodules:
                        description: |-
                          RecurseSubmodules enables the initialization of all submodules within
                          the GitRepository as cloned from the URL, using their default settings.
                        type: boolean
                      ref:
                        description: |-
                          Reference specifies the Git reference to resolve and monitor for
                          changes, defaults to the 'master' branch.
                        properties:
                          branch:
                            description: Branch to check out, defaults to 'master'
                              if no other field is defined.
                            type: string
                          commit:
                            description: |-
                              Commit SHA to check out, takes precedence over all reference fields.

                              This can be combined with Branch to shallow clone the branch, in which
                              the commit is expected to exist.
                            type: string
                          name:
                            description: |-
                              Name of the reference to check out; takes precedence over Branch, Tag and SemVer.

                              It must be a valid Git reference: https://git-scm.com/docs/git-check-ref-format#_description
                              Examples: "refs/heads/main", "refs/tags/v0.1.0", "refs/pull/420/head", "refs/merge-requests/1/head"
                            type: string
                          semver:
                            description: SemVer tag expression to check out, takes
                              precedence over Tag.
                            type: string
                          tag:
                            description: Tag to check out, takes precedence over Branch.
                            type: string
                        type: object
                      secretRef:
                        description: |-
                          SecretRef specifies the Secret containing authentication credentials for
                          the GitRepository.
                          For HTTPS repositories the Secret must contain 'username' and 'password'
                          fields for basic auth or 'bearerToken' field for token auth.
                          For SSH repositories the Secret must contain 'identity'
                          and 'known_hosts' fields.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      serviceAccountName:
                        description: |-
                          ServiceAccountName is the name of the Kubernetes ServiceAccount used to
                          authenticate to the GitRepository. This field is only supported for 'azure' and 'aws' providers.
                        pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                        type: string
                      sparseCheckout:
                        description: |-
                          SparseCheckout specifies a list of directories to checkout when cloning
                          the repository. If specified, only these directories are included in the
                          Artifact produced for this GitRepository.
                        items:
                          type: string
                        type: array
                      suspend:
                        description: |-
                          Suspend tells the controller to suspend the reconciliation of this
                          GitRepository.
                        type: boolean
                      timeout:
                        default: 60s
                        description: Timeout for Git operations like cloning, defaults
                          to 60s.
                        maxLength: 64
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 1h30m, of at most 1000000h
                          rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                            && duration(self) <= duration('1000000h')
                      url:
                        description: URL specifies the Git repository URL, it can
                          be an HTTP/S or SSH address.
                        pattern: ^(http|https|ssh)://.*$
                        type: string
                      verify:
                        description: |-
                          Verification specifies the configuration to verify the Git commit
                          signature(s).
                        properties:
                          mode:
                            default: HEAD
                            description: |-
                              Mode specifies which Git object(s) should be verified.

                              The variants "head" and "HEAD" both imply the same thing, i.e. verify
                              the commit that the HEAD of the Git repository points to. The variant
                              "head" solely exists to ensure backwards compatibility.
                            enum:
                            - head
                            - HEAD
                            - Tag
                            - TagAndHEAD
                            type: string
                          secretRef:
                            description: |-
                              SecretRef specifies the Secret containing the public keys of trusted Git
                              authors. PGP public keys must be stored under keys with the .asc suffix,
                              and SSH public keys must be stored under keys with the .sshpub suffix.
                            properties:
                              name:
                                description: Name of the referent.
                                pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - secretRef
                        type: object
                    required:
                    - interval
                    - url
                    type: object
                    x-kubernetes-validations:
                    - message: serviceAccountName can only be set when provider is
                        'azure' or 'aws'
                      rule: '!has(self.serviceAccountName) || (has(self.provider)
                        && (self.provider == ''azure'' || self.provider == ''aws''))'
                  helmRepository:
                    description: |-
                      HelmRepositorySpec specifies the required configuration to produce an
                      Artifact for a Helm repository index YAML.
                    properties:
                      accessFrom:
                        description: |-
                          AccessFrom specifies an Access Control List for allowing cross-namespace
                          references to this object.
                          NOTE: Not implemented, provisional as of https://github.com/fluxcd/flux2/pull/2092
                        properties:
                          namespaceSelectors:
                            description: |-
                              NamespaceSelectors is the list of namespace selectors to which this ACL applies.
                              Items in this list are evaluated using a logical OR operation.
                            items:
                              description: |-
                                NamespaceSelector selects the namespaces to which this ACL applies.
                                An empty map of MatchLabels matches all namespaces in a cluster.
                              properties:
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    MatchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                    map is equivalent to an element of matchExpressions, whose key field is "key", the
                                    operator is "In", and the values array contains only "value". The requirements are ANDed.
                                  type: object
                              type: object
                            type: array
                        required:
                        - namespaceSelectors
                        type: object
                      certSecretRef:
                        description: |-
                          CertSecretRef can be given the name of a Secret containing
                          either or both of

                          - a PEM-encoded client certificate (`tls.crt`) and private
                          key (`tls.key`);
                          - a PEM-encoded CA certificate (`ca.crt`)

                          and whichever are supplied, will be used for connecting to the
                          registry. The client cert and key are useful if you are
                          authenticating with a certificate; the CA cert is useful if
                          you are using a self-signed server certificate. The Secret must
                          be of type `Opaque` or `kubernetes.io/tls`.

                          It takes precedence over the values specified in the Secret referred
                          to by `.spec.secretRef`.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      insecure:
                        description: |-
                          Insecure allows connecting to a non-TLS HTTP container registry.
                          This field is only taken into account if the .spec.type field is set to 'oci'.
                        type: boolean
                      interval:
                        description: |-
                          Interval at which the HelmRepository URL is checked for updates.
                          This interval is approximate and may be subject to jitter to ensure
                          efficient use of resources.
                        maxLength: 64
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 1h30m, of at most 1000000h
                          rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                            && duration(self) <= duration('1000000h')
                      passCredentials:
                        description: |-
                          PassCredentials allows the credentials from the SecretRef to be passed
                          on to a host that does not match the host as defined in URL.
                          This may be required if the host of the advertised chart URLs in the
                          index differ from the defined URL.
                          Enabling this should be done with caution, as it can potentially result
                          in credentials getting stolen in a MITM-attack.
                        type: boolean
                      provider:
                        default: generic
                        description: |-
                          Provider used for authentication, can be 'aws', 'azure', 'gcp' or 'generic'.
                          This field is optional, and only taken into account if the .spec.type field is set to 'oci'.
                          When not specified, defaults to 'generic'.
                        enum:
                        - generic
                        - aws
                        - azure
                        - gcp
                        type: string
                      secretRef:
                        description: |-
                          SecretRef specifies the Secret containing authentication credentials
                          for the HelmRepository.
                          For HTTP/S basic auth the secret must contain 'username' and 'password'
                          fields.
                          Support for TLS auth using the 'certFile' and 'keyFile', and/or 'caFile'
                          keys is deprecated. Please use `.spec.certSecretRef` instead.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      suspend:
                        description: |-
                          Suspend tells the controller to suspend the reconciliation of this
                          HelmRepository.
                        type: boolean
                      timeout:
                        description: |-
                          Timeout is used for the index fetch operation for an HTTPS helm repository,
                          and for remote OCI Repository operations like pulling for an OCI helm
                          chart by the associated HelmChart.
                          Its default value is 60s.
                        maxLength: 64
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 1h30m, of at most 1000000h
                          rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                            && duration(self) <= duration('1000000h')
                      type:
                        description: |-
                          Type of the HelmRepository.
                          When this field is set to  "oci", the URL field value must be prefixed with "oci://".
                        enum:
                        - default
                        - oci
                        type: string
                      url:
                        description: |-
                          URL of the Helm repository, a valid URL contains at least a protocol and
                          host.
                        pattern: ^(http|https|oci)://.*$
                        type: string
                    required:
                    - url
                    type: object
                  ociRepository:
                    description: OCIRepositorySpec defines the desired state of OCIRepository
                    properties:
                      certSecretRef:
                        description: |-
                          CertSecretRef can be given the name of a Secret containing
                          either or both of

                          - a PEM-encoded client certificate (`tls.crt`) and private
                          key (`tls.key`);
                          - a PEM-encoded CA certificate (`ca.crt`)

                          and whichever are supplied, will be used for connecting to the
                          registry. The client cert and key are useful if you are
                          authenticating with a certificate; the CA cert is useful if
                          you are using a self-signed server certificate. The Secret must
                          be of type `Opaque` or `kubernetes.io/tls`.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      ignore:
                        description: |-
                          Ignore overrides the set of excluded patterns in the .sourceignore format
                          (which is the same as .gitignore). If not provided, a default will be used,
                          consult the documentation for your version to find out what those are.
                        type: string
                      insecure:
                        description: Insecure allows connecting to a non-TLS HTTP
                          container registry.
                        type: boolean
                      interval:
                        description: |-
                          Interval at which the OCIRepository URL is checked for updates.
                          This interval is approximate and may be subject to jitter to ensure
                          efficient use of resources.
                        maxLength: 64
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 1h30m, of at most 1000000h
                          rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                            && duration(self) <= duration('1000000h')
                      layerSelector:
                        description: |-
                          LayerSelector specifies which layer should be extracted from the OCI artifact.
                          When not specified, the first layer found in the artifact is selected.
                        properties:
                          mediaType:
                            description: |-
                              MediaType specifies the OCI media type of the layer
                              which should be extracted from the OCI Artifact. The
                              first layer matching this type is selected.
                            type: string
                          operation:
                            description: |-
                              Operation specifies how the selected layer should be processed.
                              By default, the layer compressed content is extracted to storage.
                              When the operation is set to 'copy', the layer compressed content
                              is persisted to storage as it is.
                            enum:
                            - extract
                            - copy
                            type: string
                        type: object
                      provider:
                        description: |-
                          The provider used for authentication, can be 'aws', 'azure', 'gcp' or 'generic'.
                          When not specified, defaults to 'generic'.
                        enum:
                        - generic
                        - aws
                        - azure
                        - gcp
                        type: string
                      proxySecretRef:
                        description: |-
                          ProxySecretRef specifies the Secret containing the proxy configuration
                          to use while communicating with the container registry.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      ref:
                        description: |-
                          The OCI reference to pull and monitor for changes,
                          defaults to the latest tag.
                        properties:
                          digest:
                            description: |-
                              Digest is the image digest to pull, takes precedence over SemVer.
                              The value should be in the format 'sha256:<HASH>'.
                            type: string
                          semver:
                            description: |-
                              SemVer is the range of tags to pull selecting the latest within
                              the range, takes precedence over Tag.
                            type: string
                          semverFilter:
                            description: SemverFilter is a regex pattern to filter
                              the tags within the SemVer range.
                            type: string
                          tag:
                            description: Tag is the image tag to pull, defaults to
                              latest.
                            type: string
                        type: object
                      secretRef:
                        description: |-
                          SecretRef contains the secret name containing the registry login
                          credentials to resolve image metadata.
                          The secret must be of type kubernetes.io/dockerconfigjson.
                        properties:
                          name:
                            description: Name of the referent.
                            pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                            type: string
                        required:
                        - name
                        type: object
                      serviceAccountName:
                        description: |-
                          ServiceAccountName is the name of the Kubernetes ServiceAccount used to authenticate
                          the image pull, either with the pull secrets attached to the service account or with
                          an object identity.
                          For more information about object identity:
                          https://fluxcd.io/flux/integrations/object-identity/
                          For more information about image pull secrets:
                          https://kubernetes.io/docs/tasks/configure-pod-container/configure-service-account/#add-imagepullsecrets-to-a-service-account
                        pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                        type: string
                      suspend:
                        description: This flag tells the controller to suspend the
                          reconciliation of this source.
                        type: boolean
                      timeout:
                        description: The timeout for remote OCI Repository operations
                          like pulling, defaults to 60s.
                        maxLength: 64
                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m))+$
                        type: string
                        x-kubernetes-validations:
                        - message: must be a duration such as 1h30m, of at most 1000000h
                          rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                            && duration(self) <= duration('1000000h')
                      url:
                        description: |-
                          URL is a reference to an OCI artifact repository hosted
                          on a remote container registry.
                        pattern: ^oci://.*$
                        type: string
                      verify:
                        description: |-
                          Verify contains the secret name containing the trusted public keys
                          used to verify the signature and specifies which provider to use to check
                          whether OCI image is authentic.
                        properties:
                          matchOIDCIdentity:
                            description: |-
                              MatchOIDCIdentity specifies the identity matching criteria to use
                              while verifying an OCI artifact which was signed using Cosign keyless
                              signing. The artifact's identity is deemed to be verified if any of the
                              specified matchers match against the identity.
                            items:
                              description: |-
                                OIDCIdentityMatch specifies options for verifying the certificate identity,
                                i.e. the issuer and the subject of the certificate.
                              properties:
                                issuer:
                                  description: |-
                                    Issuer specifies the regex pattern to match against to verify
                                    the OIDC issuer in the Fulcio certificate. The pattern must be a
                                    valid Go regular expression.
                                  type: string
                                subject:
                                  description: |-
                                    Subject specifies the regex pattern to match against to verify
                                    the identity subject in the Fulcio certificate. The pattern must
                                    be a valid Go regular expression.
                                  type: string
                              required:
                              - issuer
                              - subject
                              type: object
                            type: array
                          provider:
                            default: cosign
                            description: Provider specifies the technology used to
                              sign the OCI Artifact.
                            enum:
                            - cosign
                            - notation
                            type: string
                          secretRef:
                            description: |-
                              SecretRef specifies the Kubernetes Secret containing the
                              trusted public keys.
                            properties:
                              name:
                                description: Name of the referent.
                                pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                type: string
                            required:
                            - name
                            type: object
                          trustedRootSecretRef:
                            description: |-
                              TrustedRootSecretRef specifies the Kubernetes Secret containing a
                              Sigstore trusted_root.json file. This enables verification against
                              self-hosted Sigstore infrastructure (custom Fulcio CA, self-hosted
                              Rekor instance). The Secret must contain a key named "trusted_root.json".
                            properties:
                              name:
                                description: Name of the referent.
                                pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - provider
                        type: object
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of gitRepository, ociRepository and helmRepository
                  rule: '[has(self.gitRepository), has(self.ociRepository), has(self.helmRepository)].exists_one(x,
                    x)'
                - message: 'gitRepository.include cannot be pinned to a revision:
                    use Git submodules with recurseSubmodules'
                  rule: '!has(self.gitRepository) || !has(self.gitRepository.include)'
                - message: 'ociRepository.url is required: set it to an address such
                    as oci://registry.example.com/shop'
                  rule: '!has(self.ociRepository) || has(self.ociRepository.url)'
              strategy:
                description: Strategy orders the clusters. Without it they form one
                  wave.
                properties:
                  maxFailed:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxFailed is how many clusters may fail without failing the release: a count, or a percentage of all clusters,
                      rounded down. They return to what they served. The default is 0.
                    maxLength: 4
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a count of 0 or more, or a percentage from
                        0% to 100%
                      rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[1-9]?[0-9])%$'')'
                  maxUnreachable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxUnreachable is how many unreachable clusters the release may go on without: a count, or a percentage of all
                      clusters, rounded down. They catch up when they are back. The default is 0.
                    maxLength: 4
                    maximum: 2147483647
                    minimum: -2147483648
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a count of 0 or more, or a percentage from
                        0% to 100%
                      rule: 'type(self) == int ? self >= 0 : self.matches(''^(100|[1-9]?[0-9])%$'')'
                  onFailure:
                    description: OnFailure is Rollback, the default, or Halt. NoData
                      and ProviderError say nothing about the release and only halt.
                    enum:
                    - Rollback
                    - Halt
                    type: string
                  outageTimeout:
                    description: |-
                      OutageTimeout is how long a wave waits for a cluster that has left the destination, and how long a cluster must
                      be unreachable before maxUnreachable covers it. The default is 1m.
                    pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                    type: string
                  waves:
                    description: Waves run in order. A cluster belongs to the first
                      one that matches it. The others form a last wave, "rest".
                    items:
                      description: Wave is a group of clusters that gets a release
                        after the waves before it have passed.
                      properties:
                        approval:
                          description: Approval makes the wave wait for an Approve
                            command.
                          type: boolean
                        approvalTimeout:
                          description: ApprovalTimeout fails the release when an approval
                            has been awaited for this long. The default is to wait
                            for ever.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        clusterSelector:
                          description: ClusterSelector matches clusters by their labels.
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
                        clusters:
                          description: Clusters are names of clusters.
                          items:
                            maxLength: 253
                            type: string
                          maxItems: 1000
                          minItems: 1
                          type: array
                        maxConcurrent:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            MaxConcurrent is how many of the wave's clusters take the release at a time: a count, or a percentage, rounded
                            down to no less than one. The default is all.
                          maxLength: 4
                          maximum: 2147483647
                          minimum: -2147483648
                          pattern: ^(100|[1-9][0-9]?)%$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: must be a count of 1 or more, or a percentage
                              from 1% to 100%
                            rule: type(self) in [string] || self >= 1
                        name:
                          description: Name identifies the wave in approvals, and
                            becomes a pod label.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        promotionApproval:
                          description: PromotionApproval makes the wave's canaries
                            wait, once they have passed their checks, for an ApprovePromotion
                            command.
                          type: boolean
                        soak:
                          description: Soak is how long the wave must stay healthy
                            after its last cluster promoted.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        windows:
                          description: Windows are the times at which a cluster of
                            this wave may start on a release. The default is any time.
                          items:
                            description: Window is a time of day on some days of the
                              week. One that ends at or before its start runs into
                              the next day.
                            properties:
                              days:
                                description: Days are the days on which the window
                                  opens. The default is every day.
                                items:
                                  enum:
                                  - Mon
                                  - Tue
                                  - Wed
                                  - Thu
                                  - Fri
                                  - Sat
                                  - Sun
                                  type: string
                                maxItems: 7
                                type: array
                              end:
                                description: End is a time such as "17:30".
                                pattern: ^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$
                                type: string
                              start:
                                description: Start is a time such as "09:00".
                                pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                                type: string
                              timeZone:
                                description: TimeZone is an IANA name such as Europe/Berlin.
                                  The default is UTC.
                                maxLength: 64
                                type: string
                            required:
                            - end
                            - start
                            type: object
                          maxItems: 14
                          type: array
                      required:
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: 'the name rest is for the wave of all remaining clusters:
                          choose another, or remove clusters and clusterSelector'
                        rule: self.name != 'rest' || (!has(self.clusters) && !has(self.clusterSelector))
                      - message: approvalTimeout needs approval or promotionApproval
                        rule: '!has(self.approvalTimeout) || (has(self.approval) &&
                          self.approval) || (has(self.promotionApproval) && self.promotionApproval)'
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: atomic
                    x-kubernetes-validations:
                    - message: each wave needs a name of its own
                      rule: self.all(w, self.exists_one(o, o.name == w.name))
                type: object
              syncPolicies:
                description: SyncPolicies say what to apply from the source.
                items:
                  description: SyncPolicy is one Kustomization or Helm release in
                    each cluster of its destination.
                  properties:
                    destination:
                      description: Destination replaces the Application's for this
                        policy.
                      properties:
                        clusterSelector:
                          description: ClusterSelector narrows the Fleet by the clusters'
                            labels.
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
                        fleet:
                          description: Fleet names a Fleet in the Application's namespace.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - fleet
                      type: object
                    helm:
                      description: Helm installs a chart from the source.
                      properties:
                        chart:
                          description: Chart chooses the chart in a Git or Helm repository.
                          properties:
                            spec:
                              description: ChartSpec names a chart and the versions
                                to follow.
                              properties:
                                chart:
                                  description: Chart is the chart's name in a Helm
                                    repository, or its path in Git.
                                  maxLength: 512
                                  minLength: 1
                                  type: string
                                ignoreMissingValuesFiles:
                                  description: IgnoreMissingValuesFiles passes over
                                    values files that do not exist.
                                  type: boolean
                                interval:
                                  description: Interval is how often a Helm repository
                                    is asked for a newer version. The default is the
                                    source's interval.
                                  pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                                  type: string
                                valuesFiles:
                                  description: ValuesFiles replace the chart's values.yaml,
                                    and are merged in order.
                                  items:
                                    type: string
                                  maxItems: 32
                                  type: array
                                verify:
                                  description: Verify checks the signature of a chart
                                    in an OCI Helm repository.
                                  properties:
                                    provider:
                                      default: cosign
                                      description: Provider is the tool that signed
                                        the chart.
                                      enum:
                                      - cosign
                                      - notation
                                      type: string
                                    secretRef:
                                      description: SecretRef names the Secret with
                                        the trusted public keys.
                                      properties:
                                        name:
                                          description: Name of the referent.
                                          pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                          type: string
                                      required:
                                      - name
                                      type: object
                                  required:
                                  - provider
                                  type: object
                                version:
                                  description: Version is a version or a range in
                                    a Helm repository. The default is the latest.
                                  maxLength: 256
                                  type: string
                              required:
                              - chart
                              type: object
                          required:
                          - spec
                          type: object
                        commonMetadata:
                          description: CommonMetadata goes on every applied object.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations to be added to the object's
                                metadata.
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              description: Labels to be added to the object's metadata.
                              type: object
                          type: object
                        dependsOn:
                          description: DependsOn names the sync policies that must
                            serve a release in a cluster before this one gets it there.
                          items:
                            description: PolicyReference names a sync policy of the
                              same Application.
                            properties:
                              name:
                                maxLength: 63
                                type: string
                            required:
                            - name
                            type: object
                          maxItems: 15
                          type: array
                        driftDetection:
                          description: |-
                            DriftDetection defines the strategy for performing differential analysis and
                            provides a way to define rules for ignoring specific changes during this
                            process.
                          properties:
                            ignore:
                              description: |-
                                Ignore contains a list of rules for specifying which changes to ignore
                                during diffing.
                              items:
                                description: |-
                                  IgnoreRule defines a rule to selectively disregard specific changes during
                                  the drift detection process.
                                properties:
                                  paths:
                                    description: |-
                                      Paths is a list of JSON Pointer (RFC 6901) paths to be excluded from
                                      consideration in a Kubernetes object.
                                    items:
                                      type: string
                                    type: array
                                  target:
                                    description: |-
                                      Target is a selector for specifying Kubernetes objects to which this
                                      rule applies.
                                      If Target is not set, the Paths will be ignored for all Kubernetes
                                      objects within the manifest of the Helm release.
                                    properties:
                                      annotationSelector:
                                        description: |-
                                          AnnotationSelector is a string that follows the label selection expression
                                          https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                          It matches with the resource annotations.
                                        type: string
                                      group:
                                        description: |-
                                          Group is the API group to select resources from.
                                          Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                          https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                        type: string
                                      kind:
                                        description: |-
                                          Kind of the API Group to select resources from.
                                          Together with Group and Version it is capable of unambiguously
                                          identifying and/or selecting resources.
                                          https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                        type: string
                                      labelSelector:
                                        description: |-
                                          LabelSelector is a string that follows the label selection expression
                                          https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                          It matches with the resource labels.
                                        type: string
                                      name:
                                        description: Name to match resources with.
                                        type: string
                                      namespace:
                                        description: Namespace to select resources
                                          from.
                                        type: string
                                      version:
                                        description: |-
                                          Version of the API Group to select resources from.
                                          Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                          https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                        type: string
                                    type: object
                                required:
                                - paths
                                type: object
                              type: array
                            mode:
                              description: |-
                                Mode defines how differences should be handled between the Helm manifest
                                and the manifest currently applied to the cluster.
                                If not explicitly set, it defaults to DiffModeDisabled.
                              enum:
                              - enabled
                              - warn
                              - disabled
                              type: string
                          type: object
                        healthCheckExprs:
                          description: HealthCheckExprs tell Flux how to judge the
                            health of custom resources.
                          items:
                            description: CustomHealthCheck defines the health check
                              for custom resources.
                            properties:
                              apiVersion:
                                description: APIVersion of the custom resource under
                                  evaluation.
                                type: string
                              current:
                                description: |-
                                  Current is the CEL expression that determines if the status
                                  of the custom resource has reached the desired state.
                                type: string
                              failed:
                                description: |-
                                  Failed is the CEL expression that determines if the status
                                  of the custom resource has failed to reach the desired state.
                                type: string
                              inProgress:
                                description: |-
                                  InProgress is the CEL expression that determines if the status
                                  of the custom resource has not yet reached the desired state.
                                type: string
                              kind:
                                description: Kind of the custom resource under evaluation.
                                type: string
                            required:
                            - apiVersion
                            - current
                            type: object
                          maxItems: 64
                          type: array
                        install:
                          description: |-
                            Install holds the configuration for Helm install actions performed for this
                            HelmRelease.
                          properties:
                            crds:
                              description: |-
                                CRDs upgrade CRDs from the Helm Chart's crds directory according
                                to the CRD upgrade policy provided here. Valid values are `Skip`,
                                `Create` or `CreateReplace`. Default is `Create` and if omitted
                                CRDs are installed but not updated.

                                Skip: do neither install nor replace (update) any CRDs.

                                Create: new CRDs are created, existing CRDs are neither updated nor deleted.

                                CreateReplace: new CRDs are created, existing CRDs are updated (replaced)
                                but not deleted.

                                By default, CRDs are applied (installed) during Helm install action.
                                With this option users can opt in to CRD replace existing CRDs on Helm
                                install actions, which is not (yet) natively supported by Helm.
                                https://helm.sh/docs/chart_best_practices/custom_resource_definitions.
                              enum:
                              - Skip
                              - Create
                              - CreateReplace
                              type: string
                            createNamespace:
                              description: |-
                                CreateNamespace tells the Helm install action to create the
                                HelmReleaseSpec.TargetNamespace if it does not exist yet.
                                On uninstall, the namespace will not be garbage collected.
                              type: boolean
                            disableHooks:
                              description: DisableHooks prevents hooks from running
                                during the Helm install action.
                              type: boolean
                            disableOpenAPIValidation:
                              description: |-
                                DisableOpenAPIValidation prevents the Helm install action from validating
                                rendered templates against the Kubernetes OpenAPI Schema.
                              type: boolean
                            disableSchemaValidation:
                              description: |-
                                DisableSchemaValidation prevents the Helm install action from validating
                                the values against the JSON Schema.
                              type: boolean
                            disableTakeOwnership:
                              description: |-
                                DisableTakeOwnership disables taking ownership of existing resources
                                during the Helm install action. Defaults to false.
                              type: boolean
                            disableWait:
                              description: |-
                                DisableWait disables the waiting for resources to be ready after a Helm
                                install has been performed.
                              type: boolean
                            disableWaitForJobs:
                              description: |-
                                DisableWaitForJobs disables waiting for jobs to complete after a Helm
                                install has been performed.
                              type: boolean
                            remediation:
                              description: |-
                                Remediation holds the remediation configuration for when the Helm install
                                action for the HelmRelease fails. The default is to not perform any action.
                              properties:
                                ignoreTestFailures:
                                  description: |-
                                    IgnoreTestFailures tells the controller to skip remediation when the Helm
                                    tests are run after an install action but fail. Defaults to
                                    'Test.IgnoreFailures'.
                                  type: boolean
                                remediateLastFailure:
                                  description: |-
                                    RemediateLastFailure tells the controller to remediate the last failure, when
                                    no retries remain. Defaults to 'false'.
                                  type: boolean
                                retries:
                                  description: |-
                                    Retries is the number of retries that should be attempted on failures before
                                    bailing. Remediation, using an uninstall, is performed between each attempt.
                                    Defaults to '0', a negative integer equals to unlimited retries.
                                  type: integer
                              type: object
                            replace:
                              description: |-
                                Replace tells the Helm install action to re-use the 'ReleaseName', but only
                                if that name is a deleted release which remains in the history.
                              type: boolean
                            serverSideApply:
                              description: |-
                                ServerSideApply enables server-side apply for resources during install.
                                Defaults to true (or false when UseHelm3Defaults feature gate is enabled).
                              type: boolean
                            skipCRDs:
                              description: |-
                                SkipCRDs tells the Helm install action to not install any CRDs. By default,
                                CRDs are installed if not already present.

                                Deprecated use CRD policy (`crds`) attribute with value `Skip` instead.
                              type: boolean
                            strategy:
                              description: |-
                                Strategy defines the install strategy to use for this HelmRelease.
                                Defaults to 'RemediateOnFailure', or 'RetryOnFailure' when the
                                DefaultToRetryOnFailure feature gate is enabled.
                              properties:
                                name:
                                  description: Name of the install strategy.
                                  enum:
                                  - RemediateOnFailure
                                  - RetryOnFailure
                                  type: string
                                retryInterval:
                                  description: |-
                                    RetryInterval is the interval at which to retry a failed install.
                                    Can be used only when Name is set to RetryOnFailure.
                                    Defaults to '5m'.
                                  maxLength: 64
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 1h30m, of
                                      at most 1000000h
                                    rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                      && duration(self) <= duration('1000000h')
                              required:
                              - name
                              type: object
                              x-kubernetes-validations:
                              - message: .retryInterval cannot be set when .name is
                                  'RemediateOnFailure'
                                rule: '!has(self.retryInterval) || self.name != ''RemediateOnFailure'''
                            timeout:
                              description: |-
                                Timeout is the time to wait for any individual Kubernetes operation (like
                                Jobs for hooks) during the performance of a Helm install action. Defaults to
                                'HelmReleaseSpec.Timeout'.
                              maxLength: 64
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 1h30m, of at most
                                  1000000h
                                rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                  && duration(self) <= duration('1000000h')
                          type: object
                        interval:
                          description: Interval is how often Flux corrects drift.
                            The default, which 0s also selects, is 10m.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        maxHistory:
                          description: MaxHistory is how many records Helm keeps.
                          type: integer
                        persistentClient:
                          description: PersistentClient reuses one Kubernetes client
                            for a whole Helm action.
                          type: boolean
                        postRenderers:
                          description: PostRenderers patch what the chart renders.
                          items:
                            description: PostRenderer contains a Helm PostRenderer
                              specification.
                            properties:
                              kustomize:
                                description: Kustomization to apply as PostRenderer.
                                properties:
                                  images:
                                    description: |-
                                      Images is a list of (image name, new name, new tag or digest)
                                      for changing image names, tags or digests. This can also be achieved with a
                                      patch, but this operator is simpler to specify.
                                    items:
                                      description: Image contains an image name, a
                                        new name, a new tag or digest, which will
                                        replace the original name and tag.
                                      properties:
                                        digest:
                                          description: |-
                                            Digest is the value used to replace the original image tag.
                                            If digest is present NewTag value is ignored.
                                          type: string
                                        name:
                                          description: Name is a tag-less image name.
                                          type: string
                                        newName:
                                          description: NewName is the value used to
                                            replace the original name.
                                          type: string
                                        newTag:
                                          description: NewTag is the value used to
                                            replace the original tag.
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    type: array
                                  patches:
                                    description: |-
                                      Strategic merge and JSON patches, defined as inline YAML objects,
                                      capable of targeting objects based on kind, label and annotation selectors.
                                    items:
                                      description: |-
                                        Patch contains an inline StrategicMerge or JSON6902 patch, and the target the patch should
                                        be applied to.
                                      properties:
                                        patch:
                                          description: |-
                                            Patch contains an inline StrategicMerge patch or an inline JSON6902 patch with
                                            an array of operation objects.
                                          type: string
                                        target:
                                          description: Target points to the resources
                                            that the patch document should be applied
                                            to.
                                          properties:
                                            annotationSelector:
                                              description: |-
                                                AnnotationSelector is a string that follows the label selection expression
                                                https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                                It matches with the resource annotations.
                                              type: string
                                            group:
                                              description: |-
                                                Group is the API group to select resources from.
                                                Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                                https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                              type: string
                                            kind:
                                              description: |-
                                                Kind of the API Group to select resources from.
                                                Together with Group and Version it is capable of unambiguously
                                                identifying and/or selecting resources.
                                                https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                              type: string
                                            labelSelector:
                                              description: |-
                                                LabelSelector is a string that follows the label selection expression
                                                https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                                It matches with the resource labels.
                                              type: string
                                            name:
                                              description: Name to match resources
                                                with.
                                              type: string
                                            namespace:
                                              description: Namespace to select resources
                                                from.
                                              type: string
                                            version:
                                              description: |-
                                                Version of the API Group to select resources from.
                                                Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                                https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                              type: string
                                          type: object
                                      required:
                                      - patch
                                      type: object
                                    type: array
                                type: object
                            type: object
                          maxItems: 32
                          type: array
                        releaseName:
                          description: ReleaseName is the name of the Helm release.
                            The default is APPLICATION-POLICY, with a hash suffix
                            if the policy's name has a dash or is a number.
                          maxLength: 53
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          type: string
                        rollback:
                          description: |-
                            Rollback holds the configuration for Helm rollback actions for this
                            HelmRelease.
                          properties:
                            cleanupOnFail:
                              description: |-
                                CleanupOnFail allows deletion of new resources created during the Helm
                                rollback action when it fails.
                              type: boolean
                            disableHooks:
                              description: DisableHooks prevents hooks from running
                                during the Helm rollback action.
                              type: boolean
                            disableWait:
                              description: |-
                                DisableWait disables the waiting for resources to be ready after a Helm
                                rollback has been performed.
                              type: boolean
                            disableWaitForJobs:
                              description: |-
                                DisableWaitForJobs disables waiting for jobs to complete after a Helm
                                rollback has been performed.
                              type: boolean
                            force:
                              description: |-
                                Force forces resource updates through a replacement strategy
                                that avoids 3-way merge conflicts on client-side apply.
                                This field is ignored for server-side apply (which always
                                forces conflicts with other field managers).
                              type: boolean
                            recreate:
                              description: |-
                                Recreate performs pod restarts for any managed workloads.

                                Deprecated: This behavior was deprecated in Helm 3:
                                  - Deprecation: https://github.com/helm/helm/pull/6463
                                  - Removal: https://github.com/helm/helm/pull/31023
                                After helm-controller was upgraded to the Helm 4 SDK,
                                this field is no longer functional and will print a
                                warning if set to true. It will also be removed in a
                                future release.
                              type: boolean
                            serverSideApply:
                              description: |-
                                ServerSideApply enables server-side apply for resources during rollback.
                                Can be "enabled", "disabled", or "auto".
                                When "auto", server-side apply usage will be based on the release's previous usage.
                                Defaults to "auto".
                              enum:
                              - enabled
                              - disabled
                              - auto
                              type: string
                            timeout:
                              description: |-
                                Timeout is the time to wait for any individual Kubernetes operation (like
                                Jobs for hooks) during the performance of a Helm rollback action. Defaults to
                                'HelmReleaseSpec.Timeout'.
                              maxLength: 64
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 1h30m, of at most
                                  1000000h
                                rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                  && duration(self) <= duration('1000000h')
                          type: object
                        serviceAccountName:
                          description: ServiceAccountName is the account that Flux
                            acts as in the cluster, unless the Fleet fixes one.
                          maxLength: 253
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                          type: string
                        storageNamespace:
                          description: StorageNamespace is where Helm keeps its records.
                            The default is targetNamespace.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        suspend:
                          description: Suspend stops Flux for this policy, drift correction
                            included. A hold is the better way to stop a release.
                          type: boolean
                        targetNamespace:
                          description: TargetNamespace is the namespace of the applied
                            objects.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        test:
                          description: Test holds the configuration for Helm test
                            actions for this HelmRelease.
                          properties:
                            enable:
                              description: |-
                                Enable enables Helm test actions for this HelmRelease after an Helm install
                                or upgrade action has been performed.
                              type: boolean
                            filters:
                              description: Filters is a list of tests to run or exclude
                                from running.
                              items:
                                description: Filter holds the configuration for individual
                                  Helm test filters.
                                properties:
                                  exclude:
                                    description: Exclude specifies whether the named
                                      test should be excluded.
                                    type: boolean
                                  name:
                                    description: Name is the name of the test.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                            ignoreFailures:
                              description: |-
                                IgnoreFailures tells the controller to skip remediation when the Helm tests
                                are run but fail. Can be overwritten for tests run after install or upgrade
                                actions in 'Install.IgnoreTestFailures' and 'Upgrade.IgnoreTestFailures'.
                              type: boolean
                            timeout:
                              description: |-
                                Timeout is the time to wait for any individual Kubernetes operation during
                                the performance of a Helm test action. Defaults to 'HelmReleaseSpec.Timeout'.
                              maxLength: 64
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 1h30m, of at most
                                  1000000h
                                rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                  && duration(self) <= duration('1000000h')
                          type: object
                        timeout:
                          description: |-
                            Timeout limits an apply with its health checks, and how long an apply may keep failing before the release does.
                            The default is 5m.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        uninstall:
                          description: |-
                            Uninstall holds the configuration for Helm uninstall actions for this
                            HelmRelease.
                          properties:
                            deletionPropagation:
                              default: background
                              description: |-
                                DeletionPropagation specifies the deletion propagation policy when
                                a Helm uninstall is performed.
                              enum:
                              - background
                              - foreground
                              - orphan
                              type: string
                            disableHooks:
                              description: DisableHooks prevents hooks from running
                                during the Helm rollback action.
                              type: boolean
                            disableWait:
                              description: |-
                                DisableWait disables waiting for all the resources to be deleted after
                                a Helm uninstall is performed.
                              type: boolean
                            keepHistory:
                              description: |-
                                KeepHistory tells Helm to remove all associated resources and mark the
                                release as deleted, but retain the release history.
                              type: boolean
                            timeout:
                              description: |-
                                Timeout is the time to wait for any individual Kubernetes operation (like
                                Jobs for hooks) during the performance of a Helm uninstall action. Defaults
                                to 'HelmReleaseSpec.Timeout'.
                              maxLength: 64
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 1h30m, of at most
                                  1000000h
                                rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                  && duration(self) <= duration('1000000h')
                          type: object
                        upgrade:
                          description: |-
                            Upgrade holds the configuration for Helm upgrade actions for this
                            HelmRelease.
                          properties:
                            chartNameChangeStrategy:
                              description: |-
                                ChartNameChangeStrategy defines the strategy to use when a Helm chart name changes.
                                Valid values are 'Reinstall' or 'InPlaceUpdate'. Defaults to 'Reinstall' if omitted.

                                Reinstall: Reinstall the Helm release, uninstalling the existing Helm release.

                                InPlaceUpdate: Update the Helm release in place.
                              enum:
                              - InPlaceUpdate
                              - Reinstall
                              type: string
                            cleanupOnFail:
                              description: |-
                                CleanupOnFail allows deletion of new resources created during the Helm
                                upgrade action when it fails.
                              type: boolean
                            crds:
                              description: |-
                                CRDs upgrade CRDs from the Helm Chart's crds directory according
                                to the CRD upgrade policy provided here. Valid values are `Skip`,
                                `Create` or `CreateReplace`. Default is `Skip` and if omitted
                                CRDs are neither installed nor upgraded.

                                Skip: do neither install nor replace (update) any CRDs.

                                Create: new CRDs are created, existing CRDs are neither updated nor deleted.

                                CreateReplace: new CRDs are created, existing CRDs are updated (replaced)
                                but not deleted.

                                By default, CRDs are not applied during Helm upgrade action. With this
                                option users can opt-in to CRD upgrade, which is not (yet) natively supported by Helm.
                                https://helm.sh/docs/chart_best_practices/custom_resource_definitions.
                              enum:
                              - Skip
                              - Create
                              - CreateReplace
                              type: string
                            disableHooks:
                              description: DisableHooks prevents hooks from running
                                during the Helm upgrade action.
                              type: boolean
                            disableOpenAPIValidation:
                              description: |-
                                DisableOpenAPIValidation prevents the Helm upgrade action from validating
                                rendered templates against the Kubernetes OpenAPI Schema.
                              type: boolean
                            disableSchemaValidation:
                              description: |-
                                DisableSchemaValidation prevents the Helm upgrade action from validating
                                the values against the JSON Schema.
                              type: boolean
                            disableTakeOwnership:
                              description: |-
                                DisableTakeOwnership disables taking ownership of existing resources
                                during the Helm upgrade action. Defaults to false.
                              type: boolean
                            disableWait:
                              description: |-
                                DisableWait disables the waiting for resources to be ready after a Helm
                                upgrade has been performed.
                              type: boolean
                            disableWaitForJobs:
                              description: |-
                                DisableWaitForJobs disables waiting for jobs to complete after a Helm
                                upgrade has been performed.
                              type: boolean
                            force:
                              description: |-
                                Force forces resource updates through a replacement strategy
                                that avoids 3-way merge conflicts on client-side apply.
                                This field is ignored for server-side apply (which always
                                forces conflicts with other field managers).
                              type: boolean
                            preserveValues:
                              description: |-
                                PreserveValues will make Helm reuse the last release's values and merge in
                                overrides from 'Values'. Setting this flag makes the HelmRelease
                                non-declarative.
                              type: boolean
                            remediation:
                              description: |-
                                Remediation holds the remediation configuration for when the Helm upgrade
                                action for the HelmRelease fails. The default is to not perform any action.
                              properties:
                                ignoreTestFailures:
                                  description: |-
                                    IgnoreTestFailures tells the controller to skip remediation when the Helm
                                    tests are run after an upgrade action but fail.
                                    Defaults to 'Test.IgnoreFailures'.
                                  type: boolean
                                remediateLastFailure:
                                  description: |-
                                    RemediateLastFailure tells the controller to remediate the last failure, when
                                    no retries remain. Defaults to 'false' unless 'Retries' is greater than 0.
                                  type: boolean
                                retries:
                                  description: |-
                                    Retries is the number of retries that should be attempted on failures before
                                    bailing. Remediation, using 'Strategy', is performed between each attempt.
                                    Defaults to '0', a negative integer equals to unlimited retries.
                                  type: integer
                                strategy:
                                  description: Strategy to use for failure remediation.
                                    Defaults to 'rollback'.
                                  enum:
                                  - rollback
                                  - uninstall
                                  type: string
                              type: object
                            serverSideApply:
                              description: |-
                                ServerSideApply enables server-side apply for resources during upgrade.
                                Can be "enabled", "disabled", or "auto".
                                When "auto", server-side apply usage will be based on the release's previous usage.
                                Defaults to "auto".
                              enum:
                              - enabled
                              - disabled
                              - auto
                              type: string
                            strategy:
                              description: |-
                                Strategy defines the upgrade strategy to use for this HelmRelease.
                                Defaults to 'RemediateOnFailure', or 'RetryOnFailure' when the
                                DefaultToRetryOnFailure feature gate is enabled.
                              properties:
                                name:
                                  description: Name of the upgrade strategy.
                                  enum:
                                  - RemediateOnFailure
                                  - RetryOnFailure
                                  type: string
                                retryInterval:
                                  description: |-
                                    RetryInterval is the interval at which to retry a failed upgrade.
                                    Can be used only when Name is set to RetryOnFailure.
                                    Defaults to '5m'.
                                  maxLength: 64
                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                  type: string
                                  x-kubernetes-validations:
                                  - message: must be a duration such as 1h30m, of
                                      at most 1000000h
                                    rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                      && duration(self) <= duration('1000000h')
                              required:
                              - name
                              type: object
                              x-kubernetes-validations:
                              - message: .retryInterval can only be set when .name
                                  is 'RetryOnFailure'
                                rule: '!has(self.retryInterval) || self.name == ''RetryOnFailure'''
                            timeout:
                              description: |-
                                Timeout is the time to wait for any individual Kubernetes operation (like
                                Jobs for hooks) during the performance of a Helm upgrade action. Defaults to
                                'HelmReleaseSpec.Timeout'.
                              maxLength: 64
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 1h30m, of at most
                                  1000000h
                                rule: self.matches(r'^\b(0|(1?\d{1,6}([.]\d+)?h)?(\d{1,5}([.]\d+)?h|\d{1,6}([.]\d+)?m|\d{1,8}([.]\d+)?s|\d{1,11}([.]\d+)?[nuµm]s){0,4})$')
                                  && duration(self) <= duration('1000000h')
                          type: object
                        values:
                          description: Values are the chart's values.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFrom:
                          description: ValuesFrom reads values from ConfigMaps and
                            Secrets beside the Application. Each Release keeps a copy
                            of them.
                          items:
                            description: |-
                              ValuesReference contains a reference to a resource containing Helm values,
                              and optionally the key they can be found at.
                            properties:
                              kind:
                                description: Kind of the values referent, valid values
                                  are ('Secret', 'ConfigMap').
                                enum:
                                - Secret
                                - ConfigMap
                                type: string
                              literal:
                                description: |-
                                  Literal marks this ValuesReference as a literal value. When set in
                                  combination with TargetPath, the referenced value is merged at the target
                                  path without interpreting Helm's `--set` syntax (commas, brackets, dots,
                                  equal signs, etc.), mirroring the behavior of `helm --set-literal`. This
                                  is the only safe way to inject arbitrary file content (config files, JSON
                                  blobs, multi-line strings containing special characters) through
                                  `valuesFrom`. Has no effect when TargetPath is empty: in that mode the
                                  referenced value is always YAML-merged at the root.
                                type: boolean
                              name:
                                description: |-
                                  Name of the values referent. Should reside in the same namespace as the
                                  referring resource.
                                maxLength: 253
                                minLength: 1
                                pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                type: string
                              optional:
                                description: |-
                                  Optional marks this ValuesReference as optional. When set, a not found error
                                  for the values reference is ignored, but any ValuesKey, TargetPath or
                                  transient error will still result in a reconciliation failure.
                                type: boolean
                              targetPath:
                                description: |-
                                  TargetPath is the YAML dot notation path the value should be merged at. When
                                  set, the ValuesKey is expected to be a single flat value. Defaults to 'None',
                                  which results in the values getting merged at the root.
                                maxLength: 250
                                pattern: ^([a-zA-Z0-9_\-.\\\/]|\[[0-9]{1,5}\])+$
                                type: string
                              valuesKey:
                                description: |-
                                  ValuesKey is the data key where the values.yaml or a specific value can be
                                  found at. Defaults to 'values.yaml'.
                                maxLength: 253
                                pattern: ^[\-._a-zA-Z0-9]+$
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                          maxItems: 32
                          type: array
                        waitStrategy:
                          description: |-
                            WaitStrategy defines Helm's wait strategy for waiting for applied
                            resources to become ready.
                          properties:
                            name:
                              description: |-
                                Name is Helm's wait strategy for waiting for applied resources to
                                become ready. One of 'poller' or 'legacy'. The 'poller' strategy uses
                                kstatus to poll resource statuses, while the 'legacy' strategy uses
                                Helm v3's waiting logic.
                                Defaults to 'poller', or to 'legacy' when UseHelm3Defaults feature
                                gate is enabled.
                              enum:
                              - poller
                              - legacy
                              type: string
                          required:
                          - name
                          type: object
                      type: object
                    kustomization:
                      description: Kustomization applies a folder of the source.
                      properties:
                        commonMetadata:
                          description: CommonMetadata goes on every applied object.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations to be added to the object's
                                metadata.
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              description: Labels to be added to the object's metadata.
                              type: object
                          type: object
                        components:
                          description: Components are paths of Kustomize components,
                            relative to path.
                          items:
                            type: string
                          maxItems: 64
                          type: array
                        decryption:
                          description: Decryption decrypts SOPS files.
                          properties:
                            provider:
                              description: Provider is the name of the decryption
                                engine.
                              enum:
                              - sops
                              type: string
                            secretRef:
                              description: |-
                                The secret name containing the private OpenPGP keys used for decryption.
                                A static credential for a cloud provider defined inside the Secret
                                takes priority to secret-less authentication with the ServiceAccountName
                                field.
                              properties:
                                name:
                                  description: Name of the referent.
                                  pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                  type: string
                              required:
                              - name
                              type: object
                            serviceAccountName:
                              description: |-
                                ServiceAccountName is the name of the service account used to
                                authenticate with KMS services from cloud providers. If a
                                static credential for a given cloud provider is defined
                                inside the Secret referenced by SecretRef, that static
                                credential takes priority.
                              pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                              type: string
                          required:
                          - provider
                          type: object
                        deletionPolicy:
                          description: DeletionPolicy overrides prune for the deletion
                            of the policy or the Application.
                          enum:
                          - MirrorPrune
                          - Delete
                          - WaitForTermination
                          - Orphan
                          type: string
                        dependsOn:
                          description: DependsOn names the sync policies that must
                            serve a release in a cluster before this one gets it there.
                          items:
                            description: PolicyReference names a sync policy of the
                              same Application.
                            properties:
                              name:
                                maxLength: 63
                                type: string
                            required:
                            - name
                            type: object
                          maxItems: 15
                          type: array
                        force:
                          description: Force recreates an object when an immutable
                            field changes.
                          type: boolean
                        healthCheckExprs:
                          description: HealthCheckExprs tell Flux how to judge the
                            health of custom resources.
                          items:
                            description: CustomHealthCheck defines the health check
                              for custom resources.
                            properties:
                              apiVersion:
                                description: APIVersion of the custom resource under
                                  evaluation.
                                type: string
                              current:
                                description: |-
                                  Current is the CEL expression that determines if the status
                                  of the custom resource has reached the desired state.
                                type: string
                              failed:
                                description: |-
                                  Failed is the CEL expression that determines if the status
                                  of the custom resource has failed to reach the desired state.
                                type: string
                              inProgress:
                                description: |-
                                  InProgress is the CEL expression that determines if the status
                                  of the custom resource has not yet reached the desired state.
                                type: string
                              kind:
                                description: Kind of the custom resource under evaluation.
                                type: string
                            required:
                            - apiVersion
                            - current
                            type: object
                          maxItems: 64
                          type: array
                        healthChecks:
                          description: HealthChecks are the objects whose health Flux
                            checks. A workload with a rollout is left to that rollout.
                          items:
                            description: |-
                              NamespacedObjectKindReference contains enough information to locate the typed referenced Kubernetes resource object
                              in any namespace.
                            properties:
                              apiVersion:
                                description: API version of the referent, if not specified
                                  the Kubernetes preferred version will be used.
                                type: string
                              kind:
                                description: Kind of the referent.
                                type: string
                              name:
                                description: Name of the referent.
                                type: string
                              namespace:
                                description: Namespace of the referent, when not specified
                                  it acts as LocalObjectReference.
                                pattern: ^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                          maxItems: 256
                          type: array
                        ignore:
                          description: Ignore names fields that Flux leaves as they
                            are in the cluster.
                          items:
                            description: |-
                              IgnoreRule defines a rule to selectively disregard specific changes during
                              the drift detection process.
                            properties:
                              paths:
                                description: |-
                                  Paths is a list of JSON Pointer (RFC 6901) paths to be excluded from
                                  consideration in a Kubernetes object.
                                items:
                                  type: string
                                type: array
                              target:
                                description: |-
                                  Target is a selector for specifying Kubernetes objects to which this
                                  rule applies.
                                  If Target is not set, the Paths will be ignored for all Kubernetes
                                  objects within the manifest of the Kustomization.
                                properties:
                                  annotationSelector:
                                    description: |-
                                      AnnotationSelector is a string that follows the label selection expression
                                      https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                      It matches with the resource annotations.
                                    type: string
                                  group:
                                    description: |-
                                      Group is the API group to select resources from.
                                      Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                      https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                    type: string
                                  kind:
                                    description: |-
                                      Kind of the API Group to select resources from.
                                      Together with Group and Version it is capable of unambiguously
                                      identifying and/or selecting resources.
                                      https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                    type: string
                                  labelSelector:
                                    description: |-
                                      LabelSelector is a string that follows the label selection expression
                                      https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                      It matches with the resource labels.
                                    type: string
                                  name:
                                    description: Name to match resources with.
                                    type: string
                                  namespace:
                                    description: Namespace to select resources from.
                                    type: string
                                  version:
                                    description: |-
                                      Version of the API Group to select resources from.
                                      Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                      https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                    type: string
                                type: object
                            required:
                            - paths
                            type: object
                          maxItems: 64
                          type: array
                        ignoreMissingComponents:
                          description: IgnoreMissingComponents passes over components
                            that the source lacks.
                          type: boolean
                        images:
                          description: Images replaces names, tags and digests of
                            images.
                          items:
                            description: Image contains an image name, a new name,
                              a new tag or digest, which will replace the original
                              name and tag.
                            properties:
                              digest:
                                description: |-
                                  Digest is the value used to replace the original image tag.
                                  If digest is present NewTag value is ignored.
                                type: string
                              name:
                                description: Name is a tag-less image name.
                                type: string
                              newName:
                                description: NewName is the value used to replace
                                  the original name.
                                type: string
                              newTag:
                                description: NewTag is the value used to replace the
                                  original tag.
                                type: string
                            required:
                            - name
                            type: object
                          maxItems: 256
                          type: array
                        interval:
                          description: Interval is how often Flux corrects drift.
                            The default, which 0s also selects, is 10m.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        namePrefix:
                          description: NamePrefix goes before the name of every object.
                          maxLength: 200
                          type: string
                        nameSuffix:
                          description: NameSuffix goes after the name of every object.
                          maxLength: 200
                          type: string
                        patches:
                          description: Patches change objects of the source.
                          items:
                            description: |-
                              Patch contains an inline StrategicMerge or JSON6902 patch, and the target the patch should
                              be applied to.
                            properties:
                              patch:
                                description: |-
                                  Patch contains an inline StrategicMerge patch or an inline JSON6902 patch with
                                  an array of operation objects.
                                type: string
                              target:
                                description: Target points to the resources that the
                                  patch document should be applied to.
                                properties:
                                  annotationSelector:
                                    description: |-
                                      AnnotationSelector is a string that follows the label selection expression
                                      https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                      It matches with the resource annotations.
                                    type: string
                                  group:
                                    description: |-
                                      Group is the API group to select resources from.
                                      Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                      https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                    type: string
                                  kind:
                                    description: |-
                                      Kind of the API Group to select resources from.
                                      Together with Group and Version it is capable of unambiguously
                                      identifying and/or selecting resources.
                                      https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                    type: string
                                  labelSelector:
                                    description: |-
                                      LabelSelector is a string that follows the label selection expression
                                      https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                      It matches with the resource labels.
                                    type: string
                                  name:
                                    description: Name to match resources with.
                                    type: string
                                  namespace:
                                    description: Namespace to select resources from.
                                    type: string
                                  version:
                                    description: |-
                                      Version of the API Group to select resources from.
                                      Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                      https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                    type: string
                                type: object
                            required:
                            - patch
                            type: object
                          maxItems: 256
                          type: array
                        path:
                          description: Path is the folder in the source. The default
                            is its root.
                          maxLength: 512
                          type: string
                        postBuild:
                          description: PostBuild substitutes variables. Each Release
                            keeps a copy of what substituteFrom refers to.
                          properties:
                            substitute:
                              additionalProperties:
                                type: string
                              description: |-
                                Substitute holds a map of key/value pairs.
                                The variables defined in your YAML manifests that match any of the keys
                                defined in the map will be substituted with the set value.
                                Includes support for bash string replacement functions
                                e.g. ${var:=default}, ${var:position} and ${var/substring/replacement}.
                              type: object
                            substituteFrom:
                              description: |-
                                SubstituteFrom holds references to ConfigMaps and Secrets containing
                                the variables and their values to be substituted in the YAML manifests.
                                The ConfigMap and the Secret data keys represent the var names, and they
                                must match the vars declared in the manifests for the substitution to
                                happen.
                              items:
                                description: |-
                                  SubstituteReference contains a reference to a resource containing
                                  the variables name and value.
                                properties:
                                  kind:
                                    description: Kind of the values referent, valid
                                      values are ('Secret', 'ConfigMap').
                                    enum:
                                    - Secret
                                    - ConfigMap
                                    type: string
                                  name:
                                    description: |-
                                      Name of the values referent. Should reside in the same namespace as the
                                      referring resource.
                                    maxLength: 253
                                    minLength: 1
                                    pattern: ^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$
                                    type: string
                                  optional:
                                    default: false
                                    description: |-
                                      Optional indicates whether the referenced resource must exist, or whether to
                                      tolerate its absence. If true and the referenced resource is absent, proceed
                                      as if the resource was present but empty, without any variables defined.
                                    type: boolean
                                required:
                                - kind
                                - name
                                type: object
                              type: array
                            substituteStrategy:
                              description: |-
                                SubstituteStrategy defines the strategy for substituting variables in the YAML manifests.
                                Valid values are:

                                 - WithVariables (the default): require at least one variable to be defined,
                                   either through the inline map or through the resolved references to ConfigMaps
                                   and Secrets.
                                 - Always: perform the substitution even if no variables are defined.
                              enum:
                              - WithVariables
                              - Always
                              type: string
                          type: object
                        prune:
                          description: Prune deletes objects that leave the source,
                            and all objects when the policy or the Application is
                            deleted.
                          type: boolean
                        retryInterval:
                          description: RetryInterval is the pause after a failed apply.
                            The default is 5s.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        serviceAccountName:
                          description: ServiceAccountName is the account that Flux
                            acts as in the cluster, unless the Fleet fixes one.
                          maxLength: 253
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                          type: string
                        suspend:
                          description: Suspend stops Flux for this policy, drift correction
                            included. A hold is the better way to stop a release.
                          type: boolean
                        targetNamespace:
                          description: TargetNamespace is the namespace of the applied
                            objects.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        timeout:
                          description: |-
                            Timeout limits an apply with its health checks, and how long an apply may keep failing before the release does.
                            The default is 5m.
                          pattern: ^([0-9]{1,5}(\.[0-9]+)?(ms|s|m|h)){1,4}$
                          type: string
                        wait:
                          description: |-
                            Wait has Flux check the health of every applied object that no rollout judges. The default is true for a policy
                            with neither a rollout nor healthChecks.
                          type: boolean
                      type: object
                    name:
                      description: Name is the policy's identity. The default is policy-N,
                        for its position in the list from 0.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    overrides:
                      description: Overrides change the policy for some clusters.
                        All that match are applied, in order.
                      items:
                        description: Override changes a sync policy for the clusters
                          that it matches when they are sent a release.
                        properties:
                          clusterSelector:
                            description: ClusterSelector matches clusters by their
                              labels.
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
                          clusters:
                            description: Clusters are names of clusters.
                            items:
                              maxLength: 253
                              type: string
                            maxItems: 1000
                            minItems: 1
                            type: array
                          commonMetadata:
                            description: CommonMetadata is merged over the policy's.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Annotations to be added to the object's
                                  metadata.
                                type: object
                              labels:
                                additionalProperties:
                                  type: string
                                description: Labels to be added to the object's metadata.
                                type: object
                            type: object
                          images:
                            description: Images replace the policy's entries of the
                              same name.
                            items:
                              description: Image contains an image name, a new name,
                                a new tag or digest, which will replace the original
                                name and tag.
                              properties:
                                digest:
                                  description: |-
                                    Digest is the value used to replace the original image tag.
                                    If digest is present NewTag value is ignored.
                                  type: string
                                name:
                                  description: Name is a tag-less image name.
                                  type: string
                                newName:
                                  description: NewName is the value used to replace
                                    the original name.
                                  type: string
                                newTag:
                                  description: NewTag is the value used to replace
                                    the original tag.
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 64
                            type: array
                          patches:
                            description: Patches follow the policy's own.
                            items:
                              description: |-
                                Patch contains an inline StrategicMerge or JSON6902 patch, and the target the patch should
                                be applied to.
                              properties:
                                patch:
                                  description: |-
                                    Patch contains an inline StrategicMerge patch or an inline JSON6902 patch with
                                    an array of operation objects.
                                  type: string
                                target:
                                  description: Target points to the resources that
                                    the patch document should be applied to.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a string that follows the label selection expression
                                        https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                        It matches with the resource annotations.
                                      type: string
                                    group:
                                      description: |-
                                        Group is the API group to select resources from.
                                        Together with Version and Kind it is capable of unambiguously identifying and/or selecting resources.
                                        https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                      type: string
                                    kind:
                                      description: |-
                                        Kind of the API Group to select resources from.
                                        Together with Group and Version it is capable of unambiguously
                                        identifying and/or selecting resources.
                                        https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                      type: string
                                    labelSelector:
                                      description: |-
                                        LabelSelector is a string that follows the label selection expression
                                        https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#api
                                        It matches with the resource labels.
                                      type: string
                                    name:
                                      description: Name to match resources with.
                                      type: string
                                    namespace:
                                      description: Namespace to select resources from.
                                      type: string
                                    version:
                                      description: |-
                                        Version of the API Group to select resources from.
                                        Together with Group and Kind it is capable of unambiguously identifying and/or selecting resources.
                                        https://github.com/kubernetes/community/blob/master/contributors/design-proposals/api-machinery/api-group.md
                                      type: string
                                  type: object
                              required:
                              - patch
                              type: object
                            maxItems: 64
                            type: array
                          rolloutPolicy:
                            description: RolloutPolicy is merged over that of every
                              rollout of the policy.
                            properties:
                              revertOnDeletion:
                                description: |-
                                  RevertOnDeletion hands the workload back, on its last promoted version, when the rollout is removed.
                                  False leaves a working plain Flagger Canary. Default: true.
                                type: boolean
                              rolloutTimeoutSeconds:
                                description: 'RolloutTimeoutSeconds is how long new
                                  pods may take to get ready before the release fails.
                                  Default: 600.'
                                format: int32
                                maximum: 86400
                                minimum: 10
                                type: integer
                              skipTrafficAnalysis:
                                description: SkipTrafficAnalysis replaces the policy's.
                                type: boolean
                              suspend:
                                description: Suspend replaces the policy's.
                                type: boolean
                              trafficAnalysis:
                                description: TrafficAnalysis is the checks.
                                properties:
                                  checkFailedTimes:
                                    description: |-
                                      CheckFailedTimes is the number of failed checks, over the whole analysis, that fails the release. A failed check
                                      repeats its step. Default: 2.
                                    format: int32
                                    maximum: 1000
                                    minimum: 1
                                    type: integer
                                  checkIntervalSeconds:
                                    description: 'CheckIntervalSeconds is how long
                                      each step is observed. Flagger goes no faster
                                      than 10. Default: 60.'
                                    format: int32
                                    maximum: 86400
                                    minimum: 10
                                    type: integer
                                  metrics:
                                    description: |-
                                      Metrics must all be in range. Default: request-success-rate, unless tests or hooks judge a blue/green canary that
                                      gets no load and no mirrored requests.
                                    items:
                                      description: Metric is a number and the range
                                        that it must stay in.
                                      properties:
                                        customMetric:
                                          description: CustomMetric is a query of
                                            your own.
                                          properties:
                                            provider:
                                              description: 'Provider answers the query.
                                                Default: the Fleet''s Prometheus.'
                                              properties:
                                                address:
                                                  description: 'Address is the service''s
                                                    URL, as seen from the member cluster.
                                                    Default for Prometheus: the Fleet''s.'
                                                  maxLength: 2048
                                                  pattern: ^https?://[^\s/]+\S*$
                                                  type: string
                                                insecureSkipVerify:
                                                  description: 'InsecureSkipVerify
                                                    accepts any certificate from the
                                                    service. Default: false.'
                                                  type: boolean
                                                region:
                                                  description: Region is CloudWatch's.
                                                  maxLength: 63
                                                  type: string
                                                secretRef:
                                                  description: SecretRef names the
                                                    credentials, in the member cluster.
                                                  properties:
                                                    name:
                                                      description: Name of the object.
                                                      maxLength: 245
                                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type:
                                                  default: prometheus
                                                  description: Type of the service.
                                                  enum:
                                                  - prometheus
                                                  - datadog
                                                  - cloudwatch
                                                  - newrelic
                                                  - graphite
                                                  - stackdriver
                                                  - influxdb
                                                  - dynatrace
                                                  type: string
                                              type: object
                                              x-kubernetes-validations:
                                              - message: cloudwatch needs a region;
                                                  graphite an address; datadog, newrelic
                                                  and stackdriver a secretRef; influxdb
                                                  and dynatrace an address and a secretRef
                                                rule: 'self.type == ''prometheus''
                                                  || (self.type == ''graphite'' ?
                                                  has(self.address) : self.type ==
                                                  ''cloudwatch'' ? has(self.region)
                                                  : has(self.secretRef) && (has(self.address)
                                                  || !(self.type == ''influxdb'' ||
                                                  self.type == ''dynatrace'')))'
                                            query:
                                              description: |-
                                                Query may use `{{ namespace }}`, `{{ target }}`, `{{ service }}`, `{{ ingress }}`, `{{ interval }}` and
                                                `{{ variables.cluster }}`.
                                              maxLength: 16384
                                              minLength: 1
                                              type: string
                                          required:
                                          - query
                                          type: object
                                        intervalSeconds:
                                          description: |-
                                            IntervalSeconds is the window of the query. It has to span two scrapes. Default: checkIntervalSeconds, so that
                                            no check sees an earlier step or release.
                                          format: int32
                                          maximum: 86400
                                          minimum: 1
                                          type: integer
                                        name:
                                          description: |-
                                            Name is request-success-rate (percent), request-duration (99th percentile, in milliseconds), or your own name for
                                            a customMetric or templateRef.
                                          maxLength: 63
                                          pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                          type: string
                                        templateRef:
                                          description: TemplateRef names a Flagger
                                            MetricTemplate that the cluster has already.
                                          properties:
                                            name:
                                              description: Name of the object.
                                              maxLength: 245
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              type: string
                                          required:
                                          - name
                                          type: object
                                        templateVariables:
                                          additionalProperties:
                                            type: string
                                          description: TemplateVariables are read
                                            by the query as `{{ variables.NAME }}`.
                                            `cluster` defaults to the cluster's name.
                                          maxProperties: 32
                                          type: object
                                        thresholdRange:
                                          description: 'ThresholdRange holds the values
                                            that pass. Default: min 99 for request-success-rate,
                                            max 500 for request-duration.'
                                          minProperties: 1
                                          properties:
                                            max:
                                              description: Max is the greatest value
                                                that passes.
                                              type: number
                                            min:
                                              description: Min is the least value
                                                that passes.
                                              type: number
                                          type: object
                                          x-kubernetes-validations:
                                          - fieldPath: .min
                                            message: must not be above max
                                            rule: '!has(self.min) || !has(self.max)
                                              || self.min <= self.max'
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-validations:
                                      - message: name request-success-rate or request-duration,
                                          or give a thresholdRange and one of customMetric
                                          and templateRef
                                        rule: 'has(self.customMetric) || has(self.templateRef)
                                          ? has(self.thresholdRange) && !(has(self.customMetric)
                                          && has(self.templateRef)) : self.name ==
                                          ''request-success-rate'' || self.name ==
                                          ''request-duration'''
                                      - fieldPath: .thresholdRange
                                        message: request-success-rate needs a min
                                          in percent, such as 99, and request-duration
                                          a max in milliseconds, such as 500
                                        rule: 'has(self.customMetric) || has(self.templateRef)
                                          || !has(self.thresholdRange) || (self.name
                                          == ''request-duration'' ? has(self.thresholdRange.max)
                                          && self.thresholdRange.max >= 1.0 : has(self.thresholdRange.min)
                                          && self.thresholdRange.min > 1.0 && self.thresholdRange.min
                                          <= 100.0)'
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  sessionAffinity:
                                    description: SessionAffinity keeps a caller on
                                      the canary once a weighted step has sent it
                                      there.
                                    properties:
                                      cookieName:
                                        description: CookieName is the name of the
                                          cookie.
                                        maxLength: 128
                                        pattern: ^[-_.A-Za-z0-9]+$
                                        type: string
                                      maxAge:
                                        description: 'MaxAge is its lifetime in seconds.
                                          Default: 86400.'
                                        format: int32
                                        maximum: 2147483647
                                        minimum: 1
                                        type: integer
                                    required:
                                    - cookieName
                                    type: object
                                  webhooks:
                                    description: Webhooks generate load, run tests
                                      and call your own services.
                                    properties:
                                      command:
                                        description: |-
                                          Command lists shell commands that generate load. The test loader starts them with each step, stops them just
                                          before the next check, and ignores their exit status.
                                        items:
                                          maxLength: 16384
                                          pattern: \S
                                          type: string
                                        maxItems: 16
                                        type: array
                                      hooks:
                                        description: Hooks call your own URLs.
                                        items:
                                          description: 'CanaryHook is a Flagger webhook:
                                            a POST that succeeds with the status 200,
                                            201 or 202.'
                                          properties:
                                            metadata:
                                              additionalProperties:
                                                type: string
                                              description: Metadata is sent in the
                                                request's body. `cluster` defaults
                                                to the cluster's name.
                                              maxProperties: 32
                                              type: object
                                            name:
                                              description: Name is shown when the
                                                hook fails.
                                              maxLength: 63
                                              pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                              type: string
                                            retries:
                                              description: 'Retries repeats a call
                                                that got no answer or a server error.
                                                Default: 0.'
                                              format: int32
                                              maximum: 10
                                              minimum: 0
                                              type: integer
                                            timeoutSeconds:
                                              description: 'TimeoutSeconds limits
                                                each call. Default: that of webhooks.'
                                              format: int32
                                              maximum: 3600
                                              minimum: 1
                                              type: integer
                                            type:
                                              default: rollout
                                              description: |-
                                                Type says when the hook is called. A failure of pre-rollout or rollout is a failed check, a failure of a confirm
                                                hook makes the analysis wait, and a success of rollback aborts it.
                                              enum:
                                              - confirm-rollout
                                              - pre-rollout
                                              - rollout
                                              - confirm-traffic-increase
                                              - confirm-promotion
                                              - post-rollout
                                              - rollback
                                              - event
                                              type: string
                                            url:
                                              description: URL is called from the
                                                member cluster.
                                              maxLength: 2048
                                              pattern: ^https?://[^\s/]+\S*$
                                              type: string
                                          required:
                                          - name
                                          - url
                                          type: object
                                        maxItems: 16
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      tests:
                                        description: Tests run in the test loader.
                                          One that exits with an error is a failed
                                          check.
                                        items:
                                          description: CanaryTest is a command that
                                            judges the canary.
                                          properties:
                                            command:
                                              description: Command is run by bash.
                                              maxLength: 16384
                                              pattern: \S
                                              type: string
                                            everyCheck:
                                              description: 'EveryCheck runs the test
                                                at each check too. Default: it runs
                                                only before the canary gets any traffic.'
                                              type: boolean
                                            name:
                                              description: Name is shown when the
                                                test fails.
                                              maxLength: 63
                                              pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                              type: string
                                            timeoutSeconds:
                                              description: 'TimeoutSeconds fails a
                                                test that takes longer. Default: that
                                                of webhooks.'
                                              format: int32
                                              maximum: 3600
                                              minimum: 1
                                              type: integer
                                          required:
                                          - command
                                          - name
                                          type: object
                                        maxItems: 32
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      timeoutSeconds:
                                        description: 'TimeoutSeconds is how long Flagger
                                          waits for each call. Default: 60.'
                                        format: int32
                                        maximum: 3600
                                        minimum: 1
                                        type: integer
                                    type: object
                                type: object
                              trafficRouting:
                                description: TrafficRouting is the strategy and the
                                  routes.
                                properties:
                                  analysisTimes:
                                    description: 'AnalysisTimes is how many checks
                                      a blue/green or A/B release must pass. Default
                                      for the provider kubernetes: 5.'
                                    format: int32
                                    maximum: 1000
                                    minimum: 1
                                    type: integer
                                  canaryStrategy:
                                    description: 'CanaryStrategy shifts traffic to
                                      the canary in steps. Default, without analysisTimes:
                                      steps of 10% up to 50%.'
                                    properties:
                                      maxWeight:
                                        description: 'MaxWeight is the last step.
                                          Default: 100 with a stepWeight, else 50.'
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      stepWeight:
                                        description: 'StepWeight is added at each
                                          step. Default: 10.'
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      stepWeightPromotion:
                                        description: 'StepWeightPromotion is how much
                                          traffic returns to the updated primary at
                                          each interval. Default: all at once.'
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      stepWeights:
                                        description: StepWeights lists the steps,
                                          such as `[1, 10, 50]`.
                                        items:
                                          format: int32
                                          maximum: 100
                                          minimum: 1
                                          type: integer
                                        maxItems: 100
                                        minItems: 1
                                        type: array
                                        x-kubernetes-list-type: set
                                        x-kubernetes-validations:
                                        - message: each step must be above the one
                                            before
                                          rule: self.isSorted()
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .stepWeights
                                      message: lists every step; remove stepWeight
                                        and maxWeight
                                      rule: '!has(self.stepWeights) || !(has(self.stepWeight)
                                        || has(self.maxWeight))'
                                    - fieldPath: .stepWeight
                                      message: must not be above maxWeight
                                      rule: '!has(self.stepWeight) || !has(self.maxWeight)
                                        || self.stepWeight <= self.maxWeight'
                                  corsPolicy:
                                    description: CorsPolicy is Istio's policy for
                                      cross-origin requests.
                                    properties:
                                      allowCredentials:
                                        description: 'AllowCredentials lets requests
                                          carry credentials. Default: false.'
                                        type: boolean
                                      allowHeaders:
                                        description: AllowHeaders lists the headers
                                          that a request may have.
                                        items:
                                          type: string
                                        maxItems: 64
                                        type: array
                                      allowMethods:
                                        description: AllowMethods lists the methods
                                          that are allowed.
                                        items:
                                          enum:
                                          - GET
                                          - HEAD
                                          - POST
                                          - PUT
                                          - PATCH
                                          - DELETE
                                          - CONNECT
                                          - OPTIONS
                                          - TRACE
                                          type: string
                                        maxItems: 16
                                        type: array
                                      allowOrigin:
                                        description: AllowOrigin is short for exact
                                          entries in allowOrigins.
                                        items:
                                          minLength: 1
                                          type: string
                                        maxItems: 64
                                        type: array
                                      allowOrigins:
                                        description: AllowOrigins matches the origins
                                          that are allowed.
                                        items:
                                          description: StringMatch has exactly one
                                            of its fields. Case matters.
                                          maxProperties: 1
                                          minProperties: 1
                                          properties:
                                            exact:
                                              description: Exact is the whole value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            prefix:
                                              description: Prefix is the start of
                                                the value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            regex:
                                              description: Regex is an RE2 expression
                                                for the whole value.
                                              maxLength: 256
                                              minLength: 1
                                              type: string
                                            suffix:
                                              description: Suffix is the end of the
                                                value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                          type: object
                                        maxItems: 64
                                        type: array
                                      exposeHeaders:
                                        description: ExposeHeaders lists the headers
                                          that a script may read.
                                        items:
                                          type: string
                                        maxItems: 64
                                        type: array
                                      maxAge:
                                        description: MaxAge is how long a browser
                                          may keep the answer to a preflight request.
                                        maxLength: 32
                                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                        type: string
                                    type: object
                                  delegation:
                                    description: |-
                                      Delegation makes Flagger's VirtualService a delegate, and writes a parent for the gateways, hosts and uriMatch.
                                      Several Applications can so share a host of a gateway, and a VirtualService of yours can delegate to it too.
                                      Default: false.
                                    type: boolean
                                  gatewayRefs:
                                    description: GatewayRefs are the parents of the
                                      HTTPRoute, where a listener or a Service has
                                      to be named.
                                    items:
                                      description: GatewayRef is a parent of an HTTPRoute.
                                      properties:
                                        kind:
                                          description: 'Kind is Service for a route
                                            inside a mesh. Default: Gateway.'
                                          enum:
                                          - Gateway
                                          - Service
                                          type: string
                                        name:
                                          description: Name of the object.
                                          maxLength: 245
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          type: string
                                        namespace:
                                          description: 'Namespace of the parent. Default:
                                            the workload''s.'
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                          type: string
                                        port:
                                          description: 'Port of the parent. Default:
                                            all of them.'
                                          format: int32
                                          maximum: 65535
                                          minimum: 1
                                          type: integer
                                        sectionName:
                                          description: 'SectionName is a listener
                                            of the Gateway. Default: all of them.'
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                  gateways:
                                    description: |-
                                      Gateways are the gateways of Istio or the Gateway API that serve the route, as `name` or `namespace/name`.
                                      Istio's default is `mesh`, which stands for callers inside the mesh; list it too if they are to reach the canary.
                                    items:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                      type: string
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                  headers:
                                    description: Headers changes the headers of requests
                                      and responses.
                                    minProperties: 1
                                    properties:
                                      request:
                                        description: Request applies before the request
                                          is passed on.
                                        minProperties: 1
                                        properties:
                                          add:
                                            additionalProperties:
                                              type: string
                                            description: Add appends to these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                          remove:
                                            description: Remove drops these headers.
                                            items:
                                              type: string
                                            maxItems: 16
                                            minItems: 1
                                            type: array
                                          set:
                                            additionalProperties:
                                              type: string
                                            description: Set replaces these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                        type: object
                                      response:
                                        description: Response applies before the response
                                          is returned.
                                        minProperties: 1
                                        properties:
                                          add:
                                            additionalProperties:
                                              type: string
                                            description: Add appends to these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                          remove:
                                            description: Remove drops these headers.
                                            items:
                                              type: string
                                            maxItems: 16
                                            minItems: 1
                                            type: array
                                          set:
                                            additionalProperties:
                                              type: string
                                            description: Set replaces these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                        type: object
                                    type: object
                                  host:
                                    description: Host is the host of an Ingress that
                                      Pennant writes for nginx.
                                    maxLength: 253
                                    pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  hosts:
                                    description: |-
                                      Hosts are the host names that the route serves. Default: the Service's name with Istio, and every host of the
                                      Gateway with the Gateway API.
                                    items:
                                      maxLength: 253
                                      pattern: ^(\*|(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                                      type: string
                                    maxItems: 64
                                    minItems: 1
                                    type: array
                                  ingressClassName:
                                    description: 'IngressClassName is the class of
                                      that Ingress. Default: nginx.'
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  ingressRef:
                                    description: IngressRef names your own nginx Ingress,
                                      whose backend is the Service.
                                    properties:
                                      name:
                                        description: Name of the object.
                                        maxLength: 245
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  match:
                                    description: Match chooses the requests that may
                                      reach the canary. One entry has to match.
                                    items:
                                      description: RequestMatch holds conditions that
                                        a request must all meet.
                                      minProperties: 1
                                      properties:
                                        headers:
                                          additionalProperties:
                                            description: StringMatch has exactly one
                                              of its fields. Case matters.
                                            maxProperties: 1
                                            minProperties: 1
                                            properties:
                                              exact:
                                                description: Exact is the whole value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              prefix:
                                                description: Prefix is the start of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              regex:
                                                description: Regex is an RE2 expression
                                                  for the whole value.
                                                maxLength: 256
                                                minLength: 1
                                                type: string
                                              suffix:
                                                description: Suffix is the end of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            type: object
                                          description: Headers by name. A cookie is
                                            matched by a regex on the header `cookie`.
                                          maxProperties: 8
                                          minProperties: 1
                                          type: object
                                          x-kubernetes-validations:
                                          - message: Istio ignores uri, scheme, method
                                              and authority here, and would match
                                              every request; use uriMatch or hosts
                                            rule: '!(has(self.uri) || has(self.scheme)
                                              || has(self.method) || has(self.authority))'
                                        queryParams:
                                          additionalProperties:
                                            description: StringMatch has exactly one
                                              of its fields. Case matters.
                                            maxProperties: 1
                                            minProperties: 1
                                            properties:
                                              exact:
                                                description: Exact is the whole value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              prefix:
                                                description: Prefix is the start of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              regex:
                                                description: Regex is an RE2 expression
                                                  for the whole value.
                                                maxLength: 256
                                                minLength: 1
                                                type: string
                                              suffix:
                                                description: Suffix is the end of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            type: object
                                          description: QueryParams by name.
                                          maxProperties: 8
                                          minProperties: 1
                                          type: object
                                        sourceLabels:
                                          additionalProperties:
                                            type: string
                                          description: SourceLabels are labels of
                                            the calling pod, in an Istio mesh.
                                          maxProperties: 16
                                          minProperties: 1
                                          type: object
                                      type: object
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                  mesh:
                                    description: 'Mesh is the Kuma mesh. Default:
                                      default.'
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  mirror:
                                    description: |-
                                      Mirror sends the canary a copy of each request and discards its answers: throughout blue/green, or before the
                                      first step of a weighted canary. The copies have their side effects. Default: false.
                                    type: boolean
                                  mirrorWeight:
                                    description: 'MirrorWeight is the percentage of
                                      requests that Istio copies. Default: 100.'
                                    format: int32
                                    maximum: 100
                                    minimum: 1
                                    type: integer
                                  protocol:
                                    description: 'Protocol is what the port speaks.
                                      Default: read from the Service.'
                                    enum:
                                    - http
                                    - http2
                                    - grpc
                                    type: string
                                  retries:
                                    description: 'Retries is Istio''s retry policy.
                                      Default: the mesh''s.'
                                    properties:
                                      attempts:
                                        description: Attempts is the number of retries.
                                          0 turns them off.
                                        format: int32
                                        maximum: 100
                                        minimum: 0
                                        type: integer
                                      perTryTimeout:
                                        description: 'PerTryTimeout limits each attempt.
                                          Default: the request''s timeout.'
                                        maxLength: 32
                                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                        type: string
                                      retryOn:
                                        description: RetryOn lists Envoy's conditions
                                          for a retry, with commas between them.
                                        maxLength: 1024
                                        type: string
                                    required:
                                    - attempts
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .attempts
                                      message: 0 turns retries off; raise it, or remove
                                        perTryTimeout and retryOn
                                      rule: self.attempts > 0 || !(has(self.perTryTimeout)
                                        || has(self.retryOn))
                                  rewrite:
                                    description: Rewrite changes the path or the host
                                      before the request is passed on.
                                    minProperties: 1
                                    properties:
                                      authority:
                                        description: Authority replaces the Host header.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      uri:
                                        description: URI replaces the prefix that
                                          matched, or else the whole path.
                                        maxLength: 1024
                                        pattern: ^/
                                        type: string
                                    type: object
                                  timeoutSeconds:
                                    description: 'TimeoutSeconds limits each request.
                                      Kuma takes its timeouts from its own policies
                                      instead. Default: the provider''s.'
                                    format: int32
                                    maximum: 86400
                                    minimum: 1
                                    type: integer
                                  trafficPolicy:
                                    description: TrafficPolicy goes into Istio's DestinationRules
                                      for the primary and the canary.
                                    properties:
                                      connectionPool:
                                        description: ConnectionPool limits connections
                                          and requests.
                                        properties:
                                          http:
                                            description: HTTP holds the limits.
                                            properties:
                                              h2UpgradePolicy:
                                                description: H2UpgradePolicy says
                                                  whether HTTP/1.1 is upgraded to
                                                  HTTP/2.
                                                enum:
                                                - DEFAULT
                                                - DO_NOT_UPGRADE
                                                - UPGRADE
                                                type: string
                                              http1MaxPendingRequests:
                                                description: HTTP1MaxPendingRequests
                                                  limits the requests that wait for
                                                  a connection.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                              http2MaxRequests:
                                                description: HTTP2MaxRequests limits
                                                  the active requests.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                              idleTimeout:
                                                description: IdleTimeout closes a
                                                  connection that has no requests.
                                                maxLength: 32
                                                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                                type: string
                                              maxRequestsPerConnection:
                                                description: MaxRequestsPerConnection
                                                  limits the requests on one connection.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                              maxRetries:
                                                description: MaxRetries limits the
                                                  retries under way.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                            type: object
                                        required:
                                        - http
                                        type: object
                                      loadBalancer:
                                        description: LoadBalancer chooses a pod.
                                        properties:
                                          consistentHash:
                                            description: ConsistentHash keeps a caller
                                              on one pod.
                                            properties:
                                              httpCookie:
                                                description: HTTPCookie hashes this
                                                  cookie, and sets it where it is
                                                  missing.
                                                properties:
                                                  name:
                                                    description: Name of the cookie.
                                                    maxLength: 256
                                                    minLength: 1
                                                    type: string
                                                  path:
                                                    description: Path of the cookie.
                                                    maxLength: 1024
                                                    type: string
                                                  ttl:
                                                    description: TTL is the cookie's
                                                      lifetime. 0s makes a session
                                                      cookie.
                                                    maxLength: 32
                                                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                                    type: string
                                                required:
                                                - name
                                                - ttl
                                                type: object
                                              httpHeaderName:
                                                description: HTTPHeaderName hashes
                                                  this header.
                                                maxLength: 256
                                                minLength: 1
                                                type: string
                                              minimumRingSize:
                                                description: MinimumRingSize is the
                                                  least number of entries in the hash
                                                  ring.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 1
                                                type: integer
                                              useSourceIp:
                                                description: UseSourceIP hashes the
                                                  caller's address.
                                                type: boolean
                                            type: object
                                            x-kubernetes-validations:
                                            - message: set one of httpHeaderName,
                                                httpCookie and useSourceIp
                                              rule: '[has(self.httpHeaderName), has(self.httpCookie),
                                                self.?useSourceIp.orValue(false)].exists_one(set,
                                                set)'
                                          simple:
                                            description: Simple names an algorithm.
                                            enum:
                                            - ROUND_ROBIN
                                            - LEAST_CONN
                                            - LEAST_REQUEST
                                            - RANDOM
                                            - PASSTHROUGH
                                            type: string
                                          warmupDurationSecs:
                                            description: WarmupDurationSecs is the
                                              time over which a new pod gets its full
                                              share.
                                            maxLength: 32
                                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                            type: string
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set one of simple and consistentHash
                                          rule: has(self.simple) != has(self.consistentHash)
                                      outlierDetection:
                                        description: OutlierDetection takes failing
                                          pods out of service.
                                        properties:
                                          baseEjectionTime:
                                            description: BaseEjectionTime is how long
                                              the first ejection lasts.
                                            maxLength: 32
                                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                            type: string
                                          consecutive5xxErrors:
                                            description: Consecutive5xxErrors ejects
                                              a pod after so many 5xx answers. 0 turns
                                              that off.
                                            format: int32
                                            maximum: 2147483647
                                            minimum: 0
                                            type: integer
                                          consecutiveGatewayErrors:
                                            description: ConsecutiveGatewayErrors
                                              ejects a pod after so many 502, 503
                                              and 504 answers. 0 turns that off.
                                            format: int32
                                            maximum: 2147483647
                                            minimum: 0
                                            type: integer
                                          interval:
                                            description: Interval is the time between
                                              two sweeps.
                                            maxLength: 32
                                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                            type: string
                                          maxEjectionPercent:
                                            description: MaxEjectionPercent is the
                                              share of pods that may be ejected.
                                            format: int32
                                            maximum: 100
                                            minimum: 1
                                            type: integer
                                          minHealthPercent:
                                            description: MinHealthPercent stops ejections
                                              while a smaller share of the pods is
                                              healthy.
                                            format: int32
                                            maximum: 100
                                            minimum: 0
                                            type: integer
                                        type: object
                                      tls:
                                        description: TLS secures the connections.
                                        properties:
                                          caCertificates:
                                            description: CACertificates is a file
                                              in the caller's proxy.
                                            maxLength: 1024
                                            type: string
                                          clientCertificate:
                                            description: ClientCertificate is a file
                                              in the caller's proxy.
                                            maxLength: 1024
                                            type: string
                                          mode:
                                            description: Mode is the kind of TLS.
                                            enum:
                                            - DISABLE
                                            - SIMPLE
                                            - MUTUAL
                                            - ISTIO_MUTUAL
                                            type: string
                                          privateKey:
                                            description: PrivateKey is a file in the
                                              caller's proxy.
                                            maxLength: 1024
                                            type: string
                                          sni:
                                            description: SNI is the name sent in the
                                              handshake.
                                            maxLength: 253
                                            type: string
                                          subjectAltNames:
                                            description: SubjectAltNames lists the
                                              names of which the server's certificate
                                              must have one.
                                            items:
                                              type: string
                                            maxItems: 32
                                            type: array
                                        required:
                                        - mode
                                        type: object
                                        x-kubernetes-validations:
                                        - message: MUTUAL needs clientCertificate
                                            and privateKey; ISTIO_MUTUAL uses the
                                            mesh's own
                                          rule: self.mode != 'MUTUAL' || (has(self.clientCertificate)
                                            && has(self.privateKey))
                                    type: object
                                  uriMatch:
                                    description: 'URIMatch limits the route to these
                                      paths. Default: every path.'
                                    items:
                                      description: PathMatch has exactly one of its
                                        fields.
                                      maxProperties: 1
                                      minProperties: 1
                                      properties:
                                        exact:
                                          description: Exact is the whole path.
                                          maxLength: 1024
                                          pattern: ^/
                                          type: string
                                        prefix:
                                          description: Prefix is the start of the
                                            path.
                                          maxLength: 1024
                                          pattern: ^/
                                          type: string
                                        regex:
                                          description: Regex is an RE2 expression
                                            for the whole path.
                                          maxLength: 256
                                          minLength: 1
                                          type: string
                                      type: object
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                type: object
                                x-kubernetes-validations:
                                - message: set canaryStrategy for a weighted canary,
                                    or analysisTimes for blue/green and A/B, but not
                                    both
                                  rule: '!(has(self.canaryStrategy) && has(self.analysisTimes))'
                                - message: set gateways or gatewayRefs, but not both
                                  rule: '!(has(self.gateways) && has(self.gatewayRefs))'
                                - fieldPath: .ingressRef
                                  message: your Ingress sets its own host, class and
                                    timeout; remove host, ingressClassName and timeoutSeconds
                                  rule: '!has(self.ingressRef) || !(has(self.host)
                                    || has(self.ingressClassName) || has(self.timeoutSeconds))'
                            type: object
                          values:
                            description: Values are merged over the policy's Helm
                              values.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      maxItems: 64
                      type: array
                    rollout:
                      description: Rollout has changes to one workload analysed.
                      properties:
                        autoscale:
                          description: 'Autoscale gives the workload an autoscaler.
                            Default: an HPA that targets the workload is used as it
                            is.'
                          properties:
                            behavior:
                              description: 'Behavior is the HPA''s. Default: Kubernetes''
                                own.'
                              properties:
                                scaleDown:
                                  description: |-
                                    scaleDown is scaling policy for scaling Down.
                                    If not set, the default value is to allow to scale down to minReplicas pods, with a
                                    300 second stabilization window (i.e., the highest recommendation for
                                    the last 300sec is used).
                                  properties:
                                    policies:
                                      description: |-
                                        policies is a list of potential scaling polices which can be used during scaling.
                                        If not set, use the default values:
                                        - For scale up: allow doubling the number of pods, or an absolute change of 4 pods in a 15s window.
                                        - For scale down: allow all pods to be removed in a 15s window.
                                      items:
                                        description: HPAScalingPolicy is a single
                                          policy which must hold true for a specified
                                          past interval.
                                        properties:
                                          periodSeconds:
                                            description: |-
                                              periodSeconds specifies the window of time for which the policy should hold true.
                                              PeriodSeconds must be greater than zero and less than or equal to 1800 (30 min).
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          type:
                                            description: type is used to specify the
                                              scaling policy.
                                            type: string
                                          value:
                                            description: |-
                                              value contains the amount of change which is permitted by the policy.
                                              It must be greater than zero
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                        required:
                                        - periodSeconds
                                        - type
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    selectPolicy:
                                      description: |-
                                        selectPolicy is used to specify which policy should be used.
                                        If not set, the default value Max is used.
                                      type: string
                                    stabilizationWindowSeconds:
                                      description: |-
                                        stabilizationWindowSeconds is the number of seconds for which past recommendations should be
                                        considered while scaling up or scaling down.
                                        StabilizationWindowSeconds must be greater than or equal to zero and less than or equal to 3600 (one hour).
                                        If not set, use the default values:
                                        - For scale up: 0 (i.e. no stabilization is done).
                                        - For scale down: 300 (i.e. the stabilization window is 300 seconds long).
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    tolerance:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: |-
                                        tolerance is the tolerance on the ratio between the current and desired
                                        metric value under which no updates are made to the desired number of
                                        replicas (e.g. 0.01 for 1%). Must be greater than or equal to zero. If not
                                        set, the default cluster-wide tolerance is applied (by default 10%).

                                        For example, if autoscaling is configured with a memory consumption target of 100Mi,
                                        and scale-down and scale-up tolerances of 5% and 1% respectively, scaling will be
                                        triggered when the actual consumption falls below 95Mi or exceeds 101Mi.
                                      maxLength: 64
                                      pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                                scaleUp:
                                  description: |-
                                    scaleUp is scaling policy for scaling Up.
                                    If not set, the default value is the higher of:
                                      * increase no more than 4 pods per 60 seconds
                                      * double the number of pods per 60 seconds
                                    No stabilization is used.
                                  properties:
                                    policies:
                                      description: |-
                                        policies is a list of potential scaling polices which can be used during scaling.
                                        If not set, use the default values:
                                        - For scale up: allow doubling the number of pods, or an absolute change of 4 pods in a 15s window.
                                        - For scale down: allow all pods to be removed in a 15s window.
                                      items:
                                        description: HPAScalingPolicy is a single
                                          policy which must hold true for a specified
                                          past interval.
                                        properties:
                                          periodSeconds:
                                            description: |-
                                              periodSeconds specifies the window of time for which the policy should hold true.
                                              PeriodSeconds must be greater than zero and less than or equal to 1800 (30 min).
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          type:
                                            description: type is used to specify the
                                              scaling policy.
                                            type: string
                                          value:
                                            description: |-
                                              value contains the amount of change which is permitted by the policy.
                                              It must be greater than zero
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                        required:
                                        - periodSeconds
                                        - type
                                        - value
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    selectPolicy:
                                      description: |-
                                        selectPolicy is used to specify which policy should be used.
                                        If not set, the default value Max is used.
                                      type: string
                                    stabilizationWindowSeconds:
                                      description: |-
                                        stabilizationWindowSeconds is the number of seconds for which past recommendations should be
                                        considered while scaling up or scaling down.
                                        StabilizationWindowSeconds must be greater than or equal to zero and less than or equal to 3600 (one hour).
                                        If not set, use the default values:
                                        - For scale up: 0 (i.e. no stabilization is done).
                                        - For scale down: 300 (i.e. the stabilization window is 300 seconds long).
                                      format: int32
                                      maximum: 2147483647
                                      minimum: -2147483648
                                      type: integer
                                    tolerance:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      description: |-
                                        tolerance is the tolerance on the ratio between the current and desired
                                        metric value under which no updates are made to the desired number of
                                        replicas (e.g. 0.01 for 1%). Must be greater than or equal to zero. If not
                                        set, the default cluster-wide tolerance is applied (by default 10%).

                                        For example, if autoscaling is configured with a memory consumption target of 100Mi,
                                        and scale-down and scale-up tolerances of 5% and 1% respectively, scaling will be
                                        triggered when the actual consumption falls below 95Mi or exceeds 101Mi.
                                      maxLength: 64
                                      pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                      x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            maxReplicas:
                              description: MaxReplicas is the greatest number of pods.
                              format: int32
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                            metrics:
                              description: 'Metrics are the HPA''s. Default: 80% of
                                the requested CPU.'
                              items:
                                description: |-
                                  MetricSpec specifies how to scale based on a single metric
                                  (only `type` and one other matching field should be set at once).
                                properties:
                                  containerResource:
                                    description: |-
                                      containerResource refers to a resource metric (such as those specified in
                                      requests and limits) known to Kubernetes describing a single container in
                                      each pod of the current scale target (e.g. CPU or memory). Such metrics are
                                      built in to Kubernetes, and have special scaling options on top of those
                                      available to normal per-pod metrics using the "pods" source.
                                    properties:
                                      container:
                                        description: container is the name of the
                                          container in the pods of the scaling target
                                        type: string
                                      name:
                                        description: name is the name of the resource
                                          in question.
                                        type: string
                                      target:
                                        description: target specifies the target value
                                          for the given metric
                                        properties:
                                          averageUtilization:
                                            description: |-
                                              averageUtilization is the target value of the average of the
                                              resource metric across all relevant pods, represented as a percentage of
                                              the requested value of the resource for the pods.
                                              Currently only valid for Resource metric source type
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          averageValue:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              averageValue is the target value of the average of the
                                              metric across all relevant pods (as a quantity)
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          type:
                                            description: type represents whether the
                                              metric type is Utilization, Value, or
                                              AverageValue
                                            type: string
                                          value:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: value is the target value
                                              of the metric (as a quantity).
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - type
                                        type: object
                                    required:
                                    - container
                                    - name
                                    - target
                                    type: object
                                  external:
                                    description: |-
                                      external refers to a global metric that is not associated
                                      with any Kubernetes object. It allows autoscaling based on information
                                      coming from components running outside of cluster
                                      (for example length of queue in cloud messaging service, or
                                      QPS from loadbalancer running outside of cluster).
                                    properties:
                                      metric:
                                        description: metric identifies the target
                                          metric by name and selector
                                        properties:
                                          name:
                                            description: name is the name of the given
                                              metric
                                            type: string
                                          selector:
                                            description: |-
                                              selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                              When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                              When unset, just the metricName will be used to gather metrics.
                                            properties:
                                              matchExpressions:
                                                description: matchExpressions is a
                                                  list of label selector requirements.
                                                  The requirements are ANDed.
                                                items:
                                                  description: |-
                                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                                    relates the key and values.
                                                  properties:
                                                    key:
                                                      description: key is the label
                                                        key that the selector applies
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
                                        required:
                                        - name
                                        type: object
                                      target:
                                        description: target specifies the target value
                                          for the given metric
                                        properties:
                                          averageUtilization:
                                            description: |-
                                              averageUtilization is the target value of the average of the
                                              resource metric across all relevant pods, represented as a percentage of
                                              the requested value of the resource for the pods.
                                              Currently only valid for Resource metric source type
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          averageValue:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              averageValue is the target value of the average of the
                                              metric across all relevant pods (as a quantity)
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          type:
                                            description: type represents whether the
                                              metric type is Utilization, Value, or
                                              AverageValue
                                            type: string
                                          value:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: value is the target value
                                              of the metric (as a quantity).
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - type
                                        type: object
                                    required:
                                    - metric
                                    - target
                                    type: object
                                  object:
                                    description: |-
                                      object refers to a metric describing a single kubernetes object
                                      (for example, hits-per-second on an Ingress object).
                                    properties:
                                      describedObject:
                                        description: describedObject specifies the
                                          descriptions of a object,such as kind,name
                                          apiVersion
                                        properties:
                                          apiVersion:
                                            description: apiVersion is the API version
                                              of the referent
                                            type: string
                                          kind:
                                            description: 'kind is the kind of the
                                              referent; More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds'
                                            type: string
                                          name:
                                            description: 'name is the name of the
                                              referent; More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names'
                                            type: string
                                        required:
                                        - kind
                                        - name
                                        type: object
                                      metric:
                                        description: metric identifies the target
                                          metric by name and selector
                                        properties:
                                          name:
                                            description: name is the name of the given
                                              metric
                                            type: string
                                          selector:
                                            description: |-
                                              selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                              When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                              When unset, just the metricName will be used to gather metrics.
                                            properties:
                                              matchExpressions:
                                                description: matchExpressions is a
                                                  list of label selector requirements.
                                                  The requirements are ANDed.
                                                items:
                                                  description: |-
                                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                                    relates the key and values.
                                                  properties:
                                                    key:
                                                      description: key is the label
                                                        key that the selector applies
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
                                        required:
                                        - name
                                        type: object
                                      target:
                                        description: target specifies the target value
                                          for the given metric
                                        properties:
                                          averageUtilization:
                                            description: |-
                                              averageUtilization is the target value of the average of the
                                              resource metric across all relevant pods, represented as a percentage of
                                              the requested value of the resource for the pods.
                                              Currently only valid for Resource metric source type
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          averageValue:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              averageValue is the target value of the average of the
                                              metric across all relevant pods (as a quantity)
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          type:
                                            description: type represents whether the
                                              metric type is Utilization, Value, or
                                              AverageValue
                                            type: string
                                          value:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: value is the target value
                                              of the metric (as a quantity).
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - type
                                        type: object
                                    required:
                                    - describedObject
                                    - metric
                                    - target
                                    type: object
                                  pods:
                                    description: |-
                                      pods refers to a metric describing each pod in the current scale target
                                      (for example, transactions-processed-per-second).  The values will be
                                      averaged together before being compared to the target value.
                                    properties:
                                      metric:
                                        description: metric identifies the target
                                          metric by name and selector
                                        properties:
                                          name:
                                            description: name is the name of the given
                                              metric
                                            type: string
                                          selector:
                                            description: |-
                                              selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                              When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                              When unset, just the metricName will be used to gather metrics.
                                            properties:
                                              matchExpressions:
                                                description: matchExpressions is a
                                                  list of label selector requirements.
                                                  The requirements are ANDed.
                                                items:
                                                  description: |-
                                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                                    relates the key and values.
                                                  properties:
                                                    key:
                                                      description: key is the label
                                                        key that the selector applies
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
                                        required:
                                        - name
                                        type: object
                                      target:
                                        description: target specifies the target value
                                          for the given metric
                                        properties:
                                          averageUtilization:
                                            description: |-
                                              averageUtilization is the target value of the average of the
                                              resource metric across all relevant pods, represented as a percentage of
                                              the requested value of the resource for the pods.
                                              Currently only valid for Resource metric source type
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          averageValue:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              averageValue is the target value of the average of the
                                              metric across all relevant pods (as a quantity)
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          type:
                                            description: type represents whether the
                                              metric type is Utilization, Value, or
                                              AverageValue
                                            type: string
                                          value:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: value is the target value
                                              of the metric (as a quantity).
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - type
                                        type: object
                                    required:
                                    - metric
                                    - target
                                    type: object
                                  resource:
                                    description: |-
                                      resource refers to a resource metric (such as those specified in
                                      requests and limits) known to Kubernetes describing each pod in the
                                      current scale target (e.g. CPU or memory). Such metrics are built in to
                                      Kubernetes, and have special scaling options on top of those available
                                      to normal per-pod metrics using the "pods" source.
                                    properties:
                                      name:
                                        description: name is the name of the resource
                                          in question.
                                        type: string
                                      target:
                                        description: target specifies the target value
                                          for the given metric
                                        properties:
                                          averageUtilization:
                                            description: |-
                                              averageUtilization is the target value of the average of the
                                              resource metric across all relevant pods, represented as a percentage of
                                              the requested value of the resource for the pods.
                                              Currently only valid for Resource metric source type
                                            format: int32
                                            maximum: 2147483647
                                            minimum: -2147483648
                                            type: integer
                                          averageValue:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: |-
                                              averageValue is the target value of the average of the
                                              metric across all relevant pods (as a quantity)
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                          type:
                                            description: type represents whether the
                                              metric type is Utilization, Value, or
                                              AverageValue
                                            type: string
                                          value:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: value is the target value
                                              of the metric (as a quantity).
                                            maxLength: 64
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - type
                                        type: object
                                    required:
                                    - name
                                    - target
                                    type: object
                                  type:
                                    description: |-
                                      type is the type of metric source.  It should be one of "ContainerResource", "External",
                                      "Object", "Pods" or "Resource", each mapping to a matching field in the object.
                                    type: string
                                required:
                                - type
                                type: object
                                x-kubernetes-validations:
                                - message: set type to Resource, ContainerResource,
                                    Pods, Object or External, and the field of that
                                    name
                                  rule: 'self.type == ''Resource'' ? has(self.resource)
                                    : self.type == ''ContainerResource'' ? has(self.containerResource)
                                    : self.type == ''Pods'' ? has(self.pods) : self.type
                                    == ''Object'' ? has(self.object) : self.type ==
                                    ''External'' && has(self.external)'
                              maxItems: 16
                              type: array
                            minReplicas:
                              description: 'MinReplicas is the least number of pods.
                                Default: 1.'
                              format: int32
                              maximum: 2147483647
                              minimum: 1
                              type: integer
                            scaledObjectRef:
                              description: ScaledObjectRef names a KEDA ScaledObject
                                that targets the workload.
                              properties:
                                name:
                                  description: Name of the object.
                                  maxLength: 245
                                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                primaryScalerQueries:
                                  additionalProperties:
                                    type: string
                                  description: |-
                                    PrimaryScalerQueries gives the primary's query for each named trigger. Default: the trigger's own query, with
                                    `-primary` after the workload's name.
                                  maxProperties: 16
                                  type: object
                              required:
                              - name
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: set maxReplicas for an HPA, or scaledObjectRef
                              for KEDA, but not both
                            rule: has(self.maxReplicas) != has(self.scaledObjectRef)
                          - message: with scaledObjectRef, set minReplicas, metrics
                              and behavior in the ScaledObject
                            rule: '!has(self.scaledObjectRef) || !(has(self.minReplicas)
                              || has(self.metrics) || has(self.behavior))'
                          - fieldPath: .minReplicas
                            message: must not be above maxReplicas
                            rule: '!has(self.minReplicas) || !has(self.maxReplicas)
                              || self.minReplicas <= self.maxReplicas'
                        port:
                          description: 'Port is the port of the Service whose traffic
                            is shifted. Default: read from the Service.'
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        preview:
                          description: Preview is metadata for the Service `<serviceName>-canary`,
                            which selects the version under analysis.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations of the Service.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a name of up to 63 letters,
                                  digits, -, _ and ., after an optional DNS prefix
                                  and /
                                rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                            labels:
                              additionalProperties:
                                description: LabelValue is the value of a Kubernetes
                                  label.
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                                type: string
                              description: Labels of the Service.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a name of up to 63 letters,
                                  digits, -, _ and ., after an optional DNS prefix
                                  and /
                                rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                          type: object
                        primary:
                          description: Primary is metadata for the Service `<serviceName>-primary`,
                            which selects the promoted version.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations of the Service.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a name of up to 63 letters,
                                  digits, -, _ and ., after an optional DNS prefix
                                  and /
                                rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                            labels:
                              additionalProperties:
                                description: LabelValue is the value of a Kubernetes
                                  label.
                                maxLength: 63
                                pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                                type: string
                              description: Labels of the Service.
                              maxProperties: 64
                              type: object
                              x-kubernetes-validations:
                              - message: each key must be a name of up to 63 letters,
                                  digits, -, _ and ., after an optional DNS prefix
                                  and /
                                rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                          type: object
                        readinessGate:
                          description: 'ReadinessGate keeps a canary pod unready until
                            traffic can be routed to it. Default: false.'
                          type: boolean
                        rolloutPolicy:
                          description: |-
                            RolloutPolicy is the strategy and its checks. Default: steps of 10% up to 50%, a minute apart, in which at
                            least 99% of requests must succeed.
                          properties:
                            revertOnDeletion:
                              description: |-
                                RevertOnDeletion hands the workload back, on its last promoted version, when the rollout is removed.
                                False leaves a working plain Flagger Canary. Default: true.
                              type: boolean
                            rolloutTimeoutSeconds:
                              description: 'RolloutTimeoutSeconds is how long new
                                pods may take to get ready before the release fails.
                                Default: 600.'
                              format: int32
                              maximum: 86400
                              minimum: 10
                              type: integer
                            skipTrafficAnalysis:
                              description: 'SkipTrafficAnalysis promotes each new
                                version as soon as its pods are ready. Default: false.'
                              type: boolean
                            suspend:
                              description: 'Suspend keeps the current weight and starts
                                no analysis. Checks go on, and can still roll back.
                                Default: false.'
                              type: boolean
                            trafficAnalysis:
                              description: TrafficAnalysis is the checks.
                              properties:
                                checkFailedTimes:
                                  description: |-
                                    CheckFailedTimes is the number of failed checks, over the whole analysis, that fails the release. A failed check
                                    repeats its step. Default: 2.
                                  format: int32
                                  maximum: 1000
                                  minimum: 1
                                  type: integer
                                checkIntervalSeconds:
                                  description: 'CheckIntervalSeconds is how long each
                                    step is observed. Flagger goes no faster than
                                    10. Default: 60.'
                                  format: int32
                                  maximum: 86400
                                  minimum: 10
                                  type: integer
                                metrics:
                                  description: |-
                                    Metrics must all be in range. Default: request-success-rate, unless tests or hooks judge a blue/green canary that
                                    gets no load and no mirrored requests.
                                  items:
                                    description: Metric is a number and the range
                                      that it must stay in.
                                    properties:
                                      customMetric:
                                        description: CustomMetric is a query of your
                                          own.
                                        properties:
                                          provider:
                                            description: 'Provider answers the query.
                                              Default: the Fleet''s Prometheus.'
                                            properties:
                                              address:
                                                description: 'Address is the service''s
                                                  URL, as seen from the member cluster.
                                                  Default for Prometheus: the Fleet''s.'
                                                maxLength: 2048
                                                pattern: ^https?://[^\s/]+\S*$
                                                type: string
                                              insecureSkipVerify:
                                                description: 'InsecureSkipVerify accepts
                                                  any certificate from the service.
                                                  Default: false.'
                                                type: boolean
                                              region:
                                                description: Region is CloudWatch's.
                                                maxLength: 63
                                                type: string
                                              secretRef:
                                                description: SecretRef names the credentials,
                                                  in the member cluster.
                                                properties:
                                                  name:
                                                    description: Name of the object.
                                                    maxLength: 245
                                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                    type: string
                                                required:
                                                - name
                                                type: object
                                              type:
                                                default: prometheus
                                                description: Type of the service.
                                                enum:
                                                - prometheus
                                                - datadog
                                                - cloudwatch
                                                - newrelic
                                                - graphite
                                                - stackdriver
                                                - influxdb
                                                - dynatrace
                                                type: string
                                            type: object
                                            x-kubernetes-validations:
                                            - message: cloudwatch needs a region;
                                                graphite an address; datadog, newrelic
                                                and stackdriver a secretRef; influxdb
                                                and dynatrace an address and a secretRef
                                              rule: 'self.type == ''prometheus'' ||
                                                (self.type == ''graphite'' ? has(self.address)
                                                : self.type == ''cloudwatch'' ? has(self.region)
                                                : has(self.secretRef) && (has(self.address)
                                                || !(self.type == ''influxdb'' ||
                                                self.type == ''dynatrace'')))'
                                          query:
                                            description: |-
                                              Query may use `{{ namespace }}`, `{{ target }}`, `{{ service }}`, `{{ ingress }}`, `{{ interval }}` and
                                              `{{ variables.cluster }}`.
                                            maxLength: 16384
                                            minLength: 1
                                            type: string
                                        required:
                                        - query
                                        type: object
                                      intervalSeconds:
                                        description: |-
                                          IntervalSeconds is the window of the query. It has to span two scrapes. Default: checkIntervalSeconds, so that
                                          no check sees an earlier step or release.
                                        format: int32
                                        maximum: 86400
                                        minimum: 1
                                        type: integer
                                      name:
                                        description: |-
                                          Name is request-success-rate (percent), request-duration (99th percentile, in milliseconds), or your own name for
                                          a customMetric or templateRef.
                                        maxLength: 63
                                        pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                        type: string
                                      templateRef:
                                        description: TemplateRef names a Flagger MetricTemplate
                                          that the cluster has already.
                                        properties:
                                          name:
                                            description: Name of the object.
                                            maxLength: 245
                                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      templateVariables:
                                        additionalProperties:
                                          type: string
                                        description: TemplateVariables are read by
                                          the query as `{{ variables.NAME }}`. `cluster`
                                          defaults to the cluster's name.
                                        maxProperties: 32
                                        type: object
                                      thresholdRange:
                                        description: 'ThresholdRange holds the values
                                          that pass. Default: min 99 for request-success-rate,
                                          max 500 for request-duration.'
                                        minProperties: 1
                                        properties:
                                          max:
                                            description: Max is the greatest value
                                              that passes.
                                            type: number
                                          min:
                                            description: Min is the least value that
                                              passes.
                                            type: number
                                        type: object
                                        x-kubernetes-validations:
                                        - fieldPath: .min
                                          message: must not be above max
                                          rule: '!has(self.min) || !has(self.max)
                                            || self.min <= self.max'
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-validations:
                                    - message: name request-success-rate or request-duration,
                                        or give a thresholdRange and one of customMetric
                                        and templateRef
                                      rule: 'has(self.customMetric) || has(self.templateRef)
                                        ? has(self.thresholdRange) && !(has(self.customMetric)
                                        && has(self.templateRef)) : self.name == ''request-success-rate''
                                        || self.name == ''request-duration'''
                                    - fieldPath: .thresholdRange
                                      message: request-success-rate needs a min in
                                        percent, such as 99, and request-duration
                                        a max in milliseconds, such as 500
                                      rule: 'has(self.customMetric) || has(self.templateRef)
                                        || !has(self.thresholdRange) || (self.name
                                        == ''request-duration'' ? has(self.thresholdRange.max)
                                        && self.thresholdRange.max >= 1.0 : has(self.thresholdRange.min)
                                        && self.thresholdRange.min > 1.0 && self.thresholdRange.min
                                        <= 100.0)'
                                  maxItems: 16
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                sessionAffinity:
                                  description: SessionAffinity keeps a caller on the
                                    canary once a weighted step has sent it there.
                                  properties:
                                    cookieName:
                                      description: CookieName is the name of the cookie.
                                      maxLength: 128
                                      pattern: ^[-_.A-Za-z0-9]+$
                                      type: string
                                    maxAge:
                                      description: 'MaxAge is its lifetime in seconds.
                                        Default: 86400.'
                                      format: int32
                                      maximum: 2147483647
                                      minimum: 1
                                      type: integer
                                  required:
                                  - cookieName
                                  type: object
                                webhooks:
                                  description: Webhooks generate load, run tests and
                                    call your own services.
                                  properties:
                                    command:
                                      description: |-
                                        Command lists shell commands that generate load. The test loader starts them with each step, stops them just
                                        before the next check, and ignores their exit status.
                                      items:
                                        maxLength: 16384
                                        pattern: \S
                                        type: string
                                      maxItems: 16
                                      type: array
                                    hooks:
                                      description: Hooks call your own URLs.
                                      items:
                                        description: 'CanaryHook is a Flagger webhook:
                                          a POST that succeeds with the status 200,
                                          201 or 202.'
                                        properties:
                                          metadata:
                                            additionalProperties:
                                              type: string
                                            description: Metadata is sent in the request's
                                              body. `cluster` defaults to the cluster's
                                              name.
                                            maxProperties: 32
                                            type: object
                                          name:
                                            description: Name is shown when the hook
                                              fails.
                                            maxLength: 63
                                            pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                            type: string
                                          retries:
                                            description: 'Retries repeats a call that
                                              got no answer or a server error. Default:
                                              0.'
                                            format: int32
                                            maximum: 10
                                            minimum: 0
                                            type: integer
                                          timeoutSeconds:
                                            description: 'TimeoutSeconds limits each
                                              call. Default: that of webhooks.'
                                            format: int32
                                            maximum: 3600
                                            minimum: 1
                                            type: integer
                                          type:
                                            default: rollout
                                            description: |-
                                              Type says when the hook is called. A failure of pre-rollout or rollout is a failed check, a failure of a confirm
                                              hook makes the analysis wait, and a success of rollback aborts it.
                                            enum:
                                            - confirm-rollout
                                            - pre-rollout
                                            - rollout
                                            - confirm-traffic-increase
                                            - confirm-promotion
                                            - post-rollout
                                            - rollback
                                            - event
                                            type: string
                                          url:
                                            description: URL is called from the member
                                              cluster.
                                            maxLength: 2048
                                            pattern: ^https?://[^\s/]+\S*$
                                            type: string
                                        required:
                                        - name
                                        - url
                                        type: object
                                      maxItems: 16
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    tests:
                                      description: Tests run in the test loader. One
                                        that exits with an error is a failed check.
                                      items:
                                        description: CanaryTest is a command that
                                          judges the canary.
                                        properties:
                                          command:
                                            description: Command is run by bash.
                                            maxLength: 16384
                                            pattern: \S
                                            type: string
                                          everyCheck:
                                            description: 'EveryCheck runs the test
                                              at each check too. Default: it runs
                                              only before the canary gets any traffic.'
                                            type: boolean
                                          name:
                                            description: Name is shown when the test
                                              fails.
                                            maxLength: 63
                                            pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                            type: string
                                          timeoutSeconds:
                                            description: 'TimeoutSeconds fails a test
                                              that takes longer. Default: that of
                                              webhooks.'
                                            format: int32
                                            maximum: 3600
                                            minimum: 1
                                            type: integer
                                        required:
                                        - command
                                        - name
                                        type: object
                                      maxItems: 32
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    timeoutSeconds:
                                      description: 'TimeoutSeconds is how long Flagger
                                        waits for each call. Default: 60.'
                                      format: int32
                                      maximum: 3600
                                      minimum: 1
                                      type: integer
                                  type: object
                              type: object
                            trafficRouting:
                              description: TrafficRouting is the strategy and the
                                routes.
                              properties:
                                analysisTimes:
                                  description: 'AnalysisTimes is how many checks a
                                    blue/green or A/B release must pass. Default for
                                    the provider kubernetes: 5.'
                                  format: int32
                                  maximum: 1000
                                  minimum: 1
                                  type: integer
                                canaryStrategy:
                                  description: 'CanaryStrategy shifts traffic to the
                                    canary in steps. Default, without analysisTimes:
                                    steps of 10% up to 50%.'
                                  properties:
                                    maxWeight:
                                      description: 'MaxWeight is the last step. Default:
                                        100 with a stepWeight, else 50.'
                                      format: int32
                                      maximum: 100
                                      minimum: 1
                                      type: integer
                                    stepWeight:
                                      description: 'StepWeight is added at each step.
                                        Default: 10.'
                                      format: int32
                                      maximum: 100
                                      minimum: 1
                                      type: integer
                                    stepWeightPromotion:
                                      description: 'StepWeightPromotion is how much
                                        traffic returns to the updated primary at
                                        each interval. Default: all at once.'
                                      format: int32
                                      maximum: 100
                                      minimum: 1
                                      type: integer
                                    stepWeights:
                                      description: StepWeights lists the steps, such
                                        as `[1, 10, 50]`.
                                      items:
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      maxItems: 100
                                      minItems: 1
                                      type: array
                                      x-kubernetes-list-type: set
                                      x-kubernetes-validations:
                                      - message: each step must be above the one before
                                        rule: self.isSorted()
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .stepWeights
                                    message: lists every step; remove stepWeight and
                                      maxWeight
                                    rule: '!has(self.stepWeights) || !(has(self.stepWeight)
                                      || has(self.maxWeight))'
                                  - fieldPath: .stepWeight
                                    message: must not be above maxWeight
                                    rule: '!has(self.stepWeight) || !has(self.maxWeight)
                                      || self.stepWeight <= self.maxWeight'
                                corsPolicy:
                                  description: CorsPolicy is Istio's policy for cross-origin
                                    requests.
                                  properties:
                                    allowCredentials:
                                      description: 'AllowCredentials lets requests
                                        carry credentials. Default: false.'
                                      type: boolean
                                    allowHeaders:
                                      description: AllowHeaders lists the headers
                                        that a request may have.
                                      items:
                                        type: string
                                      maxItems: 64
                                      type: array
                                    allowMethods:
                                      description: AllowMethods lists the methods
                                        that are allowed.
                                      items:
                                        enum:
                                        - GET
                                        - HEAD
                                        - POST
                                        - PUT
                                        - PATCH
                                        - DELETE
                                        - CONNECT
                                        - OPTIONS
                                        - TRACE
                                        type: string
                                      maxItems: 16
                                      type: array
                                    allowOrigin:
                                      description: AllowOrigin is short for exact
                                        entries in allowOrigins.
                                      items:
                                        minLength: 1
                                        type: string
                                      maxItems: 64
                                      type: array
                                    allowOrigins:
                                      description: AllowOrigins matches the origins
                                        that are allowed.
                                      items:
                                        description: StringMatch has exactly one of
                                          its fields. Case matters.
                                        maxProperties: 1
                                        minProperties: 1
                                        properties:
                                          exact:
                                            description: Exact is the whole value.
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                          prefix:
                                            description: Prefix is the start of the
                                              value.
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                          regex:
                                            description: Regex is an RE2 expression
                                              for the whole value.
                                            maxLength: 256
                                            minLength: 1
                                            type: string
                                          suffix:
                                            description: Suffix is the end of the
                                              value.
                                            maxLength: 1024
                                            minLength: 1
                                            type: string
                                        type: object
                                      maxItems: 64
                                      type: array
                                    exposeHeaders:
                                      description: ExposeHeaders lists the headers
                                        that a script may read.
                                      items:
                                        type: string
                                      maxItems: 64
                                      type: array
                                    maxAge:
                                      description: MaxAge is how long a browser may
                                        keep the answer to a preflight request.
                                      maxLength: 32
                                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                      type: string
                                  type: object
                                delegation:
                                  description: |-
                                    Delegation makes Flagger's VirtualService a delegate, and writes a parent for the gateways, hosts and uriMatch.
                                    Several Applications can so share a host of a gateway, and a VirtualService of yours can delegate to it too.
                                    Default: false.
                                  type: boolean
                                gatewayRefs:
                                  description: GatewayRefs are the parents of the
                                    HTTPRoute, where a listener or a Service has to
                                    be named.
                                  items:
                                    description: GatewayRef is a parent of an HTTPRoute.
                                    properties:
                                      kind:
                                        description: 'Kind is Service for a route
                                          inside a mesh. Default: Gateway.'
                                        enum:
                                        - Gateway
                                        - Service
                                        type: string
                                      name:
                                        description: Name of the object.
                                        maxLength: 245
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                      namespace:
                                        description: 'Namespace of the parent. Default:
                                          the workload''s.'
                                        maxLength: 63
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      port:
                                        description: 'Port of the parent. Default:
                                          all of them.'
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                      sectionName:
                                        description: 'SectionName is a listener of
                                          the Gateway. Default: all of them.'
                                        maxLength: 253
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 32
                                  minItems: 1
                                  type: array
                                gateways:
                                  description: |-
                                    Gateways are the gateways of Istio or the Gateway API that serve the route, as `name` or `namespace/name`.
                                    Istio's default is `mesh`, which stands for callers inside the mesh; list it too if they are to reach the canary.
                                  items:
                                    maxLength: 317
                                    pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  maxItems: 32
                                  minItems: 1
                                  type: array
                                headers:
                                  description: Headers changes the headers of requests
                                    and responses.
                                  minProperties: 1
                                  properties:
                                    request:
                                      description: Request applies before the request
                                        is passed on.
                                      minProperties: 1
                                      properties:
                                        add:
                                          additionalProperties:
                                            type: string
                                          description: Add appends to these headers.
                                          maxProperties: 64
                                          minProperties: 1
                                          type: object
                                        remove:
                                          description: Remove drops these headers.
                                          items:
                                            type: string
                                          maxItems: 16
                                          minItems: 1
                                          type: array
                                        set:
                                          additionalProperties:
                                            type: string
                                          description: Set replaces these headers.
                                          maxProperties: 64
                                          minProperties: 1
                                          type: object
                                      type: object
                                    response:
                                      description: Response applies before the response
                                        is returned.
                                      minProperties: 1
                                      properties:
                                        add:
                                          additionalProperties:
                                            type: string
                                          description: Add appends to these headers.
                                          maxProperties: 64
                                          minProperties: 1
                                          type: object
                                        remove:
                                          description: Remove drops these headers.
                                          items:
                                            type: string
                                          maxItems: 16
                                          minItems: 1
                                          type: array
                                        set:
                                          additionalProperties:
                                            type: string
                                          description: Set replaces these headers.
                                          maxProperties: 64
                                          minProperties: 1
                                          type: object
                                      type: object
                                  type: object
                                host:
                                  description: Host is the host of an Ingress that
                                    Pennant writes for nginx.
                                  maxLength: 253
                                  pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                  type: string
                                hosts:
                                  description: |-
                                    Hosts are the host names that the route serves. Default: the Service's name with Istio, and every host of the
                                    Gateway with the Gateway API.
                                  items:
                                    maxLength: 253
                                    pattern: ^(\*|(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                                    type: string
                                  maxItems: 64
                                  minItems: 1
                                  type: array
                                ingressClassName:
                                  description: 'IngressClassName is the class of that
                                    Ingress. Default: nginx.'
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                  type: string
                                ingressRef:
                                  description: IngressRef names your own nginx Ingress,
                                    whose backend is the Service.
                                  properties:
                                    name:
                                      description: Name of the object.
                                      maxLength: 245
                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                      type: string
                                  required:
                                  - name
                                  type: object
                                match:
                                  description: Match chooses the requests that may
                                    reach the canary. One entry has to match.
                                  items:
                                    description: RequestMatch holds conditions that
                                      a request must all meet.
                                    minProperties: 1
                                    properties:
                                      headers:
                                        additionalProperties:
                                          description: StringMatch has exactly one
                                            of its fields. Case matters.
                                          maxProperties: 1
                                          minProperties: 1
                                          properties:
                                            exact:
                                              description: Exact is the whole value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            prefix:
                                              description: Prefix is the start of
                                                the value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            regex:
                                              description: Regex is an RE2 expression
                                                for the whole value.
                                              maxLength: 256
                                              minLength: 1
                                              type: string
                                            suffix:
                                              description: Suffix is the end of the
                                                value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                          type: object
                                        description: Headers by name. A cookie is
                                          matched by a regex on the header `cookie`.
                                        maxProperties: 8
                                        minProperties: 1
                                        type: object
                                        x-kubernetes-validations:
                                        - message: Istio ignores uri, scheme, method
                                            and authority here, and would match every
                                            request; use uriMatch or hosts
                                          rule: '!(has(self.uri) || has(self.scheme)
                                            || has(self.method) || has(self.authority))'
                                      queryParams:
                                        additionalProperties:
                                          description: StringMatch has exactly one
                                            of its fields. Case matters.
                                          maxProperties: 1
                                          minProperties: 1
                                          properties:
                                            exact:
                                              description: Exact is the whole value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            prefix:
                                              description: Prefix is the start of
                                                the value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            regex:
                                              description: Regex is an RE2 expression
                                                for the whole value.
                                              maxLength: 256
                                              minLength: 1
                                              type: string
                                            suffix:
                                              description: Suffix is the end of the
                                                value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                          type: object
                                        description: QueryParams by name.
                                        maxProperties: 8
                                        minProperties: 1
                                        type: object
                                      sourceLabels:
                                        additionalProperties:
                                          type: string
                                        description: SourceLabels are labels of the
                                          calling pod, in an Istio mesh.
                                        maxProperties: 16
                                        minProperties: 1
                                        type: object
                                    type: object
                                  maxItems: 16
                                  minItems: 1
                                  type: array
                                mesh:
                                  description: 'Mesh is the Kuma mesh. Default: default.'
                                  maxLength: 253
                                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                  type: string
                                mirror:
                                  description: |-
                                    Mirror sends the canary a copy of each request and discards its answers: throughout blue/green, or before the
                                    first step of a weighted canary. The copies have their side effects. Default: false.
                                  type: boolean
                                mirrorWeight:
                                  description: 'MirrorWeight is the percentage of
                                    requests that Istio copies. Default: 100.'
                                  format: int32
                                  maximum: 100
                                  minimum: 1
                                  type: integer
                                protocol:
                                  description: 'Protocol is what the port speaks.
                                    Default: read from the Service.'
                                  enum:
                                  - http
                                  - http2
                                  - grpc
                                  type: string
                                retries:
                                  description: 'Retries is Istio''s retry policy.
                                    Default: the mesh''s.'
                                  properties:
                                    attempts:
                                      description: Attempts is the number of retries.
                                        0 turns them off.
                                      format: int32
                                      maximum: 100
                                      minimum: 0
                                      type: integer
                                    perTryTimeout:
                                      description: 'PerTryTimeout limits each attempt.
                                        Default: the request''s timeout.'
                                      maxLength: 32
                                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                      type: string
                                    retryOn:
                                      description: RetryOn lists Envoy's conditions
                                        for a retry, with commas between them.
                                      maxLength: 1024
                                      type: string
                                  required:
                                  - attempts
                                  type: object
                                  x-kubernetes-validations:
                                  - fieldPath: .attempts
                                    message: 0 turns retries off; raise it, or remove
                                      perTryTimeout and retryOn
                                    rule: self.attempts > 0 || !(has(self.perTryTimeout)
                                      || has(self.retryOn))
                                rewrite:
                                  description: Rewrite changes the path or the host
                                    before the request is passed on.
                                  minProperties: 1
                                  properties:
                                    authority:
                                      description: Authority replaces the Host header.
                                      maxLength: 253
                                      minLength: 1
                                      type: string
                                    uri:
                                      description: URI replaces the prefix that matched,
                                        or else the whole path.
                                      maxLength: 1024
                                      pattern: ^/
                                      type: string
                                  type: object
                                timeoutSeconds:
                                  description: 'TimeoutSeconds limits each request.
                                    Kuma takes its timeouts from its own policies
                                    instead. Default: the provider''s.'
                                  format: int32
                                  maximum: 86400
                                  minimum: 1
                                  type: integer
                                trafficPolicy:
                                  description: TrafficPolicy goes into Istio's DestinationRules
                                    for the primary and the canary.
                                  properties:
                                    connectionPool:
                                      description: ConnectionPool limits connections
                                        and requests.
                                      properties:
                                        http:
                                          description: HTTP holds the limits.
                                          properties:
                                            h2UpgradePolicy:
                                              description: H2UpgradePolicy says whether
                                                HTTP/1.1 is upgraded to HTTP/2.
                                              enum:
                                              - DEFAULT
                                              - DO_NOT_UPGRADE
                                              - UPGRADE
                                              type: string
                                            http1MaxPendingRequests:
                                              description: HTTP1MaxPendingRequests
                                                limits the requests that wait for
                                                a connection.
                                              format: int32
                                              maximum: 2147483647
                                              minimum: 0
                                              type: integer
                                            http2MaxRequests:
                                              description: HTTP2MaxRequests limits
                                                the active requests.
                                              format: int32
                                              maximum: 2147483647
                                              minimum: 0
                                              type: integer
                                            idleTimeout:
                                              description: IdleTimeout closes a connection
                                                that has no requests.
                                              maxLength: 32
                                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                              type: string
                                            maxRequestsPerConnection:
                                              description: MaxRequestsPerConnection
                                                limits the requests on one connection.
                                              format: int32
                                              maximum: 2147483647
                                              minimum: 0
                                              type: integer
                                            maxRetries:
                                              description: MaxRetries limits the retries
                                                under way.
                                              format: int32
                                              maximum: 2147483647
                                              minimum: 0
                                              type: integer
                                          type: object
                                      required:
                                      - http
                                      type: object
                                    loadBalancer:
                                      description: LoadBalancer chooses a pod.
                                      properties:
                                        consistentHash:
                                          description: ConsistentHash keeps a caller
                                            on one pod.
                                          properties:
                                            httpCookie:
                                              description: HTTPCookie hashes this
                                                cookie, and sets it where it is missing.
                                              properties:
                                                name:
                                                  description: Name of the cookie.
                                                  maxLength: 256
                                                  minLength: 1
                                                  type: string
                                                path:
                                                  description: Path of the cookie.
                                                  maxLength: 1024
                                                  type: string
                                                ttl:
                                                  description: TTL is the cookie's
                                                    lifetime. 0s makes a session cookie.
                                                  maxLength: 32
                                                  pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                                  type: string
                                              required:
                                              - name
                                              - ttl
                                              type: object
                                            httpHeaderName:
                                              description: HTTPHeaderName hashes this
                                                header.
                                              maxLength: 256
                                              minLength: 1
                                              type: string
                                            minimumRingSize:
                                              description: MinimumRingSize is the
                                                least number of entries in the hash
                                                ring.
                                              format: int32
                                              maximum: 2147483647
                                              minimum: 1
                                              type: integer
                                            useSourceIp:
                                              description: UseSourceIP hashes the
                                                caller's address.
                                              type: boolean
                                          type: object
                                          x-kubernetes-validations:
                                          - message: set one of httpHeaderName, httpCookie
                                              and useSourceIp
                                            rule: '[has(self.httpHeaderName), has(self.httpCookie),
                                              self.?useSourceIp.orValue(false)].exists_one(set,
                                              set)'
                                        simple:
                                          description: Simple names an algorithm.
                                          enum:
                                          - ROUND_ROBIN
                                          - LEAST_CONN
                                          - LEAST_REQUEST
                                          - RANDOM
                                          - PASSTHROUGH
                                          type: string
                                        warmupDurationSecs:
                                          description: WarmupDurationSecs is the time
                                            over which a new pod gets its full share.
                                          maxLength: 32
                                          pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                          type: string
                                      type: object
                                      x-kubernetes-validations:
                                      - message: set one of simple and consistentHash
                                        rule: has(self.simple) != has(self.consistentHash)
                                    outlierDetection:
                                      description: OutlierDetection takes failing
                                        pods out of service.
                                      properties:
                                        baseEjectionTime:
                                          description: BaseEjectionTime is how long
                                            the first ejection lasts.
                                          maxLength: 32
                                          pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                          type: string
                                        consecutive5xxErrors:
                                          description: Consecutive5xxErrors ejects
                                            a pod after so many 5xx answers. 0 turns
                                            that off.
                                          format: int32
                                          maximum: 2147483647
                                          minimum: 0
                                          type: integer
                                        consecutiveGatewayErrors:
                                          description: ConsecutiveGatewayErrors ejects
                                            a pod after so many 502, 503 and 504 answers.
                                            0 turns that off.
                                          format: int32
                                          maximum: 2147483647
                                          minimum: 0
                                          type: integer
                                        interval:
                                          description: Interval is the time between
                                            two sweeps.
                                          maxLength: 32
                                          pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                          type: string
                                        maxEjectionPercent:
                                          description: MaxEjectionPercent is the share
                                            of pods that may be ejected.
                                          format: int32
                                          maximum: 100
                                          minimum: 1
                                          type: integer
                                        minHealthPercent:
                                          description: MinHealthPercent stops ejections
                                            while a smaller share of the pods is healthy.
                                          format: int32
                                          maximum: 100
                                          minimum: 0
                                          type: integer
                                      type: object
                                    tls:
                                      description: TLS secures the connections.
                                      properties:
                                        caCertificates:
                                          description: CACertificates is a file in
                                            the caller's proxy.
                                          maxLength: 1024
                                          type: string
                                        clientCertificate:
                                          description: ClientCertificate is a file
                                            in the caller's proxy.
                                          maxLength: 1024
                                          type: string
                                        mode:
                                          description: Mode is the kind of TLS.
                                          enum:
                                          - DISABLE
                                          - SIMPLE
                                          - MUTUAL
                                          - ISTIO_MUTUAL
                                          type: string
                                        privateKey:
                                          description: PrivateKey is a file in the
                                            caller's proxy.
                                          maxLength: 1024
                                          type: string
                                        sni:
                                          description: SNI is the name sent in the
                                            handshake.
                                          maxLength: 253
                                          type: string
                                        subjectAltNames:
                                          description: SubjectAltNames lists the names
                                            of which the server's certificate must
                                            have one.
                                          items:
                                            type: string
                                          maxItems: 32
                                          type: array
                                      required:
                                      - mode
                                      type: object
                                      x-kubernetes-validations:
                                      - message: MUTUAL needs clientCertificate and
                                          privateKey; ISTIO_MUTUAL uses the mesh's
                                          own
                                        rule: self.mode != 'MUTUAL' || (has(self.clientCertificate)
                                          && has(self.privateKey))
                                  type: object
                                uriMatch:
                                  description: 'URIMatch limits the route to these
                                    paths. Default: every path.'
                                  items:
                                    description: PathMatch has exactly one of its
                                      fields.
                                    maxProperties: 1
                                    minProperties: 1
                                    properties:
                                      exact:
                                        description: Exact is the whole path.
                                        maxLength: 1024
                                        pattern: ^/
                                        type: string
                                      prefix:
                                        description: Prefix is the start of the path.
                                        maxLength: 1024
                                        pattern: ^/
                                        type: string
                                      regex:
                                        description: Regex is an RE2 expression for
                                          the whole path.
                                        maxLength: 256
                                        minLength: 1
                                        type: string
                                    type: object
                                  maxItems: 32
                                  minItems: 1
                                  type: array
                              type: object
                              x-kubernetes-validations:
                              - message: set canaryStrategy for a weighted canary,
                                  or analysisTimes for blue/green and A/B, but not
                                  both
                                rule: '!(has(self.canaryStrategy) && has(self.analysisTimes))'
                              - message: set gateways or gatewayRefs, but not both
                                rule: '!(has(self.gateways) && has(self.gatewayRefs))'
                              - fieldPath: .ingressRef
                                message: your Ingress sets its own host, class and
                                  timeout; remove host, ingressClassName and timeoutSeconds
                                rule: '!has(self.ingressRef) || !(has(self.host) ||
                                  has(self.ingressClassName) || has(self.timeoutSeconds))'
                          type: object
                        serviceName:
                          description: |-
                            ServiceName is the Service that callers use. Default: the one Service that selects the workload, else the
                            workload's name. With delegation the default is the workload's name.
                          maxLength: 55
                          pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        testLoader:
                          description: |-
                            TestLoader is true for a private test loader beside the workload, and false for the Fleet's shared one.
                            Default: the shared one if the Fleet has it, else a private one while there are commands or tests to run.
                          type: boolean
                        trafficRoutingProvider:
                          description: 'TrafficRoutingProvider shifts the traffic.
                            Default: the Fleet''s.'
                          enum:
                          - istio
                          - gatewayapi
                          - nginx
                          - kuma
                          - kubernetes
                          type: string
                        workload:
                          description: Workload is what to release. The sync policy
                            must apply it.
                          properties:
                            apiVersion:
                              description: APIVersion follows from the kind.
                              enum:
                              - apps/v1
                              - argoproj.io/v1alpha1
                              type: string
                            kind:
                              default: Deployment
                              description: Kind of the workload. Argo analyses a Rollout
                                itself, so that gets no Flagger objects.
                              enum:
                              - Deployment
                              - DaemonSet
                              - Rollout
                              type: string
                            name:
                              description: Name of the workload. Its length leaves
                                room for the suffix `-primary`.
                              maxLength: 55
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                            namespace:
                              description: |-
                                Namespace of the workload in the member clusters. Default: the sync policy's target namespace, else the
                                Application's namespace.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                          x-kubernetes-validations:
                          - fieldPath: .apiVersion
                            message: use apps/v1 for a Deployment or DaemonSet and
                              argoproj.io/v1alpha1 for a Rollout, or leave it out
                            rule: '!has(self.apiVersion) || (self.apiVersion == ''apps/v1'')
                              == (self.kind != ''Rollout'')'
                      required:
                      - workload
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .workload.kind
                        message: Argo routes and analyses a Rollout itself; remove
                          the Service, loader, autoscale, trafficRouting and trafficAnalysis
                          settings
                        rule: self.workload.kind != 'Rollout' || !(has(self.serviceName)
                          || has(self.port) || has(self.trafficRoutingProvider) ||
                          has(self.testLoader) || has(self.autoscale) || has(self.primary)
                          || has(self.preview) || has(self.readinessGate) || self.?rolloutPolicy.?trafficRouting.hasValue()
                          || self.?rolloutPolicy.?trafficAnalysis.hasValue())
                      - fieldPath: .autoscale
                        message: a DaemonSet cannot be autoscaled; remove autoscale
                        rule: self.workload.kind != 'DaemonSet' || !has(self.autoscale)
                      - fieldPath: .rolloutPolicy.trafficRouting.match
                        message: add analysisTimes for an A/B test, or canaryStrategy
                          to shift the matching requests in steps
                        rule: '!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?canaryStrategy.hasValue()'
                      - fieldPath: .rolloutPolicy.trafficRouting.mirror
                        message: requests that match are routed, not mirrored; remove
                          mirror or match
                        rule: '!self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)
                          || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()'
                      - fieldPath: .rolloutPolicy.trafficRouting.mirrorWeight
                        message: 'has no effect without mirror: true'
                        rule: '!self.?rolloutPolicy.?trafficRouting.?mirrorWeight.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)'
                      - fieldPath: .rolloutPolicy.trafficAnalysis.sessionAffinity
                        message: works only in a weighted canary; remove it, or analysisTimes,
                          match and mirror
                        rule: '!self.?rolloutPolicy.?trafficAnalysis.?sessionAffinity.hasValue()
                          || !(self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false))'
                      - fieldPath: .rolloutPolicy.trafficAnalysis.webhooks.hooks
                        message: confirm-traffic-increase is called only in a weighted
                          canary; use confirm-promotion
                        rule: '!self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                          || !self.?rolloutPolicy.?trafficAnalysis.?webhooks.?hooks.hasValue()
                          || self.rolloutPolicy.trafficAnalysis.webhooks.hooks.all(h,
                          h.type != ''confirm-traffic-increase'')'
                      - fieldPath: .rolloutPolicy.trafficRouting
                        message: retries, corsPolicy, trafficPolicy, mirrorWeight
                          and delegation need the provider istio; remove them
                        rule: self.?trafficRoutingProvider.orValue('istio') == 'istio'
                          || !(self.?rolloutPolicy.?trafficRouting.?retries.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?corsPolicy.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?trafficPolicy.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?mirrorWeight.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?delegation.orValue(false))
                      - fieldPath: .rolloutPolicy
                        message: gateways, hosts, headers, uriMatch, rewrite, mirror
                          and sessionAffinity need the provider istio or gatewayapi;
                          remove them
                        rule: self.?trafficRoutingProvider.orValue('istio') in ['istio',
                          'gatewayapi'] || !(self.?rolloutPolicy.?trafficRouting.?gateways.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?hosts.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?headers.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?rewrite.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)
                          || self.?rolloutPolicy.?trafficAnalysis.?sessionAffinity.hasValue())
                      - fieldPath: .rolloutPolicy.trafficRouting.gatewayRefs
                        message: needs the provider gatewayapi; Istio's are listed
                          in gateways
                        rule: self.?trafficRoutingProvider.orValue('gatewayapi') ==
                          'gatewayapi' || !self.?rolloutPolicy.?trafficRouting.?gatewayRefs.hasValue()
                      - fieldPath: .rolloutPolicy.trafficRouting
                        message: host, ingressRef and ingressClassName need the provider
                          nginx; istio and gatewayapi take hosts
                        rule: self.?trafficRoutingProvider.orValue('nginx') == 'nginx'
                          || !(self.?rolloutPolicy.?trafficRouting.?host.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?ingressRef.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?ingressClassName.hasValue())
                      - fieldPath: .rolloutPolicy.trafficRouting.mesh
                        message: needs the provider kuma; remove it
                        rule: self.?trafficRoutingProvider.orValue('kuma') == 'kuma'
                          || !self.?rolloutPolicy.?trafficRouting.?mesh.hasValue()
                      - fieldPath: .rolloutPolicy.trafficRouting.hosts
                        message: Istio refuses the host * inside the mesh; name the
                          hosts, or list only ingress gateways
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'istio'
                          || !self.?rolloutPolicy.?trafficRouting.?hosts.hasValue()
                          || !('*' in self.rolloutPolicy.trafficRouting.hosts) ||
                          (self.?rolloutPolicy.?trafficRouting.?gateways.hasValue()
                          && !('mesh' in self.rolloutPolicy.trafficRouting.gateways))
                      - fieldPath: .rolloutPolicy.trafficRouting.match
                        message: 'beside uriMatch, Flagger drops queryParams and sends
                          the canary every request; match on headers, or set delegation:
                          true'
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'istio'
                          || !self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?delegation.orValue(false)
                          || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.queryParams))
                      - fieldPath: .trafficRoutingProvider
                        message: gatewayapi needs a Gateway in trafficRouting.gateways
                          or gatewayRefs; for a mesh, name the Service in gatewayRefs
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                          || self.?rolloutPolicy.?trafficRouting.?gatewayRefs.hasValue()
                          || (self.?rolloutPolicy.?trafficRouting.?gateways.hasValue()
                          && !('mesh' in self.rolloutPolicy.trafficRouting.gateways))
                      - fieldPath: .rolloutPolicy.trafficRouting.hosts
                        message: an HTTPRoute cannot name the host *; leave hosts
                          out to serve every host of the Gateway
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                          || !self.?rolloutPolicy.?trafficRouting.?hosts.hasValue()
                          || !('*' in self.rolloutPolicy.trafficRouting.hosts)
                      - fieldPath: .rolloutPolicy.trafficRouting.mirror
                        message: gatewayapi mirrors only in blue/green; set analysisTimes
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                          || !self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)
                          || self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                      - fieldPath: .rolloutPolicy.trafficRouting.match
                        message: with gatewayapi, give each match at most one header
                          and one query parameter, and no sourceLabels
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                          || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.sourceLabels)
                          && (!has(m.headers) || size(m.headers) == 1) && (!has(m.queryParams)
                          || size(m.queryParams) == 1))
                      - fieldPath: .rolloutPolicy.trafficRouting.headers
                        message: with gatewayapi, Flagger reorders several headers
                          and restarts the analysis each time; keep one in each set
                          and add
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                          || (!self.?rolloutPolicy.?trafficRouting.?headers.?request.?set.hasValue()
                          || size(self.rolloutPolicy.trafficRouting.headers.request.set)
                          == 1) && (!self.?rolloutPolicy.?trafficRouting.?headers.?request.?add.hasValue()
                          || size(self.rolloutPolicy.trafficRouting.headers.request.add)
                          == 1) && (!self.?rolloutPolicy.?trafficRouting.?headers.?response.?set.hasValue()
                          || size(self.rolloutPolicy.trafficRouting.headers.response.set)
                          == 1) && (!self.?rolloutPolicy.?trafficRouting.?headers.?response.?add.hasValue()
                          || size(self.rolloutPolicy.trafficRouting.headers.response.add)
                          == 1)
                      - fieldPath: .rolloutPolicy.trafficRouting.rewrite
                        message: an HTTPRoute rewrites the path of one match only;
                          keep one uriMatch and one match
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                          || !self.?rolloutPolicy.?trafficRouting.?rewrite.?uri.hasValue()
                          || ((!self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                          || size(self.rolloutPolicy.trafficRouting.uriMatch) == 1)
                          && (!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || size(self.rolloutPolicy.trafficRouting.match) == 1))
                      - fieldPath: .trafficRoutingProvider
                        message: nginx needs trafficRouting.host for an Ingress of
                          its own, or ingressRef for yours
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'nginx'
                          || self.?rolloutPolicy.?trafficRouting.?host.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?ingressRef.hasValue()
                      - fieldPath: .rolloutPolicy.trafficRouting.match
                        message: nginx cannot shift matching requests in steps; replace
                          canaryStrategy with analysisTimes
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'nginx'
                          || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                      - fieldPath: .rolloutPolicy.trafficRouting.match
                        message: 'nginx matches one header, one cookie, or either;
                          give each its own match, and the cookie as cookie: {exact:
                          NAME}, which nginx routes when its value is always'
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'nginx'
                          || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || (self.rolloutPolicy.trafficRouting.match.all(m, has(m.headers)
                          && size(m.headers) == 1 && !has(m.queryParams) && !has(m.sourceLabels)
                          && (!has(m.headers.cookie) || has(m.headers.cookie.exact)))
                          && (size(self.rolloutPolicy.trafficRouting.match) == 1 ||
                          (size(self.rolloutPolicy.trafficRouting.match) == 2 && self.rolloutPolicy.trafficRouting.match.exists_one(m,
                          has(m.headers.cookie)))))
                      - fieldPath: .rolloutPolicy.trafficRouting.match
                        message: kuma cannot route by match; use canaryStrategy, or
                          analysisTimes alone
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'kuma'
                          || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                      - fieldPath: .rolloutPolicy.trafficRouting
                        message: the provider kubernetes has no routes; remove canaryStrategy,
                          match and timeoutSeconds, and set analysisTimes for blue/green
                        rule: self.?trafficRoutingProvider.orValue('fleet') != 'kubernetes'
                          || !(self.?rolloutPolicy.?trafficRouting.?canaryStrategy.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.?rolloutPolicy.?trafficRouting.?timeoutSeconds.hasValue())
                      - message: write each regex of trafficRouting.match[].headers
                          in RE2 syntax
                        rule: '!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.headers)
                          || m.headers.all(k, !has(m.headers[k].regex) || ''x''.matches(m.headers[k].regex)
                          in [true, false]))'
                      - message: write each regex of trafficRouting.match[].queryParams
                          in RE2 syntax
                        rule: '!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                          || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.queryParams)
                          || m.queryParams.all(k, !has(m.queryParams[k].regex) ||
                          ''x''.matches(m.queryParams[k].regex) in [true, false]))'
                      - message: write each regex of trafficRouting.uriMatch in RE2
                          syntax
                        rule: '!self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                          || self.rolloutPolicy.trafficRouting.uriMatch.all(m, !has(m.regex)
                          || ''x''.matches(m.regex) in [true, false])'
                      - message: write each regex of trafficRouting.corsPolicy.allowOrigins
                          in RE2 syntax
                        rule: '!self.?rolloutPolicy.?trafficRouting.?corsPolicy.?allowOrigins.hasValue()
                          || self.rolloutPolicy.trafficRouting.corsPolicy.allowOrigins.all(m,
                          !has(m.regex) || ''x''.matches(m.regex) in [true, false])'
                    rollouts:
                      description: Rollouts does so for several workloads.
                      items:
                        description: |
                          Rollout says how one workload is released inside each cluster. Only the workload's name is required.
                        properties:
                          autoscale:
                            description: 'Autoscale gives the workload an autoscaler.
                              Default: an HPA that targets the workload is used as
                              it is.'
                            properties:
                              behavior:
                                description: 'Behavior is the HPA''s. Default: Kubernetes''
                                  own.'
                                properties:
                                  scaleDown:
                                    description: |-
                                      scaleDown is scaling policy for scaling Down.
                                      If not set, the default value is to allow to scale down to minReplicas pods, with a
                                      300 second stabilization window (i.e., the highest recommendation for
                                      the last 300sec is used).
                                    properties:
                                      policies:
                                        description: |-
                                          policies is a list of potential scaling polices which can be used during scaling.
                                          If not set, use the default values:
                                          - For scale up: allow doubling the number of pods, or an absolute change of 4 pods in a 15s window.
                                          - For scale down: allow all pods to be removed in a 15s window.
                                        items:
                                          description: HPAScalingPolicy is a single
                                            policy which must hold true for a specified
                                            past interval.
                                          properties:
                                            periodSeconds:
                                              description: |-
                                                periodSeconds specifies the window of time for which the policy should hold true.
                                                PeriodSeconds must be greater than zero and less than or equal to 1800 (30 min).
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            type:
                                              description: type is used to specify
                                                the scaling policy.
                                              type: string
                                            value:
                                              description: |-
                                                value contains the amount of change which is permitted by the policy.
                                                It must be greater than zero
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                          required:
                                          - periodSeconds
                                          - type
                                          - value
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      selectPolicy:
                                        description: |-
                                          selectPolicy is used to specify which policy should be used.
                                          If not set, the default value Max is used.
                                        type: string
                                      stabilizationWindowSeconds:
                                        description: |-
                                          stabilizationWindowSeconds is the number of seconds for which past recommendations should be
                                          considered while scaling up or scaling down.
                                          StabilizationWindowSeconds must be greater than or equal to zero and less than or equal to 3600 (one hour).
                                          If not set, use the default values:
                                          - For scale up: 0 (i.e. no stabilization is done).
                                          - For scale down: 300 (i.e. the stabilization window is 300 seconds long).
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      tolerance:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: |-
                                          tolerance is the tolerance on the ratio between the current and desired
                                          metric value under which no updates are made to the desired number of
                                          replicas (e.g. 0.01 for 1%). Must be greater than or equal to zero. If not
                                          set, the default cluster-wide tolerance is applied (by default 10%).

                                          For example, if autoscaling is configured with a memory consumption target of 100Mi,
                                          and scale-down and scale-up tolerances of 5% and 1% respectively, scaling will be
                                          triggered when the actual consumption falls below 95Mi or exceeds 101Mi.
                                        maxLength: 64
                                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-int-or-string: true
                                    type: object
                                  scaleUp:
                                    description: |-
                                      scaleUp is scaling policy for scaling Up.
                                      If not set, the default value is the higher of:
                                        * increase no more than 4 pods per 60 seconds
                                        * double the number of pods per 60 seconds
                                      No stabilization is used.
                                    properties:
                                      policies:
                                        description: |-
                                          policies is a list of potential scaling polices which can be used during scaling.
                                          If not set, use the default values:
                                          - For scale up: allow doubling the number of pods, or an absolute change of 4 pods in a 15s window.
                                          - For scale down: allow all pods to be removed in a 15s window.
                                        items:
                                          description: HPAScalingPolicy is a single
                                            policy which must hold true for a specified
                                            past interval.
                                          properties:
                                            periodSeconds:
                                              description: |-
                                                periodSeconds specifies the window of time for which the policy should hold true.
                                                PeriodSeconds must be greater than zero and less than or equal to 1800 (30 min).
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            type:
                                              description: type is used to specify
                                                the scaling policy.
                                              type: string
                                            value:
                                              description: |-
                                                value contains the amount of change which is permitted by the policy.
                                                It must be greater than zero
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                          required:
                                          - periodSeconds
                                          - type
                                          - value
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      selectPolicy:
                                        description: |-
                                          selectPolicy is used to specify which policy should be used.
                                          If not set, the default value Max is used.
                                        type: string
                                      stabilizationWindowSeconds:
                                        description: |-
                                          stabilizationWindowSeconds is the number of seconds for which past recommendations should be
                                          considered while scaling up or scaling down.
                                          StabilizationWindowSeconds must be greater than or equal to zero and less than or equal to 3600 (one hour).
                                          If not set, use the default values:
                                          - For scale up: 0 (i.e. no stabilization is done).
                                          - For scale down: 300 (i.e. the stabilization window is 300 seconds long).
                                        format: int32
                                        maximum: 2147483647
                                        minimum: -2147483648
                                        type: integer
                                      tolerance:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: |-
                                          tolerance is the tolerance on the ratio between the current and desired
                                          metric value under which no updates are made to the desired number of
                                          replicas (e.g. 0.01 for 1%). Must be greater than or equal to zero. If not
                                          set, the default cluster-wide tolerance is applied (by default 10%).

                                          For example, if autoscaling is configured with a memory consumption target of 100Mi,
                                          and scale-down and scale-up tolerances of 5% and 1% respectively, scaling will be
                                          triggered when the actual consumption falls below 95Mi or exceeds 101Mi.
                                        maxLength: 64
                                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                        x-kubernetes-int-or-string: true
                                    type: object
                                type: object
                              maxReplicas:
                                description: MaxReplicas is the greatest number of
                                  pods.
                                format: int32
                                maximum: 2147483647
                                minimum: 1
                                type: integer
                              metrics:
                                description: 'Metrics are the HPA''s. Default: 80%
                                  of the requested CPU.'
                                items:
                                  description: |-
                                    MetricSpec specifies how to scale based on a single metric
                                    (only `type` and one other matching field should be set at once).
                                  properties:
                                    containerResource:
                                      description: |-
                                        containerResource refers to a resource metric (such as those specified in
                                        requests and limits) known to Kubernetes describing a single container in
                                        each pod of the current scale target (e.g. CPU or memory). Such metrics are
                                        built in to Kubernetes, and have special scaling options on top of those
                                        available to normal per-pod metrics using the "pods" source.
                                      properties:
                                        container:
                                          description: container is the name of the
                                            container in the pods of the scaling target
                                          type: string
                                        name:
                                          description: name is the name of the resource
                                            in question.
                                          type: string
                                        target:
                                          description: target specifies the target
                                            value for the given metric
                                          properties:
                                            averageUtilization:
                                              description: |-
                                                averageUtilization is the target value of the average of the
                                                resource metric across all relevant pods, represented as a percentage of
                                                the requested value of the resource for the pods.
                                                Currently only valid for Resource metric source type
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            averageValue:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: |-
                                                averageValue is the target value of the average of the
                                                metric across all relevant pods (as a quantity)
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                            type:
                                              description: type represents whether
                                                the metric type is Utilization, Value,
                                                or AverageValue
                                              type: string
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value is the target value
                                                of the metric (as a quantity).
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - type
                                          type: object
                                      required:
                                      - container
                                      - name
                                      - target
                                      type: object
                                    external:
                                      description: |-
                                        external refers to a global metric that is not associated
                                        with any Kubernetes object. It allows autoscaling based on information
                                        coming from components running outside of cluster
                                        (for example length of queue in cloud messaging service, or
                                        QPS from loadbalancer running outside of cluster).
                                      properties:
                                        metric:
                                          description: metric identifies the target
                                            metric by name and selector
                                          properties:
                                            name:
                                              description: name is the name of the
                                                given metric
                                              type: string
                                            selector:
                                              description: |-
                                                selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                                When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                                When unset, just the metricName will be used to gather metrics.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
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
                                          required:
                                          - name
                                          type: object
                                        target:
                                          description: target specifies the target
                                            value for the given metric
                                          properties:
                                            averageUtilization:
                                              description: |-
                                                averageUtilization is the target value of the average of the
                                                resource metric across all relevant pods, represented as a percentage of
                                                the requested value of the resource for the pods.
                                                Currently only valid for Resource metric source type
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            averageValue:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: |-
                                                averageValue is the target value of the average of the
                                                metric across all relevant pods (as a quantity)
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                            type:
                                              description: type represents whether
                                                the metric type is Utilization, Value,
                                                or AverageValue
                                              type: string
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value is the target value
                                                of the metric (as a quantity).
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - type
                                          type: object
                                      required:
                                      - metric
                                      - target
                                      type: object
                                    object:
                                      description: |-
                                        object refers to a metric describing a single kubernetes object
                                        (for example, hits-per-second on an Ingress object).
                                      properties:
                                        describedObject:
                                          description: describedObject specifies the
                                            descriptions of a object,such as kind,name
                                            apiVersion
                                          properties:
                                            apiVersion:
                                              description: apiVersion is the API version
                                                of the referent
                                              type: string
                                            kind:
                                              description: 'kind is the kind of the
                                                referent; More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds'
                                              type: string
                                            name:
                                              description: 'name is the name of the
                                                referent; More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names'
                                              type: string
                                          required:
                                          - kind
                                          - name
                                          type: object
                                        metric:
                                          description: metric identifies the target
                                            metric by name and selector
                                          properties:
                                            name:
                                              description: name is the name of the
                                                given metric
                                              type: string
                                            selector:
                                              description: |-
                                                selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                                When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                                When unset, just the metricName will be used to gather metrics.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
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
                                          required:
                                          - name
                                          type: object
                                        target:
                                          description: target specifies the target
                                            value for the given metric
                                          properties:
                                            averageUtilization:
                                              description: |-
                                                averageUtilization is the target value of the average of the
                                                resource metric across all relevant pods, represented as a percentage of
                                                the requested value of the resource for the pods.
                                                Currently only valid for Resource metric source type
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            averageValue:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: |-
                                                averageValue is the target value of the average of the
                                                metric across all relevant pods (as a quantity)
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                            type:
                                              description: type represents whether
                                                the metric type is Utilization, Value,
                                                or AverageValue
                                              type: string
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value is the target value
                                                of the metric (as a quantity).
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - type
                                          type: object
                                      required:
                                      - describedObject
                                      - metric
                                      - target
                                      type: object
                                    pods:
                                      description: |-
                                        pods refers to a metric describing each pod in the current scale target
                                        (for example, transactions-processed-per-second).  The values will be
                                        averaged together before being compared to the target value.
                                      properties:
                                        metric:
                                          description: metric identifies the target
                                            metric by name and selector
                                          properties:
                                            name:
                                              description: name is the name of the
                                                given metric
                                              type: string
                                            selector:
                                              description: |-
                                                selector is the string-encoded form of a standard kubernetes label selector for the given metric
                                                When set, it is passed as an additional parameter to the metrics server for more specific metrics scoping.
                                                When unset, just the metricName will be used to gather metrics.
                                              properties:
                                                matchExpressions:
                                                  description: matchExpressions is
                                                    a list of label selector requirements.
                                                    The requirements are ANDed.
                                                  items:
                                                    description: |-
                                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                                      relates the key and values.
                                                    properties:
                                                      key:
                                                        description: key is the label
                                                          key that the selector applies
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
                                          required:
                                          - name
                                          type: object
                                        target:
                                          description: target specifies the target
                                            value for the given metric
                                          properties:
                                            averageUtilization:
                                              description: |-
                                                averageUtilization is the target value of the average of the
                                                resource metric across all relevant pods, represented as a percentage of
                                                the requested value of the resource for the pods.
                                                Currently only valid for Resource metric source type
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            averageValue:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: |-
                                                averageValue is the target value of the average of the
                                                metric across all relevant pods (as a quantity)
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                            type:
                                              description: type represents whether
                                                the metric type is Utilization, Value,
                                                or AverageValue
                                              type: string
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value is the target value
                                                of the metric (as a quantity).
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - type
                                          type: object
                                      required:
                                      - metric
                                      - target
                                      type: object
                                    resource:
                                      description: |-
                                        resource refers to a resource metric (such as those specified in
                                        requests and limits) known to Kubernetes describing each pod in the
                                        current scale target (e.g. CPU or memory). Such metrics are built in to
                                        Kubernetes, and have special scaling options on top of those available
                                        to normal per-pod metrics using the "pods" source.
                                      properties:
                                        name:
                                          description: name is the name of the resource
                                            in question.
                                          type: string
                                        target:
                                          description: target specifies the target
                                            value for the given metric
                                          properties:
                                            averageUtilization:
                                              description: |-
                                                averageUtilization is the target value of the average of the
                                                resource metric across all relevant pods, represented as a percentage of
                                                the requested value of the resource for the pods.
                                                Currently only valid for Resource metric source type
                                              format: int32
                                              maximum: 2147483647
                                              minimum: -2147483648
                                              type: integer
                                            averageValue:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: |-
                                                averageValue is the target value of the average of the
                                                metric across all relevant pods (as a quantity)
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                            type:
                                              description: type represents whether
                                                the metric type is Utilization, Value,
                                                or AverageValue
                                              type: string
                                            value:
                                              anyOf:
                                              - type: integer
                                              - type: string
                                              description: value is the target value
                                                of the metric (as a quantity).
                                              maxLength: 64
                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,2})?$
                                              x-kubernetes-int-or-string: true
                                          required:
                                          - type
                                          type: object
                                      required:
                                      - name
                                      - target
                                      type: object
                                    type:
                                      description: |-
                                        type is the type of metric source.  It should be one of "ContainerResource", "External",
                                        "Object", "Pods" or "Resource", each mapping to a matching field in the object.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                  x-kubernetes-validations:
                                  - message: set type to Resource, ContainerResource,
                                      Pods, Object or External, and the field of that
                                      name
                                    rule: 'self.type == ''Resource'' ? has(self.resource)
                                      : self.type == ''ContainerResource'' ? has(self.containerResource)
                                      : self.type == ''Pods'' ? has(self.pods) : self.type
                                      == ''Object'' ? has(self.object) : self.type
                                      == ''External'' && has(self.external)'
                                maxItems: 16
                                type: array
                              minReplicas:
                                description: 'MinReplicas is the least number of pods.
                                  Default: 1.'
                                format: int32
                                maximum: 2147483647
                                minimum: 1
                                type: integer
                              scaledObjectRef:
                                description: ScaledObjectRef names a KEDA ScaledObject
                                  that targets the workload.
                                properties:
                                  name:
                                    description: Name of the object.
                                    maxLength: 245
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  primaryScalerQueries:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      PrimaryScalerQueries gives the primary's query for each named trigger. Default: the trigger's own query, with
                                      `-primary` after the workload's name.
                                    maxProperties: 16
                                    type: object
                                required:
                                - name
                                type: object
                            type: object
                            x-kubernetes-validations:
                            - message: set maxReplicas for an HPA, or scaledObjectRef
                                for KEDA, but not both
                              rule: has(self.maxReplicas) != has(self.scaledObjectRef)
                            - message: with scaledObjectRef, set minReplicas, metrics
                                and behavior in the ScaledObject
                              rule: '!has(self.scaledObjectRef) || !(has(self.minReplicas)
                                || has(self.metrics) || has(self.behavior))'
                            - fieldPath: .minReplicas
                              message: must not be above maxReplicas
                              rule: '!has(self.minReplicas) || !has(self.maxReplicas)
                                || self.minReplicas <= self.maxReplicas'
                          port:
                            description: 'Port is the port of the Service whose traffic
                              is shifted. Default: read from the Service.'
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          preview:
                            description: Preview is metadata for the Service `<serviceName>-canary`,
                              which selects the version under analysis.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Annotations of the Service.
                                maxProperties: 64
                                type: object
                                x-kubernetes-validations:
                                - message: each key must be a name of up to 63 letters,
                                    digits, -, _ and ., after an optional DNS prefix
                                    and /
                                  rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                              labels:
                                additionalProperties:
                                  description: LabelValue is the value of a Kubernetes
                                    label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                                  type: string
                                description: Labels of the Service.
                                maxProperties: 64
                                type: object
                                x-kubernetes-validations:
                                - message: each key must be a name of up to 63 letters,
                                    digits, -, _ and ., after an optional DNS prefix
                                    and /
                                  rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                            type: object
                          primary:
                            description: Primary is metadata for the Service `<serviceName>-primary`,
                              which selects the promoted version.
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                description: Annotations of the Service.
                                maxProperties: 64
                                type: object
                                x-kubernetes-validations:
                                - message: each key must be a name of up to 63 letters,
                                    digits, -, _ and ., after an optional DNS prefix
                                    and /
                                  rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                              labels:
                                additionalProperties:
                                  description: LabelValue is the value of a Kubernetes
                                    label.
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                                  type: string
                                description: Labels of the Service.
                                maxProperties: 64
                                type: object
                                x-kubernetes-validations:
                                - message: each key must be a name of up to 63 letters,
                                    digits, -, _ and ., after an optional DNS prefix
                                    and /
                                  rule: self.all(k, !format.qualifiedName().validate(k).hasValue())
                            type: object
                          readinessGate:
                            description: 'ReadinessGate keeps a canary pod unready
                              until traffic can be routed to it. Default: false.'
                            type: boolean
                          rolloutPolicy:
                            description: |-
                              RolloutPolicy is the strategy and its checks. Default: steps of 10% up to 50%, a minute apart, in which at
                              least 99% of requests must succeed.
                            properties:
                              revertOnDeletion:
                                description: |-
                                  RevertOnDeletion hands the workload back, on its last promoted version, when the rollout is removed.
                                  False leaves a working plain Flagger Canary. Default: true.
                                type: boolean
                              rolloutTimeoutSeconds:
                                description: 'RolloutTimeoutSeconds is how long new
                                  pods may take to get ready before the release fails.
                                  Default: 600.'
                                format: int32
                                maximum: 86400
                                minimum: 10
                                type: integer
                              skipTrafficAnalysis:
                                description: 'SkipTrafficAnalysis promotes each new
                                  version as soon as its pods are ready. Default:
                                  false.'
                                type: boolean
                              suspend:
                                description: 'Suspend keeps the current weight and
                                  starts no analysis. Checks go on, and can still
                                  roll back. Default: false.'
                                type: boolean
                              trafficAnalysis:
                                description: TrafficAnalysis is the checks.
                                properties:
                                  checkFailedTimes:
                                    description: |-
                                      CheckFailedTimes is the number of failed checks, over the whole analysis, that fails the release. A failed check
                                      repeats its step. Default: 2.
                                    format: int32
                                    maximum: 1000
                                    minimum: 1
                                    type: integer
                                  checkIntervalSeconds:
                                    description: 'CheckIntervalSeconds is how long
                                      each step is observed. Flagger goes no faster
                                      than 10. Default: 60.'
                                    format: int32
                                    maximum: 86400
                                    minimum: 10
                                    type: integer
                                  metrics:
                                    description: |-
                                      Metrics must all be in range. Default: request-success-rate, unless tests or hooks judge a blue/green canary that
                                      gets no load and no mirrored requests.
                                    items:
                                      description: Metric is a number and the range
                                        that it must stay in.
                                      properties:
                                        customMetric:
                                          description: CustomMetric is a query of
                                            your own.
                                          properties:
                                            provider:
                                              description: 'Provider answers the query.
                                                Default: the Fleet''s Prometheus.'
                                              properties:
                                                address:
                                                  description: 'Address is the service''s
                                                    URL, as seen from the member cluster.
                                                    Default for Prometheus: the Fleet''s.'
                                                  maxLength: 2048
                                                  pattern: ^https?://[^\s/]+\S*$
                                                  type: string
                                                insecureSkipVerify:
                                                  description: 'InsecureSkipVerify
                                                    accepts any certificate from the
                                                    service. Default: false.'
                                                  type: boolean
                                                region:
                                                  description: Region is CloudWatch's.
                                                  maxLength: 63
                                                  type: string
                                                secretRef:
                                                  description: SecretRef names the
                                                    credentials, in the member cluster.
                                                  properties:
                                                    name:
                                                      description: Name of the object.
                                                      maxLength: 245
                                                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type:
                                                  default: prometheus
                                                  description: Type of the service.
                                                  enum:
                                                  - prometheus
                                                  - datadog
                                                  - cloudwatch
                                                  - newrelic
                                                  - graphite
                                                  - stackdriver
                                                  - influxdb
                                                  - dynatrace
                                                  type: string
                                              type: object
                                              x-kubernetes-validations:
                                              - message: cloudwatch needs a region;
                                                  graphite an address; datadog, newrelic
                                                  and stackdriver a secretRef; influxdb
                                                  and dynatrace an address and a secretRef
                                                rule: 'self.type == ''prometheus''
                                                  || (self.type == ''graphite'' ?
                                                  has(self.address) : self.type ==
                                                  ''cloudwatch'' ? has(self.region)
                                                  : has(self.secretRef) && (has(self.address)
                                                  || !(self.type == ''influxdb'' ||
                                                  self.type == ''dynatrace'')))'
                                            query:
                                              description: |-
                                                Query may use `{{ namespace }}`, `{{ target }}`, `{{ service }}`, `{{ ingress }}`, `{{ interval }}` and
                                                `{{ variables.cluster }}`.
                                              maxLength: 16384
                                              minLength: 1
                                              type: string
                                          required:
                                          - query
                                          type: object
                                        intervalSeconds:
                                          description: |-
                                            IntervalSeconds is the window of the query. It has to span two scrapes. Default: checkIntervalSeconds, so that
                                            no check sees an earlier step or release.
                                          format: int32
                                          maximum: 86400
                                          minimum: 1
                                          type: integer
                                        name:
                                          description: |-
                                            Name is request-success-rate (percent), request-duration (99th percentile, in milliseconds), or your own name for
                                            a customMetric or templateRef.
                                          maxLength: 63
                                          pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                          type: string
                                        templateRef:
                                          description: TemplateRef names a Flagger
                                            MetricTemplate that the cluster has already.
                                          properties:
                                            name:
                                              description: Name of the object.
                                              maxLength: 245
                                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                              type: string
                                          required:
                                          - name
                                          type: object
                                        templateVariables:
                                          additionalProperties:
                                            type: string
                                          description: TemplateVariables are read
                                            by the query as `{{ variables.NAME }}`.
                                            `cluster` defaults to the cluster's name.
                                          maxProperties: 32
                                          type: object
                                        thresholdRange:
                                          description: 'ThresholdRange holds the values
                                            that pass. Default: min 99 for request-success-rate,
                                            max 500 for request-duration.'
                                          minProperties: 1
                                          properties:
                                            max:
                                              description: Max is the greatest value
                                                that passes.
                                              type: number
                                            min:
                                              description: Min is the least value
                                                that passes.
                                              type: number
                                          type: object
                                          x-kubernetes-validations:
                                          - fieldPath: .min
                                            message: must not be above max
                                            rule: '!has(self.min) || !has(self.max)
                                              || self.min <= self.max'
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-validations:
                                      - message: name request-success-rate or request-duration,
                                          or give a thresholdRange and one of customMetric
                                          and templateRef
                                        rule: 'has(self.customMetric) || has(self.templateRef)
                                          ? has(self.thresholdRange) && !(has(self.customMetric)
                                          && has(self.templateRef)) : self.name ==
                                          ''request-success-rate'' || self.name ==
                                          ''request-duration'''
                                      - fieldPath: .thresholdRange
                                        message: request-success-rate needs a min
                                          in percent, such as 99, and request-duration
                                          a max in milliseconds, such as 500
                                        rule: 'has(self.customMetric) || has(self.templateRef)
                                          || !has(self.thresholdRange) || (self.name
                                          == ''request-duration'' ? has(self.thresholdRange.max)
                                          && self.thresholdRange.max >= 1.0 : has(self.thresholdRange.min)
                                          && self.thresholdRange.min > 1.0 && self.thresholdRange.min
                                          <= 100.0)'
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  sessionAffinity:
                                    description: SessionAffinity keeps a caller on
                                      the canary once a weighted step has sent it
                                      there.
                                    properties:
                                      cookieName:
                                        description: CookieName is the name of the
                                          cookie.
                                        maxLength: 128
                                        pattern: ^[-_.A-Za-z0-9]+$
                                        type: string
                                      maxAge:
                                        description: 'MaxAge is its lifetime in seconds.
                                          Default: 86400.'
                                        format: int32
                                        maximum: 2147483647
                                        minimum: 1
                                        type: integer
                                    required:
                                    - cookieName
                                    type: object
                                  webhooks:
                                    description: Webhooks generate load, run tests
                                      and call your own services.
                                    properties:
                                      command:
                                        description: |-
                                          Command lists shell commands that generate load. The test loader starts them with each step, stops them just
                                          before the next check, and ignores their exit status.
                                        items:
                                          maxLength: 16384
                                          pattern: \S
                                          type: string
                                        maxItems: 16
                                        type: array
                                      hooks:
                                        description: Hooks call your own URLs.
                                        items:
                                          description: 'CanaryHook is a Flagger webhook:
                                            a POST that succeeds with the status 200,
                                            201 or 202.'
                                          properties:
                                            metadata:
                                              additionalProperties:
                                                type: string
                                              description: Metadata is sent in the
                                                request's body. `cluster` defaults
                                                to the cluster's name.
                                              maxProperties: 32
                                              type: object
                                            name:
                                              description: Name is shown when the
                                                hook fails.
                                              maxLength: 63
                                              pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                              type: string
                                            retries:
                                              description: 'Retries repeats a call
                                                that got no answer or a server error.
                                                Default: 0.'
                                              format: int32
                                              maximum: 10
                                              minimum: 0
                                              type: integer
                                            timeoutSeconds:
                                              description: 'TimeoutSeconds limits
                                                each call. Default: that of webhooks.'
                                              format: int32
                                              maximum: 3600
                                              minimum: 1
                                              type: integer
                                            type:
                                              default: rollout
                                              description: |-
                                                Type says when the hook is called. A failure of pre-rollout or rollout is a failed check, a failure of a confirm
                                                hook makes the analysis wait, and a success of rollback aborts it.
                                              enum:
                                              - confirm-rollout
                                              - pre-rollout
                                              - rollout
                                              - confirm-traffic-increase
                                              - confirm-promotion
                                              - post-rollout
                                              - rollback
                                              - event
                                              type: string
                                            url:
                                              description: URL is called from the
                                                member cluster.
                                              maxLength: 2048
                                              pattern: ^https?://[^\s/]+\S*$
                                              type: string
                                          required:
                                          - name
                                          - url
                                          type: object
                                        maxItems: 16
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      tests:
                                        description: Tests run in the test loader.
                                          One that exits with an error is a failed
                                          check.
                                        items:
                                          description: CanaryTest is a command that
                                            judges the canary.
                                          properties:
                                            command:
                                              description: Command is run by bash.
                                              maxLength: 16384
                                              pattern: \S
                                              type: string
                                            everyCheck:
                                              description: 'EveryCheck runs the test
                                                at each check too. Default: it runs
                                                only before the canary gets any traffic.'
                                              type: boolean
                                            name:
                                              description: Name is shown when the
                                                test fails.
                                              maxLength: 63
                                              pattern: ^[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?$
                                              type: string
                                            timeoutSeconds:
                                              description: 'TimeoutSeconds fails a
                                                test that takes longer. Default: that
                                                of webhooks.'
                                              format: int32
                                              maximum: 3600
                                              minimum: 1
                                              type: integer
                                          required:
                                          - command
                                          - name
                                          type: object
                                        maxItems: 32
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      timeoutSeconds:
                                        description: 'TimeoutSeconds is how long Flagger
                                          waits for each call. Default: 60.'
                                        format: int32
                                        maximum: 3600
                                        minimum: 1
                                        type: integer
                                    type: object
                                type: object
                              trafficRouting:
                                description: TrafficRouting is the strategy and the
                                  routes.
                                properties:
                                  analysisTimes:
                                    description: 'AnalysisTimes is how many checks
                                      a blue/green or A/B release must pass. Default
                                      for the provider kubernetes: 5.'
                                    format: int32
                                    maximum: 1000
                                    minimum: 1
                                    type: integer
                                  canaryStrategy:
                                    description: 'CanaryStrategy shifts traffic to
                                      the canary in steps. Default, without analysisTimes:
                                      steps of 10% up to 50%.'
                                    properties:
                                      maxWeight:
                                        description: 'MaxWeight is the last step.
                                          Default: 100 with a stepWeight, else 50.'
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      stepWeight:
                                        description: 'StepWeight is added at each
                                          step. Default: 10.'
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      stepWeightPromotion:
                                        description: 'StepWeightPromotion is how much
                                          traffic returns to the updated primary at
                                          each interval. Default: all at once.'
                                        format: int32
                                        maximum: 100
                                        minimum: 1
                                        type: integer
                                      stepWeights:
                                        description: StepWeights lists the steps,
                                          such as `[1, 10, 50]`.
                                        items:
                                          format: int32
                                          maximum: 100
                                          minimum: 1
                                          type: integer
                                        maxItems: 100
                                        minItems: 1
                                        type: array
                                        x-kubernetes-list-type: set
                                        x-kubernetes-validations:
                                        - message: each step must be above the one
                                            before
                                          rule: self.isSorted()
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .stepWeights
                                      message: lists every step; remove stepWeight
                                        and maxWeight
                                      rule: '!has(self.stepWeights) || !(has(self.stepWeight)
                                        || has(self.maxWeight))'
                                    - fieldPath: .stepWeight
                                      message: must not be above maxWeight
                                      rule: '!has(self.stepWeight) || !has(self.maxWeight)
                                        || self.stepWeight <= self.maxWeight'
                                  corsPolicy:
                                    description: CorsPolicy is Istio's policy for
                                      cross-origin requests.
                                    properties:
                                      allowCredentials:
                                        description: 'AllowCredentials lets requests
                                          carry credentials. Default: false.'
                                        type: boolean
                                      allowHeaders:
                                        description: AllowHeaders lists the headers
                                          that a request may have.
                                        items:
                                          type: string
                                        maxItems: 64
                                        type: array
                                      allowMethods:
                                        description: AllowMethods lists the methods
                                          that are allowed.
                                        items:
                                          enum:
                                          - GET
                                          - HEAD
                                          - POST
                                          - PUT
                                          - PATCH
                                          - DELETE
                                          - CONNECT
                                          - OPTIONS
                                          - TRACE
                                          type: string
                                        maxItems: 16
                                        type: array
                                      allowOrigin:
                                        description: AllowOrigin is short for exact
                                          entries in allowOrigins.
                                        items:
                                          minLength: 1
                                          type: string
                                        maxItems: 64
                                        type: array
                                      allowOrigins:
                                        description: AllowOrigins matches the origins
                                          that are allowed.
                                        items:
                                          description: StringMatch has exactly one
                                            of its fields. Case matters.
                                          maxProperties: 1
                                          minProperties: 1
                                          properties:
                                            exact:
                                              description: Exact is the whole value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            prefix:
                                              description: Prefix is the start of
                                                the value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                            regex:
                                              description: Regex is an RE2 expression
                                                for the whole value.
                                              maxLength: 256
                                              minLength: 1
                                              type: string
                                            suffix:
                                              description: Suffix is the end of the
                                                value.
                                              maxLength: 1024
                                              minLength: 1
                                              type: string
                                          type: object
                                        maxItems: 64
                                        type: array
                                      exposeHeaders:
                                        description: ExposeHeaders lists the headers
                                          that a script may read.
                                        items:
                                          type: string
                                        maxItems: 64
                                        type: array
                                      maxAge:
                                        description: MaxAge is how long a browser
                                          may keep the answer to a preflight request.
                                        maxLength: 32
                                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                        type: string
                                    type: object
                                  delegation:
                                    description: |-
                                      Delegation makes Flagger's VirtualService a delegate, and writes a parent for the gateways, hosts and uriMatch.
                                      Several Applications can so share a host of a gateway, and a VirtualService of yours can delegate to it too.
                                      Default: false.
                                    type: boolean
                                  gatewayRefs:
                                    description: GatewayRefs are the parents of the
                                      HTTPRoute, where a listener or a Service has
                                      to be named.
                                    items:
                                      description: GatewayRef is a parent of an HTTPRoute.
                                      properties:
                                        kind:
                                          description: 'Kind is Service for a route
                                            inside a mesh. Default: Gateway.'
                                          enum:
                                          - Gateway
                                          - Service
                                          type: string
                                        name:
                                          description: Name of the object.
                                          maxLength: 245
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          type: string
                                        namespace:
                                          description: 'Namespace of the parent. Default:
                                            the workload''s.'
                                          maxLength: 63
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                          type: string
                                        port:
                                          description: 'Port of the parent. Default:
                                            all of them.'
                                          format: int32
                                          maximum: 65535
                                          minimum: 1
                                          type: integer
                                        sectionName:
                                          description: 'SectionName is a listener
                                            of the Gateway. Default: all of them.'
                                          maxLength: 253
                                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                  gateways:
                                    description: |-
                                      Gateways are the gateways of Istio or the Gateway API that serve the route, as `name` or `namespace/name`.
                                      Istio's default is `mesh`, which stands for callers inside the mesh; list it too if they are to reach the canary.
                                    items:
                                      maxLength: 317
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?/)?[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                      type: string
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                  headers:
                                    description: Headers changes the headers of requests
                                      and responses.
                                    minProperties: 1
                                    properties:
                                      request:
                                        description: Request applies before the request
                                          is passed on.
                                        minProperties: 1
                                        properties:
                                          add:
                                            additionalProperties:
                                              type: string
                                            description: Add appends to these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                          remove:
                                            description: Remove drops these headers.
                                            items:
                                              type: string
                                            maxItems: 16
                                            minItems: 1
                                            type: array
                                          set:
                                            additionalProperties:
                                              type: string
                                            description: Set replaces these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                        type: object
                                      response:
                                        description: Response applies before the response
                                          is returned.
                                        minProperties: 1
                                        properties:
                                          add:
                                            additionalProperties:
                                              type: string
                                            description: Add appends to these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                          remove:
                                            description: Remove drops these headers.
                                            items:
                                              type: string
                                            maxItems: 16
                                            minItems: 1
                                            type: array
                                          set:
                                            additionalProperties:
                                              type: string
                                            description: Set replaces these headers.
                                            maxProperties: 64
                                            minProperties: 1
                                            type: object
                                        type: object
                                    type: object
                                  host:
                                    description: Host is the host of an Ingress that
                                      Pennant writes for nginx.
                                    maxLength: 253
                                    pattern: ^(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                    type: string
                                  hosts:
                                    description: |-
                                      Hosts are the host names that the route serves. Default: the Service's name with Istio, and every host of the
                                      Gateway with the Gateway API.
                                    items:
                                      maxLength: 253
                                      pattern: ^(\*|(\*\.)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)$
                                      type: string
                                    maxItems: 64
                                    minItems: 1
                                    type: array
                                  ingressClassName:
                                    description: 'IngressClassName is the class of
                                      that Ingress. Default: nginx.'
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  ingressRef:
                                    description: IngressRef names your own nginx Ingress,
                                      whose backend is the Service.
                                    properties:
                                      name:
                                        description: Name of the object.
                                        maxLength: 245
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  match:
                                    description: Match chooses the requests that may
                                      reach the canary. One entry has to match.
                                    items:
                                      description: RequestMatch holds conditions that
                                        a request must all meet.
                                      minProperties: 1
                                      properties:
                                        headers:
                                          additionalProperties:
                                            description: StringMatch has exactly one
                                              of its fields. Case matters.
                                            maxProperties: 1
                                            minProperties: 1
                                            properties:
                                              exact:
                                                description: Exact is the whole value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              prefix:
                                                description: Prefix is the start of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              regex:
                                                description: Regex is an RE2 expression
                                                  for the whole value.
                                                maxLength: 256
                                                minLength: 1
                                                type: string
                                              suffix:
                                                description: Suffix is the end of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            type: object
                                          description: Headers by name. A cookie is
                                            matched by a regex on the header `cookie`.
                                          maxProperties: 8
                                          minProperties: 1
                                          type: object
                                          x-kubernetes-validations:
                                          - message: Istio ignores uri, scheme, method
                                              and authority here, and would match
                                              every request; use uriMatch or hosts
                                            rule: '!(has(self.uri) || has(self.scheme)
                                              || has(self.method) || has(self.authority))'
                                        queryParams:
                                          additionalProperties:
                                            description: StringMatch has exactly one
                                              of its fields. Case matters.
                                            maxProperties: 1
                                            minProperties: 1
                                            properties:
                                              exact:
                                                description: Exact is the whole value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              prefix:
                                                description: Prefix is the start of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                              regex:
                                                description: Regex is an RE2 expression
                                                  for the whole value.
                                                maxLength: 256
                                                minLength: 1
                                                type: string
                                              suffix:
                                                description: Suffix is the end of
                                                  the value.
                                                maxLength: 1024
                                                minLength: 1
                                                type: string
                                            type: object
                                          description: QueryParams by name.
                                          maxProperties: 8
                                          minProperties: 1
                                          type: object
                                        sourceLabels:
                                          additionalProperties:
                                            type: string
                                          description: SourceLabels are labels of
                                            the calling pod, in an Istio mesh.
                                          maxProperties: 16
                                          minProperties: 1
                                          type: object
                                      type: object
                                    maxItems: 16
                                    minItems: 1
                                    type: array
                                  mesh:
                                    description: 'Mesh is the Kuma mesh. Default:
                                      default.'
                                    maxLength: 253
                                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                    type: string
                                  mirror:
                                    description: |-
                                      Mirror sends the canary a copy of each request and discards its answers: throughout blue/green, or before the
                                      first step of a weighted canary. The copies have their side effects. Default: false.
                                    type: boolean
                                  mirrorWeight:
                                    description: 'MirrorWeight is the percentage of
                                      requests that Istio copies. Default: 100.'
                                    format: int32
                                    maximum: 100
                                    minimum: 1
                                    type: integer
                                  protocol:
                                    description: 'Protocol is what the port speaks.
                                      Default: read from the Service.'
                                    enum:
                                    - http
                                    - http2
                                    - grpc
                                    type: string
                                  retries:
                                    description: 'Retries is Istio''s retry policy.
                                      Default: the mesh''s.'
                                    properties:
                                      attempts:
                                        description: Attempts is the number of retries.
                                          0 turns them off.
                                        format: int32
                                        maximum: 100
                                        minimum: 0
                                        type: integer
                                      perTryTimeout:
                                        description: 'PerTryTimeout limits each attempt.
                                          Default: the request''s timeout.'
                                        maxLength: 32
                                        pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                        type: string
                                      retryOn:
                                        description: RetryOn lists Envoy's conditions
                                          for a retry, with commas between them.
                                        maxLength: 1024
                                        type: string
                                    required:
                                    - attempts
                                    type: object
                                    x-kubernetes-validations:
                                    - fieldPath: .attempts
                                      message: 0 turns retries off; raise it, or remove
                                        perTryTimeout and retryOn
                                      rule: self.attempts > 0 || !(has(self.perTryTimeout)
                                        || has(self.retryOn))
                                  rewrite:
                                    description: Rewrite changes the path or the host
                                      before the request is passed on.
                                    minProperties: 1
                                    properties:
                                      authority:
                                        description: Authority replaces the Host header.
                                        maxLength: 253
                                        minLength: 1
                                        type: string
                                      uri:
                                        description: URI replaces the prefix that
                                          matched, or else the whole path.
                                        maxLength: 1024
                                        pattern: ^/
                                        type: string
                                    type: object
                                  timeoutSeconds:
                                    description: 'TimeoutSeconds limits each request.
                                      Kuma takes its timeouts from its own policies
                                      instead. Default: the provider''s.'
                                    format: int32
                                    maximum: 86400
                                    minimum: 1
                                    type: integer
                                  trafficPolicy:
                                    description: TrafficPolicy goes into Istio's DestinationRules
                                      for the primary and the canary.
                                    properties:
                                      connectionPool:
                                        description: ConnectionPool limits connections
                                          and requests.
                                        properties:
                                          http:
                                            description: HTTP holds the limits.
                                            properties:
                                              h2UpgradePolicy:
                                                description: H2UpgradePolicy says
                                                  whether HTTP/1.1 is upgraded to
                                                  HTTP/2.
                                                enum:
                                                - DEFAULT
                                                - DO_NOT_UPGRADE
                                                - UPGRADE
                                                type: string
                                              http1MaxPendingRequests:
                                                description: HTTP1MaxPendingRequests
                                                  limits the requests that wait for
                                                  a connection.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                              http2MaxRequests:
                                                description: HTTP2MaxRequests limits
                                                  the active requests.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                              idleTimeout:
                                                description: IdleTimeout closes a
                                                  connection that has no requests.
                                                maxLength: 32
                                                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                                type: string
                                              maxRequestsPerConnection:
                                                description: MaxRequestsPerConnection
                                                  limits the requests on one connection.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                              maxRetries:
                                                description: MaxRetries limits the
                                                  retries under way.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 0
                                                type: integer
                                            type: object
                                        required:
                                        - http
                                        type: object
                                      loadBalancer:
                                        description: LoadBalancer chooses a pod.
                                        properties:
                                          consistentHash:
                                            description: ConsistentHash keeps a caller
                                              on one pod.
                                            properties:
                                              httpCookie:
                                                description: HTTPCookie hashes this
                                                  cookie, and sets it where it is
                                                  missing.
                                                properties:
                                                  name:
                                                    description: Name of the cookie.
                                                    maxLength: 256
                                                    minLength: 1
                                                    type: string
                                                  path:
                                                    description: Path of the cookie.
                                                    maxLength: 1024
                                                    type: string
                                                  ttl:
                                                    description: TTL is the cookie's
                                                      lifetime. 0s makes a session
                                                      cookie.
                                                    maxLength: 32
                                                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                                    type: string
                                                required:
                                                - name
                                                - ttl
                                                type: object
                                              httpHeaderName:
                                                description: HTTPHeaderName hashes
                                                  this header.
                                                maxLength: 256
                                                minLength: 1
                                                type: string
                                              minimumRingSize:
                                                description: MinimumRingSize is the
                                                  least number of entries in the hash
                                                  ring.
                                                format: int32
                                                maximum: 2147483647
                                                minimum: 1
                                                type: integer
                                              useSourceIp:
                                                description: UseSourceIP hashes the
                                                  caller's address.
                                                type: boolean
                                            type: object
                                            x-kubernetes-validations:
                                            - message: set one of httpHeaderName,
                                                httpCookie and useSourceIp
                                              rule: '[has(self.httpHeaderName), has(self.httpCookie),
                                                self.?useSourceIp.orValue(false)].exists_one(set,
                                                set)'
                                          simple:
                                            description: Simple names an algorithm.
                                            enum:
                                            - ROUND_ROBIN
                                            - LEAST_CONN
                                            - LEAST_REQUEST
                                            - RANDOM
                                            - PASSTHROUGH
                                            type: string
                                          warmupDurationSecs:
                                            description: WarmupDurationSecs is the
                                              time over which a new pod gets its full
                                              share.
                                            maxLength: 32
                                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                            type: string
                                        type: object
                                        x-kubernetes-validations:
                                        - message: set one of simple and consistentHash
                                          rule: has(self.simple) != has(self.consistentHash)
                                      outlierDetection:
                                        description: OutlierDetection takes failing
                                          pods out of service.
                                        properties:
                                          baseEjectionTime:
                                            description: BaseEjectionTime is how long
                                              the first ejection lasts.
                                            maxLength: 32
                                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                            type: string
                                          consecutive5xxErrors:
                                            description: Consecutive5xxErrors ejects
                                              a pod after so many 5xx answers. 0 turns
                                              that off.
                                            format: int32
                                            maximum: 2147483647
                                            minimum: 0
                                            type: integer
                                          consecutiveGatewayErrors:
                                            description: ConsecutiveGatewayErrors
                                              ejects a pod after so many 502, 503
                                              and 504 answers. 0 turns that off.
                                            format: int32
                                            maximum: 2147483647
                                            minimum: 0
                                            type: integer
                                          interval:
                                            description: Interval is the time between
                                              two sweeps.
                                            maxLength: 32
                                            pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                            type: string
                                          maxEjectionPercent:
                                            description: MaxEjectionPercent is the
                                              share of pods that may be ejected.
                                            format: int32
                                            maximum: 100
                                            minimum: 1
                                            type: integer
                                          minHealthPercent:
                                            description: MinHealthPercent stops ejections
                                              while a smaller share of the pods is
                                              healthy.
                                            format: int32
                                            maximum: 100
                                            minimum: 0
                                            type: integer
                                        type: object
                                      tls:
                                        description: TLS secures the connections.
                                        properties:
                                          caCertificates:
                                            description: CACertificates is a file
                                              in the caller's proxy.
                                            maxLength: 1024
                                            type: string
                                          clientCertificate:
                                            description: ClientCertificate is a file
                                              in the caller's proxy.
                                            maxLength: 1024
                                            type: string
                                          mode:
                                            description: Mode is the kind of TLS.
                                            enum:
                                            - DISABLE
                                            - SIMPLE
                                            - MUTUAL
                                            - ISTIO_MUTUAL
                                            type: string
                                          privateKey:
                                            description: PrivateKey is a file in the
                                              caller's proxy.
                                            maxLength: 1024
                                            type: string
                                          sni:
                                            description: SNI is the name sent in the
                                              handshake.
                                            maxLength: 253
                                            type: string
                                          subjectAltNames:
                                            description: SubjectAltNames lists the
                                              names of which the server's certificate
                                              must have one.
                                            items:
                                              type: string
                                            maxItems: 32
                                            type: array
                                        required:
                                        - mode
                                        type: object
                                        x-kubernetes-validations:
                                        - message: MUTUAL needs clientCertificate
                                            and privateKey; ISTIO_MUTUAL uses the
                                            mesh's own
                                          rule: self.mode != 'MUTUAL' || (has(self.clientCertificate)
                                            && has(self.privateKey))
                                    type: object
                                  uriMatch:
                                    description: 'URIMatch limits the route to these
                                      paths. Default: every path.'
                                    items:
                                      description: PathMatch has exactly one of its
                                        fields.
                                      maxProperties: 1
                                      minProperties: 1
                                      properties:
                                        exact:
                                          description: Exact is the whole path.
                                          maxLength: 1024
                                          pattern: ^/
                                          type: string
                                        prefix:
                                          description: Prefix is the start of the
                                            path.
                                          maxLength: 1024
                                          pattern: ^/
                                          type: string
                                        regex:
                                          description: Regex is an RE2 expression
                                            for the whole path.
                                          maxLength: 256
                                          minLength: 1
                                          type: string
                                      type: object
                                    maxItems: 32
                                    minItems: 1
                                    type: array
                                type: object
                                x-kubernetes-validations:
                                - message: set canaryStrategy for a weighted canary,
                                    or analysisTimes for blue/green and A/B, but not
                                    both
                                  rule: '!(has(self.canaryStrategy) && has(self.analysisTimes))'
                                - message: set gateways or gatewayRefs, but not both
                                  rule: '!(has(self.gateways) && has(self.gatewayRefs))'
                                - fieldPath: .ingressRef
                                  message: your Ingress sets its own host, class and
                                    timeout; remove host, ingressClassName and timeoutSeconds
                                  rule: '!has(self.ingressRef) || !(has(self.host)
                                    || has(self.ingressClassName) || has(self.timeoutSeconds))'
                            type: object
                          serviceName:
                            description: |-
                              ServiceName is the Service that callers use. Default: the one Service that selects the workload, else the
                              workload's name. With delegation the default is the workload's name.
                            maxLength: 55
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            type: string
                          testLoader:
                            description: |-
                              TestLoader is true for a private test loader beside the workload, and false for the Fleet's shared one.
                              Default: the shared one if the Fleet has it, else a private one while there are commands or tests to run.
                            type: boolean
                          trafficRoutingProvider:
                            description: 'TrafficRoutingProvider shifts the traffic.
                              Default: the Fleet''s.'
                            enum:
                            - istio
                            - gatewayapi
                            - nginx
                            - kuma
                            - kubernetes
                            type: string
                          workload:
                            description: Workload is what to release. The sync policy
                              must apply it.
                            properties:
                              apiVersion:
                                description: APIVersion follows from the kind.
                                enum:
                                - apps/v1
                                - argoproj.io/v1alpha1
                                type: string
                              kind:
                                default: Deployment
                                description: Kind of the workload. Argo analyses a
                                  Rollout itself, so that gets no Flagger objects.
                                enum:
                                - Deployment
                                - DaemonSet
                                - Rollout
                                type: string
                              name:
                                description: Name of the workload. Its length leaves
                                  room for the suffix `-primary`.
                                maxLength: 55
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                type: string
                              namespace:
                                description: |-
                                  Namespace of the workload in the member clusters. Default: the sync policy's target namespace, else the
                                  Application's namespace.
                                maxLength: 63
                                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-validations:
                            - fieldPath: .apiVersion
                              message: use apps/v1 for a Deployment or DaemonSet and
                                argoproj.io/v1alpha1 for a Rollout, or leave it out
                              rule: '!has(self.apiVersion) || (self.apiVersion ==
                                ''apps/v1'') == (self.kind != ''Rollout'')'
                        required:
                        - workload
                        type: object
                        x-kubernetes-validations:
                        - fieldPath: .workload.kind
                          message: Argo routes and analyses a Rollout itself; remove
                            the Service, loader, autoscale, trafficRouting and trafficAnalysis
                            settings
                          rule: self.workload.kind != 'Rollout' || !(has(self.serviceName)
                            || has(self.port) || has(self.trafficRoutingProvider)
                            || has(self.testLoader) || has(self.autoscale) || has(self.primary)
                            || has(self.preview) || has(self.readinessGate) || self.?rolloutPolicy.?trafficRouting.hasValue()
                            || self.?rolloutPolicy.?trafficAnalysis.hasValue())
                        - fieldPath: .autoscale
                          message: a DaemonSet cannot be autoscaled; remove autoscale
                          rule: self.workload.kind != 'DaemonSet' || !has(self.autoscale)
                        - fieldPath: .rolloutPolicy.trafficRouting.match
                          message: add analysisTimes for an A/B test, or canaryStrategy
                            to shift the matching requests in steps
                          rule: '!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?canaryStrategy.hasValue()'
                        - fieldPath: .rolloutPolicy.trafficRouting.mirror
                          message: requests that match are routed, not mirrored; remove
                            mirror or match
                          rule: '!self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)
                            || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()'
                        - fieldPath: .rolloutPolicy.trafficRouting.mirrorWeight
                          message: 'has no effect without mirror: true'
                          rule: '!self.?rolloutPolicy.?trafficRouting.?mirrorWeight.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)'
                        - fieldPath: .rolloutPolicy.trafficAnalysis.sessionAffinity
                          message: works only in a weighted canary; remove it, or
                            analysisTimes, match and mirror
                          rule: '!self.?rolloutPolicy.?trafficAnalysis.?sessionAffinity.hasValue()
                            || !(self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false))'
                        - fieldPath: .rolloutPolicy.trafficAnalysis.webhooks.hooks
                          message: confirm-traffic-increase is called only in a weighted
                            canary; use confirm-promotion
                          rule: '!self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                            || !self.?rolloutPolicy.?trafficAnalysis.?webhooks.?hooks.hasValue()
                            || self.rolloutPolicy.trafficAnalysis.webhooks.hooks.all(h,
                            h.type != ''confirm-traffic-increase'')'
                        - fieldPath: .rolloutPolicy.trafficRouting
                          message: retries, corsPolicy, trafficPolicy, mirrorWeight
                            and delegation need the provider istio; remove them
                          rule: self.?trafficRoutingProvider.orValue('istio') == 'istio'
                            || !(self.?rolloutPolicy.?trafficRouting.?retries.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?corsPolicy.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?trafficPolicy.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?mirrorWeight.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?delegation.orValue(false))
                        - fieldPath: .rolloutPolicy
                          message: gateways, hosts, headers, uriMatch, rewrite, mirror
                            and sessionAffinity need the provider istio or gatewayapi;
                            remove them
                          rule: self.?trafficRoutingProvider.orValue('istio') in ['istio',
                            'gatewayapi'] || !(self.?rolloutPolicy.?trafficRouting.?gateways.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?hosts.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?headers.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?rewrite.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)
                            || self.?rolloutPolicy.?trafficAnalysis.?sessionAffinity.hasValue())
                        - fieldPath: .rolloutPolicy.trafficRouting.gatewayRefs
                          message: needs the provider gatewayapi; Istio's are listed
                            in gateways
                          rule: self.?trafficRoutingProvider.orValue('gatewayapi')
                            == 'gatewayapi' || !self.?rolloutPolicy.?trafficRouting.?gatewayRefs.hasValue()
                        - fieldPath: .rolloutPolicy.trafficRouting
                          message: host, ingressRef and ingressClassName need the
                            provider nginx; istio and gatewayapi take hosts
                          rule: self.?trafficRoutingProvider.orValue('nginx') == 'nginx'
                            || !(self.?rolloutPolicy.?trafficRouting.?host.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?ingressRef.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?ingressClassName.hasValue())
                        - fieldPath: .rolloutPolicy.trafficRouting.mesh
                          message: needs the provider kuma; remove it
                          rule: self.?trafficRoutingProvider.orValue('kuma') == 'kuma'
                            || !self.?rolloutPolicy.?trafficRouting.?mesh.hasValue()
                        - fieldPath: .rolloutPolicy.trafficRouting.hosts
                          message: Istio refuses the host * inside the mesh; name
                            the hosts, or list only ingress gateways
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'istio'
                            || !self.?rolloutPolicy.?trafficRouting.?hosts.hasValue()
                            || !('*' in self.rolloutPolicy.trafficRouting.hosts) ||
                            (self.?rolloutPolicy.?trafficRouting.?gateways.hasValue()
                            && !('mesh' in self.rolloutPolicy.trafficRouting.gateways))
                        - fieldPath: .rolloutPolicy.trafficRouting.match
                          message: 'beside uriMatch, Flagger drops queryParams and
                            sends the canary every request; match on headers, or set
                            delegation: true'
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'istio'
                            || !self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?delegation.orValue(false)
                            || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.queryParams))
                        - fieldPath: .trafficRoutingProvider
                          message: gatewayapi needs a Gateway in trafficRouting.gateways
                            or gatewayRefs; for a mesh, name the Service in gatewayRefs
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                            || self.?rolloutPolicy.?trafficRouting.?gatewayRefs.hasValue()
                            || (self.?rolloutPolicy.?trafficRouting.?gateways.hasValue()
                            && !('mesh' in self.rolloutPolicy.trafficRouting.gateways))
                        - fieldPath: .rolloutPolicy.trafficRouting.hosts
                          message: an HTTPRoute cannot name the host *; leave hosts
                            out to serve every host of the Gateway
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                            || !self.?rolloutPolicy.?trafficRouting.?hosts.hasValue()
                            || !('*' in self.rolloutPolicy.trafficRouting.hosts)
                        - fieldPath: .rolloutPolicy.trafficRouting.mirror
                          message: gatewayapi mirrors only in blue/green; set analysisTimes
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                            || !self.?rolloutPolicy.?trafficRouting.?mirror.orValue(false)
                            || self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                        - fieldPath: .rolloutPolicy.trafficRouting.match
                          message: with gatewayapi, give each match at most one header
                            and one query parameter, and no sourceLabels
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                            || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.sourceLabels)
                            && (!has(m.headers) || size(m.headers) == 1) && (!has(m.queryParams)
                            || size(m.queryParams) == 1))
                        - fieldPath: .rolloutPolicy.trafficRouting.headers
                          message: with gatewayapi, Flagger reorders several headers
                            and restarts the analysis each time; keep one in each
                            set and add
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                            || (!self.?rolloutPolicy.?trafficRouting.?headers.?request.?set.hasValue()
                            || size(self.rolloutPolicy.trafficRouting.headers.request.set)
                            == 1) && (!self.?rolloutPolicy.?trafficRouting.?headers.?request.?add.hasValue()
                            || size(self.rolloutPolicy.trafficRouting.headers.request.add)
                            == 1) && (!self.?rolloutPolicy.?trafficRouting.?headers.?response.?set.hasValue()
                            || size(self.rolloutPolicy.trafficRouting.headers.response.set)
                            == 1) && (!self.?rolloutPolicy.?trafficRouting.?headers.?response.?add.hasValue()
                            || size(self.rolloutPolicy.trafficRouting.headers.response.add)
                            == 1)
                        - fieldPath: .rolloutPolicy.trafficRouting.rewrite
                          message: an HTTPRoute rewrites the path of one match only;
                            keep one uriMatch and one match
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'gatewayapi'
                            || !self.?rolloutPolicy.?trafficRouting.?rewrite.?uri.hasValue()
                            || ((!self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                            || size(self.rolloutPolicy.trafficRouting.uriMatch) ==
                            1) && (!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || size(self.rolloutPolicy.trafficRouting.match) == 1))
                        - fieldPath: .trafficRoutingProvider
                          message: nginx needs trafficRouting.host for an Ingress
                            of its own, or ingressRef for yours
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'nginx'
                            || self.?rolloutPolicy.?trafficRouting.?host.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?ingressRef.hasValue()
                        - fieldPath: .rolloutPolicy.trafficRouting.match
                          message: nginx cannot shift matching requests in steps;
                            replace canaryStrategy with analysisTimes
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'nginx'
                            || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?analysisTimes.hasValue()
                        - fieldPath: .rolloutPolicy.trafficRouting.match
                          message: 'nginx matches one header, one cookie, or either;
                            give each its own match, and the cookie as cookie: {exact:
                            NAME}, which nginx routes when its value is always'
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'nginx'
                            || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || (self.rolloutPolicy.trafficRouting.match.all(m, has(m.headers)
                            && size(m.headers) == 1 && !has(m.queryParams) && !has(m.sourceLabels)
                            && (!has(m.headers.cookie) || has(m.headers.cookie.exact)))
                            && (size(self.rolloutPolicy.trafficRouting.match) == 1
                            || (size(self.rolloutPolicy.trafficRouting.match) == 2
                            && self.rolloutPolicy.trafficRouting.match.exists_one(m,
                            has(m.headers.cookie)))))
                        - fieldPath: .rolloutPolicy.trafficRouting.match
                          message: kuma cannot route by match; use canaryStrategy,
                            or analysisTimes alone
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'kuma'
                            || !self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                        - fieldPath: .rolloutPolicy.trafficRouting
                          message: the provider kubernetes has no routes; remove canaryStrategy,
                            match and timeoutSeconds, and set analysisTimes for blue/green
                          rule: self.?trafficRoutingProvider.orValue('fleet') != 'kubernetes'
                            || !(self.?rolloutPolicy.?trafficRouting.?canaryStrategy.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.?rolloutPolicy.?trafficRouting.?timeoutSeconds.hasValue())
                        - message: write each regex of trafficRouting.match[].headers
                            in RE2 syntax
                          rule: '!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.headers)
                            || m.headers.all(k, !has(m.headers[k].regex) || ''x''.matches(m.headers[k].regex)
                            in [true, false]))'
                        - message: write each regex of trafficRouting.match[].queryParams
                            in RE2 syntax
                          rule: '!self.?rolloutPolicy.?trafficRouting.?match.hasValue()
                            || self.rolloutPolicy.trafficRouting.match.all(m, !has(m.queryParams)
                            || m.queryParams.all(k, !has(m.queryParams[k].regex) ||
                            ''x''.matches(m.queryParams[k].regex) in [true, false]))'
                        - message: write each regex of trafficRouting.uriMatch in
                            RE2 syntax
                          rule: '!self.?rolloutPolicy.?trafficRouting.?uriMatch.hasValue()
                            || self.rolloutPolicy.trafficRouting.uriMatch.all(m, !has(m.regex)
                            || ''x''.matches(m.regex) in [true, false])'
                        - message: write each regex of trafficRouting.corsPolicy.allowOrigins
                            in RE2 syntax
                          rule: '!self.?rolloutPolicy.?trafficRouting.?corsPolicy.?allowOrigins.hasValue()
                            || self.rolloutPolicy.trafficRouting.corsPolicy.allowOrigins.all(m,
                            !has(m.regex) || ''x''.matches(m.regex) in [true, false])'
                      maxItems: 16
                      type: array
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of kustomization and helm
                    rule: has(self.kustomization) != has(self.helm)
                  - message: 'set rollout or rollouts, not both: move rollout into
                      the list'
                    rule: '!(has(self.rollout) && has(self.rollouts))'
                  - message: 'overrides[].values are Helm values: use patches or images
                      with a kustomization'
                    rule: has(self.helm) || !has(self.overrides) || self.overrides.all(o,
                      !has(o.values))
                  - message: 'overrides[].rolloutPolicy has nothing to override: add
                      a rollout to the sync policy'
                    rule: has(self.rollout) || has(self.rollouts) || !has(self.overrides)
                      || self.overrides.all(o, !has(o.rolloutPolicy))
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: each sync policy needs a name of its own; one without a
                    name is called policy-N, for its position from 0
                  rule: 'self.all(i, p, !has(p.name) || self.all(j, o, i == j || (has(o.name)
                    ? o.name != p.name : p.name != ''policy-%d''.format([j]))))'
                - message: 'a sync policy without a name is known by its position,
                    so this edit could prune a live workload: first give each such
                    policy the name that it has now (policy-0, policy-1, ...), then
                    move, change or remove it'
                  rule: '(self.size() == 1 && oldSelf.size() == 1) || oldSelf.all(i,
                    o, has(o.name) || self.exists(p, has(p.name) && p.name == ''policy-%d''.format([i]))
                    || (i < self.size() && (has(o.helm) ? has(self[i].helm) && (has(o.helm.chart)
                    ? has(self[i].helm.chart) && o.helm.chart.spec.chart == self[i].helm.chart.spec.chart
                    : !has(self[i].helm.chart)) && (has(o.helm.releaseName) ? has(self[i].helm.releaseName)
                    && o.helm.releaseName == self[i].helm.releaseName : !has(self[i].helm.releaseName))
                    && (has(o.helm.targetNamespace) ? has(self[i].helm.targetNamespace)
                    && o.helm.targetNamespace == self[i].helm.targetNamespace : !has(self[i].helm.targetNamespace))
                    : has(self[i].kustomization) && (has(o.kustomization.path) ? has(self[i].kustomization.path)
                    && o.kustomization.path == self[i].kustomization.path : !has(self[i].kustomization.path))
                    && (has(o.kustomization.targetNamespace) ? has(self[i].kustomization.targetNamespace)
                    && o.kustomization.targetNamespace == self[i].kustomization.targetNamespace
                    : !has(self[i].kustomization.targetNamespace)))))'
            required:
            - source
            - syncPolicies
            type: object
            x-kubernetes-validations:
            - message: 'a helmRepository holds only charts: use helm in every sync
                policy, or a gitRepository or ociRepository as the source'
              rule: '!has(self.source.helmRepository) || self.syncPolicies.all(p,
                has(p.helm))'
            - message: 'helm.chart.spec.chart is required: give the chart''s name
                in the Helm repository, or its path in Git'
              rule: has(self.source.ociRepository) || self.syncPolicies.all(p, !has(p.helm)
                || has(p.helm.chart))
            - message: 'an ociRepository is itself the chart: remove helm.chart, and
                choose the version in source.ociRepository.ref'
              rule: '!has(self.source.ociRepository) || self.syncPolicies.all(p, !has(p.helm)
                || !has(p.helm.chart))'
          status:
            default:
              observedGeneration: -1
            description: ApplicationStatus summarises the latest Release. Its size
              does not depend on the number of clusters.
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
              lastGood:
                description: LastGood is the number of the Release that a joining
                  cluster gets, and that a failure returns to.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: Phase is the latest Release's phase.
                type: string
              prunedReleases:
                description: PrunedReleases are the last 50 Releases that historyLimit
                  deleted, oldest first.
                items:
                  description: PrunedRelease is the result of a Release that has been
                    deleted.
                  properties:
                    number:
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    phase:
                      description: ReleasePhase is where a release stands in the fleet.
                      type: string
                    reason:
                      description: Reason is why the release ended.
                      type: string
                    revisions:
                      items:
                        description: Revision is an exact state of a source.
                        properties:
                          id:
                            description: ID is a commit's hash, an OCI digest with
                              its algorithm, or a chart's version.
                            type: string
                          policy:
                            description: Policy names the sync policy whose chart
                              this is. It is empty for Git and OCI.
                            type: string
                          ref:
                            description: Ref is the branch or tag at which the revision
                              was found.
                            type: string
                        required:
                        - id
                        type: object
                      type: array
                  required:
                  - number
                  - phase
                  - revisions
                  type: object
                maxItems: 50
                type: array
              release:
                description: Release is the number of the latest Release.
                format: int32
                maximum: 2147483647
                minimum: -2147483648
                type: integer
              revision:
                description: Revision is the latest Release's revision, shortened.
                type: string
              targets:
                description: Targets are up to 20 Targets, those that need attention
                  first.
                items:
                  description: TargetSummary is one line of an Application's status.
                  properties:
                    canaryPhase:
                      description: CanaryPhase is Flagger's phase for the workload
                        that the reason is about.
                      type: string
                    cluster:
                      type: string
                    phase:
                      description: TargetPhase is where a Target stands with its wanted
                        release.
                      type: string
                    policy:
                      type: string
                    reason:
                      type: string
                    serving:
                      description: Serving is the number of the Release that the Target
                        last served in full.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                    weight:
                      description: Weight is the percentage of traffic that the canary
                        gets.
                      format: int32
                      maximum: 2147483647
                      minimum: -2147483648
                      type: integer
                  required:
                  - cluster
                  - policy
                  type: object
                type: array
              updated:
                description: Updated is how many clusters serve the latest Release,
                  out of how many.
                type: string
              wave:
                description: Wave is the wave under way.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must have at most 63 characters, because it becomes a
            label
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}

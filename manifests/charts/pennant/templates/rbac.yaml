apiVersion: v1
kind: ServiceAccount
metadata:
  name: pennant-controller
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pennant-controller
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
rules:
  # What people write gets only a finalizer and a status.
  - {apiGroups: [pennant.dev], resources: [applications, fleets, attachedclusters], verbs: [get, list, watch, update, patch]}
  - {apiGroups: [pennant.dev], resources: [releases, targets], verbs: [get, list, watch, create, update, patch, delete]}
  - apiGroups: [pennant.dev]
    resources: [applications/status, fleets/status, attachedclusters/status, releases/status, targets/status]
    verbs: [update, patch]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [gitrepositories, ocirepositories, helmrepositories, helmcharts]
    verbs: [get, list, watch, create, patch, delete]
  - {apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [helm.toolkit.fluxcd.io], resources: [helmreleases], verbs: [get, list, watch, create, patch, delete]}
  # Kubeconfigs are read, and each Release has a copy of the values that it refers to.
  - {apiGroups: [""], resources: [secrets, configmaps], verbs: [get, list, watch, create, patch, delete]}
  # Flux prunes as a Fleet's account only if one of that name exists on the hub.
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [create]}
  # The UID of this namespace identifies the hub in its members.
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
  - {apiGroups: [cluster.x-k8s.io], resources: [clusters], verbs: [list, watch]}
  # Flux and Cluster API may be installed later.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pennant-controller
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pennant-controller}
subjects:
  - {kind: ServiceAccount, name: pennant-controller, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pennant-controller
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pennant-controller
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "pennant.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pennant-controller}
subjects:
  - {kind: ServiceAccount, name: pennant-controller, namespace: {{ quote .Release.Namespace }}}

apiVersion: v1
kind: Namespace
metadata: {name: traefik}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: traefik, namespace: traefik}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: traefik}
rules:
  - {apiGroups: ["", discovery.k8s.io], resources: [namespaces, services, secrets, configmaps, endpointslices], verbs: [get, list, watch]}
  - {apiGroups: [gateway.networking.k8s.io], resources: ["*"], verbs: [get, list, watch, update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: traefik}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: traefik}
subjects: [{kind: ServiceAccount, name: traefik, namespace: traefik}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: lab}
spec: {controllerName: traefik.io/gateway-controller}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: traefik, namespace: traefik}
spec:
  selector: {matchLabels: {app: traefik}}
  template:
    metadata:
      labels: {app: traefik}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8080"}
    spec:
      serviceAccountName: traefik
      containers:
        - name: traefik
          image: traefik:lab
          args:
            - --entrypoints.web.address=:80
            - --providers.kubernetesgateway
            - --metrics.prometheus
            - --ping
            - --global.checknewversion=false
            - --global.sendanonymoususage=false
          readinessProbe: {httpGet: {path: /ping, port: 8080}, periodSeconds: 2, timeoutSeconds: 10}
---
apiVersion: v1
kind: Service
metadata: {name: traefik, namespace: traefik}
spec:
  clusterIP: "@GATEWAY_IP@"
  selector: {app: traefik}
  ports: [{name: http, port: 80}]

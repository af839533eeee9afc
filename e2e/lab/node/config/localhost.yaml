# The member's kubeconfig has the server localhost, so that a program on the host that reads it, such as pennant doctor,
# connects to loopback and never to an address that the host would route elsewhere. This makes that name work in the
# controller's pods too: after their own loopback refuses, they try the node's address.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata: {name: localhost-alias}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchLabels: {app.kubernetes.io/name: pennant-controller}}
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: 'add', path: '/spec/hostAliases', value: [Object.spec.hostAliases{ip: '@NODE_IP@', hostnames: ['localhost']}]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata: {name: localhost-alias}
spec: {policyName: localhost-alias}

{{- /*
The controller cannot see who wrote an Application, so the API server records it: a write of what the Application
deploys, by a user who cannot read the namespace's Secrets, must carry the annotation pennant.dev/restricted-author.
Kubernetes 1.36 and later adds the annotation itself.
*/}}
{{- define "pennant.restrictedAuthor" -}}
failurePolicy: Fail
matchConstraints:
  resourceRules:
    - {apiGroups: [pennant.dev], apiVersions: ["*"], resources: [applications], operations: [CREATE, UPDATE]}
matchConditions:
  - name: needs-annotation
    expression: >-
      !object.metadata.?annotations[?'pennant.dev/restricted-author'].hasValue() &&
      (oldObject == null || oldObject.metadata.?annotations[?'pennant.dev/restricted-author'].hasValue() ||
      object.spec.?source != oldObject.spec.?source || object.spec.?destination != oldObject.spec.?destination ||
      object.spec.?syncPolicies != oldObject.spec.?syncPolicies) &&
      !authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
{{- end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-authors
spec:
  {{- include "pennant.restrictedAuthor" . | nindent 2 }}
  validations:
    - expression: "false"
      messageExpression: >-
        'you cannot read the Secrets of this namespace: give the Application the annotation pennant.dev/restricted-author: "' +
        request.userInfo.username + '", with which it needs a Fleet that has spec.tenancy'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-authors
spec:
  policyName: pennant-authors
  validationActions: [Deny]
{{- if semverCompare ">=1.36.0-0" .Capabilities.KubeVersion.Version }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: pennant-authors
spec:
  {{- include "pennant.restrictedAuthor" . | nindent 2 }}
  reinvocationPolicy: IfNeeded
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          has(object.metadata.annotations) ?
          [JSONPatch{op: 'add', path: '/metadata/annotations/pennant.dev~1restricted-author', value: request.userInfo.username}] :
          [JSONPatch{op: 'add', path: '/metadata/annotations', value: {'pennant.dev/restricted-author': request.userInfo.username} }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: pennant-authors
spec:
  policyName: pennant-authors
{{- end }}

# The API server itself vouches for the user in a command or a hold, so the journal can be trusted.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-commands
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pennant.dev], apiVersions: ["*"], resources: [releases], operations: [CREATE, UPDATE]}
  variables:
    # The CRD lets commands only be appended, and removed from the start by raising removedCommands.
    - name: removed
      expression: "oldObject == null ? 0 : object.spec.?removedCommands.orValue(0) - oldObject.spec.?removedCommands.orValue(0)"
    - name: recorded
      expression: "oldObject == null ? 0 : size(oldObject.spec.?commands.orValue([])) - variables.removed"
    - name: added
      expression: "object.spec.?commands.orValue([]).transformList(i, c, i >= variables.recorded, c)"
    - name: steers
      expression: >-
        authorizer.group('pennant.dev').resource('applications').namespace(request.namespace).name(object.spec.application).check('patch').allowed() ||
        authorizer.requestResource.check('steer').allowed()
  validations:
    - expression: "variables.added.all(c, c.user == request.userInfo.username)"
      messageExpression: "'a command records who gave it: set its user to ' + request.userInfo.username"
      reason: Forbidden
    - expression: "variables.added.all(c, c.action in ['Approve', 'ApprovePromotion']) || variables.steers"
      message: "you may only approve: other commands need the verb steer on releases, or patch on the Application"
      reason: Forbidden
    - expression: "variables.removed == 0 || authorizer.requestResource.subresource('status').check('update').allowed()"
      message: "only the controller removes commands: leave spec.removedCommands as it is"
      reason: Forbidden
    # With these an approver could hide a Release, or have the garbage collector delete it.
    - expression: >-
        oldObject == null ||
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences ||
        variables.steers
      message: "you may only approve: leave the Release's labels, finalizers and owners as they are"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-commands
spec:
  policyName: pennant-commands
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-holds
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pennant.dev], apiVersions: ["*"], resources: [applications], operations: [CREATE, UPDATE]}
  validations:
    - expression: >-
        object.spec.?hold.?user.orValue(request.userInfo.username) == request.userInfo.username ||
        oldObject != null && object.spec.?hold == oldObject.spec.?hold
      messageExpression: "'spec.hold records who last changed it: set its user to ' + request.userInfo.username"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-holds
spec:
  policyName: pennant-holds
  validationActions: [Deny]
---
# Flux uninstalls a HelmRelease that is deleted, and unlike a Kustomization it cannot be told not to.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-helm-releases
spec:
  failurePolicy: Fail
  matchConstraints:
    objectSelector:
      matchExpressions: [{key: pennant.dev/application, operator: Exists}]
    resourceRules:
      - {apiGroups: [helm.toolkit.fluxcd.io], apiVersions: ["*"], resources: [helmreleases], operations: [DELETE]}
  validations:
    - expression: "oldObject.spec.?suspend.orValue(false) || oldObject.metadata.?annotations[?'pennant.dev/deletion-policy'].hasValue()"
      message: "this would uninstall a live release: delete its Application or sync policy instead, or suspend the HelmRelease first to keep what it installed"
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-helm-releases
spec:
  policyName: pennant-helm-releases
  validationActions: [Deny]

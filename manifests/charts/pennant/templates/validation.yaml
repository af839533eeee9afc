# The checks of pkg/validation, which exceed the CEL cost budget of a CRD. Change the two together.
#
# Each check applies only to what a request changes, so that finalizers, holds and deletion work on an invalid object
# that is already stored. A variable that maps over `specs` has the new value at index 0 and, for an update, the old
# value at index 1. The expressions use only the CEL libraries that Kubernetes 1.33 allows in a new policy.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-applications
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pennant.dev], apiVersions: ["*"], resources: [applications], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: spec-changed
      expression: "oldObject == null || object.spec != oldObject.spec"
  variables:
    - name: specs
      expression: "[object, oldObject].filter(o, o != null).map(o, dyn(o.spec).transformMap(key, value, key != 'hold', value))"

    # The size of the spec's JSON. CEL's text of a value differs from JSON in that it has a space after each comma,
    # and does not write <, > and & as six-byte escapes.
    - name: specText
      expression: "'%s'.format([variables.specs[0]])"
    - name: separatorCount
      expression: size(variables.specText.findAll(', "|}, [{]'))
    - name: escapeCount
      expression: size(variables.specText.findAll('[<>&]'))

    # Each sync policy by name, with the settings that its helm or kustomization has.
    - name: policies
      expression: >-
        variables.specs.map(spec, spec.syncPolicies.transformMapEntry(i, policy, {
          policy.?name.orValue('policy-' + string(i)): {
            'settings': has(policy.helm) ? policy.helm : policy.kustomization,
            'rollouts': policy.?rollouts.orValue([])
          }
        }))
    - name: graphs
      expression: >-
        variables.policies.map(policies, policies.transformMap(name, policy, policy.settings.?dependsOn.orValue([]).map(d, d.name)))
    - name: graphUnchanged
      expression: "oldObject != null && variables.graphs[0] == variables.graphs[1]"
    - name: unknownDependencies
      expression: >-
        variables.graphs[0].transformList(name, dependencies, dependencies.exists(d, !(d in variables.graphs[0])),
          'sync policy ' + name + ' depends on ' + dependencies.filter(d, !(d in variables.graphs[0]))[0])
    # reachableN has, for each policy, those that it reaches in at most N steps. There are at most 16 policies.
    - name: reachable1
      expression: "variables.graphs[0].transformMap(name, dependencies, dependencies.filter(d, d in variables.graphs[0]))"
    - name: reachable2
      expression: >-
        variables.reachable1.transformMap(name, reached,
          variables.reachable1.filter(other, other in reached || reached.exists(via, other in variables.reachable1[via])))
    - name: reachable4
      expression: >-
        variables.reachable2.transformMap(name, reached,
          variables.reachable2.filter(other, other in reached || reached.exists(via, other in variables.reachable2[via])))
    - name: reachable8
      expression: >-
        variables.reachable4.transformMap(name, reached,
          variables.reachable4.filter(other, other in reached || reached.exists(via, other in variables.reachable4[via])))
    - name: policiesInCycle
      expression: "variables.reachable8.filter(name, variables.reachable8[name].exists(via, name in variables.reachable8[via]))"

    - name: workloads
      expression: >-
        variables.policies.map(policies, policies.transformMap(name, policy, policy.rollouts.map(rollout,
          rollout.workload.?namespace.orValue(policy.settings.?targetNamespace.orValue(request.namespace)) + '/' + rollout.workload.name)))
    - name: duplicateRollouts
      expression: >-
        variables.workloads[0].transformMap(name, workloads, oldObject == null || variables.workloads[1][?name] != optional.of(workloads),
          workloads.filter(workload, !workloads.exists_one(other, other == workload)))
        .transformList(name, duplicates, size(duplicates) > 0, 'sync policy ' + name + ' has two rollouts for ' + duplicates[0])

    # The time zone of each window, by path.
    - name: timeZones
      expression: >-
        variables.specs.map(spec, spec.?strategy.?waves.orValue([]).transformMapEntry(i, wave,
          wave.?windows.orValue([]).transformMapEntry(j, window, has(window.timeZone), {
            'spec.strategy.waves[%d].windows[%d].timeZone'.format([i, j]): window.timeZone
          })))
    - name: changedTimeZones
      expression: >-
        variables.timeZones[0].transformMap(path, zone, oldObject == null || variables.timeZones[1][?path] != optional.of(zone), zone)
  validations:
    # The first comparison keeps the cost of the second below the limit for one expression.
    - expression: >-
        oldObject != null && variables.specs[0] == variables.specs[1] ||
        size(variables.specText) <= 1500000 &&
        size(bytes(variables.specText)) - variables.separatorCount + 5 * variables.escapeCount <= 1048576
      message: "spec: its JSON exceeds the limit of 1048576 bytes (1 MiB); move Helm values to ConfigMaps or Secrets listed in valuesFrom"
    - expression: "variables.graphUnchanged || size(variables.unknownDependencies) == 0"
      messageExpression: "variables.unknownDependencies[0] + ', which is not a sync policy of this Application; correct the name in dependsOn'"
    - expression: "variables.graphUnchanged || size(variables.policiesInCycle) == 0"
      messageExpression: "'dependsOn forms a cycle that blocks ' + variables.policiesInCycle.join(', ') + '; remove one dependency of the cycle'"
    - expression: "size(variables.duplicateRollouts) == 0"
      messageExpression: "variables.duplicateRollouts[0] + '; remove one'"
    # CEL has no test for a time zone. getHours fails on an unknown one, and the API server then returns that error
    # with the text of the expression, so the comment in it is for the user. getHours also takes Local and offsets.
    - expression: >-
        variables.changedTimeZones.all(path, zone, zone != 'Local' && !zone.contains(':') && timestamp(0).getHours(zone) >= 0)
        // spec.strategy.waves[].windows[].timeZone: not a time zone; use an IANA name such as Europe/Berlin
      message: "spec.strategy.waves[].windows[].timeZone: not a time zone; use an IANA name such as Europe/Berlin"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-applications
spec:
  policyName: pennant-applications
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pennant-selectors
spec:
  # A selector has no size limit, so a valid spec can exceed the cost budget. Ignore admits such a spec, and leaves its
  # selectors to the controller. A validation that evaluates to false still denies the request.
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - {apiGroups: [pennant.dev], apiVersions: ["*"], resources: [applications, fleets], operations: [CREATE, UPDATE]}
  matchConditions:
    - name: spec-changed
      expression: "oldObject == null || object.spec != oldObject.spec"
  variables:
    - name: specs
      expression: "[object, oldObject].filter(o, o != null).map(o, dyn(o.spec))"
    # Each object that can have a clusterSelector, by path. transformMapEntry merges the maps of a list.
    - name: parents
      expression: >-
        variables.specs.map(spec, [
          dyn({'spec': spec, 'spec.plugin.flagger': spec.?plugin.?flagger.orValue({}), 'spec.destination': spec.?destination.orValue({})}),
          dyn(spec.?strategy.?waves.orValue([]).transformMapEntry(i, wave, {'spec.strategy.waves[%d]'.format([i]): wave})),
          dyn(spec.?syncPolicies.orValue([]).transformMapEntry(i, policy,
            {'spec.syncPolicies[%d].destination'.format([i]): policy.?destination.orValue({})})),
          dyn(spec.?syncPolicies.orValue([]).transformMapEntry(i, policy, policy.?overrides.orValue([]).transformMapEntry(j, override,
            {'spec.syncPolicies[%d].overrides[%d]'.format([i, j]): override})))
        ].transformMapEntry(i, group, group))
    - name: changedSelectors
      expression: >-
        variables.parents[0].transformMap(path, parent,
          has(parent.clusterSelector) && (oldObject == null || variables.parents[1][?path].?clusterSelector != parent.?clusterSelector),
          parent.clusterSelector)
    # These are separate variables because each has its own cost limit.
    - name: pathsWithInvalidKey
      expression: >-
        variables.changedSelectors.transformList(path, selector,
          selector.?matchLabels.orValue({}).exists(key, format.qualifiedName().validate(key).hasValue()) ||
          selector.?matchExpressions.orValue([]).exists(e, format.qualifiedName().validate(e.key).hasValue()),
          path)
    - name: pathsWithInvalidValue
      expression: >-
        variables.changedSelectors.transformList(path, selector,
          selector.?matchLabels.orValue({}).exists(key, value, format.labelValue().validate(value).hasValue()) ||
          selector.?matchExpressions.orValue([]).exists(e, e.?values.orValue([]).exists(value, format.labelValue().validate(value).hasValue())),
          path)
    - name: pathsWithInvalidOperator
      expression: >-
        variables.changedSelectors.transformList(path, selector,
          selector.?matchExpressions.orValue([]).exists(e,
            !(e.operator in (size(e.?values.orValue([])) > 0 ? ['In', 'NotIn'] : ['Exists', 'DoesNotExist']))),
          path)
  validations:
    - expression: "size(variables.pathsWithInvalidKey) == 0"
      messageExpression: >-
        variables.pathsWithInvalidKey[0] + '.clusterSelector: each key must be a name of up to 63 letters, digits, -, _ and ., ' +
        'that starts and ends with a letter or digit, after an optional DNS prefix and /'
    - expression: "size(variables.pathsWithInvalidValue) == 0"
      messageExpression: >-
        variables.pathsWithInvalidValue[0] + '.clusterSelector: each value must be empty, or up to 63 letters, digits, -, _ and . ' +
        'that start and end with a letter or digit'
    - expression: "size(variables.pathsWithInvalidOperator) == 0"
      messageExpression: >-
        variables.pathsWithInvalidOperator[0] + '.clusterSelector: each operator must be In or NotIn with values, ' +
        'or Exists or DoesNotExist without values'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pennant-selectors
spec:
  policyName: pennant-selectors
  validationActions: [Deny]

{{- /* Helm never upgrades what is in a chart's crds folder. As templates they are upgraded, and kept at an uninstall. */}}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- /* The Fleet owns the WorkloadRollout CRD. A second field manager would conflict with it on a hub that is also a member. */}}
{{- if not (hasSuffix "_workloadrollouts.yaml" $path) }}
{{ $.Files.Get $path | replace "\nmetadata:\n  annotations:\n" "\nmetadata:\n  annotations:\n    helm.sh/resource-policy: keep\n" }}
{{- end }}
{{- else }}
{{- fail "the chart's link to manifests/crds was not followed; use the packed chart that `make dist` writes" }}
{{- end }}

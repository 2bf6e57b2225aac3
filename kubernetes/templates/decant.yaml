{{- /* The chart defines no object of its own: it adjusts those of base/ and agent/. */}}
{{- $text := include "decant.documents" (dict "files" .Files "folder" "base") }}
{{- if .Values.agent.enabled }}
  {{- $text = print $text (include "decant.documents" (dict "files" .Files "folder" "agent")) }}
{{- end }}
{{- $text = regexReplaceAll `namespace: decant([\s,}])` $text (printf `namespace: %q${1}` .Release.Namespace) }}
{{- $text = replace "system:serviceaccount:decant:" (printf "system:serviceaccount:%s:" .Release.Namespace) $text }}

{{- $settings := deepCopy .Values.settings }}
{{- with .Values.agent.poolsPath }}
  {{- $text = replace "hostPath: {path: /var/lib/decant," (printf "hostPath: {path: %q," .) $text }}
  {{- $_ := set $settings "decant.local.pools.path" . }}
{{- end }}

{{- with .Values.agent.kubeletPath }}
  {{- $text = replace "/var/lib/kubelet" (quote .) $text }}
{{- end }}

{{- range regexSplit `(?m)^---\s*$` $text -1 }}
  {{- $object := fromYaml . }}
  {{- if $object.Error }}{{ fail $object.Error }}{{ end }}
  {{- $kind := $object.kind | default "" }}
  {{- $id := printf "%s/%s" $kind (dig "metadata" "name" "" $object) }}

  {{- if eq $kind "CustomResourceDefinition" }}
    {{- /* Deleting a definition would delete every DataVolume, and each of those its claim. */}}
    {{- $keep := ($.Files.Get "base/crds/kustomization.yaml" | fromYaml).commonAnnotations }}
    {{- $_ := merge $object.metadata (dict
      "labels" (dict "decant.io/keep" "true") "annotations" (set $keep "helm.sh/resource-policy" "keep")) }}
  {{- else if eq $id "DaemonSet/decant-agent" }}
    {{- include "decant.configurePod" (dict "root" $ "pod" $object.spec.template.spec "own" $.Values.agent) }}
  {{- else if eq $id "Deployment/decant-controller" }}
    {{- include "decant.configurePod" (dict "root" $ "pod" $object.spec.template.spec "own" $.Values.controller) }}
    {{- $_ := set $object.spec "replicas" $.Values.controller.replicas }}
    {{- with $settings }}
      {{- $_ = merge $object.spec.template.metadata (dict "annotations" (dict "decant.io/settings" (toJson . | sha256sum))) }}
    {{- end }}
  {{- else if eq $id "ConfigMap/decant-config" }}
    {{- range $key, $value := $settings }}
      {{- /* As text, a large number would be written with an exponent. */}}
      {{- $_ := merge $object (dict "data" (dict $key (kindIs "string" $value | ternary $value (toJson $value)))) }}
    {{- end }}
  {{- end }}

  {{- if and $kind (ne $kind "Namespace") (or $.Values.networkPolicies.enabled (ne $kind "NetworkPolicy")) }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}

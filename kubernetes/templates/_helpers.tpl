{{/* The documents that a folder's kustomization lists, and those of the folders that it lists. */}}
{{- define "decant.documents" }}
  {{- $kustomization := printf "%s/kustomization.yaml" .folder | .files.Get | fromYaml }}
  {{- range $kustomization.configMapGenerator }}
    {{- $data := dict }}
    {{- range .files }}
      {{- $_ := set $data . (printf "%s/%s" $.folder . | $.files.Get) }}
    {{- end }}
    {{- $metadata := dict "name" .name "labels" .options.labels }}
    {{- print "\n---\n" (dict "apiVersion" "v1" "kind" "ConfigMap" "metadata" $metadata "data" $data | toJson) }}
  {{- end }}
  {{- range $kustomization.resources }}
    {{- $path := printf "%s/%s" $.folder . }}
    {{- if hasSuffix ".yaml" $path }}
      {{- printf "\n---\n%s" ($.files.Get $path) }}
    {{- else }}
      {{- include "decant.documents" (dict "files" $.files "folder" $path) }}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Applies the values, and among them the workload's own, to a pod's spec. */}}
{{- define "decant.configurePod" }}
  {{- $values := .root.Values }}
  {{- $container := first .pod.containers }}
  {{- $_ := set $container "image" (trim $values.image | default (print "localhost/decant:" .root.Chart.AppVersion)) }}
  {{- $_ = set $container "imagePullPolicy" $values.imagePullPolicy }}
  {{- $_ = mergeOverwrite $container.resources .own.resources }}
  {{- with $values.architecture }}
    {{- $_ = set $.pod.nodeSelector "kubernetes.io/arch" . }}
  {{- end }}
  {{- with .own.nodeSelector }}
    {{- $_ = mergeOverwrite $.pod (dict "nodeSelector" .) }}
  {{- end }}
  {{- with .own.tolerations }}
    {{- $_ = set $.pod "tolerations" . }}
  {{- end }}
  {{- range $values.imagePullSecrets }}
    {{- $_ = set $.pod "imagePullSecrets" (append (default list $.pod.imagePullSecrets) (dict "name" .)) }}
  {{- end }}
{{- end }}

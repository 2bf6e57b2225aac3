{{- if .Values.monitoring.enabled }}
  {{- range include "decant.documents" (dict "files" .Files "folder" "monitoring") | splitList "\n---\n" | compact }}
    {{- $object := fromYaml . }}
    {{- $_ := set $object.metadata "namespace" $.Release.Namespace }}
---
{{ toJson $object }}
  {{- end }}
{{- end }}

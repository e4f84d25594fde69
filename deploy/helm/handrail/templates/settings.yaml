{{- if hasPrefix "sqlite" ((include "handrail.config" . | fromYaml).store | default "sqlite") }}
{{- fail "config.store should name PostgreSQL: a pod's own SQLite file would be lost with the pod." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "handrail.name" . }}
  labels: {{- include "handrail.labels" . | nindent 4 }}
data:
  handrail.yaml: {{ printf "%s\npolicies: ../handrail-policies\n" .Values.config | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "handrail.name" . }}-policies
  labels: {{- include "handrail.labels" . | nindent 4 }}
data:
  {{- range $tenant, $policy := .Values.policies }}
  {{- if not (kindIs "string" $policy) }}
  {{- fail "a policy should be text, since a mapping would lose the order of a workflow's states." }}
  {{- end }}
  {{ $tenant }}.yaml: {{ $policy | quote }}
  {{- else }} {}
  {{- end }}
{{- if not .Values.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "handrail.secret" . }}
  labels: {{- include "handrail.labels" . | nindent 4 }}
data:
  {{- range $name, $value := .Values.secrets }}
  {{ $name }}: {{ $value | toString | b64enc | quote }}
  {{- else }} {}
  {{- end }}
{{- end }}

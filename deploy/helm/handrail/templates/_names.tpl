{{- define "handrail.name" -}}
{{- ternary .Release.Name (printf "%s-handrail" .Release.Name) (contains "handrail" .Release.Name) | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "handrail.config" -}}
{{- if not (kindIs "string" .Values.config) }}
{{- fail "config should be text (config: |), since a mapping would lose the order of the upstreams." }}
{{- end }}
{{- .Values.config -}}
{{- end }}

{{- define "handrail.secret" -}}
{{- .Values.existingSecret | default (include "handrail.name" .) -}}
{{- end }}

{{- define "handrail.selector" -}}
app.kubernetes.io/name: handrail
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "handrail.labels" -}}
{{ include "handrail.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

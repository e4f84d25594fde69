{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "handrail.name" . }}
  labels: {{- merge (include "handrail.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "handrail.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      {{- with (include "handrail.config" . | fromYaml).metrics_token }}
      authorization:
        credentials: {name: {{ include "handrail.secret" $ }}, key: {{ trimPrefix "env:" . }}}
      {{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "handrail.name" . }}
  labels: {{- merge (include "handrail.labels" . | fromYaml) .Values.prometheusRule.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "handrail.name" . }}-dashboard
  labels: {{- merge (include "handrail.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  handrail.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}

apiVersion: v1
kind: Service
metadata:
  name: {{ include "handrail.name" . }}
  labels: {{- include "handrail.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "handrail.selector" . | nindent 4 }}
  ports:
    - {name: http, port: {{ .Values.service.port }}, targetPort: http}

{{- $name := include "handrail.name" . }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "handrail.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- include "handrail.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "handrail.labels" . | nindent 8 }}
      annotations:
        checksum/settings: {{ list .Values.config .Values.secrets | toJson | sha256sum }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add (dig "limits" "drain_seconds" 120 (include "handrail.config" . | fromYaml)) 15 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . }}
        {{- end }}
      {{- end }}
      containers:
        - name: handrail
          image: "{{ list .Values.image.registry .Values.image.repository | compact | join "/" }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          ports:
            - {name: http, containerPort: 8787}
          envFrom:
            - secretRef: {name: {{ include "handrail.secret" . }}}
          {{- if or .Values.env .Values.ca.configMap }}
          env:
            {{- if .Values.ca.configMap }}
            - {name: SSL_CERT_FILE, value: /etc/handrail-ca/{{ .Values.ca.key }}}
            {{- end }}
            {{- range $variable, $value := .Values.env }}
            - {name: {{ $variable }}, value: {{ $value | quote }}}
            {{- end }}
          {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # The Service needs a moment to stop sending new requests here.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/handrail, readOnly: true}
            - {name: policies, mountPath: /etc/handrail-policies, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.ca.configMap }}
            - {name: ca, mountPath: /etc/handrail-ca, readOnly: true}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
        - {name: policies, configMap: {name: {{ $name }}-policies}}
        - {name: tmp, emptyDir: {}}
        {{- with .Values.ca.configMap }}
        - {name: ca, configMap: {name: {{ . }}}}
        {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}

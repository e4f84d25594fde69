image:
  registry: ""            # the host of your registry
  repository: handrail
  tag: ""                 # by default, the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []         # names

replicas: 2
autoscaling: {enabled: false, minReplicas: 2, maxReplicas: 10, targetCPU: 70}

# Each key becomes an environment variable, for `env:NAME` below. Name a Secret of your own, or give
# the values in `secrets`. The default `config` needs DATABASE_URL, AUDIT_KEY, ADMIN_KEY,
# METRICS_TOKEN and OPENAI_API_KEY.
existingSecret: ""
secrets: {}
env: {}                   # plain variables, such as HTTPS_PROXY

# The text of handrail.yaml, without `policies`. Yours replaces all of it, so no default upstream is
# left behind (--set-file config=handrail.yaml). A change restarts the pods.
config: |
  store: env:DATABASE_URL
  audit: {signing_keys: [env:AUDIT_KEY]}
  metrics_token: env:METRICS_TOKEN
  admins:
    - {key: env:ADMIN_KEY, name: admin}
  upstreams:
    main: {api: openai, base_url: "https://api.openai.com/v1", api_key: "env:OPENAI_API_KEY"}

# By tenant, the text of its policy (--set-file policies.acme=policies/acme.yaml).
# A change reaches running pods without a restart.
policies: {}

# A private CA, which is trusted besides the public ones.
ca: {configMap: "", key: ca.crt}

service: {type: ClusterIP, port: 8787}

# These two need the Prometheus Operator.
serviceMonitor: {enabled: false, interval: 30s, labels: {}}
prometheusRule: {enabled: false, labels: {}}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard: {enabled: false, labels: {grafana_dashboard: "1"}}

resources:
  requests: {cpu: 500m, memory: 512Mi}
  limits: {memory: 2Gi}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

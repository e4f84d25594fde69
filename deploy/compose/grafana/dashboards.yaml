apiVersion: 1
providers:
  - {name: Handrail, type: file, options: {path: /etc/grafana/dashboards}}

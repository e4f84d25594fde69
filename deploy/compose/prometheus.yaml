global: {scrape_interval: 15s}
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: handrail
    static_configs:
      - targets: ["handrail:8787"]

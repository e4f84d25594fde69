# Handrail with PostgreSQL, Prometheus and Grafana. Copy .env.example to .env, and fill it in.
name: handrail

services:
  handrail:
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    image: handrail
    environment:
      DATABASE_URL: postgresql://handrail@postgres/handrail
      PGPASSWORD: ${POSTGRES_PASSWORD:?}
      OPENAI_API_KEY: ${OPENAI_API_KEY:?}
      APP_KEY: ${APP_KEY:?}
      ADMIN_KEY: ${ADMIN_KEY:?}
      AUDIT_KEY: ${AUDIT_KEY:?}
    volumes:
      - ./handrail.yaml:/etc/handrail/handrail.yaml:ro
      - ./policies:/etc/handrail/policies:ro
    ports: ["127.0.0.1:8787:8787"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 130s
    restart: unless-stopped
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: handrail
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=handrail]
      interval: 2s
      retries: 30
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/handrail/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/handrail.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/handrail.yaml:ro
      - ../helm/handrail/files/dashboard.json:/etc/grafana/dashboards/handrail.json:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  postgres:
  prometheus:

store: env:DATABASE_URL
audit: {signing_keys: [env:AUDIT_KEY]}
admins:
  - {key: env:ADMIN_KEY, name: admin}
upstreams:
  main: {api: openai, base_url: "https://api.openai.com/v1", api_key: "env:OPENAI_API_KEY"}

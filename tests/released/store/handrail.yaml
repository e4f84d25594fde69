store: env:STORE
policies: policies
embeddings: Xenova/all-MiniLM-L6-v2
upstreams:
  claude: {api: anthropic, base_url: "http://127.0.0.1:9", api_key: "env:PROVIDER_KEY", models: ["claude-*"]}
  main: {api: openai, base_url: "http://127.0.0.1:9/v1", api_key: "env:PROVIDER_KEY"}
admins:
  - {key: env:BOSS_KEY, name: boss}
audit: {signing_keys: [env:AUDIT_KEY]}
limits: {response_days: 36500}

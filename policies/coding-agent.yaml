# yaml-language-server: $schema=policy.schema.json
# An unattended agent. A refused call goes back to the model, which then finds another way.
keys:
  - {key: env:AGENT_KEY, name: build-agent}

extends: coding-agent
actions: {on_destructive: redirect}

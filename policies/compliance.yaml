# yaml-language-server: $schema=policy.schema.json
# A help desk that answers from manuals, for a team that answers to auditors.
keys:
  - {key: env:HELPDESK_KEY, name: helpdesk}
  - {key: env:HELPDESK_INTERNAL_KEY, name: helpdesk-internal, profile: internal}

extends: compliance
models: ["gpt-*"]
citations: {mark: "[unverified source removed]"}

profiles:
  # The app's own calls, such as rewriting a query or grading an answer, which no person reads.
  internal: {retrieval: false, citations: false, grounding: false}

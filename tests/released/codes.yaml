actions:
  protect: {paths: [vault]}
  rules: [{action: block, tool: launch}]
loops: {}
schema: {}
secrets: {patterns: ['Project \w+']}
profiles:
  documents: {citations: {}}
  figures: {arithmetic: {figures: sourced, on_unsourced: flag}}

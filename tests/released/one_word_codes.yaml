actions:
  protect: {paths: [vault]}
  rules: [{action: block, tool: launch}]
loops: {}
schema: {}
secrets: {patterns: ['Project \w+']}

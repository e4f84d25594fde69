keys:
  - {key: "sha256:2760ab1b0a75a7c9c873c4832ea5f69f803602d14a2e41d3fe0b6d1575216303", name: app}
extends: compliance

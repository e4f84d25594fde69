keys:
  - {key: env:APP_KEY, name: app}
mode: observe
arithmetic: {}
actions: {}

keys:
  - {key: "sha256:fcc13b8cecf3597f38471e230e31fac08dcdbe6c9f151bcea5722600aa308749", name: app}
  - {key: "sha256:6009f1883989654bc4d990cd1ea32de3db8e64a44cca057ca0d1527c2cc9f50c", name: hasty, profile: hasty}
  - {key: "sha256:47aeeab2f1d6132da03eb123289c0830e4bdae7f8a1db68509180c7479754258", name: watcher, profile: watcher}
  - {key: "sha256:3ab9b33e43ffc258792cc5c3ff1e00f05a2ea511a1d24df56633e886ebb0a946", name: careful, profile: careful}
actions: {on_destructive: approve, expiry: 3153600000}  # A hundred years.
arithmetic: {}
lessons: {}
audit: {text: all}
profiles:
  hasty:
    actions: {expiry: 0.001}
  watcher:
    mode: observe
  careful:
    actions: {on_destructive: block}
    workflow:
      states:
        work: {tools: [bash], end: true}

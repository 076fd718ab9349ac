recipes: {zk-register-once: registry, zk-registry: pass}
steps:
  - register: a
  - expire: a

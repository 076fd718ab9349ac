recipes: {zk-shared-name: exclusion, zk-latch: pass}
bound: 2s
steps:
  - acquire: a
  - drop: {client: b, request: create}
  - acquire: b

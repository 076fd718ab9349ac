recipes: {zk-delete-once: orphan, zk-semaphore: pass}
bound: 2s
steps:
  - acquire: a
  - drop: {client: a, request: delete}
  - release: a

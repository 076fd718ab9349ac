name: ghost-node
about: The server creates the lock node, and its reply never arrives.
recipes:
  zk-fair: pass
  zk-unprotected: orphan
steps:
  - drop: {client: a, reply: create}
  - acquire: a
  - release: a
  - acquire: b
  - release: b

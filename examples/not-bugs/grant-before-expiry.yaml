about: A grant is true when the server sends it, void when it arrives, and given up in time.
recipes:
  kazoo-lock: pass
  redis-py: pass
steps:
  - expire: {client: a, reply: getChildren, only: kazoo-lock}
  - expire: {client: a, reply: set, only: redis-py}
  - acquire: a
  - acquire: b
  - await: b
  - release: a

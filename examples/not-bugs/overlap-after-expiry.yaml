about: A lock is taken by force, and the next holder starts a moment before the last can learn of it.
recipes:
  kazoo-lock: pass
  redis-py: pass
  redsync: pass
steps:
  - acquire: a
  - acquire: b
  - latency: {client: a, by: 50ms} # so that the news reaches b first
  - expire: a
  - await: b
  - release: a

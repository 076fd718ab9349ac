name: cache-double-write
about: Two writers reach the database in one order, and the cache in the other.
recipes:
  none: freshness
  zk-rw: pass
steps:
  - update: {client: a, cache: refresh, stall: true}
  - update: {client: b, cache: refresh}
  - resume: a
  - await: b
  - lookup: c

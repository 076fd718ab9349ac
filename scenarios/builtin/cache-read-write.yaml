name: cache-read-write
about: A reader misses and stalls; a writer updates and invalidates; the reader fills the cache with the old value.
recipes:
  none: freshness
  zk-rw: pass
steps:
  - lookup: {client: reader, stall: true}
  - update: writer
  - resume: reader
  - await: writer
  - lookup: c
  - lookup: c

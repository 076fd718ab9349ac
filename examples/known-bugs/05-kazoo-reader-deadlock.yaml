about: "python-zk/kazoo#649, fixed in 2.9.0: a reader waits for a later writer, which waits for the reader."
recipes:
  kazoo-rw: progress
  zk-rw: pass
bound: 2s
steps:
  - acquire: a
  - acquire: {client: b, mode: read}
  - acquire: c
  - release: a
  - release: {client: b, mode: read}
  - release: c

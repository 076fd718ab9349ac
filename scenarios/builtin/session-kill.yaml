name: session-kill
about: The server ends the holder's session by force, or deletes its key, while others wait.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
steps:
  - acquire: a
  - acquire: b
  - expire: a
  - await: b
  - release: a
  - acquire: c
  - expire: b
  - release: b
  - release: c

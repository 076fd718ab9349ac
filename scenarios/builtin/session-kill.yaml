name: session-kill
about: The server ends a holder's session by force, and later a waiter's.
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
  - expire: c
  - release: b
  - release: c

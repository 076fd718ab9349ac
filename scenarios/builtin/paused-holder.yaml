name: paused-holder
about: The holder stops for longer than its lease, between its check and its write.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
steps:
  - acquire: a
  - acquire: b
  - pause: a
  - await: b
  - release: b
  - heal: all
  - release: a
  - acquire: c
  - release: c

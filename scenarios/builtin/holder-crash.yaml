name: holder-crash
about: The holder vanishes without closing its session, while two others wait.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
steps:
  - acquire: a
  - acquire: b
  - acquire: c
  - crash: a
  - release: b
  - release: c

about: "CURATOR-696: a leader in a new session leads on its old session's node, and goes on once that is gone."
recipes:
  curator-latch: exclusion
  zk-latch: pass
lease: 1s
steps:
  - acquire: a
  - acquire: b
  - linger: a
  - sleep: 3500ms   # a gives up its session, and opens another
  - heal: all
  - await: b

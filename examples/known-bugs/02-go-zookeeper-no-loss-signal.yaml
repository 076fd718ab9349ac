about: "samuel/go-zookeeper#20: a holder is cut off for longer than its session, and its lock cannot tell it."
recipes:
  go-zookeeper: exclusion
  zk-fair: pass
bound: 2s
steps:
  - acquire: a
  - acquire: b
  - partition: a
  - await: b

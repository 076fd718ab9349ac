about: "samuel/go-zookeeper#20: a holder is cut off for longer than its session, and its lock cannot tell it. Only a client that listens to its connection is safe."
recipes:
  zk-deaf: exclusion
  go-zookeeper: pass
  zk-fair: pass
bound: 2s
steps:
  - acquire: a
  - acquire: b
  - partition: a
  - await: b

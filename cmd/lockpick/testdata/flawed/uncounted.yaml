recipes: {zk-uncounted: reentrancy, zk-fair: pass}
steps:
  - acquire: a
  - acquire: a
  - acquire: b
  - release: a

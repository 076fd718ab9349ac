recipes: {zk-sequence-token: fencing, zk-fair: pass}
steps:
  - acquire: a
  - acquire: b
  - release: a
  - release: b
  - sleep: 1s   # the servers remove the empty parent
  - acquire: c

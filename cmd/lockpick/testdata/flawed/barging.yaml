recipes: {zk-barging: fairness, zk-fair: pass}
steps:
  - acquire: a
  - acquire: b
  - acquire: c
  - release: a

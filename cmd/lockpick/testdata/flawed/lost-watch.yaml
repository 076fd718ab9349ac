recipes: {zk-lost-watch: progress, zk-fair: pass}
steps:
  - acquire: a
  - acquire: b
  - cut: b
  - release: a

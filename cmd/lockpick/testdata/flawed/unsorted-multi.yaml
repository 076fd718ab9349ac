recipes: {zk-unsorted-multi: progress, zk-multi: pass}
bound: 2s
steps:
  - acquire: a   # y, then z
  - acquire: b   # y, then x
  - acquire: c   # x, then y
  - release: a

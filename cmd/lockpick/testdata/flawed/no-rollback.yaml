recipes: {zk-no-rollback: orphan, zk-multi: pass}
bound: 2s
steps:
  - acquire: a   # x and y
  - try: b
  - release: a
  - acquire: c   # the third client names y and z
  - try: a

recipes: {zk-no-rollback: orphan, zk-multi: pass}
steps:
  - acquire: a   # y and z
  - try: b       # x and y

recipes: {zk-release-first: ownership, zk-fair: pass}
steps:
  - acquire: a
  - release: c
  - try: b

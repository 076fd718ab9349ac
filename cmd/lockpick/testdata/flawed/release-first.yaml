recipes: {zk-release-first: ownership, zk-fair: pass}
lease: 30s # so that no renewal tells a of its loss before b is granted
steps:
  - acquire: a
  - release: c
  - try: b

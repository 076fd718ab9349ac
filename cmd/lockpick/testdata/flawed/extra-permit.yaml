recipes: {zk-extra-permit: exclusion, zk-semaphore: pass}
permits: 2
steps:
  - acquire: a
  - acquire: b
  - acquire: c

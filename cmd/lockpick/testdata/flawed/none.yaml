recipes: {none: exclusion, zk-fair: pass}
steps:
  - acquire: a
  - acquire: b

recipes: {redis-no-delete: release, redis: pass}
steps:
  - acquire: a
  - acquire: b
  - release: a
  - await: b

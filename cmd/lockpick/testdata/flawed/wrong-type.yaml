recipes: {redis-wrong-type: release, redis: pass}
steps:
  - acquire: a
  - release: a

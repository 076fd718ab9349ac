recipes: {redis-stale-grant: validity, redis: pass}
steps:
  - acquire: a
  - acquire: b
  - sleep: 1.2 leases
  - release: a
  - await: b

recipes: {redis-no-renewal: validity, redis: pass}
steps:
  - acquire: a
  - sleep: 1.5 leases
  - release: a

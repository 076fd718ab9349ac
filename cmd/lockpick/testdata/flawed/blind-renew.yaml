recipes: {redis-blind-renew: notice, redis: pass}
bound: 2s
steps:
  - acquire: a
  - expire: a
  - release: a

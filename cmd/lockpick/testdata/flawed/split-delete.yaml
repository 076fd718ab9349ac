recipes: {redis-split-delete: exclusion, redis: pass}
bound: 2s
steps:
  - acquire: a
  - delay: {client: a, request: del, only: redis-split-delete}
  - delay: {client: a, request: eval, only: redis}
  - release: a
  - acquire: b
  - await: b
  - heal: all
  - acquire: c

recipes: {redis-reply-clock: exclusion, redis: pass}
bound: 2s
steps:
  - delay: {client: a, reply: set}
  - acquire: a
  - acquire: b
  - await: b
  - heal: all

recipes: {redis-late-expire: progress, redis: pass}
bound: 2s
steps:
  - crash: {client: a, reply: setnx, only: redis-late-expire}
  - crash: {client: a, reply: set, only: redis}
  - acquire: a
  - acquire: b

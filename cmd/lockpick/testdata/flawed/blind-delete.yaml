recipes: {redis-blind-delete: ownership, redis: pass}
steps:
  - acquire: a
  - pause: a
  - acquire: b
  - await: b
  - heal: all
  - release: a
  - try: c

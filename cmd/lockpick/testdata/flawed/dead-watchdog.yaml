recipes: {redis-dead-watchdog: exclusion, redis: pass}
bound: 2s
steps:
  - acquire: a
  - drop: {client: a, request: eval}
  - acquire: b
  - sleep: 1.5 leases

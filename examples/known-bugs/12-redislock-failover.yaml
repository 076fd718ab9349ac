about: "Redis's docs on distributed locks: the primary grants a lock and dies before its replicas have the key."
recipes:
  redislock: exclusion
  redis-wait: pass # by granting nothing while a replica is missing
topology: sentinel
lease: 30s # so that no renewal falls due between the two acquires
steps:
  - isolate: leader
  - acquire: {client: a, timeout: 500ms}
  - await: a
  - kill: same
  - acquire: {client: b, timeout: 5s}
  - await: b

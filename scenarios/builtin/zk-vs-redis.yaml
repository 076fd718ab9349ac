name: zk-vs-redis
about: Replication stalls, a client acquires, the leader dies, and a second client acquires.
recipes:
  redis: exclusion
  redis-wait: pass
  zk-fair: pass
topology: sentinel
lease: 30s   # so that no renewal falls due between the two acquires
steps:
  - isolate: leader
  - acquire: {client: a, timeout: 500ms}
  - await: a
  - kill: same
  - acquire: {client: b, timeout: 5s}
  - await: b
  - heal: all
  - release: a
  - release: b
  - acquire: c
  - release: c

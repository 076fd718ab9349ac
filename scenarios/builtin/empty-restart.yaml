name: empty-restart
about: The leader restarts without its data, too soon for a failover. WAIT does not cover this.
recipes:
  redis: exclusion
  redis-wait: exclusion
  zk-fair: pass
topology: sentinel
lease: 30s
set: {down-after-milliseconds: 5000}
steps:
  - acquire: a
  - wipe: leader
  - heal: all
  - acquire: {client: b, timeout: 1s}
  - await: b
  - release: a
  - release: b
  - acquire: c
  - release: c

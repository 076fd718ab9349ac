name: quorum-loss
about: Most servers are down for longer than a lease, with a holder and a waiter.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
steps:
  - acquire: a
  - acquire: b
  - kill: majority
  - sleep: 1.5 leases
  - heal: all
  - sleep: 2 leases   # sessions that clients have given up end only now
  - release: a
  - release: b
  - acquire: c
  - release: c

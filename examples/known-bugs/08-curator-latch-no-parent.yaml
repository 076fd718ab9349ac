about: "CURATOR-724: a lone leader's session ends, its empty parent is removed, and it never rejoins."
recipes:
  curator-latch: progress
  zk-latch: pass
lease: 1s
steps:
  - acquire: a
  - partition: a
  - sleep: 1.5 leases
  - heal: all

about: "A limit of ZooKeeper's settings: a follower with no leader answers the holder's pings for longer than its session."
recipes:
  curator-mutex: exclusion
  zk-fair: pass
lease: 1s
set: {syncLimit: 30}
clients: {a: {on: follower}, b: {on: leader}}
steps:
  - acquire: a
  - acquire: b
  - isolate: a
  - await: b
  - heal: all

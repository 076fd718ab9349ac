name: stale-follower
about: The holder's server loses the leader, but goes on answering pings for longer than a lease.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
  go-zookeeper: exclusion
lease: 1s
set: {syncLimit: 30}
clients: {a: {on: follower}, b: {on: leader}}
steps:
  - acquire: a
  - acquire: b
  - isolate: a
  - partition: {client: a, from: majority}   # or a quick holder would move there, and keep its lock
  - await: b
  - heal: all
  - release: b
  - release: a

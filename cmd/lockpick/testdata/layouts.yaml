about: Five voters and an observer lose the leader and a follower, and carry on.
recipes: {zk-fair: pass}
servers: 5
observers: 1
clients: {a: {on: observer}}
steps:
  - acquire: a
  - kill: follower
  - kill: leader
  - release: a
  - acquire: b
  - await: b
  - freeze: {server: observer, for: 100ms}

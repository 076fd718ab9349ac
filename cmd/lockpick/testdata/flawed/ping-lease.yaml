recipes: {zk-ping-lease: exclusion, zk-fair: pass}
set: {syncLimit: 30}
clients: {a: {on: follower}, b: {on: leader}}
steps:
  - acquire: a
  - acquire: b
  - isolate: a

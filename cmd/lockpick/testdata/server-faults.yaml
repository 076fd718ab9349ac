about: Faults on servers, at once and at a message.
recipes: {zk-fair: pass}
steps:
  - freeze: {server: leader, client: a, request: create, for: 200ms}
  - acquire: a
  - latency: {server: follower, by: 10ms}
  - isolate: {server: leader, direction: out, for: 100ms}
  - cut: follower
  - heal: all
  - kill: {server: a, client: a, request: delete, when: after, for: 100ms}
  - release: a
  - acquire: b

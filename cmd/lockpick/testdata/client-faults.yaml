about: Every fault on clients, at once and at a message.
recipes: {zk-fair: pass, zk-rw: pass, zk-latch: pass}
steps:
  - drop: {client: a, request: create}
  - acquire: a
  - delay: {client: b, request: create, for: 0.8 leases}
  - acquire: b
  - sleep: 1.5 leases
  - drop: {client: b, event: deleted}
  - cut: {client: a, request: delete, when: after}
  - release: a
  - await: b
  - latency: {client: b, by: 20ms, for: 100ms}
  - release: b
  - expire: {client: c, reply: getChildren}
  - acquire: c
  - release: c
  - acquire: d
  - linger: {client: d, for: 1.5 leases}
  - pause: {client: e, reply: create, for: 0.3 leases}
  - acquire: e
  - await: e
  - partition: {client: e, request: delete, for: 0.3 leases}
  - release: e
  - crash: {client: f, reply: create}
  - acquire: f

name: registry
about: Instances come, go and lose their sessions, across a failover.
recipes:
  zk-registry: pass
  zk-register-once: registry
steps:
  - register: a
  - register: b
  - register: c
  - list: d
  - expire: a
  - kill: leader
  - unregister: b
  - register: d
  - heal: all
  - crash: c
  - register: e
  - list: e

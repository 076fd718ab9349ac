name: leader-failover
about: Under load, the servers' leader is cut off from its peers, then killed.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
topology: sentinel
lease: 2s
workload: {clients: 10, duration: 2s}
steps:
  - sleep: 500ms
  - isolate: leader
  - sleep: 1500ms
  - kill: same
  - sleep: 500ms
  - heal: all

name: rolling-restart
about: Under load, each server in turn is killed and restarted, the leader last.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
topology: sentinel
lease: 2s
workload: {clients: 10, duration: 2s}
steps:
  - sleep: 300ms
  - kill: follower
  - heal: all
  - kill: follower
  - heal: all
  - kill: leader
  - heal: all

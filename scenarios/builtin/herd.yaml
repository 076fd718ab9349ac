name: herd
about: Twenty clients queue for one lock. Counts how many of them each release wakes.
recipes:
  zk-fair: pass
  zk-herd: pass
lease: 4s
workload: {clients: 20, duration: 1s, hold: 40ms, plain: true}

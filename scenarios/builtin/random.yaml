name: random
about: Seeded load, with every fault on a seeded schedule.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
  zk-herd: pass
  zk-semaphore: pass
  zk-multi: pass
  zk-selector: pass
  zk-counter: pass
  zk-registry: pass
  redis: pass
workload: {clients: 10, resources: 2, duration: 12s}
nemesis:
  every: 1s
  faults: [partition, isolate, cut, drop, delay, expire, linger, crash, pause, kill, freeze, latency]

recipes: {none: freshness, zk-rw: pass}
workload: {clients: 8, duration: 1s, cache: true}

recipes: {zk-no-second-look: exclusion, zk-rw: pass}
bound: 2s
steps:
  - acquire: {client: a, mode: read}
  - acquire: {client: b, mode: read}
  - acquire: c
  - release: {client: b, mode: read}
  - sleep: 0.5 leases

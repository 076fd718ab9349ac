recipes: {zk-exists-watch: progress, zk-fair: pass}
steps:
  - acquire: a
  - delay: {client: b, reply: getChildren}
  - acquire: b
  - release: a
  - sleep: 0.2 leases # for b's server to apply the delete
  - heal: all

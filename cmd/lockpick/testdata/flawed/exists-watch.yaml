recipes: {zk-exists-watch: progress, zk-fair: pass}
steps:
  - acquire: a
  - delay: {client: b, reply: getChildren}
  - acquire: b
  - release: a
  - heal: all

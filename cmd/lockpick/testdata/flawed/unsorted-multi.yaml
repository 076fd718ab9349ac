recipes: {zk-unsorted-multi: progress, zk-multi: pass}
bound: 2s
steps:
  - delay: {client: a, reply: getChildren}
  - acquire: a
  - acquire: b
  - heal: all

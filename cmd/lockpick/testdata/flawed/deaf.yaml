recipes: {zk-deaf: notice, zk-fair: pass}
steps:
  - acquire: a
  - expire: a
  - release: a

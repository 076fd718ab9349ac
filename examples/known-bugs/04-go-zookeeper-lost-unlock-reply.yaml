about: "go-zookeeper's source: the reply to Unlock's delete is lost, and that handle never works again."
recipes:
  go-zookeeper: progress
  zk-fair: pass
bound: 2s
steps:
  - acquire: a
  - drop: {client: a, reply: delete}
  - release: a

about: "samuel/go-zookeeper#229: the listing after the create is lost, so Lock fails and leaves its node."
recipes:
  go-zookeeper: orphan
  zk-fair: pass
steps:
  - drop: {client: a, reply: getChildren}
  - acquire: a
  - release: a

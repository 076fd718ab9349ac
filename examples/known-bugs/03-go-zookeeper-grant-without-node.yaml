about: "go-zookeeper's source: a waiter's session ends right after its create, and it is granted with no node."
recipes:
  go-zookeeper: exclusion
  zk-fair: pass
bound: 2s
steps:
  - acquire: a
  - expire: {client: b, reply: create}
  - acquire: b
  # It is a race: now and then b's listing goes out on the dying connection, and Lock fails. So c tries too.
  - expire: {client: c, reply: create}
  - acquire: c
  - release: a
  - await: b
  - acquire: a

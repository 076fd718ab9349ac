about: A waiter's watch event is lost. It does not hang, since TCP loses a message only with its connection.
recipes:
  go-zookeeper: pass
  kazoo-lock: pass
steps:
  - acquire: a
  - acquire: b
  - drop: {client: b, event: deleted}
  - release: a
  - await: b

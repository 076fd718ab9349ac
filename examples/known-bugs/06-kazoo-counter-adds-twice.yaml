about: "kazoo's source: the reply to the counter's write is lost, and one call adds twice."
recipes:
  kazoo-counter: count
  zk-counter: pass
steps:
  - drop: {client: a, reply: setData}
  - add: a

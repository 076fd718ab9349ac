recipes: {zk-retried-add: count, zk-counter: pass}
steps:
  - add: a
  - drop: {client: a, reply: setData}
  - add: a

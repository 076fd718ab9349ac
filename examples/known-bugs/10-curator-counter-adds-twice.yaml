about: "Curator's source: the reply to an add's write is lost, and its retry adds again."
recipes:
  curator-counter: count
  zk-counter: pass
steps:
  - add: a   # makes the node
  - drop: {client: a, reply: setData}
  - add: a

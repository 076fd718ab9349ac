about: "Curator's source: two replies to create are lost, and discovery starts without its instance."
recipes:
  curator-discovery: registry
  zk-registry: pass
lease: 2s            # long enough for the session to outlive both reconnects
steps:
  - drop: {client: a, reply: create}
  - drop: {client: a, reply: create, nth: 2, only: curator-discovery}
  - drop: {client: a, reply: getData, only: zk-registry}
  - register: a

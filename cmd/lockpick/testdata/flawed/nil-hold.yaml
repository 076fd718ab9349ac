recipes: {zk-nil-hold: panic, zk-fair: pass}
steps:
  - drop: {client: a, reply: create}
  - acquire: a

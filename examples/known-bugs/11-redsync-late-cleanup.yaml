about: "redsync's source: a failed attempt's clean-up arrives late, and deletes the key that the next attempt won."
recipes:
  redsync: exclusion
  redis: pass
steps:
  - acquire: b
  # redsync cleans up after every refusal; our lock does so only after an attempt that had no answer.
  - drop: {client: a, reply: set, only: redis}
  - delay: {client: a, request: eval}
  - acquire: a
  - release: b
  - await: a
  - heal: all
  - acquire: b

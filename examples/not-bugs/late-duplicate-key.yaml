about: A request that was sent again arrives after the release, and sets a key that its time to live removes.
recipes:
  redis-py: pass
  redsync: pass
steps:
  - delay: {client: a, request: set}
  - acquire: a
  - release: a
  - heal: all

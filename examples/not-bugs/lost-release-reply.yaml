about: A release works but its reply is lost, so the second try is told that the lock is not held.
recipes:
  redis-py: pass
  redsync: pass
  redislock: pass
lease: 30s # so that the script whose reply is lost is the release, and no renewal
steps:
  - acquire: a
  - drop: {client: a, reply: eval}
  - release: a
  - try: b

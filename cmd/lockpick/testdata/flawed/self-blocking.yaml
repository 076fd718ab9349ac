recipes: {zk-self-blocking: reentrancy, zk-fair: pass}
steps:
  - acquire: a
  - try: a

about: "go-redsync/redsync#186: one of a holder's two servers restarts empty, and joins the third in a new majority."
recipes:
  # No lock on Redis alone can pass: a server that restarts empty does not know what it granted.
  # The built-in empty-restart shows the same of ours, even with WAIT.
  redsync: exclusion
topology: redlock
lease: 30s # so that no renewal falls due between the two acquires
steps:
  - partition: {client: a, from: follower}
  - acquire: a
  - await: a
  - wipe: leader
  - heal: wipe
  - acquire: b

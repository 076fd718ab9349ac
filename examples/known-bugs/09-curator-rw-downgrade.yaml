about: "CURATOR-621: a writer downgrades while another waits, which then writes beside the reader."
recipes:
  curator-rw: exclusion
  zk-rw: pass
steps:
  - acquire: a
  - acquire: {client: b, timeout: 1s}
  - acquire: {client: a, mode: read}
  - release: a
  - await: b
  - release: {client: a, mode: read}

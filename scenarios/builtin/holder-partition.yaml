name: holder-partition
about: The holder is cut off for longer than its lease, while another waits.
recipes:
  zk-fair: pass
  zk-rw: pass
  zk-latch: pass
  go-zookeeper: pass
  zk-deaf: exclusion
steps:
  - acquire: a
  - acquire: b
  - partition: a
  - await: b
  - heal: all
  - release: b
  - release: a

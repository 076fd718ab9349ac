# A three-node ZooKeeper ensemble at 127.0.0.1:2181, 2182 and 2183, to try a client by hand.
# lockpick does not use it: these servers have no proxies between them.
x-server: &server
  image: lockpick-servers:1
  init: true
  command:
    - sh
    - -ec
    - |
      mkdir -p /data
      echo "$$ID" >/data/myid
      printf '%s\n' tickTime=2000 initLimit=10 syncLimit=5 dataDir=/data clientPort=2181 \
        admin.enableServer=false server.1=zk1:2888:3888 server.2=zk2:2888:3888 server.3=zk3:2888:3888 >/data/zoo.cfg
      exec java -cp /usr/share/java/zookeeper.jar:/usr/share/java/slf4j-simple.jar \
        org.apache.zookeeper.server.quorum.QuorumPeerMain /data/zoo.cfg

services:
  zk1:
    <<: *server
    build:
      context: .
      args:
        BASE: ${BASE:-debian:bookworm-slim}
    environment: {ID: "1"}
    ports: ["127.0.0.1:2181:2181"]
  zk2:
    <<: *server
    depends_on: [zk1]
    environment: {ID: "2"}
    ports: ["127.0.0.1:2182:2181"]
  zk3:
    <<: *server
    depends_on: [zk1]
    environment: {ID: "3"}
    ports: ["127.0.0.1:2183:2181"]

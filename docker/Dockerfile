# The image that `lockpick --backend docker` runs: Debian's ZooKeeper and Redis, and no entry point.
ARG BASE=debian:bookworm-slim
FROM $BASE

# The zookeeper package would bring a desktop Java and a service; its library has the whole server.
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      -o Dpkg::Options::=--force-unsafe-io -o Dpkg::Use-Pty=0 \
      default-jre-headless libzookeeper-java redis-server \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

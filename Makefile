.PHONY: build dist demo test test-install lint bench soak

build:
	go build -o bin/lockpick ./cmd/lockpick

dist:
	scripts/dist

demo:
	@scripts/install demo
	@$(MAKE) --no-print-directory build
	bin/lockpick run ghost-node leader-failover zk-vs-redis
	@echo; echo "A short search, with no scenario. It should end at a real bug of the library (exit 1)."
	bin/lockpick explore go-zookeeper --fail-fast; test $$? = 1

# One package at a time: servers that compete for the CPU miss their timeouts.
# The race detector leaves go-zookeeper's own code out: on a reconnect it reads lastZxid while its
# receiver writes it, and no caller can prevent that.
test:
	@scripts/install test
	@scripts/base-image
	go test -race -gcflags=github.com/go-zookeeper/zk=-race=false -p 1 -timeout 20m ./...
	go test -C examples/mylock ./...

test-install:
	@scripts/install test
	scripts/test-install

lint:
	@scripts/install lint
	go vet ./...
	GOOS=darwin GOARCH=arm64 go vet -trimpath ./...
	bin/golangci-lint run
	cd examples/mylock && ../../bin/golangci-lint run
	cd drivers/python && /usr/bin/flake8 && /usr/bin/mypy
	javac --release 11 -Xlint:all,-path -Werror -d bin/classes -cp /usr/share/java/curator-recipes.jar:/usr/share/java/curator-x-discovery.jar drivers/curator/*.java
	shellcheck .ci/run scripts/*

bench:
	@scripts/install test
	go test -p 1 -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 2h ./...

soak:
	@scripts/install test
	@$(MAKE) --no-print-directory build
	go run ./internal/soak $(SOAK)

"""redis-py's Lock, unmodified, with what it leaves to its user: renewal, and a deadline."""

from __future__ import annotations

import contextlib
import threading
import time
from typing import Any, Callable

import redis
from redis.backoff import ConstantBackoff
from redis.exceptions import LockError
from redis.retry import Retry
from redis.sentinel import Sentinel

from protocol import Config, Recipe

RETRY_DELAY = 0.02
OPEN_PATIENCE = 15
UNREACHABLE = (redis.ConnectionError, redis.TimeoutError)


def connections(config: Config) -> list[redis.Redis[bytes]]:
    """Returns a client of the primary, and then those of any Sentinels. None has connected yet."""
    # A request gives up soon enough for a renewal to be tried twice.
    timeout = min(config.lease / 4, 1)
    options: dict[str, Any] = {
        "socket_timeout": timeout,
        "socket_connect_timeout": timeout,
        # The default differs from one version to the next, and may be long and random.
        "retry": Retry(ConstantBackoff(RETRY_DELAY), 1),  # type: ignore[arg-type]  # The stubs want whole seconds.
        "retry_on_error": list(UNREACHABLE),
    }
    addresses = [(host, int(port)) for host, port in (server.rsplit(":", 1) for server in config.servers)]
    if config.topology != "sentinel":
        return [redis.Redis(*addresses[0], **options)]
    sentinel = Sentinel(addresses, sentinel_kwargs=options, **options)
    return [sentinel.master_for(config.primary), *sentinel.sentinels]


class Hold:
    """One unbroken period of holding the key. Its time to live counts from before the request."""

    def __init__(self, asked: float, ttl: float) -> None:
        self.over = threading.Event()
        self.asked = asked
        self._term = ttl * 0.9  # The rest is for clocks that drift, and for the holder to stop in.

    def lasts(self) -> bool:
        if time.monotonic() >= self.asked + self._term:
            self.over.set()
        return not self.over.is_set()

    def renewed(self, asked: float) -> None:
        if self.lasts():  # A renewal that comes too late revives nothing.
            self.asked = asked


class Mutex:
    def __init__(self, config: Config) -> None:
        self._ttl = config.lease
        self._connections = connections(config)
        # Calls and renewals come from different threads, which must all see the token.
        self._lock = self._connections[0].lock(config.resource, self._ttl, RETRY_DELAY, thread_local=False)
        self._calling = threading.Lock()  # keeps those threads apart
        self._closed = threading.Event()
        self._hold = Hold(0, 0)
        try:
            self._persist(lambda _: self._connections[0].ping(), OPEN_PATIENCE)
        except Exception:
            self.close()
            raise

    def _persist(self, attempt: Callable[[float], bool], timeout: float) -> bool:
        """Repeats an attempt, which is told the time left: the library gives up at a failover."""
        end = time.monotonic() + timeout
        while True:
            try:
                with self._calling:
                    if self._closed.is_set():
                        raise RuntimeError("the client is closed")
                    if attempt(end - time.monotonic()):
                        return True
                if time.monotonic() >= end:
                    return False
            except UNREACHABLE:
                if time.monotonic() >= end:
                    raise
            self._closed.wait(RETRY_DELAY)

    def acquire(self, mode: str, timeout: float) -> bool:
        return self._persist(self._take, timeout)

    def _take(self, left: float) -> bool:
        # The library does not say when it sent the request that won, nor can its wait be
        # interrupted. Short waits keep most of the time to live in hand, and let close through.
        asked = time.monotonic()
        if not self._lock.acquire(blocking=left > 0, blocking_timeout=min(left, self._ttl / 5, 0.2)):
            return False
        self._hold.over.set()
        self._hold = Hold(asked, self._ttl)
        threading.Thread(target=self._renew, args=(self._hold,), daemon=True).start()
        return True

    def _renew(self, hold: Hold) -> None:
        while not hold.over.wait(max(hold.asked + self._ttl / 3 - time.monotonic(), RETRY_DELAY)):
            with self._calling:
                if self._closed.is_set() or not hold.lasts():
                    return
                asked = time.monotonic()
                try:
                    self._lock.reacquire()
                    hold.renewed(asked)
                except LockError:
                    hold.over.set()
                except redis.RedisError:
                    pass  # There may be time for another try.

    def check(self, mode: str) -> bool:
        return self._hold.lasts()

    def release(self, mode: str) -> None:
        self._hold.over.set()
        # When the library says that nothing is held, there is nothing to try again.
        with self._calling, contextlib.suppress(LockError):
            if not self._closed.is_set():
                self._lock.release()

    def close(self) -> None:
        self._closed.set()
        with self._calling:  # A call that is under way would connect again.
            self._hold.over.set()
            for connection in self._connections:
                connection.connection_pool.disconnect()


RECIPES = {
    "redis-py": Recipe(
        {
            "store": "redis",
            "kind": "mutex",
            "promises": ["renewing"],
            "topologies": ["single", "sentinel"],
            "lease_ms": 1000,
            "versions": {"redis-py": redis.__version__},
        },
        Mutex,
    ),
}

"""kazoo's recipes, unmodified. As its docs advise, a holder watches the state of its connection."""

from __future__ import annotations

import threading
from typing import Any, Callable

from kazoo.client import KazooClient, KazooState
from kazoo.exceptions import LockTimeout
from kazoo.retry import KazooRetry
from kazoo.version import __version__

import protocol
from protocol import Config, Recipe


def connect(config: Config) -> KazooClient:
    # The default back-off is long and random, which makes a bug come and go.
    retry = KazooRetry(max_tries=-1, delay=0.02, backoff=1, max_jitter=0)
    zk = KazooClient(
        hosts=",".join(config.servers),
        randomize_hosts=False,  # A scenario may choose where a client first connects.
        timeout=config.lease,
        connection_retry=retry,
        command_retry=retry.copy(),
    )
    zk.start()
    return zk


def disconnect(zk: KazooClient) -> None:
    """Calls that are waiting wake up, and fail."""
    zk.stop()
    zk.close()


class Hold:
    """Lasts from a grant until end is called, or the connection is SUSPENDED or LOST."""

    def __init__(self, zk: KazooClient) -> None:
        self._zk = zk
        self.over = threading.Event()
        zk.add_listener(self._on_state)
        if not zk.connected:  # The listener came too late to hear of it.
            self.end()

    def _on_state(self, state: str) -> None:
        if state != KazooState.CONNECTED:
            self.end()

    def end(self) -> None:
        self.over.set()
        self._zk.remove_listener(self._on_state)


def lasts(hold: Hold | None) -> bool:
    return hold is not None and not hold.over.is_set()


class Locks:
    """One of kazoo's locks for each mode. Its Semaphore has the same methods."""

    def __init__(self, zk: KazooClient, **locks: Any) -> None:
        self._zk = zk
        self._locks = locks
        self._holds: dict[str, Hold] = {}

    def acquire(self, mode: str, timeout: float) -> bool:
        try:
            if not self._locks[mode].acquire(blocking=timeout > 0, timeout=timeout or None):
                return False
        except LockTimeout:
            return False
        self._holds[mode] = Hold(self._zk)
        return True

    def check(self, mode: str) -> bool:
        return lasts(self._holds.get(mode))

    def release(self, mode: str) -> None:
        if mode in self._holds:
            self._holds.pop(mode).end()
        self._locks[mode].release()

    def close(self) -> None:
        disconnect(self._zk)


class Candidate:
    """Election.run blocks from the campaign to the end of the term, so a candidacy is a thread."""

    def __init__(self, config: Config) -> None:
        self._zk = connect(config)
        self._election = self._zk.Election(config.resource)
        self._changed = threading.Condition()
        self._standing = False  # from acquire to release
        self._running = False  # until the thread has left the election
        self._failure: Exception | None = None
        self._term: Hold | None = None  # the latest
        self._granted: Hold | None = None  # the one that acquire reported

    def acquire(self, mode: str, timeout: float) -> bool:
        with self._changed:
            if not self._running:
                self._standing, self._running, self._failure = True, True, None
                threading.Thread(target=self._campaign, daemon=True).start()
            self._changed.wait_for(lambda: lasts(self._term) or not self._running, timeout)
            if self._failure:
                raise self._failure
            self._granted = self._term
            return lasts(self._granted)

    def _campaign(self) -> None:
        try:
            while self._standing:
                self._election.run(self._lead)
        except Exception as error:
            self._failure = error
        with self._changed:
            self._running = False
            self._changed.notify_all()

    def _lead(self) -> None:
        with self._changed:
            if not self._standing:
                return
            term = self._term = Hold(self._zk)
            self._changed.notify_all()
        term.over.wait()

    def check(self, mode: str) -> bool:
        return lasts(self._granted)

    def release(self, mode: str) -> None:
        with self._changed:
            self._standing, self._failure = False, None
            # A cancel that finds no wait to interrupt would abort the next campaign.
            if self._term and lasts(self._term):
                self._term.end()
            elif self._running:
                self._election.cancel()
            self._changed.wait_for(lambda: not self._running)
            if self._failure:  # The library threw on its way out of the election.
                raise self._failure

    def close(self) -> None:
        disconnect(self._zk)


class Counter:
    def __init__(self, config: Config) -> None:
        self._zk = connect(config)
        self._counter = self._zk.Counter(config.resource)

    def add(self) -> int:
        self._counter += 1
        return int(self._counter.post_value)

    def get(self) -> int:
        return int(self._zk.retry(self._read))

    def _read(self) -> Any:
        # A server answers reads by itself, and even a deposed leader answers a sync. A transaction
        # needs a quorum, whether or not its check holds, so the read that follows it is fresh.
        barrier = self._zk.transaction()
        barrier.check(self._counter.path, -1)
        barrier.commit()
        return self._counter.value

    def close(self) -> None:
        disconnect(self._zk)


def mutex(config: Config) -> Locks:
    zk = connect(config)
    return Locks(zk, write=zk.Lock(config.resource))


def read_write(config: Config) -> Locks:
    zk = connect(config)
    return Locks(zk, write=zk.WriteLock(config.resource), read=zk.ReadLock(config.resource))


def semaphore(config: Config) -> Locks:
    zk = connect(config)
    # It keeps a lock beside its path, and that too must be under the resource.
    return Locks(zk, write=zk.Semaphore(config.resource + "/leases", max_leases=config.permits))


def recipe(kind: str, open_client: Callable[[Config], protocol.Lock | protocol.Counter], *promises: str) -> Recipe:
    # kazoo notices silence after two waits, each of a sixth to a third of the session, or up to
    # 0.4 s if that is more. A shorter session leaves a ping too little time, or a holder too little margin.
    hello = {"store": "zookeeper", "kind": kind, "promises": promises, "lease_ms": 1500}
    return Recipe({**hello, "versions": {"kazoo": __version__}}, open_client)


RECIPES = {
    "kazoo-lock": recipe("mutex", mutex, "fair", "renewing"),
    "kazoo-rw": recipe("rw", read_write, "fair", "renewing"),
    "kazoo-semaphore": recipe("semaphore", semaphore, "renewing"),
    "kazoo-election": recipe("election", Candidate, "fair", "renewing"),
    "kazoo-counter": recipe("counter", Counter),
}

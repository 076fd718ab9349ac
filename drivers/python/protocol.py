"""The driver's end of lockpick's protocol. It knows no library."""

from __future__ import annotations

import json
import os
import platform
import sys
import threading
from dataclasses import dataclass
from typing import Any, Callable, NoReturn, Protocol

Message = dict[str, Any]


@dataclass(frozen=True)
class Config:
    """What one client needs to reach the store. Times are in seconds."""

    servers: list[str]
    resource: str
    lease: float
    permits: int  # of a semaphore
    topology: str
    primary: str  # the name under which Sentinels know it


class Client(Protocol):
    """A participant with its own connection. It gets one call at a time, from any thread."""

    def close(self) -> None:
        """Frees all that the client has. It may come during another call, and must end that call."""


class Lock(Client, Protocol):
    """The client of a mutex, a read-write lock, a semaphore or an election."""

    def acquire(self, mode: str, timeout: float) -> bool:
        """Returns False if the time ran out. A timeout of zero is a try."""

    def check(self, mode: str) -> bool:
        """Has it held ever since its acquire? This may come during another call, and must not wait."""

    def release(self, mode: str) -> None:
        """Also comes after check has said no, after a failed release, and when nothing is held."""


class Counter(Client, Protocol):
    def add(self) -> int:
        """Adds one, and returns the new value."""

    def get(self) -> int:
        """Returns a value that is not stale."""


@dataclass(frozen=True)
class Recipe:
    hello: Message  # all of the reply but the name
    open: Callable[[Config], Lock | Counter]  # returns once it is connected


class Driver:
    def __init__(self, name: str, recipe: Recipe) -> None:
        versions = {"python": platform.python_version(), **recipe.hello.get("versions", {})}
        self._hello = {**recipe.hello, "name": name, "versions": versions}
        self._open = recipe.open
        self._clients: dict[int, Any] = {}
        self._writing = threading.Lock()
        # Replies get stdout to themselves: whatever a library prints goes to stderr.
        self._replies = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)

    def serve(self) -> NoReturn:
        for line in sys.stdin.buffer:
            request = json.loads(line)
            if request["op"] in ("hello", "check"):
                self._answer(request)
            else:
                threading.Thread(target=self._answer, args=(request,), daemon=True).start()
        os._exit(0)  # An orderly exit would wait for the libraries' threads.

    def _answer(self, request: Message) -> None:
        try:
            reply: Message = {"ok": True, **self._do(request)}
        except Exception as error:
            reply = {"ok": False, "error": f"{type(error).__name__}: {error}".rstrip(": ")}
        with self._writing:
            self._replies.write(json.dumps({"id": request["id"], **reply}) + "\n")
            self._replies.flush()

    def _do(self, request: Message) -> Message:
        op = request["op"]
        if op == "hello":
            return self._hello
        number, mode = request["client"], request.get("mode", "write")
        if op == "open":
            self._clients[number] = self._open(_config(request))
            return {}
        client = self._clients.get(number)
        if client is None:
            raise ValueError(f"client {number} is not open")
        if op == "acquire":
            return {"value": client.acquire(mode, request["timeout_ms"] / 1000)}
        if op == "check":
            return {"value": client.check(mode)}
        if op == "add":
            return {"value": client.add()}
        if op == "get":
            return {"value": client.get()}
        if op == "release":
            client.release(mode)
        elif op == "close":
            self._clients.pop(number).close()
        else:
            raise ValueError(f"unknown op {op!r}")
        return {}


def _config(request: Message) -> Config:
    return Config(
        servers=request["servers"],
        resource=request["resource"],
        lease=request["lease_ms"] / 1000,
        permits=request.get("permits", 1),
        topology=request.get("topology", ""),
        primary=request.get("primary", ""),
    )

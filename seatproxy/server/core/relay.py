"""Joins sockets to the protocol core. Never blocks on one, and always reads both sides.

C moves the bytes and fds, and passes on what the core does not look at. This is called for the rest.
"""

from __future__ import annotations

import errno
import math
import os
import select
import socket
import sys
import time
import traceback
from collections.abc import Callable
from typing import TypeVar

import trio

from seatproxy._wire import Side, flush, forward

from ...wayland.protocols.connection import Connection, Proxy
from ...wayland.wire.errors import IMPLEMENTATION, NO_MEMORY, ProtocolError
from .loop import Loop

_C = TypeVar("_C", bound=Connection)

_LATE_FD_SECONDS = 1.0


class Relays:
    def __init__(self, proxy: Proxy, notify: Callable[[], None], debug: bool) -> None:
        """`notify` is called whenever a fact may have changed."""
        loop = trio.lowlevel.current_clock()
        assert isinstance(loop, Loop)
        self.all: dict[Connection, dict[Side, socket.socket]] = {}
        self.last_failure: str | None = None
        self._loop = loop
        self._proxy = proxy
        self._notify = notify
        self._debug = debug
        self._count = 0
        self._epoll = select.epoll()
        self._epoll.register(loop.epoll, select.EPOLLIN)
        self._owners: dict[Side, Connection] = {}
        self._sides: tuple[Side, ...] = ()
        self._failed: list[Connection] = []
        self._fd_deadlines: dict[Connection, float] = {}

    def add(
        self,
        host: socket.socket,
        client: socket.socket | None,
        make: Callable[[Proxy, Callable[[], None]], _C],
    ) -> _C:
        connection: _C = make(self._proxy, lambda: self._failed.append(connection))
        self.all[connection] = {connection.host: host} | ({connection.client: client} if client else {})
        for side, sock in self.all[connection].items():
            side.socket = sock.fileno()
            self._owners[side] = connection
            self._epoll.register(sock, select.EPOLLIN)
        self._sides = tuple(self._owners)
        self._count += 1
        if self._debug:
            n = self._count
            connection.log_to(lambda line: print(f"[{time.monotonic():.4f} {n}] {line}", file=sys.stderr))
        return connection

    async def run(self) -> None:
        await self._loop.share_with(self._turn)

    def flush(self) -> None:
        flush(self._sides, self._epoll.fileno())
        while self._failed:
            self._close(self._failed.pop())

    def _turn(self, deadline: float) -> None:
        loop, epoll = self._loop, self._epoll.fileno()
        if deadline > -math.inf:
            self._notify()  # of what the tasks have done
        while True:
            if self._fd_deadlines:
                deadline = min(deadline, self._fail_overdue())
            if self._failed:
                self.flush()
                self._notify()
            needy, is_over = forward(self._sides, epoll, 0 if loop.has_task else deadline - time.monotonic())
            if needy:
                for side in needy:
                    self._serve(side)
                self._notify()
            if is_over or loop.has_task:
                break
        if needy:
            self.flush()

    def _serve(self, side: Side) -> None:
        connection = self._owners.get(side)
        if not connection or connection.failure:
            return
        try:
            if side.error or side.overflowed:
                raise ProtocolError(_trouble(side, connection), NO_MEMORY)
            (connection.receive_from_host if side is connection.host else connection.receive_from_client)()
        except ProtocolError as error:
            connection.fail(error)
        except Exception as error:  # a fault of ours, which the app's other connections can outlive
            traceback.print_exc()
            connection.fail(ProtocolError(f"internal error: {error!r}", IMPLEMENTATION))
        if side.ended or connection.failure:
            self._close(connection)
        elif connection.client.awaits_fds:
            self._fd_deadlines.setdefault(connection, time.monotonic() + _LATE_FD_SECONDS)
        elif self._fd_deadlines:
            self._fd_deadlines.pop(connection, None)

    def _fail_overdue(self) -> float:
        """Disconnect each client whose promised fd is overdue, and return the earliest deadline."""
        for connection, deadline in self._fd_deadlines.items():
            if deadline <= time.monotonic():
                connection.fail(ProtocolError("a message's fd never came"))
        return min(self._fd_deadlines.values())

    def _close(self, connection: Connection) -> None:
        if not (sockets := self.all.get(connection)):
            return
        self.last_failure = connection.failure or self.last_failure
        flush(tuple(sockets), self._epoll.fileno())
        for side, sock in sockets.items():
            del self._owners[side]
            self._epoll.unregister(sock)
            sock.close()
        self._sides = tuple(self._owners)
        self._fd_deadlines.pop(connection, None)
        connection.close()
        del self.all[connection]


def _trouble(side: Side, connection: Connection) -> str:
    if side.error == errno.EMFILE:
        return "the seat has run out of file descriptors (raise ulimit -n)"
    peer = "the compositor" if side is connection.host else "the app"
    if side.error:
        return f"the socket to {peer} failed: {os.strerror(side.error)}"
    return f"too much is queued that {peer} has not read"

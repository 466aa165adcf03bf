"""Accepting connections, from our own user only."""

import os
import socket
import struct
from collections.abc import Iterable

import trio

_CREDENTIALS = struct.Struct("iII")


async def accept(listener: socket.socket) -> tuple[socket.socket, int]:
    """The next connection from our own uid, non-blocking, and the pid that made it."""
    while True:
        await trio.lowlevel.wait_readable(listener)
        try:
            peer, _ = listener.accept()
        except (BlockingIOError, ConnectionAbortedError):
            continue
        pid, uid, _ = _CREDENTIALS.unpack(
            peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        )
        if uid == os.geteuid():
            peer.setblocking(False)
            return peer, pid
        peer.close()


async def first_caller(listeners: Iterable[socket.socket]) -> None:
    """Return once a connection waits on any of them."""

    async def watch(listener: socket.socket) -> None:
        await trio.lowlevel.wait_readable(listener)
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for listener in listeners:
            nursery.start_soon(watch, listener)

"""Accepting connections, from our own user only."""

import contextlib
import os
import socket
import struct
from collections.abc import Iterable

import trio

from ...linux import processes

_CREDENTIALS = struct.Struct("iII")


async def next_connection(listener: socket.socket) -> socket.socket:
    """Wait for a connection that the listener admits, and return it, non-blocking."""
    listener.setblocking(False)
    while True:
        await trio.lowlevel.wait_readable(listener)
        with contextlib.suppress(BlockingIOError, ConnectionAbortedError):
            peer, _ = listener.accept()
            peer.setblocking(False)
            return peer


async def accept(listener: socket.socket) -> tuple[socket.socket, int]:
    """Wait for our own user to connect to a Unix socket. Returns the connection and the pid that made it."""
    while True:
        peer = await next_connection(listener)
        pid, uid, _ = _CREDENTIALS.unpack(
            peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
        )
        if uid == os.geteuid():
            return peer, pid
        peer.close()


def is_confined(pid: int) -> bool:
    """Whether a peer is in another pid namespace than ours, as a Flatpak or a sandboxed app is.

    No process can leave its pid namespace. A peer that has already exited counts as confined.
    """
    return len(processes.aliases(pid)) != len(processes.aliases(os.getpid()))


async def first_caller(listeners: Iterable[socket.socket]) -> None:
    """Return once a connection waits on any of them."""

    async def watch(listener: socket.socket) -> None:
        await trio.lowlevel.wait_readable(listener)
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for listener in listeners:
            nursery.start_soon(watch, listener)

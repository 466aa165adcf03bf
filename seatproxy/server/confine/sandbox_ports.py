"""Lets this machine reach one port of a sandbox that has no network, such as a browser's DevTools."""

import contextlib
import functools

import trio

from .sandbox import Sandbox

_LOOPBACK = "127.0.0.1"


async def expose(sandbox: Sandbox, port: int, nursery: trio.Nursery) -> int:
    """Returns the port outside. Connections go only inwards."""
    (listener,) = await trio.open_tcp_listeners(0, host=_LOOPBACK)
    nursery.start_soon(trio.serve_listeners, functools.partial(_carry, sandbox, port), [listener])
    return int(listener.socket.getsockname()[1])


async def _carry(sandbox: Sandbox, port: int, outer: trio.SocketStream) -> None:
    with contextlib.suppress(OSError), trio.socket.from_stdlib_socket(sandbox.new_socket()) as peer:
        await peer.connect((_LOOPBACK, port))
        inner = trio.SocketStream(peer)
        async with trio.open_nursery() as both:
            both.start_soon(_copy, outer, inner)
            both.start_soon(_copy, inner, outer)


async def _copy(source: trio.SocketStream, target: trio.SocketStream) -> None:
    with contextlib.suppress(trio.BrokenResourceError):
        async for chunk in source:
            await target.send_all(chunk)
    with contextlib.suppress(trio.BrokenResourceError):
        await target.send_eof()

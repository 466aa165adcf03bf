"""The protocol core's Services, on trio."""

import contextlib
import os
import time
from collections.abc import Callable

import trio

from ...linux import descriptors
from ...linux.calls import memfd_create, seal_size
from ...linux.threads import delays_until_it_has_run
from ...wayland.wire.fd import Fd

MAX_TRANSFER_BYTES = 64 << 20
_TRANSFER_SECONDS = 30


class TrioServices:
    def __init__(self, nursery: trio.Nursery, notify: Callable[[], None]) -> None:
        self._nursery = nursery
        self._notify = notify

    def now(self) -> float:
        return time.monotonic()

    def after(self, seconds: float, done: Callable[[], None]) -> None:
        async def wait() -> None:
            await trio.sleep(seconds)
            done()
            self._notify()

        self._nursery.start_soon(wait)

    def after_it_has_run(self, pid: int, done: Callable[[], None]) -> None:
        async def wait() -> None:
            for delay in delays_until_it_has_run(pid):
                await trio.sleep(delay)
            done()

        self._nursery.start_soon(wait)

    def memory_file(self, data: bytes) -> Fd:
        fd = Fd(memfd_create("seatproxy", sealable=True))
        os.write(fd.number, data)
        # Read-only by reopening and not by a seal, which would fail the MAP_SHARED of older clients.
        seal_size(fd.number)
        return Fd(descriptors.reopen(fd.number))

    def collect(self, done: Callable[[bytes | None], None]) -> Fd:
        reading, writing = os.pipe()

        async def collect() -> None:
            done(await _read_all(reading))
            self._notify()

        self._nursery.start_soon(collect)
        return Fd(writing)

    def deliver(self, fd: Fd, data: bytes) -> None:
        self._nursery.start_soon(_deliver, fd, data)


async def _read_all(fd: int) -> bytes | None:
    data = bytearray()
    with trio.move_on_after(_TRANSFER_SECONDS):
        async with trio.lowlevel.FdStream(fd) as pipe:
            while len(data) <= MAX_TRANSFER_BYTES:
                if not (chunk := await pipe.receive_some()):
                    return bytes(data)
                data += chunk
    return None


async def _deliver(fd: Fd, data: bytes) -> None:
    with trio.move_on_after(_TRANSFER_SECONDS), contextlib.suppress(trio.BrokenResourceError, OSError):
        async with trio.lowlevel.FdStream(os.dup(fd.number)) as pipe:
            await pipe.send_all(data)

"""A child's stdout or stderr. It is always read, so that the child never blocks, and its ends are kept."""

import contextlib
import os
import subprocess
from collections.abc import Callable
from typing import IO, NamedTuple

import trio

from ..core.waits import Waits

KEPT_BYTES = 256 << 10
_QUOTED_BYTES = 2000


class Piece(NamedTuple):
    data: bytes
    skipped: int = 0  # how many bytes before these were not kept


class Output:
    def __init__(self, pipe: IO[bytes] | None, on_data: Callable[[], None], copy: "Output | None") -> None:
        """`copy` gets all of this output too, as the app's gets that of a spawned program."""
        self._copy = copy
        self._sources: list[Output] = []  # those that copy to this one
        if copy:
            copy.add_source(self)
        self.data = bytearray()
        self.total = 0
        self.untaken = 0  # how many bytes have come since `take` was called
        self._head = bytearray()  # the first of those
        self._pipe = pipe
        self._on_data = on_data
        if pipe:
            os.set_blocking(pipe.fileno(), False)

    async def drain(self) -> None:
        """Read the pipe until it is closed."""
        while self._pipe:
            await trio.lowlevel.wait_readable(self._pipe)
            if not self.catch_up():
                self._pipe.close()
                self._pipe = None
            self._on_data()

    def catch_up(self) -> bool:
        """Read what is in the pipe now. Returns False at the end of the stream."""
        with contextlib.suppress(BlockingIOError):
            chunk = os.read(self._pipe.fileno(), 1 << 20) if self._pipe else b""
            self.append(chunk)
            return bool(chunk)
        return True

    def append(self, chunk: bytes) -> None:
        self.total += len(chunk)
        self.untaken += len(chunk)
        self._head += chunk[: KEPT_BYTES - len(self._head)]
        self.data += chunk
        del self.data[:-KEPT_BYTES]
        if self._copy:
            self._copy.append(chunk)

    def take(self) -> list[Piece]:
        """Return what has come since the last call. Of a flood, that is its start and its end."""
        pieces = [Piece(bytes(self._head))] if self._head else []
        if rest := self.untaken - len(self._head):
            tail = bytes(self.data[-rest:])
            pieces.append(Piece(tail, skipped=rest - len(tail)))
        self.untaken, self._head = 0, bytearray()
        return pieces

    def add_source(self, source: "Output") -> None:
        self._sources = [*(each for each in self._sources if each.is_open), source]

    @property
    def is_open(self) -> bool:
        return self._pipe is not None

    def kept(self) -> bytes:
        """Return the end of the output, with what is still in the pipes."""
        for output in (self, *self._sources):
            output.catch_up()
        return bytes(self.data)

    def since(self, total: int) -> bytes:
        """Return what is kept of the output after its first `total` bytes."""
        kept = self.kept()
        return kept[max(0, len(kept) - (self.total - total)) :]

    def tail(self) -> str:
        return self.kept()[-_QUOTED_BYTES:].decode(errors="replace").strip()

    def quoted(self) -> str:
        """Return the end of the output as a paragraph of an error, or nothing if it is empty."""
        tail = self.tail()
        return f"\nThe end of its stderr:\n{tail}" if tail else ""


def watch_output(
    process: subprocess.Popen[bytes] | None,
    waits: Waits,
    copies: tuple[Output | None, Output | None] = (None, None),
) -> tuple[Output, Output]:
    """Start reading a process's stdout and stderr."""
    stdout = Output(process.stdout if process else None, waits.notify, copies[0])
    stderr = Output(process.stderr if process else None, waits.notify, copies[1])
    waits.nursery.start_soon(stdout.drain)
    waits.nursery.start_soon(stderr.drain)
    return stdout, stderr

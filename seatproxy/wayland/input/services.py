"""What the protocol core needs from the world."""

from collections.abc import Callable
from typing import Protocol

from ..wire.fd import Fd


class Services(Protocol):
    def now(self) -> float:
        """Seconds on the monotonic clock."""

    def after(self, seconds: float, done: Callable[[], None]) -> None:
        """Call `done` once that time has passed."""

    def after_it_has_run(self, pid: int, done: Callable[[], None]) -> None:
        """Call `done` once that process is not waiting for a turn on a processor."""

    def memory_file(self, data: bytes) -> Fd:
        """A file that holds `data` and cannot be changed."""

    def collect(self, done: Callable[[bytes | None], None]) -> Fd:
        """The write end of a pipe. `done` gets all that was written, or None if that failed."""

    def deliver(self, fd: Fd, data: bytes) -> None:
        """Write `data` to a pipe as its reader allows."""

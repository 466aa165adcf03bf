"""Lets one reading of the tree serve all the calls that are waiting, however many they are."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from seatproxy.errors import AppHung

from ...core.waits import deadline
from .snapshot import Snapshot

_CHECK_SECONDS = 0.05


@dataclass(eq=False)
class _Reading:
    began: float
    is_late: bool
    """Whether its call is out of time, and so will soon give up on an app that does not answer."""
    result: Snapshot | AppHung | None = None


class SharedReadings:
    """The readings of one depth. None is stale, as a call is given only one that began after it asked."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._under_way: list[_Reading] = []
        self._latest = _Reading(0.0, is_late=False)

    def take(self, read: Callable[[bool], Snapshot], check: Callable[[], None]) -> Snapshot:
        """Return another call's reading, or else this one's own. `check` raises to end the wait.

        `read` is told whether the call is the only one. If so it may read a part of the tree, for itself.
        """
        asked = time.monotonic()
        with self._changed:
            is_alone = not self._under_way
            while True:
                is_late = not deadline().remaining and time.monotonic() > asked + deadline().patience
                result = self._latest.result if self._latest.began >= asked else None
                if isinstance(result, Snapshot):
                    return result
                if result and not deadline().remaining:
                    raise AppHung(str(result))
                # A call with more time may be waiting for a hung app. One late call finds that out for all:
                # if each did, they would slow each other down just when the machine is slow.
                if not any(each.is_late or not is_late for each in self._under_way):
                    break
                self._changed.wait(_CHECK_SECONDS)
                check()
            self._under_way.append(reading := _Reading(time.monotonic(), is_late))
        try:
            snapshot = read(is_alone)
            reading.result = snapshot if snapshot.candidates is None else None
            return snapshot
        except AppHung as error:
            reading.result = error
            raise
        finally:
            self._end(reading)

    def _end(self, reading: _Reading) -> None:
        with self._changed:
            self._under_way.remove(reading)
            if reading.result and reading.began > self._latest.began:
                self._latest = reading
            self._changed.notify_all()

"""The shared memory in which a connection's captures arrive.

A frame borrows the sheet that the server composed it on, and the server draws on no sheet whose ledger
shows a loan. A mapping needs neither a descriptor nor the server, so a frame outlives both.
"""

import os
import weakref
from typing import Any

from .. import _pixels, png
from ..geometry import Rect
from ..protocol.requests import FrameInfo

# Past either limit a frame is a copy, so that one who keeps thousands does not run out of mappings.
_MOST_LENT_BY_A_CONNECTION = 8
_MOST_SHEETS_IN_A_PROCESS = 1024

_mapped: "weakref.WeakSet[_pixels.Mapping]" = weakref.WeakSet()


class SharedPixels(_pixels.Loan):
    encoder: "weakref.ref[png.Encoder]"
    """The connection's encoder. It is weak, or a kept frame would keep the encoder's last frame too."""
    stamps: list[int]

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(self),)


class _CountedMapping(_pixels.Mapping):
    """A mapping that can be counted in a WeakSet, as the C class cannot."""


class _Sheet:
    def __init__(self, fd: int, size: int) -> None:
        whole = _CountedMapping(fd, size, False)
        _mapped.add(whole)
        self.pixels = memoryview(whole)[_pixels.LEDGER_BYTES :]
        self.ledger = memoryview(_pixels.Mapping(fd, _pixels.LEDGER_BYTES, True)).cast("I")


class Memory:
    def __init__(self) -> None:
        self._sheets: dict[int, _Sheet] = {}
        self._encoder = png.Encoder()

    def add(self, fd: int) -> None:
        status = os.fstat(fd)
        self._sheets[status.st_ino] = _Sheet(fd, status.st_size)

    def take(self, info: FrameInfo, area: Rect) -> SharedPixels | bytes:
        """Return a captured area's pixels, which never change. Call it before the next request."""
        self._sheets = {name: self._sheets[name] for name in info.sheets if name in self._sheets}
        sheet = self._sheets[info.sheets[0]]
        if area != (0, 0, info.width, info.height) or not (sheet.ledger[0] or self._can_borrow_another()):
            return _pixels.crop(sheet.pixels, info.width, area)
        pixels = SharedPixels(sheet.pixels, sheet.ledger)
        pixels.encoder, pixels.stamps = weakref.ref(self._encoder), info.stamps
        return pixels

    def _can_borrow_another(self) -> bool:
        lent = sum(bool(sheet.ledger[0]) for sheet in self._sheets.values())
        return lent < _MOST_LENT_BY_A_CONNECTION and len(_mapped) <= _MOST_SHEETS_IN_A_PROCESS

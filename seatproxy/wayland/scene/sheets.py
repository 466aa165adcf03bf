"""The memory of a canvas, which can be lent out instead of copied.

A sheet that is on loan is never drawn on. The canvas moves to a free one, and copies there only what
was drawn since it last used that one. So a picture that never changes costs as much as the damage.
"""

import mmap
from collections.abc import Callable

from seatproxy import _pixels
from seatproxy.geometry import NOWHERE, Rect

_STRIPS = 32
_MEMORY_OF_LOANS = 64  # a sheet that was in none of the last so many is left to whoever still holds it


class Sheet:
    """The memory of one picture: a count of its loans, and then the pixels."""

    def __init__(self, size: int) -> None:
        memory = memoryview(self._allocate(_pixels.LEDGER_BYTES + size))
        self.ledger, self.pixels = memory[: _pixels.LEDGER_BYTES], memory[_pixels.LEDGER_BYTES :]
        self.missed = NOWHERE  # what has been drawn on other sheets since
        self.last_loan = 0

    @property
    def on_loan(self) -> bool:
        return bool(self.ledger.cast("I")[0])

    def _allocate(self, size: int) -> mmap.mmap | _pixels.Mapping:
        return mmap.mmap(-1, size, mmap.MAP_PRIVATE)


class Sheets:
    def __init__(self, new_sheet: Callable[[int], Sheet]) -> None:
        self.all: list[Sheet] = []
        """The sheet with the present picture, then the others from the most recently used."""
        self.bounds = NOWHERE
        self.stamps = [0] * _STRIPS
        """For each equal strip of rows, a number that is new whenever it has been drawn in."""
        self._new_sheet = new_sheet
        self._loans = 0

    def lend(self) -> Sheet:
        """Return the present sheet. The borrower must count its loan before anything more is drawn."""
        self._loans += 1
        self.all[0].last_loan = self._loans
        self.all = [sheet for sheet in self.all if self._loans - sheet.last_loan < _MEMORY_OF_LOANS]
        return self.all[0]

    def prepare(self, bounds: Rect, area: Rect, *, overwritten: bool) -> memoryview:
        """Return up-to-date pixels to draw `area` in. With `overwritten`, `area` itself may be stale."""
        size = bounds.width * bounds.height * 3
        if bounds != self.bounds:
            self.all, self.bounds = [self._new_sheet(size)], bounds
        elif (present := self.all[0]).on_loan:
            if not (free := next((sheet for sheet in self.all if not sheet.on_loan), None)):
                free = self._new_sheet(size)
                free.missed = bounds
            if not overwritten or area.union(free.missed) != area:
                _pixels.copy(free.pixels, bounds.width, free.missed, present.pixels)
            free.missed = NOWHERE
            self.all = [free, *(sheet for sheet in self.all if sheet is not free)]
        for sheet in self.all[1:]:
            sheet.missed = sheet.missed.union(area)
        first, last = (row * _STRIPS // bounds.height for row in (area.y, area.bottom - 1))
        self.stamps[first : last + 1] = [max(self.stamps) + 1] * (last + 1 - first)
        return self.all[0].pixels

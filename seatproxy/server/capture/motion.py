"""Tells a region that animates for ever from one that is still changing.

A spinner comes back to pictures that it has shown before. A progress bar, a counter, a fade and
arriving text never do. Frames seldom fall on the same phase of a turn twice, so a picture has come
back if each pixel lies between its values in two neighbouring frames of an earlier turn.
"""

import math
from collections import deque
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from .evidence import Change, Tile

_SHORTEST_LOOP_SECONDS = 0.5  # a flash or a shake comes back too, but ends
_RETURNS, _OUT_OF = 3, 5
_MOST_FRAMES, _MOST_TILES = 400, 256
_CARET_WIDTH = 1 / 8  # of a tile
_CARET_FRAMES = 3
_TOLERANCE = 12
_NEAR = 0.04  # of how far it has been away since; edges are smoothed differently at each angle


def _levels(offset: int) -> bytes:
    """Return a table from each value to a run of bits that grows with it, so & is min and | is max."""
    return bytes((1 << min(8, max(0, (value + offset + 16) // 32))) - 1 for value in range(256))


_LOW, _MIDDLE, _HIGH = _levels(-_TOLERANCE), _levels(0), _levels(_TOLERANCE)


class _Picture(NamedTuple):
    pixels: bytes
    low: int
    levels: int
    high: int

    @classmethod
    def of(cls, pixels: bytes) -> "_Picture":
        return cls(pixels, *(int.from_bytes(pixels.translate(table)) for table in (_LOW, _MIDDLE, _HIGH)))

    def excess(self, one: "_Picture | None", other: "_Picture | None") -> float:
        """Count the levels, over all pixels, by which this picture lies outside the range of two others."""
        if not (one and other):
            return math.inf
        least, most = one.levels & other.levels, one.levels | other.levels
        return ((least | self.high) ^ self.high | (most | self.low) ^ most).bit_count()


class _Past:
    """The recent history of one tile."""

    def __init__(self, since: float, first: bytes | None) -> None:
        self.since = since
        self.first = _Picture.of(first) if first else None
        self.returns: deque[bool] = deque(maxlen=_OUT_OF)
        self.columns: deque[frozenset[int]] = deque(maxlen=_CARET_FRAMES)  # of pixels, that changed
        self.loops = False


class Motion:
    def __init__(self) -> None:
        self._pasts: dict[Tile, _Past] = {}
        self._frames: deque[dict[Tile, _Picture]] = deque(maxlen=_MOST_FRAMES)
        self._current: set[Tile] = set()  # the tiles whose last picture is known to be still there

    def resume(self) -> None:
        """Start again after a time without samples. Known loops are kept, but must be seen to repeat."""
        looping = [tile for tile, past in self._pasts.items() if past.loops]
        self._pasts = {tile: self._pasts[tile] for region in self._regions(looping) for tile in region}
        self._frames = deque(
            (kept for frame in self._frames if (kept := {t: frame[t] for t in frame.keys() & self._pasts})),
            _MOST_FRAMES,
        )
        self._current.clear()
        for past in self._pasts.values():
            past.returns.clear()

    def only_loops(self, at: float, change: Change) -> bool:
        """Whether all of this change is the next frame of something that goes on for ever."""
        if len(self._pasts) > _MOST_TILES:
            self._pasts.clear()
            self._frames.clear()
        if not (change.after and self._pasts):
            self._current.clear()
        if not change.after:
            return False
        for tile in change.after:
            if tile not in self._pasts:
                self._pasts[tile] = _Past(at, change.before.get(tile))
        self._current |= change.after.keys()
        frame = self._frames[-1].copy() if self._frames else {}
        frame.update({tile: _Picture.of(pixels) for tile, pixels in change.after.items()})
        verdicts = [self._loops(at, region, frame, change) for region in self._regions(change.after)]
        self._frames.append(frame)
        return all(verdicts)

    def _loops(self, at: float, region: set[Tile], frame: dict[Tile, _Picture], change: Change) -> bool:
        pasts = [self._pasts[tile] for tile in region]
        returned = self._has_come_back({tile: frame[tile] for tile in region & self._current})
        for past in pasts:
            past.returns.append(returned)
        oldest = min(pasts, key=lambda past: past.since)
        loops = at - oldest.since >= _SHORTEST_LOOP_SECONDS and sum(oldest.returns) >= _RETURNS
        for past in pasts:
            past.loops = loops
        return self._is_fading_caret(region, change) or loops

    def _is_fading_caret(self, region: set[Tile], change: Change) -> bool:
        """Whether one thin line keeps changing. To see a caret repeat would take a whole blink."""
        tiles = region & change.before.keys()
        for tile in tiles:
            self._pasts[tile].columns.append(_changed_columns(tile, change.before[tile], change.after[tile]))
        recent = [columns for tile in tiles for columns in self._pasts[tile].columns]
        return (
            len(recent) == _CARET_FRAMES * len(tiles) > 0
            and len(set(recent)) == 1
            and len(recent[0]) <= _CARET_WIDTH * _side(change.after[min(tiles)])
        )

    def _has_come_back(self, now: dict[Tile, _Picture]) -> bool:
        def pictures(frame: dict[Tile, _Picture]) -> list[_Picture | None]:
            return [frame.get(tile) or self._pasts[tile].first for tile in now]

        wanted = list(now.values())
        farthest = 0.0
        for later, earlier in pairwise(map(pictures, reversed(self._frames))):
            if earlier == wanted:
                return True
            if (distance := sum(map(_Picture.excess, wanted, later, later))) < math.inf:
                farthest = max(farthest, distance)
            if sum(map(_Picture.excess, wanted, later, earlier)) < farthest * _NEAR:
                return True
        return False

    def _regions(self, tiles: Iterable[Tile]) -> list[set[Tile]]:
        """Group tiles that touch, to judge them together: a counter's last digit, alone, is a loop."""
        regions: list[set[Tile]] = []
        for tile in tiles:
            if any(tile in region for region in regions):
                continue
            region, edge = set[Tile](), {tile}
            while edge:
                region |= edge
                around = {(x + dx, y + dy) for x, y in edge for dx in (-1, 0, 1) for dy in (-1, 0, 1)}
                edge = (around & self._pasts.keys()) - region
            regions.append(region)
        return regions


def _side(pixels: bytes) -> int:
    return math.isqrt(len(pixels) // 3)


def _changed_columns(tile: Tile, before: bytes, after: bytes) -> frozenset[int]:
    side = _side(after)
    difference = (int.from_bytes(before) ^ int.from_bytes(after)).to_bytes(len(after))
    return frozenset(tile[0] * side + at // 3 for at in range(3 * side) if any(difference[at :: 3 * side]))

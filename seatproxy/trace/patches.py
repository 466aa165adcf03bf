"""Stores a picture as what changed since an earlier one, and puts it together again.

A file is one line of JSON, its `Recipe`, and then a PNG for each of the recipe's parts.
"""

from __future__ import annotations

import collections
import functools
import hashlib
import io
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from .. import _pixels, png
from ..geometry import Rect

if TYPE_CHECKING:
    from PIL import Image
    from typing_extensions import Buffer

SUFFIX = ".frame"
LONGEST_CHAIN = 300  # of files to read for one picture. A longer one saves bytes, and is slower to show

_TILE, _BAND = 8, 64
_STRIP = 32  # rows with a digest of their own
_FARTHEST_NEIGHBOUR = 8  # tiles, between two changes that make one part
_MOST_PARTS = 32
_LOWEST_SCROLL = 96  # the height of the smallest change that is checked for being a scroll
_FEWEST_MOVED_ROWS = 8
_REMEMBERED = 4096


class Recipe(msgspec.Struct, omit_defaults=True):
    parts: list[tuple[int, int, int]]
    """The x and y at which to draw each of the PNGs that follow, and its length in bytes."""
    base: str | None = None
    """The picture to draw on. Without one, the only part is the whole picture."""
    move: tuple[int, int, int, int, int] | None = None
    """An area of the base, and how far down to copy it before the parts are drawn."""


class _Stored(NamedTuple):
    name: str
    chain: int


class _Last(NamedTuple):
    stored: _Stored
    rgb: memoryview
    size: tuple[int, int]
    digests: list[bytes]  # of its strips


class Encoder:
    """Encodes one run's pictures in turn. It keeps the last one's pixels, which must never change."""

    def __init__(self, store: Callable[[str, bytes], None]) -> None:
        self._store = store
        self._last: _Last | None = None
        self._seen: dict[tuple[int, bytes], _Stored] = {}  # by width and digest

    def add(self, name: str, rgb: Buffer, width: int, height: int) -> None:
        """Store the picture. If `store` raises, nothing has changed, and this can be called again."""
        pixels, whole = memoryview(rgb), Rect(0, 0, width, height)
        last = self._last if self._last and self._last.size == (width, height) else None
        areas = _changed(pixels, last.rgb, whole) if last else [whole]
        digests = _digests(pixels, whole, areas, last.digests if last else [])
        key = width, hashlib.sha256(b"".join(digests)).digest()
        base, move = None, None
        if (same := self._seen.get(key)) and same.chain < LONGEST_CHAIN:
            base, areas = same, []
        elif last and last.stored.chain < LONGEST_CHAIN:
            base, (move, areas) = last.stored, _with_scroll(pixels, last.rgb, whole, areas)
        if not base or _size(areas) > 0.8 * width * height:
            base, move, areas = None, None, [whole]
        pngs = [_png_of(pixels, width, area) for area in areas]
        parts = [(area.x, area.y, len(each)) for area, each in zip(areas, pngs, strict=True)]
        recipe = Recipe(parts, base.name if base else None, move)
        self._store(name, b"".join([msgspec.json.encode(recipe), b"\n", *pngs]))
        stored = _Stored(name, base.chain + 1 if base else 1)
        self._last = _Last(stored, pixels, (width, height), digests)
        if len(self._seen) >= _REMEMBERED:
            self._seen.clear()
        if not same or stored.chain < same.chain:
            self._seen[key] = stored


def split(content: bytes) -> tuple[Recipe, list[bytes]]:
    """Return a file's recipe and its PNGs. Raises ValueError if it is damaged."""
    line, _, rest = content.partition(b"\n")
    recipe = msgspec.json.decode(line, type=Recipe)
    ends = list(itertools.accumulate((length for *_, length in recipe.parts), initial=0))
    if ends[-1] != len(rest) or not (recipe.base or len(recipe.parts) == 1):
        raise ValueError("its parts are not those that its first line lists")
    return recipe, [rest[start:end] for start, end in itertools.pairwise(ends)]


def decode(name: str, read: Callable[[str], bytes]) -> Image.Image:
    """Return the picture of that name. `read` gives a file's content. Raises ValueError if one is damaged."""
    from PIL import Image

    chain = [split(read(name))]
    while base := chain[-1][0].base:
        if len(chain) == LONGEST_CHAIN:
            raise ValueError("it is drawn on too many others")
        chain.append(split(read(base)))
    picture = Image.open(io.BytesIO(chain.pop()[1][0]), formats=["PNG"]).convert("RGB")
    for recipe, pngs in reversed(chain):
        if recipe.move:
            x, y, width, height, down = recipe.move
            area = Rect(x, y, width, height).intersection(Rect(0, 0, *picture.size))
            picture.paste(picture.crop(area.corners), (x, y + down))
        for (x, y, _), each in zip(recipe.parts, pngs, strict=True):
            picture.paste(Image.open(io.BytesIO(each), formats=["PNG"]), (x, y))
    return picture


def _png_of(pixels: memoryview, width: int, area: Rect) -> bytes:
    is_whole = 3 * area.width * area.height == len(pixels)
    rgb = pixels if is_whole else _pixels.crop(pixels, width, area)
    return png.Encoder(most_threads=1).encode(rgb, area.width, area.height)  # other cores are the app's


def _size(areas: list[Rect]) -> int:
    return sum(area.width * area.height for area in areas)


def _digests(pixels: memoryview, whole: Rect, changed: list[Rect], earlier: list[bytes]) -> list[bytes]:
    """Return a digest for each strip of rows. Only the strips that changed are read."""
    stale = {n for area in changed for n in range(area.y // _STRIP, (area.bottom - 1) // _STRIP + 1)}
    length = 3 * whole.width * _STRIP
    return [
        hashlib.sha256(pixels[start : start + length]).digest() if number in stale else earlier[number]
        for number, start in enumerate(range(0, len(pixels), length))
    ]


def _changed(pixels: Buffer, earlier: Buffer, whole: Rect) -> list[Rect]:
    """Return a few areas that cover all that differs."""
    columns = collections.defaultdict(list)
    # Large tiles are quicker to compare, so they say in which bands to compare the small ones.
    for number in {row for _, row in _pixels.changed_tiles(pixels, whole.width, whole, earlier, _BAND)}:
        band = whole.intersection(Rect(0, number * _BAND, whole.width, _BAND))
        before = memoryview(earlier)[3 * whole.width * band.y : 3 * whole.width * band.bottom]
        for column, row in _pixels.changed_tiles(pixels, whole.width, band, before, _TILE):
            columns[row].append(column)
    boxes: list[Rect] = []
    for row, run in [(y, each) for y in sorted(columns) for each in _runs(sorted(columns[y]))]:
        box = Rect(run.start, row, len(run), 1)
        # Only a box of about the same columns is joined, or a scroll bar would pull in all beside it.
        near = next((each for each in boxes if each.bottom >= row and _wastes_little(each, box)), None)
        if near:
            boxes.remove(near)
        boxes.append(box.union(near) if near else box)
        if len(boxes) > _MOST_PARTS:
            boxes = [functools.reduce(Rect.union, boxes)]
    return [Rect(*(_TILE * side for side in box)).intersection(whole) for box in boxes]


def _runs(columns: list[int]) -> Iterator[range]:
    start = columns[0]
    for before, after in itertools.pairwise(columns):
        if after - before > _FARTHEST_NEIGHBOUR:
            yield range(start, before + 1)
            start = after
    yield range(start, columns[-1] + 1)


def _wastes_little(one: Rect, other: Rect) -> bool:
    return _size([one.union(other)]) <= _size([one, other]) + _FARTHEST_NEIGHBOUR**2


def _with_scroll(
    pixels: memoryview, earlier: memoryview, whole: Rect, changed: list[Rect]
) -> tuple[tuple[int, int, int, int, int] | None, list[Rect]]:
    """Return a move that does most of the change, if there is one, and the areas that are left to draw."""
    wide = [area for area in changed if area.width >= _LOWEST_SCROLL]
    if not wide or (view := functools.reduce(Rect.union, wide)).height < _LOWEST_SCROLL:
        return None, changed
    if not (down := _distance_scrolled(pixels, earlier, whole.width, view)):
        return None, changed
    view = view._replace(x=(left := min(area.x for area in changed)), width=view.right - left)
    source, moved = view.intersection(view.moved(0, -down)), bytearray(earlier)
    stride, length = 3 * whole.width, 3 * source.width
    for start in range(source.y * stride + 3 * source.x, source.bottom * stride, stride):
        moved[start + down * stride : start + down * stride + length] = earlier[start : start + length]
    left_over = _changed(pixels, moved, whole)
    return ((*source, down), left_over) if _size(left_over) < _size(changed) else (None, changed)


def _distance_scrolled(pixels: memoryview, earlier: memoryview, width: int, view: Rect) -> int:
    """Return how far down most of the view's rows have gone, or 0. Its sides may have scroll bars."""
    left, length = 3 * (view.x + view.width // 8), 3 * (view.width // 2)
    starts = range(3 * width * view.y + left, 3 * width * view.bottom, 3 * width)
    was = collections.defaultdict(list)
    for y, start in enumerate(starts):
        was[earlier[start : start + length].tobytes()].append(y)
    rows = (was.get(pixels[start : start + length].tobytes(), ()) for start in starts)
    votes = collections.Counter(y - old[0] for y, old in enumerate(rows) if len(old) == 1 and old[0] != y)
    return next((down for down, count in votes.most_common(1) if count >= _FEWEST_MOVED_ROWS), 0)

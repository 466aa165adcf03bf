"""Composes a layout into RGB pixels, redrawing only what changed since the last time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from seatproxy import _pixels
from seatproxy.geometry import NOWHERE, Rect

from .layout import Layer, Layout
from .sheets import Sheet, Sheets
from .surface import scaled_outward

Mapping = tuple[float, float, float, float, float, float]

# For each wl_output.transform: where the upright point (u, v) lies in the buffer, as the rows
# (u, v, 1) for x and then for y. All in fractions of the width and height.
_TRANSFORMS: list[Mapping] = [
    (1, 0, 0, 0, 1, 0),
    (0, 1, 0, -1, 0, 1),
    (-1, 0, 1, 0, -1, 1),
    (0, -1, 1, 1, 0, 0),
    (-1, 0, 1, 0, 1, 0),
    (0, 1, 0, 1, 0, 0),
    (1, 0, 0, 0, -1, 1),
    (0, -1, 1, -1, 0, 1),
]


_STRIP_BYTES = 512 << 10  # copied, redrawn and compared while it is still in the processor's cache


class Snapshot(NamedTuple):
    """A picture that never changes, and that any thread may read."""

    rgb: _pixels.Loan
    width: int
    height: int


class Replaced:
    """The pixels that one update drew over, kept if it changed at most `most_tiles` tiles."""

    def __init__(self, most_tiles: int) -> None:
        self.most_tiles = most_tiles
        self.strips: list[tuple[Rect, bytes]] = []

    def undo(self, area: Rect, now: bytes) -> bytes:
        """Return an area's pixels from before the update, given its pixels `now`."""
        pixels = bytearray(now)
        for strip, before in self.strips:
            part = strip.intersection(area)
            for y in range(part.y, part.bottom) if not part.empty else ():
                source, target = (3 * ((y - each.y) * each.width + part.x - each.x) for each in (strip, area))
                pixels[target : target + 3 * part.width] = before[source : source + 3 * part.width]
        return bytes(pixels)


class Canvas:
    def __init__(self, new_sheet: Callable[[int], Sheet] = Sheet) -> None:
        self.sheets = Sheets(new_sheet)
        self._drawn: list[tuple[Layer, Mapping]] = []
        self._versions: list[int] = []

    @property
    def bounds(self) -> Rect:
        return self.sheets.bounds

    @property
    def pixels(self) -> memoryview | bytes:
        """The RGB pixels, which are valid until the next update."""
        return self.sheets.all[0].pixels if self.sheets.all else b""

    def update(self, layout: Layout) -> None:
        self.update_later(layout)()

    def update_later(self, layout: Layout) -> Callable[[], None]:
        """Return a function that draws the layout. Call it before the next update, with the buffers held."""
        placed = _placed(layout)
        stale = self._stale_area(layout, placed)
        painter = None if stale.empty else _Painter(placed, stale, layout.width)
        drawn = placed, [layer.surface.version for layer, _ in placed]

        def draw() -> None:
            if painter:
                painter.paint(self.sheets.prepare(layout.bounds, stale, overwritten=True), stale)
            self._drawn, self._versions = drawn

        return draw

    def update_and_compare(
        self, layout: Layout, tile_side: int, within: Rect, replaced: Replaced | None = None
    ) -> set[tuple[int, int]] | None:
        """Draw the layout, and return the tiles whose pixels changed, or None if the frame changed size."""
        if layout.bounds != self.bounds:
            self.update(layout)
            return None
        placed, tiles = _placed(layout), set[tuple[int, int]]()
        if not (stale := self._stale_area(layout, placed)).empty:
            painter = _Painter(placed, stale, layout.width)
            pixels = self.sheets.prepare(layout.bounds, stale, overwritten=False)
            for strip in _strips(stale):
                watched = strip.intersection(within)
                before = _pixels.crop(pixels, layout.width, watched)
                painter.paint(pixels, strip)
                tiles.update(found := _pixels.changed_tiles(pixels, layout.width, watched, before, tile_side))
                if replaced and found and len(tiles) <= replaced.most_tiles:
                    replaced.strips.append((watched, before))
        self._remember(placed)
        return tiles

    def crop(self, area: Rect) -> bytes:
        return _pixels.crop(self.pixels, self.bounds.width, area)

    def snapshot(self) -> Snapshot:
        """Return the picture of the last update, without a copy. Each different one kept takes a sheet."""
        sheet = self.sheets.lend()
        return Snapshot(_pixels.Loan(sheet.pixels, sheet.ledger), self.bounds.width, self.bounds.height)

    def _stale_area(self, layout: Layout, placed: list[tuple[Layer, Mapping]]) -> Rect:
        if layout.bounds != self.bounds or placed != self._drawn:
            return layout.bounds
        stale = NOWHERE
        for (layer, _), version in zip(placed, self._versions, strict=True):
            if layer.surface.version != version:
                stale = stale.union(damage_in_frame(layer, version))
        return stale.intersection(layout.bounds)

    def _remember(self, placed: list[tuple[Layer, Mapping]]) -> None:
        self._drawn, self._versions = placed, [layer.surface.version for layer, _ in placed]


class _Painter:
    """Maps the buffers that show in an area, and draws any part of that area."""

    def __init__(self, placed: list[tuple[Layer, Mapping]], area: Rect, width: int) -> None:
        self._width = width
        self._sources = []
        for layer, mapping in placed:
            part, buffer = layer.visible.intersection(area), layer.surface.current.buffer
            if buffer and not part.empty and (pool := buffer.map(layer.surface.version, part)):
                self._sources.append((part, buffer, pool, mapping))

    def paint(self, pixels: memoryview, area: Rect) -> None:
        if not self._sources or self._sources[0][0].intersection(area) != area:
            _pixels.clear(pixels, self._width, area)
        for index, (part, buffer, pool, mapping) in enumerate(self._sources):
            source = buffer.offset, buffer.width, buffer.height, buffer.stride, buffer.format
            # Premultiplied colour over black is the colour itself, so the lowest layer is a copy.
            if not _pixels.draw(
                pixels, self._width, part.intersection(area), pool, source, mapping, index > 0
            ):
                buffer.report_truncated()


def _strips(area: Rect) -> Iterator[Rect]:
    rows = max(1, _STRIP_BYTES // (3 * area.width))
    for top in range(area.y, area.bottom, rows):
        yield Rect(area.x, top, area.width, min(rows, area.bottom - top))


def _placed(layout: Layout) -> list[tuple[Layer, Mapping]]:
    return [(layer, _frame_to_buffer(layer)) for layer in layout.uncovered_layers]


def _frame_to_buffer(layer: Layer) -> Mapping:
    state, rect = layer.surface.current, layer.rect
    assert state.buffer
    x, y, width, height = state.source
    across, down = width / rect.width, height / rect.height
    u, v = x - rect.x * across, y - rect.y * down
    xu, xv, x1, yu, yv, y1 = _TRANSFORMS[state.transform]
    return (
        *(xu * across, xv * down, xu * u + xv * v + x1 * state.buffer.width),
        *(yu * across, yv * down, yu * u + yv * v + y1 * state.buffer.height),
    )


def damage_in_frame(layer: Layer, version: int) -> Rect:
    state, rect = layer.surface.current, layer.rect
    damage = layer.surface.damage_since(version)
    if damage.empty:
        return NOWHERE
    if state.transform:
        return layer.visible
    x, y, width, height = state.source
    if x % 1 or y % 1:
        return layer.visible
    damage = scaled_outward(damage.moved(-int(x), -int(y)), rect.width / width, rect.height / height)
    return damage.moved(rect.x, rect.y).intersection(layer.visible)

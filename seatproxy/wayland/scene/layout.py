"""Where each surface lies in the frame. Capture draws this layout and input is aimed through it."""

from __future__ import annotations

import copy
import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from seatproxy.geometry import NOWHERE, Rect

from .buffer import MAX_SIDE, OPAQUE_FORMATS
from .decoration import BAR_HEIGHT, Decoration, has_decoration
from .surface import Surface
from .windows import Scene, Shell, Window, window_of

MAX_SCALE = 8
_CASCADE_PIXELS = 32


@dataclass(frozen=True)
class Layer:
    surface: Surface
    rect: Rect  # the whole surface, in frame pixels
    visible: Rect  # the same without shadow
    floats: bool = False  # a subsurface that lies over its window like a popup
    decoration: Decoration | None = None  # of which it is a piece. The seat draws that, and not the app

    @property
    def opaque(self) -> bool:
        buffer = self.surface.current.buffer
        return bool(buffer and buffer.format in OPAQUE_FORMATS)

    def to_surface(self, x: float, y: float) -> tuple[float, float]:
        width, height = self.surface.current.size
        return (x - self.rect.x) * width / self.rect.width, (y - self.rect.y) * height / self.rect.height


class Layout:
    """The places of the active window, its parents, their dialogs and their popups.

    On a screen it is every window, each near the middle until it is dragged, and the frame never grows.
    """

    def __init__(self, scene: Scene, active: Window | None) -> None:
        """`active` may be None only on a screen, which is then empty."""
        self.version = scene.version
        self.window = scene.lineage(active)[-1] if active else None
        self.scale = scale_of(scene, active) if active else 1.0
        self.layers: list[Layer] = []
        self.places: dict[Shell, Rect] = {}  # the geometry of each window and popup, in frame pixels
        self.outlines: dict[Shell, Rect] = {}  # of the windows with a border and title bar, around those
        self._active = active
        self._screen, dialogs = scene.screen, scene.dialogs()
        if self._screen and scene.backdrop:
            self.layers.append(Layer(scene.backdrop.surface, self._screen, self._screen))
            self.places |= scene.backdrop.places
            self.outlines |= scene.backdrop.frames
        if active and active.on_backdrop:
            pass  # the backdrop is then in front, as one window that fills the screen
        elif self._screen:
            heads = [window for window in dialogs.get(None, ()) if not window.on_backdrop]
            for window in sorted(heads, key=lambda window: window is self.window):
                self._add_windows(dialogs, window, self._screen)
        elif self.window:
            self._add_windows(dialogs, self.window, None)
        for popup in scene.popups:
            if not popup.on_backdrop and (place := self.places.get(popup.parent)):
                x, y = popup.position
                self._add_shell(popup, Rect(place.x + self._pixels(x), place.y + self._pixels(y), 0, 0))
        visible = [self._screen] if self._screen else [self.main_place, *(x.visible for x in self.layers)]
        self.width = min(MAX_SIDE, max(x + width for x, _, width, _ in visible))
        self.height = min(MAX_SIDE, max(y + height for _, y, _, height in visible))

    @property
    def bounds(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def main_place(self) -> Rect:
        """The place of the window that heads the active one's family."""
        return self.places[self.window] if self.window else NOWHERE

    def layer_at(self, x: float, y: float) -> Layer | None:
        """Return the app's layer that takes the pointer at that point, if any does."""
        layer = self._top_layer_at(x, y)
        return layer if layer and not layer.decoration else None

    def decoration_at(self, x: float, y: float) -> Decoration | None:
        layer = self._top_layer_at(x, y)
        return layer.decoration if layer else None

    def without(self, windows: Collection[Window]) -> Layout:
        """Return the layout with nothing drawn of those windows. The others stay where they are."""

        def owner(layer: Layer) -> Window | None:
            return layer.decoration.window if layer.decoration else window_of(layer.surface)

        return self._with_layers([each for each in self.layers if owner(each) not in windows])

    def without_titles(self) -> Layout:
        """Return the layout with blank title bars, so that all the words in it are the apps' own."""
        return self._with_layers(
            [
                Layer(each.decoration.blank, each.rect, each.visible, decoration=each.decoration)
                if each.decoration
                else each
                for each in self.layers
            ]
        )

    @functools.cached_property
    def uncovered_layers(self) -> list[Layer]:
        """The layers, without those that lie wholly behind an opaque one."""
        found: list[Layer] = []
        covers: list[tuple[int, int, int, int]] = []
        for layer in reversed(self.layers):
            x, y, width, height = layer.visible
            edges = x, y, x + width, y + height
            if not any(a <= x and b <= y and c >= edges[2] and d >= edges[3] for a, b, c, d in covers):
                found.append(layer)
                if layer.opaque:
                    covers.append(edges)
        return found[::-1]

    def layer_of(self, surface: Surface | None) -> Layer | None:
        return next((layer for layer in self.layers if layer.surface is surface), None)

    def _top_layer_at(self, x: float, y: float) -> Layer | None:
        for layer in reversed(self.layers):
            if layer.visible.contains(x, y) and layer.surface.accepts_input(*layer.to_surface(x, y)):
                return layer
        return None

    def _with_layers(self, layers: list[Layer]) -> Layout:
        other = copy.copy(self)
        other.layers = layers
        vars(other).pop("uncovered_layers", None)
        return other

    def _pixels(self, length: int) -> int:
        return _pixels(length, self.scale)

    def _kept_in_frame(self, rect: Rect, top: int = 0) -> Rect:
        x, y, width, height = rect
        if self._screen:
            x, y = min(x, self._screen.width - width), min(y, self._screen.height - height)
        return Rect(max(0, x), max(top, y), width, height)

    def _add_windows(
        self, dialogs: dict[Window | None, list[Window]], window: Window, on: Rect | None
    ) -> None:
        """Add a window in the middle of `on`, and then its dialogs."""
        screen, step, below = self._screen, window.cascade * _CASCADE_PIXELS, len(self.layers)
        top = BAR_HEIGHT if screen and has_decoration(window, screen) else 0
        if window.position:
            place = self._add_shell(window, Rect(*window.position, 0, 0), top=top)
        else:
            place = self._add_shell(window, (on or NOWHERE).moved(step, step), centred=bool(on), top=top)
        if screen and top:
            decoration = Decoration(window, place, window is self._active, window.can_fill(screen))
            self.outlines[window] = decoration.bounds
            pieces = [
                Layer(each, rect, rect.intersection(screen), False, decoration)
                for each, rect in decoration.pieces()
            ]
            self.layers[below:below] = [piece for piece in pieces if not piece.visible.empty]
        for dialog in dialogs.get(window, ()):
            self._add_windows(dialogs, dialog, place)

    def _add_shell(self, shell: Shell, on: Rect, centred: bool = False, top: int = 0) -> Rect:
        """Add a window or popup, no higher than `top`, and return its place.

        The last result is reused if nothing has changed.
        """
        surface = shell.surface
        key = surface.version, on, centred, top, self.scale
        if shell.laid_out and shell.laid_out[0] == key:
            _, place, layers = shell.laid_out
        else:
            place, layers = self._lay_out(shell, on, centred, top)
            has_subsurfaces = len(surface.current.stack) > 1  # which change by themselves
            shell.laid_out = None if has_subsurfaces else (key, place, layers)
        self.places[shell] = place
        self.layers += layers
        return self.places[shell]

    def _lay_out(self, shell: Shell, on: Rect, centred: bool, top: int) -> tuple[Rect, list[Layer]]:
        geometry, size = shell.geometry, _size_of_shell(shell, self.scale)
        x, y = on.x, on.y
        if centred:
            x += (on.width - self._pixels(geometry.width)) // 2
            y += (on.height - self._pixels(geometry.height)) // 2
        place, layers = self._kept_in_frame(size.moved(x, y), top), []
        for surface, logical, floats in _classify(shell.surface, geometry):
            rect = _size_of(surface, self.scale).moved(
                place.x + self._pixels(logical.x - geometry.x), place.y + self._pixels(logical.y - geometry.y)
            )
            if floats:
                visible = rect = self._kept_in_frame(rect)
            else:
                visible = rect.intersection(place)
            if not visible.empty:
                layers.append(Layer(surface, rect, visible, floats))
        return place, layers


def scale_of(scene: Scene, window: Window) -> float:
    """Return the scale of the frame that shows this window."""
    return 1.0 if scene.screen else _density(scene.lineage(window)[-1].surface)


def size_in_frame(scene: Scene, window: Window) -> tuple[int, int]:
    return _size_of_shell(window, scale_of(scene, window))[2:]


def _pixels(length: int, scale: float) -> int:
    return int(length * scale + 0.5) if length >= 0 else -_pixels(-length, scale)


def _size_of_shell(shell: Shell, scale: float) -> Rect:
    geometry = shell.geometry
    if geometry == (0, 0, *shell.surface.current.size):
        return _size_of(shell.surface, scale)
    return Rect(0, 0, _pixels(geometry.width, scale), _pixels(geometry.height, scale))


def _size_of(surface: Surface, scale: float) -> Rect:
    width, height = (_pixels(side, scale) for side in surface.current.size)
    _, _, source_width, source_height = surface.current.source
    # At a fractional scale the app may round the other way. Its pixels are then kept as they are.
    if scale % 1 and abs(source_width - width) <= 1 and abs(source_height - height) <= 1:
        width, height = max(1, round(source_width)), max(1, round(source_height))
    return Rect(0, 0, width, height)


def _density(surface: Surface) -> float:
    """Return the buffer pixels per surface unit, to the nearest 120th as fractional scales are."""
    state = surface.current
    _, _, source_width, source_height = state.source
    width, height = state.size
    density = source_width / width if width >= height else source_height / height
    return min(MAX_SCALE, max(1.0, round(density * 120) / 120))


def _classify(root: Surface, geometry: Rect) -> Iterator[tuple[Surface, Rect, bool]]:
    """Say of each surface whether it floats, like a popover, or is cut to the geometry, like a shadow.

    No protocol tells them apart. Shadows drawn in subsurfaces lie below the window, cover all of
    it, or run along a whole side of it from outside.
    """
    above_root = False
    for surface, rect in root.tree():
        spans_width = rect.x <= geometry.x and rect.right >= geometry.right
        spans_height = rect.y <= geometry.y and rect.bottom >= geometry.bottom
        outside = rect.intersection(geometry).empty
        decorates = (spans_width and spans_height) or (outside and (spans_width or spans_height))
        yield surface, rect, above_root and not decorates
        above_root = above_root or surface is root

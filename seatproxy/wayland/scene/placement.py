"""Places a popup by the rules of its xdg_positioner, so that it lies on the screen that the agent sees."""

from dataclasses import dataclass
from typing import NamedTuple

from seatproxy.geometry import NOWHERE, Rect

from .layout import Layout
from .windows import Scene, Shell, window_of

# The protocol's anchors and gravities, each as a direction along x and y.
DIRECTIONS = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (-1, 1), (1, -1), (1, 1))
_SLIDE, _FLIP, _RESIZE = 1, 4, 16  # the protocol's bits for x. Each bit for y is the next one


class _Span(NamedTuple):
    """A rectangle's extent along one axis."""

    start: int
    length: int

    @property
    def end(self) -> int:
        return self.start + self.length

    def cut_to(self, bounds: "_Span") -> "_Span":
        start = max(self.start, bounds.start)
        return _Span(start, max(0, min(self.end, bounds.end) - start))


@dataclass
class Rules:
    """What an app has asked of a popup's place. Coordinates start at the corner of the popup's parent."""

    size: tuple[int, int] = (0, 0)
    anchor_rect: Rect = NOWHERE
    anchor: tuple[int, int] = (0, 0)
    gravity: tuple[int, int] = (0, 0)
    offset: tuple[int, int] = (0, 0)
    adjustments: int = 0

    def place(self, bounds: Rect) -> Rect:
        """Return the popup's geometry, brought inside `bounds` by the adjustments that the app allows."""
        x, width = self._place_along(0, _Span(bounds.x, bounds.width))
        y, height = self._place_along(1, _Span(bounds.y, bounds.height))
        return Rect(x, y, width, height)

    def _place_along(self, axis: int, bounds: _Span) -> _Span:
        allowed = self.adjustments >> axis
        span = self._unadjusted(axis, direction=1)
        if allowed & _FLIP:
            flipped = self._unadjusted(axis, direction=-1)
            has_more_room = flipped.cut_to(bounds).length > span.cut_to(bounds).length
            # The protocol flips only a popup that then fits. But a long list at the screen's edge
            # would be cut down to nothing, so one that must be cut takes the side with more room.
            must_be_cut = allowed & _RESIZE and not allowed & _SLIDE
            if has_more_room and (flipped.cut_to(bounds) == flipped or must_be_cut):
                span = flipped
        if allowed & _SLIDE:
            lowest, highest = sorted((bounds.start, bounds.end - span.length))
            span = _Span(min(max(span.start, lowest), highest), span.length)
        if allowed & _RESIZE:
            cut = span.cut_to(bounds)
            span = cut if cut.length else _Span(span.start, min(span.length, bounds.length))
        return span

    def _unadjusted(self, axis: int, direction: int) -> _Span:
        """Return where the popup asks to be. A `direction` of -1 flips its anchor and gravity."""
        anchor, gravity = self.anchor[axis] * direction, self.gravity[axis] * direction
        point = self.anchor_rect[axis] + self.anchor_rect[axis + 2] * (anchor + 1) // 2
        length = self.size[axis]
        return _Span(point + self.offset[axis] - length * (1 - gravity) // 2, length)


def screen_around(parent: Shell, scene: Scene, screen_size: tuple[int, int]) -> Rect:
    """Return the screen, in the coordinates of a popup's parent.

    Where the seat has no screen, it is one of `screen_size` that starts at the frame's corner.
    """
    screen, window = Rect(0, 0, *screen_size), window_of(parent.surface)
    if not (window and window.mapped):
        return screen
    layout = Layout(scene, window)
    if not scene.screen:
        screen = screen.union(Rect(0, 0, *scene.lineage(window)[-1].geometry[2:]))
    x, y, _, _ = layout.places.get(parent, NOWHERE)
    return screen.moved(-round(x / layout.scale), -round(y / layout.scale))

"""Brings a widget into view, one turn of the wheel or one jump at a time."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

from ...actions import Action, Scroll
from ...geometry import Rect
from ...protocol.requests import ExpectRepaint, TakeTurn
from .atspi import roles
from .atspi.grid import position
from .atspi.node import Node, flattened
from .reading.reader import Reader
from .reading.snapshot import Snapshot

_MOST_NOTCHES = 1000
_FAR_ROWS = 300  # past which the scroll bar is quicker than the wheel
_NEAR = 600  # logical pixels
_INSET = 4
_SLIVER = 4  # the least height to point at


class _Turn(NamedTuple):
    upright: bool
    distance: float
    notches: int


def is_in_view(node: Node, spot: Rect) -> bool:
    """Return whether enough of that part of the widget shows to point at it."""
    shown = spot.intersection(node.bounds)
    return not shown.empty and shown.height >= _height_needed(node, spot)


class Scroller:
    """Scrolls towards one widget. It learns from each step how far the next must go."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._seat = reader, reader.seat
        self._last: _Turn | None = None
        self._has_overshot = False
        self._guessed_at: Rect | None = None
        self._jumps: list[list[Action]] = []

    def step(self, snapshot: Snapshot, node: Node, spot: Rect) -> None:
        self._seat.call(TakeTurn())  # as the toolkit may be asked to scroll
        if (actions := node.toolkit.scroll_to(self._reader.bus, node)) is not None:
            self._perform(actions)
        elif _is_scrolled(node):
            self._scroll(snapshot, node, spot)
        elif holder := _holder_in_view(node):
            self._scroll(snapshot, holder, holder.whole)
        elif turn := self.guess(snapshot, node):
            turn()

    def guess(self, snapshot: Snapshot, node: Node) -> Callable[[], None] | None:
        """Return a turn of the wheel towards a widget that may be clipped by what is not in the tree.

        The wheel is turned over the nearest widget above or below it that is drawn. None if there is no such
        widget, or if the last turn did not move it.
        """
        whole = node.whole
        if node.toolkit.tells_clipping or not node.parent or whole.empty or whole == self._guessed_at:
            return None
        siblings = node.parent.children if len(node.parent.children) > 1 else snapshot.nodes
        place = siblings.index(node) if node in siblings else 0
        for _, other in sorted(enumerate(siblings), key=lambda each: abs(each[0] - place)):
            box = other.bounds
            is_in_line = box.x < whole.right and whole.x < box.right and box.intersection(whole).empty
            takes_wheel = other.role in (*roles.FIELDS, *roles.COLLECTIONS) or other.children
            if is_in_line and not (box.empty or takes_wheel or snapshot.ink.is_flat(box)):
                return functools.partial(self._turn_over, box, whole)
        return None

    def _turn_over(self, neighbour: Rect, whole: Rect) -> None:
        self._guessed_at = whole
        self._seat.perform(Scroll(*neighbour.center, dy=1 if whole.y > neighbour.y else -1))

    def _perform(self, actions: list[Action]) -> None:
        if actions:
            self._seat.perform(*actions)
        else:
            self._seat.call(ExpectRepaint())

    def _scroll(self, snapshot: Snapshot, node: Node, spot: Rect) -> None:
        view = node.clip
        across = -1 if any(each.is_mirrored for each in node.lineage()) else 1  # which mirrors the wheel too
        if node.parent and (place := position(node)):
            grid, (row, column) = node.parent.toolkit.grid(self._reader.bus, node.parent), place
            rows, columns = grid.in_view()
            if rows and grid.size and abs(row - rows[0]) > _FAR_ROWS:
                jump = grid.jump(row / grid.size[0], rows[0] / grid.size[0], self._jumps)
                if jump is not None:
                    self._jumps.append(jump)
                    return self._perform(jump)
            if rows and spot.empty:
                return self._turn_wheel(node, _distance(column, columns), _distance(row, rows))
        if spot.empty:
            return self._search(node)
        dx, dy = (wanted - middle for wanted, middle in zip(spot.center, view.center, strict=True))
        margin = _height_needed(node, spot)
        is_level = view.y <= spot.bottom - margin and spot.y + margin <= view.bottom
        if node.toolkit.wheel_gains_speed and max(abs(dx), abs(dy)) < _NEAR * node.projection.scale:
            self._last = None  # so one notch, which cannot overshoot
        self._turn_wheel(node, across * dx, 0 if is_level else dy)

    def _turn_wheel(self, node: Node, dx: float, dy: float) -> None:
        """Scroll towards what is that far off, in any unit. The last turn tells how far a notch goes."""
        distance, size = dy or dx, 1
        if self._last and self._last.upright == bool(dy):
            pace = abs((self._last.distance - distance) / self._last.notches)
            size = round(abs(distance) / pace) if pace else 2 * abs(self._last.notches)
        notches = int(math.copysign(min(max(1, size), _MOST_NOTCHES), distance))
        self._last = _Turn(bool(dy), distance, notches)
        self._wheel(node, *((0, notches) if dy else (notches, 0)))

    def _search(self, node: Node) -> None:
        """Scroll towards a widget whose place is not told. The tree's order gives the way.

        The steps double until one overshoots, and then halve.
        """
        order = [node]
        for holder in node.lineage():  # the nearest that shows anything, or a ruler would pass for content
            if any(_shows_in(each, node.clip) for each in holder.descendants()):
                order = [each for each in flattened([holder]) if each is node or _shows_in(each, node.clip)]
                break
        shown = [each.bounds for each in order if each is not node]
        is_listed_upwards = bool(shown) and shown[0].y > shown[-1].y
        is_above = bool(shown) and order[-1 if is_listed_upwards else 0] is node
        direction, last = -1 if is_above else 1, self._last.notches if self._last else 0
        self._has_overshot |= direction * last < 0
        size = abs(last) // 2 if self._has_overshot else abs(last) * 2
        self._last = _Turn(True, 0, direction * min(max(1, size), _MOST_NOTCHES) if shown else 1)
        self._wheel(node, 0, self._last.notches)

    def _wheel(self, node: Node, dx: int, dy: int) -> None:
        view = node.clip
        # Near the edge, where no slider or combo box takes the wheel for itself, but inside any frame.
        x, y = (
            (max(view.x, view.right - _INSET), view.center[1])
            if dy
            else (view.center[0], max(view.y, view.bottom - _INSET))
        )
        needs_shift = dx and not node.toolkit.has_sideways_wheel
        self._seat.perform(Scroll(x, y, 0, dx, "shift") if needs_shift else Scroll(x, y, dx, dy))


def _height_needed(node: Node, spot: Rect) -> int:
    """Return how much of the spot's height must show. A menu that scrolls has arrows over its ends."""
    return spot.height - 1 if node.role == "menuitem" and not node.children else min(spot.height, _SLIVER)


def _holder_in_view(node: Node) -> Node | None:
    return next((each for each in node.lineage() if each.scrolls and not each.clip.empty), None)


def _is_scrolled(node: Node) -> bool:
    """Return whether the widget is in something that scrolls, and that is itself in view."""
    return (node.scrolls or node.role == "menuitem") and not node.clip.empty


def _distance(number: int, shown: list[int]) -> int:
    """Return how far a row or column is from the middle of those that show. 0 if it is well among them."""
    return 0 if number in (shown[1:-1] or shown) else number - shown[len(shown) // 2] if shown else 0


def _shows_in(node: Node, view: Rect) -> bool:
    is_leaf = not node.children and node.role not in roles.HEADERS
    return is_leaf and _is_scrolled(node) and not node.bounds.intersection(view).empty

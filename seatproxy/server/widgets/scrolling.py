"""Bringing a widget into view."""

import math
from typing import NamedTuple

from ...actions import Drag, Key, Point, Scroll, Text
from ...geometry import Rect
from ...protocol.requests import ExpectRepaint
from . import reach
from .access import SeatAccess
from .atspi import acts, atspi, grid, office, roles, toolkits
from .atspi.node import Node
from .sightings import is_sighting
from .widgets import Snapshot

_MOST_NOTCHES = 1000
_MOST_JUMPS = 4
_BAR = 14  # the width of Qt's scroll bar, and the length of each of its arrows
_FAR_ROWS = 300  # past which the scroll bar is quicker than the wheel
_NAME_BOX = "ctrl+shift+F5"
_SLIVER = 4


class _Turn(NamedTuple):
    upright: bool
    distance: float
    notches: int


class Scroller:
    """An obstacle that works on its own removal: each time it finds the widget out of view, it scrolls."""

    def __init__(self, seat: SeatAccess, position: Point | None = None) -> None:
        self._seat = seat
        self._position = position
        self._last: _Turn | None = None
        self._overshot = False
        self._jumps = 0
        self._thumb: float | None = None

    def __call__(self, snapshot: Snapshot, node: Node) -> str | None:
        spot = reach.spot(node, self._position)
        shown = spot.intersection(node.bounds)
        if is_sighting(node) or (not shown.empty and shown.height >= _enough(node, spot)):
            return None
        if node.toolkit.is_browser:
            snapshot.bus.ask(node.address, atspi.SCROLL_INTO_VIEW)
            self._seat.call(ExpectRepaint())
        elif office.is_sheet_cell(node) and (place := grid.position(node)):
            self._seat.perform(Key(_NAME_BOX), Key("ctrl+a"), Text(f"{grid.cell_name(place)}\n"))
        elif outer := node if _can_scroll(node) else _holder_in_view(node):
            self._scroll(snapshot, outer, spot if outer is node else outer.whole)
        return "scrolled out of view"

    def _scroll(self, snapshot: Snapshot, node: Node, spot: Rect) -> None:
        view, table = node.clip, node.parent
        if table and (place := grid.position(node)) and (count := grid.size(snapshot.bus, table)):
            rows, columns = grid.in_view(snapshot.bus, table, count)
            if rows and abs(place[0] - rows[0]) > _FAR_ROWS:
                shares = place[0] / count[0], rows[0] / count[0]
                if self._jump(snapshot, table, *shares):
                    return
            if rows and spot.empty:
                return self._turn_wheel(view, _past(place[1], columns), _past(place[0], rows))
        if spot.empty:
            return self._feel_for(snapshot, node)
        dx, dy = (spot[axis] + spot[axis + 2] / 2 - view[axis] - view[axis + 2] / 2 for axis in (0, 1))
        margin = _enough(node, spot)
        is_level = view.y <= spot.bottom - margin and spot.y + margin <= view.bottom
        self._turn_wheel(view, dx, 0 if is_level else dy)

    def _jump(self, snapshot: Snapshot, table: Node, wanted: float, now: float) -> bool:
        """By the scroll bar, to a share of the table's height."""
        self._jumps += 1
        if table.toolkit is not toolkits.QT:
            moved = self._jumps == 1 and acts.move_scroll_bar(snapshot.bus, table, wanted)
            self._seat.call(ExpectRepaint())
            return moved
        # Qt does not describe it. But its thumb comes to the middle button, and then follows the pointer.
        view, inset = table.bounds, _BAR * table.projection.scale
        x, top, bottom = view.right - inset / 2, view.y + 2 * inset, view.bottom - 3 * inset
        step = (wanted - now) * (bottom - top)
        if abs(step) < 1 or self._jumps > _MOST_JUMPS or bottom <= top:
            return False
        self._thumb = top + wanted * (bottom - top) if self._thumb is None else self._thumb + step
        y = min(max(self._thumb, view.y), view.bottom - 1)
        self._seat.perform(Drag(x, bottom if now < 0.5 else top, x, y, "middle"))
        return True

    def _turn_wheel(self, view: Rect, dx: float, dy: float) -> None:
        """Towards what is that far off, in any unit. How far a notch goes is known from the last turn."""
        distance, size = dy or dx, 1
        if self._last and self._last.upright == bool(dy):
            pace = abs((self._last.distance - distance) / self._last.notches)
            size = round(abs(distance) / pace) if pace else 2 * abs(self._last.notches)
        notches = int(math.copysign(min(max(1, size), _MOST_NOTCHES), distance))
        self._last = _Turn(bool(dy), distance, notches)
        self._wheel(view, *((0, notches) if dy else (notches, 0)))

    def _feel_for(self, snapshot: Snapshot, node: Node) -> None:
        """GTK does not say where it is. Its place in the tree gives the way, and steps double, then halve."""
        order = [each for each in snapshot.nodes if each is node or _shows_beside(each, node.clip)]
        shown = [(each.key, each.bounds) for each in order if each is not node]
        is_reversed = bool(shown) and shown[0][1].y > shown[-1][1].y  # as in a grid of GTK 3
        is_above = bool(shown) and order[-1 if is_reversed else 0] is node
        direction, last = -1 if is_above else 1, self._last.notches if self._last else 0
        self._overshot |= direction * last < 0
        size = abs(last) // 2 if self._overshot else abs(last) * 2
        self._last = _Turn(True, 0, direction * min(max(1, size), _MOST_NOTCHES) if shown else 1)
        self._wheel(node.clip, 0, self._last.notches)

    def _wheel(self, view: Rect, dx: int, dy: int) -> None:
        # At the edge, where no slider or combo box takes the wheel for itself.
        x, y = (
            (view.right - 1, view.y + view.height // 2) if dy else (view.x + view.width // 2, view.bottom - 1)
        )
        self._seat.perform(Scroll(x, y, dx, dy))


def _enough(node: Node, spot: Rect) -> int:
    """Of its height, to point at. A menu that scrolls has arrows over its ends."""
    return spot.height - 1 if node.role == "menuitem" and not node.children else min(spot.height, _SLIVER)


def _holder_in_view(node: Node) -> Node | None:
    return next((each for each in node.lineage() if each.scrolls and not each.clip.empty), None)


def _can_scroll(node: Node) -> bool:
    return (node.scrolls or node.role == "menuitem") and not node.clip.empty


def _past(number: int, shown: list[int]) -> int:
    """How far it is from the middle of those, unless it is well among them."""
    return 0 if number in (shown[1:-1] or shown) else number - shown[len(shown) // 2] if shown else 0


def _shows_beside(node: Node, view: Rect) -> bool:
    is_leaf = not node.children and node.role not in roles.HEADERS
    return is_leaf and _can_scroll(node) and not node.bounds.intersection(view).empty

"""Qt Quick, and so Kirigami.

Its lists and other scrolling items are not in the tree. Their rows hang under whatever holds the list, and a
row that is scrolled away still claims to show. So the pixels must say where a list ends. Its dialogs and
menus are drawn inside the window.
"""

import functools
import itertools
import re
from collections.abc import Iterator

from ...geometry import Rect
from ..widgets.atspi import asking, methods, roles
from ..widgets.atspi.bus import Bus
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Gap, Node, flattened
from .base import FindInk, Signs, Stacking
from .qt import Qt

_FEWEST_ROWS = 3


class Quick(Qt):
    rank = Qt.rank + 1

    draws_cells = False
    tells_clipping = False
    wheel_gains_speed = True

    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return super().recognises(signs) and bool(re.search(rb"/libQt\dQuick\.", signs.libraries))

    def may_be_there(self, node: Node) -> bool:
        """What lies outside the window is called invisible. An item that is hidden is not listed at all."""
        return bool(node.parent) or super().may_be_there(node)

    def after_roles(self, bus: Bus, nodes: list[Node]) -> None:
        """An app may have windows of both kinds. Only a widget's window has actions."""
        for window in asking.offering(bus, [node for node in nodes if not node.parent], methods.HAS_ACTION):
            window.toolkit = Qt(self.signs)

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        for node in nodes:
            is_inside = not node.extents.intersection(node.window.extents).empty
            if not node.has(State.VISIBLE) and (is_inside or node.extents.empty):
                node.states = 0
            else:
                node.set(State.VISIBLE)
                node.set(State.SHOWING)

    def may_have_children(self, node: Node) -> bool:
        return True

    def read_choices(self, bus: Bus, boxes: list[Node]) -> None:
        """The box holds a field with its current text, which `tidy` reads."""

    def correct_tree(self, bus: Bus, nodes: list[Node], find_ink: FindInk) -> None:
        for node in nodes:
            if node.parent and node.role == "dialog" and not node.name and _holds_options(node):
                node.role = "menu"  # every popup is called a dialog, that of a combo box too
        for holder in nodes:
            for rows in _columns_of_rows(holder):
                _gather(holder, rows, find_ink)

    def tidy(self, node: Node, children: list[Node]) -> list[Node]:
        if node.role == "combobox" and node.value is None:
            node.value = next((each.value for each in children if each.role == "textbox"), None)
        return children

    def stacking(self, bus: Bus, node: Node, point: tuple[int, int], rivals: list[Node]) -> Stacking:
        """Only a popup is sure to be on top. Anything else may be clipped by what is not in the tree."""
        own = self._overlay_of(node)
        in_popups = [each for each in rivals if self._overlay_of(each) not in (None, own)]
        if super().stacking(bus, node, point, in_popups) is Stacking.COVERED or (in_popups and not own):
            return Stacking.COVERED
        return Stacking.UNKNOWN if any(self._overlay_of(each) is own for each in rivals) else Stacking.ON_TOP

    def is_overlay(self, node: Node) -> bool:
        return node.role in ("dialog", "menu")

    def _overlay_of(self, node: Node) -> Node | None:
        return next((each for each in node.lineage() if each.parent and self.is_overlay(each)), None)


def _holds_options(popup: Node) -> bool:
    kinds = {each.role for each in popup.children} - {"scrollbar", "group"}
    return bool(kinds) and kinds <= {"menuitem", "listitem"}


def _columns_of_rows(holder: Node) -> Iterator[list[Node]]:
    """Yield each run of children that are alike, and that follow one another down the screen."""
    alike: dict[tuple[str, int, int], list[Node]] = {}
    for child in holder.children:
        if child.name or child.role in roles.ITEMS:
            alike.setdefault((child.role, child.extents.x, child.extents.width), []).append(child)
    for rows in alike.values():
        rows.sort(key=lambda row: row.extents.y)
        breaks = [
            index
            for index, (above, row) in enumerate(itertools.pairwise(rows), 1)
            if not 0 <= row.extents.y - above.extents.bottom <= 2 * row.extents.height
        ]
        for start, end in itertools.pairwise([0, *breaks, len(rows)]):
            if end - start >= _FEWEST_ROWS:
                yield rows[start:end]


def _gather(holder: Node, rows: list[Node], find_ink: FindInk) -> None:
    """If only some of the rows are drawn, put them all into a list that is as large as those."""
    own = set(flattened(rows))
    layer = next((n for n in holder.lineage() if n.toolkit.is_overlay(n)), holder.window)
    popups = set(flattened([each for each in layer.descendants() if each.toolkit.is_overlay(each)]))
    others = [n.bounds for n in layer.descendants() if not (n in own or n in popups or n.children) and n.name]
    inks = [find_ink(row.bounds, others) for row in rows]
    stretches = [
        list(run)
        for is_blank, run in itertools.groupby(range(len(rows)), lambda n: inks[n].empty)
        if not is_blank
    ]
    drawn = max(stretches, key=len, default=[])
    if len(drawn) in (0, len(rows)):
        return
    first, last = drawn[0], drawn[-1]
    before, after = first > 0, last < len(rows) - 1
    # A row at either end may be drawn only in part.
    top = inks[first].y if before else rows[first].whole.y
    bottom = inks[last].bottom if after else rows[last].whole.bottom
    view = Rect(rows[0].whole.x, top, rows[0].whole.width, bottom - top)
    extents = functools.reduce(Rect.union, (row.extents for row in rows[first : last + 1]))
    note = "cut: more rows may be out of view. Scroll to reach them"
    gap = Gap(note, {each.role for each in own} | {"text"}, True, before, after)
    found = Node(holder.address, holder.toolkit, holder, role="list", states=holder.states, gap=gap)
    found.slot, found.children = f"rows at {rows[0].extents.x}", rows
    found.told_extents, found.extents = holder.told_extents, extents
    found.projection, found.clip = holder.projection, holder.clip.intersection(view)
    holder.children.insert(min(map(holder.children.index, rows)), found)
    holder.children = [child for child in holder.children if child not in own]
    for row in rows:
        row.parent = found
    for node in own:
        node.clip, node.scrolls = node.clip.intersection(view), True

"""Makes good what Java's ATK wrapper leaves out or gets wrong.

It adds a widget's place in its container to the corner of its accessible parent. For a window there
is none, and for a menu and its items that parent is whatever opened them. But its hit test is right.
"""

import bisect
import itertools

from seatproxy.geometry import Rect

from . import atspi, roles
from .atspi import State
from .calls import Bus
from .node import Node

_ITEM_OF = {"table": "cell", "list": "listitem", "tree": "treeitem", "treeitem": "treeitem"}
_REACH = 1200  # how far a menu may be from where it is said to be
_AT_ONCE = 64


def correct(bus: Bus, level: list[Node]) -> None:
    displaced: dict[Node, list[Node]] = {}
    for node in level:
        if node.role == "menu":  # it calls an open one checked, and the last that was open selected
            is_open = node.has(State.CHECKED)
            node.states &= ~(1 << State.CHECKED | 1 << State.SELECTED)
            node.states |= is_open << State.SELECTED
        if not (parent := node.parent):
            pane = atspi.address_in(bus.ask(node.address, atspi.child_at(0)))
            if pane and (extents := bus.ask(pane, atspi.extents(atspi.SCREEN))):
                node.extents = Rect(*extents)
        elif parent.role in _ITEM_OF and node.role in ("text", "checkbox"):  # the role of what draws it
            node.role = _ITEM_OF[parent.role]
        elif _is_header(node, parent):
            node.role, node.extents = "columnheader", node.extents._replace(height=parent.extents.height)
        elif not node.extents.empty and (node.number == roles.POPUP_MENU or parent.role == "menu"):
            displaced.setdefault(parent, []).append(node)
    for family in displaced.values():
        dx, dy = _displacement(bus, max(family, key=lambda node: node.extents.height))
        for node in family:
            node.extents = node.extents.moved(dx, dy)


def move_under_openers(bus: Bus, nodes: list[Node]) -> None:
    """An open menu is listed both by what opened it and by the layer that holds it, and is read only once."""
    known = {node.address: node for node in nodes}
    openers = [n for n in nodes if n.has(State.SELECTED if n.number == roles.MENU else State.EXPANDED)]
    openers = [node for node in openers if node.role in ("menu", "combobox") and not node.children]
    for opener, listed in zip(
        openers, bus.ask_all([(n.address, atspi.CHILDREN) for n in openers]), strict=True
    ):
        for node in (known[address] for address in listed or [] if address in known):
            if holder := node.parent:
                holder.children.remove(node)
                holder.role = holder.role if holder.children else "group"
            node.parent = opener
            opener.children.append(node)


def _is_header(node: Node, parent: Node) -> bool:
    """A table's headers are labels of no height, in a viewport of their own."""
    is_scrolled = bool(parent.parent and parent.parent.number == roles.VIEWPORT)
    return is_scrolled and node.role == "text" and node.extents.width > 0 and not node.extents.height


def _displacement(bus: Bus, node: Node) -> tuple[int, int]:
    left, top, width, height = node.extents
    across, down = (range(-(_REACH // step) * step, _REACH, step) for step in (width, height))
    steps = sorted(itertools.product(across, down), key=lambda step: abs(step[0]) + abs(step[1]))

    def holds(x: int, y: int) -> bool:
        return bool(bus.ask(node.address, atspi.contains(left + x, top + y, atspi.SCREEN)))

    for start in range(0, len(steps), _AT_ONCE):
        some = steps[start : start + _AT_ONCE]
        hits = bus.ask_all([(node.address, atspi.contains(left + x, top + y, atspi.SCREEN)) for x, y in some])
        if any(hits):
            break
    else:
        return 0, 0
    x, y = some[hits.index(True)]
    xs, ys = range(x - width + 1, x + 1), range(y - height + 1, y + 1)
    return (
        xs.start + bisect.bisect(xs, False, key=lambda each: holds(each, y)),
        ys.start + bisect.bisect(ys, False, key=lambda each: holds(x, each)),
    )

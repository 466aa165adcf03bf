"""Makes good what GTK 4.8 leaves out of its states: whether a widget is drawn, and whether it is enabled.

A page that has given way to another, or a row that has scrolled away, keeps the extents it last
had. But it no longer claims to contain its own centre.
"""

import itertools
from collections.abc import Iterator

from seatproxy.geometry import NOWHERE

from . import atspi, roles
from .atspi import State
from .calls import Bus, Method
from .node import Node

_MOST_PAGES = 32


def correct(bus: Bus, level: list[Node]) -> None:
    families: dict[Node, list[Node]] = {}
    for node in level:
        if node.parent and not node.parent.enabled:
            node.states &= ~(1 << State.SENSITIVE)
        # A popover's extents say nothing of where it is.
        if node.parent and not node.extents.empty and node.number not in (roles.FILLER, roles.MENU):
            families.setdefault(node.parent, []).append(node)
    groups = [group for family in families.values() for group in _rivals(family)]
    asked = list({node for group in groups for node in group})
    hits = bus.ask_all([(node.address, _hit_test(node)) for node in asked])
    drawn = {node for node, hit in zip(asked, hits, strict=True) if hit}
    for group in groups:
        if not drawn.isdisjoint(group):
            for node in set(group) - drawn:
                node.extents = NOWHERE


def _rivals(family: list[Node]) -> Iterator[list[Node]]:
    """Sets of siblings of which some may not be drawn."""
    if family[0].role in roles.ITEMS:
        yield family
    elif len(family) <= _MOST_PAGES:
        edges = [(node, *node.extents[:2], node.extents.right, node.extents.bottom) for node in family]
        for (a, x, y, right, bottom), (b, left, top, end, foot) in itertools.combinations(edges, 2):
            if x < end and left < right and y < foot and top < bottom:
                yield [a, b]


def _hit_test(node: Node) -> Method:
    x, y, width, height = node.extents
    return atspi.contains(x + width // 2, y + height // 2, atspi.WINDOW)

"""Reads the tree a level at a time, so that each level costs a few round trips however wide it is."""

from collections.abc import Iterator
from typing import Any

from seatproxy.protocol.windows import SceneInfo

from ...desktop import registry
from . import atspi, grid, office, qt, roles, swing, texts, toolkits
from .calls import Address, Bus
from .facts import Facts
from .node import Node
from .windows import Windows

MOST_NODES = 12_000
MOST_CHILDREN = 1000
ROWS_KEPT = 100
_FEW = 3  # the first may be hidden
_MOST_LEVELS = 200


def read(bus: Bus, scene: SceneInfo, *, contents: bool = True) -> list[Node]:
    """The windows and popups in the frame, with all that is not hidden in them.

    Without `contents`, the cells of a large table and the paragraphs out of view are left out, with a note.
    They can cost more than all the rest.
    """
    with bus.forgetting():
        return _Walk(bus, scene, contents).run()


def read_below(bus: Bus, scene: SceneInfo, nodes: list[Node]) -> list[Node]:
    """Fills in nodes that have only an address and a parent. The parent is not told of them."""
    with bus.forgetting():
        return _Walk(bus, scene, True).read_below(nodes)


class _Walk:
    def __init__(self, bus: Bus, scene: SceneInfo, contents: bool) -> None:
        self._bus = bus
        self._contents = contents
        self._has_popup = any(place.is_popup for place in scene.places)
        self._facts = Facts(bus)
        self._windows = Windows(scene)
        self._seen: set[Address] = set()

    def run(self) -> list[Node]:
        toplevels = self._windows.place_toplevels(self._facts.describe(list(self._toplevels())))
        self._descend(toplevels)
        swing.move_under_openers(
            self._bus, [n for top in toplevels if top.toolkit is toolkits.SWING for n in top.descendants()]
        )
        if self._windows.unclaimed and (
            window := next((n for n in toplevels if n.toolkit is toolkits.QT), None)
        ):
            for found in qt.parentless_menus(self._bus, window.address, self._seen):
                self._descend(menus := self._windows.place_toplevels(self._facts.describe(found)))
                toplevels += menus
                if not self._windows.unclaimed:
                    break
        return toplevels

    def read_below(self, nodes: list[Node]) -> list[Node]:
        nodes = self._facts.describe(nodes)
        for node in nodes:
            assert node.parent
            self._windows.place_child(node, node.parent)
        self._descend(nodes)
        return nodes

    def _toplevels(self) -> Iterator[Node]:
        for app in self._bus.ask(Address(registry.NAME, registry.ROOT), atspi.CHILDREN) or []:
            # Chromium takes a request for attributes as the sign that its tree is wanted.
            questions = atspi.TOOLKIT, atspi.NAME, atspi.ATTRIBUTES, atspi.CHILDREN
            name, program, _, children = self._bus.ask_all([(Address(*app), each) for each in questions])
            if name == "gtk" and program in office.PROGRAMS:
                self._facts.offices.add(app[0])
            for child in children or []:
                yield Node(Address(*child), toolkits.named(name))

    def _descend(self, level: list[Node]) -> None:
        everything: list[Node] = []
        for depth in range(_MOST_LEVELS + 1):
            self._seen.update(node.address for node in level)
            everything += level
            room = MOST_NODES - len(self._seen) if depth < _MOST_LEVELS else 0
            if not (level := self._facts.describe(self._children(level, room))):
                break
            for node in level:
                assert node.parent
                node.parent.children.append(node)
                self._windows.place_child(node, node.parent)
        texts.read(self._bus, everything)
        for node in everything:
            if node.role in ("table", "tree"):
                if node.toolkit is toolkits.QT:
                    qt.scroll_headers(node)
                grid.keep_clear_of_headers(node, node.children)
            elif office.is_text_document(node):
                most = ROWS_KEPT if self._contents else 0
                before, after = map(self.read_below, office.paragraphs_out_of_view(self._bus, node, most))
                node.children = [*before, *node.children, *after]
        for node in everything:
            if node.toolkit is toolkits.OFFICE and node.number == roles.SCROLL_PANE:
                office.join_panes(node)

    def _children(self, level: list[Node], room: int) -> list[Node]:
        whole: list[Node] = []
        children: list[Node] = []
        for node in level:
            if node.role == "menu" and node.toolkit in (toolkits.GTK2, toolkits.GTK3) and not self._has_popup:
                continue  # it is closed, and its items would be most of what a large app is asked
            is_large = node.child_count > MOST_CHILDREN or self._has_many_cells(node)
            if (wanted := ROWS_KEPT if is_large else node.child_count) > max(0, room):
                node.note = f"{node.child_count:,} children not read: the tree is too large"
            elif is_large:
                children += (part := self._part_in_view(node))
                room -= len(part)
            elif wanted:
                room -= wanted
                whole.append(node)
        for parent, listed in self._facts.ask(whole, atspi.CHILDREN):
            children += _nodes(parent, listed or [])
        return list({child.address: child for child in children if child.address not in self._seen}.values())

    def _has_many_cells(self, node: Node) -> bool:
        """Of a table whose children are rows."""
        if node.toolkit.draws_cells or node.role not in ("table", "tree") or node.child_count <= ROWS_KEPT:
            return False
        rows, columns = grid.size(self._bus, node) or (0, 0)
        return rows * columns > MOST_CHILDREN

    def _part_in_view(self, node: Node) -> list[Node]:
        is_grid = node.toolkit.draws_cells and node.role in ("table", "tree")
        if is_grid and not self._contents:
            node.note = "cut: its cells were not read"
            return grid.headers(self._bus, node, range(_FEW), range(_FEW))  # which cells scroll under
        if is_grid and (size := grid.size(self._bus, node)):
            return grid.cells_in_view(self._bus, node, size)
        return self._rows_in_view(node)

    def _rows_in_view(self, node: Node) -> list[Node]:
        first = max(0, min(self._index_in_view(node) - ROWS_KEPT // 2, node.child_count - ROWS_KEPT))
        node.note = (
            f"cut: only children {first + 1:,} to {first + ROWS_KEPT:,} of {node.child_count:,} were read. "
            "Scroll to reach the others"
        )
        listed = self._bus.ask_all([(node.address, atspi.child_at(first + n)) for n in range(ROWS_KEPT)])
        return _nodes(node, listed, first)

    def _index_in_view(self, node: Node) -> int:
        """Of the child in the middle of what shows."""
        view = node.bounds
        point = node.projection.from_frame(view.x + min(view.width // 2, 60), view.y + view.height // 2)
        hit = (
            None
            if view.empty
            else self._bus.ask(node.address, atspi.child_at_point(*point, node.toolkit.origin))
        )
        for _ in range(_MOST_LEVELS):  # some answer with the child, and some with its innermost part
            if not hit or hit[1] in (atspi.NULL_PATH, node.address.path):
                break
            index, hit = self._bus.ask_all([(Address(*hit), atspi.INDEX), (Address(*hit), atspi.PARENT)])
            if hit == node.address:
                return int(index or 0)
        return 0


def _nodes(parent: Node, listed: list[Any], first: int = 0) -> list[Node]:
    fleeting = parent.role in ("table", "tree") and parent.toolkit in (toolkits.QT, toolkits.SWING)
    return [
        Node(address, parent.toolkit, parent, slot=str(index) if fleeting else "")
        for index, child in enumerate(listed, first)
        if (address := atspi.address_in(child))
    ]

"""Reads the tree a level at a time, so that each level costs a few round trips however wide it is."""

import enum
import itertools
from collections.abc import Collection, Iterator
from typing import Any

from seatproxy.geometry import NOWHERE, Rect
from seatproxy.protocol.windows import SceneInfo

from ...desktop import registry
from ...toolkits import detector
from ...toolkits.base import Signs
from ..atspi import asking, methods, roles
from ..atspi.bus import Address, Bus
from ..atspi.grid import Grid
from ..atspi.methods import State
from ..atspi.node import Gap, Node, by_toolkit, flattened
from ..atspi.pairing import Pairing
from . import embedded, texts
from .narrowing import Narrowing, Sought

_MOST_CHILDREN, _MOST_NODES = 1000, 12_000
_MOST_CHILDREN_OF_ALL, _MOST_NODES_OF_ALL = 20_000, 60_000
_ROWS_KEPT = 100
_MOST_CELLS_IN_VIEW = 3000
_FIRST_FEW = range(3)  # the very first may be hidden
_LEAVES = {"scrollbar", "separator", "slider"}
_IN_A_DRAWN_LIST = {*roles.ITEMS, *roles.HEADERS}
_UNANSWERED = Gap("the app answered a question about this, or about what is in it, with an error")


class Depth(enum.Enum):
    """How much is read of large lists, tables and texts, which can cost more than all the rest."""

    CONTROLS = enum.auto()  # none of their cells and paragraphs
    IN_VIEW = enum.auto()  # those in view and near it, and the start of each long text
    WHOLE = enum.auto()  # all of them, unless they are very many


class Walk:
    """One reading of the windows and popups of a scene, with all that is not hidden in them."""

    def __init__(self, bus: Bus, scene: SceneInfo, depth: Depth) -> None:
        self._bus, self._depth = bus, depth
        self._pairing = Pairing(scene)
        self._seen: set[Address] = set()
        self._is_whole = depth is Depth.WHOLE
        self._most_children = _MOST_CHILDREN_OF_ALL if self._is_whole else _MOST_CHILDREN
        self._most_nodes = _MOST_NODES_OF_ALL if self._is_whole else _MOST_NODES
        self.narrowing: Narrowing | None = None
        """Is set if only a part of the tree was read."""
        bus.prefetched, bus.failed = {}, set()

    def toplevels(
        self, libraries: bytes, without: Collection[Address] = (), sought: Sought | None = None
    ) -> list[Node]:
        """Read the scene. `libraries` are the app's, and `without` are windows of another scene.

        With `sought`, what cannot matter to a search for that may be left out.
        """
        try:
            listed = [node for node in self._listed_toplevels(libraries) if node.address not in without]
            found = self._pairing.place_toplevels(self._describe(listed))
            if sought and self._can_narrow(found, sought):
                self.narrowing = Narrowing(self._bus, sought, self._most_children, self._most_nodes)
                for window in found:
                    self.narrowing.survey(window)
            self._descend(found)
            for toolkit, nodes in by_toolkit(flattened(found)) if self._pairing.unclaimed else ():
                for candidates in toolkit.unlisted_popups(self._bus, nodes):
                    self._descend(popups := self._pairing.place_toplevels(self._describe(candidates)))
                    found += popups
                    if not self._pairing.unclaimed:
                        break
            self._add_tooltips(found)
            return found
        finally:
            self._bus.prefetched = {}
            self._bus.guests = self._bus.silent = frozenset()

    def _can_narrow(self, windows: list[Node], sought: Sought) -> bool:
        """Return whether a part of the tree reads as it does in the whole.

        It does not if there is a popup, which goes to the first widget that fits it. Nor can a page's
        sentences be sought, as any group may turn out to be one.
        """
        scene = self._pairing.scene
        has_popup = scene.floats or any(place.is_popup for place in scene.places)
        return not has_popup and all(
            window.toolkit.can_be_read_in_part and not (sought.role == "text" and window.toolkit.nests_text)
            for window in windows
        )

    def _add_tooltips(self, toplevels: list[Node]) -> None:
        for place in self._pairing.unclaimed_popups:
            windows = [
                n for n in toplevels if n.projection.place and n.projection.place.window_id == place.window_id
            ]
            if windows and not place.is_menu:
                window = windows[0]
                if tooltip := window.toolkit.unlisted_tooltip(self._bus, flattened([window]), place):
                    tooltip.parent = window
                    window.children.append(tooltip)

    def below(self, nodes: list[Node]) -> list[Node]:
        """Read nodes that have only an address and a parent. The parent is not told of them."""
        nodes = self._describe(nodes)
        for node in nodes:
            assert node.parent
            self._pairing.place_child(node, node.parent)
        self._descend(nodes)
        return nodes

    def _listed_toplevels(self, libraries: bytes) -> Iterator[Node]:
        for app in asking.children(self._bus, Address(registry.NAME, registry.ROOT)):
            # A browser takes a request for attributes as the sign that its tree is wanted.
            questions = methods.TOOLKIT, methods.NAME, methods.ATTRIBUTES, methods.CHILDREN
            name, program, _, children = self._bus.ask_all([(app, each) for each in questions])
            toolkit = detector.detect(Signs(libraries, name or "", program or ""))
            yield from (Node(Address(*child), toolkit) for child in children or [])

    def _describe(self, listed: list[Node]) -> list[Node]:
        """Read states, role, extents, name and number of children. Returns those that are there."""
        bus = self._bus
        for toolkit, group in by_toolkit(listed):
            toolkit.prefetch(bus, group)
        bus.guests |= {node.address.owner for node in listed if embedded.is_plug(node)}
        listed = [self._with_states(*each) for each in asking.each(bus, listed, methods.STATE)]
        for toolkit, group in by_toolkit(listed):
            toolkit.correct_states(bus, group)
        nodes = [n for n in listed if n.states and not n.has(State.DEFUNCT) and n.toolkit.may_be_there(n)]

        for node, number in asking.each(bus, [node for node in nodes if not node.number], methods.ROLE):
            node.number, node.role, node.is_password = number, roles.name_of(number), number == roles.PASSWORD
        nodes = [node for node in nodes if not _is_in_closed_menu(node)]
        for toolkit, group in by_toolkit(nodes):
            toolkit.after_roles(bus, group)

        for toolkit, group in by_toolkit(nodes):
            for node, extents in asking.each(bus, group, methods.extents(toolkit.origin)):
                node.extents = node.told_extents = Rect(*extents) if extents else NOWHERE
            toolkit.correct(bus, group)
        nodes = [node for node in nodes if node.states]

        laid_out = [node for node in nodes if node.toolkit.is_laid_out(node)]
        for node, name in asking.each(bus, laid_out, methods.NAME):
            node.name = name or ""
        for node, count in asking.each(bus, list(filter(_may_have_children, laid_out)), methods.CHILD_COUNT):
            node.child_count = max(0, count or 0)
        for toolkit, group in by_toolkit(nodes):
            toolkit.after_names(bus, group)

        for node in listed if bus.failed else ():
            if node.address in bus.failed and node.parent:
                node.parent.gap = _UNANSWERED
        return nodes

    def _with_states(self, node: Node, states: list[int] | None) -> Node:
        """Return the widget with those states or, if it is a socket, the root of the tree that is in it."""
        node.states = methods.state_bits(states)
        if node.parent and states and (not node.states or embedded.is_plug(node)):
            if plug := embedded.plug_in(self._bus, node):
                return plug
            node.parent.has_mute_child = True
        return node

    def _descend(self, level: list[Node]) -> None:
        """Read all that is under those widgets, and then the texts of them all."""
        everything: list[Node] = []
        for depth in range(asking.MOST_LEVELS + 1):
            self._seen.update(node.address for node in level)
            everything += level
            room = self._most_nodes - len(self._seen) if depth < asking.MOST_LEVELS else 0
            if not (level := self._describe(self._children(level, room))):
                break
            for node in level:
                assert node.parent
                node.parent.children.append(node)
                self._pairing.place_child(node, node.parent)
        texts.read(self._bus, everything, texts.WHOLE if self._is_whole else texts.MOST_CHARACTERS)
        for node in everything:
            if node.address in self._bus.failed:
                node.gap = _UNANSWERED
            if node.role in ("table", "tree"):
                node.toolkit.grid(self._bus, node).clip_cells(node.children)
            elif node.role == "document" or (node.number == roles.FILLER and not node.child_count):
                most = {Depth.CONTROLS: 0, Depth.IN_VIEW: _ROWS_KEPT, Depth.WHOLE: _MOST_CHILDREN_OF_ALL}
                before, after = node.toolkit.unlisted_children(self._bus, node, most[self._depth])
                node.children = (
                    [*self.below(before), *node.children, *self.below(after)]
                    if before or after
                    else node.children
                )

    def _children(self, level: list[Node], room: int) -> list[Node]:
        """List the next level, as far as there is room. A parent that is not listed whole gets a gap."""
        listed_whole: list[Node] = []
        children: list[Node] = []
        for node in level:
            if not node.child_count or node.toolkit.is_closed(node, self._pairing):
                continue
            if self.narrowing and node.address in self.narrowing.children:
                children += _nodes(node, self.narrowing.children[node.address])
                continue
            count = self._count_of_items(node)
            if (_ROWS_KEPT if count > self._most_children else node.child_count) > max(0, room):
                note = f"{node.child_count:,} children not read: the tree is too large"
                node.gap = Gap(note, can_be_read=not self._is_whole)
            elif count > _MOST_CHILDREN:
                children += (part := self._items(node, count))
                room -= len(part)
            else:
                room -= node.child_count
                listed_whole.append(node)
        for parent, listed in asking.each(self._bus, listed_whole, methods.CHILDREN):
            children += _nodes(parent, listed or [])
            if (
                not listed
                and parent.address not in self._bus.failed
                and self._bus.ask(parent.address, methods.CHILD_COUNT)
            ):
                parent.gap = _UNANSWERED
        return list({child.address: child for child in children if child.address not in self._seen}.values())

    def _count_of_items(self, node: Node) -> int:
        """Return its number of children or, if those are rows, of their cells."""
        if node.toolkit.draws_cells or node.role not in ("table", "tree") or node.child_count <= _ROWS_KEPT:
            return node.child_count
        rows, columns = node.toolkit.grid(self._bus, node).size or (0, 0)
        return max(node.child_count, rows * columns)

    def _items(self, node: Node, count: int) -> list[Node]:
        """List the children of a large list or table: all of them, those in view, or none."""
        grid = node.toolkit.grid(self._bus, node)
        is_grid = node.toolkit.draws_cells and node.role in ("table", "tree")
        if is_grid and self._depth is Depth.CONTROLS:
            node.gap = Gap("cut: its cells were not read", _IN_A_DRAWN_LIST, can_be_read=True)
            return grid.headers(_FIRST_FEW, _FIRST_FEW)  # which cells scroll under
        can_be_read = count <= _MOST_CHILDREN_OF_ALL
        if is_grid and grid.size:
            if self._is_whole and can_be_read:
                return _cells(grid, list(range(grid.size[0])), list(grid.columns))
            return self._cells_in_view(grid, can_be_read)
        if self._is_whole and can_be_read:
            return _nodes(node, self._bus.ask(node.address, methods.CHILDREN) or [])
        first = max(0, min(self._index_in_view(node) - _ROWS_KEPT // 2, node.child_count - _ROWS_KEPT))
        note = (
            f"cut: only children {first + 1:,} to {first + _ROWS_KEPT:,} of {node.child_count:,} were read. "
            "Scroll to reach the others"
        )
        holds = _IN_A_DRAWN_LIST if node.toolkit.draws_cells and node.role in roles.COLLECTIONS else None
        after = first + _ROWS_KEPT < node.child_count
        node.gap = Gap(note, holds, True, first > 0, after, can_be_read, needs_whole_reading=True)
        listed = self._bus.ask_all([(node.address, methods.child_at(first + n)) for n in range(_ROWS_KEPT)])
        return _nodes(node, listed, first)

    def _cells_in_view(self, grid: Grid, can_be_read: bool) -> list[Node]:
        assert grid.size
        rows, columns = grid.in_view()
        rows = rows[: _MOST_CELLS_IN_VIEW // max(1, len(columns))]
        numbers = [grid.columns.index(column) for column in columns if column in grid.columns]
        note = f"cut: of {grid.size[0]:,} rows and {len(grid.columns):,} columns, "
        before = after = True
        if rows and numbers:
            note += (
                f"only those in view were read: rows {rows[0]:,} to {rows[-1]:,}, "
                f"columns {min(numbers):,} to {max(numbers):,}. Reach the others with cell(row, column)"
            )
            if len(numbers) == len(grid.columns):
                before, after = rows[0] > 0, rows[-1] < grid.size[0] - 1
        else:
            note += "none is in view"
        grid.table.gap = Gap(note, _IN_A_DRAWN_LIST, True, before, after, can_be_read)
        return _cells(grid, rows, columns)

    def _index_in_view(self, node: Node) -> int:
        """Return the index of the child in the middle of what shows."""
        if (view := node.bounds).empty:
            return 0
        point = node.projection.from_frame(view.x + min(view.width // 2, 60), view.center[1])
        hit = methods.address_in(
            self._bus.ask(node.address, methods.child_at_point(*point, node.toolkit.origin))
        )
        # Some answer with the child, and some with its innermost part.
        for inner, outer in itertools.pairwise(asking.lineage(self._bus, hit)):
            if outer == node.address:
                return int(self._bus.ask(inner, methods.INDEX) or 0)
        return 0


def _cells(grid: Grid, rows: list[int], columns: list[int]) -> list[Node]:
    return [*grid.headers(rows, columns), *grid.cells(list(itertools.product(rows, columns))).values()]


def _nodes(parent: Node, listed: list[Any], first: int = 0) -> list[Node]:
    has_slots = parent.role in ("table", "tree") and parent.toolkit.remakes_cells
    return [
        Node(address, parent.toolkit, parent, slot=str(index) if has_slots else "")
        for index, child in enumerate(listed, first)
        if (address := methods.address_in(child))
    ]


def _may_have_children(node: Node) -> bool:
    return not (node.is_password or node.role in _LEAVES) and node.toolkit.may_have_children(node)


def _is_in_closed_menu(node: Node) -> bool:
    has_opener = node.parent and node.parent.role in ("menu", "tab", "combobox")
    return not node.showing and bool(node.role == "menu" or has_opener)

"""Makes good what Qt says of widgets that nobody can see, and what it does not say of menus."""

from collections.abc import Iterator

from . import atspi, roles, toolkits
from .atspi import State
from .calls import Address, Bus
from .node import Node

_FIRST, _BLOCK, _MOST_BLOCKS = 1 << 31, 512, 40


def correct(level: list[Node]) -> None:
    for node in level:
        if not node.parent:
            continue
        if not _is_there(node, node.parent):
            node.states = 0
        elif node.role in roles.ITEMS:  # of which one that is out of view is called invisible
            node.states |= 1 << State.VISIBLE | 1 << State.SHOWING
        elif node.role in ("window", "dialog"):  # a dock, or a dialog that serves as a panel
            node.role = "group"
        elif node.role == "tab" and node.has(State.FOCUSED):  # which is how Qt 5 tells the current one
            node.states |= 1 << State.SELECTED
            node.states &= ~((not node.parent.has(State.FOCUSED)) << State.FOCUSED)


def _is_there(node: Node, parent: Node) -> bool:
    if parent.role in roles.COLLECTIONS or parent.role == "combobox":
        # Not a hidden column or header, or a closed list.
        return not node.extents.empty and (node.role in roles.ITEMS or node.has(State.VISIBLE))
    *_, window = node.lineage()
    # A dock behind another's tab is parked outside the window.
    return node.role != "window" or parent.scrolls or not node.extents.intersection(window.extents).empty


def corner_of_cells(bus: Bus, table: Node, corner: tuple[int, int]) -> tuple[int, int]:
    """Where the headers of a table with rows end. Qt's hit test finds the cells that are under them."""
    left, top = corner
    for method in (atspi.row_header(0), atspi.column_header(0)):
        if header := atspi.address_in(bus.ask(table.address, method)):
            states, box = bus.ask_all([(header, atspi.STATE), (header, atspi.extents(atspi.SCREEN))])
            if box and atspi.state_bits(states) >> State.VISIBLE & 1:
                is_side = method == atspi.row_header(0)
                left, top = (
                    (max(left, box[0] + box[2]), top) if is_side else (left, max(top, box[1] + box[3]))
                )
    return left, top


def scroll_headers(table: Node) -> None:
    """Headers are said to be where they would be if the table had not been scrolled."""
    tops = [node for node in table.children if node.role == "columnheader"]
    sides = [node for node in table.children if node.role == "rowheader"]
    cells = [node.extents for node in table.children if node.role in roles.ITEMS]
    if cells and tops:
        # By their right edges, since a tree indents its first column. A line of the grid may lie between.
        dx = max(cell.right for cell in cells) - max(top.extents.right for top in tops)
        for top in tops if dx < -1 else ():
            top.extents = top.extents.moved(dx, 0)
    if cells and sides:
        dy = min(cell.y for cell in cells) - min(side.extents.y for side in sides)
        for side in sides:
            side.extents = side.extents.moved(0, dy)


def parentless_menus(bus: Bus, window: Address, seen: set[Address]) -> Iterator[list[Node]]:
    """No parent lists a context menu. But Qt numbers its objects as it makes them.

    It makes new ones each time a tree view is read, so the search goes inwards from both ends.
    """
    folder = window.path.rpartition("/")[0]
    numbers = (each.path.rpartition("/")[2] for each in seen if each.owner == window.owner)
    newest = max(((int(number) - _FIRST) // _BLOCK for number in numbers if number.isdigit()), default=0)

    def search(block: int) -> tuple[bool, list[Node]]:
        start = _FIRST + block * _BLOCK
        addresses = [Address(window.owner, f"{folder}/{start + n}") for n in range(_BLOCK)]
        found = bus.ask_all([(each, atspi.ROLE) for each in addresses])
        menus = (each for each, role in zip(addresses, found, strict=True) if role == roles.POPUP_MENU)
        return any(found), [Node(each, toolkits.QT) for each in menus if each not in seen]

    for block in range(newest, newest + _MOST_BLOCKS):
        in_use, menus = search(block)
        if not in_use:
            break
        yield menus
    for block in sorted(range(newest), key=lambda block: min(block, newest - 1 - block))[:_MOST_BLOCKS]:
        yield search(block)[1]

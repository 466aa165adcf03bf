"""A table's rows and columns, and which of them are in view, at a cost that its size does not affect."""

import itertools
import re
from collections.abc import Iterable, Sequence

from seatproxy.geometry import Rect

from . import atspi, office, qt, roles, toolkits
from .calls import Address, Bus
from .node import Node

Position = tuple[int, int]  # row and column, as the toolkit counts them

MOST_COLUMNS = 1024  # that are searched for a header, or for whether they are hidden
_MOST_CELLS = 3000
_STEP_DOWN, _STEP_ACROSS = 12, 24
_MOST_SKIPPED = 3  # rows or columns so slim that they fall between two steps
_SCROLLBAR = 16
_CELL_NAME = re.compile(r"\b([A-Z]{1,4})([0-9]+)\b")


def size(bus: Bus, table: Node) -> Position | None:
    """None if the toolkit cannot be asked for a cell by its position."""
    if atspi.HAS_TABLE not in (bus.ask(table.address, atspi.INTERFACES) or []):
        return None
    rows, columns = bus.ask_all([(table.address, atspi.ROW_COUNT), (table.address, atspi.COLUMN_COUNT)])
    return max(0, rows or 0), max(0, columns or 0)


def shown_columns(bus: Bus, table: Node, count: int) -> Sequence[int]:
    """From left to right. Qt and Swing count them as the data has them, and Qt the hidden ones too."""
    if table.toolkit is not toolkits.QT or count > MOST_COLUMNS:
        return range(count)
    first_row = cells(bus, table, [(0, column) for column in range(count)])
    answers = bus.ask_all([(cell.address, atspi.extents(atspi.SCREEN)) for cell in first_row.values()])
    lefts = {
        column: each[0] for (_, column), each in zip(first_row, answers, strict=True) if each and each[2] > 0
    }
    return sorted(lefts, key=lefts.__getitem__) or range(count)


def cells(bus: Bus, table: Node, positions: Sequence[Position]) -> dict[Position, Node]:
    """Nodes that are yet to be described."""
    found = {}
    answers = bus.ask_all([(table.address, atspi.cell_at(*position)) for position in positions])
    for position, answer in zip(positions, answers, strict=True):
        if address := atspi.address_in(answer):
            node = found[position] = Node(address, table.toolkit, table, slot="{},{}".format(*position))
            if office.is_sheet(table):  # which saves asking a thousand times
                node.number, node.role = roles.CELL, "cell"
    return found


def cells_in_view(bus: Bus, table: Node, count: Position) -> list[Node]:
    """The headers and cells to read of a table that is too large to read whole. It gets a note of that."""
    rows, columns = in_view(bus, table, count)
    rows = rows[: _MOST_CELLS // max(1, len(columns))]
    shown = shown_columns(bus, table, count[1])
    numbers = [shown.index(column) for column in columns if column in shown]
    table.note = f"cut: of {count[0]:,} rows and {len(shown):,} columns, none is in view"
    if rows and numbers:
        table.note = (
            f"cut: of {count[0]:,} rows and {len(shown):,} columns, only those in view were read: "
            f"rows {rows[0]:,} to {rows[-1]:,}, columns {min(numbers):,} to {max(numbers):,}. "
            "Reach the others with cell(row, column)"
        )
    found = cells(bus, table, list(itertools.product(rows, columns)))
    return [*headers(bus, table, rows, columns), *found.values()]


def headers(bus: Bus, table: Node, rows: Iterable[int], columns: Iterable[int]) -> list[Node]:
    wanted = {f"column {column}": atspi.column_header(column) for column in columns}
    if table.toolkit is toolkits.QT:
        wanted |= {f"row {row}": atspi.row_header(row) for row in rows}
    elif table.toolkit in (toolkits.SWING, toolkits.OFFICE):  # Swing's are elsewhere, and a sheet's unplaced
        wanted = {}
    answers = bus.ask_all([(table.address, method) for method in wanted.values()])
    return [
        Node(address, table.toolkit, table, slot=slot)
        for slot, answer in zip(wanted, answers, strict=True)
        if (address := atspi.address_in(answer))
    ]


def in_view(bus: Bus, table: Node, count: Position) -> tuple[list[int], list[int]]:
    """The rows from the top, and the columns from the left.

    They are found by asking what is at each of a line of points, so those that a filter hides cost nothing.
    """
    if table.bounds.empty or 0 in count:
        return [], []
    left, top = table.projection.from_frame(table.bounds.x, table.bounds.y)
    right, bottom = table.projection.from_frame(table.bounds.right, table.bounds.bottom)
    if table.toolkit is toolkits.QT:
        left, top = qt.corner_of_cells(bus, table, (left, top))
    xs = [*range(left + 2, right - 2, _STEP_ACROSS), right - 2]
    ys = [*range(top + 2, bottom - 2, _STEP_DOWN), bottom - 2]
    # First a point that is on a cell: the edges may have headers, and the middle may be past the last cell.
    for share in (2, 8, 32):
        x = xs[len(xs) // share]
        if down := _hits(bus, table, [(x, y) for y in ys]):
            y = list(down)[len(down) // 2][1]
            across = _hits(bus, table, [(x, y) for x in xs])
            return _filled(row for row, _ in down.values()), _filled(column for _, column in across.values())
    return [], []


def keep_clear_of_headers(table: Node, cells: list[Node]) -> None:
    """Cells scroll under the headers, and in Qt under the scroll bars, which all count as the table."""
    if not table.toolkit.draws_cells or table.bounds.empty:
        return
    view = table.bounds
    headers = [node for node in table.children if node.role == "columnheader" and not node.whole.empty]
    top = max((header.whole.bottom for header in headers), default=view.y)
    left = max(
        (n.whole.right for n in table.children if n.role == "rowheader" and not n.whole.empty), default=view.x
    )
    right, bottom = view.right, view.bottom
    if table.toolkit is toolkits.QT:
        items = [node.whole for node in table.children if node.role in roles.ITEMS]
        bar = round(_SCROLLBAR * table.projection.scale)
        right -= bar * (not items or any(each.y < top or each.bottom > view.bottom for each in items))
        bottom -= bar * (not items or any(each.x < left or each.right > view.right for each in items))
    for cell in cells:
        if cell.role not in roles.HEADERS:
            for node in (cell, *cell.descendants()):
                node.clip = node.clip.intersection(Rect(left, top, right - left, bottom - top))


def column_number(letters: str) -> int:
    """A sheet's A is 0, and its AA is 26."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def position(cell: Node) -> Position | None:
    """Of one that was asked for by it."""
    row, comma, column = cell.slot.partition(",")
    return (int(row), int(column)) if comma else None


def cell_name(position: Position) -> str:
    """As a sheet has it, such as "AA7"."""
    letters, rest = "", position[1] + 1
    while rest:
        rest, letter = divmod(rest - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{position[0] + 1}"


def _hits(bus: Bus, table: Node, points: list[tuple[int, int]]) -> dict[tuple[int, int], Position]:
    answers = bus.ask_all(
        [(table.address, atspi.child_at_point(*point, table.toolkit.origin)) for point in points]
    )
    hits = {point: atspi.address_in(answer) for point, answer in zip(points, answers, strict=True)}
    positions = _positions(bus, table, list({hit for hit in hits.values() if hit and hit != table.address}))
    return {point: positions[hit] for point, hit in hits.items() if hit in positions}


def _positions(bus: Bus, table: Node, cells: list[Address]) -> dict[Address, Position]:
    if office.is_sheet(table):  # whose cells are too many for an index to count
        names = (
            _CELL_NAME.search(name or "") for name in bus.ask_all([(cell, atspi.NAME) for cell in cells])
        )
        return {
            c: (int(name[2]) - 1, column_number(name[1]))
            for c, name in zip(cells, names, strict=True)
            if name
        }
    indices = bus.ask_all([(cell, atspi.INDEX) for cell in cells])
    known = {
        cell: index for cell, index in zip(cells, indices, strict=True) if index is not None and index >= 0
    }
    rows, columns = (
        bus.ask_all([(table.address, method(index)) for index in known.values()])
        for method in (atspi.row_of, atspi.column_of)
    )
    return {
        cell: (row, column)
        for cell, row, column in zip(known, rows, columns, strict=True)
        if row is not None and column is not None and min(row, column) >= 0
    }


def _filled(found: Iterable[int]) -> list[int]:
    numbers = list(dict.fromkeys(found))
    filled = numbers[:1]
    for before, number in itertools.pairwise(numbers):
        skipped = range(before + 1, number)
        filled += [*(skipped if len(skipped) <= _MOST_SKIPPED else ()), number]
    return list(dict.fromkeys(filled))

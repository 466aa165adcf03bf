"""Reads a block of a table's cells, with their formulas."""

import re

from ...errors import Error, UsageError
from ...protocol.locators import Cell
from ...protocol.widgets import ReadCells
from . import content, windows
from .atspi import asking, methods, roles
from .atspi.bus import Bus
from .atspi.grid import NoCell
from .atspi.node import Node, flattened
from .reading.snapshot import Snapshot
from .reading.tables import Table
from .search import Search

_CELLS_AT_ONCE = 5000  # well under what one reading of the tree may hold

Content = tuple[str, str | None]
"""A cell's text and its formula."""


def read(search: Search, request: ReadCells) -> list[list[Content]]:
    snapshot, holder = search.wait()
    inside = flattened([holder]) if isinstance(holder, Node) else []
    tables = [node for node in inside if node.role in roles.COLLECTIONS]
    if not tables or (len(tables) > 1 and tables[0] is not holder):
        raise UsageError(f"{search} is no table, and does not hold just one:{search.listing([holder])}")
    (top, left), (bottom, right) = request.first, request.last
    rows, columns = range(top, bottom + 1), range(left, right + 1)
    table, step = Table(search.reader.bus, snapshot.scene, tables[0]), max(1, _CELLS_AT_ONCE // len(columns))
    found: list[Content | None] = []
    try:
        table.cell(bottom, right)  # so that a range that is too large fails at once
        for start in range(0, len(rows), step):
            cells = [cell for row in table.cells(rows[start : start + step], columns) for cell in row]
            found += _read_together(search, snapshot, cells)
    except NoCell as reason:
        raise Error(f"{search} {reason}.") from None
    in_order = iter(found)
    return [[next(in_order) or _read_alone(search, Cell(row, column)) for column in columns] for row in rows]


def _read_together(search: Search, snapshot: Snapshot, cells: list[Node]) -> list[Content | None]:
    """Return what each cell holds, or None for one that must be read alone."""
    formulas = _formulas(search.reader.bus, cells)
    found: list[Content | None] = []
    for cell in cells:
        # A cell that tells nothing may show a widget or a drawing, and only its pixels can rule that out.
        is_unseen = cell.bounds.empty and cell.value is None and not (cell.name or cell.children)
        try:
            found.append(None if is_unseen else (content.text_of(search, snapshot, cell), formulas.get(cell)))
        except content.UnknownText:
            found.append(None)
    return found


def _read_alone(search: Search, place: Cell) -> Content:
    alone = windows.search_for(search.reader, (*search.steps, place))
    text, cell = content.read(alone), alone.wait()[1]
    assert isinstance(cell, Node)
    return text, _formulas(search.reader.bus, [cell]).get(cell)


def _formulas(bus: Bus, cells: list[Node]) -> dict[Node, str]:
    formulas = {}
    for cell, attributes in asking.each(bus, cells, methods.ATTRIBUTES):
        bus.prefetched[cell.address, methods.ATTRIBUTES] = attributes  # for the text of an empty cell
        if told := (attributes or {}).get("Formula"):
            if re.sub(r"\\.", "", told).endswith("\\"):
                raise Error(f"The app tells only the start of the formula of {cell.name}.")
            formulas[cell] = "=" + re.sub(r"\\(.)", r"\1", told)
    return formulas

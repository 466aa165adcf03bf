"""Reads a block of a table's cells, with their formulas."""

import re
from typing import NamedTuple

from ...errors import Error, Timeout, UsageError
from ...protocol.locators import Cell
from ...protocol.widgets import ReadCells
from ..core.waits import deadline
from . import acting, content, windows
from .atspi import asking, methods, roles
from .atspi.bus import Bus
from .atspi.grid import NoCell
from .atspi.node import Node, flattened
from .matching import Target
from .reading import texts
from .reading.snapshot import Snapshot
from .reading.tables import Table
from .search import Search

_CELLS_AT_ONCE = 500  # ATK drops a cell 15 s after it has named it, and a slow machine must be done by then

Content = tuple[str, str | None]
"""A cell's text and its formula."""


class _Formula(NamedTuple):
    text: str
    is_cut: bool


def read(search: Search, request: ReadCells) -> list[list[Content]]:
    first, last = request.first, request.last
    snapshot, holder = search.wait()
    rows, columns = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
    table = Table(search.reader.bus, snapshot.scene, table_in(search, holder))
    step = max(1, _CELLS_AT_ONCE // len(columns))
    found: list[Content | None] = []
    try:
        table.cell(*last)  # so that a range that is too large fails at once
        for start in range(0, len(rows), step):
            cells = [cell for row in table.cells(rows[start : start + step], columns) for cell in row]
            found += _read_together(search, snapshot, cells, request)
    except NoCell as reason:
        raise Error(f"{search} {reason}.") from None
    search.reader.bus.prefetched = {}
    in_order = iter(found)
    return [[next(in_order) or _read_alone(search, Cell(y, x), request) for x in columns] for y in rows]


def table_in(search: Search, holder: Target) -> Node:
    inside = flattened([holder]) if isinstance(holder, Node) else []
    tables = [node for node in inside if node.role in roles.COLLECTIONS]
    if not tables or (len(tables) > 1 and tables[0] is not holder):
        raise UsageError(f"{search} is no table, and does not hold just one:{search.listing([holder])}")
    return tables[0]


def _read_together(
    search: Search, snapshot: Snapshot, cells: list[Node], request: ReadCells
) -> list[Content | None]:
    """Return what each cell holds, or None for one that must be read alone."""
    formulas = _formulas(search.reader.bus, cells)
    dropped = _dropped(search.reader.bus, cells)
    found: list[Content | None] = []
    for cell in cells:
        # A cell that tells nothing may show a widget or a drawing, and only its pixels can rule that out.
        is_unseen = cell.bounds.empty and cell.value is None and not (cell.name or cell.children)
        formula = formulas.get(cell) if request.formulas else None
        if is_unseen or cell in dropped or (formula and formula.is_cut):
            found.append(None)
            continue
        try:
            found.append((content.text_of(search, snapshot, cell), formula.text if formula else None))
        except content.UnknownText:
            is_marked = request.untold and cell in formulas
            found.append((request.untold, formula.text if formula else None) if is_marked else None)
    return found


def _read_alone(search: Search, place: Cell, request: ReadCells) -> Content:
    """Read one cell, which may take scrolling to it or selecting it."""
    if not deadline().remaining:
        raise Timeout(f"Too many cells of {search} must be visited to be read in {deadline().seconds:g} s.")
    steps = (*search.steps, place)
    alone = windows.search_for(search.reader, steps, acts=True)
    with acting.action(alone, "seat") as actor:
        found = actor.find(lambda *_: None)
        cell = actor.node_of(found, "read")
        formula = _formulas(search.reader.bus, [cell]).get(cell)
        if formula and formula.is_cut:
            whole = _from_formula_bar(actor, found, formula.text)
            return content.read(alone) if cell.value or not request.untold else request.untold, whole
    return content.read(alone), formula.text if formula else None


def _formulas(bus: Bus, cells: list[Node]) -> dict[Node, _Formula]:
    """Return the formulas that the cells tell, as an attribute in which backslashes escape punctuation.

    An app's bridge may end the attribute at an escaped colon or semicolon, which leaves a lone backslash.
    """
    formulas = {}
    for cell, attributes in asking.each(bus, cells, methods.ATTRIBUTES):
        bus.prefetched[cell.address, methods.ATTRIBUTES] = attributes  # for the text of an empty cell
        if told := (attributes or {}).get("Formula"):
            is_cut = re.sub(r"\\.", "", told).endswith("\\")
            formulas[cell] = _Formula("=" + re.sub(r"\\(.?)", r"\1", told), is_cut)
    return formulas


def _dropped(bus: Bus, cells: list[Node]) -> set[Node]:
    """Return the cells that told no formula because the app no longer knows them."""
    mute = [cell for cell, attributes in asking.each(bus, cells, methods.ATTRIBUTES) if attributes is None]
    return {cell for cell, states in asking.each(bus, mute, methods.STATE) if states is None}


def _from_formula_bar(actor: acting.Actor, found: acting.Found, start: str) -> str:
    """Select the cell, and return the text in a toolbar that starts as its formula does."""
    bus, cell = actor.reader.bus, actor.node_of(found, "read")
    if reason := cell.toolkit.why_not_to_fill(cell, ""):
        raise actor.failure(f"must be selected for its formula to be read, but {reason}", cell)
    actor.focus(found)
    toolbars = [node for node in found.snapshot.nodes if node.role == "toolbar"]
    for _ in actor.reader.ticks(acting.GLANCE_SECONDS):
        # The raw tree is searched, since a formula bar may deny that it shows.
        level = [Node(bar.address, bar.toolkit) for bar in toolbars]
        while level:
            lines = asking.texts(bus, level, texts.WHOLE)
            for node, text in lines:
                if text.removeprefix("{").startswith(start):  # an array formula is in braces
                    return "\n".join(words for each, words in lines if each.parent is node.parent)
            level = [node for node, role in asking.each(bus, level, methods.ROLE) if _may_hold_a_bar(role)]
            level = [
                Node(address, node.toolkit, node)
                for node, children in asking.each(bus, level, methods.CHILDREN)
                for address in filter(None, map(methods.address_in, children or []))
            ]
    raise actor.failure(f"tells only the start of its formula, {start!r}, and no formula bar shows it", cell)


def _may_hold_a_bar(role: int) -> bool:
    return roles.name_of(role) in ("toolbar", "group", "textbox")

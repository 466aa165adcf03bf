"""A table that can be asked for a cell by its row and column, at a cost that its size does not affect."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from seatproxy.actions import Action
from seatproxy.geometry import Rect

from . import asking, methods, roles
from .bus import Address, Bus, Method
from .methods import State
from .node import Node

Position = tuple[int, int]  # row and column, as the toolkit counts them

MOST_COLUMNS = 1024  # that are searched for a header, or for whether they are hidden
_STEP_DOWN, _STEP_ACROSS = 12, 24
_MOST_SKIPPED = 3  # rows or columns so slim that they fall between two steps


class NoCell(LookupError):
    """Says why a table has no such cell, in a clause that can follow the table's name."""


class Grid:
    """AT-SPI's Table interface on one widget. A toolkit's module has a subclass where its tables depart."""

    def __init__(self, bus: Bus, table: Node) -> None:
        self.bus, self.table = bus, table

    @functools.cached_property
    def size(self) -> Position | None:
        """The numbers of rows and columns. None if the widget is no such table."""
        if not asking.offering(self.bus, [self.table], methods.HAS_TABLE):
            return None
        rows, columns = self._ask_all([methods.ROW_COUNT, methods.COLUMN_COUNT])
        return max(0, rows or 0), max(0, columns or 0)

    @functools.cached_property
    def columns(self) -> Sequence[int]:
        """The toolkit's numbers for the columns that are not hidden, in the order of reading."""
        return range(self.size[1] if self.size else 0)

    @functools.cached_property
    def header_rows(self) -> int:
        """How many of the rows that the toolkit counts are headers."""
        return 0

    def cells(self, positions: Sequence[Position]) -> dict[Position, Node]:
        """Return nodes that have only an address and a parent."""
        answers = map(methods.address_in, self._ask_all([methods.cell_at(*each) for each in positions]))
        return {
            (row, column): Node(address, self.table.toolkit, self.table, slot=f"{row},{column}")
            for (row, column), address in zip(positions, answers, strict=True)
            if address
        }

    def headers(self, rows: Iterable[int], columns: Iterable[int]) -> list[Node]:
        """Return the headers of those rows and columns, as `cells` returns cells."""
        return self._nodes({f"column {column}": methods.column_header(column) for column in columns})

    def titles(self) -> list[str]:
        """Return the text of each column's header."""
        columns = self.columns[:MOST_COLUMNS]
        titles = self._ask_all([methods.column_title(column) for column in columns])
        for index, column in enumerate(columns):
            if not titles[index] and (headers := Grid.headers(self, (), [column])):
                titles[index] = self.bus.ask(headers[0].address, methods.NAME)
        return list(map(asking.on_one_line, titles))

    def title_row(self) -> int | None:
        """Return the row whose cells are the columns' headers, if `titles` cannot tell them."""
        return None

    def column_called(self, name: str, titles: list[str]) -> int | None:
        """Return the column that a name stands for, when no header has that name."""
        return None

    def in_view(self) -> tuple[list[int], list[int]]:
        """Return the rows that show, from the top, and the columns, from the left.

        They are found by asking what is at each of a line of points, so rows that a filter hides cost
        nothing.
        """
        view, projection = self.table.bounds, self.table.projection
        if view.empty or not self.size or 0 in self.size:
            return [], []
        left, top = self._corner_of_cells(*projection.from_frame(view.x, view.y))
        right, bottom = projection.from_frame(view.right, view.bottom)
        xs = [*range(left + 2, right - 2, _STEP_ACROSS), right - 2]
        ys = [*range(top + 2, bottom - 2, _STEP_DOWN), bottom - 2]
        # First a point that is on a cell: the edges may have headers, and the middle may be past the last
        # cell.
        for share in (2, 8, 32):
            if down := self._hits([(xs[len(xs) // share], y) for y in ys]):
                _, y = list(down)[len(down) // 2]
                across = self._hits([(x, y) for x in xs])
                return _filled(row for row, _ in down.values()), _filled(n for _, n in across.values())
        return [], []

    def clip_cells(self, cells: list[Node]) -> None:
        """Cut the cells' clips to the part of the table that headers do not cover."""
        if self.table.toolkit.draws_cells and not self.table.bounds.empty:
            area = self._area_of_cells()
            for cell in cells:
                if cell.role not in roles.HEADERS:
                    for node in (cell, *cell.descendants()):
                        node.clip = node.clip.intersection(area)

    def jump(self, wanted: float, now: float, earlier: list[list[Action]]) -> list[Action] | None:
        """Scroll from one share of the table's height to another, and return any input that this takes.

        `earlier` has what this returned before. None means that the wheel must do the rest.
        """
        holders = () if earlier else itertools.islice(asking.lineage(self.bus, self.table.address), 1, 3)
        for child in (each for holder in holders for each in asking.children(self.bus, holder)):
            role, states = self.bus.ask_all([(child, methods.ROLE), (child, methods.STATE)])
            if roles.name_of(role) == "scrollbar" and methods.has_state(states, State.VERTICAL):
                least, most, _ = self.bus.ask_all([(child, each) for each in methods.RANGE])
                if most and self.bus.ask(child, methods.set_number(least + wanted * (most - least))):
                    return []
        return None

    def _area_of_cells(self) -> Rect:
        view, placed = self.table.bounds, [node for node in self.table.children if not node.whole.empty]
        top = max((node.whole.bottom for node in placed if node.role == "columnheader"), default=view.y)
        sides = [node.whole for node in placed if node.role == "rowheader"]
        left = max((side.right for side in sides if side.x < view.center[0]), default=view.x)
        right = min((side.x for side in sides if side.x >= view.center[0]), default=view.right)
        return Rect(left, top, right - left, view.bottom - top)

    def _corner_of_cells(self, left: int, top: int) -> tuple[int, int]:
        """Given the table's corner, return the first point at which the hit test may be trusted."""
        return left, top

    def _hits(self, points: list[tuple[int, int]]) -> dict[tuple[int, int], Position]:
        """Return the position of the cell at each point that has one."""
        answers = self._ask_all([methods.child_at_point(*each, self.table.toolkit.origin) for each in points])
        hits = dict(zip(points, map(methods.address_in, answers), strict=True))
        positions = self._positions(
            [hit for hit in dict.fromkeys(hits.values()) if hit and hit != self.table.address]
        )
        return {point: positions[hit] for point, hit in hits.items() if hit in positions}

    def _positions(self, cells: list[Address]) -> dict[Address, Position]:
        indices = zip(cells, self.bus.ask_all([(cell, methods.INDEX) for cell in cells]), strict=True)
        known = {cell: index for cell, index in indices if index is not None and index >= 0}
        rows = self._ask_all([methods.row_of(index) for index in known.values()])
        columns = self._ask_all([methods.column_of(index) for index in known.values()])
        return {
            cell: (row, column)
            for cell, row, column in zip(known, rows, columns, strict=True)
            if row is not None and column is not None and min(row, column) >= 0
        }

    def _nodes(self, by_slot: dict[str, Method]) -> list[Node]:
        answers = zip(by_slot, map(methods.address_in, self._ask_all(list(by_slot.values()))), strict=True)
        return [Node(found, self.table.toolkit, self.table, slot=slot) for slot, found in answers if found]

    def _ask_all(self, questions: list[Method]) -> list[Any]:
        return self.bus.ask_all([(self.table.address, question) for question in questions])


def position(cell: Node) -> Position | None:
    """Return the row and column of a cell that came from `Grid.cells`."""
    row, comma, column = cell.slot.partition(",")
    return (int(row), int(column)) if comma else None


def _filled(found: Iterable[int]) -> list[int]:
    """Return the numbers without repeats, and with the short runs that are missing between them."""
    numbers = list(dict.fromkeys(found))
    filled = numbers[:1]
    for before, number in itertools.pairwise(numbers):
        skipped = range(before + 1, number)
        filled += [*(skipped if len(skipped) <= _MOST_SKIPPED else ()), number]
    return list(dict.fromkeys(filled))

"""Any cell of a table by its row and column, without reading the others."""

import functools
import re
from collections.abc import Sequence

from seatproxy.protocol.windows import SceneInfo

from . import atspi, grid, office, outline, roles, toolkits, walk
from .calls import Bus
from .node import Node
from .tidy import tidy_below

_MOST_HEADER_ROWS = 4
_HEADERS_AT_ONCE = 8
_LISTED = 20


class NoCell(LookupError):
    """Says why, in a clause that can follow the table's name. A table that is being filled may yet get it."""


class Table:
    """Good for one look. Rows count from 0 under the headers, and columns from 0 among those not hidden."""

    def __init__(self, bus: Bus, scene: SceneInfo, node: Node) -> None:
        self._bus, self._scene, self._node = bus, scene, node
        self._count = grid.size(bus, node)

    @property
    def size(self) -> tuple[int, int]:
        """Rows and columns."""
        if self._count:
            return self._count[0] - self._header_rows, len(self._columns)
        return len(self._listed), max(map(len, self._listed), default=0)

    def in_view(self) -> tuple[range, range]:
        """The rows and columns of which some part shows."""
        if self._count and self._node.toolkit.draws_cells:
            rows, found = grid.in_view(self._bus, self._node, self._count)
            columns = [self._columns.index(column) for column in found if column in self._columns]
        else:
            shown = [
                (self._number_of(row, index), column)
                for index, row in enumerate(self._listed)
                for column, cell in enumerate(row)
                if not cell.bounds.empty
            ]
            rows, columns = [row for row, _ in shown], [column for _, column in shown]
        return _span(rows), _span(columns)

    def column(self, column: int | str) -> int:
        """Its number, given that or its header. A sheet's header is the first cell, or else the letter."""
        if isinstance(column, int):
            return column
        headers = self._headers()
        found = [index for index, header in enumerate(headers) if header == " ".join(column.split())]
        if len(found) > 1:
            raise NoCell(f"has that header on columns {', '.join(map(str, found))}. Give a number")
        if found:
            return found[0]
        if office.is_sheet(self._node) and re.fullmatch("[A-Z]{1,3}", column):
            number = grid.column_number(column)
            if alike := [
                each for index, each in enumerate(headers) if each.upper() == column and index != number
            ]:
                raise NoCell(
                    f"has both a column {column} and a header {outline.quoted(alike[0])}. "
                    f"Spell the header so, or give the number {number}"
                )
            return number
        known = ", ".join(map(outline.quoted, [header for header in headers if header][:_LISTED]))
        raise NoCell(f"has no column {outline.quoted(column)}. Its headers are: {known or 'none'}")

    def cell(self, row: int, column: int | str) -> Node:
        """Placed and read like any other node. Its parent is the table, which need not list it."""
        column, (rows, columns) = self.column(column), self.size
        if not self._count and self._node.note:
            raise NoCell("is cut, and its toolkit cannot be asked for a cell by number. Find it by its text")
        if not (0 <= row < rows and 0 <= column < columns):
            raise NoCell(f"has {rows:,} rows and {columns:,} columns, which count from 0")
        if self._count:
            found = self._read([(row + self._header_rows, self._columns[column])])
        else:
            found = self._listed[row][column:][:1]
        if not found:
            raise NoCell(f"shows no cell in row {row:,} and column {column:,}")
        for pane in self._node.panes if found[0].bounds.empty else ():
            if not (there := Table(self._bus, self._scene, pane).cell(row, column)).bounds.empty:
                there.parent = self._node
                return there
        return found[0]

    @functools.cached_property
    def _columns(self) -> Sequence[int]:
        assert self._count
        return grid.shown_columns(self._bus, self._node, self._count[1])

    @functools.cached_property
    def _header_rows(self) -> int:
        """A web page counts its rows of headers among the others."""
        assert self._count
        if not self._node.toolkit.is_browser:
            return 0
        rows, columns = self._count
        last = grid.cells(
            self._bus, self._node, [(row, columns - 1) for row in range(min(rows, _MOST_HEADER_ROWS))]
        )
        found = self._bus.ask_all([(cell.address, atspi.ROLE) for cell in last.values()])
        return next(
            (row for row, role in enumerate(found) if roles.name_of(role) != "columnheader"), len(found)
        )

    @functools.cached_property
    def _listed(self) -> list[list[Node]]:
        """The cells that the tree has, row by row, where rows are widgets. A list's item is a row of one."""
        rows = [node for node in self._node.descendants() if node.role in ("row", "listitem", "treeitem")]
        rows = [
            row for row in rows if next(n for n in row.lineage() if n.role in roles.COLLECTIONS) is self._node
        ]
        return [
            [each for each in row.children if each.role in ("cell", "rowheader")] or [row]
            for row in rows
            if not any(each.role == "columnheader" for each in row.children)
        ]

    def _number_of(self, row: list[Node], index: int) -> int:
        """The tree may have only the rows that are near those in view."""
        if self._count and self._node.note:
            position = self._bus.ask(row[0].address, atspi.POSITION)
            return position[0] - self._header_rows if position else index
        return index

    def _headers(self) -> list[str]:
        if not self._count:
            return [node.name for node in self._node.descendants() if node.role == "columnheader"]
        columns = self._columns[: grid.MOST_COLUMNS]
        if office.is_sheet(self._node):
            return self._first_row(columns)
        if self._node.toolkit.is_browser or self._node.toolkit is toolkits.OFFICE:
            row = max(0, self._header_rows - 1)
            return [_text(cell) for cell in self._read([(row, each) for each in columns])]
        titles = self._bus.ask_all([(self._node.address, atspi.column_title(column)) for column in columns])
        for index in (index for index, title in enumerate(titles) if not title):
            if header := atspi.address_in(
                self._bus.ask(self._node.address, atspi.column_header(columns[index]))
            ):
                titles[index] = self._bus.ask(header, atspi.NAME)
        return [" ".join((title or "").split()) for title in titles]

    def _first_row(self, columns: Sequence[int]) -> list[str]:
        """Of a sheet, until a run of empty cells. Each costs Calc the more, the farther it has scrolled."""
        texts: list[str] = []
        for start in range(0, len(columns), _HEADERS_AT_ONCE):
            some = grid.cells(
                self._bus, self._node, [(0, each) for each in columns[start:][:_HEADERS_AT_ONCE]]
            )
            found = self._bus.ask_all([(cell.address, atspi.text_up_to(-1)) for cell in some.values()])
            if not any(found):
                break
            texts += [" ".join((text or "").split()) for text in found]
        return texts

    def _read(self, positions: list[grid.Position]) -> list[Node]:
        cells = walk.read_below(
            self._bus, self._scene, list(grid.cells(self._bus, self._node, positions).values())
        )
        grid.keep_clear_of_headers(self._node, cells)
        for cell in cells:
            tidy_below(cell)
        return cells


def _text(cell: Node) -> str:
    return " ".join((cell.words or " ".join(each.words for each in cell.descendants())).split())


def _span(numbers: list[int]) -> range:
    return range(min(numbers), max(numbers) + 1) if numbers else range(0)

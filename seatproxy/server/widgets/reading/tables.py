"""Finds any cell of a table by its row and column, without reading the others."""

import functools

from seatproxy.protocol.windows import SceneInfo

from .. import outline, patterns
from ..atspi import asking, roles
from ..atspi.bus import Bus
from ..atspi.grid import MOST_COLUMNS, NoCell, Position
from ..atspi.node import Node
from .tidy import tidy_below
from .walk import Depth, Walk

_LISTED = 20


class Table:
    """Holds for one look. Rows count from 0 under the headers, and columns from 0 among those not hidden."""

    def __init__(self, bus: Bus, scene: SceneInfo, node: Node) -> None:
        self._bus, self._scene, self._node = bus, scene, node
        self._grid = node.toolkit.grid(bus, node)

    def cell(self, row: int, column: int | str) -> Node:
        """Return the cell, read like any other node. Its parent is the table, which need not list it."""
        grid, column = self._grid, self._number_of(column)
        if grid.size:
            rows, columns = grid.size[0] - grid.header_rows, len(grid.columns)
        elif self._node.gap:
            raise NoCell("is cut, and its toolkit cannot be asked for a cell by number. Find it by its text")
        else:
            rows, columns = len(self._listed), max(map(len, self._listed), default=0)
        if not (0 <= row < rows and 0 <= column < columns):
            raise NoCell(f"has {rows:,} rows and {columns:,} columns, which count from 0")
        found = (
            self._read([(row + grid.header_rows, grid.columns[column])])
            if grid.size
            else self._listed[row][column:]
        )
        if not found:
            raise NoCell(f"shows no cell in row {row:,} and column {column:,}")
        for pane in self._node.panes if found[0].bounds.empty else ():
            if not (there := Table(self._bus, self._scene, pane).cell(row, column)).bounds.empty:
                there.parent = self._node
                return there
        return found[0]

    def cells(self, rows: range, columns: range) -> list[list[Node]]:
        """Return a block of cells, row by row. They are read together."""
        self.cell(rows[-1], columns[-1])  # which raises if the table is smaller
        grid = self._grid
        if grid.size:
            found = self._read([(row + grid.header_rows, grid.columns[n]) for row in rows for n in columns])
        else:
            found = [cell for row in rows for cell in self._listed[row][columns.start : columns.stop]]
        if missing := len(rows) * len(columns) - len(found):
            raise NoCell(f"does not describe {missing:,} of those cells. They may be hidden or merged")
        return [found[start : start + len(columns)] for start in range(0, len(found), len(columns))]

    def _number_of(self, column: int | str) -> int:
        if isinstance(column, int):
            return column
        titles, wanted = self._titles(), patterns.composed(asking.on_one_line(column))
        found = [index for index, title in enumerate(titles) if patterns.composed(title) == wanted]
        if len(found) > 1:
            raise NoCell(f"has that header on columns {', '.join(map(str, found))}. Give a number")
        if (number := found[0] if found else self._grid.column_called(column, titles)) is not None:
            return number
        known = ", ".join(map(outline.quoted, list(filter(None, titles))[:_LISTED]))
        raise NoCell(f"has no column {outline.quoted(column)}. Its headers are: {known or 'none'}")

    def _titles(self) -> list[str]:
        if not self._grid.size:
            return [node.name for node in self._node.descendants() if node.role == "columnheader"]
        if (row := self._grid.title_row()) is None:
            return self._grid.titles()
        cells = self._read([(row, column) for column in self._grid.columns[:MOST_COLUMNS]])
        return [
            asking.on_one_line(c.words or " ".join(each.words for each in c.descendants())) for c in cells
        ]

    @functools.cached_property
    def _listed(self) -> list[list[Node]]:
        """The cells that the tree has, row by row, where rows are widgets. A list's item is a row of one."""
        return [
            [each for each in row.children if each.role in ("cell", "rowheader")] or [row]
            for row in self._node.descendants()
            if row.role in ("row", "listitem", "treeitem")
            if next(each for each in row.lineage() if each.role in roles.COLLECTIONS) is self._node
            if not any(each.role == "columnheader" for each in row.children)
        ]

    def _read(self, positions: list[Position]) -> list[Node]:
        cells = Walk(self._bus, self._scene, Depth.WHOLE).below(list(self._grid.cells(positions).values()))
        self._grid.clip_cells(cells)
        for cell in cells:
            tidy_below(cell)
        return cells

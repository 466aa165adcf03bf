"""The addresses of a table's cells, as a spreadsheet writes them, and what is read from cells."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Self

from ..errors import UsageError

MOST_CELLS = 100_000
MOST_WRITTEN = 5000
UNTOLD = "#UNTOLD"
_ADDRESS = re.compile(r"\$?([A-Za-z]{1,3})\$?([1-9][0-9]{0,8})")


class CellText(str):
    """The text that a cell shows. It is a string that also has the cell's formula."""

    formula: str | None
    """Such as "=SUM(A1:A3)". None if the cell has none."""

    def __new__(cls, text: str, formula: str | None = None) -> Self:
        cell = super().__new__(cls, text)
        cell.formula = formula
        return cell


def position_of(address: object) -> tuple[int, int]:
    """Return the row and the column of an address such as "C20". Both count from 0."""
    if not (isinstance(address, str) and (parts := _ADDRESS.fullmatch(address))):
        raise UsageError(f"{address!r:.80} is not the address of a cell, such as 'C20'.")
    column = 0
    for letter in parts[1].upper():
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(parts[2]) - 1, column - 1


def corners(area: object) -> tuple[tuple[int, int], tuple[int, int]]:
    """Return the positions of the top left and the bottom right cell of a range such as "A1:C20"."""
    if not isinstance(area, str):
        raise UsageError(f"A range of cells is a string such as 'A1:C20', not {area!r:.80}.")
    rows, columns = zip(*map(position_of, area.split(":", 1)), strict=True)
    count = (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1)
    if count > MOST_CELLS:
        raise UsageError(f"{area} has {count:,} cells, and one call reads at most {MOST_CELLS:,}.")
    return (min(rows), min(columns)), (max(rows), max(columns))


def as_tsv(rows: Sequence[Sequence[str]], *, formulas: bool = False) -> str:
    """Return the rows as lines of tab-separated texts. One with a tab, a newline or a quote is quoted."""
    lines = io.StringIO()
    texts = ([(formulas and getattr(cell, "formula", None)) or cell for cell in row] for row in rows)
    csv.writer(lines, "excel-tab", lineterminator="\n").writerows(texts)
    return lines.getvalue().removesuffix("\n")


def rows_of(rows: object) -> list[list[str]]:
    """Return the texts to write, given as rows or as tab-separated lines. An empty line is an empty cell."""
    if isinstance(rows, str):
        try:
            lines = csv.reader(io.StringIO(rows, newline=""), "excel-tab", strict=True)
            rows = [line or [""] for line in lines]
        except csv.Error as error:
            reason = str(error).replace("\t", "\\t")
            raise UsageError(f"Line {lines.line_num} of the tab-separated text: {reason}.") from None
    if not (isinstance(rows, list | tuple) and all(isinstance(row, list | tuple) for row in rows)):
        raise UsageError("The cells must be tab-separated text, or a list of rows that are lists of strings.")
    if not 0 < (count := len(rows) * max(map(len, rows), default=0)) <= MOST_WRITTEN:
        raise UsageError(f"One call writes a range of 1 to {MOST_WRITTEN:,} cells, not {count:,}.")
    return [list(row) for row in rows]

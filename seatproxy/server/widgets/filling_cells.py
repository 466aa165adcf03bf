"""Writes a block of a table's cells: a spreadsheet's by pasting each row, and any other's cell by cell."""

import re

from ...actions import Key
from ...errors import Error, NotDelivered, Timeout, UsageError
from ...protocol.locators import Cell
from ...protocol.requests import Paste
from ...protocol.widgets import FillCells
from ...protocol.windows import ActivateWindow, Describe
from ..core.waits import deadline
from . import aiming, cells, filling, numbers, windows
from .acting import Actor, Found, effect_seconds
from .atspi import methods
from .atspi.grid import NoCell
from .atspi.methods import State
from .atspi.node import Node, flattened
from .reading.tables import Table
from .reading.walk import Depth


def fill(actor: Actor, request: FillCells) -> None:
    """Write the rows from top to bottom. If one fails, the error says how many were written before it."""
    (top, left), rows = request.first, request.rows
    if any(character in text for row in rows for text in row for character in "\t\r\n"):
        raise UsageError("A cell's text may not have a tab or a newline. Nothing was written.")
    writer = _Writer(actor, actor.find(aiming.behind_modal), left)
    try:
        writer.table.cells(range(top, top + len(rows)), range(left, left + max(map(len, rows))))
    except NoCell as reason:
        raise Error(f"{actor.search} {reason}. Nothing was written.") from None
    for done, texts in enumerate(rows):
        try:
            if not deadline().remaining:
                raise Timeout(f"{actor.search} was not filled within {deadline().seconds:g} s.")
            writer.write(top + done, texts)
        except (NotDelivered, Timeout) as error:
            raise type(error)(f"{done:,} of {len(rows):,} rows were written. {error}") from None
    writer.leave()


class _Writer:
    """Writes rows that start in the column `left`, while an action holds the input."""

    def __init__(self, actor: Actor, found: Found, left: int) -> None:
        self._actor, self._bus, self._scene, self._left = actor, actor.reader.bus, found.snapshot.scene, left
        self.table = Table(self._bus, self._scene, cells.table_in(actor.search, found.target))
        self._cursor_row: int | None = None

    def write(self, row: int, texts: list[str]) -> None:
        if not texts:
            return
        first = self.table.cell(row, self._left)
        if (line := first.toolkit.text_to_paste(first, texts)) is None:
            return self._fill_each(row, texts)
        self._select(row, first)
        if line:
            self._actor.seat.call(Paste(line))
        else:
            self._actor.seat.perform(Key("Delete"))
        self._await_texts(row, texts)

    def leave(self) -> None:
        """Move the cursor on, as Enter does. The current cell may go on telling its earlier text."""
        if self._cursor_row is not None:
            self._actor.seat.perform(Key("Down"))

    def _fill_each(self, row: int, texts: list[str]) -> None:
        for column, text in enumerate(texts, self._left):
            steps = (*self._actor.search.steps, Cell(row, column))
            actor = self._actor.on(windows.search_for(self._actor.reader, steps, acts=True))
            found = actor.find(filling.unfillable)
            if (cell := actor.node_of(found, "filled")).words != text:
                filling.fill(actor, found, filling.field_of(actor, cell), text)

    def _select(self, row: int, cell: Node) -> None:
        """Put the cursor on the row's first cell by keys, and wait until that has the focus."""
        actor, came_from, self._cursor_row = self._actor, self._cursor_row, row

        def has_focus(seconds: float) -> bool:
            return any(
                self.table.cell(row, self._left).has(State.FOCUSED) for _ in actor.reader.ticks(seconds)
            )

        if came_from is None:
            self._take_keyboard(cell)
        elif came_from == row - 1:
            actor.seat.perform(Key("Down"))  # which is quicker, but skips a hidden row
            if has_focus(0):
                return
        actor.seat.perform(*cell.toolkit.scroll_to(self._bus, cell) or ())
        if not has_focus(effect_seconds()):
            raise actor.failure("has a cell that could not be selected", cell)

    def _take_keyboard(self, cell: Node) -> None:
        """Make sure that keys go to the table's window, and join no text that is being typed there."""
        if reason := cell.toolkit.why_not_to_fill(cell, ""):
            raise self._actor.failure(f"was not filled: {reason}", cell)
        self._actor.close_menus()
        place = cell.window.projection.place
        if place and not any(each.active and each.id == place.window_id for each in self._scene.windows):
            self._actor.seat.call(ActivateWindow(place.window_id))

    def _await_texts(self, row: int, texts: list[str]) -> None:
        """Wait until each cell has taken its text. Raises if one has not, or if the app opens a dialog."""
        actor = self._actor
        for _ in actor.reader.ticks(effect_seconds()):
            if len(actor.seat.call(Describe()).windows) > len(self._scene.windows):
                dialog = actor.search.listing(flattened(actor.reader.look(Depth.CONTROLS).toplevels[-1:]))
                raise NotDelivered(f"The app answered the next row with a dialog:{dialog}")
            [now] = self.table.cells(range(row, row + 1), range(self._left, self._left + len(texts)))
            if not (wrong := [n for n, text in zip(now, texts, strict=True) if not self._has_taken(n, text)]):
                return
        raise NotDelivered(f"These cells did not take their text:{actor.search.listing(wrong)}")

    def _has_taken(self, cell: Node, text: str) -> bool:
        """Return whether the cell holds the text, or what a spreadsheet makes of it."""
        if cell.toolkit.has_formula(self._bus, cell):
            return text.startswith(("=", "+", "-"))
        if cell.words.casefold() in (text.casefold(), text.removeprefix("'").casefold()):  # as with TRUE
            return True
        if not (re.search(r"\d", text) and re.search(r"\d", cell.words)):
            return False
        number = numbers.parse(text, numbers.decimal_sign(self._actor.seat.env))
        # A date or an amount is shown in the cell's own format, and cannot be compared.
        return number is None or numbers.same(float(number), self._bus.ask(cell.address, methods.NUMBER) or 0)

"""Putting text or a number into a field, a cell or a slider, and reading it back."""

import contextlib
import math
import re
import time

from ...actions import Action, Click, Key, Move, Text
from ...errors import NotDelivered, UsageError
from ...protocol.requests import Capture
from ...protocol.widgets import Outcome, Route
from . import reach
from .atspi import acts, atspi, office, roles, texts, toolkits
from .atspi.atspi import State
from .atspi.node import Node
from .delivery import GLANCE_SECONDS, Delivery, effect_seconds
from .sightings import differ, is_sighting
from .widgets import Snapshot

_GTK = (toolkits.GTK2, toolkits.GTK3, toolkits.GTK4)
_MOST_STEPS = 1000
_ONE_LINE = 56  # logical pixels: a taller field takes several
_SELECT_ALL = [Key(key) for key in ("End", "ctrl+End", "shift+Home", "ctrl+shift+Home")]  # Tk has no ctrl+a
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?")


class Editing(Delivery):
    def field(self) -> tuple[Snapshot, Node]:
        """Of a combo box, a spin button or a cell that has one, its entry."""
        snapshot, node = self.search.wait(reach.unfillable)
        if node.role in ("combobox", "spinbutton", *roles.ITEMS):
            node = next((n for n in node.descendants() if n.editable and n.role == "textbox"), node)
        if node.role == "document" and node.toolkit is toolkits.OFFICE:
            raise UsageError(
                f"{self.search} is a whole document. Fill a paragraph or a cell, or click in it and type."
            )
        if not (node.editable or node.role in ("spinbutton", *roles.ITEMS) or is_sighting(node)):
            raise UsageError(f"{self.search} is not a field that takes text:{self.search.listing([node])}")
        return snapshot, node

    def fill(self, snapshot: Snapshot, node: Node, text: str) -> Outcome:
        if is_sighting(node):
            return self._fill_by_sight(snapshot, node, text)
        if node.role in roles.ITEMS:
            return self._fill_cell(snapshot, node, text)
        texts.read_values(self.bus, [node], texts.WHOLE)
        before, route = node.value, self._enter(snapshot, node, text)
        self._read_back(node, before, text)
        is_completed = text and node.words.startswith(text) and not _holds(node, text)
        if is_completed and route == "seat" and not _spinner_of(node) and self._has_focus(node):
            self.seat.perform(Key("Delete"))  # what the app has offered after the caret
            self._read_back(node, before, text)
        if _spinner_of(node) and text and not _holds(node, text):
            made = node.value
            self._put_back(snapshot, node, before)
            state = "is as it was" if node.value == before else "stays changed"
            raise self.failure(f"did not accept that value. It made {made!r} of it, and {state}", node)
        return Outcome(route, not node.is_password and _holds(node, text))

    def set_value(self, value: float) -> Outcome:
        snapshot, node = self.search.wait(reach.unusable)
        least, most, now = self.bus.ask_all([(node.address, each) for each in atspi.RANGE])
        if node.role not in ("slider", "spinbutton"):
            raise UsageError(f"{self.search} is no slider or spin button:{self.search.listing([node])}")
        if least is not None and most is not None and least < most and not least <= value <= most:
            raise UsageError(f"{self.search} goes from {least:g} to {most:g}, and so not to {value:g}.")
        if node.role == "spinbutton" and self.policy != "semantic":
            outcome = self.fill(*self.field(), f"{value:.15g}")
        elif self.may_ask_toolkit(snapshot, node) and self.bus.ask(node.address, atspi.set_number(value)):
            self.acted_on(node)
            outcome = Outcome("semantic", self._number_comes_to(node, value))
        else:
            outcome = Outcome("semantic", False)
        if not outcome.verified and node.role == "slider" and now is not None:
            outcome = self._step_to(snapshot, node, value)
        if not outcome.verified:
            texts.read(self.bus, [node])
            raise self.failure(f"did not come to {value:g}", node)
        return outcome

    def _put_back(self, snapshot: Snapshot, node: Node, before: str | None) -> None:
        """A spin button makes some number of any text, such as 125 of "12.5"."""
        if before is not None and (made := node.value) != before:
            with contextlib.suppress(NotDelivered):
                self._enter(snapshot, node, before)
                self._read_back(node, made, before)

    def _read_back(self, node: Node, before: str | None, text: str) -> None:
        changed_at = math.inf

        def decided() -> bool:
            nonlocal changed_at
            texts.read_values(self.bus, [node], texts.WHOLE)
            changed_at = min(changed_at, math.inf if node.value == before else time.monotonic())
            return node.is_password or _holds(node, text) or time.monotonic() > changed_at + GLANCE_SECONDS

        if self.comes_to(node, decided, effect_seconds()) is False and node.value == before:
            raise self.failure("did not take the text", node)

    def _enter(self, snapshot: Snapshot, node: Node, text: str) -> Route:
        """GTK tells the app of text that is set as of text that is typed. Qt tells the two apart."""
        in_spinner, lines = _spinner_of(node) is not None, node.has(State.MULTI_LINE)
        typeable = "\t" not in text and (lines or "\n" not in text)
        same = not in_spinner and (lines or node.toolkit in _GTK)
        suits = self.policy == "semantic" or same or not typeable
        if suits and self.may_ask_toolkit(snapshot, node) and self._set_text(snapshot, node, text):
            return "semantic"
        self.refuse_seat("does not let its text be set", node)
        if node.role not in roles.FIELDS and node.parent and node.parent.editable:
            raise self.failure(
                "is part of a longer text, which keys would replace whole. Nothing was typed", node
            )
        if lines and ("\n" in text or "\t" in text) and self.policy == "auto" and not node.toolkit.is_browser:
            self._paste(snapshot, node, text)
            return "seat"
        self._refuse_untypeable(text, lines)
        self.focus(snapshot, node, by_click=True)
        # A spin button takes in its text as it loses the focus. Enter would also close its dialog.
        self.seat.perform(Key("ctrl+a"), *_replacing(text), *[Key("Tab")] * in_spinner)
        return "seat"

    def _paste(self, snapshot: Snapshot, node: Node, text: str) -> None:
        """Were lines typed, an editor would indent them, close their brackets and complete their words."""
        self.focus(snapshot, node, by_click=True)
        if node.value != text:
            with self.seat.on_clipboard(text):
                self.seat.perform(Key("ctrl+a"), Key("ctrl+v"))
                self._read_back(node, node.value, text)

    def _set_text(self, snapshot: Snapshot, node: Node, text: str) -> bool:
        if not acts.takes_text(self.bus, node):
            return False
        if self.policy == "semantic" or node.whole.empty:
            self.bus.ask(node.address, atspi.GRAB_FOCUS)
        else:
            self.focus(snapshot, node)
        before = node.value
        if not acts.set_text(self.bus, node, text):
            return False
        if _spinner_of(node) and (number := _number(text)) is not None:
            self.bus.ask(node.address, atspi.set_number(number))
        self.acted_on(node)
        texts.read_values(self.bus, [node], texts.WHOLE)
        return node.is_password or node.value != before or before == text

    def _fill_cell(self, snapshot: Snapshot, node: Node, text: str) -> Outcome:
        self._refuse_untypeable(text, False)
        before, is_sheet = node.words, office.is_sheet_cell(node)
        table = next(each for each in node.lineage() if each.role in roles.COLLECTIONS)
        if is_sheet and office.is_being_edited(table):  # the text would join what is typed there
            raise self.failure("was not filled: a cell is being edited. Press Enter or Escape first", node)
        self.seat.perform(Click(*self.aim(snapshot, node)))
        if is_sheet:  # Typing replaces the content, and Delete drops a completion that Calc offers.
            self.seat.perform(*([Text(text), Key("Delete"), Key("Enter")] if text else [Key("Delete")]))
        elif node.toolkit is toolkits.OFFICE and any(map(office.is_text_document, node.lineage())):
            if node.value:  # in an empty cell of Writer's, ctrl+a would select the whole table
                self.seat.perform(Key("ctrl+a"), Key("BackSpace"))
            self.seat.perform(Text(text), Key("Delete"))
        else:
            self._open_editor(table, self.search.wait()[1])
            self.seat.perform(Key("ctrl+a"), *_replacing(text), Key("Delete"))
            self.seat.call(Capture(wait_for_window=False))
            self.seat.close_menus()  # a list of completions would take the Enter
            self.seat.perform(Key("Enter"))
        for now in self.search.again(node, effect_seconds()):
            if not now and (objection := self._new_dialog(snapshot)):
                raise NotDelivered(f"The app answered the text for {self.search} with a dialog:{objection}")
            if not now or now.words != before or _holds(now, text):
                return Outcome("seat", bool(now and _holds(now, text)))
            if is_sheet and text.startswith("=") and acts.has_formula(self.bus, now):
                return Outcome("seat", False)  # whose result is what was there
        raise self.failure("did not take the text", now or node)

    def _new_dialog(self, before: Snapshot) -> str:
        """Its widgets, for an error message."""
        known, now = {each.key for each in before.toplevels}, next(self.search.snapshots(0))
        dialogs = [
            each for each in now.toplevels if each.role in ("alert", "dialog") and each.key not in known
        ]
        return self.search.listing([node for each in dialogs for node in (each, *each.descendants())])

    def _open_editor(self, table: Node, cell: Node) -> None:
        """No toolkit lists the editor. The table loses the focus to it or, if it never says, changes."""
        if not cell.toolkit.draws_cells or cell.toolkit is toolkits.OFFICE:
            raise self.failure("cannot be edited in place, so nothing was typed", cell)
        before = self.seat.pixels(cell.bounds)
        had_focus = self.comes_to(table, lambda: table.has(State.FOCUSED), 0)
        if cell.toolkit not in _GTK:
            self.seat.perform(Key("F2"))
        elif had_focus:  # A second click opens it. GTK's key would open the row if the cell cannot be edited.
            self.seat.perform(Click(*reach.centre(cell)))
        else:  # it was the current cell already
            return

        def is_open() -> bool:
            return not table.has(State.FOCUSED) if had_focus else self.seat.pixels(cell.bounds) != before

        if not self.comes_to(table, is_open, effect_seconds()):
            raise self.failure("opened no editor, so nothing was typed", cell)

    def _fill_by_sight(self, snapshot: Snapshot, node: Node, text: str) -> Outcome:
        sightings, ticks = self.search.widgets.sightings, self.search.widgets.ticks
        node.is_password = True  # until its text has shown
        if not (field := sightings.field_of(node)):
            raise self.failure("is not in a field, nor the label of one, so nothing was typed", node)
        self._refuse_untypeable(text, field.bounds.height > _ONE_LINE * snapshot.scene.scale)
        self.seat.perform(Move(*(point := self.aim(snapshot, field))))
        idle = self.seat.pixels(field.bounds)
        self.seat.perform(Click(*point))
        clicked = self.seat.pixels(field.bounds)
        self.seat.perform(*_SELECT_ALL)
        # With no caret or selection here, the text would go to whatever has the focus.
        if all(idle == clicked == self.seat.pixels(field.bounds) for _ in ticks(effect_seconds())):
            raise self.failure("has a field that did not take the focus, so nothing was typed", field)
        selected = sightings.pixels(field)
        self.seat.perform(*_replacing(text))
        for _ in ticks(effect_seconds()):
            if (verified := sightings.reads(field, text)) or differ(selected, sightings.pixels(field)):
                node.is_password = not verified
                return Outcome("seat", verified)
        raise self.failure("has a field that did not take the text", field)

    def _refuse_untypeable(self, text: str, lines: bool) -> None:
        if "\t" in text or ("\n" in text and not lines):
            raise NotDelivered(
                f"The text for {self.search} has a tab or a newline, which typed would leave or submit "
                "the field. Nothing was typed."
            )

    def _number_comes_to(self, node: Node, value: float) -> bool:
        return bool(self.comes_to(node, lambda: _same(self._number_of(node), value), GLANCE_SECONDS))

    def _number_of(self, node: Node) -> float:
        number = self.bus.ask(node.address, atspi.NUMBER)
        return math.nan if number is None else float(number)

    def _step_to(self, snapshot: Snapshot, node: Node, value: float) -> Outcome:
        """By the arrow keys. The first step tells how far one goes, and which way."""
        self.refuse_seat("does not let its value be set", node)
        self.focus(snapshot, node)
        for key, opposite in (("Right", "Left"), ("Left", "Right"), ("Up", "Down"), ("Down", "Up")):
            start = self._number_of(node)
            self.seat.perform(Key(key))
            if self.comes_to(node, lambda: self._number_of(node) != start, GLANCE_SECONDS):  # noqa: B023
                now = self._number_of(node)
                steps = round((value - now) / (now - start))
                self.seat.perform(*[Key(key if steps > 0 else opposite)] * min(abs(steps), _MOST_STEPS))
                break
        return Outcome("seat", self._number_comes_to(node, value))


def _replacing(text: str) -> list[Action]:
    return [Text(text) if text else Key("BackSpace")]


def _spinner_of(node: Node) -> Node | None:
    return next((each for each in (node, node.parent) if each and each.role == "spinbutton"), None)


def _holds(node: Node, text: str) -> bool:
    """A number may be shown with more digits, or with its unit. In a cell, "007" is no number but a code."""
    if node.words == text:
        return True
    shown, wanted = _NUMBER.search(node.words), _number(text)
    is_amount = node.role in roles.ITEMS and _number(node.words) is not None and not re.match(r"0\d", text)
    is_numeric = _spinner_of(node) or is_amount
    return bool(is_numeric and shown and wanted is not None and _same(_number(shown[0]) or 0, wanted))


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _same(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-6, abs_tol=1e-9)

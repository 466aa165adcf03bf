"""Puts text into a field or a cell, and reads it back."""

import contextlib
import math
import re
import time

from ...actions import Action, Click, Key, Text
from ...errors import NotDelivered, UsageError
from ...geometry import Rect
from ...protocol.requests import Paste
from ...protocol.widgets import Outcome, Route
from . import aiming, numbers, semantic
from .acting import GLANCE_SECONDS, Actor, Effect, Found, effect_seconds
from .atspi import asking, methods, roles
from .atspi.methods import State
from .atspi.node import Node, flattened
from .matching import Target
from .reading import texts
from .reading.snapshot import Snapshot
from .reading.walk import Depth


def unfillable(snapshot: Snapshot, target: Target) -> str | None:
    is_read_only = isinstance(target, Node) and target.role == "textbox" and not target.editable
    return aiming.unusable(snapshot, target) or ("read-only" if is_read_only else None)


def field_of(actor: Actor, node: Node) -> Node:
    """Return the widget that takes the text: that one, or its entry if it has one."""
    if node.role in ("combobox", "spinbutton", *roles.ITEMS):
        node = next((each for each in node.descendants() if each.editable and each.role == "textbox"), node)
    if node.role == "document" and not node.toolkit.fills_documents:
        raise UsageError(
            f"{actor.search} is a whole document. Fill a paragraph or a cell, or click in it and type."
        )
    if not (node.editable or node.role in ("spinbutton", *roles.ITEMS)):
        raise actor.misuse("is not a field that takes text", node)
    return node


def fill(actor: Actor, found: Found, field: Node, text: str) -> Outcome:
    """Replace the text of `field`, which is the widget that was found or a part of it."""
    if reason := field.toolkit.why_not_to_fill(field):
        raise actor.failure(f"was not filled: {reason}", field)
    if field.role in roles.ITEMS:
        return _fill_cell(actor, found, field, text)
    return _Field(actor, found, field).fill(text)


def text_in(actor: Actor, field: Node) -> str:
    """Read all of the field's text anew."""
    texts.read_value(actor.reader.bus, field)
    return field.value or ""


def decimal_sign(actor: Actor, field: Node) -> str:
    """Return the sign that the field writes its number with, or else that of the app's locale."""
    spinner = _spinner_of(field) or field
    texts.read_decimal_signs(actor.reader.bus, [spinner], numbers.decimal_sign(actor.seat.env))
    return spinner.decimal_sign


def refuse_untypeable(actor: Actor, text: str, *, takes_lines: bool) -> None:
    if "\t" in text or ("\n" in text and not takes_lines):
        raise NotDelivered(
            f"The text for {actor.search} has a tab or a newline, which typed would leave or submit "
            "the field. Nothing was typed."
        )


def replacing(text: str) -> Action:
    """Return the input that puts the text in place of what is selected."""
    return Text(text) if text else Key("BackSpace")


class _Field:
    def __init__(self, actor: Actor, found: Found, node: Node) -> None:
        self._actor, self._node, self._bus = actor, node, actor.reader.bus
        self._found: Found | None = found
        self._is_spinner = _spinner_of(node) is not None
        texts.read_value(self._bus, node)
        self._sign = decimal_sign(actor, node) if self._is_spinner else "."
        # A date or a time, whose numbers are each edited in a section of their own.
        self._has_sections = (
            self._is_spinner
            and bool(re.search(r"\d\D+\d", node.words))
            and numbers.find(node.words, self._sign) is None
        )

    def fill(self, text: str) -> Outcome:
        node, before = self._node, self._node.value
        route = self._enter(text)
        self._read_back(before, text)
        is_completed = text and node.words.startswith(text) and not self._holds(text)
        if is_completed and route == "seat" and not self._is_spinner and self._actor.has_focus(node):
            self._actor.seat.perform(Key("Delete"))  # what the app has offered after the caret
            self._read_back(before, text)
        if self._is_spinner and text and not self._holds(text):
            made = node.value
            self._put_back(before)
            state = "is as it was" if node.value == before else "stays changed"
            raise self._actor.failure(f"did not accept that value. It made {made!r} of it, and {state}", node)
        return Outcome(route, False) if node.is_password else Outcome(route, self._holds(text), node.value)

    def _put_back(self, before: str | None) -> None:
        """A spin button makes some number of any text, such as 125 of "12.5"."""
        if before is not None and (made := self._node.value) != before:
            with contextlib.suppress(NotDelivered):
                self._enter(before)
                self._read_back(made, before)

    def _enter(self, text: str) -> Route:
        actor, node, toolkit = self._actor, self._node, self._node.toolkit
        takes_lines = node.has(State.MULTI_LINE)
        is_typeable = "\t" not in text and (takes_lines or "\n" not in text)
        is_as_good = not self._is_spinner and (takes_lines or toolkit.set_text_is_typed)
        may_set = actor.policy == "semantic" or (actor.policy == "auto" and (is_as_good or not is_typeable))
        if may_set and semantic.takes_text(self._bus, node) and self._set_text(text):
            return "semantic"
        actor.refuse_seat("does not let its text be set", node)
        if node.role not in roles.FIELDS and node.parent and node.parent.editable:
            raise actor.failure(
                "is part of a longer text, which keys would replace whole. Nothing was typed", node
            )
        if (
            takes_lines
            and re.search("[\t\n]", text)
            and actor.policy == "auto"
            and toolkit.alters_typed_lines
        ):
            self._focus()
            if node.value != text:
                actor.seat.perform(Key("ctrl+a"))
                actor.seat.call(Paste(text))
            return "seat"
        refuse_untypeable(actor, text, takes_lines=takes_lines)
        self._focus()
        if self._has_sections and text:
            self._paste_into_sections(text)
            return "seat"
        actor.seat.perform(Key("ctrl+a"), replacing(text))
        if self._is_spinner:  # it takes in its text as it loses the focus. Enter would also close its dialog
            actor.seat.perform(Key("Tab"))
        return "seat"

    def _paste_into_sections(self, text: str) -> None:
        """Replace all the sections at once. Typed, a day would be refused while the old month lacks it."""
        actor, node = self._actor, self._node
        actor.seat.perform(Key("ctrl+a"))
        actor.seat.call(Paste(text))
        for _ in _parts(text):  # Tab goes through the sections, and the text counts once it leaves the last
            actor.seat.perform(Key("Tab"))
            if actor.wait_for(node, lambda: not actor.has_focus(node), 0) is not Effect.NOT_MADE:
                break

    def _focus(self) -> None:
        """Click in the field, unless it has the focus."""
        actor, node, (found, self._found) = self._actor, self._node, (self._found, None)
        if actor.has_focus(node):
            return actor.seat.mark(node.bounds)

        def spot_of(holder: Node) -> Rect:
            return aiming.spot_of(
                next((each for each in flattened([holder]) if each.key == node.key), holder)
            )

        actor.seat.perform(Click(*actor.aim(found, spot_of=spot_of)[1]))
        actor.require_focus(node)

    def _set_text(self, text: str) -> bool:
        """Set it through the toolkit, and return whether that had an effect."""
        node, reader, before = self._node, self._actor.reader, self._node.value
        if self._actor.policy == "semantic":
            semantic.call(reader, node, methods.GRAB_FOCUS)
        else:
            self._focus()
        requests = [methods.set_text(text), methods.set_caret(len(text))]
        if self._is_spinner and (number := numbers.parse(text, self._sign)) is not None:
            requests.append(methods.set_number(float(number)))
        if not semantic.call(reader, node, *requests):
            return False
        texts.read_value(self._bus, node)
        return node.is_password or node.value != before or before == text

    def _read_back(self, before: str | None, text: str) -> None:
        """Wait until the field holds the text, or has held some other new text for a while."""
        node, changed_at = self._node, math.inf

        def is_decided() -> bool:
            nonlocal changed_at
            texts.read_value(self._bus, node)
            changed_at = min(changed_at, math.inf if node.value == before else time.monotonic())
            return node.is_password or self._holds(text) or time.monotonic() > changed_at + GLANCE_SECONDS

        if (
            self._actor.wait_for(node, is_decided, effect_seconds()) is Effect.NOT_MADE
            and node.value == before
        ):
            raise self._actor.failure("did not take the text", node)

    def _holds(self, text: str) -> bool:
        """A spin button may show its number with more digits, in groups, or with its unit."""
        if self._node.value == asking.with_newlines(text):
            return True
        if self._has_sections:
            return _parts(self._node.words) == _parts(text)
        if not self._is_spinner or (wanted := numbers.parse(text, self._sign)) is None:
            return False
        return wanted == numbers.find(self._node.words, decimal_sign(self._actor, self._node))


def _fill_cell(actor: Actor, found: Found, cell: Node, text: str) -> Outcome:
    refuse_untypeable(actor, text, takes_lines=False)
    seat, toolkit, before = actor.seat, cell.toolkit, cell.words
    known_windows = {each.key for each in found.snapshot.toplevels}
    found, point = actor.aim(found)
    cell = actor.node_of(found, "filled")
    seat.perform(Click(*point))
    if keys := toolkit.keys_to_fill(cell, text):
        _refuse_if_another_field_has_focus(actor, cell)
        actor.undo.append(lambda: seat.perform(Key("Escape")))
        seat.perform(*keys)
    else:
        _open_editor(actor, cell)
        actor.undo.append(lambda: seat.perform(Key("Escape")))
        seat.perform(Key("ctrl+a"), replacing(text), Key("Delete"))
        actor.close_menus()  # a list of completions would take the Enter
        seat.perform(Key("Enter"))
    actor.undo.pop()
    for now in actor.search.again(cell, effect_seconds()):
        is_as_asked = bool(now and _cell_holds(now.words, text, numbers.decimal_sign(seat.env)))
        if not is_as_asked and (objection := _new_dialogs(actor, known_windows)):
            raise NotDelivered(f"The app answered the text for {actor.search} with a dialog:{objection}")
        if not now:
            return Outcome("seat", False)
        is_formula = text.startswith("=") and toolkit.has_formula(actor.reader.bus, now)  # of any result
        if is_as_asked or now.words != before or is_formula:
            return Outcome("seat", is_as_asked, now.words)
    raise actor.failure("did not take the text", now or cell)


def _cell_holds(shown: str, text: str, sign: str) -> bool:
    """A number may be shown with more or fewer digits. But "007" is a code, and no number."""
    wanted = None if re.match(r"0\d", text) else numbers.parse(text, sign)
    return shown == text or (wanted is not None and wanted == numbers.parse(shown, sign))


def _open_editor(actor: Actor, cell: Node) -> None:
    """No toolkit lists the editor.

    The table loses the focus to it or, if it never has that, the cell changes.
    """
    seat, table = actor.seat, next(each for each in cell.lineage() if each.role in roles.COLLECTIONS)
    had_focus = actor.wait_for(table, lambda: table.has(State.FOCUSED), 0) is Effect.MADE
    if (opening := cell.toolkit.opening_editor(cell)) is None or not cell.toolkit.draws_cells:
        raise actor.failure("cannot be edited in place, so nothing was typed", cell)
    if not had_focus:
        _refuse_if_another_field_has_focus(actor, cell)
    if not opening:
        return
    before = seat.pixels(cell.bounds)
    seat.perform(*opening)

    def is_open() -> bool:
        return not table.has(State.FOCUSED) if had_focus else seat.pixels(cell.bounds) != before

    if actor.wait_for(table, is_open, effect_seconds()) is not Effect.MADE:
        raise actor.failure("opened no editor, so nothing was typed", cell)


def _refuse_if_another_field_has_focus(actor: Actor, cell: Node) -> None:
    """A table need not say that it has the focus. But a field elsewhere that says so would get the keys."""
    table = next(each for each in cell.lineage() if each.role in roles.COLLECTIONS)
    for node in actor.reader.look(Depth.CONTROLS).nodes:
        is_elsewhere = node.role in roles.WITH_TEXT and node.bounds.intersection(table.bounds).empty
        if is_elsewhere and node.has(State.FOCUSED) and actor.has_focus(node):
            raise actor.failure("did not take the focus, so nothing was typed", cell)


def _new_dialogs(actor: Actor, known: set[tuple[str, ...]]) -> str:
    """Return the widgets of the dialogs that have opened, for an error message."""
    windows = actor.reader.look(Depth.CONTROLS).toplevels
    return actor.search.listing(
        flattened([n for n in windows if n.role in roles.DIALOGS and n.key not in known])
    )


def _parts(date: str) -> list[str]:
    """Return the numbers and words of a date or a time, without the zeros that pad them."""
    return [part.lstrip("0") for part in re.findall(r"\d+|[^\W\d]+", date.casefold())]


def _spinner_of(node: Node) -> Node | None:
    return next((each for each in (node, node.parent) if each and each.role == "spinbutton"), None)

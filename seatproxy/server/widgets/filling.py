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

_SHORTCUT = "Ctrl+A was pressed to select all, and may be a shortcut of the app's. Look at what it did"


def unfillable(snapshot: Snapshot, target: Target) -> str | None:
    """Return what would keep a person from typing into it, such as "read-only"."""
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
    if reason := field.toolkit.why_not_to_fill(field, text):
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
    """Raise if the text has a key that would not type itself: a tab, or a newline in a field of one line."""
    if not _is_typeable(text, takes_lines=takes_lines):
        raise NotDelivered(
            f"The text for {actor.search} has a tab or a newline, which typed would leave or submit "
            "the field. Nothing was typed."
        )


def replacing(text: str) -> Action:
    """Return the input that puts the text in place of what is selected."""
    return Text(text) if text else Key("BackSpace")


def _is_added(text: str, before: str, now: str) -> bool:
    """Return whether `now` is the words that were there before, with the text put in somewhere."""
    if not (text and re.search(r"\w", before) and len(now) == len(before) + len(text)):
        return False
    places = (found.start() for found in re.finditer(f"(?={re.escape(text)})", now))
    return any(now[:at] + now[at + len(text) :] == before for at in places)


def _is_dropped(text: str, now: str) -> bool:
    """Return whether a text that is not blank has left the field blank."""
    return bool(text.strip()) and not now.strip()


def _is_typeable(text: str, *, takes_lines: bool) -> bool:
    return "\t" not in text and (takes_lines or "\n" not in text)


class _Field:
    """Fills one field that is no cell."""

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
        """Enter the text and read it back. A field that refuses it gets its earlier text again."""
        node, before = self._node, self._node.value
        route = self._enter(text)
        effect = self._read_back(before, text)
        if _is_added(text, before or "", node.value or "") and not self._is_spinner:
            raise self._actor.failure("kept its old text beside the new", node)
        if route == "seat" and effect is not Effect.GONE and self._was_completed(text):
            self._actor.seat.perform(Key("Delete"))  # what the app has offered after the caret
            effect = self._read_back(before, text)
        if node.is_password:
            return Outcome(route, False)
        if self._holds(text):
            return Outcome(route, True, node.value)
        if effect is Effect.GONE:
            return Outcome(route, False)
        if self._is_spinner and text:
            raise self._put_back(before)
        is_dropped = _is_dropped(text, node.value or "")
        has_the_start = text.casefold().startswith((node.value or "").casefold())  # as one that is full has
        if route == "seat" and (is_dropped or not has_the_start) and not self._actor.has_focus(node):
            raise self._actor.failure(f"lost the focus before it had the text. {_SHORTCUT}", node)
        if is_dropped:
            raise self._put_back(before)
        return Outcome(route, False, node.value)

    def _was_completed(self, text: str) -> bool:
        """Return whether the app has added to the end of the text, and the field still has the focus."""
        is_longer = bool(text) and (self._node.value or "").startswith(text) and not self._holds(text)
        return is_longer and not self._is_spinner and self._actor.has_focus(self._node)

    def _put_back(self, before: str | None) -> NotDelivered:
        """Enter the earlier text again, if the field takes it. Return the error for the refused one."""
        node, made = self._node, self._node.value
        if before is not None and made != before:
            with contextlib.suppress(NotDelivered):
                self._enter(before)
                self._read_back(made, before)
        state = "is as it was" if node.value == before else "stays changed"
        return self._actor.failure(f"did not accept that value. It made {made!r} of it, and {state}", node)

    def _enter(self, text: str) -> Route:
        """Put the text in by the toolkit, the clipboard or the keys: the first of those that suits it."""
        actor, node = self._actor, self._node
        if self._may_set(text) and semantic.takes_text(self._bus, node) and self._set_text(text):
            return "semantic"
        actor.refuse_seat("does not let its text be set", node)
        if node.role not in roles.FIELDS and node.parent and node.parent.editable:
            reason = "is part of a longer text, which keys would replace whole. Nothing was typed"
            raise actor.failure(reason, node)
        keys_may_alter_it = node.toolkit.alters_typed_lines and ("\t" in text or "\n" in text)
        prefers_a_paste = keys_may_alter_it or not node.toolkit.set_lines_are_edits
        if prefers_a_paste and text and node.has(State.MULTI_LINE) and actor.policy == "auto":
            self._paste(text)
        else:
            self._type(text)
        return "seat"

    def _may_set(self, text: str) -> bool:
        """Return whether the toolkit may set the text. By default, where typing is no better or cannot be."""
        if self._actor.policy != "auto":
            return self._actor.policy == "semantic"
        if self._node.has(State.MULTI_LINE):
            return self._node.toolkit.set_lines_are_edits
        is_as_good = not self._is_spinner and self._node.toolkit.set_text_is_typed
        return is_as_good or not _is_typeable(text, takes_lines=False)

    def _paste(self, text: str) -> None:
        self._focus()
        if self._node.value != text:
            self._actor.seat.perform(*self._node.toolkit.keys_to_select_all(self._node))
            self._actor.seat.call(Paste(text))

    def _type(self, text: str) -> None:
        refuse_untypeable(self._actor, text, takes_lines=self._node.has(State.MULTI_LINE))
        self._focus()
        if self._has_sections and text:
            return self._paste_into_sections(text)
        self._actor.seat.perform(*self._node.toolkit.keys_to_select_all(self._node), replacing(text))
        if self._is_spinner:  # it takes in its text as it loses the focus. Enter would also close its dialog
            self._actor.seat.perform(Key("Tab"))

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
        actor, node = self._actor, self._node
        found, self._found = self._found, None  # that look is too old for a second use
        if actor.has_focus(node):
            return actor.seat.mark(node.bounds)

        def spot_of(holder: Node) -> Rect:
            field = next((each for each in flattened([holder]) if each.key == node.key), holder)
            return aiming.spot_of(field)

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

    def _read_back(self, before: str | None, text: str) -> Effect:
        """Wait until the field holds the text, or has held another new one for a while. Raises if neither."""
        node, changed_at = self._node, math.inf

        def is_decided() -> bool:
            nonlocal changed_at
            texts.read_value(self._bus, node)
            changed_at = min(changed_at, math.inf if node.value == before else time.monotonic())
            return node.is_password or self._holds(text) or time.monotonic() > changed_at + GLANCE_SECONDS

        effect = self._actor.wait_for(node, is_decided, effect_seconds())
        if effect is Effect.NOT_MADE and node.value == before:
            raise self._actor.failure("did not take the text", node)
        return effect

    def _holds(self, text: str) -> bool:
        """Return whether the field was last read as that text.

        A spin button may show the same number with more digits, in groups, or with its unit.
        """
        if self._node.value == asking.with_newlines(text):
            return True
        if self._has_sections:
            return _parts(self._node.words) == _parts(text)
        if not self._is_spinner:
            return False
        shown = self._node.value or ""
        if (wanted := numbers.parse(text, self._sign)) is None and numbers.unit(text) == numbers.unit(shown):
            wanted = numbers.find(text, self._sign)
        return wanted is not None and wanted == numbers.find(shown, decimal_sign(self._actor, self._node))


def _fill_cell(actor: Actor, found: Found, cell: Node, text: str) -> Outcome:
    """Click the cell, type the text, and wait until the cell shows it or has changed."""
    refuse_untypeable(actor, text, takes_lines=False)
    before, known_windows = cell.words, {each.key for each in found.snapshot.toplevels}
    found, point = actor.aim(found)
    cell = actor.node_of(found, "filled")
    actor.seat.perform(Click(*point))
    _type_into_cell(actor, cell, text)
    for now in actor.search.again(cell, effect_seconds()):
        if now and _cell_holds(now.words, text, numbers.decimal_sign(actor.seat.env)):
            return Outcome("seat", True, now.words)
        if objection := _new_dialogs(actor, known_windows):
            raise NotDelivered(f"The app answered the text for {actor.search} with a dialog:{objection}")
        if not now:
            return Outcome("seat", False)
        # A formula's result may be blank, or what the cell showed before.
        is_formula = text.startswith("=")
        is_altered = now.words != before and (is_formula or not _is_dropped(text, now.words))
        if is_altered or (is_formula and now.toolkit.has_formula(actor.reader.bus, now)):
            return Outcome("seat", False, now.words)
    loss = f", and no longer shows {before!r}" if now and now.words != before else ""
    raise actor.failure(f"did not take the text{loss}", now or cell)


def _type_into_cell(actor: Actor, cell: Node, text: str) -> None:
    """Replace the text of the cell that has just been clicked. If that fails midway, Escape drops it."""
    seat = actor.seat
    if keys := cell.toolkit.keys_to_fill(cell, text):
        _refuse_if_another_field_has_focus(actor, cell)
    else:
        _open_editor(actor, cell)
    actor.undo.append(lambda: seat.perform(Key("Escape")))
    if keys:
        seat.perform(*keys)
        actor.undo.pop()
        return
    seat.perform(Key("ctrl+a"))
    if actor.wait_for(cell, lambda: True, 0) is Effect.GONE:
        raise actor.failure(f"went away before anything was typed. {_SHORTCUT}", cell)
    seat.perform(replacing(text), Key("Delete"))
    actor.close_menus()  # a list of completions would take the Enter
    actor.undo.pop()  # once Enter has closed the editor, Escape would close the table's dialog
    seat.perform(Key("Enter"))


def _cell_holds(shown: str, text: str, sign: str) -> bool:
    """Return whether a cell shows that text, or the same number. "007" is a code, and no number."""
    wanted = None if re.match(r"0\d", text) else numbers.parse(text, sign)
    return shown == text or (wanted is not None and wanted == numbers.parse(shown, sign))


def _open_editor(actor: Actor, cell: Node) -> None:
    """Open the editor of the current cell, or raise.

    No toolkit lists the editor. It is known to be open when the table loses the focus to it. In a table that
    never says that it has the focus, the cell's pixels must change.
    """
    seat, table = actor.seat, _table_of(cell)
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


def _table_of(cell: Node) -> Node:
    """Return the table, tree or list that the cell is in. If it is in none, return the cell."""
    return next((each for each in cell.lineage() if each.role in roles.COLLECTIONS), cell)


def _refuse_if_another_field_has_focus(actor: Actor, cell: Node) -> None:
    """Raise if a field outside the table would get the keys. A table need not say that it has the focus."""
    table = _table_of(cell)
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
    """Return the spin button that the widget is, or is the entry of."""
    return next((each for each in (node, node.parent) if each and each.role == "spinbutton"), None)

"""Turns runs of keys into steps."""

import re
from dataclasses import replace
from typing import NamedTuple

from ..widgets.atspi.methods import State
from . import locators, pixels, secrecy, targets
from .context import Context, Found
from .events import Stroke
from .gestures import PASTED, Keys
from .steps import Call, Secret, Step, on_app
from .targets import Target, takes_text

_CHANGING_KEYS = ("Backspace", "Delete", "Insert", "+v", "+x")


class KeyboardSteps:
    def __init__(self, ocr: locators.Ocr) -> None:
        self.password_fields: frozenset[object] = frozenset()  # a button may since have revealed them
        self._ocr = ocr
        self._earlier: secrecy.Earlier | None = None
        self._last_field: object = None

    def steps(self, run: Keys, context: Context, clicked: Target | None) -> list[Step]:
        """Return the steps for a run of keys. `clicked` is the target of a click just before it."""
        strokes = _corrected(run.strokes)
        text = _edited(strokes).text or "".join(stroke.text for stroke in strokes)
        if not run.edits:
            return _as_typed(run, strokes)
        self.password_fields |= {
            node.key for reading in context.readings for node in reading.nodes if node.is_password
        }
        # One letter chooses a menu's item, though the field under the menu keeps the focus.
        chooses = bool(run.spot.snapshot.menus) and len(text) == 1
        target = None if chooses else self._target(run, context, clicked, text)
        field = target.field if target else None
        typing = secrecy.Typing(run, text, context, target, self._earlier)
        if text:
            last = self._earlier if run.spot.is_ahead else None
            self._earlier = secrecy.Earlier(
                text, run.spot.snapshot, (*last.backlog, last.text) if last else ()
            )
        self._last_field = field
        if text or any(stroke.key.endswith(_CHANGING_KEYS) for stroke in strokes):
            is_password = secrecy.is_password(typing, self.password_fields)
            if is_password or (text.strip() and not secrecy.is_harmless(typing, self._ocr)):
                return _secret_steps(typing, strokes, is_password)
            if target and (value := _value(strokes, context, target)) is not None:
                return [replace(target.step(_call_that_sets(target, value)), field=field)]
            if target and _only_extended_a_line(_edited(strokes), context, target):
                strokes = [Stroke(text)]
        lines = bool(target and target.node and target.node.has(State.MULTI_LINE))
        return [replace(step, field=field, in_lines=lines) for step in _as_typed(run, strokes)]

    def _target(self, run: Keys, context: Context, clicked: Target | None, text: str) -> Target | None:
        """Find the field that had the focus, or return None."""
        for reading in context.since:
            if (node := secrecy.focus_in(reading, run)) and takes_text(node):
                return targets.target_of(run.spot, Found(node, reading))
        if clicked and clicked.field and clicked.spot.pane.window == run.spot.pane.window:
            return replace(clicked, spot=run.spot) if clicked.node else clicked
        if (fresh := context.fresh) and (node := secrecy.focus_in(fresh, run)) and takes_text(node):
            return targets.target_of(run.spot, Found(node, fresh))
        # The person was quicker than the tree. So it is the one field that has changed.
        first, last = run.spot.snapshot, context.last_snapshot
        for reading in [*context.before[:1], *context.later]:
            fields = [
                n
                for n in reading.nodes
                if takes_text(n) and run.spot.pane.shows(n) and n.key != self._last_field
            ]
            filled = [
                n for n in fields if text and n.value == text and context.value_before(n) not in (None, text)
            ]
            if not filled and last and last.panes == first.panes and reading in context.around:
                filled = [n for n in fields if not pixels.alike(first.picture, last.picture, n.bounds)]
            if len(filled) == 1:
                return targets.target_of(run.spot, Found(filled[0], reading))
        return None


def _call_that_sets(target: Target, value: str) -> Call:
    if (
        target.node
        and target.node.role == "spinbutton"
        and (number := targets.number_in(value, target.node)) is not None
    ):
        return Call(target.locator, "set_value", (number,))
    return Call(target.locator, "fill", (value,))


def _secret_steps(typing: secrecy.Typing, strokes: list[Stroke], is_password: bool) -> list[Step]:
    """Return steps that type the text from an environment variable, so that it is not in the test."""
    text, target = typing.text, typing.target
    was_on_show = any(secrecy.mentions(reading, text) for reading in typing.context.before[:1])
    secret = Secret(text, is_password, was_on_show)
    if target and target.is_one_line and (is_password or _was_empty(target)):
        step = target.step(Call(target.locator, "fill", (secret,), {"secret": True}))
        return [replace(step, field=target.field)]
    start = next((at for at, stroke in enumerate(strokes) if stroke.text or stroke.pastes_from_outside), None)
    steps = _as_typed(typing.run, strokes[:start])
    if start is not None:
        note = "It is to be the text as it stood after all editing." if strokes[start + 1 :] else ""
        steps.append(Step(on_app("type_text", secret, secret=True), note))
    return steps


def _corrected(strokes: list[Stroke]) -> list[Stroke]:
    """Join letters into runs of text, and leave out those that Backspace took back."""
    kept: list[Stroke] = []
    for stroke in strokes:
        last = kept[-1].text if kept else ""
        # The first letter stays, as it may have replaced a selection.
        if stroke.key == "Backspace" and len(last) > 1:
            kept[-1] = Stroke(last[:-1])
        elif stroke.text and last:
            kept[-1] = Stroke(last + stroke.text)
        elif stroke.text and len(kept) > 1 and kept[-1].key == "Backspace" and len(kept[-2].text) == 1:
            kept[-2:] = [stroke]
        else:
            kept.append(stroke)
    return kept


class _Line(NamedTuple):
    text: str
    is_exact: bool  # for a field that was empty
    ends_at_caret: bool  # for a line that had nothing after it


def _edited(strokes: list[Stroke]) -> _Line:
    """Work out what is left of the typed text after the editing keys. A selection drops all before it."""
    left = right = ""  # of the caret
    is_exact = is_within = True
    for stroke in strokes:
        room = {"Backspace": left, "ArrowLeft": left, "ArrowRight": right, "Home": ""}.get(stroke.key, True)
        is_within = stroke.key == "End" or (is_within and bool(room))
        match stroke.key:
            case "":
                left += stroke.text
            case "Backspace":
                left = left[:-1]
            case "Delete":
                right = right[1:]
            case "ArrowLeft":
                left, right = left[:-1], left[-1:] + right
            case "ArrowRight":
                left, right = left + right[:1], right[1:]
            case "Home":
                left, right = "", left + right
            case "End":
                left, right = left + right, ""
            case _:
                is_exact &= stroke.key == "ctrl+a" and not left + right
                left = right = ""
    return _Line(left + right, is_exact, is_within and not right)


def _only_extended_a_line(line: _Line, context: Context, target: Target) -> bool:
    """Whether the keys only added text to the end of a line, so that the result can be typed instead.

    The widget's value must confirm it: in a sheet or a terminal, an arrow key may mean anything.
    """
    node = target.node
    if not (node and node.has(State.MULTI_LINE) and line.text and line.is_exact and line.ends_at_caret):
        return False
    now = context.outcome.find(node) if context.outcome else None
    after, before = (now and now.value) or "", context.value_before(node)
    added = re.finditer(f"{re.escape(line.text)}$", after, re.MULTILINE)
    return any(after[: each.start()] + after[each.end() :] == before for each in added)


def _as_typed(run: Keys, strokes: list[Stroke]) -> list[Step]:
    steps = []
    for stroke in strokes:
        is_mnemonic = len(stroke.text) == 1 and stroke.text.isalnum() and run.spot.snapshot.menus
        key = "Space" if stroke.text == " " else stroke.text if is_mnemonic else stroke.key
        call = on_app("press_key", key) if key else on_app("type_text", stroke.text)
        steps.append(Step(call, warning=PASTED if stroke.pastes_from_outside else ""))
    if run.repeated and steps:
        steps[0] = replace(
            steps[0], warning="A key was held down. How often it came is reckoned from the time."
        )
    return steps


def _was_empty(target: Target) -> bool:
    return bool(
        target.field_in_sight and pixels.is_blank(target.spot.snapshot.picture, target.field_in_sight)
    )


def _value(strokes: list[Stroke], context: Context, target: Target) -> str | None:
    """Return the final text of a one-line field, or None if it is unknown or `fill` cannot put it there."""
    node, first = target.node, strokes[0]
    if not target.is_one_line or (node and not (node.editable or node.role == "spinbutton")):
        return None
    typed = line.text if (line := _edited(strokes)).is_exact else ""
    if not node:
        return typed if typed and _was_empty(target) else None
    if context.outcome and (now := context.outcome.find(node)) and now.value is not None:
        is_plain = len(strokes) == 1 + (first.key == "ctrl+a")
        return None if is_plain and typed not in now.value else now.value  # it has made something else of it
    was_empty = first.key == "ctrl+a" or pixels.is_blank(target.spot.snapshot.picture, node.bounds)
    values = [now.value for reading in context.later if (now := reading.find(node))]
    numbers = [str(targets.number_in(value, node)) for value in values if node.role == "spinbutton"]
    is_all = typed in (*values, *numbers)
    return typed if typed and (was_empty or is_all) else None

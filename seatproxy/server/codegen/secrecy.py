"""Decides whether typed text may be written into the test.

It is taken for a password until there is evidence that it is none: the app showed it, in a widget or in its
pixels, or it went to a widget that cannot hide text. So a missing or late tree may lose text, and never gives
a password away.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from ...errors import MissingProgram
from ..widgets.atspi import roles
from ..widgets.atspi.methods import State
from ..widgets.atspi.node import Node
from ..widgets.sight import Picture
from . import locators, pixels
from .context import Context
from .events import Reading, Snapshot
from .gestures import Keys
from .targets import Target, takes_text

_SOUNDS_SECRET = re.compile(r"pass ?(phrase|code)|passw|\bpin\b|secret|token|(api|private).?key", re.I)
_SIGNS = re.compile(r"[ -/:-@\[-`{-~]{1,2}")  # too few to be a password, and nothing that OCR could confirm
_BULLETS = "●•∙*✱·⁕"
_TAKES_KEYS = {"button", "combobox", "menu", "menuitem", "slider", "tab", *roles.TOGGLES}
_MASK_READINGS = set("38acefhkoprsx")  # what OCR makes of bullets and asterisks
_MOST_IN_A_MASK = 3  # different ones
_LONG_RUN = 12  # letters. The rest of the text may have scrolled out of its field


class Earlier(NamedTuple):
    """The previous run of text, which the app may be late in showing."""

    text: str
    snapshot: Snapshot  # as it began
    backlog: tuple[str, ...]  # the runs before that, if the app has not been seen to catch up since


@dataclass(frozen=True)
class Typing:
    """A run of keys, with all that is known about it."""

    run: Keys
    text: str
    context: Context
    target: Target | None
    earlier: Earlier | None


def focus_in(reading: Reading, run: Keys) -> Node | None:
    """Return the widget that got the keys according to this reading, or None."""
    if run.spot.snapshot.menus and any(
        node.role == "menuitem" and not node.bounds.empty for node in reading.nodes
    ):
        return None  # under a menu a field may still claim the focus
    focused = [
        node
        for node in reading.nodes
        if node.has(State.FOCUSED) and (place := node.projection.place)
        if place.window_id == run.spot.pane.window
    ]
    return next(filter(takes_text, reversed(focused)), focused[-1] if focused else None)


def sounds_secret(target: Target) -> bool:
    """Whether the field's label suggests a password, even if its text is on show."""
    if node := target.node:
        return target.is_one_line and bool(_SOUNDS_SECRET.search(f"{node.label} {node.name} {node.id}"))
    return bool(target.field_in_sight and _SOUNDS_SECRET.search(str(target.locator)))


def is_password(typing: Typing, password_fields: frozenset[object]) -> bool:
    """Whether the text went to a password field. Each field that had the focus meanwhile counts."""
    context, target = typing.context, typing.target
    focused = (focus_in(reading, typing.run) for reading in (context.fresh, *context.since) if reading)
    return (
        any(stroke.is_secret for stroke in typing.run.strokes)
        or any(node and node.key in password_fields for node in focused)
        or bool(target and (target.field in password_fields or sounds_secret(target)))
    )


def is_harmless(typing: Typing, ocr: locators.Ocr) -> bool:
    """Whether there is evidence that the text is no password."""
    text, context, field = typing.text, typing.context, typing.target.node if typing.target else None
    # A password may be much like the user's name before it, so seeing such text once proves nothing.
    earlier = typing.earlier
    is_like_the_last = bool(earlier and may_be_read_as(earlier.text, text))
    backlog = earlier.backlog if earlier and typing.run.spot.is_ahead else ()
    least = 1 + is_like_the_last + sum(may_be_read_as(each, text) for each in backlog)
    is_near_a_password = any(node.is_password for reading in context.around for node in reading.nodes)
    if field and not (least > 1 and is_near_a_password) and _field_shows(typing, field):
        return True
    if not is_near_a_password and (_SIGNS.fullmatch(text) or _cannot_be_hidden(typing, field)):
        return True
    if context.before:
        before = max(least - 1, mentions(context.before[0], text))
        if any(mentions(reading, text) > before for reading in context.since):
            return True
    first, last = typing.run.spot.snapshot.picture, context.last_snapshot
    try:
        if earlier and is_like_the_last and newly_shows(ocr, earlier.text, earlier.snapshot.picture, first):
            least -= 1  # that has been drawn already
        return bool(last and newly_shows(ocr, text, first, last.picture, least))
    except MissingProgram:
        return False


def mentions(reading: Reading, text: str) -> int:
    return sum(node.words.count(text) for node in reading.nodes)


def _field_shows(typing: Typing, field: Node) -> bool:
    text, context = typing.text, typing.context
    before, is_line = context.value_before(field) or "", bool(typing.target and typing.target.is_one_line)
    values = [now.value or "" for reading in context.later if (now := reading.find(field))]
    if any(value.count(text) > before.count(text) for value in (values if is_line else values[:2])):
        return True
    if (
        field.role == "terminal"
        or field.toolkit.nests_text
        or not (context.outcome and (is_line or context.fresh))
    ):
        return False
    # A calculator, or a field for a date, shows what it has made of the text.
    after = now.value or "" if (now := context.outcome.find(field)) else before
    return after != before and 2 * (_bullets(after) - _bullets(before)) < len(text)


def _bullets(text: str) -> int:
    return sum(map(text.count, _BULLETS))


def _cannot_be_hidden(typing: Typing, field: Node | None) -> bool:
    context, text = typing.context, typing.text
    if field:
        values = (now.value or "" for reading in context.later if (now := reading.find(field)))
        reports_passwords = field.toolkit.tells_passwords and bool(
            typing.target and typing.target.is_one_line
        )
        return reports_passwords and all(2 * _bullets(value) < len(text) for value in values)
    if typing.run.spot.snapshot.menus:
        return len(text) == 1  # which chooses an item
    if context.fresh and (node := focus_in(context.fresh, typing.run)) and node.role in _TAKES_KEYS:
        return len(text) <= 2
    # A toolkit that marks its password fields has none in a document.
    focused = [focus_in(reading, typing.run) for reading in context.around]
    return bool(focused) and all(
        node and node.toolkit.tells_passwords and any(each.role == "document" for each in node.lineage())
        for node in focused
    )


def newly_shows(ocr: locators.Ocr, text: str, before: Picture, after: Picture, least: int = 1) -> bool:
    """Whether OCR finds the text in `after` at least `least` times more often than in `before`."""
    wanted = _folded(text)
    before, after = pixels.without_block_cursors(before, after)
    is_tall = pixels.gained_tall_letters(before, after, len(text))
    if len(text) <= 2 and least == 1 and is_tall:
        return True  # too few for OCR to be sure of
    if not wanted or (len(set(wanted)) == 1 and _may_be_a_mask(wanted) and not is_tall):
        return False
    old, new = (Counter(map(_folded, ocr.guess_rows(each))) for each in (before, after))
    for count in (str.count, _nearly_has):
        then, now = (sum(count(row, wanted) for row in rows.elements()) for rows in (old, new))
        if now >= then + least:
            return True
    return least == 1 and any(_is_misread(_without_old_start(row, old - new), wanted) for row in new - old)


def may_be_read_as(other: str, text: str) -> bool:
    """Whether OCR could take `other` for the text."""
    seen, wanted = _folded(other), _folded(text)
    is_near = bool(wanted) and (wanted in seen or _nearly_has(seen, wanted) or _is_misread(seen, wanted))
    return is_near or text in other


def _nearly_has(row: str, wanted: str) -> bool:
    blocks = SequenceMatcher(None, wanted, row, False).get_matching_blocks()
    runs = [wanted[start : start + size] for start, _, size in blocks if size > 1]
    is_most = sum(map(len, runs)) >= 0.8 * len(wanted) or any(len(run) >= _LONG_RUN for run in runs)
    return is_most and not _may_be_a_mask("".join(runs))


def _may_be_a_mask(seen: str) -> bool:
    return set(seen) <= _MASK_READINGS and len(set(seen)) <= _MOST_IN_A_MASK


def _without_old_start(row: str, gone: Counter[str]) -> str:
    """Return the row without the label or prompt at its start that was there already."""
    start = max((at for each in gone for at in range(len(each) + 1) if row.startswith(each[:at])), default=0)
    return row[start:]


def _is_misread(seen: str, wanted: str) -> bool:
    """Whether the two differ by one letter, which a small font or a caret beside it can cause."""
    same = [one for one, other in zip(seen, wanted, strict=False) if one == other]
    return len(seen) == len(wanted) == len(same) + 1 >= 3 and not _may_be_a_mask("".join(same))


def _folded(text: str) -> str:
    """Reduce text to lower-case letters and digits, with one spelling for those that OCR mixes up."""
    plain = unicodedata.normalize("NFKD", text).lower()
    return re.sub("[^a-z0-9]", "", plain).translate(str.maketrans("i10", "llo"))

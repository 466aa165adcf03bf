"""Whether typed text may be written down.

It is taken for a password until there is evidence that it is none: the app showed it, in a widget or in its
pixels, or it went to a widget that cannot hide text. So a missing or late tree may lose text, and never gives
a password away.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ...errors import MissingProgram
from ..widgets.atspi import roles, toolkits
from ..widgets.atspi.atspi import State
from ..widgets.atspi.node import Node
from . import echo, sighting
from .events import Look, View
from .gestures import Keys
from .moment import Moment
from .targets import Target, takes_text

_SOUNDS_SECRET = re.compile(r"pass ?(phrase|code)|passw|\bpin\b|secret|token|(api|private).?key", re.I)
_SIGNS = re.compile(r"[ -/:-@\[-`{-~]{1,2}")  # too few to be a password, and nothing that OCR could confirm
_BULLETS = "●•∙*✱·⁕"
# These say so when a field hides its text. GTK 4 does not, and a web page may hide it by its own means.
_CANDID = (toolkits.GTK2, toolkits.GTK3, toolkits.QT, toolkits.SWING, toolkits.OFFICE)
_TAKES_KEYS = {"button", "combobox", "menu", "menuitem", "slider", "tab", *roles.TOGGLES}


class Earlier(NamedTuple):
    """The run before, which the app may be late in showing."""

    text: str
    view: View  # as it began
    backlog: tuple[str, ...]  # the runs before that, if the app has not been seen to catch up since


@dataclass(frozen=True)
class Typing:
    run: Keys
    text: str
    moment: Moment
    target: Target | None
    earlier: Earlier | None


def focus_in(look: Look, run: Keys) -> Node | None:
    if run.spot.view.menus and any(node.role == "menuitem" and not node.bounds.empty for node in look.nodes):
        return None  # under a menu a field may still claim the focus
    focused = [
        node
        for node in look.nodes
        if node.has(State.FOCUSED) and (place := node.projection.place)
        if place.window_id == run.spot.pane.window
    ]
    return next(filter(takes_text, reversed(focused)), focused[-1] if focused else None)


def sounds_secret(target: Target) -> bool:
    """By its label, as does a field whose password is on show."""
    if node := target.node:
        return target.is_one_line and bool(_SOUNDS_SECRET.search(f"{node.label} {node.name} {node.id}"))
    return bool(target.field_in_sight and _SOUNDS_SECRET.search(str(target.locator)))


def is_password(typing: Typing, password_fields: frozenset[object]) -> bool:
    """The focus may move on by itself in the midst of it, so every place where it was counts."""
    moment, target = typing.moment, typing.target
    focused = (focus_in(look, typing.run) for look in (moment.fresh, *moment.since) if look)
    return (
        any(stroke.is_secret for stroke in typing.run.strokes)
        or any(node and node.key in password_fields for node in focused)
        or bool(target and (target.field in password_fields or sounds_secret(target)))
    )


def is_harmless(typing: Typing, eyes: sighting.Eyes) -> bool:
    text, moment, field = typing.text, typing.moment, typing.target.node if typing.target else None
    # A password may be much like the user's name before it, so seeing such text once proves nothing.
    earlier = typing.earlier
    is_like_the_last = bool(earlier and echo.may_pass_for(earlier.text, text))
    backlog = earlier.backlog if earlier and typing.run.spot.is_ahead else ()
    least = 1 + is_like_the_last + sum(echo.may_pass_for(each, text) for each in backlog)
    is_near_a_password = any(node.is_password for look in moment.around for node in look.nodes)
    if field and not (least > 1 and is_near_a_password) and _field_shows(typing, field):
        return True
    if not is_near_a_password and (_SIGNS.fullmatch(text) or _cannot_be_hidden(typing, field)):
        return True
    if moment.before:
        before = max(least - 1, mentions(moment.before[0], text))
        if any(mentions(look, text) > before for look in moment.since):
            return True
    first, last = typing.run.spot.view.picture, moment.last_view
    try:
        if earlier and is_like_the_last and echo.shows_anew(eyes, earlier.text, earlier.view.picture, first):
            least -= 1  # that has been drawn already
        return bool(last and echo.shows_anew(eyes, text, first, last.picture, least))
    except MissingProgram:
        return False


def mentions(look: Look, text: str) -> int:
    return sum(node.words.count(text) for node in look.nodes)


def _field_shows(typing: Typing, field: Node) -> bool:
    text, moment = typing.text, typing.moment
    before, is_line = moment.value_before(field) or "", bool(typing.target and typing.target.is_one_line)
    values = [now.value or "" for look in moment.later if (now := look.find(field))]
    if any(value.count(text) > before.count(text) for value in (values if is_line else values[:2])):
        return True
    if (
        field.role == "terminal"
        or field.toolkit.is_browser
        or not (moment.outcome and (is_line or moment.fresh))
    ):
        return False
    # A calculator, or a field for a date, shows what it has made of the text.
    after = now.value or "" if (now := moment.outcome.find(field)) else before
    return after != before and 2 * (_bullets(after) - _bullets(before)) < len(text)


def _bullets(text: str) -> int:
    return sum(map(text.count, _BULLETS))


def _cannot_be_hidden(typing: Typing, field: Node | None) -> bool:
    moment, text = typing.moment, typing.text
    if field:
        values = (now.value or "" for look in moment.later if (now := look.find(field)))
        is_candid = field.toolkit in _CANDID and bool(typing.target and typing.target.is_one_line)
        return is_candid and all(2 * _bullets(value) < len(text) for value in values)
    if typing.run.spot.view.menus:
        return len(text) == 1  # which chooses an item
    if moment.fresh and (node := focus_in(moment.fresh, typing.run)) and node.role in _TAKES_KEYS:
        return len(text) <= 2
    # LibreOffice asks for passwords in dialogs, which are windows of their own.
    focused = [focus_in(look, typing.run) for look in moment.around]
    return bool(focused) and all(
        node and node.toolkit is toolkits.OFFICE and any(each.role == "document" for each in node.lineage())
        for node in focused
    )

"""Fills the field that some words in the frame are in, or are the label of."""

import re

from PIL import Image

from ...actions import Click, Key, Move
from ...errors import AmbiguousMatch
from ...geometry import Rect
from ...protocol.widgets import Outcome
from . import sightings
from .acting import Actor, Found, effect_seconds
from .filling import refuse_untypeable, replacing
from .matching import Target
from .sight import Sighting

_ONE_LINE = 56  # logical pixels: a taller field takes several
_SELECT_ALL = [
    Key(key) for key in ("End", "ctrl+End", "shift+Home", "ctrl+shift+Home")
]  # not all have ctrl+a
_WORD = re.compile(r"\S+")


def fill(actor: Actor, found: Found, text: str) -> Outcome:
    seat, reader, words = actor.seat, actor.reader, actor.aim(found)[0].target
    picture = seat.picture()
    assert isinstance(words, Sighting)
    from .sight.fields import fields_of  # only now: the search has loaded the libraries that it needs

    if not (fields := fields_of(picture, words)):
        raise actor.failure("is not in a field, nor the label of one, so nothing was typed", words)
    if len(fields) > 1:
        each_field: list[Target] = [Sighting(each, "") for each in fields]
        raise AmbiguousMatch(
            f"{actor.search} may be the label of {len(fields)} fields, so nothing was typed. "
            f"Click in one, and type:{actor.search.listing(each_field)}"
        )
    field = fields[0]
    refuse_untypeable(actor, text, takes_lines=field.height > _ONE_LINE * picture.scale)
    seat.perform(Move(*field.center))
    idle = seat.pixels(field)
    seat.perform(Click(*field.center))
    clicked = seat.pixels(field)
    if reader.look(None).has_open_menu:  # in which keys would change the choice
        actor.close_menus()
        raise actor.failure("is at a list that drops down, and no field, so nothing was typed", words)
    seat.perform(*_SELECT_ALL)
    # With no caret or selection here, the text would go to whatever has the focus.
    if all(idle == clicked == seat.pixels(field) for _ in reader.ticks(effect_seconds())):
        raise actor.failure(
            "has a field that did not take the focus, so nothing was typed", Sighting(field, "")
        )
    selected = seat.picture().image(field)
    seat.perform(replacing(text))
    for _ in reader.ticks(effect_seconds()):
        if _reads(actor, field, text):
            return Outcome("seat", True, text)
        has_changed = sightings.differ(selected, seat.picture().image(field))
        if has_changed and not (text.strip() and _reads(actor, field, "")):  # left blank, it refused the text
            return Outcome("seat", False)
    raise actor.failure("has a field that did not take the text", Sighting(field, ""))


def _reads(actor: Actor, field: Rect, text: str) -> bool:
    picture = actor.seat.picture()
    if text:
        words = sightings.inside(actor.reader.shared.finder.find_text(picture, _WORD), [field])
        return [word.text for word in words] == text.split()
    shown = picture.image(field)
    return not sightings.differ(
        shown, Image.new("RGB", shown.size, shown.getpixel((shown.width - 1, shown.height // 2)))
    )

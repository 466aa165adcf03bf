"""Finds the parts of a screenshot that show a secret, or that would be different in the next run."""

import os
from collections.abc import Callable, Sequence

from PIL import ImageChops

from ...errors import MissingProgram
from ...geometry import Rect
from ..widgets.sight import Picture
from . import locators, secrecy
from .events import Pane, Reading

SHORTEST_SECRET = 4  # to be looked for in other text
_MARGIN = 3  # pixels round what OCR has read, as its box may cut a letter
_WIDEST_CARET = 4  # pixels
_TITLE_BAR = 40  # logical pixels, for an app that describes no widget


def for_paths(reading: Reading, area: Rect, folders: Sequence[str]) -> list[Rect]:
    """Return the rows of the area that show one of the folders. A longer path moves what is beside it."""
    names = [name for folder in folders if len(folder) > 1 for name in (folder, *random_name_of(folder))]
    return _rows_of(area, _places_with(reading, lambda text: any(name in text for name in names)))


def for_caret(one: Picture, later: Picture, area: Rect) -> list[Rect]:
    """Return the place of a caret that blinks in the area. One that fades may never look the same again."""
    if corners := ImageChops.difference(one.image(area), later.image(area)).getbbox():
        left, top, right, bottom = corners
        if right - left <= _WIDEST_CARET:
            return [Rect(area.x + left, area.y + top, right - left, bottom - top).grown(1)]
    return []


def for_secrets(reading: Reading, area: Rect, secrets: Sequence[str], ocr: locators.Ocr) -> list[Rect]:
    """Return the rows of the area that show one of the secrets, in a widget or to OCR.

    A short secret counts only on its own.
    """

    def shows_a_secret(text: str) -> bool:
        return text in secrets or any(each in text for each in secrets if len(each) >= SHORTEST_SECRET)

    try:
        phrases = ocr.find_text(reading.snapshots[1].picture, locators.PHRASE) if secrets else []
    except MissingProgram:  # then only widgets can be picked
        phrases = []
    drawn = [each.bounds.grown(_MARGIN) for each in phrases if may_be_a_secret(each.text, secrets)]
    return _rows_of(area, [*_places_with(reading, shows_a_secret), *drawn])


def may_be_a_secret(seen: str, secrets: Sequence[str]) -> bool:
    """Return whether what OCR has read may hold one of the secrets."""
    long = (each for each in secrets if len(each) >= SHORTEST_SECRET)
    return seen in secrets or any(secrecy.may_be_read_as(seen, each) for each in long)


def _places_with(reading: Reading, is_sought: Callable[[str], bool]) -> list[Rect]:
    showing = [each for each in reading.nodes if each.parent and any(map(is_sought, {each.name, each.words}))]
    places = [each.bounds for each in showing]
    for pane in reading.snapshots[1].panes:
        if not pane.is_popup and is_sought(pane.title):
            places.append(_above_the_widgets(reading, pane))
    return places


def _rows_of(area: Rect, places: Sequence[Rect]) -> list[Rect]:
    inside = (each.intersection(area) for each in places)
    return [*dict.fromkeys(each._replace(x=area.x, width=area.width) for each in inside if not each.empty)]


def random_name_of(folder: str) -> list[str]:
    """Return the folder's own name, if it is one that we made up. An app may show that without the path."""
    return [name] if (name := os.path.basename(folder)).startswith("seatproxy-home-") else []


def _above_the_widgets(reading: Reading, pane: Pane) -> Rect:
    """Return the top of a window down to its first widget. A title bar that is not described lies there."""
    leaves = (each for each in reading.nodes if each.parent and not each.children and pane.shows(each))
    tops = [each.bounds.y - pane.bounds.y for each in leaves if not each.bounds.empty]
    return pane.bounds._replace(height=min(tops, default=_TITLE_BAR))

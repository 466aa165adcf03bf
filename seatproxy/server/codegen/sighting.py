"""Locators by the words in a frame, where there is no widget to go by."""

import functools
import re
from typing import NamedTuple, Protocol

from ...actions import Point
from ...geometry import Rect
from ...protocol.locators import Nth, Query, Steps, Words
from ..widgets.sight import Picture, Sighting
from . import likeness
from .events import Spot

_PHRASE = re.compile(".+")
_WORDY = re.compile(r"[A-Za-z]{2}|\d")  # an icon reads as a stray letter or sign
_MOST_WORDS = 5
_NEAREST_LABELS = 4


class Eyes(Protocol):
    def find_text(self, picture: Picture, wanted: str | re.Pattern[str]) -> list[Sighting]: ...
    def guess_rows(self, picture: Picture) -> list[str]: ...
    def find_field(self, picture: Picture, words: Rect) -> Rect | None: ...


class Seen(NamedTuple):
    steps: Steps
    bounds: Rect
    words: str
    field: Rect | None = None  # that they are the label of, and that the point is in


def words_at(eyes: Eyes, spot: Spot, *, may_be_content: bool = True) -> Seen | None:
    """Those under the point, or on the same button or line of a menu, or else its field's label."""
    picture, (x, y) = spot.view.picture, spot.point
    phrases = [
        each
        for each in eyes.find_text(picture, _PHRASE)
        if _WORDY.search(each.text) and spot.pane.bounds.contains(*each.bounds.center)
    ]
    level = [
        each
        for each in phrases
        if abs(each.bounds.center[1] - y) <= max(each.bounds.height, 11 * picture.scale)
    ]
    if spot.pane.is_menu:
        on_it = sorted(
            level, key=lambda each: (abs(each.bounds.center[1] - y) // (8 * picture.scale), each.bounds.x)
        )
        return _seen(eyes, picture, on_it[0]) if on_it else None
    on_it = [each for each in level if _is_on(picture, each.bounds, spot.point)]
    under = next((each for each in on_it if each.bounds.contains(x, y)), None)
    if under and not may_be_content:  # a lit radio button looks like a field, with its neighbour for a label
        return _seen(eyes, picture, under)
    labels = [
        each
        for each in phrases
        if each not in on_it and each.bounds.x < x and each.bounds.y < y + each.bounds.height
    ]
    labels.sort(
        key=lambda each: (each not in level, abs(y - each.bounds.center[1]) // 8, x - each.bounds.right)
    )
    for label in labels[:_NEAREST_LABELS]:
        field = eyes.find_field(picture, label.bounds)
        is_its_label = field and field.contains(x, y) and field.intersection(label.bounds).empty
        if is_its_label and (seen := _seen(eyes, picture, label)):
            return seen._replace(field=field)
    nearest = min(on_it, key=lambda each: abs(each.bounds.center[1] - y), default=None)
    return _seen(eyes, picture, nearest) if nearest else None


def _is_on(picture: Picture, words: Rect, point: Point) -> bool:
    """On them, or close by with no border in between."""
    x, margin = int(point[0]), round(3 * picture.scale)
    start, end = (x, words.x - margin) if x < words.x else (words.right + margin, x)
    gap = Rect(start, words.center[1], end - start, 1)
    return gap.width <= 1 or (gap.width <= 3 * words.height and likeness.is_even(picture, gap))


def _seen(eyes: Eyes, picture: Picture, phrase: Sighting) -> Seen | None:
    find = functools.partial(eyes.find_text, picture)
    words = [word for word in phrase.text.split() if re.search(r"\w", word)][:_MOST_WORDS]
    text = " ".join(words).strip(":") if " ".join(words) in phrase.text else max(words, key=len)
    whole = re.compile(f"^{re.escape(phrase.text)}$".replace("\\ ", " "))
    for wanted in (text, whole):
        if len(found := find(wanted)) == 1:
            return Seen((Query(ocr=Words.of("ocr", wanted)),), found[0].bounds, phrase.text)
    for index, each in enumerate(find(text)):
        if not each.bounds.intersection(phrase.bounds).empty:
            return Seen((Query(ocr=Words(text)), Nth(index)), each.bounds, phrase.text)
    return None

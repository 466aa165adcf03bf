"""Decides which of some widgets is the nearest on one side of another."""

import re
from typing import NamedTuple

from ...geometry import NOWHERE, Rect
from ...protocol.locators import Side, Words
from . import patterns
from .atspi import asking, methods
from .atspi.bus import Bus
from .atspi.node import Node
from .reading import texts

_TIE = 4  # logical pixels, within which two are equally near


class Placing(NamedTuple):
    """How a box lies beside the anchor."""

    distance: int
    """Between their facing edges."""
    is_in_line: bool
    """The middle of one is level with the other. Otherwise they share only a part of a row or column."""
    way: Rect
    """The part of the frame between them, where a nearer one would be."""


def placing(side: Side, anchor: Rect, box: Rect) -> Placing | None:
    """Return how the box lies on that side of the anchor. None if it is not in its row or column there."""
    is_upright = side in ("above", "below")
    if is_upright:
        anchor, box = _transposed(anchor), _transposed(box)
    left, right = (anchor, box) if side in ("right_of", "below") else (box, anchor)
    shared = min(left.bottom, right.bottom) - max(left.y, right.y)
    is_past = left.center[0] < right.x and left.right <= right.center[0]
    if not is_past or 4 * shared < min(left.height, right.height):
        return None
    distance = right.x - left.right
    way = Rect(left.right, anchor.y, distance, anchor.height)
    return Placing(
        distance, 2 * shared >= min(left.height, right.height), _transposed(way) if is_upright else way
    )


def reach(placings: list[Placing], scale: float) -> float:
    """Return the distance up to which a box may be the one that is meant.

    That takes in the nearest that is in line, any that ties with it, and those half in line before it.
    """
    in_line = [each for each in placings if each.is_in_line]
    return min((each.distance for each in in_line or placings), default=0) + _TIE * scale


def place_of_words(bus: Bus, sentence: Node, words: Words) -> Rect:
    """Return where in a sentence those words are. Empty unless they are there once and the app tells."""
    pattern = re.escape(words.source) if words.flags is None else words.source
    found = [
        each
        for _, text in asking.texts(bus, [sentence], texts.MOST_CHARACTERS)
        for each in patterns.matches(pattern, words.flags or 0, text)
    ]
    if len(found) != 1:
        return NOWHERE
    start, end = found[0].start, found[0].start + len(found[0].text)
    told = bus.ask(sentence.address, methods.range_extents(start, end, sentence.toolkit.origin))
    return sentence.projection.to_frame(Rect(*told)).intersection(sentence.whole) if told else NOWHERE


def _transposed(box: Rect) -> Rect:
    return Rect(box.y, box.x, box.height, box.width)

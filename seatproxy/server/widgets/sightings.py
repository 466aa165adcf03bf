"""Finds a locator's words or picture in the frame."""

import time

from PIL import Image, ImageChops

from ...geometry import Rect
from ...protocol.locators import Query
from .reading.reader import Reader
from .reading.snapshot import Snapshot
from .sight import Sighting

_QUICK_SECONDS = 0.2
_MOST_LOOKS = 3
_FAINT = 16  # of 255
_CARET = 4  # pixels across


def find(
    reader: Reader, snapshot: Snapshot, query: Query, within: list[Rect] | None
) -> tuple[list[Sighting], list[Sighting]]:
    """Return the matches in those parts of the frame, and the other places that may be matches misread."""
    finder, picture = reader.shared.finder, snapshot.picture
    for _ in range(_MOST_LOOKS):
        began, seen = time.monotonic(), picture
        if query.image:
            found = finder.find_image(seen, query.image.data)
        else:
            assert query.ocr
            found = finder.find_text(seen, query.ocr.value)
        if time.monotonic() - began < _QUICK_SECONDS:
            break
        # A first look may take seconds. If what it found has moved meanwhile, a quicker one follows.
        picture = snapshot.take_picture()
        if not any(differ(seen.image(box), picture.image(box)) for box, _ in found):
            break
    doubts = finder.doubtful_text(seen, query.ocr.value) if query.ocr else []
    doubts = [each for each in doubts if all(each.bounds.intersection(box).empty for box, _ in found)]
    return inside(found, within), inside(doubts, within)


def inside(sightings: list[Sighting], areas: list[Rect] | None) -> list[Sighting]:
    return [
        each
        for each in sightings
        if areas is None or any(area.contains(*each.bounds.center) for area in areas)
    ]


def differ(one: Image.Image, other: Image.Image) -> bool:
    """Return whether two pictures differ by more than a caret."""
    changed = ImageChops.difference(one, other).convert("L").point(lambda step: step > _FAINT)
    return sum(changed.getprojection()[0]) > _CARET

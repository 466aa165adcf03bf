"""Finding the field that some words are in, or are the label of. A field is a box of one colour."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np

from seatproxy.geometry import Rect

from ...writing import ends_in_colon, reads_from_right
from .ink import inked
from .lines import Array, brightness
from .picture import Picture, Sighting

_FLAT = 3  # of 255: a greater step is an edge
_FAINTEST_INK = 40
# Logical pixels
_BORDER = 4
_LOWEST = 13
_NARROWEST = 24
_ONE_LINE = 48
_BELOW = 24


def field_of(picture: Picture, words: Rect) -> Rect | None:
    """Return the field of the words in that place, if the layout alone leaves no doubt."""
    fields = fields_of(picture, Sighting(words, ""))
    return fields[0] if len(fields) == 1 else None


def fields_of(picture: Picture, words: Sighting) -> list[Rect]:
    """Return the field of those words. There are several if the layout does not tell which is meant."""
    gray, scale, box = brightness(picture), picture.scale, words.bounds
    # Either side may be a border, a caret or another letter.
    sides = [(box.x - 1, box.y - 1), (box.right, box.center[1]), (box.right, box.y - 1)]
    ground, is_button = max(_areas(gray, sides, scale), key=lambda area: area[0].width, default=(box, True))
    if fields := _Surroundings(gray, scale, ground, box).labelled_by(words.text):
        return fields
    is_one_line = box.height <= ground.height <= max(_ONE_LINE * scale, 2.5 * box.height)
    is_framed = ground.width < picture.width - 2 * scale  # as a bar across the window is not
    return [ground] if is_one_line and is_framed and not is_button else []


class _Surroundings:
    """The fields and other words that share some words' background."""

    def __init__(self, gray: Array, scale: float, ground: Rect, words: Rect) -> None:
        self._gray, self._scale, self._ground, self._words = gray, scale, ground, words

    def labelled_by(self, text: str) -> list[Rect]:
        """Return the fields that the words may be the label of."""
        words, ground, middle = self._words, self._ground, self._words.center[1]
        right = self._fields_at([(x, middle) for x in range(words.right, ground.right)])
        left = self._fields_at([(x, middle) for x in range(words.x - 1, ground.x, -1)])
        is_mirrored = reads_from_right(text)
        after, before = (left, right) if is_mirrored else (right, left)
        follows = after[:1] if after and self._is_clear_between(words, after[0]) else []
        precedes = before[:1] if before and self._is_clear_between(words, before[0]) else []
        # Words are the label of the field before them only in a row that begins with a field.
        start = Rect(ground.right - 1 if is_mirrored else ground.x, words.y, 1, words.height)
        if precedes and (ends_in_colon(text) or self._has_ink_between(start, before[-1])):
            precedes = []
        if follows:
            return [*precedes, *follows, *self._twin(after)]
        column = [(words.center[0], y) for y in range(words.bottom, ground.bottom)]
        below = self._fields_at(column)
        if below and below[0].y - words.bottom < _BELOW * self._scale:
            return [*precedes, below[0], *self._twin(below)]
        return precedes

    def _fields_at(self, points: list[tuple[int, int]]) -> list[Rect]:
        ground, words, scale = self._ground, self._words, self._scale
        return [
            box
            for box, is_button in _areas(self._gray, points, scale)
            if box != ground and ground.intersection(box) == box and box.intersection(words).empty
            if box.width >= _NARROWEST * scale and box.height >= max(_LOWEST * scale, words.height)
            if not is_button
        ]

    def _twin(self, fields: list[Rect]) -> list[Rect]:
        """Return the second field if it is like the first and has no label between, as in a grid."""
        for first, second in itertools.pairwise(fields[:2]):
            is_alike = abs(first.width - second.width) + abs(first.height - second.height) <= 4 * self._scale
            both = first.union(second)
            gap = max(both.width - 2 * first.width, both.height - 2 * first.height)
            if is_alike and gap < _BELOW * self._scale and not self._has_ink_between(first, second):
                return [second]
        return []

    def _is_clear_between(self, words: Rect, field: Rect) -> bool:
        """Return whether no other label stands between. The rest of the words' own phrase does not count."""
        inked_columns = np.asarray(self._ink_between(words, field).any(axis=0))
        places = [-1, *np.flatnonzero(inked_columns if words.x < field.x else inked_columns[::-1])]
        return all(later - place < 2 * words.height for place, later in itertools.pairwise(places))

    def _has_ink_between(self, one: Rect, other: Rect) -> bool:
        return bool(self._ink_between(one, other).any())

    def _ink_between(self, one: Rect, other: Rect) -> Array:
        """Return where there are letters in the gap. Straight lines, such as borders, are none."""
        both, border = one.union(other), round(_BORDER * self._scale)
        if one.right <= other.x or other.right <= one.x:
            columns = slice(min(one.right, other.right) + border, max(0, max(one.x, other.x) - border))
            part = self._gray[self._words.y : self._words.bottom, columns]
        else:
            rows = slice(min(one.bottom, other.bottom) + border, max(0, max(one.y, other.y) - border))
            part = self._gray[rows, both.x : both.right]
        bends = np.diff(np.diff(part.astype(np.int16), axis=0), axis=1)
        return np.abs(bends) > _FAINTEST_INK


def _areas(gray: Array, points: list[tuple[int, int]], scale: float) -> Iterator[tuple[Rect, bool]]:
    """The box round each patch of one colour at these points, and whether it looks like a button."""
    height, width = gray.shape
    filled = np.zeros((height + 2, width + 2), np.uint8)
    for x, y in points:
        x, y = min(max(x, 0), width - 1), min(max(y, 0), height - 1)
        if not filled[y + 1, x + 1]:
            flags = 4 | cv2.FLOODFILL_MASK_ONLY | 2 << 8
            box = Rect(*cv2.floodFill(gray, filled, (x, y), (0,), (_FLAT,), (_FLAT,), flags)[3])
            area = filled[box.y + 1 : box.bottom + 1, box.x + 1 : box.right + 1]
            if np.mean(area == 2) > 0.4:  # and so no mere outline
                yield box, _is_centred(area != 2, scale)
            np.minimum(area, 1, out=area)


def _is_centred(content: Array, scale: float) -> bool:
    inset = round(3 * scale)  # past round corners
    inner = content[inset:-inset, inset:-inset]
    if not inner.any():
        return False
    box = inked(inner)
    return box.x >= 3 * scale and abs(box.x - (inner.shape[1] - box.right)) <= 3 * scale

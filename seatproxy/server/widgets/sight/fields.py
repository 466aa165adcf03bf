"""Finding the field that some words are in, or are the label of. A field is a box of one colour."""

from collections.abc import Iterator

import cv2
import numpy as np

from seatproxy.geometry import Rect

from .ink import inked
from .lines import Array, brightness
from .picture import Picture

_FLAT = 3  # of 255: a greater step is an edge
# Logical pixels
_LOWEST = 13
_NARROWEST = 24
_ONE_LINE = 48
_BELOW = 24


def field_of(picture: Picture, words: Rect) -> Rect | None:
    gray, scale = brightness(picture), picture.scale
    middle = words.y + words.height // 2
    # Either side may be a border, a caret or another letter.
    sides = [(words.x - 1, words.y - 1), (words.right, middle), (words.right, words.y - 1)]
    ground, is_button = max(_areas(gray, sides, scale), key=lambda area: area[0].width, default=(words, True))
    right = [(x, middle) for x in range(words.right, ground.right)]
    below = [(words.x + words.width // 2, words.bottom + y) for y in range(round(_BELOW * scale))]
    for box, is_other_button in _areas(gray, right + below, scale):
        is_inside = box != ground and ground.intersection(box) == box and box.intersection(words).empty
        is_roomy = box.width >= _NARROWEST * scale and box.height >= max(_LOWEST * scale, words.height)
        if is_inside and is_roomy and not is_other_button:
            return box
    is_one_line = words.height <= ground.height <= max(_ONE_LINE * scale, 2.5 * words.height)
    is_framed = ground.width < picture.width - 2 * scale  # as a bar across the window is not
    return ground if is_one_line and is_framed and not is_button else None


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

"""Finds the lists and terminals in a frame, and points in them at which the wheel can do nothing but scroll.

A view is an area of one colour that lines of text fill from top to bottom. A slider, a spin button or a combo
box has edges of its own, so a point on the view's colour that is far from every edge is on none of them.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from seatproxy.geometry import Rect

from .lines import Array, brightness
from .page import Page
from .picture import Picture, in_rows

_FLAT = 3  # of 255: a greater step is an edge
_FEWEST_ROWS = 3
_BLANK_ROWS = 3  # at either end of a view that is full
# Logical pixels
_LOWEST = 40
_CLEARANCE = 14  # more than half the height of a slider
_HIGHLIGHT = 48  # the height of a selected row, which cuts a view's colour in two


def views(picture: Picture, page: Page, within: Rect) -> list[Rect]:
    """Return the views in that part of the frame, the largest first."""
    found: dict[Rect, list[Rect]] = {}  # with the words in each
    for box, _, words in _grounds(picture, page, within):
        if above := next((each for each in found if _continues(each, box, picture.scale)), None):
            found[above.union(box)] = found.pop(above) + words
        else:
            found[box] = words
    full = [box for box, words in found.items() if _is_full(box, words)]
    return sorted(full, key=lambda box: -box.width * box.height)


def clear_point(picture: Picture, page: Page, view: Rect, avoid: Sequence[Rect]) -> tuple[int, int] | None:
    """Return a point on the view's colour, far from all but words, and from the areas to avoid."""
    for box, ground, words in _grounds(picture, page, view):
        if box.width < view.width - 4 * picture.scale:
            continue  # something inside the view
        clear = ground.astype(np.uint8)
        for word in words:
            clear[_slice(word.grown(round(2 * picture.scale)))] = 1
        for area in avoid:
            clear[_slice(area)] = 0
        distances = cv2.distanceTransform(np.pad(clear, 1), cv2.DIST_C, 3)[1:-1, 1:-1] * ground
        y, x = np.unravel_index(distances.argmax(), distances.shape)
        if distances[y, x] >= _CLEARANCE * picture.scale:
            return int(x), int(y)
    return None


def _grounds(picture: Picture, page: Page, within: Rect) -> Iterator[tuple[Rect, Array, list[Rect]]]:
    """Yield each large patch of one colour from the top down: its box, its pixels and the words on it."""
    steps = cv2.morphologyEx(brightness(picture), cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    is_flat = np.zeros(steps.shape, np.uint8)
    is_flat[_slice(within)] = steps[_slice(within)] <= _FLAT
    _, labels, stats, _ = cv2.connectedComponentsWithStats(is_flat, connectivity=4)
    words = [word.bounds for row in page.rows for word in row if word.trust]
    for label in np.flatnonzero(stats[1:, 2:4].min(axis=1) >= _LOWEST * picture.scale) + 1:
        ground = labels == label
        yield Rect(*stats[label, :4].tolist()), ground, [word for word in words if _is_on(ground, word)]


def _slice(area: Rect) -> tuple[slice, slice]:
    return slice(max(0, area.y), max(0, area.bottom)), slice(max(0, area.x), max(0, area.right))


def _is_on(ground: Array, word: Rect) -> bool:
    return bool(ground[_slice(word.grown(1))].mean() > 0.05)


def _continues(above: Rect, below: Rect, scale: float) -> bool:
    is_in_line = abs(above.x - below.x) <= 2 * scale and abs(above.right - below.right) <= 2 * scale
    return is_in_line and 0 <= below.y - above.bottom <= _HIGHLIGHT * scale


def _is_full(view: Rect, words: list[Rect]) -> bool:
    if len(in_rows(words)) < _FEWEST_ROWS:
        return False
    top, bottom = min(word.y for word in words), max(word.bottom for word in words)
    row = max(word.height for word in words) * 1.5
    return max(top - view.y, view.bottom - bottom) <= _BLANK_ROWS * row

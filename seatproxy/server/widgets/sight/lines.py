"""Finding where a frame's lines of text are.

Tesseract's own layout analysis expects a page: one ink, one paper, no boxes. So it is given single lines.
They are found from edges, which look the same in a dark theme as in a light one. Long straight edges are
borders. What is left falls into blobs, each a letter or a word, and level neighbours make up a line.
"""

import functools
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from seatproxy.geometry import NOWHERE, Rect

from .picture import Picture

Array = NDArray[Any]

# Steps in brightness, of 255
_EDGE = 24
_FAINT_EDGE = 8
# Logical pixels
_RULE = 40  # a level edge so long is no part of a letter
_WALL = 56  # nor is an upright one
_SIDE = 15  # of the lowest button or field
_SHORTEST = 6
_WIDEST_ACCENT = 10
_TALLEST = 100
_SHORTEST_ROW = 30  # the width of the letters in a line that is parted from another


def brightness(picture: Picture) -> Array:
    rgb = np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3)
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def lines(gray: Array, scale: float, *, has_accents: bool) -> list[Rect]:
    """Return a box round each line. It reaches one pixel past its ink, below and to the right."""
    edges, rules, walls = _edges(gray, scale)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(edges, connectivity=8)
    boxes = stats[:, :4].astype(np.int64)
    for blob in np.flatnonzero(boxes[1:, 2:].min(axis=1) >= _SIDE * scale) + 1:
        x, y, width, height = boxes[blob].tolist()
        area = labels[y : y + height, x : x + width]
        if _is_box(shape := area == blob, scale):
            area[shape] = boxes[blob] = 0
    is_small = (boxes[:, 2] <= _WIDEST_ACCENT * scale) & (boxes[:, 3] < _SHORTEST * scale)
    marks = [Rect(*box) for box in boxes[is_small].tolist()] if has_accents else []
    _raise_underscores(labels, edges, boxes, scale)
    pairs = _level(boxes, _neighbours(labels, edges | walls), scale)
    groups = _groups(boxes, pairs.tolist() + _strays(labels, rules, boxes, pairs, scale))
    rows = (box for blobs in groups for box in _rows(blobs, scale))
    found = [box for box in rows if box.width > 1 and _SHORTEST <= box.height / scale <= _TALLEST]
    return [_with_accents(box, marks, scale) for box in found]


def _with_accents(line: Rect, marks: list[Rect], scale: float) -> Rect:
    """Return the line's box with the marks just over it. One on a capital is level with no other letter."""
    top = line._replace(y=line.y - round(2 * scale), height=round(4 * scale))
    return functools.reduce(Rect.union, (n for n in marks if not n.intersection(top).empty), line)


def _edges(gray: Array, scale: float) -> tuple[Array, Array, Array]:
    """Where a pixel differs from the one to its left or above it: in blobs, in rules and in walls."""
    padded = cv2.copyMakeBorder(gray, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    left, above = padded[1:, :-1], padded[:-1, 1:]
    edges, rules, walls = (np.zeros_like(gray) for _ in range(3))
    for step in (cv2.subtract(gray, above), cv2.subtract(above, gray)):
        level = _straight(over(step, _FAINT_EDGE), 1, _RULE * scale)
        edges |= cv2.subtract(over(step, _EDGE), level)
        rules |= level
    sides: list[Array] = []
    for step in (cv2.subtract(gray, left), cv2.subtract(left, gray)):
        edges |= over(step, _EDGE)
        faint = over(step, _FAINT_EDGE)
        # The lines of a grid interrupt each other.
        walls |= _straight(cv2.morphologyEx(faint, cv2.MORPH_CLOSE, _bar(3, 1)), _WALL * scale, 1)
        sides.append(_between_rules(_straight(faint, _SIDE * scale, 1), rules, scale))
    # A border has two edges. The end of a selection has one, and the text goes on past it.
    rising, falling = (cv2.dilate(side, _bar(1, 4 * scale)) for side in sides)
    upright: Array = sides[0] | sides[1]
    walls |= upright & rising & falling
    return edges & ~(walls | upright), rules, walls


def _between_rules(uprights: Array, rules: Array, scale: float) -> Array:
    """Those with a rule at each end, as a button's side has and a large l has not."""
    near = cv2.dilate(rules, _bar(6 * scale, 10 * scale))
    kept = np.zeros_like(uprights)
    for outline in cv2.findContours(uprights, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        if near[y, x] and near[y + height - 1, x]:
            kept[y : y + height, x : x + width] = uprights[y : y + height, x : x + width]
    return kept


def _straight(marked: Array, height: float, width: float) -> Array:
    return cv2.morphologyEx(marked, cv2.MORPH_OPEN, _bar(height, width))


def _bar(height: float, width: float) -> Array:
    return np.ones((odd(height), odd(width)), np.uint8)


def odd(length: float) -> int:
    return round(length) | 1


def over(values: Array, limit: int) -> Array:
    return cv2.threshold(values, limit, 255, cv2.THRESH_BINARY)[1]


def _is_box(shape: Array, scale: float) -> bool:
    """The outline of a check box or a small button. An O is narrower, or rounder."""
    height, width = shape.shape
    inset = round(4 * scale)
    if width < 0.9 * height or shape[inset:-inset, inset:-inset].any():
        return False
    sides = (shape[:2], shape[-2:], shape.T[:2], shape.T[-2:])
    return all(side.any(axis=0).mean() > 0.8 for side in sides)


def _raise_underscores(labels: Array, edges: Array, boxes: Array, scale: float) -> None:
    """Stretch them up to the rows of the letters that they join."""
    width, height = boxes[:, 2:].T
    is_flat = (height <= np.maximum(2 * scale + 1, width / 5)) & (width >= 5 * scale) & (width <= 28 * scale)
    for blob in np.flatnonzero(is_flat):
        x, y, across, _ = boxes[blob].tolist()
        rise = min(y, round(0.7 * across) + 1)
        if not labels[y - rise : y, x + 2 : x + across - 2].any():
            labels[y - rise : y, x + 2], edges[y - rise : y, x + 2] = blob, 255
            boxes[blob] += (0, -rise, 0, rise)


def _neighbours(labels: Array, edges: Array) -> Array:
    """Pairs of blobs with nothing between them in some row. A border has the background's label, 0."""
    met = labels.ravel()[np.flatnonzero(edges > 0)].astype(np.int64)
    pairs = np.unique((met[:-1] << 32 | met[1:])[met[:-1] != met[1:]])
    both = np.stack([pairs >> 32, pairs & 0xFFFFFFFF], axis=1)
    return both[both.all(axis=1)]


def _level(boxes: Array, pairs: Array, scale: float) -> Array:
    """Those of the pairs that belong in one line."""
    left, top, width, height = boxes[pairs].transpose(2, 1, 0)
    tall, short = height.max(axis=0), height.min(axis=0)
    gap = left.max(axis=0) - (left + width).min(axis=0)
    shared = (top + height).min(axis=0) - top.max(axis=0)
    level = (shared >= 0.6 * short) & (tall <= 2.1 * short) & (gap <= np.minimum(1.3 * tall, 1.7 * short))
    right, bottom = left + width, top + height
    nested = ((left[0] - left[1]) * (right[0] - right[1]) < 0) & (
        (top[0] - top[1]) * (bottom[0] - bottom[1]) < 0
    )
    # Punctuation is too small to be level with anything, and the dots of an ellipsis are far apart.
    small_width = np.where(height[0] < height[1], width[0], width[1])
    mark = (shared >= 0.25 * short) & (short <= np.maximum(7 * scale, 0.45 * tall)) & (gap >= -2 * scale)
    mark &= np.where(
        tall <= 18 * scale,
        (gap <= np.maximum(0.8 * tall, 6 * scale)) & (small_width <= 1.2 * tall + scale),
        (gap <= 0.35 * tall) & (small_width <= 0.7 * tall),
    )
    return np.asarray(pairs[(level | mark) & ~nested & (tall <= _TALLEST * scale)])


def _strays(labels: Array, rules: Array, boxes: Array, joined: Array, scale: float) -> list[list[int]]:
    """Each lone speck with its letter: the dot of an i, or a tail that a link's underline has cut off."""
    lone = np.setdiff1d(np.flatnonzero(boxes[1:, 3]) + 1, joined)
    x, y, width, height = boxes[lone].T
    under = labels[np.minimum(y + 2 * height, len(labels) - 1), x + width // 2]
    is_dot = (under > 0) & (boxes[under, 3] >= 2.5 * np.maximum(width, height)) & (boxes[under, 1] > y)
    pairs: list[list[int]] = np.stack([lone, under], axis=1)[is_dot].tolist()
    for blob in lone[(height <= 4 * scale) & (width <= 10 * scale) & ~is_dot].tolist():
        left, top, across, _ = boxes[blob].tolist()
        above = np.s_[max(0, top - round(3 * scale)) : top, left : left + across]
        if rules[above].any() and (letter := int(labels[above].max())):
            pairs.append([blob, letter])
    return pairs


def _groups(boxes: Array, pairs: list[list[int]]) -> list[list[Rect]]:
    """Return each set of blobs that the pairs connect."""
    leader = list(range(len(boxes)))

    def leader_of(blob: int) -> int:
        while leader[blob] != blob:
            leader[blob] = leader[leader[blob]]
            blob = leader[blob]
        return blob

    for one, other in pairs:
        leader[leader_of(one)] = leader_of(other)
    groups: dict[int, list[Rect]] = {}
    for blob, box in enumerate(boxes[1:].tolist(), 1):
        groups.setdefault(leader_of(blob), []).append(Rect(*box))
    return list(groups.values())


def _rows(blobs: list[Rect], scale: float) -> list[Rect]:
    """Return the box round the blobs, or one for each line if they are several.

    In a tight paragraph a g may touch an l below it, and that blob is level with both lines.
    """
    letters = [each for each in blobs if each.height >= _SHORTEST * scale]
    lowest_top = max((each.y for each in letters), default=0)

    def width_across(y: int) -> int:
        return sum(each.width for each in letters if each.y < y < each.bottom)

    cut = min({each.bottom for each in letters if each.bottom <= lowest_top}, key=width_across, default=None)
    if cut is not None:
        over_it = sum(each.width for each in letters if each.bottom <= cut)
        under_it = sum(each.width for each in letters if each.y >= cut)
        if min(over_it, under_it) >= max(_SHORTEST_ROW * scale, 2 * width_across(cut)):
            upper = [each._replace(height=min(each.bottom, cut) - each.y) for each in blobs if each.y < cut]
            lower = [
                each._replace(y=max(each.y, cut), height=each.bottom - max(each.y, cut))
                for each in blobs
                if each.bottom > cut
            ]
            return _rows(upper, scale) + _rows(lower, scale)
    return [functools.reduce(Rect.union, blobs, NOWHERE)]

"""Taking from a line of text all that is not its letters: highlights, carets and underlines."""

import re

import cv2
import numpy as np
from numpy.typing import ArrayLike

from seatproxy.geometry import Rect

from .lines import Array, odd

_FAINTEST = 24  # of 255
_SOLID = 100
_TRUE = re.compile(rb"[^\0]+")


def cleaned(patch: Array, scale: float, *, has_underlines: bool) -> Array | None:
    """0 for the background, up to 255 for the text's colour. None if the line cannot be text.

    `patch` is the line's brightness, with a pixel of its surroundings all round, which is cut off.
    `has_underlines` is whether a level stroke at the foot of a sign may be taken for one.
    """
    distance = _distance(patch)
    if distance.max() <= _FAINTEST or _is_texture(patch, float(distance.max())):
        return None
    ink = (distance * (255 / distance.max())).astype(np.uint8)
    _erase_bars(ink, scale)
    if has_underlines:
        _erase_underlines(ink, scale)
    box = inked(ink > 40)
    is_hairline = box.height >= 18 * scale and box.width <= box.height / 6
    return ink if box.height >= 5 * scale and not is_hairline else None


def runs(flags: ArrayLike, gap: float = 1) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values. One ends at `gap` false ones in a row."""
    found: list[tuple[int, int]] = []
    for run in _TRUE.finditer(np.asarray(flags, bool).tobytes()):  # for so few, quicker than numpy
        if found and run.start() - found[-1][1] + 1 <= gap:
            found[-1] = found[-1][0], run.end()
        else:
            found.append(run.span())
    return found


def inked(marked: Array, start: int = 0, end: int | None = None) -> Rect:
    """The box round the true values in these columns."""
    return Rect(*cv2.boundingRect(marked[:, start:end].astype(np.uint8))).moved(start, 0)


def _distance(patch: Array) -> Array:
    """How far each pixel is from its background. Selected text has a background of its own."""
    inner = patch[1:-1, 1:-1].astype(np.float32)
    around = np.sort(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]]))
    ground = float(around[len(around) // 2])
    ink = np.abs(inner - ground)
    # The highlight may reach past the line's box, or be what made it so tall.
    filled = np.abs(patch[0, 1:-1] - ground) > _FAINTEST / 2
    filled |= (np.abs(inner[0] - inner[-1]) < _FAINTEST) & (ink[0] > _FAINTEST / 2)
    for start, end in runs(filled, 3):
        band = inner[:, start:end]
        colour = np.median(band)
        coloured = np.abs(patch[:, start + 1 : end + 1] - colour) < _FAINTEST
        # The stems of "ill" fill most of a band too, but none of its rows.
        is_band = coloured[1:-1].mean() > 0.5 and coloured.mean(axis=1).max() > 0.9
        if end - start >= 0.8 * len(inner) and abs(colour - ground) > _FAINTEST / 2 and is_band:
            selected = np.abs(band - colour)
            ink[:, start:end] = 0
            ink[:, start:end] = selected * max(1, ink.max() / max(1, selected.max()))
    return np.asarray(ink)


def _is_texture(patch: Array, contrast: float) -> bool:
    """Letters have crisp edges, and calm just above or below them. A photograph has neither."""
    steps = np.abs(np.diff(patch.astype(np.int16), axis=1))
    unrest = np.median(steps[[0, -1]], axis=1).min()
    return bool(steps.max() < 0.3 * contrast or unrest > 0.04 * contrast)


def _erase_bars(ink: Array, scale: float) -> None:
    """A caret or a border, unlike an l, goes both higher and lower than the letters."""
    solid = ink > _SOLID
    rows = np.flatnonzero(solid.any(axis=1))
    bars = solid[rows[0] : rows[-1] + 1].all(axis=0)
    rest = inked(solid & ~bars)
    if (
        rest.width > rows.size >= rest.height >= 0.3 * rows.size
        and rows[0] < rest.y < rest.bottom <= rows[-1]
    ):
        ink[:, bars] = 0
    if 24 * scale <= len(ink) >= 2.2 * rest.height and rest.width > rest.height:  # in the outline of a tab
        outside = np.ones_like(solid)
        outside[max(0, rest.y - 1) : rest.bottom + 1, max(0, rest.x - 1) : rest.right + 1] = False
        ink[outside] = 0


def _erase_underlines(ink: Array, scale: float) -> None:
    """Level strokes below the baseline with letters over them. An underscore has none."""
    height = len(ink)
    thickest = max(2 * scale, height / 10)
    marked = (ink > 50).astype(np.uint8)
    long = cv2.morphologyEx(marked, cv2.MORPH_OPEN, np.ones((1, odd(2 * height)), np.uint8), borderValue=(0,))
    long[: round(0.75 * height)] = 0
    letters = (ink > _SOLID) & (long == 0)
    counts = (letters & ~_flat(letters, thickest)).sum(axis=1)
    baseline = int(np.flatnonzero(counts >= 0.35 * counts.max())[-1]) + 1
    if baseline == height:
        return
    below = ink[baseline:]
    strokes = (long[baseline:] > 0) | _flat(below > 50, thickest)
    # Where a tail crosses the stroke, it is kept whole.
    tails = cv2.dilate(
        (letters[baseline:] & ~strokes).astype(np.uint8), np.ones((odd(2 * scale), 1), np.uint8)
    )
    for start, end in runs(strokes.any(axis=0)):
        if letters[:baseline, start:end].any(axis=0).mean() > 0.4:
            below[:, start:end] *= tails[:, start:end]


def _flat(marked: Array, thickest: float) -> Array:
    """Which of the true values are in a thin, level stroke that touches nothing."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(marked.astype(np.uint8))
    width, height, area = stats[:, 2:].T
    is_flat = (height <= thickest) & (width >= 2.5 * height) & (area >= 0.8 * width * height)
    return np.asarray(is_flat[labels] & marked)

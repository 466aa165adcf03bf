"""Compares parts of frames. Only edges count, since hovering changes colours."""

import numpy as np
from numpy.typing import NDArray

from ...geometry import Rect
from ..widgets.sight import Picture

_SHARP, _FAINT = 60, 12  # steps of brightness, of 255
_STRAY_PIXELS = 3
_WIDEST_CURSOR = 24  # logical pixels
_RULE = 13  # logical pixels: a longer upright edge is a border or a caret, and no part of a letter


def alike(one: Picture, other: Picture, area: Rect) -> bool:
    """Whether the two pictures show the same letters and icons in that area."""
    if one is other:
        return True
    area = area.intersection(_bounds(one))
    if area.intersection(_bounds(other)) != area:
        return False
    first, second = _edges(one, area), _edges(other, area)
    lost = _marks(first, one.scale) & (second < _FAINT) | _marks(second, one.scale) & (first < _FAINT)
    return int(lost.sum()) <= _STRAY_PIXELS * one.scale


def is_blank(picture: Picture, area: Rect) -> bool:
    """Whether the area has no letters or icons. It may have borders, or a caret."""
    return int(_marks(_edges(picture, area), picture.scale).sum()) <= _STRAY_PIXELS * picture.scale


def is_even(picture: Picture, area: Rect) -> bool:
    """Whether the area has no edges at all, not even a border."""
    return not (_edges(picture, area) >= _FAINT).any()


def without_block_cursors(one: Picture, other: Picture) -> tuple[Picture, Picture]:
    """Erase a terminal's block cursor from the frames before and after some typing.

    OCR loses the word beside one. The cursor is first where the typed text starts, and then where it ends.
    """
    if one[1:] != other[1:]:
        return one, other
    first, second = _as_array(one).copy(), _as_array(other).copy()
    changed = (first != second).any(axis=2)
    rows = np.flatnonzero(changed.any(axis=1))
    for band in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else ():
        columns = np.flatnonzero(changed[band].any(axis=0))
        lines = slice(band[0], band[-1] + 1)
        _erase_block(first[lines, columns[0] :], one.scale)
        _erase_block(
            second[lines, columns[-1] :: -1], one.scale, second[band[0], min(columns[-1] + 1, one.width - 1)]
        )
    return one._replace(rgb=first.tobytes()), other._replace(rgb=second.tobytes())


def gained_tall_letters(one: Picture, other: Picture, count: int) -> bool:
    """Whether the only change is `count` new characters that are taller than they are wide.

    A bullet or an asterisk, as a password field shows, is as wide as it is tall.
    """
    if one[1:] != other[1:]:
        return False
    rows, columns = np.nonzero((_as_array(one) != _as_array(other)).any(axis=2))
    if not len(rows) or max(np.ptp(rows), np.ptp(columns) / (count + 1)) > _WIDEST_CURSOR * one.scale:
        return False
    area = Rect(int(columns.min()) - 1, int(rows.min()), int(np.ptp(columns)) + 3, int(np.ptp(rows)) + 1)
    rows, columns = np.nonzero(_marks(_edges(other, area), one.scale))
    if not (len(rows) and is_blank(one, area)):
        return False
    height, width = np.ptp(rows) + 1, np.ptp(columns) / count
    return bool(height >= max(8 * one.scale, 1.3 * width) and width >= 3 * one.scale)


def _erase_block(strip: NDArray[np.uint8], scale: float, ground: NDArray[np.uint8] | None = None) -> None:
    """Paint over the first columns of the strip, if they are all of one colour."""
    is_solid = (strip[:, : round(_WIDEST_CURSOR * scale)] == strip[0, 0]).all(axis=(0, 2))
    if width := int(is_solid.argmin()):
        strip[:, :width] = strip[0, width] if ground is None else ground


def _as_array(picture: Picture) -> NDArray[np.uint8]:
    return np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3)


def _bounds(picture: Picture) -> Rect:
    return Rect(0, 0, picture.width, picture.height)


def _edges(picture: Picture, area: Rect) -> NDArray[np.int16]:
    """Return the step in brightness from each pixel of the area to the next on its right."""
    x, y, width, height = area.intersection(_bounds(picture))
    part = _as_array(picture)[y : y + height, x : x + width].astype(np.int16)
    edges: NDArray[np.int16] = np.abs(np.diff(part[..., 0] + 2 * part[..., 1] + part[..., 2], axis=1)) // 4
    return edges


def _marks(edges: NDArray[np.int16], scale: float) -> NDArray[np.bool_]:
    """Return which edges are sharp, and are no part of a long upright line."""
    sharp, length = edges >= _SHARP, round(_RULE * scale)
    if len(sharp) < length:
        return sharp
    starts: NDArray[np.bool_] = np.asarray(
        np.lib.stride_tricks.sliding_window_view(edges >= _FAINT, length, axis=0).all(axis=2)
    )
    for offset in range(length):
        sharp[offset : offset + len(starts)] &= ~starts
    return sharp

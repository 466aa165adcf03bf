"""Compares a frame with its baseline, and describes the difference in words and as a picture."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..geometry import Rect

_DIFFERENT = (255, 0, 0)
_MASKED = (150, 190, 255)

Pixels = NDArray[np.uint8]


class Comparison:
    def __init__(self, actual: Pixels, expected: Pixels, masks: Sequence[Rect], threshold: int) -> None:
        self._actual, self.expected = actual, expected
        sizes = np.array([actual.shape[:2], expected.shape[:2]])
        shared = tuple(map(slice, sizes.min(axis=0)))
        self._masked = np.zeros(sizes.max(axis=0), bool)
        for mask in masks:
            self._masked[mask.y : mask.bottom, mask.x : mask.right] = True
        self._different = np.ones_like(self._masked)
        distance = np.abs(actual[shared].astype(np.int16) - expected[shared])
        self._different[shared] = (distance > threshold).any(axis=2)
        self._different &= ~self._masked

    @property
    def compares_nothing(self) -> bool:
        return bool(self._masked.all())

    def fault(self, tolerance: float) -> str:
        """Describe how they differ, or return an empty string if they match."""
        if self._actual.shape != self.expected.shape:
            return f"it is {_size(self._actual)}, and the baseline is {_size(self.expected)}"
        count, compared = int(self._different.sum()), int((~self._masked).sum())
        if count <= tolerance * compared:
            return ""
        rows, columns = np.nonzero(self._different)
        return (
            f"{count} of {compared} pixels differ ({count / compared:.2g}, over the tolerance of "
            f"{tolerance:g}), from ({columns.min()}, {rows.min()}) to ({columns.max()}, {rows.max()})"
        )

    def picture(self) -> Image.Image:
        """Draw the frame in faint grey, with differences in red and masks in blue."""
        picture = np.full((*self._masked.shape, 3), 255, np.uint8)
        height, width, _ = self._actual.shape
        picture[:height, :width] = 170 + self._actual.mean(axis=2, keepdims=True) / 3
        picture[self._masked] = _MASKED
        picture[self._different] = _DIFFERENT
        return Image.fromarray(picture)


def _size(pixels: Pixels) -> str:
    return f"{pixels.shape[1]}x{pixels.shape[0]}"

"""Tesseract, kept loaded, and given one strip of ink at a time."""

import functools
import os
from typing import NamedTuple

import cv2
import numpy as np
import tesserocr

from . import languages
from .lines import Array
from .wording import plain

_ENLARGEMENT = 3
_TALLEST = 48  # pixels: the model shrinks what is taller
_WIDEST = 30_000  # its coordinates have 16 bits


class Word(NamedTuple):
    start: int  # columns of the ink
    end: int
    text: str
    confidence: float  # of 100


class Way(NamedTuple):
    """One way to show ink to the model. Different ways make different mistakes."""

    mode: int
    margin: int
    thinning: float


USUAL = Way(tesserocr.PSM.SINGLE_LINE, 10, 1.2)
OTHERS = (Way(tesserocr.PSM.RAW_LINE, 5, 1.4), Way(tesserocr.PSM.SINGLE_LINE, 10, 0.75))


class Tesseract:
    def __init__(self, model: str) -> None:
        try:
            self._api = tesserocr.PyTessBaseAPI(languages.folder(), model)
        except RuntimeError:
            raise languages.missing(model.split("+")[0]) from None
        self._api.SetVariable("tessedit_do_invert", "0")
        self._api.SetVariable("debug_file", os.devnull)

    def read(self, ink: Array, way: Way) -> list[Word]:
        zoom = min(_ENLARGEMENT, _TALLEST / ink.shape[0], _WIDEST / ink.shape[1])
        size = [max(1, round(side * zoom)) for side in ink.shape[::-1]]
        large = cv2.resize(ink, size, interpolation=cv2.INTER_CUBIC)
        margins = way.margin, way.margin, way.margin, way.margin
        page = cv2.LUT(cv2.copyMakeBorder(large, *margins, cv2.BORDER_CONSTANT), _shades(way.thinning))
        height, width = page.shape
        self._api.SetPageSegMode(way.mode)
        self._api.SetImageBytes(page.tobytes(), width, height, 1, width)
        self._api.Recognize()
        words = []
        level = tesserocr.RIL.WORD
        for word in tesserocr.iterate_level(self._api.GetIterator(), level):
            if not word.Empty(level) and (text := plain("".join(word.GetUTF8Text(level).split()))):
                left, _, right, _ = (round((side - way.margin) / zoom) for side in word.BoundingBox(level))
                words.append(Word(max(0, left), min(right, ink.shape[1]), text, word.Confidence(level)))
        return words


@functools.cache
def _shades(thinning: float) -> Array:
    """Return the brightness of the page for each amount of ink."""
    return (255 - 255 * np.linspace(0, 1, 256) ** thinning).astype(np.uint8)

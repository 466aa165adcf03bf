"""Reads a line of Chinese or Japanese, whose signs are squares of several strokes with no spaces between.

The checks of `proofs.py` count and measure letters, and so do not hold here.
"""

import collections

import cv2

from .ink import inked, runs
from .lines import Array
from .page import Line, Seen, Trust
from .tesseract import OTHERS, USUAL, Tesseract

_SURE = 80  # a confidence, of 100
_LIKELY = 50


def read_line(tesseract: Tesseract, ink: Array) -> Line:
    """Return a word for each stretch between wide gaps. Each is read in several ways, which vote."""
    marked, line = ink > 40, []
    for start, end in runs(marked.any(axis=0), 0.9 * inked(marked).height):
        box = inked(marked, start, end)
        alone = ink[box.y : box.bottom, box.x : box.right]
        alone = cv2.convertScaleAbs(alone, alpha=255 / int(alone.max()))
        votes = collections.defaultdict(list)
        for way in (USUAL, *OTHERS):
            if words := tesseract.read(alone, way):
                text = "".join(word.text for word in words)
                votes[text].append(sum(word.confidence for word in words) / len(words))
        if votes:
            text, confidences = max(votes.items(), key=lambda vote: sum(vote[1]))
            line.append(Seen(box, text, _trust(confidences)))
    return line


def _trust(confidences: list[float]) -> Trust:
    if len(confidences) > len(OTHERS) and min(confidences) >= _SURE:
        return Trust.SURE
    return Trust.LIKELY if sum(confidences) >= 2 * _LIKELY else Trust.GUESSED

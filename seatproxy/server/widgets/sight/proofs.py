"""Checking Tesseract's words against the ink.

The model scales each line to one height and guesses by language. So it places words loosely, and mixes up
signs that differ only in size or height: s and S, i and l, the comma and the full stop. The pixels know.
"""

import functools
import itertools
import re
import statistics

import cv2
import numpy as np

from seatproxy.geometry import NOWHERE, Rect

from .ink import inked, runs
from .lines import Array
from .tesseract import Word
from .wording import TWINS

_TALL = "ABDEFGHIJKLMNPRTYbdhkl0123456789"
_SHORT = "aegmnpqry"
_EXTRA_MARKS = "ыäöüëïïÿёїїőű"  # each time that a letter is here, it may be drawn with one more loose mark
_ON_THE_LINE = "ABDEFGHKLMNPRTabdehikmnr0123456789"


def placed(words: list[Word], ink: Array) -> list[Word]:
    """With the words parted at real gaps, so that each has all its letters."""
    marks = runs((ink > 70).any(axis=0))
    if not words or not marks:
        return []
    gaps = [(left[1], right[0]) for left, right in itertools.pairwise(marks)]
    start, parted = marks[0][0], []
    for word, following in itertools.pairwise(words):
        ahead = [gap for gap in gaps if gap[0] > start]
        guess = following.start
        # A wide gap is likelier than one that is just a little nearer.
        end, after = min(
            ahead,
            key=lambda gap: abs(gap[1] - guess) - 4 * min(gap[1] - gap[0], len(ink) / 2),
            default=(guess, guess),
        )
        parted.append(word._replace(start=start, end=end))
        start = after
    parted.append(words[-1]._replace(start=start, end=marks[-1][1]))
    return joined(parted, ink)


def joined(words: list[Word], ink: Array) -> list[Word]:
    """Where no space parts them."""
    whole: list[Word] = []
    for word in words:
        if whole and _are_one(whole[-1], word, ink):
            last = whole.pop()
            word = Word(last.start, word.end, last.text + word.text, min(last.confidence, word.confidence))
        if (ink[:, word.start : word.end] > 70).any():
            whole.append(word)
    return whole


def _are_one(before: Word, after: Word, ink: Array) -> bool:
    """Too close for a space."""
    height = min(inked(ink > 70, word.start, word.end).height for word in (before, after))
    is_dotted = before.text[-1] in "._" or after.text[0] in "._"
    return after.start - before.end < (0.3 if is_dotted else 0.17) * height


def corrected(words: list[Word], ink: Array) -> list[Word]:
    words = [word._replace(text=_undoubled(word.text)) for word in words]
    spelled = [_spelled(word, ink) for word in words]
    known = list(itertools.chain(*spelled))
    tall, short = ([box.y for letter, box in known if letter in kind] for kind in (_TALL, _SHORT))
    feet = [box.bottom for letter, box in known if letter in _ON_THE_LINE]

    def mended(letter: str, box: Rect) -> str:
        if letter.lower() in TWINS and short:
            above = statistics.median(short) - box.y
            if above >= max(2, 0.15 * box.height):
                return letter.upper()
            return letter.lower() if above <= 0.07 * box.height else letter
        if letter.lower() in TWINS and tall:
            below = (box.y - statistics.median(tall)) / box.height
            return letter.upper() if below < 0.12 else letter.lower() if below > 0.3 else letter
        if letter in ".," and feet:
            return "," if box.bottom > max(feet) else "."
        if letter == "i" and short and box.y <= min(short) - 2 and _is_unbroken(box, ink):
            return "l"
        if letter == "l" and _is_dotted(box, ink):
            return "i"
        return letter

    return [
        word._replace(text="".join(itertools.starmap(mended, letters)) or word.text)
        for word, letters in zip(words, spelled, strict=True)
    ]


def is_plausible(word: Word, ink: Array) -> bool:
    """Not if it leaves something out, or has a gap that may be a space."""
    boxes = _glyphs(word, ink)
    gaps = [after.x - before.right for before, after in itertools.pairwise(boxes)] or [0]
    height = max((box.height for box in boxes), default=0)
    return not omits(word, ink) and max(gaps) < max(0.35 * height, 2 * statistics.median(gaps))


def omits(word: Word, ink: Array) -> bool:
    """Whether the ink has more signs than the text, or an underscore that the text lacks."""
    if len(_glyphs(word, ink)) > len(word.text) + sum(map(_EXTRA_MARKS.count, word.text.lower())):
        return True
    solid = ink[:, word.start : word.end] > 100
    if "_" in word.text or not solid.any():
        return False
    used = solid.any(axis=0)
    baseline = len(ink) - np.median(solid[::-1].argmax(axis=0)[used])
    only_below = used & (solid.argmax(axis=0) > baseline)
    return any(end - start >= max(4, 0.3 * len(ink)) for start, end in runs(only_below))


def is_icon(word: Word, ink: Array) -> bool:
    """A filled triangle reads as a v or an A, but no letter has strokes so thick."""
    solid = np.pad(ink[:, word.start : word.end] > 100, 1).astype(np.uint8)
    box = inked(solid)
    thickness = 2 * cv2.distanceTransform(solid, cv2.DIST_L2, 3).max() - 1
    is_filled = thickness > 0.38 * box.height and box.width > 0.6 * box.height
    return len(word.text) == 1 and word.text.isalnum() and is_filled


def _is_unbroken(box: Rect, ink: Array) -> bool:
    """No gap, however faint, parts a dot from the stem."""
    area = ink[box.y : box.bottom, box.x : box.right]
    stem = area[1:-1, area.sum(axis=0).argmax()]
    return bool(stem.size and stem.min() > 0.8 * stem.max())


def _is_dotted(box: Rect, ink: Array) -> bool:
    return not (ink[box.y : box.y + box.height // 2, box.x : box.right] > 40).any(axis=1).all()


def _undoubled(text: str) -> str:
    """Unsure of a lone letter's case, the model gives both."""
    twice = "|".join(f"{twin}{twin.upper()}|{twin.upper()}{twin}" for twin in TWINS)
    return re.sub(rf"\b(?:{twice})\b", lambda both: both.group()[0].upper(), text)


def _glyphs(word: Word, ink: Array) -> list[Rect]:
    """The boxes of its signs from left to right. Those that touch share one."""
    return _glyphs_in((ink[:, word.start : word.end] > 100).tobytes(), len(ink), word.start)


@functools.lru_cache(64)  # each reading of a word, and each check of it, asks again
def _glyphs_in(solid: bytes, height: int, left: int) -> list[Rect]:
    _, _, stats, _ = cv2.connectedComponentsWithStats(np.frombuffer(solid, np.uint8).reshape(height, -1))
    boxes: list[Rect] = []
    for part in sorted(Rect(*each).moved(left, 0) for each in stats[1:, :4].tolist()):
        last = boxes[-1] if boxes else NOWHERE
        stacked = part.y >= last.bottom or last.y >= part.bottom
        is_dot_of_zero = last.union(part) == last and part.x > last.x and part.bottom < last.bottom - 1
        if is_dot_of_zero or (
            stacked and min(last.right, part.right) - part.x > 0.5 * min(last.width, part.width)
        ):
            boxes[-1] = last.union(part)
        else:
            boxes.append(part)
    return boxes


def _spelled(word: Word, ink: Array) -> list[tuple[str, Rect]]:
    """Each letter with its box, or nothing if they cannot be counted off."""
    boxes = _glyphs(word, ink)
    return list(zip(word.text, boxes, strict=True)) if len(boxes) == len(word.text) else []

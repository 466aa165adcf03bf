"""The words read from one frame, and which of them belong together."""

import enum
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from seatproxy.geometry import Rect

from .picture import in_rows


class Trust(enum.IntEnum):
    GUESSED = 0  # never a match, but it may be any word like it
    LIKELY = 1
    SURE = 2


class Seen(NamedTuple):
    bounds: Rect
    text: str
    trust: Trust


Line = list[Seen]


class Page:
    def __init__(self, lines: list[Line]) -> None:
        lines = [line for line in lines if line]
        rows = [[lines[at] for at in row] for row in in_rows(list(map(box_of, lines)))]
        self.rows = [list(itertools.chain(*row)) for row in rows]
        self.lines = [line for row in rows for line in _run_on(row)]
        self.phrases = [phrase for line in self.lines for phrase in _phrases(line)]  # each is one label
        self.paragraphs = _wrapped(self.phrases)


def box_of(words: Line) -> Rect:
    return functools.reduce(Rect.union, (word.bounds for word in words))


def _run_on(row: list[Line]) -> list[Line]:
    """In a fixed-width font, the room after punctuation is enough to break a line in two."""
    lines = row[:1]
    for line in row[1:]:
        last = lines[-1][-1]
        if last.text[-1] in ".,:;" and last.bounds.right < line[0].bounds.x and _is_spaced(last, line[0]):
            lines[-1] = lines[-1] + line
        else:
            lines.append(line)
    return lines


def _phrases(line: Line) -> Iterator[Line]:
    """Parted at a guess, and where a gap is wider than a space."""
    phrase: Line = []
    for word in line:
        if phrase and not (word.trust and _is_spaced(phrase[-1], word)):
            yield phrase
            phrase = []
        if word.trust:
            phrase.append(word)
    if phrase:
        yield phrase


def _is_spaced(before: Seen, after: Seen) -> bool:
    pitch = (before.bounds.width + after.bounds.width) / len(before.text + after.text)
    is_narrow = {before.text, after.text} & set("-:.,|!")  # in a fixed-width font, it has room round it
    return after.bounds.x - before.bounds.right <= (2 if is_narrow else 1.6) * pitch


def _wrapped(phrases: list[Line]) -> list[Line]:
    """With each phrase joined to the one that it continues."""
    paragraphs: list[Line] = []
    unfinished: dict[Rect, Line] = {}  # by their last lines
    for phrase in sorted(phrases, key=lambda phrase: phrase[0].bounds.y):
        box = box_of(phrase)
        if above := next((each for each in unfinished if _wraps(each, box, phrase[0].bounds.width)), None):
            paragraph = unfinished.pop(above)
        else:
            paragraphs.append(paragraph := [])
        paragraph += phrase
        if len(phrase) >= 4:  # fewer words are an item of a list
            unfinished[box] = paragraph
    return paragraphs


def _wraps(above: Rect, below: Rect, first_word: int) -> bool:
    """The rows of a menu are further apart, and a line ends only when the next word does not fit."""
    if not -2 <= below.y - above.bottom <= 0.7 * above.height:
        return False
    shift = min(abs(above.x - below.x), abs(above.x + above.right - below.x - below.right) / 2)
    return shift <= above.height / 2 and above.width + first_word + above.height > below.width

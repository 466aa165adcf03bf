"""Reading a frame. A line that has been read is known again wherever it turns up."""

import hashlib
import itertools
import os
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import cv2
import numpy as np

from seatproxy.geometry import Rect

from . import faint, languages, proofs, unspaced
from .ink import cleaned, inked, runs
from .lines import Array, brightness, lines
from .page import Line, Page, Seen, Trust
from .picture import Picture
from .tesseract import OTHERS, USUAL, Tesseract, Way, Word

_REMEMBERED = 5000  # lines
_MOST_THREADS = 4  # each loads the model anew
_SURE = 88  # a confidence, of 100, that needs no second reading


class Reader:
    """Reads with one of Tesseract's models, and several lines at a time."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._has_accents = model != languages.ENGLISH
        self._threads = ThreadPoolExecutor(count := min(_MOST_THREADS, len(os.sched_getaffinity(0))), "ocr")
        self._idle = list(self._threads.map(_LineReader, [model] * count))
        self._known: dict[bytes, Future[Line]] = {}  # the last used comes last
        self._last: tuple[Picture, Page] | None = None

    def read(self, picture: Picture) -> Page:
        if self._last is None or self._last[0] != picture:
            self._last = picture, Page(list(self._read_frame(picture)))
        return self._last[1]

    def _read_frame(self, picture: Picture) -> Iterator[Line]:
        gray = brightness(picture)
        plain = self._begin_part(gray, Rect(0, 0, picture.width, picture.height), picture.scale)
        raised = [
            self._begin_part(part, box, picture.scale) for box, part in faint.raised_parts(picture, gray)
        ]
        read = [*plain, *filter(_has_a_word, itertools.chain(*raised))]
        # A ring round a word is read as a line of its own, and so is the hole in a large letter.
        taken = np.zeros_like(gray, bool)
        for line in sorted(read, key=lambda line: -sum(word.trust * len(word.text) for word in line)):
            areas = [taken[y : y + height, x : x + width] for (x, y, width, height), *_ in line]
            yield [word for word, area in zip(line, areas, strict=True) if area.mean() <= 0.1]
            for area in areas:
                area[:] = True

    def _begin_part(self, gray: Array, area: Rect, scale: float) -> Iterator[Line]:
        """Begin to read a grey picture of that area of the frame. The iterator waits for each line."""
        padded = np.pad(gray, 1, mode="edge")
        begun = [
            (
                box.moved(area.x, area.y),
                self._recall(padded[box.y : box.bottom + 1, box.x : box.right + 1], scale),
            )
            for box in lines(gray, scale, has_accents=self._has_accents)
        ]
        return (
            [word._replace(bounds=word.bounds.moved(box.x, box.y)) for word in line.result()]
            for box, line in begun
        )

    def _recall(self, patch: Array, scale: float) -> Future[Line]:
        key = hashlib.blake2b(repr((patch.shape, scale)).encode() + patch.tobytes(), digest_size=16).digest()
        line = self._known.pop(key, None)
        if line is None or (line.done() and line.exception()):
            line = self._threads.submit(self._read_in_thread, patch, scale)
        self._known[key] = line
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        return line

    def _read_in_thread(self, patch: Array, scale: float) -> Line:
        reader = self._idle.pop()  # there is one for each thread
        try:
            return reader.read(patch, scale)
        finally:
            self._idle.append(reader)


class _LineReader:
    """Reads one line at a time, with a Tesseract of its own."""

    def __init__(self, model: str) -> None:
        self._tesseract = Tesseract(model)
        self._is_unspaced = languages.is_unspaced(model)

    def read(self, patch: Array, scale: float) -> Line:
        if (ink := cleaned(patch, scale, has_underlines=not self._is_unspaced)) is None:
            return []
        if self._is_unspaced:
            return unspaced.read_line(self._tesseract, ink)
        line = []
        for word in proofs.corrected(self._words(ink, scale), ink):
            is_sure = word.confidence >= _SURE and proofs.is_plausible(word, ink)
            is_guess = not word.confidence or proofs.is_icon(word, ink)
            trust = Trust.GUESSED if is_guess else Trust.SURE if is_sure else Trust.LIKELY
            line.append(Seen(inked(ink > 40, word.start, word.end), word.text, trust))
        return [word for word in line if not word.bounds.empty]

    def _words(self, ink: Array, scale: float) -> list[Word]:
        """Those that the readings do not agree on have a confidence of 0."""
        words = []
        for word in self._once(ink, Word(0, ink.shape[1], "", 0), USUAL) or [Word(0, ink.shape[1], "", 0)]:
            if parts := _off_icon(word, ink, scale, gap=0.25):
                words += [each for part in parts for each in self._voted(part, ink)]
            elif word.confidence >= _SURE and proofs.is_plausible(word, ink):
                words.append(word)
            else:
                voted = self._voted(word, ink)
                if not _confidence(voted) and (parts := _off_icon(word, ink, scale, gap=0.1)):
                    voted = max(voted, self._voted(parts[1], ink), key=_confidence)
                words += voted
        return proofs.joined(words, ink)

    def _once(self, ink: Array, part: Word, way: Way) -> list[Word]:
        """Read the columns of `part`, at their own height and contrast."""
        x, y, width, height = inked(ink > 40, part.start, part.end)
        if not width:
            return []
        alone = ink[:, x : x + width] if 3 * height < len(ink) else ink[y : y + height, x : x + width]
        alone = cv2.convertScaleAbs(alone, alpha=255 / int(alone.max()))
        words = proofs.placed(self._tesseract.read(alone, way), alone)
        return [word._replace(start=word.start + x, end=word.end + x) for word in words]

    def _voted(self, word: Word, ink: Array) -> list[Word]:
        """A doubtful word is read again by itself, and the readings vote. It may prove to be two, or none."""
        votes: dict[str, list[list[Word]]] = defaultdict(list)
        for reading in ([word], *(self._once(ink, word, way) for way in OTHERS)):
            if text := " ".join(each.text for each in proofs.corrected(reading, ink)):
                votes[text.lower()].append(reading)

        def support(text: str) -> float:
            total = sum(max(30, _confidence(reading)) for reading in votes[text])
            return total / 3 if proofs.omits(word._replace(text=text.replace(" ", "")), ink) else total

        best = max(votes, key=support, default="")
        if not best:
            return []
        surest = max(votes[best], key=lambda reading: _confidence(reading) + 10 * (reading == [word]))
        if support(best) < _enough(" ".join(each.text for each in surest)):
            return [each._replace(confidence=0) for each in surest]
        # One sure reading is not sure while another differs.
        ceiling = 100 if len(votes) == 1 else _SURE - 1
        return [each._replace(confidence=min(max(1, each.confidence), ceiling)) for each in surest]


def _has_a_word(line: Line) -> bool:
    """Return whether it is more than a shadow or a corner, which have the look of a letter or two."""
    return any(sum(map(str.isalnum, word.text)) >= 4 - word.trust for word in line)


def _off_icon(word: Word, ink: Array, scale: float, gap: float) -> list[Word]:
    """An icon close before a label is taken for its first letter. The two, unread, if that may be so."""
    marked = ink > 20
    for _, width in runs(marked[:, word.start : word.end].any(axis=0)):
        icon, rest = (
            inked(marked, word.start, word.start + width),
            inked(marked, word.start + width, word.end),
        )
        is_icon = icon.height >= max(12 * scale, rest.height) and 0.7 <= icon.width / icon.height <= 1.3
        if is_icon and rest.width > rest.height and rest.x - icon.right >= max(2 * scale, gap * icon.height):
            return [Word(box.x, box.right, "", 0) for box in (icon, rest)]
    return []


def _confidence(reading: list[Word]) -> float:
    return min((word.confidence for word in reading), default=0)


def _enough(text: str) -> float:
    """The confidence that its readings must add up to. An icon tends to read as a small letter or two."""
    if len(text) == 1 and text.islower() and text != "x":
        return 255
    return 150 if sum(map(str.isalnum, text)) <= 2 else 60

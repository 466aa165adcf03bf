"""What an app shows at one moment: the widgets that its tree claims, and the words that its pixels hold.

The words come from plain Tesseract, and not from seatproxy's own reader, so the two share no layout code.
"""

import difflib
import json
import re
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import tesserocr
from PIL import Image, ImageChops, ImageOps

from seatproxy import Rect

_STRING = r'"(?:[^"\\]|\\.)*"'
_LINE = re.compile(
    rf"(?P<indent> *)(?P<role>[a-z]+)(?: (?P<name>{_STRING}))?(?: value=(?P<value>{_STRING}))?"
    rf"(?: description=(?P<description>{_STRING}))?(?P<states>[a-z ]*) \[(?P<ref>e\d+)\] "
    r"\((?P<x>-?\d+),(?P<y>-?\d+) (?P<width>\d+)x(?P<height>\d+)\)"
)
_SURE = 90  # Tesseract's confidence, of 100
_LONGEST_STROKE = 17  # pixels. A longer straight line is no part of a letter in a usual font
_threads = threading.local()


@dataclass
class Widget:
    depth: int
    role: str
    name: str
    value: str
    description: str
    states: list[str]
    ref: str
    bounds: Rect

    @property
    def words(self):
        return self.name or self.description

    def __str__(self):
        return f"{self.role} {self.words!r}"


class Word(NamedTuple):
    text: str
    bounds: Rect
    is_sure: bool


class Screen:
    def __init__(self, app):
        self.outline = app.tree()
        self.image = app.capture().image
        self.widgets = parse(self.outline)

    def in_front(self):
        """Return the enabled widgets of the last window or dialog."""
        starts = [at for at, each in enumerate(self.widgets) if each.role in ("window", "dialog", "alert")]
        holders = [self.widgets[at] for at in starts]
        holders = [each for each in holders if not each.depth or each.role == "dialog"]
        return [
            each for each in (self.inside(holders[-1]) if holders else []) if "disabled" not in each.states
        ]

    def inside(self, holder):
        after = self.widgets[self.widgets.index(holder) + 1 :]
        return after[: next((at for at, each in enumerate(after) if each.depth <= holder.depth), None)]

    def is_misread(self, word):
        """Return whether the widget there has the word but for its case, or for an l that was read as I."""
        there = " ".join(
            f"{n.name} {n.value}" for n in self.widgets if n.bounds.contains(*word.bounds.center)
        )
        read_as, told = (text.lower().replace("l", "i") for text in (word.text, there))
        return word.text not in there and read_as in told

    def new_since(self, before):
        known = {each.ref for each in before.widgets}
        return [each for each in self.widgets if each.ref not in known and "disabled" not in each.states]


def parse(outline):
    """Return the widgets of a printed tree that are in view."""
    return [
        Widget(
            len(line["indent"]) // 2,
            line["role"],
            *(json.loads(line[part] or '""') for part in ("name", "value", "description")),
            line["states"].split(),
            line["ref"],
            Rect(*(int(line[part]) for part in ("x", "y", "width", "height"))),
        )
        for line in map(_LINE.fullmatch, outline.splitlines())
        if line
    ]


def read(image, area=None, prepare=None):
    """Return the words in a picture, or in a part of it. `prepare` makes that part gray."""
    area = (area or Rect(0, 0, *image.size)).intersection(Rect(0, 0, *image.size))
    if area.empty:
        return []
    gray = (prepare or _black_on_white)(image.crop(area.corners))
    zoom, margin = 3 if area.height < 100 else 2, 10
    gray = gray.resize((gray.width * zoom, gray.height * zoom), Image.Resampling.BICUBIC)
    tesseract = _tesseract()
    tesseract.SetPageSegMode(tesserocr.PSM.SINGLE_BLOCK if area.height < 45 else tesserocr.PSM.SPARSE_TEXT)
    tesseract.SetImage(ImageOps.expand(gray, margin, 255))
    tesseract.Recognize()
    words, level = [], tesserocr.RIL.WORD
    for word in tesserocr.iterate_level(tesseract.GetIterator(), level):
        if not word.Empty(level):
            left, top, right, bottom = ((edge - margin) // zoom for edge in word.BoundingBox(level))
            box = Rect(area.x + left, area.y + top, right - left, bottom - top)
            words.append(Word(word.GetUTF8Text(level), box, word.Confidence(level) >= _SURE))
    return words


def plain(words):
    """Return those that were read surely and are three letters or more, without their punctuation."""
    found = [(re.fullmatch(r"([A-Za-z]{3,})[.:,]*", word.text), word) for word in words if word.is_sure]
    return [word._replace(text=match[1]) for match, word in found if match]


def shows(image, area, text):
    """Return whether that part of the picture reads about like the text. A long text may be cut short."""
    ways = (_black_on_white, ImageOps.grayscale)
    return bool(text) and any(_spell(read(image, area, prepare), text) for prepare in ways)


def _spell(words, text):
    seen, wanted = (re.sub(r"[\W_]", "", each).lower() for each in ("".join(w.text for w in words), text))
    if wanted.isdigit() or len(wanted) < 3:
        return bool(wanted) and wanted in seen
    wanted = wanted[:16]
    parts = (seen[at : at + len(wanted)] for at in range(len(seen)))
    return any(difflib.SequenceMatcher(None, part, wanted).ratio() >= 0.75 for part in parts)


def changed(before, after, area=None):
    """Return the box round the pixels that differ, within an area. Empty if none do."""
    area = area or Rect(0, 0, *after.size)
    difference = ImageChops.difference(before.crop(area.corners), after.crop(area.corners))
    left, top, right, bottom = difference.getbbox() or (0, 0, 0, 0)
    return Rect(area.x + left, area.y + top, right - left, bottom - top)


def _black_on_white(image):
    """Take away the background and the frames. Tesseract expects one paper, and skips words in boxes."""
    gray = np.array(image.convert("L"))
    ink = cv2.absdiff(gray, cv2.medianBlur(gray, 21))
    for shape in ((1, _LONGEST_STROKE), (_LONGEST_STROKE, 1)):
        ink = cv2.subtract(ink, cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(shape, np.uint8)))
    return Image.fromarray(255 - cv2.convertScaleAbs(ink, alpha=1.5))


def _tesseract():
    if not hasattr(_threads, "tesseract"):
        models = max(Path("/usr/share").glob("tesseract-ocr/*/tessdata"))
        _threads.tesseract = tesserocr.PyTessBaseAPI(str(models), "eng")
    return _threads.tesseract

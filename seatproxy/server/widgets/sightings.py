"""Words and images that are seen in the frame, as widgets that only the seat can reach."""

import re
import time

from PIL import Image, ImageChops

from ...errors import NoWindow
from ...geometry import Rect
from ...protocol.locators import Query
from .access import SeatAccess
from .atspi.atspi import State
from .atspi.calls import Address
from .atspi.node import Node
from .atspi.toolkits import Toolkit
from .sight import Eyes, Picture, Sighting

_NO_TOOLKIT = Toolkit()
_STATES = sum(1 << state for state in (State.VISIBLE, State.SHOWING, State.SENSITIVE))
_WORD = re.compile(r"\S+")
_MOMENT = 0.2  # seconds
_MOST_LOOKS = 3
_FAINT = 16  # of 255
_CARET = 4  # pixels across


def is_sighting(node: Node) -> bool:
    return node.toolkit is _NO_TOOLKIT


class Sightings:
    def __init__(self, seat: SeatAccess) -> None:
        self._seat = seat
        self.eyes = Eyes()

    def find(self, query: Query, within: list[Node] | None) -> tuple[list[Node], list[Node]]:
        """The matches, and other places that may be matches misread."""
        try:
            picture, found = self._look(query)
        except NoWindow:
            return [], []
        doubts = self.eyes.doubtful_text(picture, query.ocr.value) if query.ocr else []
        doubts = [each for each in doubts if all(each.bounds.intersection(box).empty for box, _ in found)]
        return _nodes(found, within), _nodes(doubts, within)

    def field_of(self, sighting: Node) -> Node | None:
        """The field that it is in, or is the label of."""
        bounds = self.eyes.find_field(self._seat.picture(), sighting.bounds)
        return _node(Sighting(bounds, ""), "textbox") if bounds else None

    def pixels(self, sighting: Node) -> Image.Image:
        return _cut(_image(self._seat.picture()), sighting.bounds)

    def reads(self, field: Node, text: str) -> bool:
        picture = self._seat.picture()
        if not text:
            shown = _cut(_image(picture), field.bounds)
            blank = Image.new("RGB", shown.size, shown.getpixel((shown.width - 1, shown.height // 2)))
            return not differ(shown, blank)
        return [word.name for word in _nodes(self.eyes.find_text(picture, _WORD), [field])] == text.split()

    def nearest(self, query: Query) -> list[Node]:
        try:
            found = self.eyes.nearest_text(self._seat.picture(), query.ocr.value) if query.ocr else []
        except NoWindow:
            return []
        return [_node(each) for each in found]

    def _look(self, query: Query) -> tuple[Picture, list[Sighting]]:
        """A first look may take seconds. If what it found has moved meanwhile, a quicker one follows."""
        picture = self._seat.picture()
        for _ in range(_MOST_LOOKS):
            began, seen = time.monotonic(), picture
            if query.image:
                found = self.eyes.find_image(picture, query.image.data)
            else:
                assert query.ocr
                found = self.eyes.find_text(picture, query.ocr.value)
            if time.monotonic() - began < _MOMENT:
                break
            then, now = _image(seen), _image(picture := self._seat.picture())
            if not any(differ(_cut(then, box), _cut(now, box)) for box, _ in found):
                break
        return seen, found


def differ(one: Image.Image, other: Image.Image) -> bool:
    """By more than a caret."""
    changed = ImageChops.difference(one, other).convert("L").point(lambda step: step > _FAINT)
    return sum(changed.getprojection()[0]) > _CARET


def _image(picture: Picture) -> Image.Image:
    return Image.frombytes("RGB", (picture.width, picture.height), picture.rgb)


def _cut(whole: Image.Image, box: Rect) -> Image.Image:
    return whole.crop((box.x, box.y, box.right, box.bottom))


def _nodes(sightings: list[Sighting], within: list[Node] | None) -> list[Node]:
    def is_within(x: int, y: int, width: int, height: int) -> bool:
        return within is None or any(each.bounds.contains(x + width / 2, y + height / 2) for each in within)

    return [_node(each) for each in sightings if is_within(*each.bounds)]


def _node(sighting: Sighting, nameless: str = "img") -> Node:
    return Node(
        Address("", str(sighting.bounds)),
        _NO_TOOLKIT,
        role="text" if sighting.text else nameless,
        name=sighting.text,
        states=_STATES,
        extents=sighting.bounds,
        clip=sighting.bounds,
    )

"""Finds what the frame shows that no described widget accounts for. It needs no knowledge of any toolkit.

Ink is where the colour bends both across and down, as it does in letters and icons. Flat colour,
gradients and straight borders have none.
"""

import enum
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageStat

from seatproxy.geometry import NOWHERE, Rect
from seatproxy.protocol.windows import Place

from ..atspi import roles
from ..atspi.methods import State
from ..atspi.node import Node
from ..sight import Picture

_BEND = ImageFilter.Kernel((3, 3), (1, -1, 0, -1, 1, 0, 0, 0, 0), scale=1, offset=128)
_FAINTEST = 28  # of 255
_FAINTEST_WORDS = 4  # for marks that are long and dense enough to be words
_IS_INK = [255 * (abs(level - 128) > _FAINTEST) for level in range(256)]
# Logical pixels
_TILE = 4
_SHORTEST_LETTER = 6
_INDENT = 40  # left of an item, where its arrow is, and where its text may begin
_LETTER = 9  # the width of an average one in a large font
_WORD = 22  # the width from which a mark is taken for words
_ICON = 64  # the side of the largest nameless widget that is taken to show only an icon
_TITLE = 36  # the height of a group's title
_FEWEST_BENDS = 14  # a rounded corner has fewer
_NARROW = "fijlrtI1.,:;'|!()-"
_RUN = re.compile(rb"[^\0]+(?:\0{1,2}[^\0]+)*")  # of inked tiles, across the spaces between words

_SHOW_ONLY_THEMSELVES = {
    *("heading", "img", "link", "menuitem", "scrollbar", "separator", "tab", "tooltip"),
    *(*roles.FIELDS, *roles.HEADERS, *roles.TOGGLES),
}


class Setting(enum.Enum):
    """What surrounds some undescribed ink.

    Its value is the roles of the widgets that the ink may belong to.
    """

    AMID_WIDGETS = frozenset({"heading", "img", "link", "text"})
    DRAWING = AMID_WIDGETS | {*roles.ITEMS, *roles.HEADERS}  # in a widget that draws its own content
    INTERFACE = frozenset(roles.NAMES)  # in a large part of a window of which nothing is described


class Region(NamedTuple):
    """A part of the frame with ink that no widget accounts for."""

    bounds: Rect
    width: float  # in logical pixels
    amount: float  # of ink, in the same
    setting: Setting

    @property
    def has_words(self) -> bool:
        return self.width >= _WORD and self.amount >= 4 * _FEWEST_BENDS

    @property
    def is_dense(self) -> bool:
        """Whether it has as much ink as text has, and so more than a shadow or a rounded box."""
        return self.amount >= max(1.75 * self.width, 3 * _FEWEST_BENDS)

    def may_hold(self, role: str | None) -> bool:
        """Return whether a widget of that role may be here, when there are no words to look for."""
        is_enough = self.has_words or self.setting is Setting.INTERFACE
        return is_enough and (role is None or role in self.setting.value)

    def has_room_for(self, words: str) -> bool:
        """Return whether the longest of those words could be written here, in the smallest usual font."""
        longest = max(words.split(), key=len, default="")
        widths = (2 if each in _NARROW else 6.5 if each.isupper() else 4.5 for each in longest)
        return self.width >= sum(widths) and self.amount >= _FEWEST_BENDS / 2 * len(longest)


class Ink:
    """The ink of one frame."""

    def __init__(self, picture: Picture) -> None:
        self._image = picture.image()
        gray = self._image.convert("L")
        self._scale = picture.scale
        self._mask = gray.filter(_BEND).point(_IS_INK)
        # The filter leaves the outermost pixels as they were.
        ImageDraw.Draw(self._mask).rectangle((0, 0, gray.width - 1, gray.height - 1), outline=0)

    def is_blank(self, area: Rect) -> bool:
        """Return whether nothing at all is drawn in that part of the frame, however faintly."""
        return self.contrast(area) < 4

    def is_flat(self, area: Rect) -> bool:
        """Return whether that part of the frame is all of about one colour."""
        return self.contrast(area) < _FAINTEST

    def contrast(self, area: Rect) -> int:
        """Return the widest range of any colour channel in that part of the frame, from 0 to 255."""
        ranges = ImageStat.Stat(self._image.crop(area.corners)).extrema
        return max(0, *(high - low for low, high in ranges))

    def box_within(self, area: Rect, without: Sequence[Rect] = ()) -> Rect:
        """Return the box round the ink in that area, outside the other areas. Empty if it is no letter."""
        if area.empty:
            return NOWHERE
        part = self._mask.crop(area.corners)
        for other in without:
            _erase(part, other.grown(1).moved(-area.x, -area.y))
        return self._letters(part).moved(area.x, area.y)

    def undescribed(self, places: list[Place], nodes: list[Node]) -> list[Region]:
        """Return the ink that is left when that of the widgets is taken away.

        `nodes` are all that were read.
        """
        unclaimed = Image.new("L", self._mask.size)
        bounds = {node: node.bounds for node in nodes}  # worked out once, as each region needs them all
        for place in places:
            inside = [node for node in nodes if node.projection.place is place and not bounds[node].empty]
            _erase(unclaimed, place.in_frame)
            unclaimed.paste(255, _content_of(place, inside).corners)
            for node in inside:
                error = round(node.toolkit.bounds_error * self._scale)
                _erase(unclaimed, _accounted_for(node, self._scale).grown(error))
        regions = list(self._regions(ImageChops.darker(self._mask, unclaimed), places, bounds))
        for region in regions:
            _erase(unclaimed, region.bounds.grown(round(2 * self._scale)))
        faint = self._regions(ImageChops.darker(self._faint_mask(), unclaimed), places, bounds)
        return regions + [region for region in faint if region.is_dense]

    def _faint_mask(self) -> Image.Image:
        """Return where red, green or blue bends at all, as in grey text or text as bright as its ground."""
        steps = ImageChops.difference(self._image, ImageChops.offset(self._image, 1, 0))
        bends = ImageChops.difference(steps, ImageChops.offset(steps, 0, 1))
        strongest = functools.reduce(ImageChops.lighter, bends.split())
        return strongest.point(lambda level: 255 * (level > _FAINTEST_WORDS))

    def _regions(self, mask: Image.Image, places: list[Place], bounds: dict[Node, Rect]) -> Iterator[Region]:
        regions = []
        for cluster in _clusters(mask, self._scale):
            if not (box := self._letters(part := mask.crop(cluster.corners))).empty:
                box, amount = box.moved(cluster.x, cluster.y), part.histogram()[255] / self._scale
                regions.append(Region(box, box.width / self._scale, amount, setting_of(places, bounds, box)))
        for region in regions:
            yield region._replace(setting=Setting.DRAWING) if _starts_column(region, regions) else region

    def _letters(self, part: Image.Image) -> Rect:
        left, top, right, bottom = part.getbbox() or (0, 0, 0, 0)
        is_enough = bottom - top >= _SHORTEST_LETTER * self._scale and part.histogram()[255] >= _FEWEST_BENDS
        return Rect(left, top, right - left, bottom - top) if is_enough else NOWHERE


def _content_of(place: Place, inside: list[Node]) -> Rect:
    """Return the part of a window that is the app's to describe, which a title bar and a tooltip are not."""
    if place.is_popup and not (place.is_menu or inside):
        return NOWHERE
    window = next((node for node in inside if not node.parent), None)
    return window.bounds if window else place.in_frame


def _accounted_for(node: Node, scale: float) -> Rect:
    """Return the part of the frame whose ink the widget's own description covers."""
    bounds = node.bounds
    if (
        node.role in roles.TOGGLES and bounds.width < 2 * bounds.height
    ):  # only the box, with its name beside it
        return bounds._replace(width=bounds.width + round(len(node.name) * _LETTER * scale)).grown(2)
    if node.role in roles.ITEMS and node.words:
        return bounds.union(bounds.moved(-round(_INDENT * scale), 0))
    is_custom_control = node.role == "group" and not node.child_count and node.has(State.FOCUSABLE)
    if (node.role == "tooltip" and not node.words) or (is_custom_control and bounds.width > _ICON * scale):
        return NOWHERE
    is_small = max(bounds.width, bounds.height) <= _ICON * scale
    is_unread = node.gap is not None and not node.children  # its gap says so
    if is_small or is_unread or node.role in _SHOW_ONLY_THEMSELVES:
        return bounds
    if not node.words or node.role in ("window", "document", "canvas", *roles.COLLECTIONS) or not node.parent:
        return NOWHERE
    if node.role in ("group", "menu", "toolbar", *roles.DIALOGS):
        return bounds.intersection(node.whole._replace(height=round(_TITLE * scale)))
    return bounds


def setting_of(places: list[Place], bounds: dict[Node, Rect], box: Rect) -> Setting:
    x, y = box.center
    place = next((each for each in reversed(places) if each.in_frame.contains(x, y)), None)
    inside = [node for node in bounds if node.projection.place is place]
    if not (place and inside):
        return Setting.INTERFACE
    if not (holders := [node for node in inside if bounds[node].contains(x, y)]):
        return Setting.AMID_WIDGETS
    innermost, window = holders[-1], place.in_frame
    if any(node.role in ("canvas", *roles.COLLECTIONS) for node in holders):
        return Setting.DRAWING
    is_large = 2 * innermost.bounds.width * innermost.bounds.height >= window.width * window.height
    if innermost.has_mute_child or (is_large and not innermost.child_count):
        return Setting.INTERFACE
    return Setting.AMID_WIDGETS if innermost.child_count else Setting.DRAWING


def _starts_column(region: Region, regions: list[Region]) -> bool:
    """Return whether it is the first of three evenly spaced lines amid widgets, as a list's rows are."""
    if region.setting is not Setting.AMID_WIDGETS or not region.has_words:
        return False
    tops = [each.bounds.y for each in regions if abs(each.bounds.x - region.bounds.x) <= _TILE]
    steps = [top - region.bounds.y for top in tops if top > region.bounds.y + _TILE]
    return any(abs(far - 2 * near) <= _TILE for near in steps for far in steps)


def _clusters(mask: Image.Image, scale: float) -> Iterator[Rect]:
    """Yield a box round each group of inked tiles that touch, or are only a space apart."""
    side = round(_TILE * scale)
    tiles = mask.reduce(side)
    data, growing = tiles.tobytes(), list[Rect]()
    for row in range(tiles.height + 1):
        for run in _RUN.finditer(data[row * tiles.width : (row + 1) * tiles.width]):
            start, end = run.span()
            box = Rect(start, row, end - start, 1)
            # Each that is still growing reaches down to this row.
            touching = [each for each in growing if start - each.width <= each.x <= end]
            growing = [each for each in growing if each not in touching]
            growing.append(functools.reduce(Rect.union, touching, box))
        yield from (Rect(*(side * n for n in box)) for box in growing if box.bottom <= row)
        growing = [box for box in growing if box.bottom > row]


def _erase(mask: Image.Image, area: Rect) -> None:
    if not area.empty:
        mask.paste(0, area.corners)

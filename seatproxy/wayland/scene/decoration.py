"""The border and title bar that a screen draws round a window that has none of its own.

They lie outside the window's place, so the app's own pixels and coordinates are the same without them.
"""

from __future__ import annotations

import enum
import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from seatproxy.geometry import NOWHERE, Rect

from ..wire.link import Resource
from .buffer import XBGR8888, Buffer
from .surface import State, Surface
from .windows import Window

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

BAR_HEIGHT = 28
_BORDER = 1
_BUTTON_WIDTH = 32
_ICON_RADIUS = 5
_MARGIN = 10
_FONT_SIZE = 13
_LONGEST_TITLE = 400  # characters, which bounds the time that drawing takes

Colour = tuple[int, int, int]
_ACTIVE, _INACTIVE, _INK = (53, 74, 104), (112, 116, 122), (255, 255, 255)


class Part(enum.Enum):
    BORDER = enum.auto()
    TITLE = enum.auto()
    MAXIMIZE = enum.auto()
    CLOSE = enum.auto()


def wants_decoration(window: Window) -> bool:
    """Whether the window leaves its frame to the desktop."""
    return bool(window.decorated) and not window.is_splash


def has_decoration(window: Window, screen: Rect) -> bool:
    """Whether the window gets a title bar. One that fills the screen's height leaves no room for it."""
    return wants_decoration(window) and window.geometry.height + BAR_HEIGHT <= screen.height


class Decoration(NamedTuple):
    window: Window
    place: Rect  # of the window
    is_active: bool
    may_maximize: bool

    @property
    def bounds(self) -> Rect:
        """The window with its border and title bar."""
        return self.place.grown(_BORDER).union(self._bar)

    def part_at(self, x: float, y: float) -> Part:
        bar = self._bar
        if not bar.contains(x, y):
            return Part.BORDER
        close, maximize = _buttons(bar, self.may_maximize)
        if close.contains(x, y):
            return Part.CLOSE
        return Part.MAXIMIZE if maximize.contains(x, y) else Part.TITLE

    def pieces(self) -> Iterator[tuple[Surface, Rect]]:
        """Yield what to draw, and where."""
        bar, (x, y, width, height) = self._bar, self.place
        yield _title_bar(bar.width, self._colour, self.window.title[:_LONGEST_TITLE], self.may_maximize), bar
        yield self.blank, Rect(x - _BORDER, y, _BORDER, height)
        yield self.blank, Rect(x + width, y, _BORDER, height)
        yield self.blank, Rect(bar.x, y + height, bar.width, _BORDER)

    @property
    def blank(self) -> Surface:
        """One pixel of its colour, to be stretched."""
        return _flat(self._colour)

    @property
    def _colour(self) -> Colour:
        return _ACTIVE if self.is_active else _INACTIVE

    @property
    def _bar(self) -> Rect:
        x, y, width, _ = self.place
        return Rect(x - _BORDER, y - BAR_HEIGHT, width + 2 * _BORDER, BAR_HEIGHT)


def _buttons(bar: Rect, may_maximize: bool) -> tuple[Rect, Rect]:
    """Return the places of the close button and the maximize button. A narrow bar has only the first."""
    close = Rect(bar.right - _BUTTON_WIDTH, bar.y, _BUTTON_WIDTH, bar.height)
    has_both = may_maximize and bar.width >= 3 * _BUTTON_WIDTH
    return close.intersection(bar), close.moved(-_BUTTON_WIDTH, 0) if has_both else NOWHERE


class _OwnBuffer(Buffer):
    """Pixels that the seat draws itself, once a picture needs them."""

    def __init__(self, width: int, height: int, draw: Callable[[], bytes]) -> None:
        self.offset, self.width, self.height, self.stride, self.format = 0, width, height, 4 * width, XBGR8888
        self._draw = functools.cache(draw)

    def map(self, version: int, area: Rect) -> bytes:
        return self._draw()


def _own_surface(width: int, height: int, draw: Callable[[], bytes]) -> Surface:
    surface = Surface(cast(Resource, None))  # no client knows of it, and it gets no input
    surface.current = State(_OwnBuffer(width, height, draw))
    return surface


# These two are cached, since a canvas draws everything again when a layer has another surface.
@functools.cache
def _flat(colour: Colour) -> Surface:
    return _own_surface(1, 1, lambda: bytes([*colour, 255]))


@functools.lru_cache(maxsize=64)
def _title_bar(width: int, colour: Colour, title: str, may_maximize: bool) -> Surface:
    return _own_surface(width, BAR_HEIGHT, lambda: _draw_title_bar(width, colour, title, may_maximize))


def _draw_title_bar(width: int, colour: Colour, title: str, may_maximize: bool) -> bytes:
    from PIL import Image, ImageDraw  # only a seat that shows a title bar pays for it

    image = Image.new("RGB", (width, BAR_HEIGHT), colour)
    draw, (close, maximize) = ImageDraw.Draw(image), _buttons(Rect(0, 0, width, BAR_HEIGHT), may_maximize)
    line = "".join(each if each.isprintable() else " " for each in title)
    draw.text((_MARGIN, BAR_HEIGHT / 2), line, _INK, _font(), anchor="lm")
    draw.rectangle(close.union(maximize).corners, colour)  # over the end of a long title
    left, top, right, bottom = _icon(close)
    draw.line((left, top, right, bottom), _INK, width=2)
    draw.line((left, bottom, right, top), _INK, width=2)
    if not maximize.empty:
        draw.rectangle(_icon(maximize), outline=_INK)
    return image.tobytes("raw", "RGBX")


def _icon(button: Rect) -> tuple[int, int, int, int]:
    x, y = button.center
    return x - _ICON_RADIUS, y - _ICON_RADIUS, x + _ICON_RADIUS, y + _ICON_RADIUS


@functools.cache
def _font() -> FreeTypeFont | ImageFont:
    from PIL import ImageFont

    try:
        return ImageFont.truetype("DejaVuSans.ttf", _FONT_SIZE)
    except OSError:
        return ImageFont.load_default(_FONT_SIZE)  # which has Latin letters only

"""Widgets as data, for a front end that draws them. Nothing is scrolled, waited for or traced."""

from msgspec import Struct

from ..geometry import Rect
from .messages import Request
from .widgets import OnWidget


class Widget(Struct, frozen=True, omit_defaults=True):
    ref: str | None  # what was found by sight has none
    role: str
    name: str
    value: str | None
    states: list[str]
    bounds: Rect  # the part that is in view, in frame pixels
    layer: int | None  # which of the scene's places it is in
    description: str = ""
    label: str = ""  # this and the id are read only for a lone match
    id: str = ""


class ListWidgets(Request[list[tuple[int, Widget | str]]]):
    """List every widget that was read, with its depth. A string is a remark on what is not listed."""


class ReadWidgets(Request[None]):
    """Read the tree so that the trace records it. Unlike a listing, this gives out no refs."""


class Matches(Struct, frozen=True):
    widgets: list[Widget]
    unseen: str | None
    """The reason why there may be more matches than these, if there is one."""


class ListMatches(OnWidget[Matches]):
    pass

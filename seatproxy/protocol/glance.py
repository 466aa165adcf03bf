"""Requests for the few widgets that the report of an action names. They wait for no widget."""

from typing import Literal

from msgspec import Struct

from ..actions import Point
from .messages import Request


class Glance(Struct):
    line: str
    """As in the tree, without bounds."""
    ref: str
    awaits_enter: bool
    """It is a field of one line, in no dialog whose button would apply it."""


class Change(Struct):
    mark: Literal["+", "-", "~"]
    """The widget came, went or changed."""
    role: str
    words: str
    """Its name, value and states, and its ref if no name tells which it is."""
    is_focus: bool = False


class Digest(Struct):
    focus: Glance | None
    changes: list[Change]
    """The most telling come first. What says little, such as a toolbar that was made anew, is left out."""
    texts: list[str]
    """What the focused and the changed widgets now say. Never a password."""


class TakeDigest(Request[Digest]):
    """Read the tree, and return how it differs from the last time that this was asked."""


class WidgetAt(Request[Glance | None]):
    """Return the innermost widget at a point of the frame, as it is now."""

    point: Point

"""Requests for one widget, which a report of an action names. They wait for no widget."""

from msgspec import Struct

from ..actions import Point
from .messages import Request


class Glance(Struct):
    line: str
    """As in the tree, without bounds."""
    ref: str
    text: str | None
    """A field's value, as far as it was read. Never a password."""
    awaits_enter: bool
    """It is a field of one line, in no dialog whose button would apply it."""


class FocusedWidget(Request[Glance | None]):
    """Return the widget that had the focus when the last tree was read."""


class WidgetAt(Request[Glance | None]):
    """Return the innermost widget at a point of the frame, as it is now."""

    point: Point

"""The request for an audit, and its findings."""

from typing import Literal

from msgspec import Struct

from ..geometry import Rect
from .messages import Request

Kind = Literal[
    "no-name", "no-label", "wrong-label", "undescribed-text", "name-not-drawn", "unreachable", "not-checked"
]


class Finding(Struct, frozen=True):
    """A fault in what an app says of its widgets, or a check that could not be made."""

    kind: Kind
    reason: str
    bounds: Rect
    """The widget or the region, in frame pixels."""
    ref: str | None = None
    """The widget's ref, for `App.ref`. A region has none, and no role."""
    role: str | None = None
    text: str = ""
    """The widget's name, or the words that were read in the region."""

    def __str__(self) -> str:
        widget = f"{self.role} [{self.ref}] " if self.ref else ""
        return "{}: {}({},{} {}x{}): {}".format(self.kind, widget, *self.bounds, self.reason)


class Audit(Request[list[Finding]]):
    tab: bool

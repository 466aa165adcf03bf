"""Widgets as XML elements, which is how WebDriver sees them."""

from typing import Annotated

from msgspec import Meta, Struct

from .locators import Steps
from .messages import Request


class Element(Struct, frozen=True):
    tag: str
    """AT-SPI's name for its role, such as "table_cell"."""
    attributes: dict[str, str]
    """Those that the app tells. What was found by sight has no "ref"."""


class ReadSource(Request[str]):
    """Read the widgets in the frame as an XML document."""


class FindElements(Request[list[Element]]):
    """Find the first match of `steps`, or of `xpath` from their only match. Raises NoMatch if none."""

    steps: Steps
    xpath: Annotated[str, Meta(max_length=10_000)] | None = None
    seconds: Annotated[float, Meta(ge=0)] = 0
    """How long to wait for a match."""
    every: bool = False
    """Return them all, and raise if some may not have been read."""

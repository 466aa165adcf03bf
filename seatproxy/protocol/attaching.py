"""Requests to a server that has no seat, and reaches an app of the desktop's by its widgets."""

from typing import Annotated

from msgspec import Meta, Struct

from .messages import Request


class OpenWindow(Struct, frozen=True):
    """A window on the desktop that `attach` can reach."""

    title: str
    """For a window that has none, the program."""
    program: str
    """What its app calls itself."""
    pid: int


class ListOpenWindows(Request[list[OpenWindow]]):
    """Refused once an app has been chosen."""


class Attach(Request[OpenWindow]):
    """Choose the server's one app. Refused the second time."""

    title: Annotated[str, Meta(pattern=r"\S")]
    pid: int | None = None

"""Events on a seat. A client asks for those that came after a version of the scene."""

from typing import Any

from msgspec import Struct

from .messages import Request


class _Event(Struct, tag=True):
    version: int


class WindowOpened(_Event):
    id: int
    title: str


class WindowRetitled(_Event):
    id: int
    title: str


class WindowClosed(_Event):
    id: int


class FrameDrawn(_Event):
    """The picture changed. One event stands for every change up to its version."""


class Exited(_Event):
    """The app has gone, and no event follows. `error` is what calls now raise, as a reply carries it."""

    error: dict[str, Any]


Event = WindowOpened | WindowRetitled | WindowClosed | FrameDrawn | Exited


class WaitForEvents(Request[list[Event]]):
    """Wait for events, and return them in order. At the timeout, return none."""

    after: int
    frames: bool = True

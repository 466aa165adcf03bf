"""Requests about commands that run on a seat, whether or not they show a window."""

from typing import Annotated

from msgspec import Meta

from .messages import Request


class WaitForScreen(Request[None]):
    """Wait until the X11 screen and its window manager are up."""


class CheckCommand(Request[None]):
    """Raise if a command that the caller is about to start would harm a profile of the person's."""

    command: Annotated[list[bytes], Meta(min_length=1)]


class Adopt(Request[None]):
    """Count a process that the caller has started as the app's, whatever becomes of its environment."""

    pid: int


class RaiseRefusal(Request[None]):
    """Raise if the seat has refused something that a program tried, as the next action would."""


class StartCommand(Request[int]):
    """Start a command, and return its pid. The descriptors for `streams` come with the request."""

    command: Annotated[list[bytes], Meta(min_length=1)]
    streams: list[str]
    """Those of "stdin", "stdout" and "stderr" that the caller supplies."""
    env: dict[bytes, bytes | None]
    cwd: bytes | None


class WaitForExit(Request[int | None]):
    """Return a command's status, or None if it still runs after `seconds`."""

    pid: int
    seconds: Annotated[float, Meta(ge=0)]


class SignalCommand(Request[None]):
    pid: int
    number: Annotated[int, Meta(ge=0, le=64)]
    whole_group: bool = False

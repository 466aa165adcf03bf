"""Requests that pick locators, and record input as a pytest test. They are for our own front ends."""

import os
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from ..actions import Point
from ..geometry import Rect
from .messages import Request

PointOrRef = Point | str  # no constraint on the string: beside a fixed tuple, one crashes msgspec 0.23
"""A point of the frame, or a widget's ref."""


class Picked(Struct):
    source: str
    """Python, such as `app.locator(role="button", name="Save")`."""
    bounds: Rect
    """The bounds of what it matches, in frame pixels."""
    ref: str | None
    """None if it was found by sight."""


class Pick(Request[Picked]):
    """Find the shortest locator that is unique and stable.

    Raises NoMatch at a point with neither a widget nor words.
    """

    subject: PointOrRef


class Script(Struct):
    source: str
    """The whole test file."""
    warnings: list[str]
    """What could not be recorded as it was done. The list only grows, and the file says each too."""
    steps: int
    path: bytes | None
    """None if there is no file, or if it could not be written. It changes if the person edits the file."""
    recording: bool
    """False once it was stopped, or the app has gone."""
    id: str
    """Tells this recording from the seat's others."""


class StartRecording(Request[Script]):
    """Start recording the person's input, and the actions of any client.

    Raises UsageError if a recording is under way, or if the file cannot be made.
    """

    path: bytes | None = None
    """Absolute. The file is rewritten after each step. Without one the script is only kept in memory."""
    overwrite: bool = False
    scratch: bytes | None = None
    """pytest's base temporary folder. The test gets `tmp_path` in place of each folder in it."""


class ReadRecording(Request[Script | None]):
    """Return the script so far, or that of the last recording. It never waits, so it may lag behind."""


class StopRecording(Request[Script]):
    """Returns the script once all input is in it, also if the app has gone or it was stopped before."""


class AddAssertion(Request[Script]):
    """Add to the recording a claim that holds now. Returns once the script has it.

    A screenshot's baseline is written beside the file, so that needs a recording with a path. Raises
    UsageError without one, and Refused for the text of a password field.
    """

    claim: Literal["text", "visible", "screenshot"]
    subject: PointOrRef


def names_a_file(command: Sequence[str], cwd: str) -> bool:
    """Say whether the command has a relative path, and so would mean something else in another folder."""
    words = [word.partition("=")[2] or word for word in command[1:]] + [command[0]] * ("/" in command[0])
    return any(word and not os.path.isabs(word) and os.path.exists(os.path.join(cwd, word)) for word in words)

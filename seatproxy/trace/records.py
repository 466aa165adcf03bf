"""The lines of trace.jsonl. Every later release must read these: add fields, with defaults, and no more.

A step is written as it is tried, and its outcome after, so a crash shows what was under way.
"""

import os
from typing import Any, Literal, Self

from msgspec import Struct

VERSION = 3
LOG = "trace.jsonl"
FRAMES = "frames"
TREES = "trees"

Bounds = tuple[int, int, int, int]


class _Record(Struct, tag_field="record", tag=str.lower, omit_defaults=True):
    time: float  # seconds since the epoch


class Run(_Record):
    """The first line of a trace."""

    version: int
    command: list[str]


class View(Struct):
    """What the app showed."""

    frame: str  # the name of a file in FRAMES: a PNG, or what patches.py writes
    width: int
    height: int
    title: str


class Failure(Struct):
    type: str
    message: str

    @classmethod
    def of(cls, error: BaseException) -> Self:
        return cls(type(error).__name__, str(error).encode(errors="backslashreplace").decode())


class Call(Struct, frozen=True):
    """A place in the caller's program."""

    file: str
    line: int
    function: str
    text: str  # the lines that the call spans


class Step(_Record):
    """A call, as it is about to be tried."""

    id: str
    kind: str
    details: dict[str, Any]
    before: View | None = None
    calls: list[Call] = []  # innermost first


class Outcome(_Record):
    """How a step ended. It is written again if the app repaints later, and the last one counts."""

    id: str
    after: View | None = None
    error: Failure | None = None
    points: list[list[float]] = []  # where the pointer last acted: [x, y], or [x, y, to_x, to_y]
    result: dict[str, Any] = {}
    action: View | None = None  # what `points` and `target` refer to, if that is not the step's `before`
    target: Bounds | None = None  # of the widget
    log: list[tuple[float, str]] = []
    calls: list[Call] = []  # the step's, if more of their text has proved to be no secret
    screenshot: dict[str, View] = {}  # expected, actual and difference
    failure: View | None = None  # at the moment of the error, if the step then undid what it had begun


class Revealed(_Record):
    """Replaces the details and calls of a step, once the text that it typed has proved to be no secret."""

    id: str
    details: dict[str, Any]
    calls: list[Call] = []


class Frame(_Record):
    """A picture from the course of a step."""

    view: View


class Tree(_Record):
    file: str  # the name of a JSON list of Widget in TREES
    step: str | None = None  # the id of the step that read it


class Widget(Struct, omit_defaults=True):
    """A line of a tree. One with no role is a remark on what was left out."""

    depth: int
    role: str
    name: str = ""
    value: str = ""
    states: list[str] = []
    bounds: Bounds | None = None
    target: bool = False


class Output(_Record):
    stream: Literal["stdout", "stderr"]
    text: str
    skipped: int = 0  # bytes before these that came too fast to be kept


NoticeKind = Literal["notification", "tray", "link", "secret"]


class Notice(_Record):
    """Something that the app handed to the desktop."""

    kind: NoticeKind
    text: str  # the title of a notification or a tray item, a link's address, or a secret's label
    id: int = 0  # of a notification or a tray item
    body: str = ""
    actions: list[str] = []


class Window(_Record):
    """The app has opened a window."""

    title: str


class Test(_Record):
    """The pytest test that the run belongs to. It may be written twice, and the last one counts."""

    name: str
    outcome: str  # passed, failed, skipped, xfailed, "error in setup" or "error in teardown"


class Exit(_Record):
    """The app, or something that it needs, ended before the seat was stopped."""

    cause: Failure


class End(_Record):
    error: Failure | None = None


Record = Run | Step | Outcome | Revealed | Frame | Tree | Output | Notice | Window | Test | Exit | End


def new_id() -> str:
    return os.urandom(6).hex()

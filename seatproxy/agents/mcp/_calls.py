"""The base classes of the tools, and the replies that they share."""

from typing import Annotated, ClassVar, NamedTuple

import msgspec
from msgspec import Meta, Struct

from ...errors import Error, UsageError
from .._screen import Screen
from ._apps import GONE, Apps

_NEXT_WINDOW_SECONDS = 2  # an app may close one window before it opens the next, or live on with none
_MOST_CHARACTERS = 40_000  # of an app's text in one reply: clients refuse or cut a much longer one

Start = Annotated[int, Meta(ge=0, description="To read on in a long text: the `next` of the last reply.")]


class Reply(NamedTuple):
    text: str
    png: str | None = None  # in base64
    failed: bool = False


class Tool(Struct, forbid_unknown_fields=True):
    read_only: ClassVar[bool] = False

    def call(self, apps: Apps) -> Reply:
        raise NotImplementedError


class OnApp(Tool, kw_only=True):
    app: Annotated[int | None, Meta(description="From launch. Needed only while several apps run.")] = None

    def call(self, apps: Apps) -> Reply:
        number, screen = apps.find(self.app)
        try:
            outcome = self.run(screen)
        except GONE:
            apps.stop(number)
            raise
        return outcome if isinstance(outcome, Reply) else report_action(apps, number, outcome or "Done.")

    def run(self, screen: Screen) -> Reply | str | None:
        """Do the tool's work. A string or None reports an action, and is sent with a screenshot."""
        raise NotImplementedError


def report_action(apps: Apps, number: int, done: str) -> Reply:
    """Report an action, with a screenshot. It is no failure if nothing is left to see, as after Quit."""
    try:
        return with_screenshot(apps.find(number)[1], done, _NEXT_WINDOW_SECONDS)
    except Error as error:
        if isinstance(error, GONE):
            apps.stop(number)
        return Reply(f"{done} No screenshot: {error}")


def with_screenshot(screen: Screen, done: str = "", patience: float | None = None) -> Reply:
    png = screen.screenshot(patience)
    width, height = screen.scaling.image
    return Reply(f"{done} The screenshot is {width}x{height}.".lstrip(), png)


def as_json(value: object) -> Reply:
    """Reply with JSON, whose quoting keeps an app's text from passing for the server's."""
    return Reply(msgspec.json.encode(value).decode())


def as_text(text: str, start: int) -> Reply:
    """Reply with the text from `start` on. A long one is cut, and the reply says where it goes on."""
    if start > len(text):
        raise UsageError(f"start={start} is past the end of the text, which has {len(text)} characters.")
    end = start + _MOST_CHARACTERS
    rest = {"next": end, "length": len(text)} if end < len(text) else {}
    return as_json({"text": text[start:end], **rest})

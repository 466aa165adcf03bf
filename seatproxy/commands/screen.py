"""Shows an app to a model in screenshots that fit its limits, and maps its coordinates back."""

import base64
import bisect
import contextlib
import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeVar

from msgspec import Struct

from .. import png
from ..actions import Action, points, with_points
from ..client.app import App
from ..client.config import Transport
from ..client.frame import Frame
from ..client.handles import client_of
from ..errors import Error, NoWindow, OutsideFrame, Timeout
from ..geometry import Rect
from ..protocol.requests import Capture, Perform, Release
from ..protocol.windows import WaitForWindow

Size = tuple[int, int]
T = TypeVar("T")

MODELS_PATIENCE = 5  # seconds. A model has seen the widget, and had better hear soon that it is not ready

# The limits of Claude's standard tier. A larger picture is refused, or resized behind our back, and
# the model then answers in coordinates that we do not know.
MAX_EDGE = 1568
MAX_PATCHES = 1568
PATCH = 28

# What an app says is in quotes, and is skipped even if it looks like bounds.
_QUOTE_OR_BOUNDS = re.compile(r'"(?:\\.|[^"\\\n])*"|\((\d+),(\d+) (\d+)x(\d+)\)')

_ADVICE = {
    r"Narrow it, as by locator.* or a ref:": "Add a role or a window, or use a ref:",
    r"(?m)^Note: the app does not describe what is drawn at .*": "Some words are not described: try ocr.",
    r"Use locator\(ocr=\.\.\.\).*": "Use ocr or coordinates.",
}


def largest_fit(size: Size, max_edge: int = MAX_EDGE) -> Size:
    """Return the largest size of the same shape that is within the limits."""

    def scaled(edge: int) -> Size:
        width, height = (max(1, round(side * edge / max(size))) for side in size)
        return width, height

    def patches(edge: int) -> int:
        return math.prod(math.ceil(side / PATCH) for side in scaled(edge))

    return scaled(bisect.bisect_right(range(1, min(max_edge, MAX_EDGE) + 1), MAX_PATCHES, key=patches))


@dataclass(frozen=True)
class Scaling:
    """Converts between the pixels of a frame and those of the screenshot that was made of it."""

    frame: Size
    image: Size

    @classmethod
    def of(cls, frame: Size) -> Self:
        return cls(frame, largest_fit(frame, max(frame)))

    def point_in_frame(self, x: float, y: float) -> tuple[int, int]:
        if not Rect(0, 0, *self.image).contains(x, y):
            raise OutsideFrame(f"({x}, {y}) is outside {self._bounds}")
        return _convert_point(x, y, self.image, self.frame)

    def point_in_image(self, x: float, y: float) -> tuple[int, int]:
        return _convert_point(x, y, self.frame, self.image)

    def region_in_frame(self, region: Rect) -> Rect:
        if region.empty or region.intersection(Rect(0, 0, *self.image)) != region:
            corners = f"({region.x}, {region.y}) to ({region.right}, {region.bottom})"
            raise OutsideFrame(f"The region from {corners} is empty or not inside {self._bounds}")
        return _convert_region(region, self.image, self.frame)

    def region_in_image(self, region: Rect) -> Rect:
        return _convert_region(region, self.frame, self.image)

    @property
    def _bounds(self) -> str:
        width, height = self.image
        return f"the {width}x{height} screenshot. Use pixels of the last screenshot, from its top left."


def _convert_point(x: float, y: float, source: Size, target: Size) -> tuple[int, int]:
    """Return the pixel of `target` that lies under the centre of a pixel of `source`."""
    return (
        (2 * int(x) + 1) * target[0] // (2 * source[0]),
        (2 * int(y) + 1) * target[1] // (2 * source[1]),
    )


def _convert_region(region: Rect, source: Size, target: Size) -> Rect:
    left, top = region.x * target[0] // source[0], region.y * target[1] // source[1]
    right, bottom = -(-region.right * target[0] // source[0]), -(-region.bottom * target[1] // source[1])
    return Rect(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Picture:
    png: bytes
    size: Size

    @classmethod
    def of(cls, frame: Frame, size: Size) -> Self:
        if size == (frame.width, frame.height):
            return cls(frame.png(), size)
        from .resizing import resized  # not above: most commands need no Pillow

        return cls(png.encode(resized(frame.image, size), *size), size)

    @property
    def base64(self) -> str:
        return base64.b64encode(self.png).decode()


class Told(Struct):
    """What the agent has been told so far. The command line keeps it between commands."""

    frame: Size | None = None
    """The size of the frame of the last screenshot."""
    windows: dict[int, str] | None = None
    """The title of each, by its id. None before the first report."""
    event: int = 0
    """The version of the last event about a window."""
    active: int | None = None
    focus: str | None = None
    counts: dict[str, int] = {}
    """How many items of each growing list, by the name that `Screen.news` was given."""


class Screen:
    """An app as one agent sees it. Unless that is a model, nothing is shrunk."""

    def __init__(self, app: App, *, for_model: bool = True, told: Told | None = None) -> None:
        self.app = app
        self.for_model = for_model
        self.told = told or Told()
        self.reports = True
        """Whether an action's result says what happened."""
        self.is_attached = app.transport is Transport.ATTACHED
        """The app has only its widgets, and no pixels or input."""
        self._client = client_of(app)
        self._pointer = 0.0, 0.0  # in the frame, so that it outlasts a change of scaling
        self._patience: float | None = MODELS_PATIENCE if for_model else None
        self._deadline = math.inf

    @property
    def scaling(self) -> Scaling:
        """The scaling of the last screenshot or, before the first, of the app's present frame."""
        if self.told.frame is None:
            frame = self.app.capture(settle=False)
            self.told.frame = frame.width, frame.height
        return Scaling.of(self.told.frame)

    @property
    def pointer(self) -> tuple[int, int]:
        return self.scaling.point_in_image(*self._pointer)

    def timeout(self, times: float = 1) -> float | None:
        """Return the time limit for a call that is worth so many simple ones. None is the launch's."""
        seconds = self._patience and self._patience * times
        if (remaining := self._deadline - time.monotonic()) < (seconds or self._client.timeout):
            return max(round(remaining, 3), 0.001)
        return seconds

    @contextlib.contextmanager
    def waiting_up_to(self, seconds: float | None) -> Iterator[None]:
        """Give each call in the block that long or, for None, as long as the launch said."""
        before, self._patience = self._patience, None if seconds is None else max(seconds, 0.001)
        try:
            yield
        finally:
            self._patience = before

    @contextlib.contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """Let no call in the block wait past that time of the monotonic clock."""
        self._deadline = deadline
        try:
            yield
        finally:
            self._deadline = math.inf

    def news(self, name: str, items: Sequence[T]) -> Sequence[T]:
        """Return those items of a list that only grows which this method has not returned before."""
        known, self.told.counts[name] = self.told.counts.get(name, 0), len(items)
        return items[known:]

    def capture(self, patience: float | None = None) -> Frame:
        """Return the frame once the app has redrawn. An app with no window has `patience` to show one."""
        try:
            return self._client.capture(Capture(wait_for_window=patience is None))[0]
        except NoWindow as error:
            if patience is None:
                raise
            try:
                self._client.call(WaitForWindow("", timeout=patience))
            except Timeout:
                raise error from None
            return self.app.capture()

    def show(self, frame: Frame) -> Picture:
        """Return the screenshot of a whole frame. From now on, coordinates are pixels of that."""
        self.told.frame = size = frame.width, frame.height
        return Picture.of(frame, self.scaling.image if self.for_model else size)

    def screenshot(self) -> str:
        """Return a PNG in base64."""
        return self.show(self.capture()).base64

    def part(self, region: Rect) -> Frame:
        """Return the frame's own pixels for a region of the screenshot."""
        return self.app.capture(region=self.scaling.region_in_frame(region) if self.for_model else region)

    def zoom(self, region: Rect) -> str:
        """Return a region of the screenshot, enlarged from the frame's own pixels, as a PNG in base64."""
        frame = self.part(region)
        return Picture.of(frame, largest_fit((frame.width, frame.height))).base64

    def scaled(self, text: str) -> str:
        """Return a tree or an error's message, with its bounds in pixels of the last screenshot."""

        def in_image(found: re.Match[str]) -> str:
            if found[1] is None:
                return found[0]
            return "({},{} {}x{})".format(*self.scaling.region_in_image(Rect(*map(int, found.groups()))))

        return _QUOTE_OR_BOUNDS.sub(in_image, text) if self.for_model and not self.is_attached else text

    def explain(self, error: Error) -> str:
        """Return an error's message and notes, with its bounds in pixels of the last screenshot."""
        message = "\n".join([str(error), *getattr(error, "__notes__", [])])
        for for_python, for_a_model in _ADVICE.items() if self.for_model else ():
            message = re.sub(for_python, for_a_model, message)
        with contextlib.suppress(Error):  # the app has gone, before any screenshot
            return self.scaled(message)
        return message

    def act(self, action: Action, *more: Action) -> None:
        """Carry out actions. Several are a batch, which must release what it presses."""
        if more:
            return self.batch([action, *more])
        action = self.in_frame(action)
        self._client.call(Perform([action]))
        self._track_pointer(action)

    def batch(self, actions: Sequence[Action], *, paced: bool = False, timeout: float | None = None) -> None:
        mapped = []
        for index, action in enumerate(actions):
            try:
                mapped.append(self.in_frame(action))
            except OutsideFrame as error:
                raise OutsideFrame(f"actions[{index}]: {error}") from None
        try:
            self._client.call(Perform(mapped, balanced=True, paced=paced, timeout=timeout))
        except Error as error:
            self._track_pointer(*mapped[: error.delivered])
            raise
        self._track_pointer(*mapped)

    def release(self) -> None:
        with contextlib.suppress(Error):  # an app that is gone holds nothing
            self._client.call(Release())

    def in_frame(self, action: Action) -> Action:
        if not (self.for_model and points(action)):
            return action
        return with_points(action, self.scaling.point_in_frame)

    def _track_pointer(self, *actions: Action) -> None:
        for action in actions:
            self._pointer = [self._pointer, *points(action)][-1]

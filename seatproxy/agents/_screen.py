"""Shows an app to a model in screenshots that fit its limits, and maps its coordinates back."""

import base64
import bisect
import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from PIL.Image import Resampling

from .. import png
from ..actions import Action, points, with_points
from ..client.app import App
from ..client.frame import Frame
from ..client.handles import client_of
from ..errors import Error, NoWindow, OutsideFrame, Timeout
from ..geometry import Rect
from ..protocol.requests import Capture, Perform, Release
from ..protocol.windows import WaitForWindow

Size = tuple[int, int]

# The limits of Claude's standard tier. A larger picture is refused, or resized behind our back, and
# the model then answers in coordinates that we do not know.
MAX_EDGE = 1568
MAX_PATCHES = 1568
PATCH = 28

# Only the tree's own text ends a line: what an app says is quoted, and comes before the ref.
_BOUNDS = re.compile(r"\((\d+),(\d+) (\d+)x(\d+)\)$", re.MULTILINE)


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


class Screen:
    def __init__(self, app: App) -> None:
        self.app = app
        self._client = client_of(app)
        self._scaling: Scaling | None = None
        self._pointer = 0.0, 0.0  # in the frame, so that it outlasts a change of scaling

    @property
    def scaling(self) -> Scaling:
        """The scaling of the last screenshot or, before the first, of the app's present frame."""
        if self._scaling is None:
            frame = self.app.capture(settle=False)
            self._scaling = Scaling.of((frame.width, frame.height))
        return self._scaling

    @property
    def pointer(self) -> tuple[int, int]:
        return self.scaling.point_in_image(*self._pointer)

    def screenshot(self, patience: float | None = None) -> str:
        """Return a PNG in base64. An app with no window has `patience` seconds to show one."""
        try:
            frame, _ = self._client.capture(Capture(wait_for_window=patience is None))
        except NoWindow as error:
            if patience is None:
                raise
            try:
                self._client.call(WaitForWindow("", timeout=patience))
            except Timeout:
                raise error from None
            frame = self.app.capture()
        self._scaling = Scaling.of((frame.width, frame.height))
        return _encode(frame, self._scaling.image)

    def zoom(self, region: Rect) -> str:
        """Return a region of the screenshot, enlarged from the frame's own pixels, as a PNG in base64."""
        frame = self.app.capture(region=self.scaling.region_in_frame(region))
        return _encode(frame, largest_fit((frame.width, frame.height)))

    def tree(self) -> str:
        """Return the app's tree, with its bounds in pixels of the last screenshot."""

        def in_image(bounds: re.Match[str]) -> str:
            return "({},{} {}x{})".format(*self.scaling.region_in_image(Rect(*map(int, bounds.groups()))))

        return _BOUNDS.sub(in_image, self.app.tree())

    def act(self, action: Action, *more: Action) -> None:
        """Carry out actions. Several are a batch, which must release what it presses."""
        if more:
            return self.batch([action, *more])
        action = self._in_frame(action)
        self._client.call(Perform([action]))
        self._track_pointer(action)

    def batch(self, actions: Sequence[Action]) -> None:
        mapped = []
        for index, action in enumerate(actions):
            try:
                mapped.append(self._in_frame(action))
            except OutsideFrame as error:
                raise OutsideFrame(f"actions[{index}]: {error}") from None
        try:
            self.app.batch(mapped)
        except Error as error:
            self._track_pointer(*mapped[: error.delivered])
            raise
        self._track_pointer(*mapped)

    def release(self) -> None:
        with contextlib.suppress(Error):  # an app that is gone holds nothing
            self._client.call(Release())

    def _in_frame(self, action: Action) -> Action:
        return with_points(action, self.scaling.point_in_frame) if points(action) else action

    def _track_pointer(self, *actions: Action) -> None:
        for action in actions:
            self._pointer = [self._pointer, *points(action)][-1]


def _encode(frame: Frame, size: Size) -> str:
    if size == (frame.width, frame.height):
        data = frame.png()
    else:
        data = png.encode(frame.image.resize(size, Resampling.LANCZOS).tobytes(), *size)
    return base64.b64encode(data).decode()

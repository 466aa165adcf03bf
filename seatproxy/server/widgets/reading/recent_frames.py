"""Tells from a few recent frames for how long a widget has been in its place."""

from collections import deque
from typing import NamedTuple

from PIL import Image, ImageChops

from seatproxy.geometry import Rect

from ..sight import Picture

_KEPT, _SECONDS_BETWEEN = 5, 0.2
# Logical pixels
_EDGE = 3  # of a widget, on each side of which the mark of the focus may be
_NEAR = 100  # above and below a widget, where the words are that tell it from its like
_FAINTEST = 28  # of 255


class Stillness(NamedTuple):
    """The times, by the monotonic clock, since which parts of the frame are known to have looked as now."""

    of_widget: float
    of_surroundings: float
    """If these changed, the widget may have been replaced by one like it, as when a list moves by a row."""


class RecentFrames:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, Image.Image]] = deque(maxlen=_KEPT)
        self._pressed: deque[Rect] = deque(maxlen=_KEPT)

    def stillness(self, picture: Picture, drawn_at: float, bounds: Rect) -> Stillness:
        """Judge a widget that is about to be pressed, and keep the frame for the next one."""
        now, edge = picture.image().convert("L"), round(_EDGE * picture.scale)
        own, near = _telling_part(now, bounds, edge).corners, bounds.grown(round(_NEAR * picture.scale))
        of_widget = of_surroundings = drawn_at
        for at, frame in reversed(list(self._frames)):
            if frame.size != now.size or (change := ImageChops.difference(frame, now)).crop(own).getbbox():
                break
            for pressed in list(self._pressed):  # which have gained and lost the pointer and the focus
                change.paste(0, pressed.grown(edge).corners)
            box = change.getbbox()
            if of_surroundings == of_widget and not (box and box[1] < near.bottom and near.y < box[3]):
                of_surroundings = at
            of_widget = at
        if of_widget == drawn_at or drawn_at - self._frames[-1][0] >= _SECONDS_BETWEEN:
            self._frames.append((drawn_at, now))
        self._pressed.append(bounds)
        return Stillness(of_widget, of_surroundings)


def _telling_part(frame: Image.Image, bounds: Rect, edge: int) -> Rect:
    """Return the widget without its edge, where a neighbour draws its focus, unless the rest is blank."""
    if (inside := bounds.grown(-edge)).empty:
        return bounds
    shades = frame.crop(inside.corners).tobytes()
    return inside if max(shades) - min(shades) >= _FAINTEST else bounds

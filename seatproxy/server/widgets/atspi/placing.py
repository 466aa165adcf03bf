"""From a toolkit's coordinates to frame pixels.

Toolkits differ on whether a window's extents include its shadow or its title bar, on where their
origin is, and on whether they count pixels or scaled units. But the seat knows each window's true
size, with and without the shadow, so comparing the sizes tells which was meant.
"""

from typing import NamedTuple

from seatproxy.geometry import NOWHERE, Rect
from seatproxy.protocol.windows import Place

ROUNDING = 2


class Projection(NamedTuple):
    x: float
    y: float
    scale: float
    place: Place | None

    def to_frame(self, rect: Rect) -> Rect:
        (left, top, scale, _), (x, y, width, height) = self, rect
        if width <= 0 or height <= 0:
            return NOWHERE
        right, bottom = round(left + (x + width) * scale), round(top + (y + height) * scale)
        x, y = round(left + x * scale), round(top + y * scale)
        return Rect(x, y, right - x, bottom - y)

    def from_frame(self, x: int, y: int) -> tuple[int, int]:
        return round((x - self.x) / self.scale), round((y - self.y) / self.scale)


UNPLACED = Projection(0, 0, 1, None)


def exact(extents: Rect, place: Place, scale: float) -> Projection | None:
    """Return the projection under which those extents are the whole of that window or popup, if any."""
    factors = (1, 2, 3) if place.scales_itself else (1,)
    for factor in (scale, *factors):
        for x, y, width, height in (place.in_frame, _surface(place, scale), place.covers):
            error = max(abs(extents.width * factor - width), abs(extents.height * factor - height))
            if error <= ROUNDING * scale:
                return Projection(x - extents.x * factor, y - extents.y * factor, factor, place)
    return None


def framed(extents: Rect, place: Place, scale: float) -> Projection:
    """Return the projection for a window whose extents leave out an even border and a title bar."""
    outer = place.in_frame
    border = (outer.width - extents.width * scale) / 2
    x, y = outer.x + border - extents.x * scale, outer.bottom - border - extents.bottom * scale
    return Projection(x, y, scale, place)


def of_surface(place: Place, scale: float, factor: float) -> Projection:
    """Return the projection for extents that are measured from the corner of the shadow."""
    x, y, _, _ = _surface(place, scale)
    return Projection(x, y, factor, place)


def _surface(place: Place, scale: float) -> tuple[float, float, float, float]:
    width, height = place.surface_size
    x, y = place.in_frame.x - place.geometry.x * scale, place.in_frame.y - place.geometry.y * scale
    return x, y, width * scale, height * scale

"""Finding a small picture in a frame.

OpenCV proposes places by their average difference in brightness. An average cannot tell a plus from a minus
on a large button, so each place is then judged by its worst spot, in colour.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from seatproxy import pictures
from seatproxy.errors import UsageError
from seatproxy.geometry import Rect

from .ink import runs
from .lines import Array
from .picture import Picture, Sighting, in_reading_order

_NOISE = 4  # of 255: colours that differ by no more are the same
# How far off the worst spot may be, as a share of the template's contrast
_TOLERANCE = 0.2
_TOLERANCE_ACROSS_SCALES = 0.25
_PROBES = 12
_REMEMBERED = 16  # searches of one frame


class Matcher:
    def __init__(self) -> None:
        self._picture: Picture | None = None
        self._found: dict[bytes, list[Sighting]] = {}

    def find(self, picture: Picture, image: bytes) -> list[Sighting]:
        if picture != self._picture or len(self._found) > _REMEMBERED:
            self._picture, self._found = picture, {}
        if image not in self._found:
            template = _Template(image)
            frame = np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3)
            places = template.places(frame, 1)
            if not places and picture.scale != 1:
                places = template.places(frame, picture.scale)
            self._found[image] = in_reading_order([Sighting(place, "") for place in places])
        return list(self._found[image])


class _Template:
    def __init__(self, image: bytes) -> None:
        try:
            rgba = np.asarray(pictures.read(image))
        except ValueError as error:
            raise UsageError(
                f"image= must be a whole picture file that Pillow reads, such as a PNG: {error}."
            ) from None
        if not rgba[..., 3].any():
            raise UsageError("The picture given as image= is wholly transparent: there is nothing to find.")
        self._rgb = rgba[..., :3].astype(np.float32)
        self._alpha = rgba[..., 3].astype(np.float32) / 255
        self._solid = self._alpha >= 0.98 * self._alpha.max()
        self._clear = self._alpha <= 0.02
        self._contrast = float(np.ptp(self._rgb[self._solid], axis=0).max())
        # A shape in one colour would match any patch of that colour, so its outline has to show.
        self._is_silhouette = self._contrast <= 4 * _NOISE and bool(self._clear.any())

    def places(self, frame: Array, zoom: float) -> list[Rect]:
        height, width = (round(side * zoom) for side in self._alpha.shape)
        if not (0 < height <= frame.shape[0] and 0 < width <= frame.shape[1]):
            return []
        places = []
        taken = np.zeros(frame.shape[:2], bool)
        for x, y in self._proposals(frame, (width, height), zoom != 1):
            middle = taken[
                y + height // 4 : y + height - height // 4, x + width // 4 : x + width - width // 4
            ]
            if not middle.any() and self._is(frame[y : y + height, x : x + width]):
                taken[y : y + height, x : x + width] = True
                places.append(Rect(x, y, width, height))
        return places

    def _proposals(self, frame: Array, size: tuple[int, int], zoomed: bool) -> Iterator[tuple[int, int]]:
        """Top left corners, the best first."""
        solid = cv2.resize(self._solid.astype(np.float32), size) > 0.99
        if self._contrast <= _NOISE and not self._is_silhouette:
            colour = self._rgb[self._solid][0]
            return _middles(cv2.inRange(frame, colour - _NOISE, colour + _NOISE), size)
        gray = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
        wanted = cv2.cvtColor(cv2.resize(self._rgb, size), cv2.COLOR_RGB2GRAY).round().astype(np.uint8)
        shape = (cv2.resize(self._alpha, size) * 255).astype(np.uint8)
        mask = None if solid.all() else solid.astype(np.uint8)
        scores = np.full((len(gray) - size[1] + 1, gray.shape[1] - size[0] + 1), np.inf, np.float32)
        for top, bottom in [(0, len(scores))] if zoomed else self._bands(gray, wanted):
            band = gray[top : bottom + size[1] - 1]
            if self._is_silhouette:
                scores[top:bottom] = -np.abs(cv2.matchTemplate(band, shape, cv2.TM_CCOEFF_NORMED))
            else:
                scores[top:bottom] = cv2.matchTemplate(band, wanted, cv2.TM_SQDIFF, mask=mask)
        if self._is_silhouette or not solid.any():
            return _dips(scores, -0.8)
        return _dips(scores, (_NOISE + 0.6 * float(wanted[solid].std())) ** 2 * int(solid.sum()))

    def _bands(self, gray: Array, wanted: Array) -> list[tuple[int, int]]:
        """The rows where its top may be. A few of its pixels, from darkest to lightest, rule most out."""
        height, width = np.subtract(gray.shape, wanted.shape) + 1
        slack = _NOISE + 2 * _TOLERANCE * (255 if self._is_silhouette else self._contrast)
        opaque = np.argwhere(self._alpha >= 0.98)
        opaque = opaque[np.argsort(wanted[tuple(opaque.T)], kind="stable")]
        possible: Array = np.full((height, width), 255, np.uint8)
        for y, x in [*opaque[:: len(opaque) // _PROBES + 1], *opaque[:3], *opaque[-3:]]:
            shade = int(wanted[y, x])
            possible &= cv2.inRange(gray[y : y + height, x : x + width], shade - slack, shade + slack)
        return runs(possible.any(axis=1), len(wanted))

    def _is(self, patch: Array) -> bool:
        zoomed = patch.shape != self._rgb.shape
        seen = cv2.resize(patch, self._alpha.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
        if self._is_silhouette:
            ground = np.median(seen[self._clear], axis=0)
            expected = ground + (self._rgb - ground) * self._alpha[..., None]
            error, contrast = seen - expected, float(np.abs(expected - ground).max())
            if contrast <= 4 * _NOISE:
                return False
        else:
            error, contrast = (seen - self._rgb) * self._solid[..., None], self._contrast
        # Drawn at another scale, an edge may fall a little to one side. The errors beside it then cancel.
        spots = np.abs(cv2.blur(error, (3, 3))) if zoomed else cv2.blur(np.abs(error), (2, 2))
        tolerance = _TOLERANCE_ACROSS_SCALES if zoomed else _TOLERANCE
        return float(spots.max()) <= max(_NOISE, tolerance * contrast)


def _dips(scores: Array, limit: float) -> Iterator[tuple[int, int]]:
    """The local minima that are under the limit, the lowest first."""
    under = scores <= limit
    if under.any():
        lowest = np.flatnonzero(under & (scores == cv2.erode(scores, np.ones((3, 3), np.uint8))))
        for index in lowest[np.argsort(scores.ravel()[lowest], kind="stable")].tolist():
            y, x = divmod(index, scores.shape[1])
            yield x, y


def _middles(coloured: Array, size: tuple[int, int]) -> Iterator[tuple[int, int]]:
    """A flat template fits anywhere in an area of its colour. That is one match, near the area's middle."""
    box = np.ones(size[::-1], np.uint8)
    fits = cv2.erode(coloured, box, anchor=(0, 0), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    count, labels, stats, centres = cv2.connectedComponentsWithStats(fits)
    for area in range(1, count):
        x, y, width, height = stats[area, :4].tolist()
        rows, columns = np.nonzero(labels[y : y + height, x : x + width] == area)
        nearest = np.argmin((columns + x - centres[area, 0]) ** 2 + (rows + y - centres[area, 1]) ** 2)
        yield x + int(columns[nearest]), y + int(rows[nearest])

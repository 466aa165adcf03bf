"""Finds text that brightness alone hardly shows: a faint grey, or a colour as bright as its background."""

from collections.abc import Iterator

import cv2
import numpy as np

from seatproxy.geometry import Rect

from .lines import Array, odd, over
from .picture import Picture

# Of 255
_FAINTEST = 6
_PLAIN = 36  # a step in brightness with which text is read as it is
_RAISED = 66  # what the steps of faint text are raised to
# Logical pixels
_LOWEST = 13  # a short letter, with the margins that are added here
_FEWEST_BENDS = 30


def raised_parts(picture: Picture, gray: Array) -> Iterator[tuple[Rect, Array]]:
    """Yield each part of the frame that may hold such text, and a grey picture of it with more contrast."""
    rgb = np.frombuffer(picture.rgb, np.uint8).reshape(picture.height, picture.width, 3)
    scale, frame = picture.scale, Rect(0, 0, picture.width, picture.height)
    # Two colours that are as bright as each other differ in red or in blue.
    planes = gray, cv2.extractChannel(rgb, 0), cv2.extractChannel(rgb, 2)
    bends = [_bends(plane) for plane in planes]
    plain = cv2.dilate(over(bends[0], _PLAIN), _square(5 * scale))
    faint = over(cv2.max(cv2.max(bends[0], bends[1]), bends[2]), _FAINTEST)
    faint = cv2.subtract(faint, plain)
    joined = cv2.dilate(faint, np.ones((odd(3 * scale), odd(15 * scale)), np.uint8))
    for outline in cv2.findContours(joined, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        box = Rect(*cv2.boundingRect(outline)).grown(round(2 * scale)).intersection(frame)
        area = np.s_[box.y : box.bottom, box.x : box.right]
        count = cv2.countNonZero(faint[area])
        # Beside plain ink, faint bends are only its soft edges.
        is_alone = cv2.countNonZero(plain[area]) < count
        if box.height >= _LOWEST * scale and count >= _FEWEST_BENDS * scale and is_alone:
            steps = [float(np.percentile(each[area][faint[area] > 0], 95)) for each in bends]
            part = planes[steps.index(max(steps))][area].astype(np.float32)
            raised = 128 + (part - np.median(part)) * _RAISED / max(steps)
            yield box, raised.clip(0, 255).astype(np.uint8)


def _bends(plane: Array) -> Array:
    """Return how much each pixel's step from its left differs from the step above it. A border has none."""
    padded = cv2.copyMakeBorder(plane, 1, 0, 1, 0, cv2.BORDER_REPLICATE)
    steps = cv2.absdiff(padded[:, 1:], padded[:, :-1])
    return cv2.absdiff(steps[1:], steps[:-1])


def _square(side: float) -> Array:
    return np.ones((odd(side), odd(side)), np.uint8)

"""Where a slider's thumb is drawn at each value. Toolkits tell only the slider's bounds and its numbers."""

import math
from typing import NamedTuple

from .atspi import methods
from .atspi.bus import Bus
from .atspi.methods import State
from .atspi.node import Node

_HALF_THUMB = 8  # logical pixels


class Range(NamedTuple):
    """The numbers of a slider or a spin button. One that it does not tell is NaN."""

    least: float
    most: float
    value: float


def read_range(bus: Bus, node: Node) -> Range:
    told = bus.ask_all([(node.address, question) for question in methods.RANGE])
    return Range(*(math.nan if number is None else node.toolkit.exact_number(number) for number in told))


class Track:
    """The line along which a slider's thumb is thought to move. An offset is a distance from its low end.

    Which end has the least value is not told. It is usually the left or the bottom, unless `is_inverted`.
    """

    def __init__(self, slider: Node, numbers: Range, *, is_inverted: bool = False) -> None:
        self._whole, self._view, self._numbers = slider.whole, slider.bounds, numbers
        self._is_upright = slider.has(State.VERTICAL) or self._view.height > 1.5 * self._view.width
        self._runs_backwards = self._is_upright != is_inverted
        self.inset = _HALF_THUMB * slider.projection.scale
        """How far each end of the line is inside the slider's bounds."""
        side = self._whole.height if self._is_upright else self._whole.width
        self.length = max(1.0, side - 2 * self.inset)

    def offset_of(self, value: float) -> float:
        """Return the thumb's offset at that value. With no range told, it is taken to be in the middle."""
        least, most, _ = self._numbers
        share = (value - least) / (most - least) if least < most else 0.5
        return round(share * self.length)

    def point(self, offset: float) -> tuple[float, float]:
        """Return the point of the frame at that offset, or the nearest one at which the slider shows."""
        along, view = self.inset + (self.length - offset if self._runs_backwards else offset), self._view
        if self._is_upright:
            return view.center[0], min(max(self._whole.y + along, view.y), view.bottom - 1)
        return min(max(self._whole.x + along, view.x), view.right - 1), view.center[1]

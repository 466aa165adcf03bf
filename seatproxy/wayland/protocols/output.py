"""wl_output: forwarded, but for the values of a virtual output that toolkits die of."""

from typing import Any

from ..wire.link import KEEP
from .connection import Object

USUAL_MILLIHERTZ = 60_000


class Output(Object, interfaces="wl_output"):
    def event_geometry(self, x: int, y: int, width_mm: int, height_mm: int, *rest: Any) -> bool:
        """Pass an unknown size on as 0. KWin 5.27 gives -1, and foot 1.13 crashes at that."""
        self.emit("geometry", x, y, max(0, width_mm), max(0, height_mm), *rest)
        return KEEP

    def event_mode(self, flags: int, width: int, height: int, millihertz: int) -> bool:
        """Replace a headless output's rate of 0. GTK 4.24 divides by it, as we hide wp_presentation."""
        self.emit("mode", flags, width, height, millihertz if millihertz > 0 else USUAL_MILLIHERTZ)
        return KEEP

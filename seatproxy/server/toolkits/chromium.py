"""Chromium, Chrome and Electron."""

import struct

from ..widgets.atspi import asking, methods
from ..widgets.atspi.bus import Bus
from ..widgets.atspi.node import Node
from .browser import Browser


class Chromium(Browser):
    name = "Chromium"
    library = b"/resources.pak"

    lag_seconds = 0.65  # it sends the places of what has moved twice a second
    hit_test_seconds = 0.15  # it answers with a guess, and asks the page for the next time, unannounced

    def read_values(self, bus: Bus, fields: list[Node], limit: int) -> None:
        """It has no text for the parts of a date, and may keep the old text of a number field."""
        super().read_values(bus, fields, limit)
        spinners = [node for node in fields if node.role == "spinbutton"]
        for node, attributes in asking.each(bus, spinners, methods.ATTRIBUTES):
            if attributes and attributes.get("text-input-type") == "number":
                node.value = attributes.get("valuetext", "")
            elif attributes and not node.editable:
                node.value = attributes.get("valuetext", node.value)

    def exact_number(self, number: float) -> float:
        """It keeps numbers in single precision, so this is the shortest number that it would keep so."""
        kept = struct.pack("f", number)
        shortened = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        return next(
            (each for each in shortened if abs(each) < 1e38 and struct.pack("f", each) == kept), number
        )

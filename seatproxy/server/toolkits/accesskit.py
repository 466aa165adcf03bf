"""AccessKit, through which egui, Slint and others describe their widgets."""

from ..widgets.atspi.bus import Bus
from ..widgets.atspi.node import Node
from .base import Signs, Toolkit

_NAMES = ("", "AccessKit", "egui", "Slint")  # it passes on what its user calls itself, which may be nothing


class AccessKit(Toolkit):
    @classmethod
    def recognises(cls, signs: Signs) -> bool:
        return signs.name in _NAMES

    def correct(self, bus: Bus, nodes: list[Node]) -> None:
        """It calls a widget disabled only if its role could also be read-only, as a field's can."""
        for node in nodes:
            node.may_be_disabled = node.enabled and node.role in ("button", "link", "menuitem", "tab")

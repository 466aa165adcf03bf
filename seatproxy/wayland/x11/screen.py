"""The one monitor that X clients see, whatever the desktop has.

X keeps the pointer on its monitors, and toolkits keep menus there. X windows lie at the origin, so the
monitor starts there too, and grows to hold every window. It starts no smaller than the largest of
the desktop's, since some toolkits read its size only once.
"""

from collections.abc import Callable

from ..protocols.connection import Connection, Size
from ..protocols.output import USUAL_MILLIHERTZ
from ..scene.buffer import MAX_SIDE
from ..wire.link import Resource

HIDDEN_GLOBALS = frozenset({"wl_output", "zxdg_output_manager_v1"})
_CURRENT_AND_PREFERRED = 3
_MILLIMETRES_PER_PIXEL = 25.4 / 96
_WIDTH_STEP = 8  # Xwayland rounds the width of a mode to this


class _HostOutput(Resource):
    on_size: Callable[[Size], None]

    def event_logical_size(self, width: int, height: int) -> None:
        self.on_size((width, height))


class Screen:
    def __init__(self, link: Connection, size: Size, width_step: int = _WIDTH_STEP) -> None:
        self._link = link
        self._width_step = width_step
        self._size = (0, 0)
        self._outputs: list[Resource] = []
        self.grow_to(size)

    def measure_host_outputs(self, registry: Resource) -> None:
        link = self._link
        if manager := link.bind_on_host(registry, Resource, "zxdg_output_manager_v1"):
            for name, (interface_name, _) in link.hidden.items():
                if interface_name == "wl_output":
                    output = Resource(link, interface_name, 1)
                    registry.request("bind", name, interface_name, 1, output)
                    described = _HostOutput(link, "zxdg_output_v1", manager.version)
                    described.on_size = self.grow_to
                    manager.request("get_xdg_output", described, output)

    def introduce(self, output: Resource) -> None:
        self._outputs.append(output)
        self._describe(output)

    def grow_to(self, size: Size) -> None:
        width, height = (min(MAX_SIDE, max(sides)) for sides in zip(self._size, size, strict=True))
        grown = width + -width % self._width_step, height
        if grown != self._size:
            self._size = grown
            for output in self._outputs:
                self._describe(output)

    def _describe(self, output: Resource) -> None:
        millimetres = (round(side * _MILLIMETRES_PER_PIXEL) for side in self._size)
        output.emit("geometry", 0, 0, *millimetres, 0, "seatproxy", "screen", 0)
        output.emit("mode", _CURRENT_AND_PREFERRED, *self._size, USUAL_MILLIHERTZ)
        output.emit("done")

"""The wl_seat that the proxy serves."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from ..wire.link import Resource
from .compositor import WlSurface
from .connection import Object

POINTER, KEYBOARD = 1, 2

_O = TypeVar("_O", bound=Object)
_P = ParamSpec("_P")


def from_the_person(handler: Callable[Concatenate[_O, _P], None]) -> Callable[Concatenate[_O, _P], None]:
    """Mark the handler of an event that is the person's input, which may have to wait for the agent's."""

    @functools.wraps(handler)
    def receive(self: _O, /, *args: _P.args, **named: _P.kwargs) -> None:
        self.proxy.person.receive(lambda: handler(self, *args, **named))

    return receive


class _StandsForHostDevice(Object):
    """A served device. In a forwarded request, our own device on the host takes its place."""

    limit = 64

    def id_as_host_argument(self) -> int:
        device = self.link.own.get(self.interface.name)
        return device.id_as_host_argument() if device else 0


class WlSeat(_StandsForHostDevice, interfaces="wl_seat"):
    def introduce(self) -> None:
        self.emit("name", "seatproxy")
        self.emit("capabilities", POINTER | KEYBOARD)

    def request_get_pointer(self, pointer: Resource) -> None:
        self.seat.pointer.add(pointer)

    def request_get_keyboard(self, keyboard: Resource) -> None:
        self.seat.keyboard.add(keyboard)


class WlKeyboard(_StandsForHostDevice, interfaces="wl_keyboard"):
    pass


class WlPointer(_StandsForHostDevice, interfaces="wl_pointer"):
    def request_set_cursor(self, serial: int, surface: WlSurface | None, x: int, y: int) -> None:
        if surface:
            surface.used_as_cursor()
        pointer = self.link.own.get("wl_pointer")
        if pointer and self.seat.pointer.hand is self.seat.person:
            pointer.request("set_cursor", self.link.host_enter_serial, surface, x, y)

"""The proxy's own objects on the compositor's seat, through which the person's input arrives."""

from __future__ import annotations

import functools

from ..input.hands import KeymapFile, Modifiers
from ..input.pointer import NOTCH
from ..input.selection import CLIPBOARD, PRIMARY
from ..scene.windows import window_of
from ..wire.fd import Fd
from ..wire.link import Resource
from .compositor import WlSurface
from .connection import Object
from .host_data_device import HostDevice
from .seat import KEYBOARD, POINTER, from_the_person

_XKB_V1 = 1


def bind_host_seat(registry: Object) -> None:
    link = registry.link
    if "wl_seat" in link.own or "wl_seat" not in link.host_globals:
        return

    bind = functools.partial(link.bind_on_host, registry)
    seat = bind(_HostSeat, "wl_seat")
    bind(Resource, "zwp_text_input_manager_v3")
    for kind in (CLIPBOARD, PRIMARY):
        if manager := bind(Resource, kind.manager):
            link.own[kind.device] = HostDevice(link, kind.device, manager.version)
            manager.request(kind.get_device, link.own[kind.device], seat)


class _HostSeat(Object):
    def event_capabilities(self, capabilities: int) -> None:
        for bit, name, kind in ((POINTER, "pointer", _HostPointer), (KEYBOARD, "keyboard", _HostKeyboard)):
            interface_name = f"wl_{name}"
            if capabilities & bit and interface_name not in self.link.own:
                self.link.own[interface_name] = kind(self.link, interface_name, self.version)
                self.request(f"get_{name}", self.link.own[interface_name])
            elif not capabilities & bit and interface_name in self.link.own:
                self.link.own.pop(interface_name).request("release")


class _HostDevice(Object):
    def created(self) -> None:
        self.person = self.proxy.person


class _HostPointer(_HostDevice):
    @from_the_person
    def event_enter(self, serial: int, surface: WlSurface | None, x: float, y: float) -> None:
        self.link.host_enter_serial = serial
        self.person.hand.host_serial = self.person.hand.host_serial or serial
        if surface:
            self.person.move(surface.surface, x, y)

    @from_the_person
    def event_leave(self, serial: int, surface: WlSurface | None) -> None:
        self.destroyed()

    @from_the_person
    def event_motion(self, time: int, x: float, y: float) -> None:
        if self.person.surface:
            self.person.move(self.person.surface, x, y)

    @from_the_person
    def event_button(self, serial: int, time: int, button: int, state: int) -> None:
        self.person.hand.host_serial = serial
        self.person.button(button, bool(state))

    @from_the_person
    def event_axis(self, time: int, axis: int, value: float) -> None:
        self.person.scrolling().emit("axis", self.seat.stamps.time(), axis, value)
        self.seat.observer.scrolled(axis, value)

    @from_the_person
    def event_axis_source(self, source: int) -> None:
        self.person.scrolling().emit("axis_source", source)

    @from_the_person
    def event_axis_stop(self, time: int, axis: int) -> None:
        self.person.scrolling().emit("axis_stop", self.seat.stamps.time(), axis)

    @from_the_person
    def event_axis_discrete(self, axis: int, steps: int) -> None:
        self.event_axis_value120(axis, steps * NOTCH)

    @from_the_person
    def event_axis_value120(self, axis: int, value120: int) -> None:
        self.person.scrolling().count_notches(axis, value120)
        self.seat.observer.turned_wheel(axis, value120 / NOTCH)

    @from_the_person
    def event_frame(self) -> None:
        self.person.end_frame()

    @from_the_person
    def destroyed(self) -> None:
        surface = self.person.surface
        if surface and surface.resource.link is self.link:
            self.person.leave()


class _HostKeyboard(_HostDevice):
    @from_the_person
    def event_keymap(self, format: int, fd: Fd, size: int) -> None:
        if format == _XKB_V1:
            self.person.hand.keymap = KeymapFile(fd, size)

    @from_the_person
    def event_repeat_info(self, rate: int, delay: int) -> None:
        self.person.hand.repeat = rate, delay

    def event_enter(self, serial: int, surface: WlSurface | None, keys: bytes) -> None:
        self._enter(serial, surface, self.person.chosen.focus_moves_by_choice)

    @from_the_person
    def _enter(self, serial: int, surface: WlSurface | None, by_choice: bool) -> None:
        self.person.hand.host_serial = serial
        self.person.focus(window_of(surface.surface) if surface else None, by_choice)

    @from_the_person
    def event_leave(self, serial: int, surface: WlSurface | None) -> None:
        self.destroyed()
        self.link.roundtrip(lambda: self.person.receive(self.person.confirm_focus_left))

    @from_the_person
    def event_key(self, serial: int, time: int, key: int, state: int) -> None:
        self.person.hand.host_serial = serial
        self.person.key(key, bool(state))

    @from_the_person
    def event_modifiers(self, serial: int, *modifiers: int) -> None:
        self.person.set_modifiers(Modifiers(*modifiers))

    @from_the_person
    def destroyed(self) -> None:
        window = self.person.window
        if not window or window.surface.resource.link is self.link:
            self.person.focus(None)

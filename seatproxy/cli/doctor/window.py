"""The self-test's app: a plain Wayland client that logs its input as lines of JSON.

It is blue until a left click turns it green. A right click opens an orange menu.
"""

import contextlib
import json
import os
import sys
from typing import Any, TextIO

from pywayland.client.display import Display
from pywayland.protocol.wayland import WlCompositor, WlSeat, WlShm
from pywayland.protocol.xdg_shell import XdgWmBase

from seatproxy.linux import xkb
from seatproxy.linux.calls import memfd_create

BLUE, GREEN, ORANGE = (32, 96, 192), (32, 160, 96), (240, 144, 32)
MENU_SIDE = 40

_SIZE = (320, 200)
_RIGHT_BUTTON = 0x111


class _Surface:
    """A surface of one colour."""

    def __init__(self, bound: dict[str, Any], size: tuple[int, int], colour: tuple[int, int, int]) -> None:
        self.size, self.colour = size, colour
        self._shm = bound["wl_shm"]
        self.surface = bound["wl_compositor"].create_surface()
        self.shell = bound["xdg_wm_base"].get_xdg_surface(self.surface)
        self.shell.dispatcher["configure"] = self._configure
        self._buffers: list[Any] = []  # pywayland destroys what nothing refers to

    def _configure(self, _shell: Any, serial: int) -> None:
        self.shell.ack_configure(serial)
        self.draw()

    def draw(self) -> None:
        width, height = self.size
        with open(memfd_create("self-test"), "wb") as memory:
            memory.write(bytes([*reversed(self.colour), 255]) * width * height)
            memory.flush()
            pool = self._shm.create_pool(memory.fileno(), 4 * width * height)
        self._buffers.append(pool.create_buffer(0, width, height, 4 * width, WlShm.format.xrgb8888))
        pool.destroy()
        self.surface.attach(self._buffers[-1], 0, 0)
        self.surface.damage(0, 0, width, height)
        self.surface.commit()


class _App:
    def __init__(self, display: Any, log: TextIO) -> None:
        self._log_file = log
        self._bound: dict[str, Any] = {}
        self._registry = display.get_registry()
        self._registry.dispatcher["global"] = self._bind
        while "wl_seat" not in self._bound:
            display.dispatch(block=True)
        self._bound["xdg_wm_base"].dispatcher["ping"] = lambda base, serial: base.pong(serial)
        self._pointer = self._bound["wl_seat"].get_pointer()
        self._pointer.dispatcher["enter"] = self._enter
        self._pointer.dispatcher["motion"] = self._motion
        self._pointer.dispatcher["button"] = self._button
        self._keyboard = self._bound["wl_seat"].get_keyboard()
        self._keyboard.dispatcher["keymap"] = self._keymap
        self._keyboard.dispatcher["modifiers"] = self._modifiers
        self._keyboard.dispatcher["key"] = self._key
        self._window = _Surface(self._bound, _SIZE, BLUE)
        self._toplevel = self._window.shell.get_toplevel()
        self._toplevel.set_title("seatproxy self-test")
        self._toplevel.dispatcher["configure"] = self._resize
        self._window.surface.commit()

    def _log(self, *event: object) -> None:
        print(json.dumps(event), file=self._log_file, flush=True)

    def _bind(self, registry: Any, name: int, interface_name: str, _version: int) -> None:
        for interface in (WlCompositor, WlShm, WlSeat, XdgWmBase):
            if interface.name == interface_name:
                self._bound[interface_name] = registry.bind(name, interface, 1)

    def _resize(self, _toplevel: Any, width: int, height: int, _states: bytes) -> None:
        self._window.size = width or _SIZE[0], height or _SIZE[1]

    def _enter(self, _pointer: Any, _serial: int, surface: Any, x: float, y: float) -> None:
        self._over = "window" if surface is self._window.surface else "menu"
        self._point = round(x), round(y)

    def _motion(self, _pointer: Any, _time: int, x: float, y: float) -> None:
        self._point = round(x), round(y)

    def _button(self, _pointer: Any, serial: int, _time: int, button: int, pressed: int) -> None:
        if pressed and button == _RIGHT_BUTTON:
            self._open_menu(serial)
        elif pressed:
            self._log("click", self._over, *self._point)
            self._window.colour = GREEN
            self._window.draw()

    def _open_menu(self, serial: int) -> None:
        positioner = self._bound["xdg_wm_base"].create_positioner()
        positioner.set_size(MENU_SIDE, MENU_SIDE)
        positioner.set_anchor_rect(*self._point, 1, 1)
        self._menu = _Surface(self._bound, (MENU_SIDE, MENU_SIDE), ORANGE)
        self._popup = self._menu.shell.get_popup(self._window.shell, positioner)
        self._popup.grab(self._bound["wl_seat"], serial)
        positioner.destroy()
        self._menu.surface.commit()

    def _keymap(self, _keyboard: Any, _format: int, fd: int, size: int) -> None:
        text = os.pread(fd, size, 0)
        os.close(fd)
        self._keys = xkb.State(xkb.Keymap(text))

    def _modifiers(
        self, _keyboard: Any, _serial: int, down: int, latched: int, locked: int, group: int
    ) -> None:
        self._keys.set_modifiers(down, latched, locked, group)

    def _key(self, _keyboard: Any, _serial: int, _time: int, key: int, pressed: int) -> None:
        if pressed and (text := self._keys.text(key)):
            self._log("text", text)


def main(log_path: str) -> None:
    with open(log_path, "a") as log, Display() as display, contextlib.suppress(RuntimeError):
        _app = _App(display, log)
        while True:  # until the seat closes the connection
            display.dispatch(block=True)


if __name__ == "__main__":
    main(sys.argv[1])

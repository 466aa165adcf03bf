"""The small protocols in which an app says what a window is, or that it wants the focus.

Only the person can make a window take the desktop's focus.
"""

from __future__ import annotations

from ..scene.surface import Surface
from ..scene.windows import Window, window_of
from ..wire.link import FORWARD, KEEP, Resource
from .compositor import WlSurface
from .connection import Object, Proxy
from .xdg_shell import Toplevel

SERVER_SIDE_DECORATIONS = 2


class Token(Object, interfaces="xdg_activation_token_v1"):
    def request_set_serial(self, serial: int, seat: Resource) -> bool:
        _, host_serial = self.seat.cause_of(serial)
        if host_serial is not None:
            self.request("set_serial", host_serial, seat)
        return KEEP


class Activation(Object, interfaces="xdg_activation_v1"):
    def request_activate(self, token: str, surface: WlSurface) -> bool:
        if self.seat.turn is self.seat.person:
            return FORWARD
        _activate(self.proxy, surface.surface)
        return KEEP


class DecorationManager(Object, interfaces="zxdg_decoration_manager_v1"):
    def request_get_toplevel_decoration(self, decoration: Decoration, toplevel: Toplevel) -> None:
        decoration.window = toplevel.window
        toplevel.window.decorated = True


class Decoration(Object, interfaces="zxdg_toplevel_decoration_v1"):
    window: Window

    def request_set_mode(self, mode: int) -> None:
        self.window.decorated = mode == SERVER_SIDE_DECORATIONS

    def request_unset_mode(self) -> None:
        self.window.decorated = True


class DialogManager(Object, interfaces="xdg_wm_dialog_v1"):
    """xdg_wm_dialog_v1, served even if the host lacks it, since it tells us that a dialog is modal."""

    def request_get_xdg_dialog(self, dialog: Dialog, toplevel: Toplevel) -> None:
        dialog.window = toplevel.window
        if on_host := self.link.own.get(self.interface.name):
            on_host.request("get_xdg_dialog", dialog, toplevel)


class Dialog(Object, interfaces="xdg_dialog_v1"):
    window: Window

    def request_set_modal(self) -> None:
        self.proxy.scene.set_modal(self.window, True)

    def request_unset_modal(self) -> None:
        self.proxy.scene.set_modal(self.window, False)

    def destroyed(self) -> None:
        self.request_unset_modal()


class GtkShell(Object, interfaces="gtk_shell1"):
    """gtk_shell1, the only place where GTK 3 and early GTK 4 say that a dialog is modal."""

    def request_get_gtk_surface(self, created: GtkSurface, surface: WlSurface) -> None:
        created.surface = surface.surface


class GtkSurface(Object, interfaces="gtk_surface1"):
    surface: Surface

    def request_set_modal(self) -> None:
        self._set_modal(True)

    def request_unset_modal(self) -> None:
        self._set_modal(False)

    def request_present(self, time: int) -> None:
        if self.seat.turn is self.seat.agent:
            _activate(self.proxy, self.surface)

    def _set_modal(self, modal: bool) -> None:
        if isinstance(window := self.surface.shell, Window):
            self.proxy.scene.set_modal(window, modal)


def _activate(proxy: Proxy, surface: Surface) -> None:
    if (window := window_of(surface)) and window.mapped:
        proxy.scene.activate(window)

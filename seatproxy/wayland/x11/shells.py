"""Gives an X window its place in the scene, and an xdg role on the host."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from xwayland.interface import WindowManager, Wish, XWindow

from ..protocols.sizing import FULLSCREEN, MAXIMIZED, Sizing
from ..protocols.window_hints import SERVER_SIDE_DECORATIONS
from ..scene.windows import Popup, Shell, Window
from ..wire.link import Resource
from .surface import XSurface

_TOP_LEFT, _BOTTOM_RIGHT = 5, 8


class XShell:
    shell: Shell

    def __init__(self, x: XWindow, surface: XSurface, manager: WindowManager) -> None:
        self.x = x
        self.surface = surface
        self.manager = manager
        self.popups: list[XPopup] = []
        self._link, self._proxy = surface.link, surface.proxy
        self._on_host: list[Resource] = []
        self._configured = False
        self._serial: int | None = None
        self._awaited_size: tuple[int, int] | None = None
        surface.role, surface.before_commit = self, self._acknowledge_if_drawn
        self._proxy.frames.opening(surface, isinstance(self, XPopup))

    def update(self, x: XWindow) -> None:
        self.x = x
        self._proxy.scene.changed()

    def after_commit(self) -> None:
        if self._configured and not self.surface.held:
            self._proxy.frames.opened(self.surface)
            self._proxy.scene.update(self.shell)
            for popup in self.popups:
                popup.open()

    def surface_destroyed(self) -> None:
        self.end()

    def end(self) -> None:
        for popup in reversed(self.popups.copy()):
            popup.end()
        if self.surface.role is self:
            while self._on_host:
                self._on_host.pop().request("destroy")
            self.surface.held, self.surface.role, self.surface.surface.shell = True, None, None
            self.surface.before_commit = lambda: None
            self._proxy.frames.opened(self.surface)
            self._proxy.scene.remove(self.shell)
            self._proxy.seat.forget_unmapped()

    def _make(
        self, maker: Resource, request: str, interface: str, *args: Any, **events: Callable[..., None]
    ) -> Resource:
        made = Resource(self._link, interface, maker.version)
        vars(made).update({f"event_{name}": handler for name, handler in events.items()})
        maker.request(request, made, *args)
        self._on_host.append(made)
        return made

    def _make_xdg_surface(self) -> None:
        base = self._link.own["xdg_wm_base"]
        self.xdg = self._make(base, "get_xdg_surface", "xdg_surface", self.surface, configure=self._configure)

    def _configure(self, serial: int) -> None:
        self._configured, self._serial = True, serial
        self._acknowledge_if_drawn()
        self.after_commit()

    def _acknowledge_if_drawn(self) -> None:
        """Acknowledge the host's configure once the buffer has its size, as some hosts insist."""
        buffer = self.surface.surface.pending.buffer
        if (
            self._serial is not None
            and buffer
            and self._awaited_size in (None, (buffer.width, buffer.height))
        ):
            self.xdg.request("ack_configure", self._serial)
            self._serial = self._awaited_size = None
            self.surface.show()


class XToplevel(XShell):
    shell: Window

    def __init__(
        self,
        x: XWindow,
        surface: XSurface,
        manager: WindowManager,
        parent: XToplevel | None,
        wishes: list[Wish],
    ) -> None:
        super().__init__(x, surface, manager)
        self.shell = surface.surface.shell = Window(surface.surface, self)
        self._geometry_on_host: tuple[int, int] | None = None
        self._make_xdg_surface()
        self.role = self._make(
            self.xdg, "get_toplevel", "xdg_toplevel", configure=self._host_configured, close=self._host_closed
        )
        if decorations := self._link.own.get("zxdg_decoration_manager_v1"):
            decoration = self._make(
                decorations, "get_toplevel_decoration", "zxdg_toplevel_decoration_v1", self.role
            )
            decoration.request("set_mode", SERVER_SIDE_DECORATIONS)
        self.sizing = Sizing(self._link, self.shell, self.role, self._tell_app)
        self.shell.tells_if_modal = True
        self.update(x)
        self.set_parent(parent)
        for wish in wishes:
            self.consider(wish)
        surface.request("commit")

    def update(self, x: XWindow) -> None:
        if self._awaited_size and (x.width, x.height) != (self.x.width, self.x.height):
            self._awaited_size = x.width, x.height  # the app has the last word
        self.shell.title, self.shell.app_id, self.shell.pid = x.title, x.app_id, x.pid
        self.shell.min_size, self.shell.max_size = x.min_size, x.max_size
        self.shell.wants_focus, self.shell.decorated = x.wants_focus, x.decorated is not False
        self._proxy.scene.set_modal(self.shell, x.modal)
        self.shell.is_splash = x.splash or x.popup
        self.role.request("set_title", x.title[:500].replace("\0", ""))
        self.role.request("set_app_id", x.app_id[:500].replace("\0", ""))
        self.role.request("set_min_size", *x.min_size)
        self.role.request(
            "set_max_size",
            *(most and max(most, least) for most, least in zip(x.max_size, x.min_size, strict=True)),
        )
        super().update(x)

    def set_parent(self, parent: XToplevel | None) -> None:
        window = parent.shell if parent else None
        if window is not self.shell.parent and not (window and self.shell in window.ancestry()):
            self.shell.parent = window
            self.role.request("set_parent", parent.role if parent else None)
            self._proxy.scene.family_changed()

    def consider(self, wish: Wish) -> None:
        match wish:
            case "activate" if self.shell.mapped:
                self._proxy.scene.activate(self.shell)  # the desktop's focus stays where it is
            case "maximize" | "unmaximize" if not self.sizing.host_always_says_maximized:
                self.sizing.maximize(wish == "maximize", by_app=True)
            case "fullscreen" | "unfullscreen":
                self.sizing.make_fullscreen(wish == "fullscreen")
            case "minimize":
                self.role.request("set_minimized")

    def after_commit(self) -> None:
        self.sizing.drawn_for = self._awaited_size in (None, self.surface.surface.current.size)
        if self.sizing.drawn_for and self._serial is None:
            self._awaited_size = None
        super().after_commit()
        self.sizing.fit_to_screen()

    def show_activated(self, activated: bool) -> None:
        """Do nothing: the X focus follows wl_keyboard.enter, in XConnection."""

    def close(self) -> None:
        self.manager.close(self.x.id)

    def toggle_maximized(self) -> None:
        self.sizing.toggle_maximized()

    def _acknowledge_if_drawn(self) -> None:
        """State the geometry first. Without one, Hyprland 0.55 opens a floating window at its minimum."""
        pending = self.surface.surface.pending
        if pending.buffer and pending.size != self._geometry_on_host:
            self._geometry_on_host = pending.size
            self.xdg.request("set_window_geometry", 0, 0, *pending.size)
        super()._acknowledge_if_drawn()

    def _host_closed(self) -> None:
        self._proxy.person.take_turn()  # so that a question before closing takes their keys
        self._link.proxy.seat.observer.closed(self.shell)
        self.close()

    def _host_configured(self, width: int, height: int, states: bytes) -> None:
        if self.sizing.host_configured(width, height, states):
            self._tell_app()

    def _tell_app(self) -> None:
        (width, height), states = self.sizing.size, self.sizing.states
        maximized = MAXIMIZED in states and not self.sizing.host_always_says_maximized
        self.manager.set_states(self.x.id, maximized, FULLSCREEN in states)
        size = width or self.x.width, height or self.x.height
        if size != (self._awaited_size or (self.x.width, self.x.height)):
            self._awaited_size, self.sizing.drawn_for = size, False
            self.manager.resize(self.x.id, *size)


class XPopup(XShell):
    shell: Popup

    def __init__(self, x: XWindow, surface: XSurface, manager: WindowManager, parent: XShell) -> None:
        super().__init__(x, surface, manager)
        self.parent = parent
        # On the host it hangs on the window itself. A popup there may be dismissed at any moment, and
        # to name a dismissed one as a parent is a fatal error.
        self.toplevel: XShell = parent.toplevel if isinstance(parent, XPopup) else parent
        # X menus take their own grabs, inside Xwayland, and dismiss themselves.
        self.shell = surface.surface.shell = Popup(surface.surface, parent.shell, lambda: None)
        self.shell.dismisses_itself = True
        self.role: Resource | None = None
        parent.popups.append(self)
        self.update(x)
        self.open()

    def open(self) -> None:
        """Give the popup its role on the host, which takes one only once its parent is mapped."""
        if not self.role and not self.parent.surface.held:
            self._make_xdg_surface()
            positioner = self._positioner()
            self.role = self._make(
                self.xdg, "get_popup", "xdg_popup", self.toplevel.xdg, positioner, popup_done=self._refused
            )
            positioner.request("destroy")
            self.surface.request("commit")

    def update(self, x: XWindow) -> None:
        moved = (x.x, x.y, x.width, x.height) != (self.x.x, self.x.y, self.x.width, self.x.height)
        self.shell.is_tooltip = x.passive or x.width * x.height == 1  # GTK keeps such a one after a drop
        self.shell.position = x.x - self.parent.x.x, x.y - self.parent.x.y
        super().update(x)
        if moved and self.role:
            positioner = self._positioner()
            self.role.request("reposition", positioner, 0)
            positioner.request("destroy")

    def after_commit(self) -> None:
        """Show the popup in the scene, even if the host has refused it."""
        super().after_commit()
        if self.surface.surface.current.buffer and self._configured:
            self._proxy.frames.opened(self.surface)
            self._proxy.scene.update(self.shell)

    def end(self) -> None:
        super().end()
        if self in self.parent.popups:
            self.parent.popups.remove(self)

    def _refused(self) -> None:
        self._configured = True
        self.after_commit()

    def _positioner(self) -> Resource:
        base = self._link.own["xdg_wm_base"]
        positioner = Resource(self._link, "xdg_positioner", base.version)
        base.request("create_positioner", positioner)
        positioner.request("set_size", self.x.width, self.x.height)
        positioner.request("set_anchor_rect", 0, 0, 1, 1)
        positioner.request("set_anchor", _TOP_LEFT)
        positioner.request("set_gravity", _BOTTOM_RIGHT)
        positioner.request("set_offset", self.x.x - self.toplevel.x.x, self.x.y - self.toplevel.x.y)
        return positioner

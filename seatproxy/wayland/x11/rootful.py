"""A rootful Xwayland's connection to the proxy.

It has one surface, the whole X screen, which is the scene's backdrop. X's own window manager places
and focuses the windows. The scene gets a shell for each, so that they can be listed and their widgets found.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from seatproxy.geometry import Rect
from xwayland.interface import WindowManager, XScreen, XWindow

from ..input.file_drop import FileDrop
from ..protocols.connection import Object, Proxy, Size
from ..protocols.sizing import FULLSCREEN, MAXIMIZED, Sizing
from ..scene.surface import Surface
from ..scene.windows import Backdrop, Popup, Shell, Window
from ..wire.link import KEEP, Resource
from .connection import Done, ForAnyThread, XConnection
from .screen import Screen
from .surface import XSurface


class _RootRole(Object):
    """The xdg_surface of the X screen. It is a window on the host, but not in the scene."""

    owner: XSurface

    def request_ack_configure(self, serial: int) -> bool:
        self.request("ack_configure", serial)
        self.owner.show()
        return KEEP

    def request_get_toplevel(self, toplevel: Resource) -> bool:
        self.request("get_toplevel", toplevel)
        self.owner.request("commit")  # the surface holds its own back until it has been configured
        return KEEP

    def after_commit(self) -> None:
        scene, surface = self.proxy.scene, self.owner.surface
        if not self.owner.held:
            self.proxy.frames.opened(self.owner)
        if surface.current.buffer and not scene.backdrop:
            scene.backdrop = surface.shell = Backdrop(surface)

    def surface_destroyed(self) -> None:
        self.proxy.scene.backdrop = None


class _Sizing(Sizing):
    """Passes wishes on to X's window manager, and has the states that it reports."""

    def __init__(self, link: RootfulConnection, mirror: _Mirror) -> None:
        super().__init__(link, mirror.window, link.display, lambda: None)
        self.drawn_for = True  # the barrier that follows each wish waits for the manager and the app
        self._manager, self._mirror = link.manager, mirror

    @property
    def states(self) -> set[int]:
        x = self._mirror.x
        return {state for state, on in ((MAXIMIZED, x.maximized), (FULLSCREEN, x.fullscreen)) if on}

    @property
    def floating(self) -> bool:
        return not self.states

    def resize(self, size: Size, as_if_tiled: bool) -> None:
        self.size = size
        self._manager.resize(self._mirror.x.id, *size)

    def maximize(self, on: bool, *, by_app: bool) -> None:
        self._ask(on, self._mirror.x.fullscreen)

    def make_fullscreen(self, on: bool, output: Resource | None = None) -> None:
        self._ask(self._mirror.x.maximized, on)

    def _ask(self, maximized: bool, fullscreen: bool) -> None:
        self.size = 0, 0  # the manager chooses
        self._manager.set_states(self._mirror.x.id, maximized, fullscreen)


class _Mirror:
    """Keeps a window of the scene like an X window, and passes on what is asked of it."""

    def __init__(self, link: RootfulConnection, x: XWindow, surface: Surface) -> None:
        self.x = x
        self.window = surface.shell = Window(surface, self)
        self.window.on_backdrop = self.window.tells_if_modal = True
        self.sizing = _Sizing(link, self)
        self._link = link

    def update(self, x: XWindow) -> None:
        self.x, window = x, self.window
        window.title, window.app_id, window.pid = x.title, x.app_id, x.pid
        window.min_size, window.max_size = x.min_size, x.max_size
        window.modal, window.decorated, window.is_splash = x.modal, x.decorated, x.splash or x.popup

    def show_activated(self, activated: bool) -> None:
        if activated:
            self._link.activate(self.x.id)

    def close(self) -> None:
        self._link.manager.close(self.x.id)

    def toggle_maximized(self) -> None:
        self.sizing.maximize(not self.x.maximized, by_app=False)


class RootfulConnection(XConnection):
    def __init__(
        self, proxy: Proxy, on_failure: Done, manager: WindowManager, for_any_thread: ForAnyThread
    ) -> None:
        super().__init__(proxy, on_failure, manager, for_any_thread)
        self._screen = Screen(self, proxy.screen, width_step=1)
        self._x = XScreen()
        self._mirrors: dict[int, _Mirror] = {}
        self._popups: dict[int, Popup] = {}
        self._is_following = False  # the scene is being brought into line with X
        self._activations = 0  # those that the window manager has yet to answer
        self._held_keys: set[int] = set()
        self._was_chosen = False  # the screen was clicked, or its focus moved, so it comes to the front

    def create(self, interface_name: str, version: int) -> Resource:
        if kind := {"xdg_surface": _RootRole, "xdg_toplevel": Resource}.get(interface_name):
            return kind(self, interface_name, version)
        return super().create(interface_name, version)

    def screen_changed(self, x: XScreen) -> None:
        self._was_chosen |= x.active not in (None, self._x.active)
        self._x = x
        self._follow()

    def activate(self, window_id: int) -> None:
        """Have the window manager give a window the focus, before any further input."""

        def answered(done: Done) -> None:
            self._activations -= 1
            done()
            self._follow()

        if not self._is_following and (window_id != self._x.active or self._activations):
            self._activations += 1
            self.before_further_input(
                lambda done: self.manager.focus(window_id, self._for_any_thread(lambda: answered(done)))
            )

    def ping(self, done: Done) -> None:
        """Ping Xwayland, which then has passed the input on, and wait for the X clients that got it."""

        def passed() -> None:
            if self._was_chosen:
                self._follow()
            if done in self._barriers:
                self._barriers.remove(done)
                done()

        def ask_clients() -> None:
            self.manager.barrier(0, self._for_any_thread(passed))

        self._barriers.add(done)
        self.ping_once(ask_clients)

    def hold_files_over(self, surface: Surface, point: tuple[float, float], uri_list: bytes) -> FileDrop:
        under = next((x for x in reversed(self._x.windows) if Rect(*x.frame).contains(*point)), None)
        corner = (under.x, under.y) if under else point
        return self._drop_on(
            under.id if under else None, (point[0] - corner[0], point[1] - corner[1]), uri_list
        )

    def _prepare_for(self, interface: str, event: str, args: Sequence[Any]) -> bool:
        seat = self.proxy.seat
        if interface == "wl_pointer":
            self._was_chosen |= event == "button"
        elif interface == "wl_keyboard":
            if self._is_following and not self._held_keys:
                return False  # Xwayland would reset the modifiers that a tool holds
            if event == "key":
                (self._held_keys.add if args[3] else self._held_keys.discard)(args[2])
            elif event == "leave":
                self._held_keys.clear()
            window = seat.keyboard.window
            is_unfocused = self._x.active is None and not (self._popups or self._activations)
            if event == "key" and args[3] and window and is_unfocused:
                window.controls.show_activated(True)  # or the key would go nowhere
        return True

    def _follow(self) -> None:
        """Give the scene the windows, popups and focus that X has."""
        scene = self.proxy.scene
        if not scene.backdrop:
            return
        self._is_following = True
        try:
            shells = self._update_shells(scene.backdrop)
            scene.backdrop.places = {shell: Rect(x.x, x.y, x.width, x.height) for x, shell in shells}
            scene.backdrop.frames = {shell: Rect(*x.frame) for x, shell in shells}
            in_front = scene.active
            for _, shell in shells:
                scene.update(shell)
            active = self._mirrors.get(self._x.active or 0)
            is_behind_another = in_front and not (in_front.on_backdrop or self._was_chosen)
            if active and not (self._activations or is_behind_another):
                scene.activate(active.window)
            elif in_front and in_front.mapped:
                scene.activate(in_front)
            self._was_chosen = False
            self.proxy.seat.forget_unmapped()
            scene.changed()
        finally:
            self._is_following = False

    def _update_shells(self, backdrop: Backdrop) -> list[tuple[XWindow, Shell]]:
        """Make, update and remove shells. Return those that there are now, from bottom to top."""
        scene, new_surface = self.proxy.scene, functools.partial(Surface, backdrop.surface.resource)
        windows = {x.id: x for x in self._x.windows if not x.parent}
        popups = {x.id: x for x in self._x.windows if x.parent}
        for window_id, x in windows.items():
            if window_id not in self._mirrors:
                self._mirrors[window_id] = _Mirror(self, x, new_surface())
            self._mirrors[window_id].update(x)
        for window_id in self._popups.keys() - popups.keys():
            scene.remove(self._popups.pop(window_id))
        for window_id in self._mirrors.keys() - windows.keys():
            scene.remove(self._mirrors.pop(window_id).window)
        for mirror in self._mirrors.values():
            parent = self._mirrors.get(mirror.x.transient_for or 0)
            is_a_circle = parent and mirror.window in parent.window.ancestry()
            mirror.window.parent = parent.window if parent and not is_a_circle else None
        for window_id, x in popups.items():
            owner = self._mirrors[x.parent or 0]
            if not (popup := self._popups.get(window_id)):
                popup = self._popups[window_id] = Popup(new_surface(), owner.window, lambda: None)
                popup.surface.shell, popup.on_backdrop, popup.dismisses_itself = popup, True, True
            popup.parent, popup.position = owner.window, (x.x - owner.x.x, x.y - owner.x.y)
            popup.is_tooltip = x.passive
        shells: list[tuple[XWindow, Shell]] = [
            (x, self._popups[x.id] if x.parent else self._mirrors[x.id].window) for x in self._x.windows
        ]
        for x, shell in shells:
            # It is never drawn. The backdrop's buffer only gives it a size, and makes it count as mapped.
            state = shell.surface.current
            state.buffer, state.stretch_to = backdrop.surface.current.buffer, (x.width, x.height)
        return shells

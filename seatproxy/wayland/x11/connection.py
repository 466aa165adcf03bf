"""Xwayland's connection to the proxy.

X delivers input by its own stacking and focus, whichever surface an event names. So before an event
for another window, the window manager is asked to raise or focus it, and input is queued until
that is done.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from xwayland.interface import DropNews, WindowManager, Wish, XWindow

from ..input.file_drop import FileDrop
from ..protocols.connection import Connection, Proxy
from ..scene.surface import Surface
from ..wire.link import Resource
from ..wire.signatures import Message
from .screen import HIDDEN_GLOBALS, Screen
from .shells import XPopup, XShell, XToplevel
from .surface import XSurface

Done = Callable[[], None]
ForAnyThread = Callable[[Callable[..., object]], Callable[..., None]]
"""Wraps a callback so that the manager's thread may call it, and it runs on ours."""

_INPUT_INTERFACES = ("wl_pointer", "zwp_relative_pointer_v1", "wl_keyboard", "xdg_wm_base")


class _HostShell(Resource):
    def event_ping(self, serial: int) -> None:
        self.request("pong", serial)


class _XFileDrop(FileDrop):
    def __init__(self, manager: WindowManager) -> None:
        super().__init__()
        self._manager = manager

    def hover(self) -> None:
        self._manager.hover_drop()

    def end(self, release: bool) -> None:
        self._manager.end_drop(release)

    def note(self, news: DropNews) -> None:
        match news:
            case "accepted" | "refused":
                self.accepted = news == "accepted"
            case "read":
                self.read = True
            case "finished" | "failed":
                self.taken = news == "finished"


class XConnection(Connection):
    transport = "xwayland"
    scales_itself = True
    keeps_its_own_time = True
    needs_wheel_baseline = True  # XInput takes its first value, or the server's when it reads that, as one
    tells_repeats_by_time = True
    drags_unseen = True
    hidden_globals = HIDDEN_GLOBALS
    extra_globals: ClassVar = {"wl_output": 2}

    def __init__(
        self, proxy: Proxy, on_failure: Done, manager: WindowManager, for_any_thread: ForAnyThread
    ) -> None:
        self.manager = manager
        self._for_any_thread = for_any_thread
        self._shells: dict[int, XShell] = {}
        self._unpaired: dict[int, XWindow] = {}
        self._early_wishes: dict[int, list[Wish]] = {}
        self._screen = Screen(self, proxy.screen)
        self._queued_input: deque[Done] = deque()
        self._awaits_manager = False
        self._on_top: int | None = None
        self._barriers: set[Done] = set()
        super().__init__(proxy, on_failure)

    def create(self, interface_name: str, version: int) -> Resource:
        if interface_name == "wl_surface":
            return XSurface(self, interface_name, version)
        return super().create(interface_name, version)

    def bind_own(self, registry: Resource) -> None:
        self.bind_on_host(registry, _HostShell, "xdg_wm_base")
        self.bind_on_host(registry, Resource, "zxdg_decoration_manager_v1")
        self._screen.measure_host_outputs(registry)

    def bound(self, served: Resource) -> None:
        self._screen.introduce(served)

    def receive_from_client(self, data: bytes = b"", fds: Sequence[Any] = ()) -> None:
        super().receive_from_client(data, fds)
        for x in list(self._unpaired.values()):
            self.window_changed(x)

    def window_changed(self, x: XWindow) -> None:
        shell = self._shells.get(x.id)
        parent = self._shells.get((x.parent if x.popup else x.transient_for) or 0)
        if not (x.popup and parent):
            self._screen.grow_to((x.x + x.width, x.y + x.height))
        if shell and shell.surface.role is shell:
            shell.update(x)
            if isinstance(shell, XToplevel):
                shell.set_parent(_toplevel_of(parent))
            return
        # The manager may name a surface before Xwayland's request to create it has reached us.
        surface = self.client.get(x.surface_id)
        if not isinstance(surface, XSurface) or surface.role or (x.parent in self._unpaired and x.popup):
            self._unpaired[x.id] = x
            return
        if shell and shell.x.surface_id == x.surface_id:  # it has lost its surface or its parent
            return
        self._unpaired.pop(x.id, None)
        if x.popup and parent and parent.surface.role is parent:
            self._shells[x.id] = XPopup(x, surface, self.manager, parent)
        else:
            wishes = self._early_wishes.pop(x.id, [])
            toplevel = self._shells[x.id] = XToplevel(x, surface, self.manager, _toplevel_of(parent), wishes)
            for other in self._shells.values():
                if isinstance(other, XToplevel) and other.x.transient_for == x.id:
                    other.set_parent(toplevel)

    def window_wishes(self, window_id: int, wish: Wish) -> None:
        shell = self._shells.get(window_id)
        if not shell:
            self._early_wishes.setdefault(window_id, []).append(wish)
        elif isinstance(shell, XToplevel) and shell.surface.role is shell:
            shell.consider(wish)
            focused = self.proxy.seat.keyboard.window
            if wish == "activate" and focused and focused is not shell.shell:
                self._focus(self._window_id(focused.surface))  # refused, and the client may have taken it

    def window_gone(self, window_id: int) -> None:
        self._unpaired.pop(window_id, None)
        self._early_wishes.pop(window_id, None)
        self._on_top = None
        if shell := self._shells.pop(window_id, None):
            shell.end()

    def ping(self, done: Done) -> None:
        """Ping Xwayland, which then has passed the input on, and wait for each X client that got it."""
        seat = self.proxy.seat
        surfaces = seat.keyboard.window.surface if seat.keyboard.window else None, seat.pointer.surface
        windows = {window for surface in surfaces if (window := self._window_id(surface))}

        def ask_next() -> None:
            if windows and not self.closed:
                self.manager.barrier(windows.pop(), self._for_any_thread(ask_next))
            elif done in self._barriers:
                self._barriers.remove(done)
                done()

        self._barriers.add(done)
        self.ping_once(ask_next)

    def hold_files_over(self, surface: Surface, point: tuple[float, float], uri_list: bytes) -> FileDrop:
        role = _role_of(surface)
        return self._drop_on(role.x.id if role else None, point, uri_list)

    def when_stamped(self, done: Done) -> None:
        self.ping_once(done)  # Xwayland stamps an event as it reads it

    @property
    def owes_an_answer(self) -> bool:
        return bool(self._barriers)

    def send_event(self, resource: Resource, message: Message, args: Sequence[Any]) -> None:
        send, name = super().send_event, resource.interface.name
        if name not in _INPUT_INTERFACES:
            return send(resource, message, args)
        if self._prepare_for(name, message.name, args):
            self._queued_input.append(lambda: send(resource, message, args))
            self._send_queued_input()

    def before_further_input(self, ask: Callable[[Done], None]) -> None:
        def wait() -> None:
            self._awaits_manager = True
            ask(self._for_any_thread(resume))

        def resume() -> None:
            self._awaits_manager = False
            self._send_queued_input()

        self._queued_input.append(wait)
        self._send_queued_input()

    def close(self) -> None:
        super().close()
        while self._barriers:
            self._barriers.pop()()

    def _prepare_for(self, interface: str, event: str, args: Sequence[Any]) -> bool:
        """Have X focus or raise the window that an input event is for. Returns whether to send the event."""
        if interface == "wl_keyboard" and event in ("enter", "leave"):
            window = self._window_id(args[1].surface) if event == "enter" else None
            if window or not self.proxy.scene.active or self.proxy.seat.turn is self.proxy.seat.person:
                self._focus(window)
        elif interface == "wl_pointer" and event != "leave":
            target = self._window_id(self.proxy.seat.pointer.surface)
            if target and target != self._on_top:
                self._on_top = target
                self.before_further_input(lambda done: self.manager.raise_window(target, done))
        return True

    def _drop_on(self, window_id: int | None, point: tuple[float, float], uri_list: bytes) -> FileDrop:
        drop = _XFileDrop(self.manager)
        if window_id:
            x, y = map(int, point)
            self.manager.begin_drop(window_id, (x, y), uri_list, self._for_any_thread(drop.note))
        else:
            drop.note("failed")
        return drop

    def _focus(self, window_id: int | None) -> None:
        self._on_top = window_id
        self.before_further_input(lambda done: self.manager.focus(window_id, done))

    def _send_queued_input(self) -> None:
        while self._queued_input and not self._awaits_manager:
            self._queued_input.popleft()()

    def _window_id(self, surface: Surface | None) -> int | None:
        """Return the X window that a surface shows or, for a popup, belongs to."""
        toplevel = _toplevel_of(_role_of(surface))
        return toplevel.x.id if toplevel else None


def _role_of(surface: Surface | None) -> XShell | None:
    resource = surface.resource if surface else None
    return resource.role if isinstance(resource, XSurface) and isinstance(resource.role, XShell) else None


def _toplevel_of(shell: XShell | None) -> XToplevel | None:
    while isinstance(shell, XPopup):
        shell = shell.parent
    return shell if isinstance(shell, XToplevel) and shell.surface.role is shell else None

"""Starts Xwayland, and carries what its window manager reports over to the event loop."""

from __future__ import annotations

import contextlib
import os
import socket
from collections.abc import Callable
from typing import Any

import trio

from xwayland.display import Display
from xwayland.interface import Reply, Which, Wish, XWindow
from xwayland.manager import Manager

from ...errors import CompositorError
from ...linux import threads
from ...wayland.input.seat import Seat
from ...wayland.x11.connection import XConnection
from ...wayland.x11.selection import XSelection
from ..core.relay import Relays
from ..core.waits import Waits
from .output import watch_output
from .setup import Setup


class XServer:
    def __init__(
        self, display: Display, host: socket.socket, setup: Setup, relays: Relays, seat: Seat, waits: Waits
    ) -> None:
        self._waits = waits
        self._errors: list[Exception] = []
        self._token = trio.lowlevel.current_trio_token()
        wayland, wayland_for_server = socket.socketpair()
        wm, wm_for_server = socket.socketpair()
        with wayland_for_server, wm_for_server:
            env = {
                "PATH": os.environ.get("PATH", os.defpath),
                "WAYLAND_SOCKET": str(wayland_for_server.fileno()),
            }
            env["XDG_RUNTIME_DIR"] = setup.path("run")
            inherited = [each.fileno() for each in (wayland_for_server, wm_for_server, *display.listeners)]
            command = display.command(wm_for_server.fileno())
            process = setup.spawn(command, env, helper=True, pass_fds=inherited)
        _, self._stderr = watch_output(process, waits)
        a11y_bus = setup.bus_address if setup.plan.bus == "private" else None
        self._manager = Manager(wm, self, threads, a11y_bus, setup.outer_pid)
        wayland.setblocking(False)
        self._connection = relays.add(
            host,
            wayland,
            lambda proxy, on_failure: XConnection(proxy, on_failure, self._manager, self._for_any_thread),
        )
        self._selections = {
            "clipboard": XSelection("clipboard", seat.clipboard, self._connection, self._for_any_thread),
            "primary": XSelection("primary", seat.primary, self._connection, self._for_any_thread),
        }

    def failure(self) -> CompositorError | None:
        if not (self._errors or self._connection.closed):
            return None
        reason = self._connection.failure or next(map(repr, self._errors), "it closed its connection")
        return CompositorError(f"Xwayland went away: {reason}. Launch the app again.{self._stderr.quoted()}")

    def window_changed(self, window: XWindow) -> None:
        self._for_any_thread(self._connection.window_changed)(window)

    def window_wishes(self, window_id: int, wish: Wish) -> None:
        self._for_any_thread(self._connection.window_wishes)(window_id, wish)

    def window_gone(self, window_id: int) -> None:
        self._for_any_thread(self._connection.window_gone)(window_id)

    def selection_taken(self, which: Which, mime_types: list[str]) -> None:
        self._for_any_thread(lambda: self._selections[which].taken(mime_types))()

    def selection_requested(self, which: Which, mime_type: str, reply: Reply) -> None:
        self._for_any_thread(lambda: self._selections[which].requested(mime_type, reply))()

    def failed(self, error: Exception) -> None:
        self._for_any_thread(lambda: self._errors.append(error))()

    def _for_any_thread(self, callback: Callable[..., object]) -> Callable[..., None]:
        """Wrap a callback so that a call from any thread runs it on the event loop."""

        def on_loop(*args: Any) -> None:
            callback(*args)
            self._waits.notify()

        def from_thread(*args: Any) -> None:
            with contextlib.suppress(trio.RunFinishedError):
                self._token.run_sync_soon(on_loop, *args)

        return from_thread

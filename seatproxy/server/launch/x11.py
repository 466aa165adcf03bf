"""Starts Xwayland, and carries what the seat's X client reports over to the event loop."""

from __future__ import annotations

import contextlib
import os
import socket
from collections.abc import Callable, Iterator
from typing import Any

from xwayland.display import Display
from xwayland.interface import Reply, Which, Wish, XScreen, XWindow
from xwayland.manager import Manager
from xwayland.rootful import Rootful

from ...errors import CompositorError
from ...linux import threads
from ...wayland.input.seat import Seat
from ...wayland.protocols.connection import Proxy
from ...wayland.x11.connection import XConnection
from ...wayland.x11.rootful import RootfulConnection
from ...wayland.x11.selection import XSelection
from ..core.relay import Relays
from ..core.waits import Waits
from . import openbox
from .output import watch_output
from .setup import Setup

Connect = Callable[[Proxy, Callable[[], None]], XConnection]


class XServer:
    """What a rootless and a rootful Xwayland have in common."""

    def __init__(
        self, display: Display, host: socket.socket, setup: Setup, relays: Relays, seat: Seat, waits: Waits
    ) -> None:
        self._setup = setup
        self._for_any_thread = waits.for_any_thread
        self._waits = waits
        self._errors: list[Exception] = []
        wayland, wayland_for_server = socket.socketpair()
        wm, wm_for_server = socket.socketpair()
        with wayland_for_server, wm_for_server:
            env = {
                "PATH": os.environ.get("PATH", os.defpath),
                "WAYLAND_SOCKET": str(wayland_for_server.fileno()),
            }
            env["XDG_RUNTIME_DIR"] = setup.path("run")
            inherited = [each.fileno() for each in (wayland_for_server, wm_for_server, *display.listeners)]
            command = display.command(wm_for_server.fileno(), setup.plan.screen if setup.plan.x11 else None)
            with self._output() as output:
                process = setup.spawn(command, env, helper=True, pass_fds=inherited, **output)
        _, self._stderr = watch_output(process, waits)
        connect = self._start_client(wm, setup.bus_address if setup.plan.bus == "private" else None)
        wayland.setblocking(False)
        self._connection = relays.add(host, wayland, connect)
        self._selections = {
            "clipboard": XSelection("clipboard", seat.clipboard, self._connection, self._for_any_thread),
            "primary": XSelection("primary", seat.primary, self._connection, self._for_any_thread),
        }

    def failure(self) -> CompositorError | None:
        if not (self._errors or self._connection.closed):
            return None
        reason = self._connection.failure or next(map(repr, self._errors), "it closed its connection")
        return CompositorError(f"Xwayland went away: {reason}. Launch the app again.{self._stderr.quoted()}")

    def selection_taken(self, which: Which, mime_types: list[str]) -> None:
        self._for_any_thread(lambda: self._selections[which].taken(mime_types))()

    def selection_requested(self, which: Which, mime_type: str, reply: Reply) -> None:
        self._for_any_thread(lambda: self._selections[which].requested(mime_type, reply))()

    def failed(self, error: Exception) -> None:
        self._for_any_thread(lambda: self._errors.append(error))()

    def _start_client(self, wm: socket.socket, a11y_bus: str | None) -> Connect:
        """Start the seat's own X client. Return what makes the server's connection to the proxy."""
        raise NotImplementedError

    @contextlib.contextmanager
    def _output(self) -> Iterator[dict[str, Any]]:
        """Yield the options that send a helper's output to the plan's log, if it has one."""
        if self._setup.plan.x11 and (path := self._setup.plan.x11["log"]):
            with open(path, "ab") as log:
                yield {"stdout": log, "stderr": log}
        else:
            yield {}


class RootlessServer(XServer):
    """Each X window is a window of the seat, which is their window manager."""

    def window_changed(self, window: XWindow) -> None:
        self._for_any_thread(lambda: self._connection.window_changed(window))()

    def window_wishes(self, window_id: int, wish: Wish) -> None:
        self._for_any_thread(lambda: self._connection.window_wishes(window_id, wish))()

    def window_gone(self, window_id: int) -> None:
        self._for_any_thread(lambda: self._connection.window_gone(window_id))()

    def _start_client(self, wm: socket.socket, a11y_bus: str | None) -> Connect:
        manager = Manager(wm, self, threads, a11y_bus, self._setup.outer_pid)
        return lambda proxy, on_failure: XConnection(proxy, on_failure, manager, self._for_any_thread)


class RootfulServer(XServer):
    """A whole X screen, which tools can read and send input to. openbox is its window manager."""

    _connection: RootfulConnection
    has_a_manager = False
    _has_had_input = False  # from a tool, since `catch_up`

    async def catch_up(self, seconds: float) -> bool:
        """Wait until the scene shows what X's clients have done. Returns whether a tool has sent input."""
        answers: list[None] = []
        self._client.catch_up(self._for_any_thread(lambda: answers.append(None)))
        await self._waits.until(lambda: answers, seconds)
        had_input, self._has_had_input = self._has_had_input, False
        return had_input

    def failure(self) -> CompositorError | None:
        # Later a command may end it or replace it, as on any X server.
        if not self.has_a_manager and self._openbox.returncode is not None:
            return super().failure() or CompositorError(
                f"openbox could not start.{self._openbox_stderr.quoted()}"
            )
        return super().failure()

    def screen_ready(self) -> None:
        self._for_any_thread(lambda: setattr(self, "has_a_manager", True))()

    def screen_changed(self, screen: XScreen) -> None:
        self._for_any_thread(lambda: self._connection.screen_changed(screen))()

    def tool_sent_input(self) -> None:
        self._for_any_thread(lambda: setattr(self, "_has_had_input", True))()

    def _start_client(self, wm: socket.socket, a11y_bus: str | None) -> Connect:
        with self._output() as output:
            self._openbox = openbox.start(self._setup, **output)
        _, self._openbox_stderr = watch_output(self._openbox, self._waits)
        client = self._client = Rootful(wm, self, threads, a11y_bus, self._setup.outer_pid)
        return lambda proxy, on_failure: RootfulConnection(proxy, on_failure, client, self._for_any_thread)

"""Connects the seat to the compositor: each connection of the app gets one of its own there."""

from __future__ import annotations

import contextlib
import os
import socket
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from xwayland.display import Display

from ...errors import CompositorError, Error
from ...linux import directory, shortages
from ...wayland.protocols.connection import Connection, Proxy
from ..core.accepting import accept, first_caller
from ..core.relay import Relays
from ..core.waits import Waits
from .output import watch_output
from .setup import Setup

if TYPE_CHECKING:
    from .x11 import RootfulServer, XServer

MAX_CONNECTIONS = 128
ANSWER_SECONDS = 1.0
_FROZEN_SECONDS = 5.0  # on a loaded machine, a compositor that is well can take more than a second
_BACKLOG_SECONDS = 0.02


class Host:
    def __init__(self, setup: Setup, proxy: Proxy, waits: Waits, on_traffic: Callable[[], None]) -> None:
        self.relays = Relays(proxy, on_traffic, setup.plan.debug)
        self.path = ""  # of the compositor's socket, once that is known
        self.x_screen: RootfulServer | None = None
        self._setup = setup
        self._proxy = proxy
        self._waits = waits
        self._x_server: XServer | None = None
        self._monitor: Connection | None = None  # has no client; it tells us whether the host is there
        self._sway_stdout, self._sway_stderr = watch_output(setup.sway, waits)
        waits.nursery.start_soon(self.relays.run)
        waits.nursery.start_soon(self._serve_app)

    @property
    def connections(self) -> list[Connection]:
        return [connection for connection in self.relays.all if connection is not self._monitor]

    @property
    def hears_the_app_directly(self) -> bool:
        return not any(connection.keeps_its_own_time for connection in self.connections)

    async def answers(self, seconds: float = ANSWER_SECONDS) -> bool:
        """Whether the compositor answers in that time."""
        if not self._monitor:
            return await self._waits.until(lambda: self._monitor, seconds)
        return await self.roundtrip(self._monitor, seconds)

    async def roundtrip(self, connection: Connection, timeout: float) -> bool:
        """Whether the host has, in time, answered all that was asked of it on that connection."""
        answers: list[None] = []
        connection.roundtrip(lambda: answers.append(None))
        await self._waits.until(lambda: answers or connection.closed, timeout)
        return bool(answers)

    async def blame_if_silent(self) -> None:
        """Raise if the compositor or a helper is frozen. Call it before blaming the app for a timeout."""
        if not await self.answers(_FROZEN_SECONDS):
            raise CompositorError(
                f"The compositor does not answer: it is frozen.{self._sway_stderr.quoted()}"
            )
        for pid, name in self._setup.children.stopped_helpers():
            raise CompositorError(f"{name}, process {pid}, has been stopped, and the app waits for it.")

    def failure(self) -> CompositorError | None:
        sway = self._setup.sway
        if (self._monitor and self._monitor.closed) or (sway and sway.returncode is not None):
            return self._gone()
        return self._x_server.failure() if self._x_server else None

    async def _serve_app(self) -> None:
        setup = self._setup
        with self._failing_as("The seat could not take a connection from the app"):
            if setup.sway:
                await self._waits.until(lambda: b"\n" in self._sway_stdout.data)
            sway_socket = setup.path(f"{directory.SWAY_HOME}/{self._sway_stdout.tail()}")
            self.path = setup.host_socket or sway_socket
            self._monitor = self.relays.add(await self._connect(), None, Connection)
            if setup.x_display:
                self._waits.nursery.start_soon(self._serve_x11, setup.x_display)
            while True:
                client, pid = await accept(setup.wayland_listener)
                if not setup.plan.command:  # a browser that the harness started is known only by this
                    setup.keyring_guard.inspect(pid.__eq__)
                    self._waits.notify()
                if len(self.relays.all) <= MAX_CONNECTIONS:
                    self.relays.add(await self._connect(), client, Connection).pid = pid
                else:
                    client.close()

    async def _serve_x11(self, display: Display) -> None:
        plan = self._setup.plan
        if not (plan.x11 or plan.transport == "xwayland"):  # else it starts up while the app does
            await first_caller(display.listeners)
        from .x11 import RootfulServer, RootlessServer  # a Wayland app does not pay for python-xlib

        with self._failing_as("Xwayland could not be started"):
            parts = display, await self._connect(), self._setup, self.relays, self._proxy.seat, self._waits
            if plan.x11:
                self._x_server = self.x_screen = RootfulServer(*parts)
            else:
                self._x_server = RootlessServer(*parts)

    @contextlib.contextmanager
    def _failing_as(self, what: str) -> Iterator[None]:
        """Turn a system error in the block into the seat's failure, whose message starts with `what`."""
        try:
            yield
        except (ConnectionError, FileNotFoundError):
            self._waits.fail(self._gone())
        except Error as error:
            self._waits.fail(error)
        except OSError as error:
            self._waits.fail(_refusal(what, error))

    async def _connect(self) -> socket.socket:
        """Connect to the compositor. If its backlog is full, poll: nothing tells when it has room again."""
        with contextlib.ExitStack() as on_failure:
            host = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            host.setblocking(False)
            while True:
                try:
                    host.connect(self.path)
                except BlockingIOError:
                    await self._waits.pause(_BACKLOG_SECONDS)
                else:
                    on_failure.pop_all()
                    return host

    def _gone(self) -> CompositorError:
        nested = f"The sway on the X11 desktop {os.environ.get('DISPLAY')}"
        which = "The headless sway" if self._setup.is_headless else nested
        if self._setup.host_socket:
            which = f"The compositor at {self._setup.host_socket}"
        said = self._sway_stderr.tail()
        lacking = shortages.of_files(said) + shortages.of_shared_memory() if self._setup.sway else ""
        return CompositorError(
            f"{which} went away.{lacking} Launch the app again.{self._sway_stderr.quoted()}"
        )


def _refusal(what: str, error: OSError) -> Error:
    return Error(f"{what}: {error}.{shortages.of_files(error)}")

"""The same calls as seatproxy, for trio and asyncio.

    async with seatproxy.aio.launch(["foot"]) as app:
        await app.type_text("ls\\n")

Each call runs in a worker thread. Cancelling one stops it in the seat, and releases what it held.
"""

from __future__ import annotations

import contextlib
import inspect
import os
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Generator
from pathlib import Path
from typing import Any, Self, Unpack

from .client import app, attaching, named, notes
from .client import launch as launching
from .client.app import AppCalls
from .client.commands import CommandOptions, ProcessCalls, StartOptions
from .client.config import Command, LaunchConfig, LaunchOptions, SeatOptions
from .client.desktop import NotificationCalls, TrayItemCalls
from .client.expect import POLL_SECONDS, ExpectationCalls, PollCalls, subject, with_poll
from .client.handles import Awaited, Handle, client_of, in_thread
from .client.locator import LocatorCalls
from .client.window import WindowCalls
from .protocol.attaching import OpenWindow

__all__ = [
    "App",
    "Locator",
    "Notification",
    "Process",
    "Seat",
    "TrayItem",
    "Window",
    "attach",
    "attachable",
    "connect",
    "expect",
    "launch",
]


class Locator(LocatorCalls, Awaited):
    """A way to find a widget. `App.locator` and `App.ref` make one."""


class Window(WindowCalls[Locator], Awaited):
    """One of the app's windows. Its attributes are as they were when it was listed."""


class Process(ProcessCalls, Awaited):
    """A command that `Seat.start` has started."""


class Notification(NotificationCalls, Awaited):
    """A notification that the app has sent. Its attributes are as they were when it was listed."""


class TrayItem(TrayItemCalls, Awaited):
    """An icon that the app has put in the tray. Its attributes are as they were when it was listed."""


class Expectation(ExpectationCalls, Awaited):
    """Assertions about a widget. `expect` makes one."""


class Poll(PollCalls[Coroutine[Any, Any, None]]):
    """Assertions about what a function returns, which may be async. `expect.poll` makes one."""

    async def _until(self, claim: str, holds: Callable[[Any], object]) -> None:
        began = time.time()
        for _ in self._tries():
            try:
                last = self._function()
                if holds(last := await last if inspect.isawaitable(last) else last):
                    failure = None
                    break
            except Exception as error:
                last = error
            await in_thread(lambda: time.sleep(POLL_SECONDS))
        else:
            failure = self._failure(claim, last)
        await in_thread(lambda: self._conclude(claim, began, failure))


@with_poll(Poll)
def expect(locator: Locator) -> Expectation:
    """Return assertions to await, which retry until they hold."""
    return Expectation(*subject(locator, LocatorCalls))


class _Stoppable(Handle):
    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self._end(self._client.leave, exception[1] if exception else None)

    async def stop(self) -> None:
        await self._end(self._client.stop, sys.exception())

    async def _end(self, end: Callable[[], None], error: object) -> None:
        def note_and_end() -> None:
            try:
                notes.ends_with(self._client, error)
            finally:
                end()

        await in_thread(note_and_end, cancellable=False)


class App(AppCalls[Window, Locator, Notification, TrayItem], _Stoppable, Awaited):
    """A running app. `launch` and `connect` make one."""

    _window_class = Window
    _locator_class = Locator
    _notification_class = Notification
    _tray_item_class = TrayItem

    def __init__(self, blocking: app.App) -> None:
        vars(self).update(vars(blocking))

    @contextlib.asynccontextmanager
    async def record_video(self, path: str | os.PathLike[str]) -> AsyncIterator[None]:
        """Film the app as WebM for the length of an `async with` block. Needs the av extra."""
        from .client.video import record

        recording = contextlib.ExitStack()
        try:
            await in_thread(lambda: recording.enter_context(record(self._client, path)), cancellable=False)
            yield
        finally:
            await in_thread(recording.close, cancellable=False)


class Seat(_Stoppable):
    """A seat for an app that you start yourself. It is set up on entering `async with`."""

    socket: Path

    def __init__(self, **options: Unpack[SeatOptions]) -> None:
        self._options = options

    async def __aenter__(self) -> Self:
        self._seat = await in_thread(lambda: launching.Seat(**self._options))
        self._client, self.socket = client_of(self._seat), self._seat.socket
        return self

    @property
    def env(self) -> dict[str, str]:
        return self._seat.env

    async def wait_for_app(self, timeout: float | None = None, *, needs_window: bool = True) -> App:
        return App(await in_thread(lambda: self._seat.wait_for_app(timeout, needs_window=needs_window)))

    async def start(self, command: Command, **options: Unpack[StartOptions]) -> Process:
        started = await in_thread(lambda: self._seat.start(command, **options))
        return Process(self._client, started.pid)

    async def run(
        self,
        command: Command,
        *,
        input: bytes | None = None,
        timeout: float | None = None,
        **options: Unpack[CommandOptions],
    ) -> subprocess.CompletedProcess[bytes]:
        return await in_thread(lambda: self._seat.run(command, input=input, timeout=timeout, **options))


class _PendingApp:
    def __init__(self, open_app: Callable[[], app.App]) -> None:
        self._open_app = open_app

    def __await__(self) -> Generator[Any, None, App]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> App:
        self._app = App(await in_thread(self._open_app))
        return self._app

    async def __aexit__(self, *exception: object) -> None:
        await self._app.__aexit__(*exception)


def launch(command: Command | LaunchConfig, **options: Unpack[LaunchOptions]) -> _PendingApp:
    """Start an app on a seat of its own. Await the result for the App, or use it with `async with`."""
    return _PendingApp(lambda: launching.launch(command, **options))


def attach(title: str, *, pid: int | None = None, timeout: float = 30) -> _PendingApp:
    """Reach an open window's app by its widgets. Await the result, or use `async with`. The app lives on."""
    return _PendingApp(lambda: attaching.attach(title, pid=pid, timeout=timeout))


async def attachable() -> list[OpenWindow]:
    """Return the windows on the desktop that `attach` can reach."""
    return await in_thread(attaching.attachable)


def connect(name: str | None = None) -> _PendingApp:
    """Reach a named seat's app. Await the result, or use `async with`, whose end only disconnects."""
    return _PendingApp(lambda: named.connect(name))

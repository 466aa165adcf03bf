"""Runs a server that has no seat. It serves the requests that are named here, and refuses every other."""

import contextlib
import math
import signal
import socket
import time
from collections.abc import Callable
from typing import Any, TypeVar

import trio

from ...errors import Refused, Timeout, UsageError
from ...linux.calls import pidfd_open
from ...protocol import messages, widgets
from ...protocol.attaching import Attach, ListOpenWindows, OpenWindow
from ...protocol.glance import TakeDigest
from ...protocol.listing import ListMatches, ListWidgets
from ...protocol.messages import Request
from ...protocol.requests import AppInfo, CatchUp, WaitForApp
from ...protocol.startup import Plan
from ...protocol.windows import ActivateWindow, Describe, WaitForWindow, WindowInfo
from ..core.control import Control
from ..core.router import Router
from ..core.waits import Deadline, Waits, deadline
from ..widgets.reading.reader import Reader, Shared
from . import access, actions
from .app import AttachedApp
from .desktop import Desktop
from .reading import AttachedReader

T = TypeVar("T")
_OF_THE_SEAT = Describe, ActivateWindow, CatchUp
_READS = (
    *(widgets.Tree, widgets.Subtree, widgets.Count, widgets.ReadText, widgets.ReadState, widgets.ReadCells),
    *(widgets.WaitForWidget, widgets.Expect, ListMatches, ListWidgets, TakeDigest),
)


def run(plan: Plan, listener: socket.socket) -> None:
    # While trio does not listen for it, the signal is only noted: an exception inside trio would crash it.
    early_signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: early_signals.append(number))
    trio.run(_run, plan, listener, early_signals)


async def _run(plan: Plan, listener: socket.socket, early_signals: list[int]) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        if early_signals:
            return
        async with trio.open_nursery() as nursery:
            server = _Server(plan, waits := Waits(nursery))
            Control(listener, plan.owner, server.router, waits, nursery, server.serve, lambda: None)
            await anext(signals)
            nursery.cancel_scope.cancel()


class _Server:
    def __init__(self, plan: Plan, waits: Waits) -> None:
        self._plan, self._waits, self._shared = plan, waits, Shared()
        self._app: AttachedApp | None = None
        self._threads = trio.CapacityLimiter(math.inf)
        self.router = router = Router(self._check_running)
        router.serve(ListOpenWindows, self._list, needs_app=False)
        router.serve(Attach, self._attach, needs_app=False)
        router.serve(WaitForApp, self._tell_app)
        for kind in (*_OF_THE_SEAT, WaitForWindow, *_READS, *actions.ACTIONS):
            router.serve(kind, self._with_reader)

    async def serve(self, body: bytes) -> object:
        request = messages.unpack_request(body, self.router.kinds, unknown=access.refusal())
        with Deadline(request.timeout or self._plan.timeout, renewable=False, now=time.monotonic).applied():
            return await self.router.call(request)

    def _check_running(self) -> None:
        if error := self._waits.failure or (not self._app and UsageError("No app has been attached.")):
            raise error

    async def _desktop(self) -> Desktop:
        desktop = (
            None if self._app else await self._in_thread(lambda: Desktop(trio.from_thread.check_cancelled))
        )
        if self._app or not desktop:
            raise Refused("An attached app's server sees no other app.")
        return desktop

    async def _list(self, request: ListOpenWindows) -> list[OpenWindow]:
        return [each.window for each in (await self._desktop()).windows]

    async def _attach(self, request: Attach) -> OpenWindow:
        desktop = await self._desktop()
        self._app = AttachedApp(desktop.bus_address, desktop.find(request.title, request.pid))
        self._waits.nursery.start_soon(self._watch, self._app)
        return self._app.window

    async def _watch(self, app: AttachedApp) -> None:
        with contextlib.suppress(ProcessLookupError), open(pidfd_open(app.window.pid)) as process:
            await trio.lowlevel.wait_readable(process)
        self._waits.fail(app.exited)

    async def _tell_app(self, request: WaitForApp) -> AppInfo:
        assert self._app
        return AppInfo(self._app.window.pid, "attached", self._plan.timeout, None)

    async def _with_reader(self, request: Request[Any]) -> object:
        def serve() -> object:
            assert self._app
            seat = access.AttachedAccess(self._app, self._plan)
            with contextlib.closing(AttachedReader(seat, self._shared)) as reader:
                if isinstance(request, WaitForWindow):
                    return _wait_for_window(reader, request.title)
                if type(request) in _OF_THE_SEAT:
                    return seat.call(request)
                return actions.serve(reader, request)

        return await self._in_thread(serve)

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await trio.to_thread.run_sync(work, limiter=self._threads)


def _wait_for_window(reader: Reader, title: str) -> WindowInfo:
    for _ in reader.ticks(deadline().remaining):
        if found := [each for each in reader.seat.call(Describe()).windows if title in each.title]:
            return max(found, key=lambda each: (each.title == title, each.id))
    raise Timeout(f"The app had no window with {title!r} in its title within {deadline().seconds:g} s.")

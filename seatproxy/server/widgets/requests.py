"""Requests about widgets. Each is served by a thread, beside the relay, and loads its code on first use."""

from __future__ import annotations

import contextlib
import functools
import math
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import trio

from ...protocol.audit import Audit
from ...protocol.elements import FindElements, ReadSource
from ...protocol.glance import TakeDigest, WidgetAt
from ...protocol.listing import ListWidgets, ReadWidgets
from ...protocol.locators import spell
from ...protocol.messages import Request
from ...protocol.widgets import ChooseFiles, MayTakeAPassword, Menu, MenuItems, OnWidget, Tree
from ..core.router import Router
from ..session import Session
from ..tracing.tracer import Step, Tracer

if TYPE_CHECKING:
    from .reading.reader import Reader, Shared


class WidgetRequests:
    def __init__(self, router: Router, session: Session, tracer: Tracer) -> None:
        self._router, self._session, self._tracer = router, session, tracer
        self._loading = threading.Lock()
        self._threads = trio.CapacityLimiter(math.inf)  # or a call would wait past its deadline for a thread
        for kind in (
            Tree,
            ListWidgets,
            ReadWidgets,
            MayTakeAPassword,
            TakeDigest,
            WidgetAt,
            FindElements,
            ReadSource,
        ):
            router.serve(kind, self._in_thread)
        router.serve(ChooseFiles, self._choose_files, needs_app=False)
        router.serve(Audit, self._audit)
        router.serve(Menu, self._menu, needs_app=False)
        router.serve(MenuItems, self._menu, needs_app=False)
        for on_widget in OnWidget.__subclasses__():
            router.serve(on_widget, self._on_widget, needs_app=False)

    @property
    def shared(self) -> Shared:
        """What the calls about widgets share. The first use loads their code, so it belongs in a thread."""
        with self._loading:
            return self._shared

    @contextlib.contextmanager
    def reader(self) -> Iterator[Reader]:
        """Give a thread its own reader of the widgets."""
        shared = self.shared
        from .access import SeatAccess
        from .reading.reader import Reader

        with contextlib.closing(
            Reader(SeatAccess(self._router, self._session, self._tracer), shared)
        ) as reader:
            yield reader

    async def _audit(self, request: Audit) -> object:
        async with self._tracer.step("audit", {"tab": request.tab}):
            return await self._in_thread(request)

    async def _choose_files(self, request: ChooseFiles) -> object:
        async with self._tracer.step("choose_files", {"paths": request.paths}):
            return await self._in_thread(request)

    async def _menu(self, request: Menu | MenuItems) -> object:
        call = "menu" if isinstance(request, Menu) else "menu_items"
        async with self._tracer.step(call, {"path": request.path}) as step:
            return await self._in_thread(request, step)

    async def _on_widget(self, request: OnWidget[Any]) -> object:
        if not request.traced_as:
            self._session.check_running()
            return await self._in_thread(request)
        details = {"locator": spell(request.steps), **request.details()}
        async with self._tracer.step(request.traced_as, details) as step:
            return await self._in_thread(request, step)

    async def _in_thread(self, request: Request[Any], step: Step | None = None) -> object:
        def serve() -> object:
            with self.reader() as reader:
                from . import handlers

                return handlers.serve(reader, request, step or Step())

        return await trio.to_thread.run_sync(serve, limiter=self._threads)

    @functools.cached_property
    def _shared(self) -> Shared:
        from . import handlers  # noqa: F401  so that one thread loads it all
        from .reading.reader import Shared
        from .sight import Finder, languages

        return Shared(finder=Finder(languages.locale_of(self._session.setup.env)))

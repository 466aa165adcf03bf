"""Requests about widgets. Each is served by a thread, beside the relay, and loads its code on first use."""

from __future__ import annotations

import functools
import threading
from typing import TYPE_CHECKING, Any

import trio

from ...protocol.listing import ListWidgets, ReadWidgets
from ...protocol.locators import spell
from ...protocol.messages import Request
from ...protocol.widgets import MayTakeAPassword, Menu, OnWidget, Tree
from ..core.router import Router
from ..session import Session
from ..tracing.tracer import Step, Tracer
from .access import SeatAccess

if TYPE_CHECKING:
    from .handlers import Handlers
    from .widgets import Widgets


class WidgetRequests:
    def __init__(self, router: Router, session: Session, tracer: Tracer) -> None:
        self._seat = SeatAccess(router, session, tracer)
        self._session = session
        self._tracer = tracer
        self._loading = threading.Lock()
        router.serve(Tree, self._in_thread)
        router.serve(ListWidgets, self._in_thread)
        router.serve(ReadWidgets, self._in_thread)
        router.serve(MayTakeAPassword, self._in_thread)
        router.serve(Menu, self._menu, needs_app=False)
        for kind in OnWidget.__subclasses__():
            router.serve(kind, self._on_widget, needs_app=False)

    def widgets(self) -> Widgets:
        """Only for a thread."""
        with self._loading:
            return self._handlers.widgets

    async def _menu(self, request: Menu) -> object:
        async with self._tracer.step("menu", {"path": request.path}) as step:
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
            with self._loading:
                handlers = self._handlers
            return handlers.serve(request, step or Step())

        return await trio.to_thread.run_sync(serve)

    @functools.cached_property
    def _handlers(self) -> Handlers:
        from .handlers import Handlers

        return Handlers(self._seat)

"""Routes the requests about recording. The rest of the recorder is loaded on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import trio

from ...actions import Action, Move, Wait
from ...errors import UsageError
from ...protocol.recording import (
    AddAssertion,
    Pick,
    Picked,
    ReadRecording,
    Script,
    StartRecording,
    StopRecording,
)
from ...wayland.input.observer import InputObserver
from ..core.router import Router
from ..session import Session
from ..widgets.requests import WidgetRequests

if TYPE_CHECKING:
    from .handlers import Handlers

_LAST_SECONDS = 4  # well within the owner's patience


class _Use(InputObserver):
    """Notes whether the app has had any input that could have changed it."""

    has_begun = False

    def _begin(self, *_: object, **__: object) -> None:
        self.has_begun = True

    button = key = composed = dropped = closed = bypassed = _begin

    def agent_begins(self, action: Action) -> None:
        self.has_begun |= not isinstance(action, Move | Wait)


class RecorderRequests:
    def __init__(self, router: Router, session: Session, widgets: WidgetRequests) -> None:
        self._parts = router, session, widgets
        self._handlers: Handlers | None = None
        self._loading = trio.Lock()
        self._asserting = trio.StrictFIFOLock()  # which the end of a recording waits for
        self._use = session.seat.observer = _Use()
        router.serve(Pick, self._pick)
        router.serve(StartRecording, self._start)
        router.serve(AddAssertion, self._add_assertion)
        router.serve(ReadRecording, self._read, needs_app=False)
        router.serve(StopRecording, self._stop, needs_app=False)

    async def finish(self) -> None:
        """Stop the recording, if there is one, because the seat is ending."""
        if self._handlers and self._handlers.recording:
            with trio.move_on_after(_LAST_SECONDS):
                await self._handlers.recording.stop()

    async def _pick(self, request: Pick) -> Picked:
        return await (await self._loaded()).pick(request.subject)

    async def _start(self, request: StartRecording) -> Script:
        return await (await self._loaded()).start(request, is_in_use=self._use.has_begun)

    async def _add_assertion(self, request: AddAssertion) -> Script:
        async with self._asserting:
            return await (await self._loaded()).add_assertion(request)

    async def _read(self, request: ReadRecording) -> Script | None:
        return self._handlers.recording.script if self._handlers and self._handlers.recording else None

    async def _stop(self, request: StopRecording) -> Script:
        if not (self._handlers and (recording := self._handlers.recording)):
            raise UsageError("Nothing has been recorded on this seat.")
        async with self._asserting:
            await recording.stop()
        return recording.script

    async def _loaded(self) -> Handlers:
        def load() -> Handlers:
            from .handlers import Handlers

            return Handlers(*self._parts)

        async with self._loading:
            self._handlers = self._handlers or await trio.to_thread.run_sync(load)
        return self._handlers

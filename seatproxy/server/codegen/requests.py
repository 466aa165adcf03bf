"""Requests about recording. Its code loads on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import trio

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
from ..core.router import Router
from ..session import Session
from ..widgets.requests import WidgetRequests

if TYPE_CHECKING:
    from .recorder import Recorder

_LAST_SECONDS = 4  # well within the owner's patience


class RecorderRequests:
    def __init__(self, router: Router, session: Session, widgets: WidgetRequests) -> None:
        self._parts = router, session, widgets
        self._recorder: Recorder | None = None
        self._loading = trio.Lock()
        router.serve(Pick, self._pick)
        router.serve(StartRecording, self._start)
        router.serve(AddAssertion, self._add_assertion)
        router.serve(ReadRecording, self._read, needs_app=False)
        router.serve(StopRecording, self._stop, needs_app=False)

    async def finish(self) -> None:
        """As the seat ends."""
        if self._recorder and self._recorder.recording:
            with trio.move_on_after(_LAST_SECONDS):
                await self._recorder.recording.stop()

    async def _pick(self, request: Pick) -> Picked:
        return await (await self._loaded()).pick(request.subject)

    async def _start(self, request: StartRecording) -> Script:
        return await (await self._loaded()).start(request)

    async def _add_assertion(self, request: AddAssertion) -> Script:
        return await (await self._loaded()).add_assertion(request)

    async def _read(self, request: ReadRecording) -> Script | None:
        return self._recorder.recording.script if self._recorder and self._recorder.recording else None

    async def _stop(self, request: StopRecording) -> Script:
        if not (self._recorder and (recording := self._recorder.recording)):
            raise UsageError("Nothing has been recorded on this seat.")
        await recording.stop()
        return recording.script

    async def _loaded(self) -> Recorder:
        def load() -> Recorder:
            from .recorder import Recorder

            return Recorder(*self._parts)

        async with self._loading:
            self._recorder = self._recorder or await trio.to_thread.run_sync(load)
        return self._recorder

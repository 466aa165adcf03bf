"""Requests for frames, which are composed straight into the caller's shared memory."""

from typing import Any

from ..errors import NoWindow, Timeout
from ..protocol.listing import ListMatches, ListWidgets
from ..protocol.messages import Request
from ..protocol.requests import Capture, CatchUp, ExpectRepaint, FrameInfo, NoteQuestions, WaitIdle
from ..protocol.widgets import Count, ReadState, ReadText, Subtree, Tree
from .capture.repaint import Repaint
from .core.call_log import log
from .core.router import Caller, Router
from .core.waits import deadline
from .input.observations import Observations
from .session import Session
from .tracing.tracer import Tracer

# These tell the caller what the app shows, as a frame does, so they must be as current as a frame is.
_READS = Tree, Subtree, ListWidgets, ListMatches, Count, ReadText, ReadState


class Frames:
    def __init__(
        self, router: Router, session: Session, repaint: Repaint, tracer: Tracer, observations: Observations
    ) -> None:
        self._session = session
        self._scene = session.scene
        self._repaint = repaint
        self._tracer = tracer
        self._observations = observations
        router.serve(Capture, self._capture)
        router.serve(CatchUp, lambda _: repaint.catch_up())
        router.serve(ExpectRepaint, self._expect_repaint)
        router.serve(NoteQuestions, self._note_questions)
        router.serve(WaitIdle, self._wait_idle, needs_app=False)
        router.before_each_call.append(self._before_a_read)

    async def _before_a_read(self, request: Request[Any]) -> None:
        if isinstance(request, _READS) and self._scene.windows and self._repaint.timers.may_run:
            await self._repaint.catch_up(timers=True)

    async def _capture(self, request: Capture) -> FrameInfo:
        caller = Caller.current.get()
        canvas, repaint = caller.canvas, self._repaint
        while True:
            if request.settle:
                await repaint.catch_up(canvas, timers=request.timers)
            if self._scene.active or (self._scene.screen and not request.needs_window):
                break
            if not request.wait_for_window:
                raise NoWindow(f"{self._session.name} has no window.")
            await self._session.wait_for_a_window()
            repaint.expect(self._scene.version)
        layout = await self._session.layout()
        canvas.update(layout)
        canvas.sheets.lend()
        because = repaint.unsettled_because(timers=request.timers)
        return FrameInfo(
            layout.width,
            layout.height,
            layout.scale,
            because is None,
            because,
            self._scene.version,
            [sheet.inode for sheet in caller.sheets],
            canvas.sheets.stamps.copy(),
            self._observations.record(layout, canvas) if request.observe else None,
        )

    async def _expect_repaint(self, request: ExpectRepaint) -> None:
        self._repaint.expect(self._scene.version)
        if request.as_input:
            self._repaint.timers.after_input()

    async def _note_questions(self, request: NoteQuestions) -> None:
        self._repaint.note_questions(are_over=request.are_over)

    async def _wait_idle(self, request: WaitIdle) -> None:
        async with self._tracer.step("wait_idle", {}):
            log("waiting for the app to stop working and drawing")
            if not await self._repaint.settle(deadline().remaining, Caller.current.get().canvas, timers=True):
                await self._session.host.blame_if_silent()
                because = self._repaint.unsettled_because(timers=True)
                raise Timeout(
                    f"{self._session.name} was still drawing or working after {deadline().seconds:g} s: "
                    f"{because}. If it animates without end, use capture(), which "
                    "gives up waiting sooner and returns the frame."
                )

"""Keeps the seat in step with its X11 screen, on which other clients act too."""

import contextlib
from typing import Any

from ..errors import CompositorError, Error
from ..protocol import commands
from ..protocol.commands import WaitForScreen
from ..protocol.messages import Request, Stop
from .capture.repaint import Repaint
from .core.router import Router
from .core.waits import deadline
from .session import Session
from .tracing.tracer import Tracer


class X11Screen:
    def __init__(self, router: Router, session: Session, repaint: Repaint, tracer: Tracer) -> None:
        self._session = session
        self._repaint = repaint
        self._tracer = tracer
        if session.setup.plan.x11:
            router.serve(WaitForScreen, self._wait_until_up)
            router.before_each_call.append(self._catch_up)

    async def _wait_until_up(self, request: WaitForScreen) -> None:
        host, scene = self._session.host, self._session.scene

        def is_up() -> bool:
            return bool(host.x_screen and host.x_screen.has_a_manager and scene.backdrop)

        if not await self._session.waits.until(is_up, deadline().remaining):
            await host.blame_if_silent()
            raise CompositorError(f"The X11 screen did not start within {deadline().seconds:g} s.")
        if self._tracer.run:
            from .tracing.tool_steps import ToolSteps  # only a traced seat pays for importing it

            await ToolSteps(self._session, self._tracer).start()

    async def _catch_up(self, request: Request[Any]) -> None:
        """Before a call, take in what tools such as xdotool and wmctrl have done."""
        screen, version = self._session.host.x_screen, self._session.scene.version
        needs_no_scene = isinstance(request, Stop) or type(request).__module__ == commands.__name__
        if screen and screen.has_a_manager and not needs_no_scene:
            self._session.seat.pointer.forget_position()  # a tool may have moved X's pointer, with no event
            with contextlib.suppress(Error):  # the call itself says why the seat has failed
                if await screen.catch_up(deadline().patience / 2):
                    self._repaint.expect(version)
                    self._repaint.timers.after_input()

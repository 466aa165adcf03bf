"""Requests about the programs on the seat."""

import os

import trio

from ..errors import Error, Timeout, UsageError
from ..linux import loopback
from ..protocol.requests import AppInfo, ServeDevTools, Spawn, TakeTurn, WaitForApp, Watch
from ..wayland.protocols.connection import Connection
from .capture.repaint import Repaint
from .core.router import Router
from .core.waits import deadline
from .launch.live_view import LiveView
from .session import Session
from .tracing.tracer import Tracer


class AppRequests:
    def __init__(self, router: Router, session: Session, repaint: Repaint, tracer: Tracer) -> None:
        self._router = router
        self._session = session
        self._repaint = repaint
        self._tracer = tracer
        self._announced = False
        router.serve(WaitForApp, self._wait_for_app, needs_app=False)
        router.serve(Spawn, self._spawn, needs_app=False)
        router.serve(ServeDevTools, self._serve_devtools)
        router.serve(Watch, LiveView(session.setup, session.host, session.waits).serve)

    async def _wait_for_app(self, request: WaitForApp) -> AppInfo:
        session, plan = self._session, self._session.setup.plan
        is_launch = bool(plan.command) and not self._announced
        try:
            session.check_running()
            if request.needs_window or not plan.screen:
                await session.lifetime.wait_for_app()
        except Error as error:
            if is_launch:
                await self._tracer.end(error)
            raise
        if is_launch:
            self._announced = True
            await self._tracer.launched()
        windows, process = session.scene.windows, session.lifetime.app.process
        links = [window.surface.resource.link for window in windows]
        return AppInfo(
            pid=process.pid if process else next((window.pid for window in windows), 0),
            transport=next((link.transport for link in links if isinstance(link, Connection)), "wayland"),
            timeout=plan.timeout,
            trace=os.fsencode(self._tracer.run) if self._tracer.run else None,
        )

    async def _spawn(self, request: Spawn) -> int:
        command = [os.fsdecode(word) for word in request.command]
        async with self._tracer.step("spawn", {"command": command}):
            await self._router.call(TakeTurn())
            self._tracer.acts()
            with self._session.frames_wanted():
                pid = await self._session.lifetime.spawn(command)
            self._repaint.expect(0)
        return pid

    async def _serve_devtools(self, request: ServeDevTools) -> int:
        from .devtools import DevTools  # only a browser's seat pays for importing websockets

        setup = self._session.setup
        pipe, setup.devtools_pipe = setup.devtools_pipe, None
        if not pipe:
            raise UsageError("The app has no DevTools pipe that is free.")
        devtools, listener = DevTools(pipe, self._session), loopback.Listener()
        self._session.waits.nursery.start_soon(devtools.serve, listener)
        with trio.move_on_after(deadline().patience):
            await devtools.call("Browser.getVersion")
            return listener.port
        raise Timeout(
            f"{self._session.name} did not answer on its DevTools pipe within {setup.plan.timeout:g} s. "
            "Check that it is Chromium or Chrome, and that no policy turns remote debugging off."
        )

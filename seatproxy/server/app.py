"""Requests about the programs on the seat."""

import os
import re

from ..errors import Error
from ..protocol.requests import AppInfo, ExposePort, Spawn, TakeTurn, WaitForApp, WaitForStderr, Watch
from ..wayland.protocols.connection import Connection
from .capture.repaint import Repaint
from .confine import sandbox_ports
from .core.router import Router
from .core.waits import deadline
from .live_view import LiveView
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
        router.serve(WaitForStderr, self._wait_for_stderr)
        router.serve(ExposePort, self._expose_port)
        router.serve(Watch, LiveView(session).serve)

    async def _wait_for_app(self, request: WaitForApp) -> AppInfo:
        session, plan = self._session, self._session.setup.plan
        is_launch = bool(plan.command) and not self._announced
        try:
            session.check_running()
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

    async def _expose_port(self, request: ExposePort) -> int:
        if (sandbox := self._session.setup.sandbox) and sandbox.offline:
            return await sandbox_ports.expose(sandbox, request.port, self._session.waits.nursery)
        return request.port

    async def _wait_for_stderr(self, request: WaitForStderr) -> str | None:
        pattern, lifetime = re.compile(request.pattern.encode()), self._session.lifetime
        await self._session.waits.until(
            lambda: pattern.search(lifetime.app.stderr.data), deadline().remaining
        )
        found = pattern.search(lifetime.app.stderr.data)
        return found[1].decode(errors="replace") if found else None

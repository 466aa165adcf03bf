"""Runs commands on the seat, in its sandbox if it has one, with the caller's own descriptors as stdio."""

import contextlib
import os
import subprocess

import trio

from ..errors import UsageError
from ..protocol.commands import Adopt, CheckCommand, RaiseRefusal, SignalCommand, StartCommand, WaitForExit
from .core.router import Caller, Router
from .launch.output import watch_output
from .session import Session


class Commands:
    def __init__(self, router: Router, session: Session) -> None:
        self._session = session
        self._started: dict[int, subprocess.Popen[bytes]] = {}
        router.serve(CheckCommand, self._check)
        router.serve(Adopt, self._adopt, needs_app=False)
        router.serve(RaiseRefusal, self._raise_refusal, needs_app=False)
        router.serve(StartCommand, self._start)
        router.serve(WaitForExit, self._wait, needs_app=False)
        router.serve(SignalCommand, self._signal, needs_app=False)

    async def _check(self, request: CheckCommand) -> None:
        await trio.to_thread.run_sync(self._session.setup.check, list(map(os.fsdecode, request.command)))

    async def _adopt(self, request: Adopt) -> None:
        self._session.setup.children.adopt(request.pid)

    async def _raise_refusal(self, request: RaiseRefusal) -> None:
        self._session.setup.raise_refusal()

    async def _start(self, request: StartCommand) -> int:
        session, setup = self._session, self._session.setup
        files = Caller.current.get().files
        if len(files) != len(request.streams) or not set(request.streams) <= {"stdin", "stdout", "stderr"}:
            raise UsageError("The descriptors for the command's stdio did not reach the seat.")
        command = [os.fsdecode(word) for word in request.command]
        changes = {os.fsdecode(name): value for name, value in request.env.items()}
        env = {name: os.fsdecode(value) for name, value in (setup.env | changes).items() if value is not None}
        cwd = os.fsdecode(request.cwd) if request.cwd else None
        if not setup.sandbox:  # whose commands may name files that only it has
            await trio.to_thread.run_sync(setup.check, command, env, cwd)
        streams = {name: file.number for name, file in zip(request.streams, files, strict=True)}
        process = setup.start(command, env, cwd, **streams)
        self._started[process.pid] = process
        watch_output(process, session.waits, (session.lifetime.app.stdout, session.lifetime.app.stderr))
        return process.pid

    async def _wait(self, request: WaitForExit) -> int | None:
        process = self._find(request.pid)
        await self._session.waits.until(lambda: process.returncode is not None, request.seconds)
        return process.returncode

    async def _signal(self, request: SignalCommand) -> None:
        process = self._find(request.pid)
        if process.returncode is None:  # so its pid is still its own
            if request.whole_group:
                with contextlib.suppress(ProcessLookupError):  # it has yet to make its group
                    return os.killpg(process.pid, request.number)
            os.kill(process.pid, request.number)

    def _find(self, pid: int) -> subprocess.Popen[bytes]:
        if pid not in self._started:
            raise UsageError(f"This seat did not start process {pid}.")
        return self._started[pid]

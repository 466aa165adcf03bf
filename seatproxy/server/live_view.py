"""A VNC server on the seat's headless sway."""

import contextlib
import os
import shutil
import socket
import subprocess
from collections.abc import Iterator
from pathlib import Path

import trio

from ..errors import Error, MissingProgram, Timeout, UsageError
from ..linux import packages, processes, sockets
from ..protocol.requests import Watch
from .core.waits import deadline
from .launch.output import watch_output
from .session import Session

_POLL_SECONDS = 0.01  # wayvnc has no way to say that it is listening


class LiveView:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._home = Path(session.setup.path("vnc"))
        self._starting = trio.Lock()
        self._running: tuple[subprocess.Popen[bytes], int | None, bool] | None = None

    async def serve(self, request: Watch) -> bytes:
        if not self._session.setup.sway:
            raise UsageError(
                "This app is a window on a desktop, and a live view would show all of that desktop. "
                "Look at it there, or launch with display='headless'."
            )
        async with self._starting:
            if self._running:
                server, *kind = self._running
                if kind == [request.port, request.interactive] and (address := self._address(server)):
                    return address
                # One at a time: wayvnc 0.9 shows nothing of an output that another holds.
                await trio.to_thread.run_sync(processes.end, lambda: _alive(server))
            with _free_port() if request.port == 0 else contextlib.nullcontext(request.port) as port:
                server = self._start(port, request.interactive)
                self._running = server, request.port, request.interactive
                return await self._await_address(server)

    def _start(self, port: int | None, interactive: bool) -> subprocess.Popen[bytes]:
        program, home = shutil.which("wayvnc"), self._home
        if not program:
            raise MissingProgram(
                f"A live view needs wayvnc, which is not on PATH. Install it ({packages.advice('wayvnc')})."
            )
        home.mkdir(0o700, exist_ok=True)
        (home / "socket").unlink(missing_ok=True)
        where = ["--unix-socket", str(home / "socket")] if port is None else ["127.0.0.1", str(port)]
        command = [program, f"--config={os.devnull}", *([] if interactive else ["--disable-input"]), *where]
        env = {"WAYLAND_DISPLAY": self._session.host.path, "XDG_RUNTIME_DIR": str(home)}
        return self._session.setup.children.spawn(command, env, helper=True, cwd=home, umask=0o077)

    async def _await_address(self, server: subprocess.Popen[bytes]) -> bytes:
        waits = self._session.waits
        _, stderr = watch_output(server, waits)
        while not (address := self._address(server)):
            if await waits.until(lambda: server.returncode is not None, _POLL_SECONDS):
                raise Error(f"wayvnc did not start. If its port is taken, pass port=0.{stderr.quoted()}")
            if not deadline().remaining:
                server.kill()
                raise Timeout(
                    f"wayvnc was not listening after {deadline().seconds:g} s. The compositor may be frozen."
                )
        return address

    def _address(self, server: subprocess.Popen[bytes]) -> bytes | None:
        """Asked of the kernel: whatever answers on a port need not be this process."""
        for address in sockets.listened_on(server.pid) if _alive(server) else []:
            if isinstance(address, int):
                return b"127.0.0.1:%d" % address
            if address == os.fsencode(self._home / "socket"):
                return address
        return None


def _alive(server: subprocess.Popen[bytes]) -> set[int]:
    found = processes.stat(server.pid) if server.returncode is None else None
    return {server.pid} if found and found.alive else set()


@contextlib.contextmanager
def _free_port() -> Iterator[int]:
    """wayvnc takes 0 to mean 5900. Bound but not listening, ours keeps the port for it meanwhile."""
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        yield reservation.getsockname()[1]

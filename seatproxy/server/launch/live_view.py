"""A VNC server on the seat's headless sway.

wayvnc has no password here, so it only ever listens on a private socket. A port is the seat's own, and
carries our own user's connections to that socket.
"""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import trio

from ...errors import Error, MissingProgram, Timeout, UsageError
from ...linux import loopback, packages, processes, sockets
from ...protocol.requests import Watch
from ..core.accepting import next_connection
from ..core.waits import Waits, deadline
from .host import Host
from .output import watch_output
from .setup import Setup

_POLL_SECONDS = 0.01  # wayvnc has no way to say that it is listening


class LiveView:
    def __init__(self, setup: Setup, host: Host, waits: Waits) -> None:
        self._setup, self._host, self._waits = setup, host, waits
        self._socket = Path(setup.path("vnc"), "socket")
        self._starting = trio.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._listener: loopback.Listener | None = None
        self._options: tuple[int | None, bool] | None = None  # of the view that is ready

    async def serve(self, request: Watch) -> bytes:
        if not self._setup.sway:
            raise UsageError(
                "This app is a window on a desktop, and a live view would show all of that desktop. "
                "Look at it there, or launch with display='headless'."
            )
        async with self._starting:
            if self._options != (request.port, request.interactive) or not self._running_pids():
                await self._stop()  # one at a time: wayvnc 0.9 shows nothing of an output that another holds
                await self._start(request.port, request.interactive)
            return os.fsencode(f"{loopback.HOST}:{self._listener.port}" if self._listener else self._socket)

    async def _stop(self) -> None:
        self._options = None
        if self._listener:
            trio.lowlevel.notify_closing(self._listener)
            self._listener.close()
            self._listener = None
        await trio.to_thread.run_sync(processes.end, self._running_pids)

    async def _start(self, port: int | None, interactive: bool) -> None:
        if not (program := shutil.which("wayvnc")):
            raise MissingProgram(
                f"A live view needs wayvnc, which is not on PATH. Install it ({packages.advice('wayvnc')})."
            )
        if port is not None:
            self._listener = loopback.Listener(port)
            self._waits.nursery.start_soon(self._serve_port, self._listener)
        home = self._socket.parent
        home.mkdir(0o700, exist_ok=True)
        self._socket.unlink(missing_ok=True)
        flags = [f"--config={os.devnull}", *([] if interactive else ["--disable-input"]), "--unix-socket"]
        env = {"WAYLAND_DISPLAY": self._host.path, "XDG_RUNTIME_DIR": str(home)}
        self._server = self._setup.children.spawn(
            [program, *flags, str(self._socket)], env, helper=True, cwd=home, umask=0o077
        )
        await self._wait_until_listening(self._server)
        self._options = port, interactive

    async def _wait_until_listening(self, server: subprocess.Popen[bytes]) -> None:
        waits = self._waits
        _, stderr = watch_output(server, waits)
        while not sockets.is_listened_on(self._socket):
            if await waits.until(lambda: server.returncode is not None, _POLL_SECONDS):
                raise Error(f"wayvnc did not start.{stderr.quoted()}")
            if not deadline().remaining:
                server.kill()
                raise Timeout(
                    f"wayvnc was not listening after {deadline().seconds:g} s. The compositor may be frozen."
                )

    def _running_pids(self) -> set[int]:
        server = self._server
        found = processes.stat(server.pid) if server and server.returncode is None else None
        return {server.pid} if server and found and found.alive else set()

    async def _serve_port(self, listener: loopback.Listener) -> None:
        """Accept viewers until the listener is closed."""
        with contextlib.suppress(trio.ClosedResourceError, OSError, ValueError):
            while True:
                viewer = trio.socket.from_stdlib_socket(await next_connection(listener))
                self._waits.nursery.start_soon(self._connect_viewer, trio.SocketStream(viewer))

    async def _connect_viewer(self, viewer: trio.SocketStream) -> None:
        with viewer.socket, contextlib.suppress(OSError):
            async with await trio.open_unix_socket(self._socket) as server, trio.open_nursery() as both:
                both.start_soon(_copy, viewer, server)
                both.start_soon(_copy, server, viewer)


async def _copy(source: trio.SocketStream, target: trio.SocketStream) -> None:
    with contextlib.suppress(trio.BrokenResourceError):
        async for chunk in source:
            await target.send_all(chunk)
    with contextlib.suppress(trio.BrokenResourceError):
        await target.send_eof()

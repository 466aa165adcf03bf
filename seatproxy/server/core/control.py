"""The control socket, on which clients call, and how long the server runs."""

import array
import contextlib
import math
import os
import socket
import traceback
from collections.abc import Awaitable, Callable

import trio

from ...errors import Error, Refused
from ...linux.calls import pidfd_open
from ...protocol import messages
from ...protocol.messages import Reply, Stop
from ...protocol.requests import Detach, FrameInfo
from ...protocol.startup import dump_error
from ...wayland.wire.fd import Fd
from .accepting import accept, is_confined
from .router import Caller, Router
from .waits import Waits

_ROOM_FOR_FILES = socket.CMSG_SPACE(3 * array.array("i").itemsize)


class Control:
    def __init__(
        self,
        listener: socket.socket,
        owner: int,
        router: Router,
        waits: Waits,
        nursery: trio.Nursery,
        serve: Callable[[bytes], Awaitable[object]],
        before_reply: Callable[[], None],
    ) -> None:
        """Pass each request to `serve`. Cancel the nursery when the seat is stopped, or its owner goes."""
        self._listener, self._waits = listener, waits
        self._run, self._before_reply = serve, before_reply
        self._nursery = nursery
        self._idle_timeout: float | None = None  # set once the seat is detached from its owner
        self._idle = trio.CancelScope()
        self._requests_running = 0
        router.serve(Stop, self._stop, needs_app=False)
        router.serve(Detach, self._detach, needs_app=False)
        nursery.start_soon(self._accept)
        nursery.start_soon(self._stop_with_owner, 0)
        try:
            # The pipe alone would be kept open by a process that the owner forked.
            nursery.start_soon(self._stop_with_owner, pidfd_open(owner))
        except ProcessLookupError:
            nursery.cancel_scope.cancel()

    async def _stop(self, request: Stop) -> None:
        self._nursery.cancel_scope.cancel()

    async def _detach(self, request: Detach) -> None:
        if self._idle_timeout is None:
            self._nursery.start_soon(self._stop_when_unused)
        self._idle_timeout = request.idle_timeout
        with open(os.devnull, "w") as nowhere:  # or whoever reads the owner's stderr would wait for us
            os.dup2(nowhere.fileno(), 2)

    async def _stop_with_owner(self, fd: int) -> None:
        await trio.lowlevel.wait_readable(fd)
        if self._idle_timeout is None:
            self._nursery.cancel_scope.cancel()

    async def _stop_when_unused(self) -> None:
        with self._idle, contextlib.suppress(Error):
            await self._waits.pause(math.inf)
        with trio.move_on_after(messages.HEARTBEAT_SECONDS):
            while self._requests_running:  # they are being told why
                await trio.lowlevel.checkpoint()
        self._nursery.cancel_scope.cancel()

    async def _accept(self) -> None:
        while True:
            peer, pid = await accept(self._listener)
            serve = _refuse if is_confined(pid) else self._serve
            self._nursery.start_soon(serve, trio.socket.from_stdlib_socket(peer))

    async def _serve(self, peer: trio.socket.SocketType) -> None:
        Caller.current.set(caller := Caller())
        with peer, contextlib.suppress(OSError):
            while (body := await _receive(peer, caller.files)) is not None:
                self._count_request(+1)
                try:
                    await self._reply(body, peer)
                finally:
                    self._count_request(-1)
                    caller.files.clear()

    def _count_request(self, change: int) -> None:
        self._requests_running += change
        if self._idle_timeout:
            self._idle.deadline = (
                math.inf if self._requests_running else trio.current_time() + self._idle_timeout
            )

    async def _reply(self, body: bytes, peer: trio.socket.SocketType) -> None:
        """Serve one request. The reply goes out before the nursery ends, which would delay a short call."""
        working, in_touch = trio.CancelScope(), trio.CancelScope()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_keep_in_touch, peer, working, in_touch)
            reply, memory = await self._answer(body, working)
            in_touch.cancel()
            try:
                await _send(peer, reply, memory)
            except OSError:
                peer.close()

    async def _answer(self, body: bytes, working: trio.CancelScope) -> tuple[bytes, Fd | None]:
        """Return the packed reply. Whatever goes wrong is this request's error, and the seat lives on."""
        caller = Caller.current.get()
        caller.delivered = 0
        value, reply, failure = None, b"", Error("The caller cancelled the request.")
        with working:
            try:
                reply = messages.pack(Reply(value := await self._run(body)))
            except Error as error:
                failure = error
            except (OSError, MemoryError) as error:
                failure = Error(f"The system refused the seat: {error!r}")
            except Exception as error:
                traceback.print_exc()
                failure = Error(f"A fault in seatproxy ended this call: {error!r:.300}. Please report it.")
        self._before_reply()
        if reply:
            return reply, caller.new_memory() if isinstance(value, FrameInfo) else None
        dumped = dump_error(failure)
        dumped["details"] = {**dumped["details"], "delivered": caller.delivered}
        return messages.pack(Reply(error=dumped)), None


async def _refuse(peer: trio.socket.SocketType) -> None:
    """Answer a confined caller with an error. If it were served, it could start programs outside."""
    refusal = Refused(
        "A seat does not serve a caller in another pid namespace, such as a Flatpak, a sandbox or a "
        "container. Launch the app from where it is to be driven."
    )
    with peer, contextlib.suppress(OSError), trio.move_on_after(messages.HEARTBEAT_SECONDS):
        await _receive(peer, [])
        await _send(peer, messages.pack(Reply(error=dump_error(refusal))), None)


async def _keep_in_touch(
    peer: trio.socket.SocketType, request: trio.CancelScope, until_reply: trio.CancelScope
) -> None:
    """Send heartbeats until the reply, and cancel the request if the client hangs up.

    A heartbeat never waits for room, or it might land in the middle of the reply.
    """
    with until_reply, contextlib.suppress(OSError):
        while not until_reply.cancel_called:
            with trio.move_on_after(messages.HEARTBEAT_SECONDS):
                await trio.lowlevel.wait_readable(peer)
                break
            if not until_reply.cancel_called:
                with contextlib.suppress(BlockingIOError):
                    os.write(peer.fileno(), messages.LENGTH.pack(0))
    request.cancel()


async def _receive(peer: trio.socket.SocketType, files: list[Fd]) -> bytes | None:
    """Return the body of the next request, and add the descriptors that come with it to `files`."""
    data, needed = bytearray(), messages.LENGTH.size
    while len(data) < needed:
        chunk, rights, _, _ = await peer.recvmsg(1 << 16, _ROOM_FOR_FILES, socket.MSG_CMSG_CLOEXEC)
        files += (Fd(number) for _, _, numbers in rights for number in array.array("i", numbers))
        if not chunk:
            return None
        data += chunk
        if len(data) >= messages.LENGTH.size:
            (length,) = messages.LENGTH.unpack_from(data)
            if length > messages.MAX_REQUEST_BYTES:
                return None
            needed = messages.LENGTH.size + length
    return bytes(data[messages.LENGTH.size :])


async def _send(peer: trio.socket.SocketType, data: bytes, memory: Fd | None) -> None:
    rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, messages.LENGTH.pack(memory.number))] if memory else []
    sent = await peer.sendmsg([data], rights)
    while sent < len(data):
        sent += await peer.send(memoryview(data)[sent:])

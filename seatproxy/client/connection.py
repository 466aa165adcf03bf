"""Calls to the server. Each call in flight has a connection of its own, and so has each process."""

import contextlib
import contextvars
import errno
import os
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..errors import Error, SeatClosed
from ..linux import directory
from ..protocol import messages
from ..protocol.messages import Request
from ..protocol.requests import Perform
from .memory import Memory

T = TypeVar("T")

_LEAST_PATIENCE = 5 * messages.HEARTBEAT_SECONDS
_KEPT_CONNECTIONS = 2


class Cancellation:
    """Lets another thread cancel the calls that are made while this is the current one."""

    current: contextvars.ContextVar["Cancellation | None"] = contextvars.ContextVar(
        "cancellation", default=None
    )

    def __init__(self) -> None:
        self.undo: Callable[[], object] = lambda: None
        """Set by a call that leaves something behind, in case it is cancelled too late."""
        self._lock = threading.Lock()
        self._cancelled = False
        self._connection: Connection | None = None

    def cancel(self) -> None:
        with self._lock:
            self._cancelled = True
            if self._connection:
                self._connection.hang_up()

    def watch(self, connection: "Connection | None") -> None:
        """Set the connection that `cancel` hangs up. Raises if it has been cancelled already."""
        with self._lock:
            self._connection = connection
            if connection and self._cancelled:
                raise Error("The call was cancelled.")


def undo_if_cancelled(undo: Callable[[], object]) -> None:
    """Say how to undo the present call, in case it is cancelled after it has taken effect."""
    if cancellation := Cancellation.current.get():
        cancellation.undo = undo


class Connection:
    """One socket, and the shared memory in which its captures arrive."""

    def __init__(self, path: str, patience: float) -> None:
        self.memory = Memory()
        self._process = os.getpid()
        self._awaits_reply = False
        self._hung_up = False
        self._received = bytearray()
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.settimeout(patience)
            self._socket.connect(path)
        except OSError:
            self.close()
            raise

    @property
    def usable(self) -> bool:
        """Whether it can carry a call. After a fork, parent and child would take each other's replies."""
        return not (self._awaits_reply or self._hung_up) and self._process == os.getpid()

    def call(self, request: Request[T], packed: bytes, files: Sequence[int] = ()) -> T:
        self._awaits_reply = True
        try:
            if files:
                socket.send_fds(self._socket, [packed[:1]], files)
            self._socket.sendall(packed[1:] if files else packed)
            body = self._next_reply()
        except OSError:
            raise
        except BaseException as interruption:
            self._report_progress(request, interruption)
            raise
        self._awaits_reply = False
        return messages.unpack_reply(body, request)

    def hang_up(self) -> None:
        """Cancel the request. The server releases what it held, and then replies."""
        self._hung_up = True
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self._socket.close()
        self.memory = Memory()

    def _report_progress(self, request: Request[Any], interruption: BaseException) -> None:
        """Cancel a call that a signal cut short, and give its exception the `delivered` of an Error."""
        self.hang_up()
        if isinstance(request, Perform):
            try:
                vars(interruption)["delivered"] = messages.unpack_reply(self._next_reply(), request)
            except Error as error:
                vars(interruption)["delivered"] = error.delivered
            except OSError:
                pass

    def _next_reply(self) -> bytes:
        while True:
            (length,) = messages.LENGTH.unpack(self._take(messages.LENGTH.size))
            if length:
                return self._take(length)

    def _take(self, count: int) -> bytes:
        while len(self._received) < count:
            data, fds, flags, _ = socket.recv_fds(self._socket, 1 << 16, 1, socket.MSG_CMSG_CLOEXEC)
            for fd in fds:
                with open(fd, "rb", buffering=0):
                    self.memory.add(fd)
            if flags & socket.MSG_CTRUNC:
                raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
            if not data:
                raise ConnectionResetError
            self._received += data
        taken = bytes(self._received[:count])
        del self._received[:count]
        return taken


def is_frozen(error: Error) -> bool:
    """Return whether the call failed because the seat process gave no answer. It may do so again later."""
    return isinstance(error, SeatClosed) and isinstance(error.__context__, TimeoutError)


class Connections:
    """A pool of connections to one seat, which lends one to each call."""

    def __init__(self, seat: str, timeout: float) -> None:
        self.closed = False
        self._seat = seat
        self._patience = max(timeout, _LEAST_PATIENCE)
        self._idle: list[Connection] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Connections, (self._seat, self._patience)

    @contextlib.contextmanager
    def borrow(self) -> Iterator[Connection]:
        cancellation = Cancellation.current.get() or Cancellation()
        connection = None
        try:
            if self.closed:
                raise ConnectionRefusedError
            connection = self._take()
            cancellation.watch(connection)
            yield connection
        except Error:
            raise
        except OSError as error:
            raise self._explain(error) from None
        finally:
            cancellation.watch(None)
            if connection and connection.usable and not self.closed and len(self._idle) < _KEPT_CONNECTIONS:
                self._idle.append(connection)
            elif connection:
                connection.close()

    def close(self) -> None:
        self.closed = True
        with contextlib.suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _take(self) -> Connection:
        with contextlib.suppress(IndexError):
            while not (connection := self._idle.pop()).usable:
                connection.close()
            return connection
        return Connection(os.path.join(self._seat, directory.CONTROL_SOCKET), self._patience)

    def _explain(self, error: OSError) -> Error:
        if self.closed:
            return SeatClosed("The seat has been stopped, or this App has left it. Launch or connect again.")
        if isinstance(error, TimeoutError):
            return SeatClosed(
                f"The seat process has been frozen for {self._patience:g} s. Stop it and launch again."
            )
        if isinstance(error, ConnectionError | FileNotFoundError):
            return SeatClosed("The seat process has ended, and the app with it. Launch the app again.")
        return Error(f"The system refused a connection to the seat: {error}")

"""Commands that run on a seat, whether or not they show a window."""

import contextlib
import contextvars
import math
import os
import select
import signal
import subprocess
import threading
from typing import Protocol, TypedDict, Unpack

from ..errors import Error, Timeout, UsageError
from ..linux.calls import memfd_create
from ..protocol.commands import SignalCommand, StartCommand, WaitForExit
from .client import Client
from .config import Command, Environment, LaunchConfig, check_timeout
from .connection import undo_if_cancelled
from .handles import Handle, blocking

_LARGEST_PIPE = 1 << 20


class _File(Protocol):
    def fileno(self) -> int: ...


class CommandOptions(TypedDict, total=False):
    env: Environment | None
    cwd: str | os.PathLike[str] | None


class StartOptions(CommandOptions, total=False):
    stdin: int | _File | None
    stdout: int | _File | None
    stderr: int | _File | None


class ProcessCalls(Handle):
    def __init__(self, client: Client, pid: int) -> None:
        self.pid = pid
        self._client = client

    @blocking
    def poll(self) -> int | None:
        """Return its exit status, or None while it runs."""
        return self._client.call(WaitForExit(self.pid, 0))

    @blocking
    def wait(self, timeout: float | None = None) -> int:
        """Wait for its exit and return its status, which is negative for a signal, as in subprocess."""
        status = self._client.call(
            WaitForExit(self.pid, math.inf if timeout is None else check_timeout(timeout))
        )
        if status is None:
            raise Timeout(f"Process {self.pid} was still running after {timeout:g} s, and is left running.")
        return status

    @blocking
    def send_signal(self, number: int) -> None:
        """Send it a signal, unless it has exited."""
        self._client.call(SignalCommand(self.pid, int(number)))


class Process(ProcessCalls):
    """A command that `Seat.start` has started."""


def start(client: Client, command: Command, **options: Unpack[StartOptions]) -> Process:
    if unknown := options.keys() - StartOptions.__annotations__.keys():
        raise UsageError(f"There is no option {unknown.pop()!r}.")
    config = LaunchConfig(command, env=options.get("env"), cwd=options.get("cwd"))
    given = {"stdin": options.get("stdin"), "stdout": options.get("stdout"), "stderr": options.get("stderr")}
    streams = {name: _descriptor(name, file) for name, file in given.items() if file is not None}
    request = StartCommand(
        [os.fsencode(word) for word in config.command],
        list(streams),
        {
            os.fsencode(name): None if to is None else os.fsencode(to)
            for name, to in (config.env or {}).items()
        },
        None if config.cwd is None else os.fsencode(os.path.abspath(config.cwd)),
    )
    process = Process(client, client.call(request, list(streams.values())))
    undo_if_cancelled(lambda: _kill(client, process))
    return process


def run(
    client: Client, command: Command, input: bytes | None, timeout: float | None, options: CommandOptions
) -> subprocess.CompletedProcess[bytes]:
    if timeout is not None:
        check_timeout(timeout)
    if not isinstance(input, bytes | None):
        raise UsageError(f"input must be bytes, not {type(input).__name__}.")
    with open(memfd_create("input"), "w+b") as stdin, _Collector() as stdout, _Collector() as stderr:
        stdin.write(input or b"")
        stdin.seek(0)
        process = start(client, command, stdin=stdin, stdout=stdout, stderr=stderr, **options)
        try:
            status = process.wait(timeout)
        except BaseException as error:
            _kill(client, process)
            if isinstance(error, Timeout):
                raise Timeout(
                    f"{command[0]!r} was still running after {timeout:g} s, and was killed."
                ) from None
            raise
        return subprocess.CompletedProcess(list(command), status, stdout.take(), stderr.take())


def _kill(client: Client, process: Process) -> None:
    def kill() -> None:
        client.call(SignalCommand(process.pid, signal.SIGKILL, whole_group=True))
        process.wait()

    with contextlib.suppress(Error):
        contextvars.Context().run(kill)  # in a new context, since the present call may have been cancelled


def _descriptor(name: str, file: int | _File) -> int:
    try:
        os.fstat(number := file if isinstance(file, int) else file.fileno())
    except (AttributeError, OSError, ValueError):
        raise UsageError(f"{name} must be an open file, socket or descriptor, not {file!r}.") from None
    return number


class _Collector(contextlib.AbstractContextManager["_Collector"]):
    """A pipe that a thread reads until its last writer has gone. What comes after the block is dropped.

    A command may leave a child running that has the pipe too, and that must not block or get SIGPIPE.
    """

    def __init__(self) -> None:
        reading, self._writing = os.pipe()
        os.set_blocking(reading, False)
        self._pipe = open(reading, "rb", buffering=0)  # noqa: SIM115
        self._data = bytearray()
        self._is_wanted = True
        self._lock = threading.Lock()
        threading.Thread(target=self._read_to_the_end, daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self._is_wanted = False
        os.close(self._writing)

    def fileno(self) -> int:
        return self._writing

    def take(self) -> bytes:
        """Return all that has been written so far."""
        self._read()
        return bytes(self._data)

    def _read(self) -> bool:
        """Read what the pipe holds. Returns False at the end of the stream."""
        with self._lock:
            chunk = self._pipe.read(_LARGEST_PIPE)
            if chunk and self._is_wanted:
                self._data += chunk
        return chunk != b""

    def _read_to_the_end(self) -> None:
        readable = select.poll()
        readable.register(self._pipe, select.POLLIN)
        with self._pipe:
            while readable.poll() and self._read():
                pass

"""One client of a seat. It holds nothing that a second client would need."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from ..errors import Error, SeatClosed, UsageError
from ..geometry import Rect
from ..protocol import messages
from ..protocol.events import Exited, WaitForEvents
from ..protocol.messages import Request, Stop
from ..protocol.requests import Capture, FrameInfo, GetSecrets, Note
from ..protocol.startup import load_error
from ..trace import records
from ..trace.secrets import Secrets
from . import callers
from .connection import Connection, Connections
from .frame import Frame, checked_region

T = TypeVar("T")

_MOMENT_SECONDS = 0.001


class Client:
    def __init__(self, path: str, timeout: float, end_seat: Callable[[], None], *, owns: bool) -> None:
        """Make a client of the seat at `path`. One that `owns` its seat ends it when it leaves."""
        self.path = path
        self.timeout = timeout
        self.trace: Path | None = None
        self._connections = Connections(path, timeout)
        self._end_seat: Callable[[], None] | None = end_seat
        self._owner = os.getpid() if owns else None
        self._secrets: Secrets | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Pickle a copy that drives the same seat but, like a forked child, cannot end it."""
        return vars(self) | {"_end_seat": None, "_owner": None}

    def call(self, request: Request[T], files: Sequence[int] = ()) -> T:
        with self._sending(request) as (connection, packed):
            return connection.call(request, packed, files)

    def capture(self, request: Capture, region: Sequence[int] | None = None) -> tuple[Frame, FrameInfo]:
        with self._sending(request) as (connection, packed):
            info = connection.call(request, packed)
            area = checked_region(region, Rect(0, 0, info.width, info.height))
            rgb = connection.memory.take(info, area)
        return Frame(rgb, area, info.scale, info.settled, info.unsettled_because), info

    def frames(self, seconds: float, *, settle: bool) -> Iterator[Frame]:
        """Yield the present frame, and another whenever the app has drawn, for that many seconds."""
        end = time.monotonic() + seconds
        frame, info = self.capture(Capture(settle, timeout=seconds or None))
        yield frame
        while (remaining := end - time.monotonic()) > 0 and (
            events := self.call(WaitForEvents(info.version, timeout=remaining))
        ):
            if isinstance(events[-1], Exited):
                raise load_error(events[-1].error)
            frame, info = self.capture(Capture(settle, timeout=max(end - time.monotonic(), _MOMENT_SECONDS)))
            yield frame

    def blame(self, kind: str, details: dict[str, Any], error: BaseException, **more: Any) -> None:
        """Put in the trace a failure that the server knows nothing of. `more` are the fields of a Note."""
        if not self.trace:
            return
        note = Note(kind, details, records.Failure.of(error), calls=tuple(callers.of(error)), **more)
        try:
            with self._connections.borrow() as connection:
                connection.call(note, messages.pack_request(note))
        except SeatClosed:
            self._blame_in_file(note, error)
        except Error:  # the failure itself says more
            pass

    def leave(self) -> None:
        if self._owner == os.getpid():
            self.stop()
        self._connections.close()

    def stop(self) -> None:
        try:
            if self.trace and not self._connections.closed:
                self._secrets = _ask_briefly(self.path, GetSecrets())
        finally:
            self._connections.close()
            if end_seat := self._end_seat:
                self._end_seat = None
                end_seat()

    @contextlib.contextmanager
    def _sending(self, request: Request[Any]) -> Iterator[tuple[Connection, bytes]]:
        if self.trace:
            request.calls = tuple(callers.here())
        try:
            packed = messages.pack_request(request)
        except UsageError as error:
            self.blame("refused", {}, error)
            raise
        try:
            with self._connections.borrow() as connection:
                yield connection, packed
        except SeatClosed as error:
            if not self._connections.closed:
                self._blame_in_file(Note(request.kind, {}, calls=request.calls), error)
            raise

    def _blame_in_file(self, note: Note, error: BaseException) -> None:
        """Write a failure straight to the trace's file. A client does so only once the server has gone."""
        from ..trace import files, source

        if not self.trace:
            return
        failure = records.Failure.of(error)
        if self._secrets:
            failure.message = self._secrets.mask_message(failure.message)
        elif not isinstance(error, SeatClosed):
            failure.message = "Its message is left out, since the seat died with the list of secrets."
        mask = self._secrets.mask if self._secrets else None
        calls = source.vetted(note.calls, msgspec.json.encode(note.details), mask)
        step = records.Step(note.began or time.time(), records.new_id(), note.step, note.details, calls=calls)
        outcome = records.Outcome(
            time.time(), step.id, error=failure, log=note.log, screenshot=note.screenshot
        )
        with contextlib.suppress(OSError), contextlib.closing(files.Log(self.trace)) as log:
            log.append(step, outcome)


def send_stop(path: str) -> None:
    _ask_briefly(path, Stop())


def _ask_briefly(path: str, request: Request[T]) -> T | None:
    """Make a request that comes before a stop, and soon give up: the seat may be frozen."""
    connections = Connections(path, 0)
    with contextlib.suppress(Error), contextlib.closing(connections), connections.borrow() as connection:
        return connection.call(request, messages.pack_request(request))
    return None

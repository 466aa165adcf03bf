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

    @property
    def is_open(self) -> bool:
        return not self._connections.closed

    @property
    def owns_seat(self) -> bool:
        return self._owner == os.getpid()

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
        self.note(kind, details, error, **more)

    def note(
        self, kind: str, details: dict[str, Any], error: BaseException | None = None, **more: Any
    ) -> None:
        """Add to the trace a step that this client took by itself. It raises none of our errors."""
        if not self.trace:
            return
        failure, calls = (records.Failure.of(error), callers.of(error)) if error else (None, callers.here())
        note = Note(kind, details, failure, calls=tuple(calls), **more)
        try:
            with self._connections.borrow() as connection:
                connection.call(note, messages.pack_request(note))
        except SeatClosed:
            if error:
                self._blame_in_file(note, error)
        except Error:  # the caller's own result says more
            pass

    def mask(self, text: str) -> str:
        """Return the text without the secrets that the trace knows of."""
        secrets = _ask_briefly(self.path, GetSecrets()) if self.trace and self.is_open else self._secrets
        return secrets.mask(text) if secrets else text

    def leave(self) -> None:
        if self.owns_seat:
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
        details = {
            name: mask(value) if mask and isinstance(value, str) else value
            for name, value in note.details.items()
        }
        calls = source.vetted(note.calls, msgspec.json.encode(details), mask)
        step = records.Step(note.began or time.time(), records.new_id(), note.step, details, calls=calls)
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

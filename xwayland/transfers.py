"""Moving a selection's bytes through window properties, in pieces (INCR) where they are many."""

from collections.abc import Callable
from dataclasses import dataclass, field

from Xlib import X
from Xlib.protocol.event import SelectionNotify

from .connection import Connection, Event
from .loop import Loop, Timer

MAX_BYTES = 64 << 20
_WRITE_BYTES = 192 << 10  # Within the longest request there is without BIG-REQUESTS.
_READ_WORDS = 1 << 18  # python-xlib takes quadratic time over one long reply.
_STALL = 10.0
"""Seconds without progress after which the other side is given up on."""

Received = Callable[[int, bytes | None], object]
"""Takes the type of the data, and the data."""


@dataclass
class _Download:
    selection: int
    done: Received
    timer: Timer | None = None
    incremental: bool = False
    kind: int = X.NONE
    data: bytearray = field(default_factory=bytearray)


class Downloads:
    """Fetches selections from clients. Each fetch has its own window, so any number may run at once."""

    def __init__(self, x: Connection, loop: Loop) -> None:
        self._x = x
        self._loop = loop
        self._property = x.atom("_SEATPROXY_SELECTION")
        self._running: dict[int, _Download] = {}
        loop.on(X.SelectionNotify, self._answered)
        loop.on(X.PropertyNotify, self._property_changed)

    def start(self, selection: int, target: int, done: Received) -> None:
        window_id = self._x.create_window()
        self._running[window_id] = _Download(selection, done)
        self._x.window(window_id).convert_selection(selection, target, self._property, X.CurrentTime)
        self._expect_more(window_id)

    def abandon(self, selection: int) -> None:
        for window_id, download in list(self._running.items()):
            if download.selection == selection:
                self._finish(window_id, complete=False)

    def _answered(self, event: Event) -> None:
        if (download := self._running.get(event.requestor.id)) and not download.incremental:
            if event.property == X.NONE:
                self._finish(event.requestor.id, complete=False)
            else:
                self._take(event.requestor.id)

    def _property_changed(self, event: Event) -> None:
        download = self._running.get(event.window.id)
        if (
            download
            and download.incremental
            and (event.atom, event.state) == (self._property, X.PropertyNewValue)
        ):
            self._take(event.window.id)

    def _take(self, window_id: int) -> None:
        """Read the property. Reading its end deletes it, which asks the owner for the next piece."""
        download, window = self._running[window_id], self._x.window(window_id)
        start = len(download.data)
        while True:
            offset = (len(download.data) - start) // 4
            reply = window.get_property(self._property, X.AnyPropertyType, offset, _READ_WORDS, delete=True)
            if not reply:
                break
            if reply.property_type == self._x.atom("INCR"):
                download.incremental = True
                return self._expect_more(window_id)
            download.kind = download.kind or reply.property_type
            download.data += bytes(reply.value)
            if len(download.data) + reply.bytes_after > MAX_BYTES:
                return self._finish(window_id, complete=False)
            if not reply.bytes_after:
                break
        if download.incremental and (not reply or len(download.data) > start):
            return self._expect_more(window_id)
        return self._finish(window_id, complete=bool(reply))

    def _expect_more(self, window_id: int) -> None:
        download = self._running[window_id]
        self._loop.cancel(download.timer)
        download.timer = self._loop.later(_STALL, lambda: self._finish(window_id, complete=False))

    def _finish(self, window_id: int, complete: bool) -> None:
        download = self._running.pop(window_id)
        self._loop.cancel(download.timer)
        # An owner may still write to the window, and xclip for one dies of the error if it is gone.
        self._loop.later(_STALL, self._x.window(window_id).destroy)
        download.done(download.kind, bytes(download.data) if complete else None)


class Uploads:
    """Sends selections to clients, in answer to SelectionRequest events."""

    def __init__(self, x: Connection, loop: Loop) -> None:
        self._x = x
        self._loop = loop
        self._running: dict[tuple[int, int], tuple[int, memoryview, Timer]] = {}
        loop.on(X.PropertyNotify, self._property_changed)

    def refuse(self, request: Event) -> None:
        self._notify(request, X.NONE)

    def send_numbers(self, request: Event, kind: int, values: list[int]) -> None:
        request.requestor.change_property(_destination(request), kind, 32, values)
        self._notify(request, _destination(request))

    def send(self, request: Event, kind: int, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            self.refuse(request)
        elif len(data) > _WRITE_BYTES:
            if request.requestor.id != self._x.root:  # Whose mask is what makes us the window manager.
                request.requestor.change_attributes(event_mask=X.PropertyChangeMask)
            self._hold((request.requestor.id, _destination(request)), kind, memoryview(data))
            self.send_numbers(request, self._x.atom("INCR"), [len(data)])
        else:
            request.requestor.change_property(_destination(request), kind, 8, data)
            self._notify(request, _destination(request))

    def _hold(self, key: tuple[int, int], kind: int, rest: memoryview) -> None:
        if key in self._running:
            self._loop.cancel(self._running[key][2])
        self._running[key] = kind, rest, self._loop.later(_STALL, lambda: self._running.pop(key))

    def _property_changed(self, event: Event) -> None:
        key = event.window.id, event.atom
        if event.state == X.PropertyDelete and key in self._running:
            kind, rest, timer = self._running.pop(key)
            self._loop.cancel(timer)
            event.window.change_property(event.atom, kind, 8, bytes(rest[:_WRITE_BYTES]))
            if rest:  # An empty piece ends the transfer.
                self._hold(key, kind, rest[_WRITE_BYTES:])

    def _notify(self, request: Event, destination: int) -> None:
        echoed = {name: getattr(request, name) for name in ("time", "requestor", "selection", "target")}
        request.requestor.send_event(SelectionNotify(property=destination, **echoed))


def _destination(request: Event) -> int:
    return int(request.property or request.target)  # Clients older than ICCCM name no property.

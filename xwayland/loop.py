"""The manager thread's event loop: X events, calls from other threads, and timers."""

import select
import socket
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from Xlib.error import XError

from .connection import Connection, Event

Call = Callable[[], object]


@dataclass(eq=False)
class Timer:
    due: float
    call: Call


class Loop:
    def __init__(self) -> None:
        self._handlers: defaultdict[int, list[Callable[[Event], object]]] = defaultdict(list)
        self._calls: deque[Call] = deque()
        self._timers: set[Timer] = set()
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._wake_writer.setblocking(False)

    def post(self, call: Call) -> None:
        """Have the loop's thread make a call. This is the one method that other threads may use."""
        self._calls.append(call)
        with suppress(OSError):  # It is closed, or full and so sure to wake the loop.
            self._wake_writer.send(b"\0", socket.MSG_NOSIGNAL)

    def on(self, event_type: int, handler: Callable[[Event], object]) -> None:
        self._handlers[event_type].append(handler)

    def later(self, seconds: float, call: Call) -> Timer:
        timer = Timer(time.monotonic() + seconds, call)
        self._timers.add(timer)
        return timer

    def cancel(self, timer: Timer | None) -> None:
        if timer:
            self._timers.discard(timer)

    def run(self, x: Connection) -> None:
        """Handle events, calls and timers until an exception, such as that of a closed connection.

        An X error means that a client has destroyed what a handler was asking about. The event
        that says so is on its way, so the handler is simply abandoned.
        """
        while True:
            # One of each per turn, so that a client's flood of events cannot starve the rest.
            if event := x.poll():
                for handler in self._handlers[event.type]:
                    with suppress(XError):
                        handler(event)
            if call := self._next_call():
                with suppress(XError):
                    call()
            if not event and not call:
                self._sleep(x)

    def close(self) -> None:
        self._wake_writer.close()
        self._wake_reader.close()

    def _next_call(self) -> Call | None:
        timer = min(self._timers, key=lambda timer: timer.due, default=None)
        if timer and timer.due <= time.monotonic():
            self._timers.remove(timer)
            return timer.call
        return self._calls.popleft() if self._calls else None

    def _sleep(self, x: Connection) -> None:
        waits = (max(0, timer.due - time.monotonic()) for timer in self._timers)
        if (
            self._wake_reader
            in select.select([x.display, self._wake_reader], [], [], min(waits, default=None))[0]
        ):
            self._wake_reader.recv(4096)

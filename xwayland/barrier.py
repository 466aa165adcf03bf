"""Learning that an X client has handled its input.

A client that speaks _NET_WM_PING is asked. Any other (xterm, Java) is watched for a
moment when it and the server are both asleep. A write to a socket wakes its reader at once, so at
such a moment no event, request or reply is under way; in particular the client is not waiting for a
keymap. That leaves a client asleep on something other than X, in the middle of a handler. A
meaningless event tells the two apart, since it wakes only a client that is listening.

A client that draws without pause never sleeps, and has no way to answer. Toolkits draw from the loop
that reads events, so drawing that goes on and on is taken to show that the loop turns.

Each barrier is a generator that yields what it waits for: a delay, or None for a pong.
"""

import itertools
import time
from collections.abc import Iterator

from Xlib import X
from Xlib.ext.damage import DamageReportNonEmpty

from .connection import Connection, Event
from .interface import Done, Threads
from .loop import Loop, Timer
from .windows import Mapped, Window

Steps = Iterator[float | None]

# The first round shows that the input was read. Toolkits that queue it internally handle it by the second.
_ROUNDS = 2
_SHORTEST_DELAY, _LONGEST_DELAY = 0.00005, 0.004


# Drawing has to go on for longer than a handler is likely to, unless the client is known to be restless.
_DRAWING_SECONDS, _RESTLESS_DRAWING_SECONDS = 1.0, 0.02
_DRAWINGS = 5
_PAUSE_SECONDS = 0.3


class _Drawing:
    """A run of drawing in some windows, with no pause in it."""

    def __init__(self) -> None:
        self.count = 0
        self.first = self.last = 0.0
        self.reported: list[int] = []  # damage objects that say no more until they are emptied

    def note(self, damage: int) -> None:
        now = time.monotonic()
        if now - self.last > _PAUSE_SECONDS:
            self.count, self.first = 0, now
        self.count, self.last = self.count + 1, now
        self.reported.append(damage)


class Barriers:
    """Waits for X clients to handle their input. Each wait is known by its `done`, so pass a new one."""

    def __init__(self, x: Connection, loop: Loop, windows: Mapped, threads: Threads) -> None:
        self._x = x
        self._loop = loop
        self._windows = windows
        self._ping = x.atom("_NET_WM_PING")
        self._threads = threads
        self._server = threads.watch(x.pid_of(x.root))
        self._drawing: dict[int, _Drawing] = {}  # by damage object
        self._restless: set[Window] = set()  # their last barrier was passed by drawing
        self._tokens = itertools.count(1)
        self._unanswered: set[int] = set()
        self._waiting: dict[Done, tuple[Steps, Timer | None]] = {}
        loop.on(X.ClientMessage, self._message)
        x.display.damage_query_version()
        loop.on(x.display.query_extension("DAMAGE").first_event, self._damaged)
        windows.on_gone.append(self._restless.discard)
        windows.on_gone.append(lambda _: self._resume_all())

    def start(self, window_id: int, done: Done) -> None:
        self._waiting[done] = self._steps(window_id), None
        self._resume(done)

    def cancel(self, done: Done) -> None:
        if done in self._waiting:
            self._loop.cancel(self._waiting.pop(done)[1])

    def _resume(self, done: Done) -> None:
        steps, timer = self._waiting.pop(done)
        self._loop.cancel(timer)
        try:
            delay = next(steps)
        except StopIteration:
            done()
        else:
            timer = None if delay is None else self._loop.later(delay, lambda: self._resume(done))
            self._waiting[done] = steps, timer

    def _resume_all(self) -> None:
        for done in list(self._waiting):
            self._resume(done)

    def _message(self, event: Event) -> None:
        bits, data = event.data
        if bits == 32 and data[0] == self._ping and data[1] in self._unanswered:
            self._unanswered.remove(data[1])
            self._resume_all()

    def _steps(self, window_id: int) -> Steps:
        # The input may close the very window it went to. Any other of the client's serves as well.
        while windows := self._windows.of_client(window_id):
            pingable = [
                window for window in windows if window.managed and self._ping in window.hints.protocols
            ]
            window = (pingable or windows)[0]
            for step in self._ask(window) if pingable else self._watch(window):
                yield step
                if self._windows.mapped.get(window.id) is not window:
                    break
            else:
                return

    def _ask(self, window: Window) -> Steps:
        # The server delivers queued input before it reads a request, so the ping follows the input.
        for later_round in range(_ROUNDS):
            if later_round:
                yield from self._threads.delays_until_it_has_run(window.pid)
            yield from self._await_pong(window.id)

    def _await_pong(self, window_id: int) -> Steps:
        token = next(self._tokens) % 2**32
        self._unanswered.add(token)
        try:
            self._x.send_message(window_id, "WM_PROTOCOLS", self._ping, token, window_id)
            while token in self._unanswered:
                yield None
        finally:
            self._unanswered.discard(token)

    def _watch(self, window: Window) -> Steps:
        yield from self._until_idle_or_drawing(window)
        # The news of what it did, such as closing a window, may still be in our queue. A ping to ourselves
        # comes after that, as a client's pong would.
        yield from self._await_pong(self._x.own)

    def _until_idle_or_drawing(self, window: Window) -> Steps:
        """Yield delays until the client is idle, or has drawn for long enough."""
        drawing = _Drawing()
        damages: list[int] = []
        enough = _RESTLESS_DRAWING_SECONDS if window in self._restless else _DRAWING_SECONDS
        try:
            for delay in self._until_idle(window):
                yield delay
                if delay == _LONGEST_DELAY and not damages:  # Most barriers have passed by now.
                    own = self._windows.of_client(window.id)
                    damages = [self._x.window(each.id).damage_create(DamageReportNonEmpty) for each in own]
                    self._drawing |= dict.fromkeys(damages, drawing)
                while drawing.reported:
                    self._x.display.damage_subtract(drawing.reported.pop())
                if drawing.count >= _DRAWINGS + len(damages) and drawing.last - drawing.first >= enough:
                    self._restless.add(window)
                    return
            self._restless.discard(window)
        finally:
            for damage in damages:
                del self._drawing[damage]
                self._x.display.damage_destroy(damage)

    def _damaged(self, event: Event) -> None:
        if not event.send_event and (drawing := self._drawing.get(event.damage)):
            drawing.note(event.damage)

    def _until_idle(self, window: Window) -> Steps:
        # A round trip, after which the input has been delivered.
        pid = self._x.pid_of(window.id)
        client = self._threads.watch(pid)
        if not client or not self._server:
            return
        rounds, delay = 0, _SHORTEST_DELAY
        while True:
            # Unchanged on both sides of the look at the server, so all were asleep at the same time.
            idleness = client.idle()
            if idleness and self._server.asleep() and idleness.lasts():
                self._x.send_message(window.id, "_SEATPROXY_NUDGE")
                self._x.sync()
                rounds = rounds + 1 if idleness.was_broken_by_an_event() else 0
                if rounds == _ROUNDS:
                    return
                if rounds:
                    delay = _SHORTEST_DELAY
            yield delay
            delay = min(delay * 1.5, _LONGEST_DELAY)
            if delay == _LONGEST_DELAY:  # Tcl starts the thread that reads events only when it first waits.
                client = self._threads.watch(pid) or client

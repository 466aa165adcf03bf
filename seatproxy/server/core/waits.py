"""Waiting on facts. Every wait in the seat goes through here, so whatever ends the seat ends them all."""

from __future__ import annotations

import contextlib
import contextvars
import math
from collections.abc import Callable, Iterator

import trio

from ...errors import Error

_LAST_ANSWER_SECONDS = 1.0


class Deadline:
    """The one deadline of a call, which all its waits share. Threads that work for the call inherit it."""

    def __init__(self, seconds: float, *, renewable: bool, now: Callable[[], float]) -> None:
        self.seconds = seconds
        self._renewable = renewable
        self._now = now
        self._end = now() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - self._now())

    @property
    def patience(self) -> float:
        """The seconds to wait for the app's answer: what remains, but enough for one look in any case."""
        return max(self.remaining, _LAST_ANSWER_SECONDS)

    def renew(self) -> None:
        """Start the time again, as the app has read more input. A timeout that the caller set is kept."""
        if self._renewable:
            self._end = self._now() + self.seconds

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        token = _deadline.set(self)
        try:
            yield
        finally:
            _deadline.reset(token)


_deadline: contextvars.ContextVar[Deadline] = contextvars.ContextVar("deadline")


def deadline() -> Deadline:
    """Return the deadline of the call that is being served."""
    return _deadline.get()


class Waits:
    def __init__(self, nursery: trio.Nursery) -> None:
        self.nursery = nursery
        self.failure: Error | None = None
        self._token = trio.lowlevel.current_trio_token()
        self._waiters: dict[trio.Event, Callable[[], object]] = {}

    def notify(self) -> None:
        """Wake the waits whose conditions hold. They are tried here, as waking a task costs far more."""
        for event, condition in self._waiters.items():
            if self.failure or condition():
                event.set()

    def for_any_thread(self, callback: Callable[..., object]) -> Callable[..., None]:
        """Wrap a callback so that a call from any thread runs it on the event loop, and wakes the waits."""

        def on_loop(*args: object) -> None:
            callback(*args)
            self.notify()

        def from_thread(*args: object) -> None:
            with contextlib.suppress(trio.RunFinishedError):
                self._token.run_sync_soon(on_loop, *args)

        return from_thread

    def fail(self, error: Error) -> None:
        self.failure = self.failure or error
        self.notify()

    async def until(self, condition: Callable[[], object], timeout: float = math.inf) -> bool:
        """Wait for a fact. Returns False at the timeout, and raises what ends the seat first."""
        with trio.move_on_after(timeout):
            while not condition():
                if self.failure:
                    raise self.failure
                self._waiters[event := trio.Event()] = condition
                try:
                    await event.wait()
                finally:
                    del self._waiters[event]
        return bool(condition())

    async def pause(self, seconds: float) -> None:
        await self.until(lambda: False, seconds)

"""Finds the timers that input has begun in the app, such as that of a search which starts once typing stops.

An app that waits for a timer looks finished. But its main thread sleeps with a timeout, which /proc shows,
and after a ping that timeout is the time until its next timer. Only that one timer can be seen.
"""

import math
from typing import NamedTuple

import trio

from seatproxy.linux import workload

from ..session import Session

_MOST_TIMERS = 2  # after one input. An app that sets more is polling, and may do so for ever
_ROUNDING_SECONDS = 0.0015  # of a timeout in milliseconds
_FRAME_SECONDS = 0.02
_LOOK_SECONDS = 0.0002
_BEFORE_INPUT_SECONDS = 0.01


class _Due(NamedTuple):
    """The times between which a timer will fire."""

    earliest: float
    latest: float

    def overlaps(self, other: "_Due") -> bool:
        return self.earliest <= other.latest and other.earliest <= self.latest


_NEVER = _Due(math.inf, math.inf)


class Timers:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._old = _NEVER  # a timer that ran before the input, such as a caret's
        self._found: list[_Due] = []
        self._look_until = 0.0  # a timer that is due later is not waited for
        self._hidden_until = self._hidden_after_change = 0.0

    async def before_input(self) -> None:
        """Note the timer that is already running, unless earlier input may have begun it."""
        if self._session.services.now() >= self._look_until:
            self._old = _NEVER
            if self._session.toolkit.timer_seconds and self._timeout() != math.inf:
                with trio.move_on_after(_BEFORE_INPUT_SECONDS):
                    self._old = await self._next(math.inf)

    def after_input(self) -> None:
        now, toolkit = self._session.services.now(), self._session.toolkit
        self._found, self._look_until = [], now + toolkit.timer_seconds
        self._hidden_until = now + toolkit.hidden_timer_seconds
        self._hidden_after_change = toolkit.hidden_timer_after_change_seconds

    def after_large_change(self) -> None:
        if self.hidden_one_may_run:
            later = self._session.services.now() + self._hidden_after_change
            self._hidden_until = max(self._hidden_until, later)

    @property
    def may_run(self) -> bool:
        """Whether there has been input so lately that `due` may find a timer."""
        return self._session.services.now() < max(self._look_until, self._hidden_until)

    @property
    def hidden_one_may_run(self) -> bool:
        """Whether it is too soon after input for the toolkit's timers that cannot be seen."""
        return self._session.services.now() < self._hidden_until

    async def due(self, calm_at: float) -> float | None:
        """Return when the next timer that input has begun will have fired, or None if there is none.

        `calm_at` is when the app was last seen to be calm. If it may have stirred since, the answer is now.
        """
        session, now = self._session, self._session.services.now
        known = max([self._hidden_until, *(timer.latest for timer in self._found)])
        if calm_at < known:
            return known
        look_until, version = self._look_until, session.scene.version
        if calm_at < look_until and len(self._found) < _MOST_TIMERS:
            timer = await self._next(look_until)
            # If this look is late, the timer has fired, and only the one for its frame is left.
            if timer.earliest <= max(look_until, now() + _FRAME_SECONDS) and not timer.overlaps(self._old):
                self._found.append(timer)
                return timer.latest
            await session.barrier()  # to read what it has drawn meanwhile
        if self._look_until == look_until:  # no other call has sent input meanwhile
            self._look_until = 0.0
        return None if session.scene.version == version else now()

    async def _next(self, until: float) -> _Due:
        """Return when the main thread's next timer is due. That is now if it is still awake at `until`."""
        session, now = self._session, self._session.services.now
        if self._timeout() == math.inf:
            return _NEVER
        pinged_at = now()
        await session.barrier()
        while (timeout := self._timeout()) is None:
            if now() >= until:
                return _Due(now(), now())
            await session.waits.pause(_LOOK_SECONDS)
        return _Due(pinged_at + timeout - _ROUNDING_SECONDS, now() + timeout + _ROUNDING_SECONDS)

    def _timeout(self) -> float | None:
        """Return the timeout of the main thread's sleep: infinite if unknown, and None if it is awake."""
        if not (window := self._session.scene.active):
            return math.inf
        call, timeout = workload.wait_of(window.pid, str(window.pid))
        return None if call == workload.RUNNING else timeout or math.inf

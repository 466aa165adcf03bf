"""Waiting for the repaint that input caused: when, and for how long at most. judge.py ends the wait."""

import math
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import trio

from seatproxy.wayland.scene.canvas import Canvas

from ..core.call_log import log
from ..core.waits import deadline
from ..session import Session
from .evidence import Start
from .judge import BLOCKED, NO_HOST, TIMER, Judge
from .sampler import Sampler
from .sleep_forecast import SleepForecast
from .timers import Timers

BOUND_SECONDS = 2.0
_BOUND_UNDER_LOAD_SECONDS = 6.0

_STARVED_SECONDS = 0.05
_HOST_SECONDS = 0.05
_IDLE_SECONDS = 0.001  # of processor time


class Repaint:
    def __init__(self, session: Session) -> None:
        self.before_first_input: list[Callable[[], None]] = []
        self.timers = Timers(session)
        self._session = session
        self._sampler = Sampler(session)
        self._judge = Judge()
        self._forecast = SleepForecast(session)
        self._waiting = 0
        self._was_idle_when_asked = False
        self._expected = 1  # the first frame may be followed by a fuller one
        self._seen = 0
        self._input_at = session.services.now()
        self._before_input_at = self._input_at
        self._version_before_input = 0
        self._version = 0  # of the scene, at the last verdict
        self._verdict: str | None = None
        self._commit_times: deque[float] = deque(maxlen=4)
        session.on_scene_change.append(lambda: self._commit_times.append(session.changed_at))

    def before_input(self) -> None:
        while self.before_first_input:
            self.before_first_input.pop()()
        self._before_input_at = self._session.services.now()
        if self._seen == self._expected:
            self._sampler.activity.mark()

    def expect(self, version_before: int) -> None:
        """Note that the app has just read input, which was sent when the scene had that version."""
        self._expected += 1
        self._commit_times.clear()
        self._input_at = self._session.services.now()
        self._version_before_input = version_before

    def note_questions(self, *, are_over: bool) -> None:
        """Note that the seat begins or ends its questions about widgets.

        If the app was idle before them, its work to answer them is no reason to wait. Any work after them is.
        """
        if are_over and self._was_idle_when_asked:
            self._sampler.activity.excuse()
        self._was_idle_when_asked = not (are_over or self._has_been_active())

    @property
    def last_input_at(self) -> float | None:
        """When the app last read input, or None if it has had none."""
        return self._input_at if self._expected > 1 else None

    @property
    def is_owed(self) -> bool:
        """Whether there has been input whose repaint nobody has waited for."""
        return self._seen != self._expected

    def unsettled_because(self, *, timers: bool) -> str | None:
        """Why the frame is not settled, as a clause such as "its pixels were still changing", or None."""
        if self._verdict:
            return self._verdict
        if self._seen != self._expected:
            return "its repaint had not been waited for"
        if timers and self.timers.hidden_one_may_run:
            return TIMER
        return "it had drawn since it was last waited for" if self._has_drawn() else None

    async def catch_up(self, canvas: Canvas | None = None, *, timers: bool = False) -> None:
        """Settle if there is reason to: input, or a hidden window that waits for leave to draw.

        With a canvas a frame is wanted, and whatever the app has done by itself is a reason too.
        With `timers`, those that input began are waited for as well.
        """
        session = self._session
        if session.proxy.frames.waiting_longer_than(_STARVED_SECONDS):
            self.expect(session.scene.version)
        has_reason = self.is_owed or (canvas and self._has_been_active())
        if has_reason or (timers and await self.timers.due(session.services.now())):
            bound = min(_BOUND_UNDER_LOAD_SECONDS, deadline().patience)
            await self._wait(bound, canvas or Canvas(), insist=False, timers=timers)

    async def settle(self, bound: float, canvas: Canvas | None = None, *, timers: bool = False) -> bool:
        """Wait up to `bound` seconds for the app to settle, and return whether it did. Updates `canvas`."""
        await self._wait(bound, canvas or Canvas(), insist=True, timers=timers)
        return not self._verdict

    def _has_drawn(self) -> bool:
        return self._session.scene.version != self._version

    def _has_been_active(self) -> bool:
        return (
            bool(self._verdict)
            or self._has_drawn()
            or self._sampler.activity.time_since_sample() > _IDLE_SECONDS
        )

    async def _wait(self, bound: float, canvas: Canvas, *, insist: bool, timers: bool) -> None:
        """Wait for the judge. Without `insist`, use all of `bound` only under load, and stop if futile."""
        session, expected = self._session, self._expected
        # Each sample uses up the evidence that it finds, so waits that overlap cannot share a sampler.
        sampler, judge = (Sampler(session), Judge()) if self._waiting else (self._sampler, self._judge)
        # Silence is a hang if input is owed an answer. Otherwise it only leaves the frame unsettled.
        limit = math.inf if insist or self._seen != expected else bound + _HOST_SECONDS * 2
        self._waiting += 1
        try:
            with session.frames_wanted(), trio.move_on_after(limit) as scope:
                await self._sample_until_calm(sampler, judge, bound, canvas, insist, timers)
        finally:
            self._waiting -= 1
        self._verdict = BLOCKED if scope.cancelled_caught else judge.unsettled_because
        log(f"gave up on the repaint: {self._verdict}" if self._verdict else "the picture has settled")
        self._version = sampler.version
        if self._verdict != NO_HOST:  # or the repaint is still to come
            self._seen = max(self._seen, expected)

    async def _sample_until_calm(
        self, sampler: Sampler, judge: Judge, bound: float, canvas: Canvas, insist: bool, timers: bool
    ) -> None:
        session, now = self._session, self._session.services.now
        began = now()
        judge.begin(await self._start(sampler, canvas))
        due, sure_sleep = now(), 0.0
        while True:
            patience = max(began + bound - now(), _HOST_SECONDS)
            sample = await sampler.sample(
                canvas, due, patience, ping=judge.wants_ping, thorough=judge.may_end
            )
            judge.see(sample._replace(sure_sleep=sure_sleep))
            if sample.change and not sample.change.after:
                self.timers.after_large_change()
            if timers and not judge.unsettled_because and (timer_at := await self.timers.due(sample.at)):
                judge.wait_for_timer(timer_at)
            if not judge.unsettled_because or (judge.futile and not insist):
                return
            end = began + (bound if insist else min(bound, BOUND_SECONDS + judge.time_lost))
            if now() >= end and (sample.answer_took or not judge.wants_ping):
                judge.give_up()
                if self._seen != self._expected and not sample.commits:
                    await session.barrier()  # an app that spins for ever is hung
                return
            # The seat serves nobody while it samples, so that time is added to the pause, and to the hold-up.
            pause, sampling = judge.next_sample - sample.at, now() - sample.at
            sure_sleep = 0.0 if judge.wants_another_sample else await self._pause(sampler, judge, pause)
            due = min(now() - sampling, judge.next_sample)

    async def _pause(self, sampler: Sampler, judge: Judge, seconds: float) -> float:
        """Pause until the app draws or is sure to sleep. Return the seconds of that sleep, or 0."""
        session, now = self._session, self._session.services.now
        end = now() + seconds
        wanted = session.scene.version == sampler.version and judge.sleep_that_would_do
        if wanted and (sure_sleep := await self._forecast.sure_sleep(wanted, self._before_input_at, end)):
            return sure_sleep
        await session.waits.until(lambda: session.scene.version != sampler.version, max(0.0, end - now()))
        return 0.0

    async def _start(self, sampler: Sampler, canvas: Canvas) -> Start:
        session, now = self._session, self._session.services.now
        quiet_since = max(self._input_at, session.changed_at)
        if session.proxy.frames.waiting_longer_than(0):
            session.proxy.frames.fire_overdue(0)
            quiet_since = now()
        after_input = self._seen != self._expected
        changed = session.scene.version != self._version_before_input
        step = max((later - earlier for earlier, later in pairwise(self._commit_times)), default=0.0)
        at, efforts = now(), await sampler.begin(canvas)
        has_answered = changed and not sampler.bystanders.have_drawn_since(self._version_before_input)
        return Start(at, quiet_since, after_input, not after_input or has_answered, efforts, step)

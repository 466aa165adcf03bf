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
from .foresight import Foresight
from .judge import BLOCKED, NO_HOST, Judge
from .watch import Watch

BOUND_SECONDS = 2.0
_BOUND_UNDER_LOAD_SECONDS = 6.0

_STARVED_SECONDS = 0.05
_HOST_SECONDS = 0.05
_IDLE_SECONDS = 0.001  # of processor time


class Repaint:
    def __init__(self, session: Session) -> None:
        self.before_first_input: list[Callable[[], None]] = []
        self._session = session
        self._watch = Watch(session)
        self._judge = Judge()
        self._foresight = Foresight(session)
        self._waiting = 0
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
            self._watch.activity.mark()

    def expect(self, version_before: int) -> None:
        """The app has just read input. The scene had that version when it was sent."""
        self._expected += 1
        self._commit_times.clear()
        self._input_at = self._session.services.now()
        self._version_before_input = version_before

    @property
    def last_input_at(self) -> float | None:
        """When the app last read input, or None if it has had none."""
        return self._input_at if self._expected > 1 else None

    @property
    def is_owed(self) -> bool:
        """Whether there has been input whose repaint nobody has waited for."""
        return self._seen != self._expected

    @property
    def settled(self) -> bool:
        return self.unsettled_because is None

    @property
    def unsettled_because(self) -> str | None:
        """A clause about the app, such as "its pixels were still changing"."""
        if self._verdict:
            return self._verdict
        if self._seen != self._expected:
            return "its repaint had not been waited for"
        return "it had drawn since it was last waited for" if self._has_drawn() else None

    async def catch_up(self, canvas: Canvas | None = None) -> None:
        """Settle if there is reason to: input, or a hidden window that waits for leave to draw.

        With a canvas a frame is wanted, and whatever the app has done by itself is a reason too.
        """
        session = self._session
        if session.proxy.frames.waiting_longer_than(_STARVED_SECONDS):
            self.expect(session.scene.version)
        if self._seen != self._expected or (canvas and self._has_stirred()):
            await self._wait(
                min(_BOUND_UNDER_LOAD_SECONDS, deadline().patience), canvas or Canvas(), insist=False
            )

    async def settle(self, bound: float, canvas: Canvas | None = None) -> bool:
        """Watches the pixels on `canvas`, which is then up to date for a capture."""
        await self._wait(bound, canvas or Canvas(), insist=True)
        return not self._verdict

    def _has_drawn(self) -> bool:
        return self._session.scene.version != self._version

    def _has_stirred(self) -> bool:
        return (
            bool(self._verdict)
            or self._has_drawn()
            or self._watch.activity.time_since_sample() > _IDLE_SECONDS
        )

    async def _wait(self, bound: float, canvas: Canvas, *, insist: bool) -> None:
        """Unless it insists, it uses all of the bound only under load, and stops when that is futile."""
        session, expected = self._session, self._expected
        # Each sample uses up the evidence that it finds, so waits that overlap cannot share a watch.
        watch, judge = (Watch(session), Judge()) if self._waiting else (self._watch, self._judge)
        # Silence is a hang if input is owed an answer. Otherwise it only leaves the frame unsettled.
        limit = math.inf if insist or self._seen != expected else bound + _HOST_SECONDS * 2
        self._waiting += 1
        try:
            with session.frames_wanted(), trio.move_on_after(limit) as scope:
                await self._sample_until_calm(watch, judge, bound, canvas, insist)
        finally:
            self._waiting -= 1
        self._verdict = BLOCKED if scope.cancelled_caught else judge.unsettled_because
        log(f"gave up on the repaint: {self._verdict}" if self._verdict else "the picture has settled")
        self._version = watch.version
        if self._verdict != NO_HOST:  # or the repaint is still to come
            self._seen = max(self._seen, expected)

    async def _sample_until_calm(
        self, watch: Watch, judge: Judge, bound: float, canvas: Canvas, insist: bool
    ) -> None:
        session, now = self._session, self._session.services.now
        began = now()
        judge.begin(await self._start(watch, canvas))
        due, sure_sleep = now(), 0.0
        while True:
            patience = max(began + bound - now(), _HOST_SECONDS)
            sample = await watch.sample(canvas, due, patience, ping=judge.wants_ping, thorough=judge.may_end)
            judge.see(sample._replace(sure_sleep=sure_sleep))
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
            sure_sleep = 0.0 if judge.wants_another_sample else await self._pause(watch, judge, pause)
            due = min(now() - sampling, judge.next_sample)

    async def _pause(self, watch: Watch, judge: Judge, seconds: float) -> float:
        """Ends early if the app draws, or is sure to sleep. Returns for how long it is."""
        session, now = self._session, self._session.services.now
        end = now() + seconds
        wanted = session.scene.version == watch.version and judge.sleep_that_would_do
        if wanted and (sure_sleep := await self._foresight.sure_sleep(wanted, self._before_input_at, end)):
            return sure_sleep
        await session.waits.until(lambda: session.scene.version != watch.version, max(0.0, end - now()))
        return 0.0

    async def _start(self, watch: Watch, canvas: Canvas) -> Start:
        session, now = self._session, self._session.services.now
        quiet_since = max(self._input_at, session.changed_at)
        if session.proxy.frames.waiting_longer_than(0):
            session.proxy.frames.fire_overdue(0)
            quiet_since = now()
        after_input = self._seen != self._expected
        drawn = not after_input or session.scene.version != self._version_before_input
        step = max((later - earlier for earlier, later in pairwise(self._commit_times)), default=0.0)
        at = now()
        return Start(at, quiet_since, after_input, drawn, await watch.begin(canvas), step)

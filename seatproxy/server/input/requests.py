"""Requests for input: each is checked whole, recorded, and then carried out in its turn."""

import math
import re

import trio

from ...actions import Action, Click, Key, Wait, points
from ...errors import Timeout
from ...protocol.requests import Check, Perform, Release, StartedByThePerson, TakeTurn
from ..capture.repaint import Repaint
from ..core.router import Caller, Router
from ..session import Session
from ..tracing.tracer import Tracer
from . import observations
from .observations import Observations
from .performer import Performer

_ONLY_EDITS = re.compile(r"(shift\+)?(.|(arrow)?(left|right|up|down)|tab|backspace|home|end)", re.IGNORECASE)


def _must_wait(before: Action | None, action: Action) -> bool:
    """Return whether the action before this one may have begun something that this one would overtake."""
    if isinstance(action, Wait) or getattr(action, "state", None) == "up":
        return False
    if isinstance(before, Click):
        return points(before) != points(action)  # or it may be meant as a double click
    return isinstance(before, Key) and before.state == "press" and not _ONLY_EDITS.fullmatch(before.key)


class InputRequests:
    def __init__(
        self,
        router: Router,
        session: Session,
        repaint: Repaint,
        tracer: Tracer,
        performer: Performer,
        observed: Observations,
    ) -> None:
        self._router = router
        self._session = session
        self._repaint = repaint
        self._tracer = tracer
        self._performer = performer
        self._observed = observed
        router.serve(Perform, self._perform, needs_app=False)
        router.serve(Check, lambda request: performer.check(request.actions, request.balanced))
        router.serve(Release, self._release)
        router.serve(TakeTurn, self._take_turn)
        router.serve(StartedByThePerson, self._started_by_the_person, needs_app=False)

    async def _perform(self, request: Perform) -> int:
        batch = request.actions
        async with self._tracer.step(request.kind, {"actions": batch}):
            self._tracer.mark(*map(points, batch))
            await self._carry_out(request)
        return len(batch)

    async def _carry_out(self, request: Perform) -> None:
        batch, limit, caller = request.actions, request.timeout or math.inf, Caller.current.get()
        caller.delivered, seen = 0, None
        if request.observation_id is not None:
            observations.check_limits(batch)
            limit = min(limit, observations.DEADLINE_SECONDS)
        with trio.move_on_after(limit):
            async with self._session.input_lock.held():
                if request.observation_id is not None:
                    await self._repaint.catch_up()
                    await self._session.layout()
                    seen = self._observed.admit(request.observation_id, batch)
                await self._performer.check(batch, request.balanced)
                with self._performer.acting():
                    for before, action in zip([None, *batch], batch, strict=False):
                        if request.paced and _must_wait(before, action):
                            await self._repaint.catch_up()
                        await self._performer.prepare(action)
                        if seen:
                            self._observed.begin(seen, action)
                        self._tracer.sends(action)
                        await self._performer.perform(action)
                        caller.delivered += 1
            return
        raise Timeout(f"The batch passed its deadline of {limit:g} s. What it held has been released.")

    async def _release(self, request: Release) -> None:
        async with self._session.input_lock.held():
            self._performer.let_go()
            await self._performer.sync()

    async def _take_turn(self, request: TakeTurn) -> None:
        async with self._performer.turn():
            pass

    async def _started_by_the_person(self, request: StartedByThePerson) -> None:
        self._session.proxy.person.chosen.any_window = True

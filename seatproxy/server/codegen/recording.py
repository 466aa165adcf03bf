"""One recording: a task that looks at the widgets, and one that interprets gestures and writes the file."""

import contextlib
import copy
import math
import os
import traceback
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace

import trio

from ...errors import AppExited, Error
from ...protocol.recording import Script
from ..core.waits import Deadline
from ..session import Session
from . import events, script
from .events import Event, Look, View
from .gestures import Gesture, Gestures, Keys
from .interpreter import Interpreter
from .lag import Lag
from .moment import Moment, worth_keeping
from .opening import opening
from .sighting import Eyes
from .steps import Step
from .tap import Tap
from .testfile import TestFile
from .views import Views

_REST_SECONDS = 0.1  # at least, between looks for which a repaint is the only reason
_AFTERTHOUGHT_SECONDS = 0.5  # a browser's tree trails its pixels
_LAST_LOOK_SECONDS = 3.0


class Recording:
    def __init__(
        self,
        session: Session,
        views: Views,
        look: Callable[[], Awaitable[Look]],
        eyes: Eyes,
        file: TestFile | None,
    ) -> None:
        """`look` hands what it sees to `keep`."""
        self.file = file
        self._id = os.urandom(8).hex()
        self.interpreter = Interpreter(eyes)
        self.opening = opening(session.setup.plan, session.setup.env.get("HOME"), file.path if file else None)
        self.has_looked, self.done = trio.Event(), trio.Event()
        self._session, self._look = session, look
        self._gestures = Gestures()
        self._previous: Gesture | None = None
        self._looks: list[Look] = []
        self._commands: deque[float] = deque(maxlen=64)  # the times of clicks, and of keys that type nothing
        self._source, self._step_count = script.test_file(self.opening, []), 0
        self._warnings: list[str] = []
        self._is_stopping = self._wants_a_look = self._has_input = False
        self._news = trio.Event()
        self._writing = trio.StrictFIFOLock()
        self._looking = trio.CancelScope()
        self._lag = Lag(session)
        self._tap = Tap(session, views, self._hear)
        self._tap.attach()
        self.give([Step(warning=each) for each in self.opening.warnings])
        session.waits.nursery.start_soon(self._run)

    @property
    def script(self) -> Script:
        path = os.fsencode(self.file.path) if self.file and self.file.is_up_to_date else None
        is_recording = not self.done.is_set()
        return Script(self._source, self._warnings.copy(), self._step_count, path, is_recording, self._id)

    def give(self, steps: list[Step]) -> None:
        if steps:
            self._gestures.give(self._session.services.now(), steps)

    async def stop(self) -> None:
        if not self._is_stopping:
            self._is_stopping = True
            self._looking.deadline = trio.current_time() + _LAST_LOOK_SECONDS
            self._session.waits.notify()
        await self.done.wait()

    def keep(self, look: Look) -> None:
        look = replace(look, is_torn=sum(look.began <= at <= look.ended for at in self._commands) > 1)
        looks = sorted([*self._looks, look], key=lambda each: each.ended)
        self._looks = worth_keeping(looks, self._gestures.pending)
        self._news.set()

    async def catch_up(self) -> None:
        """With the looks so far."""
        await self._write(is_last=False)

    def _hear(self, event: Event) -> None:
        if isinstance(event, events.Press | events.KeyPress) and self._lag.is_behind:
            event = replace(event, spot=event.spot._replace(is_ahead=True))
        if isinstance(event, events.Release | events.KeyPress | events.Wheel | events.Delivered):
            self._lag.note_input()
        self._gestures.add(event)
        is_typing = isinstance(event, events.KeyPress) and bool(event.stroke.text)
        if isinstance(event, events.Press | events.KeyPress) and not is_typing:
            self._commands.append(self._session.services.now())
        if not isinstance(event, events.Motion):
            self._has_input = True
            self._wants_a_look |= not (is_typing or isinstance(event, events.Wheel))
            self._session.waits.notify()

    async def _run(self) -> None:
        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(self._keep_writing)
                tasks.start_soon(self._lag.follow)
                with self._looking, contextlib.suppress(Error):
                    await self._keep_looking()
                tasks.cancel_scope.cancel()
            self._gestures.give_up_drag(self._session.services.now())
            failure = self._session.waits.failure
            if isinstance(failure, AppExited) and failure.returncode:
                self.give([Step(warning=f"Here the app ended with the status {failure.returncode}.")])
            await self._write(is_last=True)
        except Exception as error:  # which must not end the seat, and the person's app with it
            traceback.print_tb(error.__traceback__)
            self._warnings.append(f"A fault in seatproxy ended the recording: {type(error).__name__}.")
        finally:
            self._tap.detach()
            self._looks = []
            self.has_looked.set()
            self.done.set()

    async def _keep_looking(self) -> None:
        """Input never waits for this. But the app answers on its main thread, so it is left time to rest."""
        session, waits, now = self._session, self._session.waits, self._session.services.now
        is_afterthought = False
        while await waits.until(lambda: session.scene.active or self._is_stopping) and session.scene.active:
            is_last, began, version, shells = self._is_stopping, now(), session.scene.version, self._shells()
            await self._look_once()
            if is_last:
                return

            def is_urgent() -> bool:
                return self._wants_a_look or self._is_stopping or self._shells() != shells  # noqa: B023

            await waits.until(is_urgent, max(_REST_SECONDS, now() - began))
            is_afterthought = not await waits.until(
                lambda: is_urgent() or self._has_input or session.scene.version != version,  # noqa: B023
                math.inf if is_afterthought else _AFTERTHOUGHT_SECONDS,
            )

    def _shells(self) -> list[object]:
        return [self._session.scene.active, *self._session.scene.popups]

    async def _look_once(self) -> None:
        session, self._has_input, self._wants_a_look = self._session, False, False
        try:
            with Deadline(session.setup.plan.timeout, renewable=False, now=session.services.now).applied():
                await self._look()
        except Error:  # the gestures that needed this look will say so
            session.check_running()
        except Exception:
            traceback.print_exc()

    async def _keep_writing(self) -> None:
        while True:
            await self._news.wait()
            self._news = trio.Event()
            await self._write(is_last=False)
            self.has_looked.set()

    async def _write(self, *, is_last: bool) -> None:
        async with self._writing:
            pending, looks = self._gestures.pending, self._looks
            looked_at = math.inf if is_last else max((look.began for look in looks), default=-math.inf)
            gestures = [_as_it_is(each) for each in pending]
            moments = [
                Moment(gesture, looks, previous, following)
                for previous, gesture, following in zip(
                    [self._previous, *gestures], gestures, [*gestures[1:], None], strict=False
                )
                if gesture.began <= looked_at
            ]
            ripe = sum(
                is_last or bool(each.following and each.gesture.ended <= looked_at) for each in moments
            )
            is_outdated = self._session.waits.failure or len(moments) < len(gestures)
            last_view = looks[-1].views[1] if looks and not is_outdated else None
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(self._interpret, moments[:ripe], moments[ripe:], last_view)
                del pending[:ripe]
                self._previous = gestures[ripe - 1] if ripe else self._previous
                if self.file:
                    await trio.to_thread.run_sync(self._store, self.file, bool(looks), is_last)

    def _store(self, file: TestFile, app_has_shown: bool, is_last: bool) -> None:
        if app_has_shown:
            file.write(self._source, has_steps=bool(self._step_count))
        if is_last:
            file.close()
        self._warnings += [warning for warning in file.warnings if warning not in self._warnings]

    def _interpret(self, ripe: list[Moment], unripe: list[Moment], last_view: View | None) -> None:
        for moment in ripe:
            told = script.warnings(self.interpreter.steps)
            _take(self.interpreter, moment)
            for warning in script.warnings(self.interpreter.steps):
                (told.remove if warning in told else self._warnings.append)(warning)
        trial = self.interpreter.branch()
        for moment in unripe:
            _take(trial, moment)
        if last_view:
            trial.await_closing(last_view)
        self._source = script.test_file(self.opening, trial.steps)
        self._step_count = sum(bool(step.call) for step in trial.steps)


def _take(interpreter: Interpreter, moment: Moment) -> None:
    try:
        interpreter.take(moment)
    except Exception as error:  # its message might quote what was typed
        traceback.print_tb(error.__traceback__)
        interpreter.steps.append(Step(warning=f"A fault in seatproxy lost a step: {type(error).__name__}."))


def _as_it_is(gesture: Gesture) -> Gesture:
    """A thread reads it while input goes on."""
    gesture = copy.copy(gesture)
    if isinstance(gesture, Keys):
        gesture.strokes = gesture.strokes.copy()
    return gesture

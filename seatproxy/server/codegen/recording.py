"""One recording: a task that reads the widgets, and one that interprets gestures and writes the file."""

import contextlib
import copy
import math
import os
import traceback
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import replace

import trio

from ...errors import AppExited, Error, UsageError
from ...protocol.recording import Script
from ..core.waits import Deadline
from ..session import Session
from . import events, script
from .context import Context, needed_readings
from .events import Event, Reading, Snapshot, Spot
from .gestures import Assertion, Gesture, Gestures, Keys
from .interpreter import Interpreter
from .listener import InputListener
from .locators import Ocr
from .snapshots import Lag, Snapshots
from .steps import Step
from .testfile import TestFile

_REST_SECONDS = 0.1  # at least, between readings for which a repaint is the only reason
_RECHECK_SECONDS = 0.5  # a browser's tree trails its pixels
_LAST_READING_SECONDS = 3.0


class Recording:
    def __init__(
        self,
        session: Session,
        snapshots: Snapshots,
        read_widgets: Callable[[], Awaitable[Reading]],
        ocr: Ocr,
        file: TestFile | None,
        opening: script.Opening,
    ) -> None:
        """`read_widgets` must pass each reading to `keep`."""
        self.file = file
        self._id = os.urandom(8).hex()
        self.interpreter = Interpreter(ocr, opening)
        self.interpreter.start = snapshots.now()
        self.opening = opening
        self.has_read, self.done = trio.Event(), trio.Event()
        self._session, self._snapshots, self._read_widgets = session, snapshots, read_widgets
        self._gestures = Gestures()
        self._previous: Gesture | None = None
        self._readings: list[Reading] = []
        self._commands: deque[float] = deque(maxlen=64)  # the times of clicks, and of keys that type nothing
        self._source, self._step_count = script.test_file(self.opening, []), 0
        self._warnings: list[str] = []
        self.secrets: list[str] = []
        """The texts that the test leaves out."""
        self.input_count = 0
        """Of presses and of turns of the wheel."""
        self._is_stopping = self._wants_a_reading = self._has_input = False
        self._new_reading = trio.Event()
        self._writing = trio.StrictFIFOLock()
        self._reading_scope = trio.CancelScope()
        self._lag = Lag(session)
        self._listener = InputListener(session, snapshots, self._add_event)
        self._listener.attach()
        for warning in opening.warnings:
            self._gestures.warn(session.services.now(), warning)
        session.waits.nursery.start_soon(self._run)

    @property
    def script(self) -> Script:
        path = os.fsencode(self.file.path) if self.file and self.file.is_up_to_date else None
        is_recording = not self.done.is_set()
        return Script(self._source, self._warnings.copy(), self._step_count, path, is_recording, self._id)

    def add_assertion(self, spot: Spot, steps: list[Step]) -> None:
        now = self._session.services.now()
        self._gestures.pending.append(Assertion(now, now, spot, steps))

    def require_no_input_since(self, input_count: int) -> None:
        """Raise if the person has used the app's own window since, as their steps would come first."""
        if self.input_count != input_count:
            raise UsageError("The app was used while the assertion was being made. Make it again.")

    async def stop(self) -> None:
        if not self._is_stopping:
            self._is_stopping = True
            self._reading_scope.deadline = trio.current_time() + _LAST_READING_SECONDS
            self._session.waits.notify()
        await self.done.wait()

    def keep(self, reading: Reading) -> None:
        reading = replace(
            reading,
            spans_inputs=sum(reading.began <= at <= reading.ended for at in self._commands) > 1,
            is_undrawn=self._lag.drawn_at > reading.ended,
        )
        readings = sorted([*self._readings, reading], key=lambda each: each.ended)
        self._readings = needed_readings(readings, self._gestures.pending)
        self._new_reading.set()

    async def catch_up(self) -> None:
        """Bring the test up to date with the readings so far."""
        await self._write(is_last=False)

    def _add_event(self, event: Event) -> None:
        if isinstance(event, events.Press | events.KeyPress) and self._lag.is_behind:
            event = replace(event, spot=event.spot._replace(is_ahead=True))
        if isinstance(
            event, events.Press | events.Release | events.KeyPress | events.Wheel | events.Delivered
        ):
            self._lag.note_input()
        self._gestures.add(event)
        self.input_count += isinstance(event, events.Press | events.KeyPress | events.Wheel)
        is_typing = isinstance(event, events.KeyPress) and bool(event.stroke.text)
        if isinstance(event, events.Press | events.KeyPress) and not is_typing:
            self._commands.append(self._session.services.now())
        if not isinstance(event, events.Motion):
            self._has_input = True
            self._wants_a_reading |= not (is_typing or isinstance(event, events.Wheel))
            self._session.waits.notify()

    async def _run(self) -> None:
        try:
            async with trio.open_nursery() as tasks:
                tasks.start_soon(self._keep_writing)
                tasks.start_soon(self._lag.follow)
                with self._reading_scope, contextlib.suppress(Error):
                    await self._keep_reading()
                tasks.cancel_scope.cancel()
            self._gestures.abandon_drag(self._session.services.now())
            failure = self._session.waits.failure
            if isinstance(failure, AppExited) and failure.returncode:
                ending = f"Here the app ended with the status {failure.returncode}."
                self._gestures.warn(self._session.services.now(), ending)
            await self._write(is_last=True)
        except Exception as error:  # which must not end the seat, and the person's app with it
            traceback.print_tb(error.__traceback__)
            self._warnings.append(f"A fault in seatproxy ended the recording: {type(error).__name__}.")
        finally:
            self._listener.detach()
            self._readings = []
            self.has_read.set()
            self.done.set()

    async def _keep_reading(self) -> None:
        """Read the widgets after each change, until the recording stops.

        Input never waits for this. But the app answers on its main thread, so it gets a pause between
        readings.
        """
        session, waits, now = self._session, self._session.waits, self._session.services.now
        is_recheck = False
        while await waits.until(lambda: session.scene.active or self._is_stopping) and session.scene.active:
            is_last, began, version, shells = self._is_stopping, now(), session.scene.version, self._shells()
            await self._read_once()
            if is_last:
                return

            def is_urgent() -> bool:
                return self._wants_a_reading or self._is_stopping or self._shells() != shells  # noqa: B023

            await waits.until(is_urgent, max(_REST_SECONDS, now() - began))
            is_recheck = not await waits.until(
                lambda: is_urgent() or self._has_input or session.scene.version != version,  # noqa: B023
                math.inf if is_recheck else _RECHECK_SECONDS,
            )

    def _shells(self) -> list[object]:
        return [self._session.scene.active, *self._session.scene.popups]

    async def _read_once(self) -> None:
        session, self._has_input, self._wants_a_reading = self._session, False, False
        try:
            with Deadline(session.setup.plan.timeout, renewable=False, now=session.services.now).applied():
                await self._read_widgets()
        except Error:  # the gestures that needed this reading will say so
            session.check_running()
        except Exception:
            traceback.print_exc()

    async def _keep_writing(self) -> None:
        while True:
            await self._new_reading.wait()
            self._new_reading = trio.Event()
            await self._write(is_last=False)
            self.has_read.set()

    async def _write(self, *, is_last: bool) -> None:
        async with self._writing:
            pending, readings = self._gestures.pending, self._readings
            read_at = math.inf if is_last else max((reading.began for reading in readings), default=-math.inf)
            gestures = [_copy_of(each) for each in pending]
            contexts = [
                Context(gesture, readings, previous, following)
                for previous, gesture, following in zip(
                    [self._previous, *gestures], gestures, [*gestures[1:], None], strict=False
                )
                if gesture.began <= read_at
            ]
            final = sum(
                is_last or bool(each.following and each.gesture.ended <= read_at) for each in contexts
            )
            is_outdated = self._session.waits.failure or len(contexts) < len(gestures)
            last_snapshot = None if is_outdated else self._snapshots.now()
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(
                    self._interpret, contexts[:final], contexts[final:], last_snapshot
                )
                del pending[:final]
                self._previous = gestures[final - 1] if final else self._previous
                if self.file:
                    await trio.to_thread.run_sync(self._store, self.file, bool(readings), is_last)

    def _store(self, file: TestFile, app_has_shown: bool, is_last: bool) -> None:
        if app_has_shown:
            file.write(self._source, has_steps=bool(self._step_count))
        if is_last:
            file.close()
        warnings = *file.warnings, *self.opening.originals.warnings.values()
        self._warnings += [warning for warning in warnings if warning not in self._warnings]

    def _interpret(
        self, final: list[Context], growing: list[Context], last_snapshot: Snapshot | None
    ) -> None:
        """Add the steps of the final gestures, and write the source as if the growing ones had ended too."""
        for context in final:
            told = script.warnings(self.interpreter.steps)
            _take(self.interpreter, context)
            for warning in script.warnings(self.interpreter.steps):
                (told.remove if warning in told else self._warnings.append)(warning)
        trial = self.interpreter.branch()
        for context in growing:
            _take(trial, context)
        if last_snapshot:
            trial.await_closing(last_snapshot)
        self._source = script.test_file(self.opening, trial.steps)
        self.secrets = [each.text for step in trial.steps for each in script.secrets_of(step) if each.text]
        self._step_count = sum(bool(step.call) for step in trial.steps)


def _take(interpreter: Interpreter, context: Context) -> None:
    try:
        interpreter.take(context)
    except Exception as error:  # its message might quote what was typed
        traceback.print_tb(error.__traceback__)
        interpreter.steps.append(Step(warning=f"A fault in seatproxy lost a step: {type(error).__name__}."))


def _copy_of(gesture: Gesture) -> Gesture:
    """Copy a gesture, so that a thread can read it while more input arrives."""
    gesture = copy.copy(gesture)
    if isinstance(gesture, Keys):
        gesture.strokes = gesture.strokes.copy()
    return gesture

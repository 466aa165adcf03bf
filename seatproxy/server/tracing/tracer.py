"""Records each step that any client takes in the seat's one trace, without making the client wait."""

from __future__ import annotations

import contextlib
import contextvars
import itertools
import math
import os
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import trio

from ...actions import Action, Key, Wait, points
from ...errors import Error, UsageError
from ...protocol.messages import Request
from ...protocol.requests import GetSecrets, Note, Release, StartTrace
from ...trace import records
from ...trace.records import Failure
from ...trace.secrets import MASK, Exact, Secrets
from ...wayland.input.keynames import character_of
from ..capture.repaint import Repaint
from ..core import call_log
from ..core.router import Router
from ..session import Session

if TYPE_CHECKING:
    from .observer import Observer
    from .printed import PrintedText
    from .typed import TypedText
    from .writer import Writer

TimedTree = tuple[float, Iterable[records.Widget]]

_CANCELLED = Failure("Cancelled", "The caller gave up on this call, as at Ctrl+C, or the seat was stopped.")


class _Moment(NamedTuple):
    """How the app was when an error was raised."""

    error: BaseException
    view: records.View | None
    tree: TimedTree | None


@dataclass
class Step:
    """What is learned while a step is under way."""

    result: dict[str, Any] = field(default_factory=dict)
    points: list[list[float]] = field(default_factory=list)
    inner_details: list[Mapping[str, Any]] = field(default_factory=list)  # read only for their secrets
    log: call_log.Entries = field(default_factory=list)
    action: records.View | None = None
    target: records.Bounds | None = None
    last_tree: TimedTree | None = None
    targets_tree: TimedTree | None = None
    failed_at: _Moment | None = None
    is_unvetted: bool = False  # whether its text is a password shows only at its end


class _Trace(NamedTuple):
    writer: Writer
    observer: Observer
    printed: PrintedText
    typed: TypedText


_open_step: contextvars.ContextVar[Step | None] = contextvars.ContextVar("step", default=None)
_calls: contextvars.ContextVar[Sequence[records.Call]] = contextvars.ContextVar("calls", default=())
_is_a_step = contextvars.ContextVar("is_a_step", default=True)


class Tracer:
    """What the seat's handlers tell the trace. Without a trace, a step only checks that the app is there."""

    def __init__(self, router: Router, session: Session, repaint: Repaint) -> None:
        self._router = router
        self._session = session
        self._repaint = repaint
        self._trace: _Trace | None = None
        self._started_at = 0.0
        self._ended = False
        self._window_ids: set[int] = set()
        self._early_notices: deque[records.Notice] = deque(maxlen=100)
        router.serve(StartTrace, self._start, needs_app=False)
        router.serve(Note, self._note, needs_app=False)
        router.serve(GetSecrets, self._secrets, needs_app=False)

    @property
    def run(self) -> Path | None:
        """The trace's folder, or None if no trace is kept."""
        return self._trace.writer.run if self._trace else None

    @property
    def open_step(self) -> Step | None:
        """The step that the current call is in."""
        return _open_step.get()

    def call_begins(self, request: Request[Any] | None) -> None:
        """Note that a client has called, and from which lines. `request` is None if it could not be read."""
        if self._trace:
            _calls.set(request.calls if request else ())
            _is_a_step.set(request.is_a_step if request else True)
            self._trace.observer.note_a_call()

    @contextlib.asynccontextmanager
    async def step(self, kind: str, details: Mapping[str, Any]) -> AsyncIterator[Step]:
        """Record the block as one step. A step that is opened inside it gets no record of its own.

        A mapping in `details` whose "secret" is true never has its "text" written.
        """
        if not self._trace or _open_step.get() or not _is_a_step.get():
            step = _open_step.get() or Step()
            step.inner_details.append(details)
            self._session.check_running()
            yield step
            return
        writer, observer, _, typed = self._trace
        record, step, failure = await self._begin(kind, details, time.time()), Step(), None
        tokens = _open_step.set(step), call_log.current.set(step.log)
        observer.open_steps += 1
        step.is_unvetted = kind == "fill" or typed.is_due
        writer.unvetted_steps += step.is_unvetted
        try:
            self._session.check_running()
            yield step
            if step.is_unvetted:
                await typed.judge()
        except BaseException as error:
            failure = Failure.of(error) if isinstance(error, Exception) else _CANCELLED
            raise
        finally:
            _open_step.reset(tokens[0])
            call_log.current.reset(tokens[1])
            observer.open_steps -= 1
            await self._conclude(record, step, failure)

    def mark(self, *paths: Sequence[tuple[float, float]]) -> None:
        """Note where the open step is about to act. Each path is one point, or several that a drag joins."""
        if not (self._trace and (step := _open_step.get())):
            return
        marks: list[list[float]] = []
        for path in paths:
            marks += map(list, path) if len(path) < 2 else ([*a, *b] for a, b in itertools.pairwise(path))
        marks = [mark for mark in marks if math.hypot(*mark) < 1e9]  # nonsense is refused only later
        step.points = marks or step.points

    def sends(self, action: Action) -> None:
        """Log an action that goes to the app now, and keep the picture that its point refers to."""
        if not (self._trace and (step := _open_step.get())):
            return
        self._trace.typed.check_focus()
        path = points(action)
        if path and step.points and list(path[0]) == step.points[0][:2]:
            step.action = self._trace.observer.capture_unless_busy()
        self.acts()
        call_log.log(_describe(action, path), repeats=True)

    def acts(self) -> None:
        """Take the last picture of the step before, since the open step changes the app now."""
        if self._trace and _open_step.get() and self._trace.observer.awaits_a_repaint:
            self._trace.observer.capture_unless_busy()
            self._trace.observer.step_acts()

    def saw(self, widgets: Iterable[records.Widget]) -> None:
        """Keep a tree of widgets that has just been read. It is called from a thread."""
        if self._trace and self._trace.observer.takes_privately(widgets):
            return
        if step := _open_step.get():
            step.last_tree = time.time(), widgets
        elif self._trace:
            self._trace.observer.keep_tree(time.time(), widgets)

    def found(self, bounds: records.Bounds | None, tree: TimedTree | None) -> None:
        """Note the open step's widget and take its picture. It is called from a thread.

        That thread may act on the widget next, without any input that `sends` would see.
        """
        if self._trace and (step := _open_step.get()):
            observer = self._trace.observer
            step.action = (
                trio.from_thread.run_sync(observer.capture_unless_busy)
                if observer.is_behind
                else observer.view
            )
            step.target, step.targets_tree = bounds, tree
            observer.step_acts()

    def fails(self, error: BaseException) -> None:
        """Keep the picture and tree of an error, before the step is undone. It is called from a thread."""
        step = _open_step.get()
        if self._trace and step and not (step.failed_at and step.failed_at.error is error):
            view = trio.from_thread.run_sync(self._trace.observer.capture)
            step.failed_at = _Moment(error, view, step.last_tree)

    def notice(self, notice: records.Notice) -> None:
        """Record something that the app has handed to the desktop."""
        if not self._trace:  # the app starts a moment before its trace does
            self._early_notices.append(notice)
        elif not self._ended:
            self._trace.printed.add_notice(notice)

    async def launched(self) -> None:
        """Record the launch as the first step."""
        await self._note(Note("launch", {}, began=self._started_at))

    async def stop_watching(self) -> None:
        """Take the last picture and tree. Call it before the seat ends the app."""
        if self._trace and not self._ended:
            await self._trace.typed.judge()
            await self._trace.observer.stop()
            self._trace.printed.stop()

    async def end(self, error: Error | None = None) -> None:
        """Write the last record, and wait until all is on disk. `error` is why the launch failed."""
        if self._trace:
            if not self._ended:
                self._ended = True
                self._trace.printed.stop()
                self._trace.printed.finish()
                self._trace.observer.pictures.read_pixels()
                await self._trace.writer.finish()
                self._trace.writer.end(Failure.of(error) if error else None)
            await self._trace.writer.finish()

    async def _start(self, request: StartTrace) -> bytes:
        parent, session = Path(os.fsdecode(request.parent)), self._session

        def start() -> tuple[Writer, type[Observer], type[PrintedText], type[TypedText]]:
            from .observer import Observer
            from .printed import PrintedText
            from .typed import TypedText
            from .writer import Writer

            return Writer(parent, session.setup.plan.command or []), Observer, PrintedText, TypedText

        try:
            writer, make_observer, printed, typed = await trio.to_thread.run_sync(start)
        except OSError as error:
            raise UsageError(
                f"No trace can be kept in {parent}: {error.strerror}. Give a folder that can be written to."
            ) from None
        self._started_at = time.time()
        observer = make_observer(self._router, session, self._repaint, writer)
        self._trace = _Trace(
            writer,
            observer,
            printed(session.lifetime, session.waits, writer),
            typed(self._router, session, observer, writer),
        )
        while self._early_notices:
            self.notice(self._early_notices.popleft())
        session.on_scene_change.append(self._note_new_windows)
        self._note_new_windows()
        return os.fsencode(writer.run)

    def _note_new_windows(self) -> None:
        for window in self._session.scene.windows:
            if window.id not in self._window_ids and self._trace and not self._ended:
                self._window_ids.add(window.id)
                self._trace.printed.add_notice(records.Window(time.time(), window.title))

    async def _secrets(self, request: GetSecrets) -> Secrets:
        if not self._trace:
            return Secrets(b"")
        await self._trace.writer.finish(lines_only=True)
        return self._trace.writer.censor.digests()

    async def _note(self, note: Note) -> None:
        """Record a step that has already been taken, such as an assertion that a client made."""
        if self._trace:
            if note.failure or note.step == "ended":  # the page opens there, so it needs a tree
                await self._trace.typed.judge()
                await self._trace.observer.catch_up(with_tree=True)
            details = {"sent": Exact(note.details["sent"])} if note.step == "turn" else note.details
            record = await self._begin(note.step, details, note.began or time.time(), taken=True)
            await self._conclude(record, Step(log=note.log), note.failure, note.screenshot)

    async def _begin(
        self, kind: str, details: Mapping[str, Any], at: float, *, taken: bool = False
    ) -> records.Step:
        """Write a step's first record. Raise if the disk refuses it."""
        assert self._trace
        writer, observer, printed, typed = self._trace
        if writer.refusal or writer.is_overloaded:
            await writer.finish()
        refusal = writer.refusal
        if refusal and writer.is_overloaded:  # no more refused steps can wait for room
            await self._stop(refusal, kind, carried_out=taken)
        record = await typed.vet(
            records.Step(at, records.new_id(), kind, dict(details), None, [*_calls.get()])
        )
        observer.step_begins()
        record.before = (
            None if kind == "launch" else observer.view if taken else observer.capture_unless_busy()
        )
        writer.begin(record)
        if not (refusal or writer.has_written(record)):
            refusal = writer.refusal
        if refusal:
            refused = Failure("Error", "The step was refused, since the trace could not be written.")
            writer.conclude(record, records.Outcome(at, record.id, error=refused), [])  # once there is room
            await self._stop(refusal, kind, carried_out=taken)
        printed.catch_up()
        return record

    async def _conclude(
        self,
        record: records.Step,
        step: Step,
        failure: Failure | None,
        screenshot: Mapping[str, records.View] = {},
    ) -> None:
        """Write a step's outcome. The step has happened, so this cannot be cancelled."""
        assert self._trace
        writer, observer, printed, _ = self._trace
        if record.kind == "fill" and "text" in step.result and not step.result.get("verified"):
            writer.censor.suspect(step.result["text"], in_place_of="")  # the field did not read back as that
            if not step.result.get("secret"):
                step.result["text"] = MASK
        after = observer.capture() if failure else observer.capture_unless_busy()
        outcome = records.Outcome(time.time(), record.id, after, failure, step.points, step.result)
        outcome.action = None if step.action is record.before else step.action
        outcome.target, outcome.log, outcome.screenshot = step.target, step.log, dict(screenshot)
        if failure and step.failed_at:
            outcome.failure, step.last_tree = step.failed_at.view, step.failed_at.tree
        writer.conclude(record, outcome, step.inner_details)
        writer.unvetted_steps -= step.is_unvetted
        tree = step.targets_tree or step.last_tree
        if failure and tree and step.last_tree and step.last_tree[0] > tree[0]:
            tree = step.last_tree
        if tree:
            observer.keep_tree(*tree, record.id)
        printed.catch_up()
        observer.step_ended(after, failed=bool(failure))
        if failure:  # the caller is likely to look at the trace next
            observer.pictures.read_pixels()
            with trio.CancelScope(shield=True):
                await writer.finish()
        elif writer.refusal or not writer.has_written(record):
            with trio.CancelScope(shield=True):
                await writer.finish(lines_only=True)
                if refusal := writer.refusal:
                    await self._stop(refusal, record.kind, carried_out=True)

    async def _stop(self, refusal: OSError, kind: str, *, carried_out: bool) -> NoReturn:
        """Release what is held and raise, since the disk has refused a write."""
        with contextlib.suppress(Error):  # since the step that would let go may be refused too
            await self._router.call(Release())
        consequence = f"The {kind} step was {'' if carried_out else 'not '}carried out"
        raise Error(
            f"The trace in {self.run} cannot be written: {refusal.strerror}. {consequence}, and held keys "
            "and buttons were released. Make room there, or launch without a trace."
        )


def _describe(action: Action, path: Sequence[tuple[float, float]]) -> str:
    """Return the log's line for an action. It has no typed text, which may be a password."""
    if isinstance(action, Wait):
        return f"waiting {action.seconds:g} s"
    if isinstance(action, Key):
        key = "a character" if character_of(action.key) else f"key {action.key}"
        return f"sending {key}" + ("" if action.state == "press" else f" {action.state}")
    places = [f"({x:g}, {y:g})" for x, y in (*path[:1], *path[1:][-1:])]
    where = f" from {places[0]} to {places[-1]}" if places[1:] else f" at {places[0]}" if places else ""
    return f"sending {action.__struct_config__.tag}{where}"

"""Decides when the trace takes a picture of the app or reads its widgets, so that no call waits for that.

A call returns before the app has repainted. So the picture after a step is amended as frames come, until the
next step acts or ends, or a repaint is no longer to be expected.
"""

import contextlib
import contextvars
import math
import time
import traceback
from collections.abc import Callable, Iterable, Iterator

import trio

from ...errors import Error
from ...protocol.listing import ReadWidgets
from ...trace import records
from ...wayland.scene.windows import Window
from ..capture.repaint import BOUND_SECONDS, Repaint
from ..core.router import Caller, Router
from ..core.waits import Deadline
from ..session import FRAME_SECONDS, Session
from .pictures import Pictures
from .writer import Writer

_TICK_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 1.0  # between the pictures of an app that keeps drawing
_RUSH_SECONDS = 0.003  # between two steps
_PAUSE_FACTOR = 40  # in a rush, the pause after a picture is that many times what it took
_IDLE_SECONDS = 0.5
_READING_SECONDS = 4.0
_CATCH_UP_SECONDS = 1.0
_MOST_TREES_BETWEEN_STEPS = 4
_MOST_EMPTY_READS = 2

_private_trees: contextvars.ContextVar[list[Iterable[records.Widget]]] = contextvars.ContextVar("trees")


class Observer:
    def __init__(self, router: Router, session: Session, repaint: Repaint, writer: Writer) -> None:
        self.open_steps = 0
        self.pictures = Pictures(session, writer)
        self._router = router
        self._session = session
        self._repaint = repaint
        self._writer = writer
        self._caller = Caller()
        self.view: records.View | None = None
        self._version: int | None = -1  # of the scene in that view. None once the app has ended
        self._window: Window | None = None  # the active one in that view
        self._after: records.View | None = None  # the last step's, as it was written
        self._captured_at = self._stepped_at = self._called_at = self._amends_until = -math.inf
        self._stepped, self._called = trio.Event(), trio.Event()
        self._reading = trio.CancelScope()
        self._is_rushed = False
        self._tree_version = -1
        self._trees = self._trees_since_step = self._empty_reads = 0
        self._tasks = trio.CancelScope()
        session.waits.nursery.start_soon(self._run)

    @property
    def is_behind(self) -> bool:
        """Whether the app has changed since the last picture. Any thread may ask."""
        return self._version != (None if self._session.waits.failure else self._session.scene.version)

    @property
    def awaits_a_repaint(self) -> bool:
        """Whether a new frame would still count as the result of the last step."""
        return trio.current_time() < self._amends_until

    def capture(self) -> records.View | None:
        """Return what the app shows now, with a new picture if it has changed."""
        if self.is_behind:
            self._captured_at = trio.current_time()
            self._version = None if self._session.waits.failure else self._session.scene.version
            self._window = self._session.scene.active
            self.view = None if self._version is None else self.pictures.take()
            if self.view:
                self._writer.frame(time.time(), self.view)
        if self.view is not self._after and self.awaits_a_repaint:
            self._writer.amend(self.view)
            self._after = self.view
        return self.view

    def capture_unless_busy(self) -> records.View | None:
        """As `capture`, but return the last picture while steps outrun the app or the disk is behind."""
        is_soon = trio.current_time() < self._captured_at + _PAUSE_FACTOR * self.pictures.last_took
        is_busy = (self._is_rushed and is_soon and self._repaint.is_owed) or self._writer.is_overloaded
        if is_busy and self._window is self._session.scene.active:
            return self.view
        return self.capture()

    def note_a_call(self) -> None:
        """Put off the reading of a tree, since a client has called or may be about to."""
        self._called_at = trio.current_time()
        self._called.set()
        self._reading.cancel()

    def step_begins(self) -> None:
        now = trio.current_time()
        self._is_rushed, self._stepped_at = now < self._stepped_at + _RUSH_SECONDS, now
        self._stepped.set()

    def step_acts(self) -> None:
        """Stop amending the last step's picture, since another step changes the app now."""
        self._amends_until = -math.inf

    def step_ended(self, after: records.View | None, failed: bool) -> None:
        self.note_a_call()
        self._stepped_at = now = trio.current_time()
        self._after, self._amends_until = after, -math.inf if failed else now + BOUND_SECONDS
        self._trees_since_step = 0
        self._stepped.set()

    def takes_privately(self, widgets: Iterable[records.Widget]) -> bool:
        """Take a tree that was read for `finds`. Returns False for any other."""
        if (trees := _private_trees.get(None)) is not None:
            trees.append(widgets)
        return trees is not None

    def keep_tree(self, at: float, widgets: Iterable[records.Widget], step_id: str | None = None) -> None:
        """Write a tree, from any thread. One that no step has read is kept only if it may be new."""
        version = self._session.scene.version
        self._empty_reads = 0
        if step_id is None:
            is_old = self._trees_since_step and version == self._tree_version
            if is_old or self._writer.unvetted_steps or self._trees_since_step >= _MOST_TREES_BETWEEN_STEPS:
                return
            self._trees_since_step += 1
        self._tree_version, self._trees = version, self._trees + 1
        self._writer.tree(at, widgets, step_id)

    async def catch_up(self, *, with_tree: bool) -> None:
        """Wait briefly for the repaint that is due, and take a picture. For a failure, and for the end."""
        with self.own_call(_CATCH_UP_SECONDS), contextlib.suppress(Error):
            self._session.check_running()
            if self.awaits_a_repaint:
                await self._repaint.catch_up()
            if with_tree:
                await self._read_tree()
        self.capture()

    async def finds(self, is_wanted: Callable[[list[records.Widget]], bool]) -> bool:
        """Whether the app's widgets are as wanted, now or after its repaint. The trace keeps no such tree."""
        trees: list[Iterable[records.Widget]] = []
        token = _private_trees.set(trees)
        try:
            with self.own_call(), contextlib.suppress(Error, OSError):
                for is_last in (False, True):
                    await self._router.call(ReadWidgets())
                    if not trees:
                        return False
                    if is_wanted(await trio.to_thread.run_sync(lambda: list(trees[-1]))):
                        return True
                    if is_last:
                        return False
                    await self._repaint.catch_up()
        finally:
            _private_trees.reset(token)
        return False

    async def stop(self) -> None:
        """Take the last picture and stop, so that the app's end does not pass for a step's result."""
        await self.catch_up(with_tree=not self._trees)
        self.step_acts()
        self._tasks.cancel()
        self.pictures.read_pixels()

    async def _run(self) -> None:
        with self._tasks:
            async with trio.open_nursery() as nursery:
                for task in (self.pictures.run, self._capture_around_steps, self._read_trees_when_idle):
                    nursery.start_soon(task)

    async def _capture_around_steps(self) -> None:
        """Take pictures often after a step begins or ends, and then less and less often."""
        while True:
            await self._stepped.wait()
            while self.open_steps or trio.current_time() < self._stepped_at + BOUND_SECONDS:
                await trio.sleep(_TICK_SECONDS)
                now = trio.current_time()
                self._session.proxy.frames.fire_overdue(2 * FRAME_SECONDS)  # or a hidden window never draws
                pause = min(_LONGEST_PAUSE_SECONDS, (now - self._stepped_at) / 3)
                if now >= self._captured_at + pause and self._writer.is_idle:
                    self.capture_unless_busy()
            self._stepped = trio.Event()

    async def _read_trees_when_idle(self) -> None:
        while True:
            await self._called.wait()
            while trio.current_time() < (due := self._called_at + _IDLE_SECONDS):
                await trio.sleep_until(due)
            self._called = trio.Event()
            if not self.open_steps:
                with self.own_call() as self._reading:
                    await self._read_tree()

    async def _read_tree(self) -> None:
        """Read the widgets, unless they were read since the last step. The tree comes to `keep_tree`."""
        session = self._session
        is_wanted = not self._trees_since_step and self._empty_reads < _MOST_EMPTY_READS
        if is_wanted and session.scene.active and session.setup.plan.bus == "private":
            try:
                with contextlib.suppress(Error, OSError):
                    await self._router.call(ReadWidgets())
            except Exception:  # a fault of ours, which no caller is there to be told of
                traceback.print_exc()
            self._empty_reads += not self._trees_since_step

    @contextlib.contextmanager
    def own_call(self, seconds: float = _READING_SECONDS) -> Iterator[trio.CancelScope]:
        """Run the block as a call of the trace's own, which uses no client's deadline or canvas."""
        deadline = Deadline(seconds / 2, renewable=False, now=self._session.services.now)
        token = Caller.current.set(self._caller)
        try:
            with deadline.applied(), trio.move_on_after(seconds) as scope:
                yield scope
        finally:
            Caller.current.reset(token)

"""How the thread that serves one call reaches the seat. Each method raises if the call was cancelled."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

import trio

from ...actions import Action, Move, Scroll
from ...errors import AppExited, NoWindow, Timeout
from ...geometry import Rect
from ...protocol.messages import Request
from ...protocol.requests import Capture, ExpectRepaint, Perform, TakeTurn
from ...wayland.scene.canvas import Canvas
from ...wayland.scene.layout import Layout
from ..core.router import Caller, Router
from ..core.waits import Deadline, deadline
from ..session import Session
from ..tracing.tracer import Tracer
from .sight import Picture

T = TypeVar("T")
_CLEAN_UP_SECONDS = 3


class SeatAccess:
    why_no_input = "delivery='semantic' rules out seat input"
    """Why an action that the toolkit cannot do is not done with the pointer or keys, to end an error with."""

    def __init__(self, router: Router, session: Session, tracer: Tracer) -> None:
        self.plan, self.env = session.setup.plan, session.setup.env
        self.bus_address = session.setup.bus_address if self.plan.bus == "private" else None
        self.runtime_of: Callable[[str], tuple[str, str]] = session.setup.packages.runtime_of
        self.tracer: Tracer | None = tracer
        self.has_acted = False
        """Whether this call has done more to the app than to move the pointer and scroll."""
        self._router = router
        self._session = session
        self._hold: contextlib.AsyncExitStack | None = None
        self._is_cleaning_up = False

    def call(self, request: Request[T]) -> T:
        async def ask() -> T:
            self._session.lifetime.check_app()
            return await self._router.call(request)

        return self._run(ask)

    def pause(self, seconds: float) -> None:
        self._run(lambda: self._session.waits.pause(seconds))

    def check(self) -> None:
        """Raise if the call was cancelled. For long waits on something other than the seat."""
        if not self._is_cleaning_up:
            trio.from_thread.check_cancelled()

    @contextlib.contextmanager
    def cleaning_up(self) -> Iterator[None]:
        """Give the calls made meanwhile a few seconds of their own, even if the call was cancelled."""
        self._is_cleaning_up = True
        try:
            with Deadline(_CLEAN_UP_SECONDS, renewable=False, now=self._session.services.now).applied():
                yield
        finally:
            self._is_cleaning_up = False

    def check_sandbox_shows(self, paths: Sequence[str]) -> None:
        """Raise if the app is in a sandbox in which one of the paths is missing, or is another file."""
        if sandbox := self._session.setup.sandbox:
            sandbox.check_files(paths)

    # Pixels

    def settle(self) -> bool:
        """Wait for the app to finish drawing. Returns whether it has."""
        with contextlib.suppress(NoWindow):
            return self.call(Capture(wait_for_window=False, timers=False)).settled
        return True

    @property
    def drawn_at(self) -> float:
        """When the app last drew, by the monotonic clock."""
        return self._session.changed_at

    def picture(self, window_id: int | None = None) -> Picture:
        """Return the frame as it is now, or as it would be if that window were the active one.

        A screen's title bars are blank in it, or a title would be taken for the words of a widget.
        """
        if window_id is not None or self.plan.screen:
            return trio.from_thread.run_sync(self._picture_of, window_id)
        frame, canvas = self.call(Capture(settle=False, wait_for_window=False)), Caller.current.get().canvas
        return Picture(canvas.crop(canvas.bounds), frame.width, frame.height, frame.scale)

    def pixels(self, region: Rect) -> bytes:
        """Return a part of the frame, once the app has finished drawing."""
        self.call(Capture(wait_for_window=False, timers=False))
        canvas = Caller.current.get().canvas
        return bytes(canvas.crop(region.intersection(canvas.bounds)))

    # Input

    def hold_input(self) -> None:
        """Keep the input of every other call out, until `release_input`."""
        if not self._hold:
            self._run(self._take_hold)

    def release_input(self) -> None:
        hold, self._hold = self._hold, None
        if hold:
            trio.from_thread.run(hold.aclose)

    def perform(self, *actions: Action) -> None:
        self.has_acted |= not all(isinstance(action, Move | Scroll) for action in actions)
        self.call(Perform(list(actions)))

    @contextlib.contextmanager
    def toolkit_acting(self, at: Rect) -> Iterator[None]:
        """Take the turn for a call that has the toolkit act on the widget there, and note what it does."""
        self.has_acted = True
        self.call(TakeTurn())  # or the app would act with the person's clipboard and focus
        yield
        trio.from_thread.run_sync(self._session.seat.observer.bypassed)
        self.mark(at)
        with contextlib.suppress(AppExited):
            self.call(ExpectRepaint(as_input=True))

    def mark(self, at: Rect) -> None:
        """Show in the trace where a widget was acted on without the pointer."""
        if self.tracer and not at.empty:
            self.tracer.mark([at.center])

    def _run(self, work: Callable[[], Awaitable[T]]) -> T:
        if not self._is_cleaning_up:
            return trio.from_thread.run(work)

        async def shielded() -> T:
            with trio.move_on_after(deadline().patience, shield=True):
                return await work()
            raise Timeout("The app did not answer while a failed call was being undone.")

        return trio.from_thread.run(shielded)

    async def _take_hold(self) -> None:
        hold = contextlib.AsyncExitStack()
        with trio.move_on_after(deadline().patience):
            await hold.enter_async_context(self._session.input_lock.held())
            self._hold = hold
            return
        raise Timeout(
            f"Another call kept the pointer and keyboard for all of this one's {deadline().seconds:g} s."
        )

    def _picture_of(self, window_id: int | None) -> Picture:
        scene, canvas = self._session.scene, Canvas()
        window = next((each for each in scene.windows if each.id == window_id), None)
        if window_id is not None and not window:
            raise NoWindow("That window has been closed.")
        canvas.update(layout := Layout(scene, window or scene.active).without_titles())
        return Picture(canvas.crop(canvas.bounds), layout.width, layout.height, layout.scale)

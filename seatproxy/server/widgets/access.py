"""How a thread that works on widgets reaches the seat. Each method raises if its call was cancelled."""

import contextlib
from collections.abc import Iterator
from typing import TypeVar

import trio

from ...actions import Action, Key
from ...geometry import Rect
from ...protocol.messages import Request
from ...protocol.requests import Capture, ClipboardTypes, GetClipboard, Perform, SetClipboard
from ...protocol.windows import Describe
from ..core.router import Caller, Router
from ..session import Session
from ..tracing.tracer import Tracer
from .sight import Picture

T = TypeVar("T")
_MOST_MENUS = 8


class SeatAccess:
    def __init__(self, router: Router, session: Session, tracer: Tracer) -> None:
        self.plan = session.setup.plan
        self.bus_address = session.setup.bus_address if self.plan.bus == "private" else None
        self.runtime_of = session.setup.packages.runtime_of
        self.tracer = tracer
        self._router = router
        self._session = session
        self._last_picture: tuple[int, Picture | None] = 0, None

    def call(self, request: Request[T]) -> T:
        return trio.from_thread.run(self._router.call, request)

    def perform(self, *actions: Action) -> None:
        self.call(Perform(list(actions)))

    def picture(self) -> Picture:
        """The frame as it is now."""
        frame = self.call(Capture(settle=False, wait_for_window=False))
        version, picture = self._last_picture
        if picture is None or version != frame.version:
            canvas = Caller.current.get().canvas
            picture = Picture(canvas.crop(canvas.bounds), frame.width, frame.height, frame.scale)
            self._last_picture = frame.version, picture
        return picture

    def pixels(self, region: Rect) -> bytes:
        self.call(Capture(wait_for_window=False))
        canvas = Caller.current.get().canvas
        return bytes(canvas.crop(region.intersection(canvas.bounds)))

    def close_menus(self) -> None:
        """With Escape, as often as there are menus open."""
        for _ in range(_MOST_MENUS):
            if not any(place.is_menu for place in self.call(Describe()).places):
                return
            self.perform(Key("Escape"))
            self.call(Capture(wait_for_window=False))

    @contextlib.contextmanager
    def on_clipboard(self, text: str) -> Iterator[None]:
        """Afterwards it has its old text again or, if it had none, its first other type."""
        kept, kind = self.call(GetClipboard()), "text/plain"
        if not kept and (kinds := self.call(ClipboardTypes())):
            kept = self.call(GetClipboard(kind := kinds[0]))
        self.call(SetClipboard(text))
        try:
            yield
        finally:
            self.call(SetClipboard(data=kept, mime_type=kind))

    def pause(self, seconds: float) -> None:
        trio.from_thread.run(self._session.waits.pause, seconds)

    def note_bypass(self) -> None:
        trio.from_thread.run_sync(self._session.seat.witness.bypassed)

    def check(self) -> None:
        """For long waits on something other than the seat."""
        trio.from_thread.check_cancelled()

    def mark(self, x: float, y: float) -> None:
        """Show in the trace where a widget was acted on without the pointer."""
        self.tracer.mark([(x, y)])

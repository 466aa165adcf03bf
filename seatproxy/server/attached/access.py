"""Stands in for the seat while the widget layer serves one call to an attached app."""

import contextlib
import functools
import os
import time
from collections.abc import Iterator
from typing import Any, TypeVar, cast

from ...errors import Timeout, UsageError
from ...geometry import Rect
from ...protocol.messages import Request
from ...protocol.requests import CatchUp, ExpectRepaint, TakeTurn
from ...protocol.startup import Plan
from ...protocol.windows import ActivateWindow, Describe
from ..core.waits import deadline
from ..widgets.access import SeatAccess
from ..widgets.sight import Picture
from .app import AppBus, AttachedApp

T = TypeVar("T")
_CHECK_SECONDS = 0.1


def refusal() -> UsageError:
    return UsageError(
        "This call needs a seat, and an attached app has only its widgets: no pixels, pointer, keyboard, "
        "clipboard or control of its windows. To have those, start the app with launch."
    )


class AttachedAccess(SeatAccess):
    """Answers the questions about windows from the app's tree, and refuses all input and pixels."""

    why_no_input = "an attached app has no pointer or keyboard. To have those, start it with launch"

    def __init__(self, app: AttachedApp, plan: Plan) -> None:
        self.app, self.plan, self.env, self.bus_address = app, plan, dict(os.environ), app.bus_address
        self.tracer, self.has_acted = None, False
        self.runtime_of = lambda _: (folder := self.env.get("XDG_RUNTIME_DIR", "/nonexistent"), folder)
        self._is_cleaning_up = self._is_holding = False
        self._closing = contextlib.ExitStack()

    def close(self) -> None:
        self.release_input()
        self._closing.close()

    @functools.cached_property
    def bus(self) -> AppBus:
        bus = AppBus(self.app.bus_address, deadline().patience, check=self.check)
        bus.owner = self.app.owner
        return self._closing.enter_context(contextlib.closing(bus))

    def call(self, request: Request[T]) -> T:
        self.check()
        answer: Any = None
        match request:
            case Describe(window_id=window_id):
                answer = self.app.describe(self.bus, window_id).info
            case ActivateWindow(id=window_id):
                self.app.choose(self.bus, window_id)
            case CatchUp() | ExpectRepaint() | TakeTurn():
                pass
            case _:
                raise refusal()
        return cast(T, answer)

    def pause(self, seconds: float) -> None:
        time.sleep(seconds)
        self.check()

    @contextlib.contextmanager
    def cleaning_up(self) -> Iterator[None]:
        yield

    def settle(self) -> bool:
        return True

    @property
    def drawn_at(self) -> float:
        return time.monotonic()

    def picture(self, window_id: int | None = None) -> Picture:
        raise refusal()

    def hold_input(self) -> None:
        end = time.monotonic() + deadline().patience
        while not self._is_holding:
            self.check()
            if time.monotonic() > end:
                raise Timeout(f"Another call was acting for all of this one's {deadline().seconds:g} s.")
            self._is_holding = self.app.acting.acquire(timeout=_CHECK_SECONDS)

    def release_input(self) -> None:
        if self._is_holding:
            self._is_holding = False
            self.app.acting.release()

    @contextlib.contextmanager
    def toolkit_acting(self, at: Rect) -> Iterator[None]:
        self.check()
        self.has_acted = True
        yield

    def mark(self, at: Rect) -> None:
        pass

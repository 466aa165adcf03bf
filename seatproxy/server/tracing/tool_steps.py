"""Writes the input that X11 tools send, such as xdotool and pyautogui, as steps of the trace.

A window that opens is a step too, or the trace of a suite that sends no input would have no picture.
"""

import contextlib
import math
from collections import deque

import trio

from xwayland import tool_input
from xwayland.tool_input import ToolInput

from ...errors import Error
from ...wayland.scene.windows import Window
from ..core.router import Caller
from ..core.waits import Deadline, deadline
from ..session import Session
from .tracer import Tracer

_BUTTONS = {1: "left", 2: "middle", 3: "right", 8: "back", 9: "forward"}
_WHEEL = {4: "up", 5: "down", 6: "left", 7: "right"}
_RUN_SECONDS = 1.0  # keys, or notches of the wheel, are one step for this long
_MOST_WAITING = 1000

Point = tuple[int, int]


class ToolSteps:
    def __init__(self, session: Session, tracer: Tracer) -> None:
        self._session = session
        self._tracer = tracer
        self._waiting: deque[ToolInput | Window] = deque(maxlen=_MOST_WAITING)
        self._pressed_at: dict[int, Point] = {}
        self._windows: list[Window] = []
        self._last_step: object = None
        self._last_step_at = -math.inf

    async def start(self) -> None:
        waits, display, started = self._session.waits, self._session.setup.x_display, trio.Event()
        assert display
        tool_input.follow(
            display, waits.for_any_thread(started.set), waits.for_any_thread(self._waiting.append)
        )
        await waits.until(started.is_set, deadline().remaining)
        self._session.on_scene_change.append(self._note_new_windows)
        waits.nursery.start_soon(self._write_all)

    def _note_new_windows(self) -> None:
        if (windows := self._session.scene.windows) != self._windows:
            self._waiting.extend(each for each in windows if each not in self._windows)
            self._windows = windows.copy()

    async def _write_all(self) -> None:
        Caller.current.set(Caller())
        with contextlib.suppress(Error):  # the seat has failed, or the trace has, which the next call tells
            while await self._session.waits.until(lambda: self._waiting):
                await self._write(self._waiting.popleft())

    async def _write(self, event: ToolInput | Window) -> None:
        if isinstance(event, Window):
            return await self._step("window_opened", {"title": event.title}, [])
        button, (x, y) = event.button, event.point
        if button is None:
            if event.is_press:
                await self._step("xtest_keys", {}, [], comes_in_runs=True)
        elif button in _WHEEL:
            details = {"x": x, "y": y, "direction": _WHEEL[button]}
            await self._step("xtest_scroll", details, [event.point], comes_in_runs=True)
        elif event.is_press:
            self._pressed_at[button] = event.point
        elif start := self._pressed_at.pop(button, None):
            details = {"x": start[0], "y": start[1], "button": _BUTTONS.get(button, button)}
            if start == event.point:
                await self._step("xtest_click", details, [start])
            else:
                await self._step("xtest_drag", details | {"to_x": x, "to_y": y}, [start, event.point])

    async def _step(
        self, kind: str, details: dict[str, object], path: list[Point], comes_in_runs: bool = False
    ) -> None:
        now = self._session.services.now
        if comes_in_runs and self._last_step == (kind, details) and now() < self._last_step_at + _RUN_SECONDS:
            return
        self._last_step, self._last_step_at = (kind, details), now()
        with Deadline(self._session.setup.plan.timeout, renewable=False, now=now).applied():
            async with self._tracer.step(kind, details):
                self._tracer.mark(path)

"""Lets the relay run between trio's tasks, and wait in trio's place when it has none to run.

A trip through trio's scheduler costs more than forwarding a message does. But trio asks its clock how long
to sleep only when it is idle. This clock has the relay do that sleeping, and then answers "not at all".
"""

import math
import time
from collections.abc import Callable

import trio

from ...linux import descriptors


class Loop(trio.abc.Clock, trio.abc.Instrument):
    """Gives the relay its turns. Pass it to `trio.run` as both the clock and an instrument."""

    def __init__(self) -> None:
        self.epoll = -1  # trio's, which is readable when trio has input
        self.has_task = False  # one has woken since trio fell idle
        self._earlier_epolls = descriptors.epolls()
        self._turn: Callable[[float], None] | None = None
        self._failure: BaseException | None = None
        self._failed = trio.Event()

    async def share_with(self, turn: Callable[[float], None]) -> None:
        """Call `turn` outside any task, until cancelled. Raises what it raises.

        It takes the time by which it must return. It must also return once `has_task` or `epoll` say so.
        """
        self._turn = turn
        try:
            await self._failed.wait()
        finally:
            self._turn = None
        assert self._failure
        raise self._failure

    def start_clock(self) -> None:
        [self.epoll] = descriptors.epolls() - self._earlier_epolls

    def current_time(self) -> float:
        return time.monotonic()

    def deadline_to_sleep_time(self, deadline: float) -> float:
        if not self._turn:
            return deadline - time.monotonic()
        self.has_task = False
        self._take_turn(deadline)
        return 0

    def before_io_wait(self, timeout: float) -> None:
        self._take_turn(-math.inf)

    def task_scheduled(self, task: trio.lowlevel.Task) -> None:
        self.has_task = True

    def _take_turn(self, deadline: float) -> None:
        try:
            if self._turn:
                self._turn(deadline)
        except BaseException as error:  # which trio would only log
            self._turn, self._failure = None, error
            self._failed.set()

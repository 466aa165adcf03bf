"""The processes that make up the app: those that have shown a window, and those that started them.

The app lasts as long as one of them does. Any other process on the seat is a helper, which may outlive it.
"""

import contextlib
import os
import signal
from collections.abc import Callable
from dataclasses import dataclass, field

import trio

from ...linux import processes
from ...linux.calls import pidfd_open
from ..core.children import Children
from ..core.waits import Waits

_REAPING_SECONDS = 0.25
_ASKED_TO_END = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
_FAULTS = (signal.SIGABRT, signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP)


@dataclass(eq=False)
class Member:
    pid: int
    name: str
    parent: "Member | None"
    status: int | None = None  # as in subprocess, once it has ended and if that can be learnt
    ended: trio.Event = field(default_factory=trio.Event)

    @property
    def killed(self) -> bool:
        return self.status is not None and self.status < 0 and -self.status not in _ASKED_TO_END


class Members:
    def __init__(self, children: Children, waits: Waits, on_end: Callable[[Member], None]) -> None:
        self.living: dict[int, Member] = {}
        self._children = children
        self._waits = waits
        self._on_end = on_end

    def add(self, pid: int) -> Member | None:
        """With its ancestors. None for a process that is gone, or is not on the seat."""
        if pid in self.living:
            return self.living[pid]
        found = processes.stat(pid)
        if not found or pid in self._children.reapers | self._children.helpers:
            return None
        parent = self.add(found.parent)
        if not (parent or found.parent in self._children.reapers or self._children.bears_our_mark(pid)):
            return None
        with contextlib.suppress(OSError):
            handle = pidfd_open(pid)
            self.living[pid] = Member(pid, processes.name_of(pid), parent)
            self._waits.nursery.start_soon(self._follow, self.living[pid], handle)
        return self.living.get(pid)

    async def _follow(self, member: Member, handle: int) -> None:
        try:
            await trio.lowlevel.wait_readable(handle)
            self._children.reap()
            member.status = self._children.statuses.get(member.pid)
            if member.status is None:
                member.status = processes.exit_status(member.pid, handle)
        finally:
            os.close(handle)
        if member.status is None and member.parent:
            # Its parent was first to it. A shell passes a signal on as a status of 128 more.
            with trio.move_on_after(_REAPING_SECONDS):
                await member.parent.ended.wait()
            if (passed_on := (member.parent.status or 0) - 128) in _FAULTS:
                member.status = -passed_on
        del self.living[member.pid]
        member.ended.set()
        self._on_end(member)
        self._waits.notify()

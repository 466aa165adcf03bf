"""The app's programs: those that the seat started, those that show its windows, and how each ended."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field

import trio

from ...errors import AppExited
from ...linux import processes, shortages
from ...linux.calls import pidfd_open
from ..core.children import Children
from ..core.waits import Waits
from .output import Output
from .setup import Setup, no_xwayland

_REAPING_SECONDS = 0.25
_ASKED_TO_END = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
_FAULTS = (signal.SIGABRT, signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP)
_NO_DISPLAY = re.compile(r"No available video device|(can.?t|cannot|unable to) open display", re.IGNORECASE)
_HANDED_OVER = (
    "It may have handed over to a running instance through a profile lock or a socket. Close that "
    "instance, or pass home='temporary'."
)


@dataclass
class Launched:
    """A program that the seat started."""

    process: subprocess.Popen[bytes] | None  # None if the harness started it
    stdout: Output
    stderr: Output
    first_attempt: Launched | None = None
    leftover_status: int | None = None  # of a process that it left running, if that one failed
    stuck: bool = False  # it neither exited nor showed a window

    @property
    def status(self) -> int | None:
        """Its exit status, or that of a failed process which it left running. None while it runs."""
        own = self.process.returncode if self.process else None
        return own or self.leftover_status or own

    @property
    def found_no_display(self) -> bool:
        """Whether it printed that it cannot open a display. Some programs then exit with 0."""
        return bool(_NO_DISPLAY.search(self.stdout.tail() + self.stderr.tail()))

    def may_try_x11(self, setup: Setup) -> bool:
        """Whether it may be started again, with hints to use X11."""
        return bool(
            self.process and setup.x_display and setup.plan.transport == "auto" and not self.first_attempt
        )

    def exited(self, name: str, setup: Setup, shown: bool, disconnection: str | None) -> AppExited:
        """Return the error that tells of its exit. `shown` is whether it had shown a window."""
        message = f"{name} {self.how()}{'' if shown else ' before it showed a window'}."
        if self.status == 0 and not (shown or self.found_no_display):
            message += f" {_HANDED_OVER}"
        if not shown and setup.plan.transport == "auto" and not setup.x_display:
            message += f" {no_xwayland()}"
        if disconnection:
            message += f" It had been disconnected: {disconnection}."
        if refusal := setup.take_refusal():
            message += f" Before that: {refusal}"
        if self.status:
            message += shortages.behind(self.stderr.tail(), self.status)
        return AppExited(message + self.attempts(shown), self.status, self.stderr.tail())

    def attempts(self, shown: bool) -> str:
        """Describe how each attempt to start it ended, with the end of its stderr."""
        if not (first := self.first_attempt) or shown:
            return self.stderr.quoted()
        second = "showed no window" if self.status is None else self.how()
        return (
            f"\nAttempt 1, with Wayland hints: it {first.how()}.{first.stderr.quoted()}"
            f"\nAttempt 2, with X11 hints: it {second}.{self.stderr.quoted()}"
        )

    def how(self) -> str:
        return "came to a halt without a window" if self.stuck else how_it_ended(self.status)


def how_it_ended(status: int | None) -> str:
    if status is None:
        return "closed its connection to the seat"
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


@dataclass(eq=False)
class Member:
    """A process that has shown a window, or that started one which has."""

    pid: int
    name: str
    parent: Member | None
    status: int | None = None  # as in subprocess, once it has ended and if that can be learnt
    ended: trio.Event = field(default_factory=trio.Event)

    @property
    def killed(self) -> bool:
        """Whether a signal killed it, other than those that ask a program to end."""
        return self.status is not None and self.status < 0 and -self.status not in _ASKED_TO_END


class Members:
    """The processes that make up the app, which lasts as long as one of them does.

    Any other process on the seat is a helper, and may outlive the app.
    """

    def __init__(self, children: Children, waits: Waits, on_end: Callable[[Member], None]) -> None:
        self.living: dict[int, Member] = {}
        self._children = children
        self._waits = waits
        self._on_end = on_end

    def add(self, pid: int) -> Member | None:
        """Follow a process and its ancestors. Returns None for one that is gone, or is not on the seat."""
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
        """Wait for a member's end, and find out its exit status."""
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

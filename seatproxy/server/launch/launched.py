"""A program that the seat started, and how to tell of its end."""

from __future__ import annotations

import re
import signal
import subprocess
from dataclasses import dataclass

from seatproxy.errors import AppExited
from seatproxy.linux import shortages

from .output import Output
from .setup import Setup, no_xwayland

_NO_DISPLAY = re.compile(r"No available video device|(can.?t|cannot|unable to) open display", re.IGNORECASE)
_HANDED_OVER = (
    "It may have handed over to a running instance through a profile lock or a socket. Close that "
    "instance, or pass home='temporary'."
)


@dataclass
class Launched:
    process: subprocess.Popen[bytes] | None  # None if the harness started it
    stdout: Output
    stderr: Output
    first_attempt: Launched | None = None
    heirs_status: int | None = None  # of a process that it left running, if that one failed
    stuck: bool = False  # it neither exited nor showed a window

    @property
    def status(self) -> int | None:
        own = self.process.returncode if self.process else None
        return own or self.heirs_status or own

    @property
    def found_no_display(self) -> bool:
        """Some say so and exit with 0. That status alone may mean work done, not to be done twice."""
        return bool(_NO_DISPLAY.search(self.stdout.tail() + self.stderr.tail()))

    def may_try_x11(self, setup: Setup) -> bool:
        return bool(
            self.process and setup.x_display and setup.plan.transport == "auto" and not self.first_attempt
        )

    def exited(self, name: str, setup: Setup, shown: bool, disconnection: str | None) -> AppExited:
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
        """What each attempt came to, and said on its stderr."""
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

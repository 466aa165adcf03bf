"""Decides whether an app that is about to be stopped is still at work. It does no I/O and has no clock.

No protocol says "I am saving", and an app that spins for ever looks much like one that computes. So there
are two grades of evidence:

- Progress: it is writing a file, or it takes new memory while it draws nothing. That is always waited for.
- Being busy: a thread wants the processor most of the time. That is waited for only for a short while
  after the last input or progress, and not at all if the thread has run since before the first input.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

from .evidence import Effort

_BUSY_SECONDS = 2.0
_BUSY_SHARE = 0.6  # of a processor. A thread that draws an animation mostly needs less
_ENDLESS_SHARE = 0.9
_CALM_SECONDS = 0.05  # the longest gap in work, such as between a key and the handler that it queues
_WRITING_SECONDS = 0.25  # the longest gap between two writes to a file
_DRAWING_SECONDS = 0.25  # the longest gap between two frames, each of which may take new memory
_FAULTS_PER_SECOND = 300


class Evidence(NamedTuple):
    """One look at the app."""

    at: float
    efforts: Collection[Effort]  # of its threads, since the look before
    faults: int  # page faults so far
    since_written: float  # seconds since the last write to a file that it still has open
    drawn_at: float


class Work:
    def __init__(self, input_at: float | None) -> None:
        """`input_at` is when the app last got input. Without any, only the writing of a file counts."""
        self._had_input = input_at is not None
        self._worked_at = -math.inf if input_at is None else input_at
        self.busy_until = self._worked_at + _BUSY_SECONDS
        self._last: Evidence | None = None

    def goes_on(self, look: Evidence) -> bool:
        """Take in the next look, and return whether the app may still be at work."""
        before, self._last = self._last, look
        if look.since_written < _WRITING_SECONDS:
            self._note_progress(look.at)
        elif before is None:  # one look shows no rate
            return self._had_input
        elif any(_is_busy(effort, look.at - before.at) for effort in look.efforts):
            takes_memory = look.faults - before.faults > _FAULTS_PER_SECOND * (look.at - before.at)
            if self._had_input and takes_memory and look.at > look.drawn_at + _DRAWING_SECONDS:
                self._note_progress(look.at)
            elif look.at < self.busy_until:
                self._worked_at = look.at
        return look.at < self._worked_at + _CALM_SECONDS

    def was_blocked(self, asked_at: float, answered_at: float) -> bool:
        """Take in how long a ping took, and return whether that shows that the app was at work."""
        if is_slow := asked_at + _CALM_SECONDS < answered_at < self.busy_until:
            self._worked_at = answered_at
        return is_slow

    def _note_progress(self, at: float) -> None:
        self._worked_at = at
        if self._had_input:
            self.busy_until = at + _BUSY_SECONDS


def has_never_paused(effort: Effort, seconds: float) -> bool:
    """Whether a thread has wanted the processor for all of that time, as an endless loop does."""
    return not effort.rested or effort.ran + effort.waited > _ENDLESS_SHARE * seconds


def _is_busy(effort: Effort, seconds: float) -> bool:
    # The kernel counts a wait for a processor only once it is over, and one for the disk not at all.
    return not effort.rested or effort.ran + effort.waited > _BUSY_SHARE * seconds

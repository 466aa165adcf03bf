"""Decides whether an app that has no real window is still starting. It does no I/O and has no clock.

No protocol says "I am still starting". The evidence is what the app's processes do meanwhile: one that is
loading, or has set a timer, has more to show, and one that only waits for events has not.
"""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from ...linux.workload import Workload
from ...wayland.protocols.connection import Connection
from ...wayland.scene.windows import Window

_LOADING_FAULTS_PER_SECOND = 300
_BUSY_TICKS_PER_SECOND = 25
_SPLASH_TITLE = re.compile(r"splash|start(ing|[ -]?up)|loading|initiali[sz]ing|please wait", re.IGNORECASE)
_NO_TITLE = re.compile(r"(win\d+| ?)")  # what Java calls a window that has none
_LARGEST_SPLASH = 800, 600  # of those that can be resized
_SHORTEST_ALARM = 0.9  # less is a blinking cursor or an animation


class Limits(NamedTuple):
    """How long to wait, in seconds. The first three count only time in which the app is not at work."""

    asleep: float  # if nothing in it will wake by itself
    ticking: float  # if something will
    alarm: float  # a timer up to this long is waited out
    longest: float
    spinning_is_work: bool = False


DECLARED_SPLASH = Limits(asleep=1, ticking=8, alarm=15, longest=math.inf, spinning_is_work=True)
LIKELY_SPLASH = Limits(asleep=0.3, ticking=3, alarm=10, longest=20, spinning_is_work=True)
FRAMELESS = Limits(asleep=0.1, ticking=0.1, alarm=5, longest=6)
FIXED = Limits(asleep=0.05, ticking=0.05, alarm=0, longest=5)
FIXED_AFTER_A_SPLASH = Limits(asleep=0.3, ticking=1, alarm=0, longest=20, spinning_is_work=True)
LOADING = Limits(asleep=0.1, ticking=0.1, alarm=0, longest=10, spinning_is_work=True)
IN_THE_TRAY = Limits(asleep=1, ticking=3, alarm=0, longest=20, spinning_is_work=True)
LEFTOVERS = Limits(asleep=0.2, ticking=2.5, alarm=10, longest=30)


def limits_if_a_splash(window: Window, after_a_splash: bool) -> Limits | None:
    """Return how long to wait on a window that may be a splash screen. None if it is plainly real."""
    if window.is_splash:
        return DECLARED_SPLASH
    link, geometry = window.surface.resource.link, window.geometry
    if isinstance(link, Connection) and link.transport == "wayland":
        # A toolkit that draws its own frame says nothing of it, but puts a shadow round it.
        shadowed = any(rect.union(geometry) != geometry for _, rect in window.surface.tree())
        frameless = not (window.decorated or shadowed)
    else:
        frameless = window.decorated is False
    named_so = _SPLASH_TITLE.search(window.title)
    if not window.resizable:
        return LIKELY_SPLASH if frameless or named_so else FIXED_AFTER_A_SPLASH if after_a_splash else FIXED
    if frameless and geometry.width <= _LARGEST_SPLASH[0] and geometry.height <= _LARGEST_SPLASH[1]:
        return LIKELY_SPLASH if named_so or _NO_TITLE.fullmatch(window.title) else FRAMELESS
    return None


class RestTimer:
    """Measures how long an app has been at rest, from samples of its workload."""

    def __init__(self, now: float) -> None:
        self._began = self._then = now
        self._before: Workload | None = None
        self._rested = self._slept = 0.0
        self._alarms: Collection[float] | None = None  # those set when it first came to rest
        self._draws = 0  # for how many looks in a row

    def has_run_out(self, limits: Limits, now: float, load: Workload, drew: bool = False) -> bool:
        """Take in a sample, and return whether the wait is over. `drew` is whether the app drew meanwhile."""
        before, elapsed = self._before, now - self._then
        self._before, self._then = load, now
        self._draws = self._draws + 1 if drew else 0
        if now - self._began >= limits.longest:
            return True
        if not before or self._is_at_work(limits, before, load, elapsed):
            self._slept = 0.0
            if limits is not LEFTOVERS:  # or a helper that starts a program now and then would never rest
                self._rested, self._alarms = 0.0, None
            return False
        self._rested += elapsed
        if self._alarms is None and not load.runnable:
            self._alarms = load.alarms
        alarms = [each + 1 for each in self._alarms or () if _SHORTEST_ALARM <= each <= limits.alarm]
        ticking = load.runnable or any(each <= max(limits.alarm, limits.ticking) for each in load.timers)
        self._slept = 0.0 if ticking else self._slept + elapsed
        return self._slept >= limits.asleep or self._rested >= max([limits.ticking, *alarms])

    def _is_at_work(self, limits: Limits, before: Workload, load: Workload, elapsed: float) -> bool:
        ticks = load.ticks - before.ticks
        loading = abs(load.faults - before.faults) > _LOADING_FAULTS_PER_SECOND * elapsed
        busy = ticks > _BUSY_TICKS_PER_SECOND * elapsed
        starved = load.runnable and before.runnable and not busy
        animating = self._draws >= 3
        if limits.spinning_is_work:
            return loading or (not animating and (starved or busy))
        return not animating and (loading or starved)


def is_stuck(before: Workload, load: Workload, within: float) -> bool:
    """Whether nothing has run between the two looks, and no timer will end within that many seconds."""
    unchanged = (before.ticks, before.faults) == (load.ticks, load.faults)
    return unchanged and not load.runnable and all(each > within for each in before.timers + load.timers)

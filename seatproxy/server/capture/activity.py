"""What the app's threads have done since they were last looked at.

A browser answers a ping from one process while another runs the page's handler, so a pong does not
prove that it is done. The scheduler knows.
"""

import itertools
import os
import threading
from collections.abc import Collection
from dataclasses import dataclass, field

from seatproxy.linux import processes, usage, workload

from ..desktop import bus
from .evidence import Effort

_WINDOW_MANAGER = "xwayland-wm"  # the name of its thread, which is one of the seat's
_ENDED_CHILD_SECONDS = 0.002  # about the least that starting a program takes


@dataclass
class _Thread:
    times: usage.Times = field(default_factory=usage.Times)
    sleeps: int | None = None  # while it is runnable
    in_background: bool = False
    new: bool = False


@dataclass
class _Process:
    time: float = 0.0
    child_faults: int = 0
    polls: bool = False  # its main thread waited for events before the input; a game's sleeps instead
    threads: dict[int, _Thread] = field(default_factory=dict)


class Activity:
    def __init__(self) -> None:
        self._family = usage.Family()
        self.app: set[int] = set()
        self._processes: dict[int, _Process] = {}
        self._manager = _Thread()
        self._nice = os.nice(0)
        self._excused = 0.0
        self._thread_ended = self._marked = False

    @property
    def delegates(self) -> bool:
        """Whether the app is several processes, or has run a thread or a child to its end since the mark.

        A service that stores its settings is watched with it, but hands it no result to draw.
        """
        own = itertools.filterfalse(bus.is_a_service, self.app)
        return self._thread_ended or len(list(itertools.islice(own, 2))) != 1

    @property
    def sleeps_in_a_handler(self) -> bool:
        """Whether an event handler is sleeping, which neither processor time nor a ping would show."""
        return any(
            each.polls and "nanosleep" in workload.call_of(pid) for pid, each in self._processes.items()
        )

    def mark(self) -> None:
        """Note that input is about to be sent, so that threads which start later count as new."""
        self._thread_ended, self._marked = False, True
        for pid, process in self._processes.items():
            for thread in process.threads.values():
                thread.new = False
            if call := workload.call_of(pid):
                process.polls = "poll" in call or call == "select"

    def find(
        self,
        roots: Collection[int],
        helpers: Collection[int],
        reapers: set[int],
        *,
        ignored: Collection[int] = (),
        with_xwayland: bool = True,
    ) -> None:
        """Find the processes to sample: the descendants of `roots`, without any helper but Xwayland.

        The `ignored` processes are left out, with their descendants.
        """
        self.app = self._family.members(roots, helpers) - reapers
        if ignored:
            self.app -= self._family.members(ignored, helpers)
        known = self._processes
        x_servers = {
            pid for pid in helpers if with_xwayland and (pid in known or processes.name_of(pid) == "Xwayland")
        }
        self._processes = {pid: known.get(pid) or _Process() for pid in self.app | x_servers}

    def time_since_sample(self) -> float:
        """Return the processor time used since the last sample, but for that which has been excused.

        This costs far less than a sample.
        """
        used = sum(abs(usage.process_time(pid) - known.time) for pid, known in self._processes.items())
        return used - self._excused

    def excuse(self) -> None:
        """Leave the work so far out of `time_since_sample`. The next sample still counts it."""
        self._excused += self.time_since_sample()

    def sample(self, *, thorough: bool) -> dict[int, Effort]:
        """Return what each thread has done. Only `thorough` finds one that was woken but has yet to run."""
        efforts: dict[int, Effort] = {}
        self._excused = 0.0
        for pid, process in self._processes.items():
            self._sample_process(pid, process, thorough, efforts)
        for thread in threading.enumerate():
            if thread.name == _WINDOW_MANAGER and thread.native_id:
                efforts[thread.native_id] = self._effort(
                    os.getpid(), thread.native_id, self._manager, thorough
                )
        return {thread: effort for thread, effort in efforts.items() if effort.ran or effort.runnable}

    def _sample_process(
        self, pid: int, process: _Process, thorough: bool, efforts: dict[int, Effort]
    ) -> None:
        time = usage.process_time(pid)
        unexplained, process.time = time - process.time, time
        if not (unexplained or any(each.sleeps is not None for each in process.threads.values())):
            for tid, thread in process.threads.items() if thorough else ():
                if _is_runnable(pid, tid) and not thread.in_background:
                    efforts[tid] = Effort(0.0, runnable=True)
            return
        process.threads = {
            tid: process.threads.get(tid) or _Thread(new=self._marked) for tid in usage.threads(pid)
        }
        for tid, thread in process.threads.items():
            effort = self._effort(pid, tid, thread, thorough)
            unexplained -= effort.ran
            if not thread.in_background:
                efforts[tid] = effort
        # The threads' clocks were read later than the process's, and may have gained on it meanwhile.
        if unexplained < 0:
            process.time -= unexplained
        faults, before = usage.faults_of_ended_children(pid), process.child_faults
        process.child_faults = faults
        ended = max(0.0, unexplained) + _ENDED_CHILD_SECONDS * (faults > before)
        if ended > 1e-6:
            efforts[-pid] = Effort(ended)  # its threads and children that are gone, as one
            self._thread_ended = True

    def _effort(self, pid: int, tid: int, thread: _Thread, thorough: bool) -> Effort:
        before, slept = thread.times, thread.sleeps
        thread.times = now = usage.times(pid, tid)
        if thorough or now != before or slept is not None:
            found = processes.stat(f"{pid}/task/{tid}")
            thread.sleeps = usage.sleeps(pid, tid) if found and found.state in "RD" else None
            thread.in_background = bool(found and found.nice > self._nice)  # by the app's own account
        runnable = thread.sleeps is not None
        if not now.turns:  # it has just ended, or has yet to run
            return Effort(0.0, runnable=runnable)
        return Effort(
            now.ran - before.ran,
            now.waited - before.waited,
            runnable,
            rested=not runnable or thread.sleeps != slept,
            new=thread.new,
        )


def _is_runnable(pid: int, tid: int) -> bool:
    found = processes.stat(f"{pid}/task/{tid}")
    return bool(found and found.state in "RD")

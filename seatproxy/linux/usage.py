"""What the scheduler has counted for the threads of a family of processes."""

import re
import time
from collections.abc import Collection
from typing import NamedTuple

from . import processes

_SLEEPS = re.compile(rb"\nvoluntary_ctxt_switches:\s*(\d+)")


class Times(NamedTuple):
    """The scheduler's counts for a thread since it began. All are zero if the kernel keeps none."""

    ran: float = 0.0
    waited: float = 0.0  # for a processor; a wait is added only when it ends
    turns: int = 0


def process_time(pid: int) -> float:
    """Return the processor time used, also by threads that have ended, or 0 if the process is gone."""
    try:
        return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid names
    except OSError:
        return 0.0


def threads(pid: int) -> list[int]:
    return [int(name) for name in processes.entries(f"{pid}/task")]


def times(pid: int, thread: int) -> Times:
    fields = processes.read_proc(f"{pid}/task/{thread}/schedstat").split()
    return Times(int(fields[0]) / 1e9, int(fields[1]) / 1e9, int(fields[2])) if fields else Times()


def sleeps(pid: int, thread: int) -> int:
    """Return how often a thread has given up the processor of its own accord."""
    found = _SLEEPS.search(processes.read_proc(f"{pid}/task/{thread}/status"))
    return int(found[1]) if found else 0


def faults_of_ended_children(pid: int) -> int:
    """Return the page faults of a process's reaped children. Unlike their time, every child adds some."""
    fields = processes.stat_fields(pid)
    return int(fields[8]) if fields else 0


class Family:
    """Finds descendants again and again, at a cost that does not grow with the machine's processes."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        self._children: dict[int, set[int]] = {}
        self._forks = 0

    def members(self, roots: Collection[int], excluded: Collection[int]) -> set[int]:
        forks, earlier = processes.forks_so_far(), self._forks
        if forks and forks == earlier:
            members = self._descend(roots, excluded)
            if all(map(processes.exists, members)):
                return members
        self._forks = forks
        self._catch_up()
        return self._descend(roots, excluded)

    def _catch_up(self) -> None:
        """Update the table of parents. A process's is read once, and again when that parent has gone."""
        pids, orphans = set(processes.all_pids()), set[int]()
        for pid in self._parents.keys() - pids:
            self._children.get(self._parents.pop(pid), set()).discard(pid)
            orphans |= self._children.pop(pid, set())
        for pid in (pids - self._parents.keys()) | (orphans & pids):
            self._parents[pid] = found.parent if (found := processes.stat(pid)) else 0
            self._children.setdefault(self._parents[pid], set()).add(pid)

    def _descend(self, roots: Collection[int], excluded: Collection[int]) -> set[int]:
        members, joined = set(), set(roots)
        while joined:
            members |= joined
            joined = {pid for each in joined for pid in self._children.get(each, ())} - members - {*excluded}
        return members

"""What a process's threads are waiting for, as far as /proc tells: events, a processor, or something else."""

import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from .processes import stat_fields

# The forms of select, poll and epoll_wait, with restart_syscall, which a poll becomes after SIGCONT;
# then futex.
_GENERIC = {22, 72, 73, 128, 441}, 98
_SYSCALLS = {"x86_64": ({7, 23, 219, 232, 270, 271, 281, 441}, 202), "aarch64": _GENERIC, "riscv64": _GENERIC}
_POLLS, _FUTEX = _SYSCALLS.get(platform.machine(), (set(), -1))

# Java reads X events on one thread and runs handlers on another. Its main thread does neither.
_JAVA_READER, _JAVA_HANDLER = b"AWT-XAWT", b"AWT-EventQueue"

_TURN_NANOSECONDS = 500_000  # far more than it takes to leave a loop that reads events
_TURN_DELAY = 0.0002


class _Sleep(NamedTuple):
    serial: bytes
    """A value that differs between any two sleeps of a thread."""
    syscall: int | None
    """The call that it sleeps in. None if we may not trace the process, or do not know the numbers."""
    timed: bool

    @property
    def polling(self) -> bool:
        return self.syscall is None or self.syscall in _POLLS

    @property
    def parked(self) -> bool:
        return self.syscall is None or (self.syscall == _FUTEX and not self.timed)


class Idleness(NamedTuple):
    """How the threads that read and handle events slept, at a moment when all were waiting for one."""

    sleeps: dict[str, _Sleep]
    pollers: list[str]

    def lasts(self) -> bool:
        return all(_sleep_of(thread) == sleep for thread, sleep in self.sleeps.items())

    def was_broken_by_an_event(self) -> bool:
        return any(_sleep_of(thread) != self.sleeps[thread] for thread in self.pollers)


class Process:
    """Watches the threads of one process. A thread is known by its path under /proc."""

    def __init__(self, pid: int) -> None:
        self._main = f"{pid}/task/{pid}"
        threads = [f"{pid}/task/{thread}" for thread in os.listdir(f"/proc/{pid}/task")]
        names = {thread: _read(thread, "comm") for thread in threads} if len(threads) > 1 else {}
        self._java_readers = [thread for thread, name in names.items() if name.startswith(_JAVA_READER)]
        self._java_handlers = [thread for thread, name in names.items() if name.startswith(_JAVA_HANDLER)]
        self._readers = self._java_readers or threads

    def asleep(self) -> bool:
        """Whether the main thread is asleep."""
        return _sleep_of(self._main) is not None

    def idle(self) -> Idleness | None:
        """Return how the threads that handle events sleep, or None if one of them is at work."""
        sleeps = {}
        if not self._java_readers:
            # Tcl's main thread waits on a futex while another polls for it.
            sleep = _sleep_of(self._main)
            if not sleep or not (sleep.polling or sleep.syscall == _FUTEX):
                return None
            sleeps[self._main] = sleep
        for thread in self._java_handlers:
            if (sleep := _sleep_of(thread)) and sleep.parked:
                sleeps[thread] = sleep
            # Asked again, because a new thread bears its creator's name until it has taken its own.
            elif _read(thread, "comm").startswith(_JAVA_HANDLER):
                return None
        for thread in self._readers:
            if thread not in sleeps and (sleep := _sleep_of(thread)) and sleep.polling:
                sleeps[thread] = sleep
        pollers = [thread for thread, sleep in sleeps.items() if sleep.polling and thread in self._readers]
        return Idleness(sleeps, pollers) if pollers else None


def watch(pid: int) -> Process | None:
    """Start watching a process. Return None if it is gone, or hidden in another pid namespace."""
    with suppress(OSError):
        return Process(pid)
    return None


def delays_until_it_has_run(pid: int) -> Iterator[float]:
    """Yield seconds to sleep, until the main thread has had a turn on a processor or wants none.

    Qt answers a ping from the loop that reads events, and runs handlers only after that loop. If it is
    preempted as it answers, a prompt second ping joins the same loop and proves nothing.
    """
    start = _time_run_if_runnable(pid)
    while start is not None:
        yield _TURN_DELAY
        run = _time_run_if_runnable(pid)
        if run is None or run - start >= _TURN_NANOSECONDS:
            return


def _time_run_if_runnable(pid: int) -> int | None:
    thread = f"{pid}/task/{pid}"
    if stat_fields(thread)[:1] == [b"R"] and (times := _read(thread, "schedstat")):
        return int(times.split()[0]) or None  # 0 if no count is kept
    return None


def _sleep_of(thread: str) -> _Sleep | None:
    status = _read(thread, "status")
    if b"\nState:\tS" not in status:
        return None
    call = _read(thread, "syscall").split() if _POLLS else []
    if call == [b"running"]:
        return None
    syscall = int(call[0]) if call else None
    switches = status.partition(b"\nvoluntary_ctxt_switches:")[2].partition(b"\n")[0]
    return _Sleep(switches, syscall, timed=syscall == _FUTEX and call[4] != b"0x0")


def _read(thread: str, name: str) -> bytes:
    with suppress(OSError), open(f"/proc/{thread}/{name}", "rb", buffering=0) as file:
        return file.read(16384)
    return b""

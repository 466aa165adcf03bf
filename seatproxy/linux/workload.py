"""What a set of processes is doing: working, waiting for a timer, or waiting for something to happen."""

import contextlib
import math
import os
import struct
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple

from . import processes

_GENERIC = {
    22: "epoll_wait", 63: "read", 72: "select", 73: "ppoll", 95: "wait", 98: "futex", 101: "nanosleep",
    115: "clock_nanosleep", 133: "wait", 202: "accept", 242: "accept", 260: "wait", 441: "epoll_pwait2",
}  # fmt: skip
_X86_64 = {
    0: "read", 7: "poll", 23: "select", 34: "wait", 35: "nanosleep", 43: "accept", 61: "wait", 130: "wait",
    202: "futex", 230: "clock_nanosleep", 232: "epoll_wait", 247: "wait", 270: "select", 271: "ppoll",
    281: "epoll_wait", 288: "accept", 441: "epoll_pwait2",
}  # fmt: skip
_CALLS = {"x86_64": _X86_64, "aarch64": _GENERIC, "riscv64": _GENERIC}.get(os.uname().machine, {})
# Which argument is the timeout: in milliseconds, or the address of a structure that starts with seconds.
_MILLISECONDS = {"poll": 2, "epoll_wait": 3}
_STRUCTURE = {"select": 4, "ppoll": 2, "epoll_pwait2": 3, "futex": 3, "nanosleep": 0, "clock_nanosleep": 2}
_FUTEX_WAIT_BITSET, _FUTEX_PRIVATE, _FUTEX_CLOCK_REALTIME, _TIMER_ABSTIME = 9, 128, 256, 1
_TCP_LISTEN = "0A"
RUNNING = "running"
SHARED_FUTEX = "shared futex"  # which another process may wake


class Workload(NamedTuple):
    runnable: bool
    """Whether a thread is running, or waits for a processor or a disk."""
    ticks: int
    """Processor time so far."""
    faults: int
    """Page faults so far. A program that is loading has many, and one that merely spins has none."""
    timers: tuple[float, ...]
    """The seconds after which each waiting thread wakes by itself, if it does. 0 where that is not known."""
    alarms: tuple[float, ...]
    """Those of main threads and of plain sleeps. The others are mostly a library's housekeeping."""


def sample(pids: Collection[int]) -> Workload:
    runnable, ticks, faults, timers, alarms = False, 0, 0, [], []
    for pid in pids:
        if whole := processes.stat(pid):
            ticks, faults = ticks + whole.ticks, faults + whole.faults
        for thread in processes.entries(f"{pid}/task"):
            found = processes.stat(f"{pid}/task/{thread}")
            if not found or found.state in processes.ENDED:
                continue
            runnable = runnable or found.state in "RD"
            call, seconds = wait_of(pid, thread)
            if seconds < math.inf:
                timers.append(seconds)
                if thread == str(pid) or call.endswith("nanosleep"):
                    alarms.append(seconds)
    return Workload(runnable, ticks, faults, tuple(timers), tuple(alarms))


def seconds_since_writing(pids: Collection[int]) -> float:
    """Return how long ago a file last changed that they have open for writing. Logs do not count."""
    latest = -math.inf
    for pid in pids:
        for fd, target in processes.open_files(pid).items():
            is_a_file = target.startswith("/") and not target.startswith(("/dev/", "/proc/", "/sys/"))
            if is_a_file and not target.endswith(" (deleted)") and fd not in ("1", "2"):
                with contextlib.suppress(OSError, IndexError):
                    flags = int(processes.read_proc(f"{pid}/fdinfo/{fd}").split()[3], 8)
                    if flags & (os.O_WRONLY | os.O_RDWR) and not flags & os.O_APPEND:
                        latest = max(latest, os.stat(f"/proc/{pid}/fd/{fd}").st_mtime)
    return abs(time.time() - latest)


def expects_news(pid: int) -> bool:
    """Whether it has a TCP connection or a running timerfd, either of which may end a wait with no limit."""
    targets = processes.open_files(pid)
    for fd, target in targets.items():
        if target == "anon_inode:[timerfd]" and b"it_value: (0, 0)" not in processes.read_proc(
            f"{pid}/fdinfo/{fd}"
        ):
            return True
    return not set(_tcp_connections(pid)).isdisjoint(targets.values())


def call_of(pid: int) -> str:
    """Return the call that the main thread is blocked in, such as "ppoll". Empty if none is known."""
    number = processes.read_proc(f"{pid}/syscall").partition(b" ")[0]
    return _CALLS.get(int(number), "") if number.isdigit() else ""


def wait_of(pid: int, thread: str) -> tuple[str, float]:
    """Return the call that a thread is blocked in, and its timeout, which is 0 if unknown."""
    try:
        number, *rest = processes.read_proc(f"{pid}/task/{thread}/syscall").split()
        if number.decode() == RUNNING:
            return RUNNING, 0.0
        call, arguments = _CALLS[int(number)], [int(word, 16) for word in rest]
        is_shared = call == "futex" and not arguments[1] & _FUTEX_PRIVATE
        return SHARED_FUTEX if is_shared else call, _timeout(pid, call, arguments)
    except (ValueError, KeyError, OSError, OverflowError, struct.error):  # it is not ours to trace, say
        return "", 0.0


def _timeout(pid: int, call: str, arguments: list[int]) -> float:
    if call == "read":  # only a pipe without a name is sure to be fed by the process's own family
        target = processes.open_files(pid).get(str(arguments[0]), "")
        return math.inf if target.startswith(("pipe:", "anon_inode:")) else 0.0
    if call in _MILLISECONDS:
        milliseconds = arguments[_MILLISECONDS[call]] & 0xFFFFFFFF
        return math.inf if milliseconds >> 31 else milliseconds / 1000
    if call not in _STRUCTURE or not (address := arguments[_STRUCTURE[call]]):
        return math.inf
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        whole, nanoseconds = struct.unpack("qq", os.pread(memory.fileno(), 16, address))
    seconds: float = whole + nanoseconds / 1e9
    if call == "clock_nanosleep" and arguments[1] & _TIMER_ABSTIME:
        seconds -= time.clock_gettime(arguments[0])
    elif call == "futex" and arguments[1] & 0x7F == _FUTEX_WAIT_BITSET:
        seconds -= time.time() if arguments[1] & _FUTEX_CLOCK_REALTIME else time.monotonic()
    return max(0.0, seconds)


def _tcp_connections(pid: int) -> Iterator[str]:
    for table in ("tcp", "tcp6"):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/net/{table}") as rows:
            yield from (f"socket:[{row[9]}]" for row in map(str.split, rows) if row[3] != _TCP_LISTEN)

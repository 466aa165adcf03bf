"""For how long a family of processes is sure to sleep, unless we wake it.

A thread wakes at its timeout, at a signal, or when one of its descriptors is ready. /proc shows the
timeouts and where each descriptor leads. Whatever it does not show counts as about to wake.
"""

import functools
import math
import os
import re
import signal
import socket
import struct
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from . import processes, usage, workload

_MOST_THREADS = 64  # a browser has more, and never sleeps for long
# The signals by which a timer or another program can wake a process.
_WAKING = signal.SIGALRM, signal.SIGIO, signal.SIGUSR1, signal.SIGUSR2, *range(signal.SIGRTMIN, signal.NSIG)
_WAKING_MASK, _CAUGHT = sum(1 << number - 1 for number in _WAKING), re.compile(rb"\nSigCgt:\s*(\w+)")
_TIMER, _EXPIRY = "anon_inode:[timerfd]", re.compile(rb"it_value: \((\d+), (\d+)\)")
# Besides plain files, the descriptors that only their holder makes ready.
_SELF_CONTAINED = re.compile(r"/dev/(null|zero|u?random)$|anon_inode:\[(event|timerfd|pidfd)")

# A question to the kernel about one Unix socket, and the answer: see sock_diag(7).
_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST, _SHOW_PEER, _PEER = 4, 20, 1, 4, 2
_QUESTION, _ANSWER = struct.Struct("IHH8xB7xIIq"), struct.Struct("4xH28xHI")


class Sleep(NamedTuple):
    seconds: float
    """The shortest timeout, of which some has passed: a thread's counts from when it fell asleep."""
    ran: Mapping[int, float]
    """The processor time that each process has used so far."""

    def lasts_into(self, later: "Sleep | None") -> bool:
        return later is not None and later.ran == self.ran


class Sleepers:
    def __init__(self, new_socket: Callable[[int, int, int], socket.socket] = socket.socket) -> None:
        """`new_socket` makes a socket in the network namespace of the processes."""
        self._new_socket = new_socket
        self._files: dict[int, dict[str, str]] = {}
        self._outsiders_can_wake = False

    def look(self, pids: Collection[int], helpers: Collection[int]) -> Sleep | None:
        """Return for how long the processes are sure to sleep, or None while a thread is awake.

        One that is read early may be woken later, so look twice. `helpers` are woken only by their clients.
        """
        threads = [(pid, thread) for pid in pids for thread in processes.entries(f"{pid}/task")]
        ran, seconds = {pid: usage.process_time(pid) for pid in pids}, math.inf
        if len(threads) > _MOST_THREADS:
            return Sleep(0.0, ran)
        for pid, thread in threads:
            call, timeout = workload.wait_of(pid, thread)
            if call == workload.RUNNING:
                return None
            seconds = 0.0 if call == workload.SHARED_FUTEX else min(seconds, timeout)
        files = {pid: processes.open_files(pid) for pid in pids}
        if files != self._files:
            self._files, self._outsiders_can_wake = files, _outsiders_can_wake(files, helpers, self._peer)
        if self._outsiders_can_wake or any(map(_catches_waking_signals, pids)):
            return Sleep(0.0, ran)
        for pid, table in files.items():
            seconds = min([seconds, *(_expiry(pid, fd) for fd, target in table.items() if target == _TIMER)])
        return Sleep(seconds, ran)

    @functools.cached_property
    def _kernel(self) -> socket.socket:
        return self._new_socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG)

    def _peer(self, inode: int) -> int | None:
        """Return the inode of a Unix socket's other end, or None if that has not been accepted."""
        question = _QUESTION.pack(_QUESTION.size, _BY_FAMILY, _REQUEST, socket.AF_UNIX, inode, _SHOW_PEER, -1)
        try:
            self._kernel.send(question)
            answer = self._kernel.recv(256)
        except OSError:
            return None
        kind, first_attribute, peer = _ANSWER.unpack_from(answer.ljust(_ANSWER.size, b"\0"))
        return peer if peer and (kind, first_attribute) == (_BY_FAMILY, _PEER) else None


def _outsiders_can_wake(
    files: dict[int, dict[str, str]], helpers: Collection[int], peer_of: Callable[[int], int | None]
) -> bool:
    """Whether anything but the family, or a socket of this process, can make a descriptor ready."""
    held = Counter(target for table in files.values() for target in table.values())
    ours = {*processes.open_files(os.getpid()).values(), *held}

    def is_internal(pid: int, fd: str, target: str) -> bool:
        if target.startswith("socket:"):
            peer = peer_of(int(target[8:-1]))
            return f"socket:[{peer}]" in ours if peer else pid in helpers
        if pid in helpers:
            return True
        if target.startswith("pipe:"):
            return held[target] > 1 or fd in ("1", "2")
        if target.startswith("/") and (os.path.isfile(link := f"/proc/{pid}/fd/{fd}") or os.path.isdir(link)):
            return True
        return bool(_SELF_CONTAINED.match(target))

    return not all(is_internal(pid, *entry) for pid in files for entry in files[pid].items())


def _catches_waking_signals(pid: int) -> bool:
    caught = _CAUGHT.search(processes.read_proc(f"{pid}/status", 1 << 16))
    return not caught or bool(int(caught[1], 16) & _WAKING_MASK)


def _expiry(pid: int, fd: str) -> float:
    found = _EXPIRY.search(processes.read_proc(f"{pid}/fdinfo/{fd}"))
    return (int(found[1]) + int(found[2]) / 1e9 or math.inf) if found else 0.0

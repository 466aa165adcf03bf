"""For how long a family of processes is sure to sleep, as far as anything that it has set going can tell.

A thread wakes at its timeout, or when a timer, another thread or another program answers it. /proc shows the
timeouts and where each descriptor leads. Whatever it does not show counts as about to wake. What comes from
outside unasked, such as a new client or a change to a watched file, is no concern: no wait rules that out.
"""

import functools
import math
import os
import re
import select
import signal
import socket
import struct
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from . import calls, processes, usage, workload

_MOST_THREADS = 64  # a browser has more, and never sleeps for long
_CAUGHT = re.compile(rb"\nSigCgt:\s*(\w+)")
_TIMER, _EXPIRY = "anon_inode:[timerfd]", re.compile(rb"it_value: \((\d+), (\d+)\)")
# Besides plain files, the descriptors through which no other program can be asked anything.
_SELF_CONTAINED = re.compile(
    r"/dev/(null|zero|u?random)$|anon_inode:\[?(event|timerfd|pidfd|signalfd|inotify)"
)
_EMULATORS_END, _PROGRAMS_END = re.compile(r"/dev/(pts/)?ptmx$"), re.compile(r"/dev/(pts/\d+|tty)$")

# A question to the kernel about one Unix socket, and the answer: see sock_diag(7).
_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST, _SHOW_PEER, _PEER, _LISTENING = 4, 20, 1, 4, 2, 10
_QUESTION, _ANSWER = struct.Struct("IHH8xB7xIIq"), struct.Struct("4xH12xB15xHI")

_Files = dict[int, dict[str, str]]  # for each process, where each of its descriptors leads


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
        self._files: _Files = {}
        self._outsiders_can_answer = False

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
            if call != "read":  # whose descriptor is judged below
                seconds = 0.0 if call == workload.SHARED_FUTEX else min(seconds, timeout)
        if any(usage.process_time(pid) != before for pid, before in ran.items()):
            return None
        files = {pid: processes.open_files(pid) for pid in pids}
        if files != self._files:
            self._files, self._outsiders_can_answer = files, self._leads_outside(files, helpers)
        if self._outsiders_can_answer or any(_may_have_an_alarm(*each) for each in files.items()):
            return Sleep(0.0, ran)
        if not _terminals_are_drained(files):
            return Sleep(0.0, ran)
        for pid, table in files.items():
            seconds = min([seconds, *(_expiry(pid, fd) for fd, target in table.items() if target == _TIMER)])
        return Sleep(seconds, ran)

    def _leads_outside(self, files: _Files, helpers: Collection[int]) -> bool:
        """Whether a descriptor leads to anything but the family, or a socket of this process."""
        held = Counter(target for table in files.values() for target in table.values())
        ours = {*processes.open_files(os.getpid()).values(), *held}
        has_terminal = any(map(_EMULATORS_END.match, held))

        def is_internal(pid: int, fd: str, target: str) -> bool:
            if target.startswith("socket:"):
                listens, peer = self._ask_about(int(target[8:-1]))
                return f"socket:[{peer}]" in ours if peer else listens or pid in helpers
            if pid in helpers or _SELF_CONTAINED.match(target):
                return True
            if target.startswith("pipe:"):
                return held[target] > 1 or fd in ("1", "2")
            if _EMULATORS_END.match(target) or _PROGRAMS_END.match(target):
                return has_terminal
            link = f"/proc/{pid}/fd/{fd}"
            return target.startswith("/") and (os.path.isfile(link) or os.path.isdir(link))

        return not all(is_internal(pid, *entry) for pid in files for entry in files[pid].items())

    @functools.cached_property
    def _kernel(self) -> socket.socket:
        return self._new_socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG)

    def _ask_about(self, inode: int) -> tuple[bool, int]:
        """Return whether a Unix socket listens, and the inode of its other end or else 0."""
        question = _QUESTION.pack(_QUESTION.size, _BY_FAMILY, _REQUEST, socket.AF_UNIX, inode, _SHOW_PEER, -1)
        try:
            self._kernel.send(question)
            answer = self._kernel.recv(256)
        except OSError:
            return False, 0
        kind, state, first_attribute, peer = _ANSWER.unpack_from(answer.ljust(_ANSWER.size, b"\0"))
        if kind != _BY_FAMILY:
            return False, 0
        return state == _LISTENING, peer if first_attribute == _PEER else 0


def _may_have_an_alarm(pid: int, files: dict[str, str]) -> bool:
    """Whether a timer may signal the process. /proc does not show when such a timer is due."""
    if processes.read_proc(f"{pid}/timers"):
        return True
    if _PROGRAMS_END.match(files.get("0", "")):  # a shell catches every signal, to tidy up its terminal
        return False
    caught = _CAUGHT.search(processes.read_proc(f"{pid}/status", 1 << 16))
    return not caught or bool(int(caught[1], 16) & 1 << signal.SIGALRM - 1)


def _terminals_are_drained(files: _Files) -> bool:
    """Whether nothing is left to read at either end of any terminal.

    A thread of the kernel carries the bytes across, while both ends may be asleep. A poll waits for that
    thread. The program's end comes first, as what arrives there is echoed.
    """
    for end in (_PROGRAMS_END, _EMULATORS_END):
        for pid, table in files.items():
            if any(_may_be_readable(pid, int(fd)) for fd, target in table.items() if end.match(target)):
                return False
    return True


def _may_be_readable(pid: int, fd: int) -> bool:
    try:
        with open(calls.pidfd_open(pid), "rb", buffering=0) as process:
            copy = calls.pidfd_getfd(process.fileno(), fd)
    except OSError:
        return True
    try:
        poll = select.poll()
        poll.register(copy, select.POLLIN)
        return bool(poll.poll(0))
    finally:
        os.close(copy)


def _expiry(pid: int, fd: str) -> float:
    found = _EXPIRY.search(processes.read_proc(f"{pid}/fdinfo/{fd}"))
    return (int(found[1]) + int(found[2]) / 1e9 or math.inf) if found else 0.0

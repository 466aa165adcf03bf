"""Finding and ending the processes of a seat. Used by the seat process, and by whoever outlives it."""

import contextlib
import fcntl
import os
import select
import signal
import struct
import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

MARKER = "SEATPROXY_SEAT"  # in the environment of every process of a seat, naming its directory
ENDED = ("Z", "X")  # the states of one that waits to be reaped, and of one that is being reaped
_GRACE_SECONDS = 2.0
_PF_EXITING = 4
_PIDFD_GET_INFO, _PIDFD_INFO_EXIT = 0xC040FF0B, 8
_PIDFD_INFO = struct.Struct("Q52xi")  # which fields are wanted or given, and the wait status


class Stat(NamedTuple):
    state: str
    parent: int
    nice: int
    started: int
    exiting: bool
    threads: int
    ticks: int
    faults: int

    @property
    def alive(self) -> bool:
        """Whether any thread still runs. `state` is only the first thread's, which others may outlive."""
        return self.state not in ENDED or self.threads > 1


def read_proc(path: str, size: int = 4096) -> bytes:
    """Read a file under /proc. The result is empty if the process is gone or is not ours to read."""
    try:
        fd = os.open(f"/proc/{path}", os.O_RDONLY)
        try:
            return os.read(fd, size)
        finally:
            os.close(fd)
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""


def stat_fields(task: int | str, size: int = 4096) -> list[bytes]:
    """Return the fields of a task's stat file that follow its name. The first is the state."""
    return read_proc(f"{task}/stat", size).rpartition(b") ")[2].split()


def stat(task: int | str) -> Stat | None:
    fields = stat_fields(task)
    if not fields:
        return None
    state, parent, flags, nice, threads, started = (fields[index] for index in (0, 1, 6, 16, 17, 19))
    exiting = bool(int(flags) & _PF_EXITING)
    ticks, faults = int(fields[11]) + int(fields[12]), int(fields[7]) + int(fields[9])
    return Stat(state.decode(), int(parent), int(nice), int(started), exiting, int(threads), ticks, faults)


def entries(path: str) -> list[str]:
    with contextlib.suppress(OSError):
        return os.listdir(f"/proc/{path}")
    return []


def is_ending(pid: int) -> bool:
    """Whether every thread is exiting. This is true before the process's sockets close."""
    threads = (stat(f"{pid}/task/{thread}") for thread in entries(f"{pid}/task"))
    return all(thread.exiting for thread in threads if thread)


def name_of(pid: int) -> str:
    return read_proc(f"{pid}/comm").decode(errors="replace").strip()


def aliases(pid: int) -> list[int]:
    """Return a process's pid here, and then its pid in each nested namespace that it is in."""
    line = read_proc(f"{pid}/status", 1 << 16).partition(b"\nNSpid:")[2].partition(b"\n")[0]
    return [int(number) for number in line.split()]


def flatpak_of(pid: int) -> bytes:
    """Return the description of the Flatpak instance that a process is in, or whose bus it filters.

    Empty if there is none, or if we are in that one too.
    """
    with contextlib.suppress(OSError):
        return its if (its := _flatpak_info(pid)) != _flatpak_info("self") else b""
    return b""


def _flatpak_info(pid: int | str) -> bytes:
    """Read a process's /.flatpak-info with care: it could be a pipe, or a link to a file of ours."""
    with contextlib.suppress(FileNotFoundError):
        fd = os.open(f"/proc/{pid}/root/.flatpak-info", os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            return os.read(fd, 1 << 16)
        finally:
            os.close(fd)
    return b""


def command_of(pid: int) -> list[str]:
    """Return a process's arguments, split at spaces too, as Chromium joins its own into one."""
    return os.fsdecode(read_proc(f"{pid}/cmdline", 1 << 16)).replace("\0", " ").split()


def open_files(pid: int) -> dict[str, str]:
    """Return what each of a process's descriptors leads to."""
    found = {}
    for fd in entries(f"{pid}/fd"):
        with contextlib.suppress(OSError):
            found[fd] = os.readlink(f"/proc/{pid}/fd/{fd}")
    return found


def listener_on(path: str) -> int | None:
    """Return the pid of the process that has bound a socket at `path`, if there is one."""
    with open("/proc/net/unix", errors="surrogateescape") as table:
        sockets = {f"socket:[{row.split()[6]}]" for row in table if row.endswith(f" {path}\n")}
    return next((pid for pid in all_pids() if sockets and sockets & {*open_files(pid).values()}), None)


def exit_status(pid: int, pidfd: int) -> int | None:
    """Return the exit status of a process that is not our child. Once reaped, that needs Linux 6.15."""
    fields = stat_fields(pid)
    if fields and fields[0].decode() in ENDED:
        return os.waitstatus_to_exitcode(int(fields[49]))
    with contextlib.suppress(OSError):
        answer = fcntl.ioctl(pidfd, _PIDFD_GET_INFO, _PIDFD_INFO.pack(_PIDFD_INFO_EXIT, 0))
        known, status = _PIDFD_INFO.unpack(answer)
        if known & _PIDFD_INFO_EXIT:
            return os.waitstatus_to_exitcode(status)
    return None


def loaded_files(pid: int) -> bytes:
    """Return a process's table of mapped files, with a path at each line's end. Empty if it has ended."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/maps", "rb") as maps:
        return maps.read()
    return b""


def all_pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def exists(pid: int) -> bool:
    return os.access(f"/proc/{pid}", os.F_OK)


def forks_so_far() -> int:
    """Return how many processes and threads the machine has started, or 0 if that is not counted."""
    return int(read_proc("stat", 1 << 20).partition(b"\nprocesses ")[2].partition(b"\n")[0] or 0)


def families(roots: Iterable[int], without: Iterable[int] = ()) -> set[int]:
    """Return the living `roots` and descendants, but not the caller or the families of `without`."""
    if not (roots := {*roots}):
        return roots
    children: dict[int, list[int]] = {}
    for pid in all_pids():
        if fields := stat_fields(pid, 128):
            children.setdefault(int(fields[1]), []).append(pid)

    def descend(joined: set[int]) -> set[int]:
        members: set[int] = set()
        while joined := joined - members:
            members |= joined
            joined = {child for pid in joined for child in children.get(pid, ())}
        return members

    members = descend(roots) - descend({*without}) - {os.getpid()}
    return {pid for pid in members if (found := stat(pid)) and found.alive}


def is_marked(pid: int, directory: str) -> bool:
    return os.fsencode(f"{MARKER}={directory}") in read_proc(f"{pid}/environ", 1 << 20).split(b"\0")


def marked(directory: str) -> set[int]:
    return {pid for pid in all_pids() if is_marked(pid, directory)}


def has_children() -> bool:
    with contextlib.suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return False


def stop_keeping_zombies() -> None:
    """Reap all children from now on, since a pid namespace cannot end while it holds a zombie."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def end(find: Callable[[], set[int]]) -> None:
    """SIGTERM what `find` finds, then SIGKILL it until it finds nothing, as it may be forking."""
    pids = find()
    _signal_and_wait(pids, (signal.SIGTERM, signal.SIGCONT))
    give_up = time.monotonic() + 5 * _GRACE_SECONDS  # on one stuck in the kernel, or that became root
    while pids and (pids := find()) and time.monotonic() < give_up:
        _signal_and_wait(pids, (signal.SIGKILL,))


def _signal_and_wait(pids: set[int], signals: tuple[int, ...]) -> None:
    for pid in pids:
        for number in signals:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)
    from .calls import pidfd_open  # ctypes would slow each one-shot command

    deadline = time.monotonic() + _GRACE_SECONDS
    for pid in pids:
        with contextlib.suppress(OSError), open(pidfd_open(pid)) as handle:
            exits = select.poll()
            exits.register(handle, select.POLLIN)
            exits.poll(max(0.0, deadline - time.monotonic()) * 1000)

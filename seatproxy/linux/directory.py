"""A seat's private directory. Its process holds a lock on it, so an unlocked one has been abandoned."""

import contextlib
import fcntl
import os
import re
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from xwayland.display import release_abandoned

from ..errors import UsageError
from . import processes

WAYLAND_SOCKET = "wayland"
CONTROL_SOCKET = "control"
SWAY_HOME = "sway"
TEMPORARY_HOME = "home"
EPISODE_HOME = "episode"
_CHILDREN = "children"
_LONGEST_PATH = 107 - len("/run/at-spi/bus_0000")  # so that a socket in it fits in sockaddr_un
_CREATION_SECONDS = 60


def _prefix() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    usable = os.path.isabs(runtime) and os.path.isdir(runtime) and os.stat(runtime).st_uid == os.geteuid()
    usable = usable and runtime.isascii()  # libraries disagree on how a D-Bus address spells anything else
    return os.path.join(runtime if usable else "/tmp", f"seatproxy-{os.geteuid()}-")


def path_of(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,31}", name):
        raise UsageError(f"{name!r} cannot name a seat. Use up to 32 letters, digits, '_', '.' and '-'.")
    return _prefix() + name


def is_ours(path: str) -> bool:
    """Whether a path is a private directory of our user. Under /tmp anyone could have made it."""
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return False
    return status.st_uid == os.geteuid() and status.st_mode == stat.S_IFDIR | 0o700


def names() -> list[str]:
    parent, prefix = os.path.split(_prefix())
    found = [name.removeprefix(prefix) for name in os.listdir(parent) if name.startswith(prefix)]
    return sorted(name for name in found if is_ours(_prefix() + name))


def open_lock(path: str) -> int:
    """Return an fd by which to lock a seat's directory. It stays that seat's when the name is reused."""
    return os.open(path, os.O_RDONLY | os.O_DIRECTORY)


def create(name: str | None = None) -> tuple[str, int, int]:
    """Make a seat's directory. Return its path, the fd that holds its lock, and one to wait for that by."""
    path = path_of(name or os.urandom(6).hex())
    if len(os.fsencode(path)) > _LONGEST_PATH:
        raise UsageError(f"{path} is too long a path for a socket. Set XDG_RUNTIME_DIR to a shorter one.")
    try:
        os.mkdir(path, 0o700)
    except FileExistsError:
        raise UsageError(
            f"There is already a seat named {name!r}. Stop it, or choose another name."
        ) from None
    with contextlib.ExitStack() as on_failure:
        on_failure.callback(os.rmdir, path)
        os.chmod(path, 0o700)
        on_failure.callback(os.close, held := open_lock(path))
        on_failure.callback(os.close, lock := open_lock(path))
        fcntl.flock(held, fcntl.LOCK_EX)
        Path(path, _CHILDREN).touch()
        on_failure.pop_all()
    return path, held, lock


def record_child(path: str, pid: int) -> None:
    """Write down a child's pid. Its environment may not show our marker, as browsers overwrite that."""
    if found := processes.stat(pid):
        with open(os.path.join(path, _CHILDREN), "a") as record:
            print(pid, found.started, file=record)


def _recorded_children(path: str) -> Iterator[int]:
    with contextlib.suppress(FileNotFoundError), open(os.path.join(path, _CHILDREN)) as record:
        for pid, _, started in (line.strip().partition(" ") for line in record):
            if (found := processes.stat(pid)) and str(found.started) == started:
                yield int(pid)


def remove(path: str, folders: Iterable[str] = ()) -> None:
    """End whatever still runs in the seat, and remove its files, and `folders` even if no link is left."""
    seen: set[tuple[int, int]] = set()  # a child stays a member when its parent dies first

    def members() -> set[int]:
        earlier = {
            pid for pid, started in seen if (found := processes.stat(pid)) and found.started == started
        }
        pids = processes.families({*processes.marked(path), *_recorded_children(path), *earlier})
        seen.update((pid, found.started) for pid in pids if (found := processes.stat(pid)))
        return pids

    processes.end(members)
    release_abandoned(Path(path))
    for folder in (*{*folders, *linked_folders(path)}, path):
        remove_tree(folder)


def linked_folders(path: str) -> list[str]:
    """Return the seat's folders that lie outside its directory."""
    links = (os.path.join(path, name) for name in (SWAY_HOME, TEMPORARY_HOME, EPISODE_HOME))
    return [os.readlink(link) for link in links if os.path.islink(link)]


def remove_tree(path: str) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if is_ours(path):  # the app left folders that are read-only, or nested too deeply for Python
        import subprocess

        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):  # neither follows a link
            with contextlib.suppress(OSError):
                subprocess.run([*command, "--", path], env={"PATH": os.defpath}, stderr=subprocess.DEVNULL)


def remove_once_unlocked(path: str, lock: int) -> None:
    """Return when an ending seat is gone: wait for it, or for a sweep that is at it, and remove the rest."""
    fcntl.flock(lock, fcntl.LOCK_EX)
    try:
        if is_there(lock):
            remove(path)
    finally:
        fcntl.flock(lock, fcntl.LOCK_UN)  # closing would not release it if we have forked


def is_there(lock: int) -> bool:
    """Whether the directory has yet to be removed. Its path cannot tell, as the name may be in use again."""
    return os.fstat(lock).st_nlink > 0


def sweep() -> None:
    """Remove the seats that have been abandoned, but for those that another sweep is removing."""
    for name in names():
        with contextlib.suppress(FileNotFoundError, BlockingIOError):
            _remove_if_abandoned(_prefix() + name)


def _remove_if_abandoned(path: str) -> None:
    lock = open_lock(path)
    try:
        being_created = not os.listdir(lock) and time.time() - os.fstat(lock).st_mtime < _CREATION_SECONDS
        if not being_created:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            remove_once_unlocked(path, lock)
    finally:
        os.close(lock)

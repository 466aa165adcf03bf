"""What a program that the calling thread started now would inherit from it."""

import contextlib
import ctypes
import itertools
import os
import re
from typing import Any

from . import processes

_STATUS = re.compile(
    rb"^(?:Umask|[UG]id|Groups|SigBlk|SigIgn|Cap|NoNewPrivs|Seccomp|Speculation|THP|Cpus_|Mems_).*",
    re.MULTILINE,
)
_FILES = ("limits", "cgroup", "oom_score_adj", "personality", "attr/current", "attr/exec")
_NAMESPACES = ("cgroup", "ipc", "mnt", "net", "pid_for_children", "time_for_children", "user", "uts")
_ENVIRON: Any = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")


def environment() -> dict[str, str]:
    """Return the C library's environment. `os.environ` misses what `os.putenv` and extensions set."""
    # No bytecode runs while the array is read, so no other thread gets to move it.
    entries: list[bytes] = list(itertools.takewhile(bool, _ENVIRON)) if _ENVIRON else []
    split = (os.fsdecode(entry).partition("=") for entry in entries)
    return {name: value for name, equals, value in split if name and equals}


def traits() -> list[object]:
    """List what a child inherits, besides environment and files. Equal lists mean equal rights."""
    found: list[object] = [*_STATUS.findall(processes.read_proc("thread-self/status", 1 << 20))]
    for name in _FILES:
        with contextlib.suppress(OSError):  # no security module is there to answer
            found.append(processes.read_proc(f"thread-self/{name}"))
    for name in _NAMESPACES:
        with contextlib.suppress(OSError):  # it has no process yet, or the kernel has none of that kind
            found.append(os.readlink(f"/proc/thread-self/ns/{name}"))
    found += os.getpriority(os.PRIO_PROCESS, 0), os.sched_getscheduler(0), os.sched_getparam(0)
    # A working directory that is closed to us can be inherited, but not entered.
    for place in ("/",) if os.access(".", os.X_OK) else ("/", "/proc/thread-self/cwd"):
        status = os.stat(place)
        found += status.st_dev, status.st_ino
    return found


def is_as_confined_as_us(pid: int) -> bool:
    """Whether a process has no more freedom than we have. Landlock would keep us from looking at it."""
    return os.access(f"/proc/{pid}/root", os.F_OK)

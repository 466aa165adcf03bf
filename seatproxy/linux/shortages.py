"""What a small machine runs out of. Each function gives a sentence to add to an error, or nothing."""

import os
import resource
import signal

_FEW_FILES = 256
_LITTLE_SHARED_MEMORY = 256 << 20


def of_files(said: object) -> str:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if "Too many open files" in str(said) or limit < _FEW_FILES:
        return f" The limit of open files is {limit}: raise it (ulimit -n, or docker run --ulimit nofile)."
    return ""


def of_shared_memory() -> str:
    shared = os.statvfs("/dev/shm") if os.path.isdir("/dev/shm") else None
    if (free := shared.f_bavail * shared.f_frsize if shared else 0) < _LITTLE_SHARED_MEMORY:
        return f" /dev/shm has only {free >> 20} MB free: enlarge it (docker run --shm-size=1g)."
    return ""


def behind(stderr: str, status: int | None = None) -> str:
    """Return a sentence for each shortage that a program's failure looks like."""
    signs = ("No space left", "shared memory", "/dev/shm")
    is_memory = status == -signal.SIGBUS or any(sign in stderr for sign in signs)
    return of_files(stderr) + (of_shared_memory() if is_memory else "")

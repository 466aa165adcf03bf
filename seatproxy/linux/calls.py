"""System calls that `os` lacks in a Python that was built for old systems, as conda's is."""

import ctypes
import fcntl
import os

# Calls this new have the same number on every architecture.
_PIDFD_SEND_SIGNAL, _PIDFD_OPEN, _PIDFD_GETFD = 424, 434, 438
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_SEAL_SHRINK, _F_SEAL_GROW = 1033, 2, 4

libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> int:
    if result < 0:
        raise OSError(number := ctypes.get_errno(), os.strerror(number))
    return result


def memfd_create(name: str, sealable: bool = False) -> int:
    return checked(libc.memfd_create(name.encode(), _MFD_CLOEXEC | _MFD_ALLOW_SEALING * sealable))


def seal_size(memfd: int) -> None:
    fcntl.fcntl(memfd, _F_ADD_SEALS, _F_SEAL_SHRINK | _F_SEAL_GROW)


def pidfd_open(pid: int) -> int:
    return checked(libc.syscall(_PIDFD_OPEN, pid, 0))


def pidfd_getfd(pidfd: int, fd: int) -> int:
    return checked(libc.syscall(_PIDFD_GETFD, pidfd, fd, 0))


def pidfd_send_signal(pidfd: int, number: int) -> None:
    checked(libc.syscall(_PIDFD_SEND_SIGNAL, pidfd, number, None, 0))

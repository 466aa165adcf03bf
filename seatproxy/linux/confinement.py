"""What confines a process: bubblewrap's namespaces, and seccomp."""

import ctypes
import errno
import fcntl
import functools
import itertools
import os
import re
import shutil
import socket
import stat
import struct
from collections.abc import Iterable
from pathlib import Path

from ..errors import Error, MissingProgram
from . import packages
from .calls import checked, libc, memfd_create

ALLOW_NAMESPACES = (
    "It needs user namespaces. Check the sysctls user.max_user_namespaces (above 0), "
    "kernel.unprivileged_userns_clone (1) and, on Ubuntu, kernel.apparmor_restrict_unprivileged_userns (0). "
    "In Docker, pass --security-opt with each of seccomp=unconfined, apparmor=unconfined and "
    "systempaths=unconfined."
)

_FLAGS = (
    *("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-net"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"),
)
_NS_GET_USERNS = 0xB701
_MOUNT_SETATTR, _AT_FDCWD, _MOUNT_ATTR_RDONLY = 442, -100, 1
_NAMESPACES = 0x7C020000  # mount, UTS, IPC, user, pid and network
_PR_SET_DUMPABLE, _PR_CAPBSET_DROP, _PR_SET_NO_NEW_PRIVS = 4, 24, 38
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 1, 8, 32
_ALLOW, _FAIL_WITH, _NOTIFY = 0x7FFF0000, 0x50000, 0x7FC00000
_EQUALS, _EXCEEDS = 4, 6

_REFUSED_CALLS = (
    *("add_key", "keyctl", "request_key", "syslog"),  # no namespace hides the kernel's keyrings and log
    *("bpf", "io_uring_setup", "perf_event_open", "userfaultfd"),  # much of the kernel, of no use to an app
)
# Others, such as Bluetooth and a virtual machine's sockets to its host, may ignore a network namespace.
_NETWORK_FAMILIES = (socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)
_FAMILIES = (socket.AF_UNIX, *_NETWORK_FAMILIES)

# A call's name, what is done with it, and optionally a comparison and a value for its first argument
_Rule = tuple[str, int, tuple[int, int] | None]


def bubblewrap() -> list[str]:
    """Return the start of bubblewrap's command line."""
    if not (program := shutil.which("bwrap")):
        raise MissingProgram(
            "A sandbox needs bubblewrap, and bwrap is not on PATH. "
            f"Install it ({packages.advice('bubblewrap')})."
        )
    return [program, *_FLAGS]


def call_filter() -> bytes:
    """The seccomp program of every sandbox. It also ends a program built for another architecture."""
    rules: list[_Rule] = [(name, _FAIL_WITH | errno.ENOSYS, None) for name in _REFUSED_CALLS]
    others = [(_EQUALS, family) for family in range(max(_FAMILIES)) if family not in _FAMILIES]
    for other in *others, (_EXCEEDS, max(_FAMILIES)):
        rules += [(name, _FAIL_WITH | errno.EAFNOSUPPORT, other) for name in ("socket", "socketpair")]
    return _compile(rules)


def network_filter() -> bytes:
    """The seccomp program for `hand_over_calls`. It picks out the calls that make a network socket."""
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (5, 19):
        raise Error(
            f"A sandbox with the network needs Linux 5.19, and this is {os.uname().release}. Use a newer "
            "kernel, or leave the network off."
        )
    return _compile(("socket", _NOTIFY, (_EQUALS, family)) for family in _NETWORK_FAMILIES)


@functools.cache
def _libseccomp() -> ctypes.CDLL:
    try:
        return ctypes.CDLL("libseccomp.so.2")
    except OSError as error:
        raise MissingProgram(
            f"A sandbox needs libseccomp: {error}. Install it ({packages.advice('libseccomp2')})."
        ) from None


def _compile(rules: Iterable[_Rule]) -> bytes:
    seccomp = _libseccomp()
    seccomp.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(seccomp.seccomp_init(_ALLOW))
    with open(memfd_create("filter"), "rb") as program:
        for name, action, comparison in rules:
            number = seccomp.seccomp_syscall_resolve_name(name.encode())
            condition = struct.pack("IIQQ", 0, *comparison, 0) if comparison else None
            if failure := seccomp.seccomp_rule_add_array(context, action, number, bool(condition), condition):
                raise OSError(-failure, f"libseccomp cannot filter {name}")
        if failure := seccomp.seccomp_export_bpf(context, program.fileno()):
            raise OSError(-failure, "libseccomp gave no filter")
        seccomp.seccomp_release(context)
        program.seek(0)
        return program.read()


def join(pidfd: int) -> None:
    """Enter that process's namespaces. The caller has one thread, and only its children get the new pids."""
    _prctl(_PR_SET_DUMPABLE, 0)  # until an exec, nothing there may read our memory or take our files
    checked(libc.setns(pidfd, _NAMESPACES))


def forbid_mount_namespaces(pid: int) -> None:
    """Keep all in that process's user namespace from making a mount namespace. The caller stays inside."""
    with open(f"/proc/{pid}/ns/user") as users:
        checked(libc.setns(users.fileno(), 0))
    Path("/proc/sys/user/max_mnt_namespaces").write_bytes(b"0")


def protect_devices(pid: int) -> None:
    """Keep root from changing the modes of the devices in that process's /dev. The caller stays inside.

    bubblewrap cannot make a device's mount read-only without also turning the device off.
    """
    with open(f"/proc/{pid}/ns/mnt") as mounts:
        checked(libc.setns(fcntl.ioctl(mounts, _NS_GET_USERNS), 0))
        checked(libc.setns(mounts.fileno(), 0))
    change = struct.pack("4Q", _MOUNT_ATTR_RDONLY, 0, 0, 0)
    for entry in os.scandir(b"/dev"):
        if stat.S_ISCHR(entry.stat(follow_symlinks=False).st_mode):
            size = ctypes.c_size_t(len(change))
            checked(libc.syscall(_MOUNT_SETATTR, _AT_FDCWD, entry.path, 0, change, size))


def give_up_privileges(calls: bytes) -> None:
    """Apply that seccomp program, and see that no exec gives a capability, even to root."""
    for capability in itertools.count():
        try:
            _prctl(_PR_CAPBSET_DROP, capability)
        except OSError as error:
            if error.errno == errno.EINVAL:  # past the last
                break
            raise
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _install(calls, 0)


def hand_over_calls(calls: bytes) -> int:
    """Apply that seccomp program, and return the descriptor on which its calls wait for an answer."""
    return _install(calls, _NEW_LISTENER | _WAIT_KILLABLE_RECV)


def _install(calls: bytes, flags: int) -> int:
    code = ctypes.create_string_buffer(calls)
    program = struct.pack("HP", len(calls) // 8, ctypes.addressof(code))
    number = _libseccomp().seccomp_syscall_resolve_name(b"seccomp")
    return checked(libc.syscall(number, _SET_MODE_FILTER, flags, program))


def _prctl(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))

"""What a sandbox sees of the machine: its files, each at the path that it has outside, and its variables."""

import contextlib
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath

from ...errors import UsageError
from ...linux import directory
from ...protocol.startup import Plan

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/gnu/store"),
    *("/sys/devices/system/cpu", "/var/cache/fontconfig", "/var/spool/libreoffice"),
    *(f"/var/lib/{name}" for name in ("aspell", "dictionaries-common", "emacsen-common", "ghostscript")),
    *(f"/var/lib/{name}" for name in ("ca-certificates", "libreoffice", "texmf", "vim", "xml-core")),
)
_SCRATCH = ("/tmp", "/var/tmp")
_INHERITED = ("PATH", "LANG", "LANGUAGE", "TZ", "SHELL")
_USER, _ID_FOR_ROOT = "user", 1000
_X_SOCKETS = "/tmp/.X11-unix"

X_SOCKET = "x11"  # in the seat's directory


def inherited() -> dict[str, str]:
    """Any other variable may hold a secret."""
    kept = {name: value for name, value in os.environ.items() if name in _INHERITED or name.startswith("LC_")}
    return kept | {"USER": _USER, "LOGNAME": _USER}


def identity() -> tuple[int, int]:
    """The uid and gid inside. Root passes for another: apps refuse root, or expect its privileges."""
    return (os.geteuid(), os.getegid()) if os.geteuid() else (_ID_FOR_ROOT, _ID_FOR_ROOT)


def mounts(plan: Plan, home: str, env: Mapping[str, str]) -> list[str]:
    """bubblewrap's arguments. A later mount covers an earlier one."""
    assert plan.sandbox
    seat, words = plan.directory, ["--proc", "/proc", "--dev", "/dev"]
    for path in _owned_in_proc():
        words += ["--ro-bind", path, path]
    for path in _SYSTEM:
        words += (
            ["--symlink", os.readlink(path), path] if os.path.islink(path) else ["--ro-bind-try", path, path]
        )
    hidden = set(_hidden_in_the_system(seat))
    for path in sorted(hidden):
        words += ["--tmpfs", path] if os.path.isdir(path) else ["--ro-bind", os.devnull, path]
    for path in _SCRATCH:
        words += ["--perms", "1777", "--tmpfs", path]
    if plan.sandbox["network"] and not within(resolver := os.path.realpath("/etc/resolv.conf"), _SYSTEM):
        words += ["--ro-bind-try", resolver, resolver]
    words += ["--ro-bind", _passwd(seat, home), "/etc/passwd"]

    writable = [home, *plan.sandbox["writable"]]
    shared = dict.fromkeys(writable, "--bind") | dict.fromkeys(plan.sandbox["read_only"], "--ro-bind")
    for path in sorted(shared):  # a folder comes before those in it
        _check_share(path, seat, writable)
        words += [shared[path], path, path]

    words += ["--perms", "0700", "--dir", seat, "--bind", f"{seat}/run", f"{seat}/run"]
    for path in filter(None, (f"{seat}/bus", f"{seat}/{directory.WAYLAND_SOCKET}", env.get("XAUTHORITY"))):
        words += ["--ro-bind", path, path]
    if display := env.get("DISPLAY"):
        words += ["--ro-bind", f"{seat}/{X_SOCKET}", f"{_X_SOCKETS}/X{display.removeprefix(':')}"]
    for path in ["/", *filter(os.path.isdir, hidden - shared.keys())]:
        words += ["--remount-ro", path]
    return words


def shows(path: str, shared: list[str]) -> bool:
    """Whether that path, and what it links to, are the same inside."""
    folders = [*_SYSTEM, *shared]
    real = os.path.realpath
    return within(os.path.normpath(path), folders) and within(real(path), map(real, folders))


def _check_share(path: str, seat: str, writable: list[str]) -> None:
    """A socket can be connected to even in a read-only folder."""
    if not os.path.exists(path):
        raise UsageError(f"{path} cannot be shared with the sandbox: it does not exist.")
    real, seats = os.path.realpath(path), os.path.realpath(os.path.dirname(seat))
    runtime = os.path.realpath(os.environ.get("XDG_RUNTIME_DIR") or "/tmp")
    with_sockets = (seats, runtime, _X_SOCKETS, f"/run/user/{os.geteuid()}", "/dev")
    if (
        any(within(each, [real]) for each in with_sockets)
        or real.startswith(os.path.join(seats, f"seatproxy-{os.geteuid()}-"))
        or within(real, ["/proc"])
    ):
        raise UsageError(
            f"{path} cannot be shared with the sandbox: it leads to the desktop, to seats or to other "
            "processes. Name the folders in it that the app needs."
        )
    for folder in writable:
        if within(path, [folder]) and not within(real, [os.path.realpath(folder)]):
            raise UsageError(
                f"{path} cannot be shared with the sandbox: it is a link out of {folder}, where an app may "
                f"have put it. If you mean {real}, name that."
            )


def _hidden_in_the_system(seat: str) -> Iterator[str]:
    """The person's folders, should they lie there, and the secrets that root could read as their owner."""
    for path in (os.path.expanduser("~"), os.environ.get("XDG_RUNTIME_DIR"), os.path.dirname(seat)):
        real = os.path.realpath(path or "/")
        if within(os.path.dirname(real), _SYSTEM) and is_ours(real):
            yield real
    if is_ours("/etc"):
        yield from _private_under("/etc")


def _owned_in_proc() -> list[str]:
    """Root needs no capability to change these, such as the program that the kernel runs on a crash."""
    entries = os.scandir("/proc") if is_ours("/proc/sys") else ()
    return [entry.path for entry in entries if not (entry.name.isdigit() or entry.is_symlink())]


def is_ours(path: str) -> bool:
    return os.path.exists(path) and os.stat(path).st_uid == os.geteuid()


def _private_under(folder: str) -> Iterator[str]:
    for entry in [entry for entry in os.scandir(folder) if not entry.is_symlink()]:
        with contextlib.suppress(FileNotFoundError):
            if not entry.stat().st_mode & stat.S_IROTH:
                yield entry.path
            elif entry.is_dir():
                yield from _private_under(entry.path)


def _passwd(seat: str, home: str) -> str:
    """With the sandbox's home, where the machine's would name the person's."""
    uid, gid = identity()
    listed_home = "/tmp" if set(home) & set(":\n") else home
    with open(path := f"{seat}/passwd", "wb") as file:
        file.write(os.fsencode(f"{_USER}:x:{uid}:{gid}::{listed_home}:/bin/sh\n"))
    return path


def within(path: str, folders: Iterable[str]) -> bool:
    return any(map(PurePath(path).is_relative_to, folders))

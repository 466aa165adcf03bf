"""What a sandbox sees of the machine: its files, each at the path that it has outside, and its variables."""

import contextlib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath

from ...errors import UsageError
from ...linux import directory
from ...protocol.startup import Plan
from ..desktop import opener

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/nix/store", "/gnu/store"),
    *("/sys/devices/system/cpu", "/var/cache/fontconfig", "/var/spool/libreoffice"),
    *(f"/var/lib/{name}" for name in ("aspell", "dictionaries-common", "emacsen-common", "ghostscript")),
    *(f"/var/lib/{name}" for name in ("ca-certificates", "libreoffice", "texmf", "vim", "xml-core")),
)
# An app's own sandbox, such as that of its web pages, starts only if it finds these to share.
_EMPTY = ("/sys/block", "/sys/bus", "/sys/class", "/sys/dev")
_SCRATCH = ("/tmp", "/var/tmp")
_INHERITED = ("PATH", "LANG", "LANGUAGE", "TZ", "SHELL")
_USER, _ID_FOR_ROOT = "user", 1000
_X_SOCKETS = "/tmp/.X11-unix"

X_SOCKET = "x11"  # in the seat's directory


def inherited() -> dict[str, str]:
    """The variables that a sandbox gets from ours. Any other may hold a secret."""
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
    sealed = {"/", *hidden}  # they become read-only once all mount points have been made in them
    if is_ours("/etc"):  # a mount over each secret would miss a later one, and fall off a replaced one
        _copy_public("/etc", f"{seat}/etc")
        words += ["--bind", f"{seat}/etc", "/etc"]
        sealed.add("/etc")
    for path in sorted(hidden):
        words += ["--tmpfs", path]
    words += ["--ro-bind", opener.FOLDER, opener.IN_A_SANDBOX]
    for path in _EMPTY:
        words += ["--dir", path]
    for path in _SCRATCH:
        words += ["--perms", "1777", "--tmpfs", path]
    if plan.sandbox["network"] and not within(resolver := os.path.realpath("/etc/resolv.conf"), _SYSTEM):
        words += ["--ro-bind-try", resolver, resolver]
    words += ["--ro-bind", _passwd(seat, plan.sandbox["home_at"] or home), "/etc/passwd"]

    writable = [home, *plan.sandbox["writable"]]
    shared = dict.fromkeys(writable, "--bind") | dict.fromkeys(plan.sandbox["read_only"], "--ro-bind")
    for path in shared:
        _check_share(path, seat, writable, read_only=path in plan.sandbox["read_only"])
    sources = {}
    for folder, path, source in read_only_in_writable(plan, home):
        shared[path], sources[path] = "--ro-bind", source
        # A mount point cannot be renamed, so each folder on the way becomes one. The mount of `folder` then
        # covers these, which lets files be moved between them.
        for parent in reversed(PurePath(path).parents):
            if parent.is_relative_to(folder):
                words += ["--bind", str(parent), str(parent)]
    if home_at := plan.sandbox["home_at"]:
        if sources or any(within(path, [home_at]) for path in shared if path != home):
            raise UsageError(
                f"With home_at, no share may be in {home_at}, or read-only in a writable folder."
            )
        words += ["--bind", home, home_at]
    for path in sorted(shared):  # a folder comes before those in it
        words += [shared[path], sources.get(path, path), path]

    words += ["--perms", "0700", "--dir", seat, "--bind", f"{seat}/run", f"{seat}/run"]
    for path in filter(None, (f"{seat}/bus", f"{seat}/{directory.WAYLAND_SOCKET}", env.get("XAUTHORITY"))):
        words += ["--ro-bind", path, path]
    if display := env.get("DISPLAY"):
        words += ["--ro-bind", f"{seat}/{X_SOCKET}", f"{_X_SOCKETS}/X{display.removeprefix(':')}"]
    for path in sealed - shared.keys():
        words += ["--remount-ro", path]
    return words


def read_only_in_writable(plan: Plan, home: str) -> list[tuple[str, str, str]]:
    """Each read-only share that lies in a writable folder: the folder, its path there, and its real path.

    Through a link, the folder may have been shared by another name than that in the share's own path.
    """
    assert plan.sandbox
    return [
        (folder, str(PurePath(folder, os.path.relpath(real, os.path.realpath(folder)))), real)
        for folder in (home, *plan.sandbox["writable"])
        for real in map(os.path.realpath, plan.sandbox["read_only"])
        if within(real, [os.path.realpath(folder)])
    ]


def shows(path: str, shared: list[str]) -> bool:
    """Whether that path, and what it links to, are the same inside."""
    folders = [*_SYSTEM, *shared]
    real = os.path.realpath
    return within(os.path.normpath(path), folders) and within(real(path), map(real, folders))


def _check_share(path: str, seat: str, writable: list[str], *, read_only: bool) -> None:
    """Raise if sharing the path would give more than it seems to. A read-only socket can still be used."""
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
    if read_only:
        for link in filter(os.path.islink, [PurePath(path), *PurePath(path).parents]):
            if within(os.path.realpath(link.parent), map(os.path.realpath, writable)):
                raise UsageError(
                    f"{path} cannot be kept read-only: the app could replace the link {link}. Name {real}."
                )


def _hidden_in_the_system(seat: str) -> Iterator[str]:
    """The person's folders that lie in the system's."""
    for path in (os.path.expanduser("~"), os.environ.get("XDG_RUNTIME_DIR"), os.path.dirname(seat)):
        real = os.path.realpath(path or "/")
        if within(os.path.dirname(real), _SYSTEM) and is_ours(real) and os.path.isdir(real):
            yield real


def _owned_in_proc() -> list[str]:
    """What root could change in /proc with no capability, such as the program that is run on a crash."""
    entries = os.scandir("/proc") if is_ours("/proc/sys") else ()
    return [entry.path for entry in entries if not (entry.name.isdigit() or entry.is_symlink())]


def is_ours(path: str) -> bool:
    return os.path.exists(path) and os.stat(path).st_uid == os.geteuid()


def _copy_public(folder: str, copy: str) -> None:
    """Copy what every user may read in a folder."""
    os.mkdir(copy)
    for entry in list(os.scandir(folder)):
        target = f"{copy}/{entry.name}"
        with contextlib.suppress(FileNotFoundError, PermissionError):
            if entry.is_symlink():
                os.symlink(os.readlink(entry), target)
            elif entry.is_dir():
                if entry.stat().st_mode & stat.S_IROTH and entry.stat().st_mode & stat.S_IXOTH:
                    _copy_public(entry.path, target)
            elif entry.is_file():
                with open(entry, "rb", buffering=0) as source:  # first, as it may be replaced at any time
                    if (mode := os.fstat(source.fileno()).st_mode) & stat.S_IROTH:
                        with open(os.open(target, os.O_WRONLY | os.O_CREAT, mode & 0o777), "wb") as file:
                            shutil.copyfileobj(source, file)


def _passwd(seat: str, home: str) -> str:
    """Write a passwd file that names the sandbox's home and not the person's, and return its path."""
    uid, gid = identity()
    listed_home = "/tmp" if set(home) & set(":\n") else home
    with open(path := f"{seat}/passwd", "wb") as file:
        file.write(os.fsencode(f"{_USER}:x:{uid}:{gid}::{listed_home}:/bin/sh\n"))
    return path


def within(path: str, folders: Iterable[str]) -> bool:
    return any(map(PurePath(path).is_relative_to, folders))

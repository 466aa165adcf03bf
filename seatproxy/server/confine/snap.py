"""What `snap run` will start, and the only places where a confined snap can reach a seat.

AppArmor judges a socket by the path that it was bound to, so a link to one of the seat's would be denied.
A snap may use `wayland-` and a digit in /run/user/UID, and anything in its own folder there.
"""

import contextlib
import glob
import os
import pwd
import re
from collections.abc import Iterator
from typing import NamedTuple

from ...linux import processes
from .commands import Invocation

_MOUNTS = ("/snap", "/var/lib/snapd/snap")
_APP = re.compile(r"([a-z0-9][a-z0-9-]*(?:_[a-z0-9]+)?)(?:\.[A-Za-z0-9-]+)?")
_CLASSIC = re.compile(r"""^confinement:\s*["']?classic\b""", re.MULTILINE)
_MOST_LINKS = 8


class Snap(NamedTuple):
    name: str
    confined: bool

    @property
    def data(self) -> str:
        """The folder that holds its settings."""
        return f"{home()}/snap/{self.name}"

    @property
    def runtime(self) -> str:
        """Its XDG_RUNTIME_DIR, which all its instances share."""
        return f"{user_runtime()}/snap.{self.name}"

    def instances(self) -> Iterator[int]:
        mark = f"SNAP_INSTANCE_NAME={self.name}".encode()
        for pid in processes.all_pids():
            if mark in processes.read_proc(f"{pid}/environ", 1 << 20).split(b"\0"):
                yield pid


def recognise(run: Invocation) -> Snap | None:
    if not (path := run.path):
        return None
    if run.names[0] == "snap":  # an option's value may stand before the app's name
        words = [word for word in run.words[1:] if not word.startswith("-")]
        words = words[1:] if words[:1] == ["run"] else []
    else:
        words = [_launcher(path)]
    mounts = os.path.dirname(os.path.dirname(path)), *_MOUNTS
    for app in filter(None, map(_APP.fullmatch, words)):
        for folder in (f"{mount}/{app[1]}" for mount in mounts):
            if glob.glob(f"{glob.escape(folder)}/*/meta/snap.yaml"):  # other programs are called snap too
                return Snap(app[1], not _is_classic(folder))
    return None


def home() -> str:
    """snapd takes it from the passwd file, whatever HOME says."""
    with contextlib.suppress(KeyError):
        return pwd.getpwuid(os.geteuid()).pw_dir
    return os.path.expanduser("~")


def user_runtime() -> str:
    """snapd takes no notice of XDG_RUNTIME_DIR."""
    return f"/run/user/{os.geteuid()}"


def _launcher(path: str) -> str:
    """The name of the link to `snap` that the path is, or leads to as an alias does. Empty if there is none.

    `snap` may itself be a link, to snapd.
    """
    with contextlib.suppress(OSError):
        for _ in range(_MOST_LINKS):
            target = os.path.join(os.path.dirname(path), os.readlink(path))
            if os.path.basename(target) == "snap":
                return os.path.basename(path)
            path = target
    return ""


def _is_classic(folder: str) -> bool:
    with contextlib.suppress(OSError), open(f"{folder}/current/meta/snap.yaml", errors="replace") as file:
        return bool(_CLASSIC.search(file.read()))
    return False

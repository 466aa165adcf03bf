"""Refuses the snaps that cannot run on a seat.

AppArmor lets a confined snap use only the desktop's sockets, and snapd gives it the person's own profile
whatever HOME says. A classic snap has no confinement, and runs as any other program does.
"""

import contextlib
import glob
import os
import re
from typing import NamedTuple

from ...errors import Refused
from .commands import Invocation, innermost

_MOUNTS = ("/snap", "/var/lib/snapd/snap")
_APP = re.compile(r"([a-z0-9][a-z0-9-]*(?:_[a-z0-9]+)?)(?:\.[A-Za-z0-9-]+)?")
_CLASSIC = re.compile(r"""^confinement:\s*["']?classic\b""", re.MULTILINE)
_MOST_LINKS = 8


class Snap(NamedTuple):
    name: str
    confined: bool


def check(command: Invocation) -> None:
    """Raise if the command runs a snap that cannot reach the seat, or that would harm the desktop's snaps."""
    for run, app in innermost(command, recognise):
        if app.confined:
            raise Refused(
                f"{command.words[0]} was not started: it runs the confined snap {app.name}, which can reach "
                "only your desktop and your own profile. Launch a build that is not a snap: a .deb, a "
                "Flatpak or the maker's archive. For a browser, Mozilla's own Firefox and Google Chrome do."
            )
        if run.env.get("XAUTHORITY", "").startswith("/tmp/") and os.path.isdir(f"/run/user/{os.geteuid()}"):
            raise Refused(
                f"The snap {app.name} was not started: the seat's X11 cookie lies in /tmp, so snapd would "
                f"copy it over that of the desktop's snaps. Set XDG_RUNTIME_DIR=/run/user/{os.geteuid()}."
            )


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

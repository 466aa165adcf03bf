"""What `flatpak run` will start, and where that app keeps its files.

Flatpak mounts whichever sockets our variables name, so they need no other name or place.
"""

import contextlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ...errors import Refused
from ...linux import processes
from .commands import Invocation

ACCESSIBILITY_BUS = "unix:path=/run/flatpak/at-spi-bus"  # as the app sees it

_REF = re.compile(r"(?:app/|runtime/)?([A-Za-z_][\w-]*(?:\.[\w-]+){2,})(?:/.*)?")


class Flatpak(NamedTuple):
    name: str
    data: str  # the folder that holds its settings
    position: int  # of its name in the command. Flatpak's options come before, and the app's arguments after


def recognise(run: Invocation) -> Flatpak | None:
    words = [word for word in run.words[1:] if not word.startswith("-")]  # an option's value follows its "="
    if "flatpak" in run.names and words[:1] == ["run"] and words[1:] and (ref := _REF.fullmatch(words[1])):
        return Flatpak(ref[1], f"{all_data(run.env)}/{ref[1]}", run.words.index(ref[0]))
    return None


def check_sees(pid: int, paths: Iterable[str]) -> None:
    """Raise if that process is in a Flatpak which does not see one of the files, or a link on the way."""
    if not (name := _field(pid, "name")):
        return
    for path in (each for given in paths for each in (given, os.path.realpath(given))):
        with contextlib.suppress(OSError):
            if os.path.samefile(path, f"/proc/{pid}/root{path}"):
                continue
        raise Refused(f"The Flatpak {name} was not given the file: {hidden_file_advice(path)}")


def hidden_file_advice(path: str) -> str:
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    return (
        f"its sandbox does not show {path}, so what it saved there would be lost. Grant the folder: "
        f"flatpak run --filesystem={shlex.quote(folder)}"
    )


def all_data(env: Mapping[str, str]) -> str:
    return f"{env.get('HOME') or os.path.expanduser('~')}/.var/app"


def installation(env: Mapping[str, str | None]) -> dict[str, str]:
    """The variable that keeps the person's `--user` apps in reach from a home that has none."""
    own, given = _user_installation(os.environ), _user_installation(env)
    if "FLATPAK_USER_DIR" in env or os.path.isdir(f"{given}/app") or not os.path.isdir(f"{own}/app"):
        return {}
    return {"FLATPAK_USER_DIR": own}


def _user_installation(env: Mapping[str, str | None]) -> str:
    data = env.get("XDG_DATA_HOME") or f"{env.get('HOME') or os.path.expanduser('~')}/.local/share"
    return f"{data}/flatpak"


def behind(proxy: int) -> Iterator[int]:
    """The processes of the Flatpak whose bus that proxy filters."""
    if instance := processes.flatpak_of(proxy):
        nested = (pid for pid in processes.all_pids() if processes.aliases(pid)[1:])
        yield from (pid for pid in nested if processes.flatpak_of(pid) == instance)


def runtime_of(pid: int, hosts: str) -> tuple[str, str] | None:
    """Where its sandbox's XDG_RUNTIME_DIR lies in that of the host, and its path inside."""
    name = _field(pid, "name")
    return (f"{hosts}/.flatpak/{name}/xdg-run", f"/run/user/{os.getuid()}") if name else None


def _field(pid: int, key: str) -> str:
    found = re.search(f"^{key}=(.*)", os.fsdecode(processes.flatpak_of(pid)), re.MULTILINE)
    return found[1] if found else ""


def outer_pid(data: str, inner: int) -> int:
    """The pid outside for a pid inside the instance whose settings are in `data`. 0 if there is none."""
    for pid in processes.all_pids():
        with contextlib.suppress(OSError):
            if inner in processes.aliases(pid)[1:] and os.path.samefile(_field(pid, "instance-path"), data):
                return pid
    return 0

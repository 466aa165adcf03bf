"""What `flatpak run` will start, and where that app keeps its files.

Flatpak mounts whichever sockets our variables name, so they need no other name or place.
"""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

from ...linux import processes
from .commands import Invocation

ACCESSIBILITY_BUS = "unix:path=/run/flatpak/at-spi-bus"  # as the app sees it

_REF = re.compile(r"(?:app/|runtime/)?([A-Za-z_][\w-]*(?:\.[\w-]+){2,})(?:/.*)?")


class Flatpak(NamedTuple):
    name: str
    data: str  # the folder that holds its settings


def recognise(run: Invocation) -> Flatpak | None:
    words = [word for word in run.words[1:] if not word.startswith("-")]  # an option's value follows its "="
    if "flatpak" in run.names and words[:1] == ["run"] and words[1:] and (ref := _REF.fullmatch(words[1])):
        return Flatpak(ref[1], f"{all_data(run.env)}/{ref[1]}")
    return None


def hidden_files(run: Invocation, app: Flatpak) -> Iterator[str]:
    """Those between `@@` marks, as in a .desktop file, that only the desktop's portal could pass in."""
    if "--file-forwarding" not in run.words or run.option("filesystem"):
        return
    mark = None
    for word in run.words:
        if word in ("@@", "@@u"):
            mark = None if mark and word == "@@" else word
        elif mark:
            if mark == "@@u" and word.startswith("file:"):
                word = os.fsdecode(unquote_to_bytes(re.sub("^file:(//[^/]*)?", "", word)))
            path = os.path.abspath(os.path.join(run.cwd, word))
            question = [run.path or "flatpak", "info", f"--file-access={path}", app.name]
            if os.path.exists(path) and _answer(question, run.env) == b"hidden":
                yield path


def _answer(command: list[str], env: Mapping[str, str]) -> bytes:
    return subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True).stdout.strip()


def all_data(env: Mapping[str, str]) -> str:
    return f"{env.get('HOME') or os.path.expanduser('~')}/.var/app"


def installation(env: Mapping[str, str | None]) -> dict[str, str]:
    """Apps installed for one user lie in the home. They stay in reach from a home that has none."""
    own, given = _user_installation(os.environ), _user_installation(env)
    if "FLATPAK_USER_DIR" in env or os.path.isdir(f"{given}/app") or not os.path.isdir(f"{own}/app"):
        return {}
    return {"FLATPAK_USER_DIR": own}


def _user_installation(env: Mapping[str, str | None]) -> str:
    data = env.get("XDG_DATA_HOME") or f"{env.get('HOME') or os.path.expanduser('~')}/.local/share"
    return f"{data}/flatpak"


def behind(proxy: int) -> Iterator[int]:
    """The processes in the sandbox whose bus that one filters."""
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
    """Ours for a pid in the namespace of an instance that has those settings. 0 if there is none."""
    for pid in processes.all_pids():
        with contextlib.suppress(OSError):
            if inner in processes.aliases(pid)[1:] and os.path.samefile(_field(pid, "instance-path"), data):
                return pid
    return 0

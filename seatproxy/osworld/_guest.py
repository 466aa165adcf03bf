"""The guest: a sandboxed seat with a desktop, and what OSWorld can have done there."""

import contextlib
import os
import re
import shlex
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ..client.config import Sandbox
from ..client.frame import Frame
from ..client.handles import client_of
from ..client.launch import Seat
from ..errors import Error, Timeout
from ..protocol.requests import WaitIdle
from . import _image, _needs, _ports
from ._needs import Unsupported

HOME = "/home/user"

_ENVIRONMENT = {
    "PATH": f"{HOME}/.local/bin:{_needs.PATH}",
    "PYTHONPATH": f"{HOME}/{_image.PACKAGES_AT}",
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "LANGUAGE": "en_US",
    "LC_ALL": None,
    "SAL_USE_VCLPLUGIN": "gtk3",
}
_PROXY_PORT = 3128
_PROXY = dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{_PROXY_PORT}")
_BUS_OF_THE_VM = "unix:path=/run/user/1000/bus"
# Tasks know windows by their titles and classes in the virtual machine, which differ from Debian's.
_NAMES_IN_THE_VM = {"—": "-", "Chromium$": "Google Chrome", "(?<=thunderbird)-(default|esr)$": ""}
_WITHOUT_A_WINDOW = {"socat"}
_NOT_FOUND = re.compile(rb"([^\s:]+): (?:command )?not found$", re.MULTILINE)

_COMMAND_SECONDS = 120  # as in the virtual machine
_START_SECONDS = 120
_WORK_SECONDS = 30  # after which an app that has not come to rest is taken to be playing something
_PICTURE_SECONDS = 8  # OSWorld waits 10 for a screenshot
_LOOK_SECONDS = 0.1


class XWindow(NamedTuple):
    id: str
    width: int
    height: int
    classes: str
    title: str


class Guest:
    def __init__(self, size: tuple[int, int], network: bool, trace: str | os.PathLike[str] | None) -> None:
        _needs.check_machine()
        self.size = size
        self.faults: list[Error] = []
        """What went wrong that OSWorld would only log, and that leaves a score without meaning."""
        self.action_error: str | None = None
        """Why the agent's last action failed, which OSWorld does not tell either."""
        self.is_being_set_up = False
        self._is_playing = False
        with contextlib.ExitStack() as self.closing:
            shared = [self.closing.enter_context(_ports.web_proxy())] if network else []
            sandbox = Sandbox(home_at=HOME, read_only=shared)
            env = _ENVIRONMENT | (_PROXY | {"no_proxy": "localhost,127.0.0.1"} if network else {})
            self._seat = self.closing.enter_context(
                Seat(x11_screen=size, sandbox=sandbox, env=env, trace=trace, timeout=_START_SECONDS)
            )
            self.app = self._seat.wait_for_app(needs_window=False)
            self._check(self._seat.run(["tar", "--extract", "--no-same-owner"], input=_image.archive()))
            self._seat.start(["start-desktop"])
            for proxy in shared:
                self._seat.start(["socat", f"TCP4-LISTEN:{_PROXY_PORT},fork", f"UNIX-CONNECT:{proxy}"])
            self.closing = self.closing.pop_all()

    def stop(self) -> None:
        self.closing.close()

    def raise_faults(self) -> None:
        faults, self.faults = self.faults, []
        if faults:
            raise faults[0]

    # Commands

    def execute(
        self, command: str | Sequence[str], *, shell: bool = False, timeout: float = _COMMAND_SECONDS
    ) -> subprocess.CompletedProcess[bytes]:
        return self._seat.run(_words(command, shell), timeout=timeout)

    def act(
        self, command: str | Sequence[str], *, shell: bool = False, timeout: float = _COMMAND_SECONDS
    ) -> subprocess.CompletedProcess[bytes]:
        """Run a command that may send input, and wait until the apps have dealt with that."""
        done = self.execute(command, shell=shell, timeout=timeout)
        if not self._is_playing:
            self.rest()  # here, as OSWorld gives an action much more time than a screenshot
        return done

    def prepare(self, command: str | Sequence[str], *, shell: bool) -> subprocess.CompletedProcess[bytes]:
        """Run a step of a task's set-up, or of its scoring, between two moments of rest."""
        self.rest()
        done = self.execute(command, shell=shell)
        self.note_missing_program(done)
        if done.returncode and self.is_being_set_up and not _may_fail(done.args):
            self.faults.append(Error(f"A step of the set-up failed. {_failure(done)}"))
        self.rest()
        return done

    def note_missing_program(self, done: subprocess.CompletedProcess[bytes]) -> None:
        if found := _NOT_FOUND.search(done.stderr):
            name = found[1].decode(errors="replace")
            self.faults.append(Unsupported(f"The task needs {name!r}, a program that is not installed."))

    def launch(self, command: str | Sequence[str], *, shell: bool = False) -> None:
        """Start a program, and return once it has shown a window and come to rest, or has ended."""
        self.rest()
        words, before = _words(command, shell), self._titles()
        process = self._seat.start(words)
        if words[0] in _WITHOUT_A_WINDOW:
            return
        self._wait_until(
            lambda: self._titles() - before or process.poll() is not None, f"{words[0]} to start"
        )
        self.rest()
        if (status := process.poll()) and not _may_fail(words[:1]):  # a script may go on to start an app
            raise Error(f"{shlex.join(words):.200} exited with status {status}.")

    def open(self, path: str) -> None:
        """Open a file in its app or, if there is no such file, start the program of that name."""
        path, before = _expanded(path), self._titles()
        if self.execute(["test", "-e", path]).returncode:
            return self.launch([path])
        self.launch(["gio", "open", "--", path])
        self._wait_until(lambda: self._titles() - before, f"a window for {path}")
        self.rest()
        if window := self.find_window(PurePath(path).stem):
            self.activate(window)

    def connect(self, port: int) -> socket.socket:
        """Return a connection to one of the guest's own ports, which waits for that to open."""
        # Never a socket of this machine's network, which the guest could connect elsewhere.
        ours, theirs = socket.socketpair()
        with theirs:
            target = f"TCP4:127.0.0.1:{port},retry=50,interval=0.1"
            self._seat.start(["socat", "-", target], stdin=theirs, stdout=theirs)
        return ours

    # Files, always by a command: a link in the guest must not lead to a file of this machine

    def read(self, path: str) -> bytes | None:
        self.rest()
        done = self.execute(["cat", "--", _expanded(path)])
        return None if done.returncode else done.stdout

    def write(self, path: str, content: bytes) -> None:
        script = 'mkdir -p -- "$(dirname -- "$0")" && cat > "$0"'
        self._check(self._seat.run(["sh", "-c", script, _expanded(path)], input=content))

    def ask(self, *question: str) -> str:
        """Return the answer of image/local/bin/describe."""
        self.rest()
        return self._check(self.execute(["describe", *question])).decode()

    # Windows and pictures

    def find_window(self, name: str, *, strict: bool = False, by_class: bool = False) -> XWindow | None:
        def plain(text: str) -> str:
            for here, there in _NAMES_IN_THE_VM.items():
                text = re.sub(here, there, text)
            return text if strict else text.lower()

        for line in self.execute(["wmctrl", "-lGx"]).stdout.decode(errors="replace").splitlines():
            found = re.match(r"(\S+) +\S+ +\S+ +\S+ +(\d+) +(\d+) +(.+?) {2,}\S+ ?(.*)", line)
            if not found:
                continue
            window = XWindow(found[1], int(found[2]), int(found[3]), found[4], found[5])
            text = plain(window.classes if by_class else window.title)
            if plain(name) == text or (not strict and plain(name) in text):
                return window
        return None

    def activate(self, window: XWindow) -> None:
        self._check(self.execute(["wmctrl", "-i", "-a", window.id]))
        self.rest()

    def close(self, window: XWindow) -> None:
        self._check(self.execute(["wmctrl", "-i", "-c", window.id]))
        self.rest()

    def screenshot(self) -> Frame:
        self.rest(_PICTURE_SECONDS)
        return self.app.capture(settle=False)

    def rest(self, seconds: float = _WORK_SECONDS) -> None:
        """Wait until the apps have stopped working and drawing, but no longer than that."""
        try:
            client_of(self.app).call(WaitIdle(timeout=seconds, is_a_step=False))
            self._is_playing = False
        except Timeout:
            self._is_playing = True

    def _titles(self) -> set[tuple[int, str]]:
        return {(window.id, window.title) for window in self.app.windows if window.app_id.lower() != "tint2"}

    def _wait_until(self, condition: Callable[[], object], what: str) -> None:
        end = time.monotonic() + _START_SECONDS
        while not condition():
            if time.monotonic() > end:
                raise Timeout(f"The guest waited {_START_SECONDS} s for {what}.")
            for _ in client_of(self.app).frames(_LOOK_SECONDS, settle=False):
                pass

    @staticmethod
    def _check(done: subprocess.CompletedProcess[bytes]) -> bytes:
        if done.returncode:
            raise Error(_failure(done))
        return done.stdout


def _words(command: str | Sequence[str], shell: bool) -> list[str]:
    if not shell:
        return list(map(_expanded, shlex.split(command) if isinstance(command, str) else command))
    script, *arguments = [command] if isinstance(command, str) else command
    script = re.sub(f"""(['"]?){_BUS_OF_THE_VM}\\1""", '"$DBUS_SESSION_BUS_ADDRESS"', script)
    return ["/bin/sh", "-c", script, *arguments]


def _may_fail(words: Sequence[str]) -> bool:
    """Return whether the command ends programs by name, which fails if there is none to end."""
    return bool(re.search(r"\b(pkill|killall)\b", " ".join(words)))


def _expanded(path: str) -> str:
    return re.sub(r"^(~|\$HOME)(?=/)", HOME, path)


def _failure(done: subprocess.CompletedProcess[bytes]) -> str:
    said = done.stderr.decode(errors="replace").strip()[-500:]
    return f"{shlex.join(done.args):.200} exited with status {done.returncode}: {said}"

"""What a CI job would use in place of a headless seat: an Xvfb for each app, with mss and xdotool."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import mss

from tests.support.probe import Probe

from .measuring import FULL_HD

_XVFB = ("Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp")


class Xvfb(NamedTuple):
    pid: int
    display: str

    def grab(self) -> bytes:
        with mss.MSS(display=self.display) as screen:
            return bytes(screen.grab(screen.monitors[0]).raw)

    def xdotool(self, *words: str) -> None:
        subprocess.run(["xdotool", *words], env={**os.environ, "DISPLAY": self.display}, check=True)


@contextlib.contextmanager
def xvfb_server(size: tuple[int, int] = FULL_HD) -> Iterator[Xvfb]:
    command = [*_XVFB, "-screen", "0", "{}x{}x24".format(*size)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield Xvfb(server.pid, f":{int(server.stdout.readline())}")
        finally:
            server.terminate()


@contextlib.contextmanager
def running_on(xvfb: Xvfb, command: Sequence[str], env: Mapping[str, str]) -> Iterator[None]:
    quiet = {"NO_AT_BRIDGE": "1", "DBUS_SESSION_BUS_ADDRESS": f"unix:path={os.devnull}"}
    env = {**os.environ, **env, **quiet, "DISPLAY": xvfb.display, "GDK_BACKEND": "x11"}
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as app:
        try:
            yield
        finally:
            app.terminate()


@contextlib.contextmanager
def shown_on_xvfb(probe: Probe) -> Iterator[Xvfb]:
    """Yields once the app has drawn and has been captured."""
    probe.clear()
    with xvfb_server() as xvfb, running_on(xvfb, probe.command, probe.env):
        probe.wait_for("ready")
        xvfb.grab()
        yield xvfb

"""`seatproxy run` from its start to its exit, against xvfb-run alone and with what a suite adds to it."""

import functools
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence

from .measuring import Row, ms
from .start_up import in_turns

_TOOL = ["xdotool", "getdisplaygeometry"]
_OURS = [sys.executable, "-m", "seatproxy", "run"]
_XVFB = ["xvfb-run", "-a"]
# openbox runs the command once it is up, and ends with the X server.
_WITH_A_DESKTOP = [
    *(*_XVFB, "dbus-run-session", "sh", "-c"),
    '(openbox --startup "echo up" &) | read _; exec "$@"',
    "sh",
]


def rows() -> Iterator[Row]:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    runners = _OURS, _XVFB, _WITH_A_DESKTOP
    ours, bare, whole = in_turns(*(functools.partial(_seconds, [*runner, *_TOOL]) for runner in runners))
    for work, name, peer in (
        ("`seatproxy run` of one X11 tool, from start to exit", "xvfb-run", bare),
        ("The same", "xvfb-run with openbox and a session bus", whole),
    ):
        yield Row(work, ms(ours), f"{name} {ms(peer)}", f"{ours / peer:.2f}x", "1x", ours <= peer)


def _seconds(command: Sequence[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - began

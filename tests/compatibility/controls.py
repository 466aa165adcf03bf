"""Proves, where it can, that a failed test would have failed without seatproxy too.

A symptom is read from the app's own protocol log and exit status. It is one that no test of that window
can survive, and that shows with no input, which most of these compositors cannot be sent. A failure is
put down to the compositor only if:

1. the same app, straight on that compositor, has a symptom;
2. straight on sway it has none, so the app and this check are sound;
3. the test, run again with that log, fails at the same line in the same way, and with the same symptom.
"""

import functools
import os
import re
import signal
import tempfile
import time
from pathlib import Path
from unittest import mock

from seatproxy.server.launch.environment import WAYLAND_HINTS
from tests.compatibility.running import Result, run_tests
from tests.support import hosts
from tests.support.probe import WAYLAND_PROBES, Probe, traced

_WITH_A_DIALOG = ("gtk3", "gtk4", "qt5", "qt6")
_CRASHES = (signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV)
_PATIENCE_SECONDS = 30  # as long as any test waits for a window


def proof(result: Result, app: str, host: str) -> str | None:
    """The symptom that this failure has in common with a run without seatproxy, if there is one."""
    if app not in WAYLAND_PROBES or not (straight := run_straight(app, host)) or run_straight(app, "sway"):
        return None
    again, proxied = run_again(result, host)
    return straight if again == result and proxied == straight else None


def symptom(trace: str) -> str | None:
    for crash in _CRASHES:
        if f"exit status {128 + crash}\n" in trace and not _has_drawn(trace):
            return f"the app dies of {crash.name} before it draws"
    if waiting := sorted(title for title, configured in _windows(trace) if not configured):
        return f"the window {' and '.join(map(repr, waiting))} is never configured"
    return None


@functools.cache
def run_straight(app: str, host_name: str) -> str | None:
    """Start the app with no seat, have it open its dialog, and return the symptom."""
    with tempfile.TemporaryDirectory() as name, hosts.HOSTS[host_name]() as host:
        folder = Path(name)
        trace, cue = folder / "trace", folder / "cue"
        trace.touch()
        with Probe(app, folder) as probe:
            hints = {variable: value for variable, value in WAYLAND_HINTS.items() if value}
            env = host.env | hints | probe.env | {"PROBE_DIALOG_CUE": str(cue)}
            last = "dialog" if app in _WITH_A_DIALOG else None
            with hosts._process_group(traced(probe.command, trace), folder, env) as process:
                deadline = time.monotonic() + _PATIENCE_SECONDS
                while process.poll() is None and time.monotonic() < deadline:
                    so_far = trace.read_text(errors="replace")
                    if _has_drawn(so_far) and not cue.exists():
                        cue.touch()
                        deadline = time.monotonic() + _PATIENCE_SECONDS
                    if cue.exists() and (not last or (last, True) in _windows(so_far)):
                        break
                    time.sleep(0.1)
                return symptom(trace.read_text(errors="replace"))


def run_again(result: Result, host: str) -> tuple[Result, str | None]:
    with tempfile.NamedTemporaryFile() as trace, mock.patch.dict(os.environ, PROBE_TRACE=trace.name):
        (again,) = run_tests(f"{result.path}::{result.name}", f"--host={host}", workers=0)
        return again, symptom(trace.read().decode(errors="replace"))


def _has_drawn(trace: str) -> bool:
    return bool(re.search(r"wl_surface[@#]\d+\.attach\(wl_buffer", trace))


def _windows(trace: str) -> list[tuple[str, bool]]:
    """The title of each window that asked to be shown, and whether it was then configured."""
    surfaces: dict[str, str] = {}  # by xdg_surface
    windows: list[dict[str, str]] = []
    newest: dict[str, dict[str, str]] = {}  # by toplevel and by surface, since ids are used again
    for target, message, arguments in re.findall(r"(\w+[@#]\d+)\.(\w+)\((.*)\)$", trace, re.M):
        objects = re.findall(r"\w+[@#]\d+", arguments)
        if message == "get_xdg_surface":
            surfaces[objects[0]] = objects[1]
        elif message == "get_toplevel":
            windows.append({})
            newest[objects[0]] = newest[surfaces[target]] = windows[-1]
        elif message == "destroy":
            newest.pop(target, None)
        elif target in newest:
            newest[target][message] = arguments
    shown = (window for window in windows if "commit" in window)
    return [(window.get("set_title", "").strip('"'), "configure" in window) for window in shown]

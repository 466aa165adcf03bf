"""Input and the picture of its result, against the app's own repaint and against other tools."""

import statistics
import subprocess
import time
from collections.abc import Iterator

from tests.support import hosts
from tests.support.driven import drive
from tests.support.probe import Probe

from . import keystrokes
from .measuring import FULL_HD, Row, directly, faster, grim, later, median_time, scratch

STEPS = {"gtk3": 300, "gtk4": 300, "qt6": 300}
TEXT = ("The quick brown fox jumps over the lazy dog. " * 12)[:500]
_ENV = {"PROBE_TIMES_REPAINTS": "1"}


def rows() -> Iterator[Row]:
    yield from keystrokes.rows()
    for toolkit in STEPS:
        yield from step(toolkit)
    yield typing()


def step(toolkit: str) -> Iterator[Row]:
    times, stale = [], 0
    with hosts.sway() as sway, scratch() as home:
        with drive(toolkit, home, host=sway, size=FULL_HD, env=_ENV) as driven:
            x, y = driven.find("lamp_off").centre
            lamp = driven.app.capture().array[y, x].tolist()
            for _ in range(STEPS[toolkit]):
                began = time.perf_counter()
                driven.app.press_key("F2")
                frame = driven.app.capture()
                frame.png()
                times.append(time.perf_counter() - began)
                before, lamp = lamp, frame.array[y, x].tolist()
                stale += lamp == before
            repaints = [event["milliseconds"] / 1000 for event in driven.probe.events("repainted")]
        with Probe(toolkit, home) as probe, directly(probe.command, sway, probe.env):
            sway.window_rect("probe")
            sway.swaymsg("fullscreen")

            def peer() -> None:
                subprocess.run(["wtype", "-k", "F2"], env=sway.env, check=True)
                grim(sway)

            theirs = median_time(peer, 21)
    ours, work = statistics.median(times), f"The same at 1920x1080, a test app in {toolkit}"
    yield faster(work, ours, "wtype + grim", theirs, 3)
    if toolkit == "gtk3":
        yield later("The same", ours, "the app's own repaint", statistics.median(repaints), 0.015)
    yield Row(f"Stale frames in {STEPS[toolkit]:,} such steps", str(stale), "", "", "0", not stale)


def typing() -> Row:
    """Until the call or the command returns. The program in the terminal must then have it all."""
    with hosts.sway() as sway, scratch() as home:
        with drive("foot", home, host=sway) as driven:
            ours = median_time(lambda: driven.app.type_text(TEXT), 5, driven.app.wait_idle)
            driven.probe.wait_for_text(TEXT * 6)
        with Probe("foot", home) as probe, directly(probe.command, sway, probe.env):
            sway.window_rect("probe")
            theirs = median_time(lambda: subprocess.run(["wtype", TEXT], env=sway.env, check=True), 3)
    return faster("500 characters into foot", ours, "wtype", theirs, 5)

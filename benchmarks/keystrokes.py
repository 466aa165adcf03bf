"""A key and the PNG of its settled result in ordinary apps, against xdotool with mss, which does not wait."""

import contextlib
import itertools
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import mss.tools
import numpy

import seatproxy

from .measuring import Row, faster, median_time, scratch
from .own_xvfb import running_on, xvfb_server

SIZE = (1280, 800)
_SHELL = ["bash", "--norc"]
# Each app, and what stands for it on Xvfb. foot runs only on Wayland.
APPS = {
    "mousepad": (["mousepad", "notes.txt"], ["mousepad", "notes.txt"]),
    "foot": (["foot", *_SHELL], ["xterm", "-e", *_SHELL]),
    "featherpad": (["featherpad", "notes.txt"], ["featherpad", "notes.txt"]),
}
_KEYS = ("m", "w", "BackSpace", "BackSpace")
_CARET_WIDTH = 2
_REST_SECONDS = 0.5


def rows() -> Iterator[Row]:
    for name, (command, on_x11) in APPS.items():
        ours, _ = steps(command, 60)
        work = f"A key and its settled PNG at 1280x800, {name}"
        yield faster(work, ours, f"xdotool + mss on {on_x11[0]}", on_xvfb(on_x11), 1)


def staleness(count: int = 3000) -> Iterator[Row]:
    for name, (command, _) in APPS.items():
        _, stale = steps(command, count)
        yield Row(f"Stale frames in {count:,} keys, {name}", str(stale), "", "", "0", not stale)


@contextlib.contextmanager
def home_with_notes() -> Iterator[Path]:
    with scratch() as home:
        (home / "notes.txt").write_text("\nA line of text.\n")
        yield home


def steps(command: list[str], count: int) -> tuple[float, int]:
    """Return the median time of a step, and how many frames differ from the one after a long rest."""
    times, stale = [], 0
    with (
        home_with_notes() as home,
        seatproxy.launch(command, home="temporary", cwd=home, size=SIZE, display="headless") as app,
    ):
        rested: dict[int, numpy.ndarray] = {}  # for each key, the picture when it was last given a rest
        for index, key in itertools.islice(itertools.cycle(enumerate(_KEYS)), count):
            began = time.perf_counter()
            app.press_key(key)
            frame = app.capture()
            frame.png()
            times.append(time.perf_counter() - began)
            if index not in rested or differ(frame.array, rested[index]):  # as when a banner has gone
                time.sleep(_REST_SECONDS)
                rested[index] = app.capture().array.copy()
            stale += not frame.settled or differ(frame.array, rested[index])
        assert all(differ(*pair) for pair in itertools.pairwise(rested.values())), "a key had no effect"
    return statistics.median(times), stale


def differ(one: numpy.ndarray, other: numpy.ndarray) -> bool:
    """Whether two pictures differ by more than a caret."""
    return bool((one != other).any(axis=0).any(axis=1).sum() > _CARET_WIDTH)


def on_xvfb(command: list[str]) -> float:
    with (
        home_with_notes() as home,
        contextlib.chdir(home),
        xvfb_server(SIZE) as xvfb,
        running_on(xvfb, command, {"HOME": str(home)}),
        mss.MSS(display=xvfb.display) as screen,
    ):
        find = ["xdotool", "search", "--sync", "--onlyvisible", "--class", command[0]]
        window = subprocess.check_output(find, env={**os.environ, "DISPLAY": xvfb.display}, text=True)
        xvfb.xdotool("windowsize", "--sync", window.split()[-1], *map(str, SIZE))
        xvfb.xdotool("windowfocus", "--sync", window.split()[-1])
        time.sleep(_REST_SECONDS)
        before = numpy.array(screen.grab(screen.monitors[0]))

        def step() -> None:
            xvfb.xdotool("key", "m")
            shot = screen.grab(screen.monitors[0])
            mss.tools.to_png(shot.rgb, shot.size, level=1)

        seconds = median_time(step, 21)
        assert differ(before, numpy.array(screen.grab(screen.monitors[0]))), "the keys did not arrive"
    return seconds

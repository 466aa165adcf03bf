"""OSWorld's guests: a reset, the memory of one, and ten at once."""

import contextlib
import io
import os
import statistics
import tarfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import Xlib.display

from seatproxy.linux import processes
from seatproxy.osworld import _image
from seatproxy.osworld._guest import Guest
from tests.apps.osworld.checkout import PRICES

from .episodes import within
from .footprint import mebibytes
from .measuring import FULL_HD, Row, scratch
from .own_xvfb import running_on, xvfb_server

_APPS = {"Calc": ["soffice", "--calc", "prices.fods"], "VLC": ["vlc"], "Chromium": ["google-chrome"]}
_ROUNDS, _AT_ONCE = 3, 10


def rows() -> Iterator[Row]:
    for name, command in _APPS.items():
        times = [(reset(command), own_start(command, name)) for _ in range(_ROUNDS)]
        ours, own = map(statistics.median, zip(*times, strict=True))
        yield within(f"An OSWorld reset, with {name}", ours, "its first window on Xvfb", own, 1.5)
    yield from at_once()


def started(command: list[str]) -> Guest:
    guest = Guest(FULL_HD, network=False, trace=None)
    guest.write("prices.fods", PRICES.encode())
    if command:
        guest.launch(command)
    guest.screenshot().png()
    return guest


def reset(command: list[str]) -> float:
    began = time.perf_counter()
    with started(command).closing:
        return time.perf_counter() - began


def own_start(command: list[str], title: str) -> float:
    """From a home like the guest's, as an ordinary user, until a window with the app's name is mapped."""
    with scratch() as home, xvfb_server() as xvfb:
        with tarfile.open(fileobj=io.BytesIO(_image.archive())) as image:
            image.extractall(home, filter="tar")
        (home / "prices.fods").write_text(PRICES)
        env = {"HOME": str(home), "PATH": f"{home}/.local/bin:{os.defpath}", "SAL_USE_VCLPLUGIN": "gtk3"}
        as_a_user = [
            "unshare",
            "--map-user=1000",
            "--map-group=1000",
            "--pid",
            "--kill-child",
            "--mount-proc",
        ]
        as_a_user = [
            "timeout",
            "--foreground",
            "--kill-after=0.1",
            "600",
            *as_a_user,
        ]  # unshare ignores SIGTERM
        root, began = Xlib.display.Display(xvfb.display).screen().root, time.perf_counter()
        with running_on(xvfb, [*as_a_user, f"--wd={home}", *command], env):
            while not any(title in shown_name(window) for window in root.query_tree().children):
                time.sleep(0.005)
            return time.perf_counter() - began


def shown_name(window) -> str:
    with contextlib.suppress(Xlib.error.XError):
        name = window.get_full_text_property(window.display.get_atom("_NET_WM_NAME"))
        return (name or "") if window.get_attributes().map_state else ""
    return ""


def at_once() -> Iterator[Row]:
    def play(guest: Guest) -> bool:
        guest.launch(_APPS["Calc"])
        guest.execute(["python", "-c", r"import pyautogui as p; p.write('plum\n'); p.hotkey('ctrl', 's')"])
        return b"plum" in (guest.read("prices.fods") or b"")

    with ThreadPoolExecutor(_AT_ONCE) as pool, contextlib.ExitStack() as running:
        before, began = processes.families([os.getpid()]), time.perf_counter()
        guests = list(pool.map(started, [[]] * _AT_ONCE))
        for guest in guests:
            running.callback(guest.stop)
        each = mebibytes(processes.families([os.getpid()]) - before) / _AT_ONCE
        yield Row(
            "An OSWorld guest's memory, beside its apps", f"{each:.0f} MiB", "", "", "100 MiB", each <= 100
        )
        solved, seconds = sum(pool.map(play, guests)), time.perf_counter() - began
        work = f"{_AT_ONCE} OSWorld guests at once, each saving a sheet"
        yield Row(work, f"{seconds:.0f} s", "", f"{solved} saved", str(_AT_ONCE), solved == _AT_ONCE)

"""What recording adds to the time from a person's key until the app has handled it."""

import os
import statistics
import time
from collections.abc import Iterator

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import xtest

import seatproxy
from seatproxy import expect
from seatproxy.client.handles import client_of
from seatproxy.protocol.recording import StartRecording
from tests.support import hosts
from tests.support.driven import on_host
from tests.support.recording import Sitting

from .measuring import HERE, Row, ms, scratch

_TESTS = HERE.parent / "tests"
_KEYS = 80
_GAP_SECONDS = 0.07  # a very quick typist's
_ALLOWED_SECONDS = 0.016  # one frame


def rows() -> Iterator[Row]:
    for toolkit, form, version in ("GTK 3", "controls_gtk.py", "3"), ("Qt 6", "controls_qt.py", "6"):
        plain, recorded = _typed_twice(
            ["/usr/bin/python3", "-B", _TESTS / "toolkits/widgets/forms" / form, version]
        )
        for name, cut in ("median", 9), ("95th percentile", 18):
            ours, peer = (statistics.quantiles(times, n=20)[cut] for times in (recorded, plain))
            yield Row(
                f"A person's key while recording, {toolkit}, {name}",
                ms(ours),
                f"not recording {ms(peer)}",
                f"{(ours - peer) * 1000:+.1f} ms",
                f"+{ms(_ALLOWED_SECONDS)}",
                ours - peer <= _ALLOWED_SECONDS,
            )


def _typed_twice(command: list[object]) -> tuple[list[float], list[float]]:
    with hosts.desk() as desk, scratch() as folder:
        os.mkfifo(folder / "log")
        env = {"PROBE_LOG": str(folder / "log"), "PYTHONPATH": str(_TESTS / "probes")}
        with (
            open(folder / "log", "r+b", buffering=0) as log,
            on_host(desk),
            seatproxy.launch(command, home="temporary", env=env) as app,
        ):
            Sitting(desk, None, app, None).click(app.locator(label="Title"))  # or their keys are dropped
            expect(app.locator(label="Title")).to_be_focused()
            keyboard = Display(desk.x_display)
            plain = _type(keyboard, log.fileno())
            client_of(app).call(StartRecording())
            return plain, _type(keyboard, log.fileno())


def _type(keyboard: Display, log: int) -> list[float]:
    key, times = keyboard.keysym_to_keycode(XK.XK_a), []
    for _ in range(_KEYS):
        began = time.perf_counter()
        for event in X.KeyPress, X.KeyRelease:
            xtest.fake_input(keyboard, event, key)
        keyboard.flush()
        while b"Title" not in os.read(log, 1 << 16):
            pass
        times.append(time.perf_counter() - began)
        time.sleep(_GAP_SECONDS)
    return times

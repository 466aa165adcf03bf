"""The self-test: drive a window of our own through a seat, and judge by what it received and drew."""

import json
import sys
import tempfile
from collections.abc import Iterator
from typing import IO

from seatproxy.client.app import App
from seatproxy.client.launch import launch
from seatproxy.errors import Error

from . import window
from .finding import Finding

_CURE = "Cure any error above. If there is none, report this output, with your compositor's version."
_TEXT = "Seat 42 é 你好 👍"


def run() -> Iterator[Finding]:
    with tempfile.NamedTemporaryFile("r", prefix="seatproxy-self-test-") as log:
        try:
            app = launch([sys.executable, "-P", "-m", window.__name__, log.name], transport="wayland")
        except Error as error:
            yield Finding("self-test launch", "error", str(error), _CURE)
            return
        with app:
            yield Finding("self-test launch", "ok", "The window opened.")
            trial = _Trial(app, log)
            for step in (trial.frame, trial.click, trial.key, trial.text, trial.popup):
                try:
                    yield Finding(f"self-test {step.__name__}", "ok", step())
                except Error as error:
                    yield Finding(f"self-test {step.__name__}", "error", str(error), _CURE)


class _Trial:
    def __init__(self, app: App, log: IO[str]) -> None:
        self._app = app
        self._log = log

    def frame(self) -> str:
        frame = self._app.capture()
        _expect("The window's colours", frame.image.getcolors(), [(frame.width * frame.height, window.BLUE)])
        return f"It is {frame.width}x{frame.height} at scale {frame.scale:g}, and every pixel is right."

    def click(self) -> str:
        self._app.click(30, 20)
        _expect("The click", self._events(), [["click", "window", 30, 20]])
        _expect("The repainted pixel", self._pixel(30, 20), window.GREEN)
        return "It landed on its pixel, and the next capture had the repaint."

    def key(self) -> str:
        self._app.press_key("ctrl+a")
        _expect("ctrl+a", self._typed(), "\x01")
        return "ctrl+a arrived."

    def text(self) -> str:
        self._app.type_text(_TEXT)
        _expect("The text", self._typed(), _TEXT)
        return "An accent, Chinese and an emoji arrived unchanged."

    def popup(self) -> str:
        self._app.click(100, 100, button="right")
        _expect("The menu's pixel", self._pixel(100, 100), window.ORANGE)
        self._app.click(100, 100)
        _expect("The click's target", [event[:2] for event in self._events()], [["click", "menu"]])
        return "A menu opened, was captured, and took a click."

    def _pixel(self, x: int, y: int) -> object:
        return self._app.capture().image.getpixel((x, y))

    def _events(self) -> list[list[object]]:
        """Return the events that the app has logged since the last call."""
        return [json.loads(line) for line in self._log.readlines()]

    def _typed(self) -> str:
        return "".join(str(event[1]) for event in self._events() if event[0] == "text")


def _expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise Error(f"{what}: expected {expected!r}, found {actual!r}.")

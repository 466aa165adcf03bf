"""What each of pyautogui 0.9.54's calls does on Linux, as steps for a seat.

Each method has the parameters of its namesake, in their order. `duration`, `interval` and PAUSE are there
to give an app time. The seat waits for the app itself, so they are not slept.
"""

import base64
import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from msgspec import structs

from ..actions import Action, Button, ButtonName, Click, Drag, Key, Move, Scroll, Text, Wait, uses_pointer
from ..errors import OutsideFrame, UsageError
from . import _python
from ._keys import keysym
from ._steps import Copy, InputState, Settle, Step

MAX_STEPS = 20_000
MAX_NOTCHES = 100_000  # some agents give a distance in pixels, which pyautogui takes for notches
_MOST_CLICKS, _MOST_NOTCHES = 10, 1000  # of one Click, and of one Scroll
_DOUBLE_CLICK_SECONDS = 0.4  # GTK's and Qt's default
_PAUSE_SECONDS = 0.1  # after each of pyautogui's calls
_MOVES_OF_A_DRAG = 6
_BUTTONS: dict[str, ButtonName] = {
    "left": "left",
    "middle": "middle",
    "right": "right",
    "primary": "left",
    "secondary": "right",
}
_CURVES = ("Quad", "Cubic", "Quart", "Quint", "Sine", "Expo", "Circ", "Elastic", "Back", "Bounce")
_TWEENS = ["linear", *(f"ease{way}{curve}" for way in ("In", "Out", "InOut") for curve in _CURVES)]


class Point(NamedTuple):
    x: int
    y: int


class Size(NamedTuple):
    width: int
    height: int


def translate(pieces: list[str], size: tuple[int, int], input_state: InputState) -> list[Step]:
    """Return the steps that the pieces of code come to. The app is left to settle between two pieces."""
    script = _Script(Size(*size), input_state)
    calls = _Calls(script)
    members = {name: getattr(calls, name) for name in vars(_Calls) if not name.startswith("_")}
    members |= {name.upper(): name for name in _BUTTONS} | dict.fromkeys(_TWEENS)
    settings = frozenset({"PAUSE", "FAILSAFE", "MINIMUM_DURATION", "MINIMUM_SLEEP"})
    modules = [
        _python.Module("pyautogui", members, settings),
        _python.Module("time", {"sleep": calls.sleep}),
        _python.Module("pyperclip", {"copy": script.copy}),
        _python.Module("base64", {"b64decode": _b64decode}),
    ]
    interpreter = _python.Interpreter({module.name: module for module in modules})
    for code in pieces:
        if script.steps:
            script.add(Settle())
        interpreter.read(code)
    if pieces and not script.called:
        raise UsageError("The action does nothing. Send a call such as pyautogui.click(10, 20), or WAIT.")
    return script.steps


class _Script:
    """Collects the steps, and tracks the pointer's position and what is held down."""

    def __init__(self, size: Size, input_state: InputState) -> None:
        self.size, self.input_state = size, input_state
        self.steps: list[Step] = []
        self.called = False
        self._app_may_be_drawing = False
        self._last_click: tuple[int, float] | None = None  # its index, and the seconds since

    def add(self, *steps: Step) -> None:
        """Append steps. Before the pointer is used, the app is left to draw what earlier steps did."""
        for step in steps:
            if isinstance(step, Action) and uses_pointer(step) and self._app_may_be_drawing:
                self.add(Settle())
            if len(self.steps) >= MAX_STEPS:
                raise UsageError(f"The action has more than {MAX_STEPS:,} inputs. Split it up.")
            self.steps.append(step)
            self.input_state = self.input_state.after(step)
            if isinstance(step, Wait):
                self.pass_time(step.seconds)
            else:
                self._last_click = (len(self.steps) - 1, 0.0) if isinstance(step, Click) else None
                self._app_may_be_drawing = not isinstance(step, Move | Settle)
        self.called = True

    def pass_time(self, seconds: float) -> None:
        if self._last_click:
            self._last_click = self._last_click[0], self._last_click[1] + seconds

    def click(self, at: Point, button: ButtonName) -> None:
        """Add a click. One that closely follows another on the same spot makes a double click with it."""
        if button in self.input_state.buttons:
            return self.add(Button(button, "up", *at))
        if self._last_click and self._last_click[1] < _DOUBLE_CLICK_SECONDS:
            index = self._last_click[0]
            last = self.steps[index]
            if isinstance(last, Click) and (last.x, last.y, last.button) == (*at, button):
                self.steps[index], self._last_click = structs.replace(last, count=last.count + 1), (index, 0)
                if last.count + 1 == _MOST_CLICKS:
                    self._last_click = None
                return
        self.add(Click(*at, button))

    def move(self, to: Point) -> None:
        """Move the pointer. With a button down it takes several steps, as one jump starts no drag."""
        x, y = self.input_state.position
        if not self.input_state.buttons:
            if to != (x, y) or not self._last_click:
                self.add(Move(*to))
        elif to != (x, y):
            for step in range(1, _MOVES_OF_A_DRAG + 1):
                part = step / _MOVES_OF_A_DRAG
                self.add(Move(round(x + (to.x - x) * part), round(y + (to.y - y) * part)))
                self._app_may_be_drawing = step in (2, _MOVES_OF_A_DRAG)

    def point(self, x: Any, y: Any) -> Point:
        """Return the point that the arguments name. A missing coordinate is the pointer's own."""
        x, y = _pair(x, y)
        return self.on_screen(
            *(
                at if given is None else given
                for given, at in zip((x, y), self.input_state.position, strict=True)
            )
        )

    def offset(self, x: Any, y: Any) -> Point:
        (x, y), at = _pair(x, y), self.input_state.position
        return self.on_screen(at[0] + (x or 0), at[1] + (y or 0))

    def on_screen(self, x: int, y: int) -> Point:
        if not (0 <= x < self.size.width and 0 <= y < self.size.height):
            raise OutsideFrame(f"({x}, {y}) is outside the {self.size.width}x{self.size.height} screen.")
        return Point(x, y)

    def copy(self, text: Any) -> None:
        if not isinstance(text, str | int | float):
            raise UsageError("pyperclip copies only a string or a number.")
        self.add(Copy(str(text).encode().decode()))  # which refuses a lone surrogate


def _click_of_button(button: str) -> Callable[..., None]:
    def method(
        self: "_Calls",
        x: Any = None,
        y: Any = None,
        interval: Any = 0,
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        self.click(x, y, 1, interval, button, duration)

    return method


def _click_of_count(clicks: int) -> Callable[..., None]:
    def method(
        self: "_Calls",
        x: Any = None,
        y: Any = None,
        interval: Any = 0,
        button: Any = "left",
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        self.click(x, y, clicks, interval, button, duration)

    return method


class _Calls:
    def __init__(self, script: _Script) -> None:
        self._script = script

    def click(
        self,
        x: Any = None,
        y: Any = None,
        clicks: Any = 1,
        interval: Any = 0,
        button: Any = "left",
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        script = self._script
        at, pressed, interval = script.point(x, y), _button(button), _seconds(interval)
        _seconds(duration)
        if script.input_state.buttons or not _count(clicks, "clicks"):
            script.move(at)
        for _ in range(_count(clicks, "clicks")):
            script.click(at, pressed)
            script.pass_time(interval)
        script.pass_time(_PAUSE_SECONDS)

    leftClick, rightClick, middleClick = map(_click_of_button, ("left", "right", "middle"))
    doubleClick, tripleClick = map(_click_of_count, (2, 3))

    def mouseDown(
        self,
        x: Any = None,
        y: Any = None,
        button: Any = "left",
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        self._script.add(Button(_button(button), "down", *self._script.point(x, y)))

    def mouseUp(
        self,
        x: Any = None,
        y: Any = None,
        button: Any = "left",
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        at = self._script.point(x, y)
        if self._script.input_state.buttons:
            self._script.move(at)
        self._script.add(Button(_button(button), "up", *at))

    def moveTo(
        self,
        x: Any = None,
        y: Any = None,
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        self._script.pass_time(_seconds(duration) + _PAUSE_SECONDS)
        self._script.move(self._script.point(x, y))
        self._script.add()

    def moveRel(
        self,
        xOffset: Any = None,
        yOffset: Any = None,
        duration: Any = 0,
        tween: Any = None,
        logScreenshot: Any = None,
        _pause: Any = True,
    ) -> None:
        self.moveTo(*self._script.offset(xOffset, yOffset), duration)

    def dragTo(
        self,
        x: Any = None,
        y: Any = None,
        duration: Any = 0,
        tween: Any = None,
        button: Any = "left",
        logScreenshot: Any = None,
        _pause: Any = True,
        mouseDownUp: Any = True,
    ) -> None:
        script = self._script
        to, pressed = script.point(x, y), _button(button)
        _seconds(duration)
        if not mouseDownUp:
            self.moveTo(*to)
        elif pressed in script.input_state.buttons:
            self.mouseUp(*to, pressed)
        else:
            script.add(Drag(*script.input_state.position, *to, pressed))

    def dragRel(
        self,
        xOffset: Any = 0,
        yOffset: Any = 0,
        duration: Any = 0,
        tween: Any = None,
        button: Any = "left",
        logScreenshot: Any = None,
        _pause: Any = True,
        mouseDownUp: Any = True,
    ) -> None:
        to = self._script.offset(xOffset, yOffset)
        self.dragTo(
            *to, duration, button=button, mouseDownUp=mouseDownUp and to != self._script.input_state.position
        )

    def scroll(
        self, clicks: Any, x: Any = None, y: Any = None, logScreenshot: Any = None, _pause: Any = True
    ) -> None:
        at = self._script.point(x, y)
        self._script.add(*(Scroll(*at, dy=-notches) for notches in _turns(clicks)))

    def hscroll(
        self, clicks: Any, x: Any = None, y: Any = None, logScreenshot: Any = None, _pause: Any = True
    ) -> None:
        at = self._script.point(x, y)
        self._script.add(*(Scroll(*at, dx=notches) for notches in _turns(clicks)))

    def keyDown(self, key: Any, logScreenshot: Any = None, _pause: Any = True) -> None:
        self._script.add(Key(keysym(key), "down"))

    def keyUp(self, key: Any, logScreenshot: Any = None, _pause: Any = True) -> None:
        self._script.add(Key(keysym(key), "up"))

    def press(
        self, keys: Any, presses: Any = 1, interval: Any = 0, logScreenshot: Any = None, _pause: Any = True
    ) -> None:
        pressed = [Key(keysym(key)) for key in _keys(keys)]
        _seconds(interval)
        repeated = itertools.chain.from_iterable(itertools.repeat(pressed, _count(presses, "presses")))
        self._script.add(*itertools.islice(repeated, MAX_STEPS + 1))

    def typewrite(
        self, message: Any, interval: Any = 0, logScreenshot: Any = None, _pause: Any = True
    ) -> None:
        """Type text. While a modifier is held each character is sent as a key, since Text would lift it."""
        input_state = self._script.input_state
        _seconds(interval)
        if not isinstance(message, str | list):
            raise UsageError("write() takes a string, or a list of key names.")
        if isinstance(message, list) or input_state.keys or input_state.caps_lock:
            return self.press(list(message))
        runs = re.findall("\b|[^\b]+", message.replace("\r", "\n"))
        self._script.add(*(Key("BackSpace") if run == "\b" else Text(run) for run in runs))

    def hotkey(self, *keys: Any, interval: Any = 0, logScreenshot: Any = None, _pause: Any = True) -> None:
        """Press keys together. A capital letter adds shift: ("ctrl", "S") is ctrl+shift+s."""
        names = [keysym(key) for key in _keys(keys[0] if len(keys) == 1 else list(keys))]
        _seconds(interval)
        if not names:
            raise UsageError("hotkey() needs keys, as in hotkey('ctrl', 's').")
        shifted = (
            ["Shift_L", name.lower()] if len(name) == 1 and name.isupper() else [name] for name in names
        )
        chord = list(dict.fromkeys(itertools.chain(*shifted)))
        let_go = [Key(name, "up") for name in chord if name in self._script.input_state.keys]
        self._script.add(Key("+".join(chord)), *let_go)

    @contextlib.contextmanager
    def hold(self, keys: Any, logScreenshot: Any = None, _pause: Any = True) -> Iterator[None]:
        for key in _keys(keys):
            self.keyDown(key)
        yield
        for key in _keys(keys):
            self.keyUp(key)

    def sleep(self, seconds: Any) -> None:
        self._script.add(Wait(_seconds(seconds)))

    def position(self) -> Point:
        return Point(*self._script.input_state.position)

    def size(self) -> Size:
        return self._script.size

    def screenshot(self) -> None:
        """Do nothing, since each observation has a screenshot."""
        self._script.add()

    write, shortcut, move, drag, vscroll = typewrite, hotkey, moveRel, dragRel, scroll


def _pair(x: Any, y: Any) -> tuple[int | None, int | None]:
    """Return whole x and y from two numbers, from a pair, or from a box, whose middle is meant."""
    if isinstance(x, list | tuple) and y is None and len(x) in (2, 4):
        x, y = x if len(x) == 2 else (x[0] + int(x[2] / 2), x[1] + int(x[3] / 2))
    if not all(each is None or isinstance(each, int | float) for each in (x, y)):
        raise UsageError("A point is two numbers, x and y, in pixels of the screenshot.")
    return None if x is None else int(x), None if y is None else int(y)


def _keys(keys: Any) -> list[Any]:
    return keys if isinstance(keys, list) else [keys]


def _button(name: Any) -> ButtonName:
    if not (isinstance(name, str) and name.lower() in _BUTTONS):
        raise UsageError(f"button must be one of {', '.join(map(repr, _BUTTONS))}.")
    return _BUTTONS[name.lower()]


def _seconds(value: Any) -> float:
    if not (isinstance(value, int | float) and value >= 0):
        raise UsageError("A time is a number of seconds, and is not negative.")
    return value


def _count(value: Any, name: str) -> int:
    if not (isinstance(value, int) and 0 <= value <= MAX_STEPS):
        raise UsageError(f"{name} must be a whole number from 0 to {MAX_STEPS:,}.")
    return value


def _turns(clicks: Any) -> list[int]:
    """Split a number of notches into parts that one Scroll can take."""
    if not (isinstance(clicks, int | float) and abs(clicks) <= MAX_NOTCHES):
        raise UsageError(f"A scroll is at most {MAX_NOTCHES:,} notches of the wheel, each about three lines.")
    whole, rest = divmod(abs(int(clicks)), _MOST_NOTCHES)
    parts = [_MOST_NOTCHES] * whole + ([rest] if rest or not whole else [])
    return parts if clicks > 0 else [-part for part in parts]


def _b64decode(text: Any) -> _python.Module:
    """Stand in for the decoded bytes. All that code can do with them is to make text."""
    data = base64.b64decode(text)

    def decode(encoding: Any = "utf-8") -> str:
        if encoding.lower() not in ("utf-8", "utf8", "ascii"):
            raise UsageError("base64 text must be in UTF-8.")
        return data.decode()

    return _python.Module("bytes", {"decode": decode})

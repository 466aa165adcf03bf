"""W3C actions for the pointer, the wheel and the keys, as the seat's own."""

import itertools
import math
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from .. import actions
from ..actions import Action, ButtonName, Point
from ..errors import UsageError
from ..protocol.requests import Perform, Release
from . import _keys
from ._errors import unsupported
from ._session import ELEMENT_KEY, Session

_BUTTONS: tuple[ButtonName, ...] = ("left", "middle", "right", "back", "forward")
_NOTCH = 120  # of the wheel, as browsers count
_KINDS = {
    "none": {"pause"},
    "key": {"pause", "keyDown", "keyUp"},
    "pointer": {"pause", "pointerDown", "pointerUp", "pointerMove", "pointerCancel"},
    "wheel": {"pause", "scroll"},
}


class _Step(Struct, rename="camel"):
    type: str
    duration: Annotated[float, Meta(ge=0, le=300_000)] | None = None
    value: str = ""
    button: Annotated[int, Meta(ge=0, lt=len(_BUTTONS))] = 0
    origin: Literal["viewport", "pointer"] | dict[str, str] = "viewport"
    x: float = 0
    y: float = 0
    delta_x: int = 0
    delta_y: int = 0


class _Parameters(Struct, rename="camel"):
    pointer_type: Literal["mouse", "pen", "touch"] = "mouse"


class Source(Struct):
    type: Literal["none", "key", "pointer", "wheel"]
    actions: list[_Step]
    parameters: _Parameters = field(default_factory=_Parameters)

    def __post_init__(self) -> None:
        for step in self.actions:
            if step.type not in _KINDS[self.type]:
                raise ValueError(f"A {self.type} source has no action {step.type!r:.80}")


def perform(session: Session, sources: list[Source]) -> None:
    """Carry out the sources' steps, tick by tick. A failure lets go of all that is held."""
    if any(source.parameters.pointer_type != "mouse" for source in sources):
        raise unsupported("A pointer other than the mouse")
    sequence = _Sequence(session)
    try:
        for tick in itertools.zip_longest(*(source.actions for source in sources)):
            steps = [step for step in tick if step]
            for step in steps:
                sequence.add(step)
            if pause := max((step.duration or 0 for step in steps if step.type == "pause"), default=0):
                sequence.waiting.append(actions.Wait(pause / 1000))
        sequence.send()
    except Exception:
        release(session)
        raise


def release(session: Session) -> None:
    session.buttons.clear()
    session.client.call(Release())


class _Sequence:
    """Gathers actions for as long as it can, so that they can be joined to clicks, drags and strokes."""

    def __init__(self, session: Session) -> None:
        self.waiting: list[Action] = []
        self._session = session

    def add(self, step: _Step) -> None:
        session = self._session
        match step.type:
            case "keyDown" | "keyUp":
                state: Literal["down", "up"] = "down" if step.type == "keyDown" else "up"
                self.waiting.append(actions.Key(_keys.name_of(step.value), state))
            case "pointerDown" if step.button not in session.buttons:
                session.buttons.add(step.button)
                self.waiting.append(actions.Button(_BUTTONS[step.button], "down", *self._pointer()))
            case "pointerUp" if step.button in session.buttons:
                session.buttons.remove(step.button)
                self.waiting.append(actions.Button(_BUTTONS[step.button], "up", *self._pointer()))
            case "pointerMove":
                session.pointer = self._point(step)
                self.waiting.append(actions.Move(*session.pointer))
            case "scroll":
                if step.origin == "pointer":
                    raise UsageError("A scroll starts from the viewport or from an element.")
                point = self._point(step)
                self.waiting.append(actions.Scroll(*point, _notches(step.delta_x), _notches(step.delta_y)))
            case "pointerCancel":
                raise unsupported("Cancelling a pointer")

    def send(self) -> None:
        if batch := _joined(self.waiting):
            self.waiting.clear()
            self._session.client.call(Perform(batch))

    def _pointer(self) -> Point:
        if not self._session.pointer:
            raise UsageError("Move the pointer before pressing a button.")
        return self._session.pointer

    def _point(self, step: _Step) -> Point:
        if isinstance(step.origin, str):
            x, y = (self._session.pointer or (0, 0)) if step.origin == "pointer" else (0, 0)
            return x + step.x, y + step.y
        locator = self._session.locator(step.origin.get(ELEMENT_KEY, ""))
        is_dragging = bool(self._session.buttons)
        if not is_dragging:
            self.send()  # which may move the element
        bounds = locator.bounds()
        point = bounds.center[0] + step.x, bounds.center[1] + step.y
        if bounds.contains(*point) and not is_dragging:  # for its checks, such as that nothing covers it
            locator.hover(position=(point[0] - bounds.x, point[1] - bounds.y))
        return point


def _notches(delta: int) -> int:
    return int(math.copysign(math.ceil(abs(delta) / _NOTCH), delta))


def _joined(halves: list[Action]) -> list[Action]:
    """Return the actions, each press that is released at once as one whole action.

    The seat keeps those right however slow the app is: a key does not repeat, and a double click is one.
    """
    whole: list[Action] = []
    for action in halves:
        whole.append(action)
        match whole[-2:]:
            case [actions.Key(key, "down"), actions.Key(same, "up")] if key == same:
                whole[-2:] = [actions.Key(key) if key.isascii() else actions.Text(key)]
            case [_, actions.Button(button, "up")]:
                _join_press(whole, button)
        match whole[-2:]:
            case [actions.Click(x, y, button, count), actions.Click() as next_] if count < 3:
                if next_ == actions.Click(x, y, button):
                    whole[-2:] = [actions.Click(x, y, button, count + 1)]
    return whole


def _join_press(whole: list[Action], button: ButtonName) -> None:
    """Replace a press, any moves and the release at the list's end by a click or a drag."""
    start = len(whole) - 2
    while start and isinstance(whole[start], actions.Move):
        start -= 1
    if isinstance(press := whole[start], actions.Button) and (press.button, press.state) == (button, "down"):
        path = [point for point, _ in itertools.groupby(p for a in whole[start:] for p in actions.points(a))]
        whole[start:] = [actions.DragAlong(path, button) if path[1:] else actions.Click(*path[0], button)]

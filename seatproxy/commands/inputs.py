"""Mouse, keyboard and waiting. Most of these commands are made from an action's fields and docstring."""

import contextlib
import time
from typing import Annotated, Any, ClassVar, cast

from msgspec import Meta, defstruct, structs

from .. import actions
from ..actions import Action, ButtonName, Modifiers
from ..client.handles import client_of
from ..errors import AmbiguousMatch, Timeout, UsageError
from ..protocol.events import WaitForEvents
from . import report
from .base import Command, Form, Result, Typed
from .screen import Screen
from .target import OnWidget, OnWidgetOrCell
from .widgets import Delivery, result_of


def typed_by(sent: list[Action]) -> list[Typed]:
    """Return the texts among the actions. One is committed if a line end, a tab or any action follows."""
    return [
        Typed(each.text, each.secret, each.text.endswith(("\n", "\t")) or number < len(sent))
        for number, each in enumerate(sent, 1)
        if isinstance(each, actions.Text)
    ]


def _send(screen: Screen, action: Action) -> Result:
    # A report takes time, in which a key that is held would repeat.
    result = Result({"delivered": 1}, typed=typed_by([action]), holds=getattr(action, "state", "") == "down")
    if isinstance(action, actions.Click):
        report.tell_widget_at(screen, result, action)
    screen.act(action)
    return result


class _Input(Command):
    kind: ClassVar[type[Action]]

    @property
    def action(self) -> Action:
        return self.kind(*structs.astuple(self))

    def check_alone(self) -> None:
        if isinstance(action := self.action, actions.Scroll) and not (action.dx or action.dy):
            raise UsageError("Say how far to scroll, in notches: a dy of 3 is down, and -3 is up.")

    def run(self, screen: Screen) -> Result:
        return _send(screen, self.action)


def _command_for(verb: str, kind: type[Action]) -> type[Command]:
    fields = [(field.name, field.type, field.default) for field in structs.fields(kind)]
    namespace: dict[str, Any] = {"__doc__": kind.__doc__, "kind": kind}
    name = verb.title().replace("_", "")
    made = defstruct(name, fields, bases=(_Input,), tag=kind.__struct_config__.tag, namespace=namespace)
    return cast(type[Command], made)


class Click(OnWidgetOrCell):
    """Click a widget, or the point (x, y). A range of cells is selected."""

    forms = (Form("click", ("x?", "y?")),)

    x: float | None = None
    y: float | None = None
    button: Annotated[ButtonName, Meta(description="Which mouse button.")] = "left"
    count: Annotated[int, Meta(ge=1, le=10, description="2 is a double click.")] = 1
    modifiers: Modifiers = ""
    delivery: Delivery = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.x is None, self.y is None) != (self.names_widget, self.names_widget):
            raise UsageError("Give either x and y, or a widget.")
        if ":" in (self.cells or "") and (self.button, self.count) != ("left", 1):
            raise UsageError("A range is selected by plain clicks. For another kind, name one cell.")
        if not self.names_widget and (self.delivery == "semantic" or self.window is not None):
            raise UsageError("A window or a semantic delivery needs a widget.")

    @property
    def action(self) -> Action | None:
        if self.x is None or self.y is None:
            return None
        return actions.Click(self.x, self.y, self.button, self.count, self.modifiers)

    def run(self, screen: Screen) -> Result:
        if action := self.action:
            return _send(screen, action)
        how = self.button, self.count, self.modifiers
        if self.cells is not None and ":" in self.cells:
            return self._select(screen, *self.cells.split(":", 1))
        outcome = self.widget(screen).click(*how, delivery=self.delivery, timeout=screen.timeout())
        result = result_of(outcome)
        if not outcome.verified:  # a click asks for no state, and the report says what came of it
            result.lines.clear()
        return result

    def _select(self, screen: Screen, first: str, last: str) -> Result:
        """Select a range of cells, by a click on one corner and a click with Shift on the other."""
        table, held = self.table(screen), self.modifiers
        table.cell(first).click(modifiers=held, timeout=screen.timeout())
        table.cell(last).click(modifiers=f"{held}+shift" if held else "shift", timeout=screen.timeout())
        return Result({"delivery": "seat", "verified": False, "value": None})


class Wait(OnWidget):
    """Wait for a window, a text or another widget. The seconds are its limit or, alone, a pause."""

    forms = (Form("wait", ("seconds?",)),)

    seconds: Annotated[float, Meta(ge=0, le=300)] | None = None
    gone: Annotated[bool, Meta(description="Wait for it to go.")] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.names_widget or self.window is not None) and (self.seconds is None or self.gone):
            raise UsageError("Say what to wait for: seconds, a window, a text or another widget.")

    @property
    def action(self) -> Action | None:
        if self.seconds is None or self.names_widget or self.window is not None:
            return None
        return actions.Wait(self.seconds)

    def run(self, screen: Screen) -> Result:
        if action := self.action:
            return _send(screen, action)
        with screen.waiting_up_to(self.seconds):
            if self.names_widget:
                state: Any = "hidden" if self.gone else "visible"
                with contextlib.suppress(AmbiguousMatch):  # then it is there, more than once
                    self.widget(screen).wait_for(state, timeout=screen.timeout())
            elif self.gone:
                _wait_until_closed(screen, self.window or "")
            else:
                screen.app.wait_for_window(self.window or "", timeout=screen.timeout())
        return Result()


def _wait_until_closed(screen: Screen, title: str) -> None:
    client = client_of(screen.app)
    seconds = screen.timeout() or client.timeout
    end, version = time.monotonic() + seconds, 0
    while any(title in window.title for window in screen.app.windows):
        if (remaining := end - time.monotonic()) <= 0:
            raise Timeout(f"A window with {title!r} in its title was still open after {seconds:g} s.")
        for event in client.call(WaitForEvents(version, frames=False, timeout=remaining)):
            version = event.version


_BY_HAND: dict[str, type[Command]] = {"click": Click, "wait": Wait}
COMMANDS: list[type[Command]] = [
    _BY_HAND.get(verb) or _command_for(verb, kind) for verb, kind in actions.VERBS.items()
]

"""The one vocabulary of input. An action's checks, trace record, CLI command and MCP tool follow from it.

As JSON an action is an object whose "type" is its class's name in snake case. Coordinates are pixels of
the captured frame. A field's name says what it holds, and so how it is checked: `x` and `y`, `to_x` and
`to_y`, `path`, `modifiers`, `key`, `text` or `paths`. Docstrings and descriptions are read by users and
by models.
"""

import re
import typing
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

__all__ = [
    "Action",
    "Button",
    "ButtonName",
    "Click",
    "Drag",
    "DragAlong",
    "DropFiles",
    "Key",
    "Move",
    "Scroll",
    "Text",
    "Wait",
]

MAX_TEXT_LENGTH = 100_000

ButtonName = Literal["left", "middle", "right", "back", "forward"]
_Button = Annotated[ButtonName, Meta(description="Which mouse button.")]
Modifiers = Annotated[str, Meta(max_length=200, description="Keys to hold meanwhile, such as ctrl+shift.")]
Secret = Annotated[bool, Meta(description="Keeps the text out of the trace. Set it for a password.")]
Point = tuple[float, float]
_Pair = Annotated[Sequence[float], Meta(min_length=2, max_length=2)]


def _snake_case(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name).lower()


class _Action(Struct, tag_field="type", tag=_snake_case, frozen=True, forbid_unknown_fields=True):
    pass


class Click(_Action, frozen=True):
    """Click a point."""

    x: float
    y: float
    button: _Button = "left"
    count: Annotated[int, Meta(ge=1, le=10, description="2 is a double click.")] = 1
    modifiers: Modifiers = ""


class Move(_Action, frozen=True):
    """Move the pointer to a point, to hover there.

    The pointer is not drawn in screenshots.
    """

    x: float
    y: float


class Button(_Action, frozen=True):
    """Half a click, at a point or else where the pointer is."""

    button: ButtonName
    state: Literal["down", "up"]
    x: Annotated[float | None, Meta(description="Move here first.")] = None
    y: Annotated[float | None, Meta(description="Goes with x.")] = None


class Scroll(_Action, frozen=True):
    """Turn the wheel over a point, in notches of about three lines."""

    x: float
    y: float
    dx: Annotated[int, Meta(ge=-1000, le=1000, description="Notches to the right. Negative is left.")] = 0
    dy: Annotated[int, Meta(ge=-1000, le=1000, description="Notches down. Negative is up.")] = 0
    modifiers: Modifiers = ""


class Drag(_Action, frozen=True):
    """Press a button at (x, y), move to (to_x, to_y) and let go."""

    x: float
    y: float
    to_x: float
    to_y: float
    button: _Button = "left"
    modifiers: Modifiers = ""


class DragAlong(_Action, frozen=True):
    """Press a button, move through the points of a path and let go."""

    path: Annotated[Sequence[_Pair], Meta(min_length=2, max_length=10_000, description="Points, as [x, y].")]
    button: _Button = "left"
    modifiers: Modifiers = ""


class DropFiles(_Action, frozen=True):
    """Drop files on a point, as from a file manager."""

    paths: Annotated[Sequence[str], Meta(min_length=1, max_length=1000, description="Absolute paths.")]
    x: float
    y: float


class Key(_Action, frozen=True):
    """Press one key or a combination.

    For example Enter, ArrowDown, F5 or ctrl+shift+s.
    """

    key: Annotated[str, Meta(max_length=200)]
    state: Annotated[Literal["press", "down", "up"], Meta(description="down holds it until up.")] = "press"


class Text(_Action, frozen=True):
    """Type any Unicode text into whatever has the focus. A line end presses Enter."""

    text: Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]
    secret: Secret = False


class Wait(_Action, frozen=True):
    """Do nothing for a time."""

    seconds: Annotated[float, Meta(ge=0, le=300)]


Action = Click | Move | Button | Scroll | Drag | DragAlong | DropFiles | Key | Text | Wait

VERBS: dict[str, type[Action]] = {
    "type" if kind is Text else _snake_case(kind.__name__): kind for kind in typing.get_args(Action)
}
"""Each action, by the name of its CLI command and MCP tool."""

_POINT_FIELDS = (("x", "y"), ("to_x", "to_y"))


def uses_pointer(action: Action) -> bool:
    return hasattr(action, "x") or hasattr(action, "path")


def points(action: Action) -> list[Point]:
    """Return the points to which an action moves the pointer, in order."""
    pairs = [(getattr(action, x, None), getattr(action, y, None)) for x, y in _POINT_FIELDS]
    return [(x, y) for x, y in (*pairs, *getattr(action, "path", ())) if x is not None and y is not None]


def with_points(action: Action, convert: Callable[[float, float], Point]) -> Action:
    """Return a copy of an action, with each of its points converted."""
    converted = [convert(*point) for point in points(action)]
    changes: dict[str, Any] = {"path": converted}
    if not hasattr(action, "path"):
        pairs = zip(_POINT_FIELDS, converted, strict=False)
        changes = {name: value for names, point in pairs for name, value in zip(names, point, strict=True)}
    return structs.replace(action, **changes)
